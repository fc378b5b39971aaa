//! The kinds, the sun, the wind and wetness.

use holoscript_weather::{
    Blackboard, Change, Clock, FrontSettings, Kind, Precipitation, Settings, Sky, SkyEvent,
};

use crate::{always, assert_near, forcing, seconds, ticks};

fn frontless(kind: Kind) -> Settings {
    Settings { front: FrontSettings { enabled: false, ..FrontSettings::default() }, ..always(kind) }
}

#[test]
fn a_calm_clear_noon_has_the_values_of_a_scope_with_no_hub() {
    let noon = Sky::new(Settings { wind_speed: 0.0, ..Settings::default() }).at(Clock::ZERO);
    let default = Blackboard::default();
    for axis in 0..3 {
        assert_near(noon.sun_position[axis], default.sun_position[axis], 0.005);
    }
    assert_eq!(Blackboard { sun_position: default.sun_position, ..noon }, default);
}

#[test]
fn a_blackboard_serialises_its_fifteen_fields_with_kind_and_day() {
    let json = serde_json::to_value(Sky::new(always(Kind::Rain)).at(Clock::ZERO)).unwrap();
    assert_eq!(json.as_object().unwrap().len(), 17);
    assert_eq!([&json["kind"], &json["precipitation_type"]], ["rain", "rain"]);
}

#[test]
fn kinds_are_read_by_name_in_any_letter_case() {
    for kind in Kind::ALL {
        assert_eq!(kind.name().to_uppercase().parse(), Ok(kind));
        assert_eq!(serde_json::to_value(kind).unwrap(), kind.name());
    }
    assert!("drizzle".parse::<Kind>().unwrap_err().to_string().contains("clear, cloudy, rain"));
}

#[test]
fn each_kind_starts_at_full_strength_with_its_own_look() {
    for kind in Kind::ALL {
        let sky = Sky::new(frontless(kind));
        let now = sky.at(Clock::ZERO);
        let expected = match kind {
            Kind::Rain => (0.7, Precipitation::Rain),
            Kind::Storm => (0.8, Precipitation::Rain),
            Kind::Snow => (0.5, Precipitation::Snow),
            _ => (0.0, Precipitation::None),
        };
        assert_eq!((now.precipitation, now.precipitation_type), expected);
        let range = 10_000.0 * (1.0 - 0.9 * now.fog_density) * (1.0 - 0.5 * now.precipitation);
        assert_eq!(now.visibility_range, range);
        let alike: Vec<_> =
            Kind::ALL.iter().filter(|k| k.look() == sky.look(Clock::ZERO)).collect();
        assert_eq!(alike, [&kind]);
    }
}

#[test]
fn snow_brings_frost_and_frost_turns_rain_to_snow() {
    let tropics = Sky::new(Settings { temperature: 40.0, ..always(Kind::Snow) });
    assert!(ticks(Clock::ZERO, 1, 1200).all(|now| tropics.at(now).temperature < 0.0));
    for (temperature, falls) in [(0.0, Precipitation::Snow), (0.1, Precipitation::Rain)] {
        let sky = forcing(always(Kind::Rain), &[(1.0, Change::Temperature { temperature })]);
        assert_eq!(sky.at(seconds(1.0)).precipitation_type, falls);
    }
}

#[test]
fn the_sun_is_right_over_24_hours() {
    let day = Settings { day_length_seconds: 24.0, start_time: 0.0, ..always(Kind::Clear) };
    let sky = Sky::new(Settings { latitude: -40.0, ..day });
    for clock in ticks(Clock::ZERO, 10, 48) {
        let now = sky.at(clock);
        let hour = clock.seconds() % 24.0;
        assert_near(now.time_of_day, hour, 1e-12);
        assert_eq!(now.day, clock.seconds() as u64 / 24);
        let [x, y, z] = now.sun_position;
        assert_near(x * x + y * y + z * z, 1.0, 1e-12);
        assert_near(
            now.sun_intensity,
            libm::cos((hour - 12.0) * 15f64.to_radians()).max(0.0),
            1e-12,
        );
        assert_eq!(now.is_night, now.sun_intensity < 0.1);
        assert_eq!(y > 1e-9, hour > 6.0 && hour < 18.0);
    }
    let at = |hour| sky.at(seconds(hour));
    assert_near(at(6.0).sun_position[2], -1.0, 1e-12);
    assert_near(at(12.0).sun_position[1], libm::sin(50f64.to_radians()), 1e-12);
    assert_near(at(18.0).sun_position[2], 1.0, 1e-12);
    assert_eq!([at(0.0).temperature, at(12.0).temperature], [12.0, 20.0]);
    let events: Vec<_> = sky.events(Clock::ZERO, seconds(30.0)).collect();
    let expected = [(6.0, SkyEvent::Sunrise), (18.0, SkyEvent::Sunset), (30.0, SkyEvent::Sunrise)];
    assert_eq!(events, expected.map(|(at, event)| (seconds(at), event)));
}

#[test]
fn a_day_of_no_length_stands_still() {
    let sky = Sky::new(Settings { day_length_seconds: 0.0, start_time: 9.5, ..always(Kind::Fog) });
    assert_eq!(sky.at(seconds(1e6)).time_of_day, 9.5);
    assert_eq!(sky.events(Clock::MIN, Clock::MAX).next(), None);
}

#[test]
fn wind_gusts_smoothly_around_the_configured_wind() {
    let settings = Settings { wind_direction: [0.0, 0.0, 5.0], ..always(Kind::Clear) };
    let scaled = Sky::new(Settings { wind_physics_scale: 2.0, ..settings.clone() });
    let sky = Sky::new(settings);
    let along: Vec<f64> = ticks(Clock::ZERO, 60, 600).map(|t| sky.at(t).wind_vector[2]).collect();
    assert_near(along.iter().sum::<f64>() / along.len() as f64, 2.0, 0.05);
    assert!(along.iter().all(|speed| (1.6..=2.4).contains(speed)));
    assert!(along.iter().any(|&speed| speed > 2.25));
    assert!(along.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.02));
    assert_eq!(scaled.at(seconds(7.0)).wind_speed, 2.0 * sky.at(seconds(7.0)).wind_speed);
    assert_eq!(scaled.cloud_drift(seconds(100.0)), [0.0, 0.0, 200.0]);
}

#[test]
fn a_storm_never_blows_less_than_five_times_the_clear_wind() {
    let sky = Sky::new(frontless(Kind::Storm));
    assert!(ticks(Clock::ZERO, 2, 3600).all(|now| sky.at(now).wind_speed >= 10.0));
}

#[test]
fn no_wind_means_none_even_under_a_front() {
    let sky = Sky::new(Settings { wind_speed: 0.0, ..always(Kind::Storm) });
    assert!(
        ticks(Clock::ZERO, 1, 300).all(|now| sky.at(now).wind_vector.map(f64::to_bits) == [0; 3])
    );
}

#[test]
fn rain_wets_the_ground_within_ten_seconds_and_ten_minutes_dry_it() {
    assert_eq!(Sky::new(always(Kind::Rain)).at(Clock::ZERO).surface_wetness, 0.0);
    for start in [0.0, 50.0, 50.01, 51.0, 51.99] {
        let set = |kind| Change::Set { kind };
        let changes = [(start, set(Kind::Rain)), (start + 100.0, set(Kind::Clear))];
        let sky = forcing(always(Kind::Clear), &changes);
        let wetness = |after| sky.at(seconds(start + after)).surface_wetness;
        assert_eq!(wetness(0.0), 0.0);
        assert!(wetness(10.0) > 0.1);
        assert_eq!(wetness(100.0), 1.0);
        assert_near(wetness(380.0), 0.5, 0.05);
        assert_eq!(wetness(700.0), 0.0);
    }
}
