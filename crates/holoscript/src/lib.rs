//! HoloScript as a library: check a world, run it, and read its weather.
//!
//! # Embedding a world
//!
//! ```
//! use holoscript::traits::{cloth::Cloth, weather::Weather};
//! use holoscript::{Clock, NoImports, Options, World};
//!
//! let source = r#"
//!     world Coast {
//!       @weather { initial_weather: "rain", wind_direction: [0, 0, 1] }
//!       object Flag { @cloth { resolution: 12 } }
//!     }"#;
//! let engine = holoscript::engine();
//! let checked = engine.check("coast.holo", source, &NoImports);
//! assert!(!checked.has_errors());
//!
//! let mut world = World::new(&engine, checked.scene, Options::default());
//! world.advance(Clock::from_seconds(15.0));
//!
//! let flag = world.find("Flag").unwrap();
//! assert!(world.get::<Cloth>(flag).unwrap().centre().z > 0.3);
//! assert!(world.read(flag, |weather: &Weather| weather.blackboard().surface_wetness) > 0.1);
//! ```
//!
//! # Adding a trait
//!
//! One declaration gives the checker, the editor and the manual its keys, and the trait its config.
//!
//! ```
//! use holoscript::traits::weather::Weather;
//! use holoscript::{Clock, Context, NoImports, Options, Reader, Trait, TraitSchema, World};
//!
//! holoscript::config! {
//!     /// Collects the rain.
//!     struct GaugeConfig {
//!         /// In square metres.
//!         area: f64 = 1.0 => .range(0, 100);
//!     }
//! }
//!
//! struct Gauge { area: f64, water: f64, weather: Reader<Weather> }
//!
//! impl Trait for Gauge {
//!     type Config = GaugeConfig;
//!
//!     fn schema() -> TraitSchema {
//!         TraitSchema::new::<GaugeConfig>("gauge").reads("weather", &["precipitation"])
//!     }
//!
//!     fn attach(config: GaugeConfig, cx: &mut Context) -> Result<Self, String> {
//!         Ok(Self { area: config.area, water: 0.0, weather: cx.reader()? })
//!     }
//!
//!     fn update(&mut self, cx: &mut Context) {
//!         let here = self.weather.read(|weather| weather.at(cx.pose(cx.id()).position));
//!         self.water += here.precipitation * self.area * cx.dt();
//!     }
//! }
//!
//! let engine = holoscript::engine().with::<Gauge>();
//! let source = "@weather { type: rain }  object Bucket { @gauge { area: 2 } }";
//! let mut world = World::new(&engine, engine.check("yard.holo", source, &NoImports).scene, Options::default());
//! world.advance(Clock::from_seconds(10.0));
//!
//! let bucket = world.get::<Gauge>(world.find("Bucket").unwrap()).unwrap();
//! assert!((bucket.water - 14.0).abs() < 1e-9);
//! ```

mod disk;
pub mod live_weather;
pub mod saves;

pub use disk::{Disk, read_source};
#[cfg(feature = "render")]
pub use holoscript_render as render;
pub use holoscript_runtime as runtime;
pub use holoscript_runtime::{Context, Engine, Event, Options, Reader, Trait, World};
pub use holoscript_scene as scene;
pub use holoscript_scene::{
    Checked, Imports, NoImports, NodeId, Scene, TraitSchema, Value, choices, config, glam,
};
pub use holoscript_sim as sim;
pub use holoscript_store as store;
pub use holoscript_syntax as syntax;
pub use holoscript_syntax::Diagnostic;
pub use holoscript_traits as traits;
pub use holoscript_traits::engine;
pub use holoscript_weather as weather;
pub use holoscript_weather::Clock;

/// Every diagnostic code.
pub fn codes() -> impl Iterator<Item = &'static syntax::Code> + Clone {
    scene::all_codes().chain(runtime::handler_codes::ALL.iter().chain(runtime::codes::ALL).copied())
}
