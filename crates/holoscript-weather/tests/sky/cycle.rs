//! Spells, their odds, and the forecast and history that list them.

use holoscript_weather::{Clock, Kind, Settings, Sky, SkyEvent, Spell, Transition};

use crate::{always, assert_near, seconds, seeded, ticked_events};

fn spells(settings: Settings, count: usize) -> Vec<Spell> {
    Sky::new(settings).spells(Clock::ZERO).take(count).collect()
}

fn share(spells: &[Spell], kind: Kind) -> f64 {
    spells.iter().filter(|spell| spell.kind == kind).count() as f64 / spells.len() as f64
}

#[test]
fn ten_thousand_spells_keep_their_odds_and_their_bounds() {
    for (storm_chance, shortest, longest) in
        [(0.22, 120.0, 600.0), (0.6, 1.0, 1.7), (0.0, 9.0, 9.0)]
    {
        let settings = Settings {
            storm_chance,
            cycle_min_duration: shortest,
            cycle_max_duration: longest,
            ..Settings::default()
        };
        let spells = spells(settings, 10_000);
        assert_near(share(&spells, Kind::Storm), storm_chance, 0.015);
        for kind in [Kind::Clear, Kind::Cloudy, Kind::Rain, Kind::Fog] {
            assert_near(share(&spells, kind), (1.0 - storm_chance) / 4.0, 0.015);
        }
        assert!(spells.windows(2).all(|pair| pair[0].end == pair[1].start));
        let lengths = || spells.iter().map(|spell| spell.end - spell.start);
        let (least, most) = (lengths().min().unwrap(), lengths().max().unwrap());
        assert!(least >= seconds(shortest) && most <= seconds(longest));
        assert!((most - least).seconds() >= 0.9 * (longest - shortest));
    }
}

#[test]
fn only_kinds_in_the_cycle_come() {
    let cycle = vec![Kind::Snow, Kind::Sandstorm];
    let spells = spells(Settings { cycle, storm_chance: 1.0, ..Settings::default() }, 2000);
    assert_eq!(spells[0].kind, Kind::Clear);
    assert_near(share(&spells[1..], Kind::Snow), 0.5, 0.04);
    assert_near(share(&spells[1..], Kind::Snow) + share(&spells[1..], Kind::Sandstorm), 1.0, 1e-9);
}

/// Saves and peers rely on these values: a change to them gives every world other weather.
#[test]
fn the_weather_roll_is_pinned() {
    let sky = seeded(7, Settings::default());
    let rolled: Vec<String> = (sky.spells(Clock::ZERO).take(8))
        .map(|spell| format!("{} until {}", spell.kind, spell.end))
        .collect();
    assert_eq!(
        rolled,
        [
            "clear until 5min 24.53s",
            "rain until 13min 37.363s",
            "storm until 18min 42.731s",
            "rain until 24min 00.789s",
            "cloudy until 28min 49.804s",
            "fog until 36min 35.956s",
            "clear until 42min 21.932s",
            "storm until 48min 01.322s"
        ]
    );
    assert_eq!(sky.at(seconds(1000.0)).wind_vector, [11.810348309176831, 0.0, 19.351262252950452]);
    let strike = sky.next_strike_at(Clock::ZERO).unwrap();
    assert_eq!(strike.at.flicks(), 580_907_946_414);
    assert_eq!(strike.position, [1241.5624532018276, 0.0, -469.34584156224776]);
}

#[test]
fn storm_chance_shifts_no_other_draw() {
    let [rare, common] =
        [0.1, 0.5].map(|storm_chance| Sky::new(Settings { storm_chance, ..Settings::default() }));
    let mut turned_stormy = 0;
    for (was, is) in rare.spells(Clock::ZERO).zip(common.spells(Clock::ZERO)).take(1000) {
        assert_eq!((was.start, was.end), (is.start, is.end));
        let middle = was.start + seconds(60.0);
        if was.kind == is.kind {
            assert_eq!(rare.at(middle).wind_vector, common.at(middle).wind_vector);
            assert_eq!(rare.front(middle), common.front(middle));
        } else {
            assert_eq!(is.kind, Kind::Storm);
            turned_stormy += 1;
        }
    }
    assert_near(f64::from(turned_stormy), 400.0, 50.0);
}

#[test]
fn each_spell_turns_the_wind_but_never_against_its_prevailing_direction() {
    let steady =
        Settings { turbulence: 0.0, wind_direction: [1.0, 0.0, 0.0], ..Settings::default() };
    let sky = Sky::new(steady);
    let bearings: Vec<f64> = (sky.spells(Clock::ZERO).take(200))
        .map(|spell| sky.at(spell.start + seconds(60.0)).wind_vector)
        .map(|[x, _, z]| libm::atan2(z, x).to_degrees())
        .collect();
    assert_eq!(bearings[0], 0.0);
    assert!(bearings.windows(2).all(|pair| pair[0] != pair[1] && pair[1].abs() <= 90.0));
    assert!(bearings.iter().any(|&b| b < -70.0) && bearings.iter().any(|&b| b > 70.0));
}

#[test]
fn forecast_events_and_history_tell_one_story() {
    let sky =
        seeded(3, Settings { schedule: vec![(seconds(900.0), Kind::Snow)], ..Settings::default() });
    let forecast = sky.forecast(Clock::ZERO, seconds(7200.0));
    let foretold: Vec<Transition> =
        (forecast.windows(2).filter(|pair| pair[0].kind != pair[1].kind))
            .map(|pair| Transition { at: pair[1].start, from: pair[0].kind, to: pair[1].kind })
            .collect();
    let heard: Vec<Transition> = (ticked_events(&sky, 5, 7200).into_iter())
        .filter_map(|(at, event)| match event {
            SkyEvent::WeatherChanged { from, to } => Some(Transition { at, from, to }),
            _ => None,
        })
        .collect();
    assert!(heard.iter().any(|change| (change.at, change.to) == (seconds(900.0), Kind::Snow)));
    assert_eq!(foretold, heard);
    assert_eq!(sky.history(seconds(7200.0), usize::MAX), heard);
    assert_eq!(sky.history(seconds(7200.0), 2), heard[heard.len() - 2..]);
    assert!(forecast.iter().all(|spell| sky.at(spell.start).kind == spell.kind));
    assert_eq!(sky.forced().len(), 0);
}

#[test]
fn a_spell_without_end_is_cut_where_the_forecast_ends() {
    let forecast = Sky::new(always(Kind::Fog)).forecast(seconds(5.0), seconds(60.0));
    assert_eq!(forecast, [Spell { start: Clock::ZERO, end: seconds(65.0), kind: Kind::Fog }]);
}

#[test]
fn a_cycle_of_one_kind_is_not_searched_for_changes() {
    let sky = Sky::new(Settings {
        cycle: vec![Kind::Rain],
        cycle_min_duration: 1.0,
        cycle_max_duration: 1.0,
        day_length_seconds: 0.0,
        ..Settings::default()
    });
    let only = Transition { at: seconds(1.0), from: Kind::Clear, to: Kind::Rain };
    assert_eq!(sky.history(Clock::MAX, 5), [only]);
    assert_eq!(sky.events(Clock::MIN, Clock::MAX).count(), 1);
}
