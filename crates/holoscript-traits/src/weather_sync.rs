//! `@weather_sync`. It only names a place: the host fetches its weather and hands that to the hub.

use holoscript_runtime::{Context, Trait};
use holoscript_scene::{TraitSchema, choices, config};
use holoscript_syntax::Dimension::{Angle, Time};
use serde_json::json;

choices! {
    /// A service that reports the weather.
    pub enum Provider { WeatherGov = "weather.gov" }
}

config! {
    /// Makes the sky follow the weather of a real place. Each observation (kind, wind, temperature,
    /// humidity, cloud and visibility) holds until the next. `--offline` turns it off.
    pub struct WeatherSyncConfig {
        /// The service. Weather.gov covers the United States.
        provider: Provider = Provider::WeatherGov;
        /// North of the equator.
        latitude: f64 = 0.0 => .unit(Angle).range(-90, 90).required();
        /// East of Greenwich.
        longitude: f64 = 0.0 => .unit(Angle).range(-180, 180).required();
        /// The wall time between fetches, in a live run.
        refresh: f64 = 300.0 => .unit(Time).range(60, 1e9);
    }
}

impl WeatherSyncConfig {
    /// `latitude,longitude`, to the four decimals that the service takes.
    pub fn place(&self) -> String {
        let rounded = |degrees: f64| (degrees * 1e4).round() / 1e4 + 0.0;
        format!("{},{}", rounded(self.latitude), rounded(self.longitude))
    }
}

/// `@weather_sync`.
pub struct WeatherSync {
    /// Its keys.
    pub config: WeatherSyncConfig,
    /// Where the last observation of this run came from.
    pub station: Option<String>,
}

impl Trait for WeatherSync {
    type Config = WeatherSyncConfig;
    const UPDATES: bool = false;

    fn schema() -> TraitSchema {
        TraitSchema::new::<WeatherSyncConfig>("weather_sync").scoped().requires("weather", &[])
    }

    fn attach(config: WeatherSyncConfig, cx: &mut Context) -> Result<Self, String> {
        if cx.ticks() > 0 {
            return Err(
                "places are settled when the world starts, so write it in the source".into()
            );
        }
        Ok(Self { config, station: None })
    }

    fn summary(&self) -> serde_json::Value {
        json!({ "station": self.station })
    }
}
