//! The sky depends on its settings, its set of changes and the clock, and on nothing else.

use holoscript_weather::{
    Blackboard, Change, Clock, FrontSettings, Kind, Observation, Roll, Settings, Sky, SkyEvent,
};

use crate::{always, forcing, seconds, ticked_events, ticks};

fn restless(seed: u64) -> Settings {
    Settings {
        seed,
        day_length_seconds: 200.0,
        auto_cycle: seed % 4 != 3,
        cycle_min_duration: 4.0,
        cycle_max_duration: 60.0,
        ..Settings::default()
    }
}

/// Changes of every sort on whole seconds below `span`, so that some share a clock.
fn random_changes(seed: u64, count: u64, span: u64) -> Vec<(f64, Change)> {
    let change = |index| {
        let roll = Roll::new(seed, "changes").branch(index);
        let kind = [Kind::Storm, Kind::Rain, Kind::Clear][roll.below(0, 3) as usize];
        let maybe = |draw| (roll.unit(draw) < 0.5).then(|| roll.unit(draw + 1));
        let direction = maybe(3).map(|x| [x, 0.0, -1.0]);
        let change = match roll.below(1, 12) {
            0 => Change::SetImmediate { kind },
            1 => Change::Wind { direction, speed: Some(roll.unit(5)) },
            2 => Change::Time { time: roll.between(5, 0.0, 24.0) },
            3 => Change::Temperature { temperature: roll.between(5, -9.0, 9.0) },
            4 => Change::Round { round: roll.below(5, 9) },
            5 | 6 => Change::Observation(Observation {
                kind: maybe(5).map(|_| kind),
                wind_direction: direction,
                wind_speed: maybe(7),
                temperature: maybe(9),
                visibility: maybe(11),
                ..Observation::default()
            }),
            _ => Change::Set { kind },
        };
        (roll.below(2, span) as f64, change)
    };
    (0..count).map(change).collect()
}

/// Debug output tells 0 from −0, and so compares bits.
fn bits(sky: &Sky, clock: Clock) -> String {
    format!("{:?} {:?}", sky.moment(clock), sky.look(clock))
}

#[test]
fn a_jump_gives_the_bits_of_ticking_there_at_any_rate() {
    let unix_time = seconds(1.8e9);
    for (seed, (rate, from)) in (0..).zip([(30, Clock::ZERO), (60, Clock::ZERO), (120, unix_time)])
    {
        let fresh = forcing(restless(seed), &random_changes(seed, 12, 900));
        let ticked = fresh.clone();
        for (tick, now) in ticks(from, rate, 1000).enumerate() {
            ticked.at(now);
            if tick % 97 == 0 {
                assert_eq!(bits(&ticked, now), bits(&fresh.clone(), now));
            }
        }
    }
}

#[test]
fn changes_made_as_a_run_goes_give_the_sky_that_knew_them_all_along() {
    for seed in 0..24 {
        let changes = random_changes(seed, 10 + seed * 5, 400);
        let foreknown = forcing(restless(seed), &changes);
        let mut live = Sky::new(restless(seed));
        for now in ticks(seconds(-0.5), 2, 500) {
            live.at(now);
            for &(_, change) in changes.iter().filter(|(at, _)| seconds(*at) == now) {
                live.force(now, change).unwrap();
            }
            assert_eq!(live.moment(now), foreknown.moment(now), "seed {seed} at {now}");
            assert!(
                live.events(now - seconds(0.5), now).eq(foreknown.events(now - seconds(0.5), now))
            );
        }
    }
}

#[test]
fn the_order_of_changes_does_not_matter() {
    for seed in 0..24 {
        let mut changes = random_changes(seed, 80, 200);
        let one = forcing(restless(seed), &changes);
        changes.reverse();
        changes.extend_from_within(..20);
        let other = forcing(restless(seed), &changes);
        assert!(one.forced().eq(other.forced()));
        assert_eq!(
            one.forecast(Clock::ZERO, seconds(400.0)),
            other.forecast(Clock::ZERO, seconds(400.0))
        );
        assert!(ticks(Clock::ZERO, 1, 300).all(|now| one.moment(now) == other.moment(now)));
    }
}

#[test]
fn events_are_the_same_at_any_rate_and_follow_the_blackboard() {
    for seed in 0..8 {
        let sky = forcing(restless(seed), &random_changes(seed, 40, 500));
        let whole: Vec<_> = sky.events(Clock::ZERO, seconds(600.0)).collect();
        for rate in [1, 30, 120] {
            assert_eq!(ticked_events(&sky, rate, 600), whole);
        }
        let read = |now: Blackboard| (now.kind, (6.0..18.0).contains(&now.time_of_day));
        let mut told = read(sky.at(Clock::ZERO));
        for now in ticks(Clock::ZERO, 1, 600) {
            for (_, event) in sky.events(now - Clock::SECOND, now) {
                match event {
                    SkyEvent::WeatherChanged { to, .. } => told.0 = to,
                    SkyEvent::Sunrise | SkyEvent::Sunset => told.1 = event == SkyEvent::Sunrise,
                    SkyEvent::Strike(strike) => assert_eq!(sky.at(strike.at).kind, Kind::Storm),
                }
            }
            assert_eq!(told, read(sky.at(now)));
        }
    }
}

#[test]
fn a_hundred_thousand_changes_can_be_made_and_asked_about() {
    let mut sky = Sky::new(always(Kind::Clear));
    let kind = |index: i64| Kind::ALL[index as usize % 7];
    for index in (0..100_000).map(|count| count * 7919 % 100_000) {
        sky.force(Clock::SECOND * index, Change::Set { kind: kind(index) }).unwrap();
    }
    assert!((0..100_000).step_by(3).all(|index| sky.at(Clock::SECOND * index).kind == kind(index)));
    assert_eq!(sky.history(Clock::MAX, usize::MAX).len(), 99_999);
}

#[test]
fn no_setting_and_no_clock_gives_a_panic_or_a_nan() {
    let odd =
        [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0, 1e-300, 1e-5, 1.0, 50.0, 1e300];
    for seed in 0..300 {
        let roll = Roll::new(seed, "settings");
        let mut draws = (0..).map(|index| odd[roll.below(index, 10) as usize]);
        let mut any = || draws.next().unwrap();
        let settings = Settings {
            seed: u64::MAX - seed,
            day_length_seconds: any(),
            start_time: any(),
            initial_weather: Kind::Storm,
            auto_cycle: seed % 3 > 0,
            cycle_min_duration: any(),
            cycle_max_duration: any(),
            wind_physics_scale: any(),
            latitude: any(),
            transition_duration: any(),
            wind_direction: [any(), 0.0, any()],
            wind_speed: any(),
            turbulence: any(),
            temperature: any(),
            temperature_swing: any(),
            storm_chance: any(),
            cycle: Kind::ALL[3..3 + seed as usize % 4].to_vec(),
            schedule: vec![(seconds(any()), Kind::Storm)],
            front: FrontSettings {
                enabled: true,
                length: any(),
                depth: any(),
                cells: any() as u32,
                speed: Some(any()),
                range: any(),
                blocks: (any() as u32).min(200),
                ground_strike_interval: any(),
            },
            ..Settings::default()
        };
        let mut sky = Sky::new(settings);
        for clock in
            [Clock::MIN, Clock::ZERO, seconds(1.8e9), Clock::MAX - seconds(3.0), Clock::MAX]
        {
            let moment = sky.moment(clock);
            let strike = sky.next_strike_at(clock);
            let answers = format!(
                "{:?}",
                (
                    (moment, moment.at([any(), any(), any()]), sky.look(clock), sky.flashes(clock)),
                    (
                        sky.cloud_drift(clock),
                        sky.history(clock, 3),
                        sky.forecast(clock, seconds(9.0))
                    ),
                    sky.events(clock, Clock::MAX).take(3).collect::<Vec<_>>(),
                    moment.front.filter(|_| clock == Clock::ZERO).map(|front| front.shape()),
                    strike.map(|strike| strike.bolt(&|_, _| f64::NAN)),
                )
            );
            assert!(!answers.contains("NaN") && !answers.contains("inf"), "{answers}");
            sky.force_now(clock.max(Clock::ZERO), random_changes(seed, 1, 1)[0].1).unwrap();
        }
    }
}
