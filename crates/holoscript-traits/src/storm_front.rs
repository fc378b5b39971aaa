//! `@storm_front`. The front is part of the sky, so the hub reads these keys.

use holoscript_runtime::{Context, Trait};
use holoscript_scene::{TraitSchema, config};
use holoscript_syntax::Dimension::{Length, Speed, Time};
use holoscript_weather::FrontSettings;

fn usual() -> FrontSettings {
    FrontSettings::default()
}

config! {
    /// Tunes the line of thunderheads that every storm brings across its scope, or turns it off.
    pub struct StormFrontConfig {
        /// Whether storms bring a front, and with it lightning.
        enabled: bool = usual().enabled;
        /// From one end of the line to the other.
        length: f64 = usual().length => .unit(Length).range(10, 1e6);
        /// From the leading edge to the trailing edge.
        depth: f64 = usual().depth => .unit(Length).range(10, 1e6);
        /// Thunderheads in the line.
        cells: u32 = usual().cells => .range(1, 64);
        /// How fast it marches. Without it, a crossing takes as long as its spell, or goes at 20 m/s if the storm has no end.
        speed: Option<f64> = usual().speed => .unit(Speed).range(0.1, 1000);
        /// How far before the scope's origin it starts, and how far past it it ends.
        range: f64 = usual().range => .unit(Length).range(10, 1e6);
        /// Blocks of cloud in its shape.
        blocks: u32 = usual().blocks => .range(50, 100_000);
        /// The mean time between ground bolts.
        ground_strike_interval: f64 = usual().ground_strike_interval => .unit(Time).range(0.5, 1e9);
    }
}

impl StormFrontConfig {
    pub(crate) fn settings(self) -> FrontSettings {
        let Self { enabled, length, depth, cells, speed, range, blocks, ground_strike_interval } =
            self;
        FrontSettings {
            enabled,
            length,
            depth,
            cells,
            speed,
            range,
            blocks,
            ground_strike_interval,
        }
    }
}

/// `@storm_front`.
pub struct StormFront;

impl Trait for StormFront {
    type Config = StormFrontConfig;
    const UPDATES: bool = false;

    fn schema() -> TraitSchema {
        TraitSchema::new::<StormFrontConfig>("storm_front").scoped().requires("weather", &[])
    }

    fn attach(_: StormFrontConfig, cx: &mut Context) -> Result<Self, String> {
        if cx.ticks() > 0 {
            return Err(
                "the sky is settled when the world starts, so write it in the source".into()
            );
        }
        Ok(Self)
    }
}
