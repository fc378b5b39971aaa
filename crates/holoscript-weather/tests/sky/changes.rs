//! Forced changes, rounds and observations.

use holoscript_weather::{
    Change, ChangeError, Clock, Forced, Kind, Observation, Settings, Sky, SkyEvent,
    wind_from_compass,
};

use crate::{always, assert_near, forcing, seconds, seeded, ticks};

const RAIN: Change = Change::Set { kind: Kind::Rain };
const SNOW: Change = Change::Set { kind: Kind::Snow };

fn steady(settings: Settings) -> Settings {
    Settings { turbulence: 0.0, ..settings }
}

#[test]
fn a_set_kind_blends_and_an_immediate_one_does_not() {
    let at_once = Change::SetImmediate { kind: Kind::Clear };
    let sky = forcing(always(Kind::Clear), &[(5.0, RAIN), (1e6, at_once)]);
    let rain = [5.0, 10.0, 15.0, 1e6 - 0.01, 1e6].map(|at| sky.at(seconds(at)).precipitation);
    assert_eq!(rain, [0.0, 0.35, 0.7, 0.7, 0.0]);
    assert_eq!(sky.at(seconds(5.0)).kind, Kind::Rain);
    assert_eq!(sky.look(seconds(10.0)).cloud_darkness, Kind::Rain.look().cloud_darkness / 2.0);
}

#[test]
fn an_interrupted_blend_does_not_jump() {
    let fog = Change::Set { kind: Kind::Fog };
    let sky = forcing(always(Kind::Clear), &[(1.0, RAIN), (5.0, fog), (7.0, SNOW), (8.0, RAIN)]);
    let rain: Vec<f64> = ticks(Clock::ZERO, 60, 30).map(|now| sky.at(now).precipitation).collect();
    assert!(rain.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.003));
    assert_eq!(rain.last(), Some(&0.7));
}

#[test]
fn asking_for_the_same_kind_in_every_tick_gives_one_blend() {
    let once = forcing(always(Kind::Clear), &[(1.0 / 60.0, RAIN)]);
    let mut nagged = Sky::new(always(Kind::Clear));
    for now in ticks(Clock::ZERO, 60, 15) {
        nagged.force(now, RAIN).unwrap();
        assert_eq!(nagged.at(now), once.at(now));
    }
}

#[test]
fn a_forced_kind_holds_until_the_first_boundary_a_shortest_spell_away() {
    let natural = Sky::new(Settings::default());
    let ends: Vec<Clock> = natural.spells(Clock::ZERO).take(4).map(|spell| spell.end).collect();
    let latest = ends[2] - seconds(120.0);
    for (at, release) in [(latest, ends[2]), (latest + Clock::FLICK, ends[3])] {
        let mut sky = natural.clone();
        sky.force(at, SNOW).unwrap();
        assert_eq!(sky.at(release - Clock::FLICK).kind, Kind::Snow);
        assert_eq!(
            sky.forecast(release, seconds(2000.0)),
            natural.forecast(release, seconds(2000.0))
        );
    }
}

#[test]
fn wind_and_temperature_stay_as_they_were_set() {
    let sky = forcing(
        steady(Settings { wind_physics_scale: 2.0, ..always(Kind::Clear) }),
        &[
            (1.0, Change::Wind { direction: Some([0.0, 0.0, -3.0]), speed: None }),
            (2.0, Change::Wind { direction: None, speed: Some(15.0) }),
            (2.0, Change::Temperature { temperature: -7.0 }),
            (3.0, RAIN),
        ],
    );
    assert_eq!(sky.at(seconds(1.0)).wind_vector, [0.0, 0.0, -4.0]);
    for now in [2.0, 500.0].map(|at| sky.at(seconds(at))) {
        assert_eq!((now.wind_vector, now.temperature), ([0.0, 0.0, -30.0], -7.0));
    }
}

#[test]
fn setting_the_time_moves_the_sun_and_the_day_goes_on() {
    let sky = forcing(always(Kind::Clear), &[(10.0, Change::Time { time: 23.0 })]);
    let read = |at| (sky.at(seconds(at)).day, sky.at(seconds(at)).time_of_day);
    assert_eq!([read(10.0), read(110.0)], [(0, 23.0), (1, 1.0)]);
    let events: Vec<_> = sky.events(Clock::ZERO, seconds(400.0)).collect();
    assert_eq!(events, [(seconds(10.0), SkyEvent::Sunset), (seconds(360.0), SkyEvent::Sunrise)]);
}

#[test]
fn a_change_at_the_current_clock_is_reported_once() {
    let (now, later) = (seconds(1.0), seconds(2.0));
    let changed = SkyEvent::WeatherChanged { from: Kind::Clear, to: Kind::Rain };
    let mut sky = Sky::new(always(Kind::Clear));
    assert_eq!(sky.events(Clock::ZERO, now).count(), 0);
    assert_eq!(sky.force_now(now, RAIN), Ok(vec![changed]));
    assert_eq!(sky.force_now(now, RAIN), Ok(vec![]));
    assert_eq!(sky.events(now, later).count(), 0);
    assert_eq!(sky.events(Clock::ZERO, now).collect::<Vec<_>>(), [(now, changed)]);
}

#[test]
fn the_same_change_at_the_same_clock_counts_once() {
    let mut sky = Sky::new(Settings::default());
    let cool = |temperature| Change::Temperature { temperature };
    assert_eq!(sky.force(seconds(1.0), cool(-0.0)), Ok(true));
    assert_eq!(sky.force(seconds(1.0), cool(0.0)), Ok(false));
    assert_eq!(sky.force(seconds(2.0), cool(0.0)), Ok(true));
    let json = serde_json::to_string(sky.forced().next().unwrap()).unwrap();
    assert_eq!(json, r#"{"at":705600000,"change":{"temperature":{"temperature":0.0}}}"#);
    let read: Forced = serde_json::from_str(&json).unwrap();
    assert_eq!(read, Forced { at: seconds(1.0), change: cool(0.0) });
}

#[test]
fn bad_values_are_refused_and_leave_no_trace() {
    let mut sky = Sky::new(Settings::default());
    let wind = |direction, speed| Change::Wind { direction, speed };
    let damp = Observation { humidity: Some(80.0), ..Observation::default() };
    for (change, message) in [
        (wind(None, Some(-1.0)), "the wind speed must be from 0 to 1000, not -1"),
        (wind(Some([0.0; 3]), Some(1.0)), "must be finite and not zero"),
        (wind(Some([f64::NAN, 0.0, 1.0]), None), "must be finite and not zero"),
        (wind(None, None), "needs a direction or a speed"),
        (Change::Time { time: 25.0 }, "the time must be from 0 to 24"),
        (Change::Temperature { temperature: f64::NAN }, "not NaN"),
        (Change::Observation(damp), "the humidity must be from 0 to 1"),
    ] {
        let error = sky.force(Clock::ZERO, change).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(sky.force(seconds(-1.0), RAIN), Err(ChangeError::BeforeStart(seconds(-1.0))));
    assert_eq!(sky.forced().len(), 0);
}

#[test]
fn a_late_joiner_needs_only_the_round_and_its_start() {
    let past = [
        (10.0, Change::Round { round: 99 }),
        (480.0, Change::Set { kind: Kind::Storm }),
        (490.0, Change::Wind { direction: Some([0.0, 0.0, 1.0]), speed: Some(30.0) }),
        (495.0, Change::Time { time: 3.0 }),
        (499.0, Change::Observation(Observation { cloud: Some(0.1), ..Observation::default() })),
    ];
    for round in 0..20 {
        let start = [(500.5, Change::Round { round })];
        let server = forcing(Settings::default(), &[&past[..], &start].concat());
        let joiner = forcing(Settings::default(), &start);
        for now in ticks(seconds(499.5), 1, 900) {
            assert_eq!(server.moment(now), joiner.moment(now));
        }
    }
}

#[test]
fn rounds_roll_weather_and_wind_from_the_seed_and_their_number() {
    let roll = |seed, round, at| {
        let mut sky = seeded(seed, steady(always(Kind::Clear)));
        sky.force(seconds(at), Change::Round { round }).unwrap();
        let now = sky.at(seconds(at));
        (now.kind, now.wind_vector)
    };
    assert_eq!(roll(1, 4, 10.0), roll(1, 4, 5000.0));
    assert_ne!(roll(1, 4, 10.0).1, roll(1, 5, 10.0).1);
    assert_ne!(roll(1, 4, 10.0).1, roll(2, 4, 10.0).1);
    let storms = (0..4000).filter(|&round| roll(1, round, 1.0).0 == Kind::Storm).count();
    assert_near(storms as f64 / 4000.0, 0.22, 0.02);
}

const SHOWER: Observation = Observation {
    kind: Some(Kind::Rain),
    wind_direction: None,
    wind_speed: Some(6.0),
    temperature: Some(11.0),
    humidity: Some(0.77),
    cloud: Some(1.0),
    visibility: Some(3000.0),
};

#[test]
fn an_observation_holds_until_the_next_and_unknown_keeps_the_last_value() {
    let westerly = Observation { wind_direction: Some(wind_from_compass(270.0)), ..SHOWER };
    let colder = Observation { temperature: Some(4.0), ..Observation::default() };
    let changes = [(0.0, Change::Observation(westerly)), (5000.0, Change::Observation(colder))];
    let sky = forcing(steady(Settings::default()), &changes);
    for (at, temperature) in [(0.0, 11.0), (4999.0, 11.0), (5005.0, 7.5), (1e7, 4.0)] {
        let now = sky.at(seconds(at));
        assert_eq!((now.kind, now.temperature), (Kind::Rain, temperature));
        assert_eq!((now.humidity, now.cloud_density), (0.77, 1.0));
        assert_near(now.wind_vector[2], -6.0, 1e-9);
        assert_near(now.visibility_range, 3000.0, 1e-6);
    }
}

#[test]
fn a_set_kind_hides_an_observation_for_as_long_as_it_holds() {
    let gale = Change::Wind { direction: None, speed: Some(30.0) };
    let seen = Change::Observation(SHOWER);
    let sky = forcing(steady(Settings::default()), &[(0.0, gale), (1.0, seen), (50.0, SNOW)]);
    assert!(sky.at(seconds(100.0)).temperature < 0.0);
    let after = sky.at(seconds(1000.0));
    assert_eq!((after.kind, after.temperature), (Kind::Rain, 11.0));
    assert_near(after.wind_speed, 6.0, 1e-9);
}

#[test]
fn a_front_marches_on_while_observed_and_forced_storms_follow_one_another() {
    let seen = Change::Observation(Observation { kind: Some(Kind::Storm), ..SHOWER });
    let set = Change::Set { kind: Kind::Storm };
    let later = [(40.0, set), (50.0, seen), (60.0, set), (2000.0, set), (2010.0, seen)];
    for (before, first) in [
        (Kind::Clear, &[(10.0, seen)][..]),
        (Kind::Storm, &[(10.0, set), (20.0, seen)]),
        (Kind::Clear, &[(5.0, seen), (10.0, RAIN), (20.0, set)]),
    ] {
        let left_alone = forcing(always(before), first);
        let nagged = forcing(always(before), &[first, &later].concat());
        let place = |sky: &Sky, now| sky.front(now).map(|front| (front.crossing, front.centre));
        for now in ticks(seconds(30.0), 1, if before == Kind::Storm { 100 } else { 3000 }) {
            assert_eq!(place(&nagged, now), place(&left_alone, now), "at {now:?}");
        }
    }
}
