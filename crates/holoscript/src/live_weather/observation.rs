//! Reads a Weather.gov observation. Any value may be null, missing or in another unit, and what is
//! unknown is left unknown.

use std::ops::RangeInclusive;

use holoscript_weather::{Kind, Observation, wind_from_compass};
use serde_json::Value as Json;

/// The words of each kind, the one that prevails first.
const WORDS: [(Kind, &[&str]); 5] = [
    (Kind::Storm, &["thunder", "squall", "funnel", "tornado", "hail"]),
    (Kind::Snow, &["snow", "sleet", "ice pellets", "ice_pellets", "blizzard"]),
    (Kind::Rain, &["rain", "drizzle", "shower"]),
    (Kind::Sandstorm, &["sand", "dust"]),
    (Kind::Fog, &["fog", "mist"]),
];

/// A quantity in this engine's unit, if its unit is known and its value is one that weather can have.
fn measure(quantity: &Json, possible: RangeInclusive<f64>) -> Option<f64> {
    let value = &quantity["value"];
    let value = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    let converted = match quantity["unitCode"].as_str()?.rsplit(':').next()? {
        "degC" | "m_s-1" | "m" | "degree_(angle)" => value,
        "degF" => (value - 32.0) / 1.8,
        "K" => value - 273.15,
        "km_h-1" => value / 3.6,
        "kt" => value * 1852.0 / 3600.0,
        "km" => value * 1000.0,
        "percent" => value / 100.0,
        _ => return None,
    };
    possible.contains(&converted).then_some(converted)
}

/// The cover of the fullest layer. Each code stands for a range of eighths of the sky: this is its middle.
fn cloud(layers: &Json) -> Option<f64> {
    let eighths = |layer: &Json| match layer["amount"].as_str()? {
        "SKC" | "CLR" => Some(0.0),
        "FEW" => Some(1.5),
        "SCT" => Some(3.5),
        "BKN" => Some(6.0),
        "OVC" | "VV" => Some(8.0),
        _ => None,
    };
    layers.as_array()?.iter().filter_map(eighths).reduce(f64::max).map(|most: f64| most / 8.0)
}

fn kind(properties: &Json, cloud: Option<f64>) -> Option<Kind> {
    let text = properties["textDescription"].as_str().unwrap_or_default().to_lowercase();
    let present = properties["presentWeather"].as_array();
    let phenomena = present.into_iter().flatten().filter_map(|entry| entry["weather"].as_str());
    let phrases: Vec<_> = phenomena.chain([&*text]).collect();
    let has =
        |words: &[&str]| words.iter().any(|word| phrases.iter().any(|one| one.contains(word)));
    let by_cloud = || match cloud {
        _ if has(&["clear", "fair", "sunny", "partly"]) => Some(Kind::Clear),
        _ if has(&["cloud", "overcast"]) => Some(Kind::Cloudy),
        // Cloud alone does not say that nothing is falling from it.
        _ if text.is_empty() && present.is_none() => None,
        cover => cover.map(|cover| if cover > 0.5 { Kind::Cloudy } else { Kind::Clear }),
    };
    WORDS.iter().find(|(_, words)| has(words)).map(|found| found.0).or_else(by_cloud)
}

/// What a `latest` reply says, unless it has neither a kind nor a measurement.
pub(super) fn read(reply: &Json) -> Option<Observation> {
    let properties = &reply["properties"];
    let cloud = cloud(&properties["cloudLayers"]);
    let wind_speed = measure(&properties["windSpeed"], 0.0..=150.0);
    // A calm is reported as a wind from 0°.
    let bearing =
        measure(&properties["windDirection"], 0.0..=360.0).filter(|_| wind_speed != Some(0.0));
    let seen = Observation {
        kind: kind(properties, cloud),
        wind_direction: bearing.map(wind_from_compass),
        wind_speed,
        temperature: measure(&properties["temperature"], -100.0..=70.0),
        humidity: measure(&properties["relativeHumidity"], 0.0..=1.0),
        cloud: None,
        visibility: measure(&properties["visibility"], 0.0..=1e6),
    };
    (seen != Observation::default()).then_some(Observation { cloud, ..seen })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_most_severe_phenomenon_sets_the_kind() {
        let kind = |properties| read(&json!({ "properties": properties }))?.kind;
        for (text, expected) in [
            ("Thunderstorms and Rain", Kind::Storm),
            ("Light Snow and Fog/Mist", Kind::Snow),
            ("Light Drizzle and Fog/Mist", Kind::Rain),
            ("Blowing Dust", Kind::Sandstorm),
            ("Fog", Kind::Fog),
            ("Mostly Cloudy and Windy", Kind::Cloudy),
            ("Partly Cloudy", Kind::Clear),
        ] {
            assert_eq!(kind(json!({ "textDescription": text })), Some(expected), "{text}");
        }
        assert_eq!(kind(json!({ "presentWeather": [{ "weather": "rain" }] })), Some(Kind::Rain));
        let overcast = json!([{ "amount": "FEW" }, { "amount": "OVC" }]);
        assert_eq!(
            kind(json!({ "textDescription": "Haze", "cloudLayers": overcast })),
            Some(Kind::Cloudy)
        );
        assert_eq!(kind(json!({ "cloudLayers": overcast })), None);
    }

    #[test]
    fn an_impossible_value_or_an_unknown_unit_is_unknown() {
        let wind = |value, unit| measure(&json!({ "value": value, "unitCode": unit }), 0.0..=150.0);
        assert_eq!(wind(json!("36"), "wmoUnit:km_h-1"), Some(10.0));
        assert_eq!(wind(json!(-1), "unit:m_s-1"), None);
        assert_eq!(wind(json!("NaN"), "unit:m_s-1"), None);
        assert_eq!(wind(json!(5), "unit:furlong"), None);
    }
}
