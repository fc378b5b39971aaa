//! The sky through its public interface. This file builds the skies that the others question.

mod changes;
mod conditions;
mod cycle;
mod fronts;
mod lightning;
mod purity;

use holoscript_weather::{Change, Clock, Kind, Settings, Sky, SkyEvent};

fn seconds(count: f64) -> Clock {
    Clock::from_seconds(count)
}

/// Settings under which `kind` holds until it is replaced.
fn always(kind: Kind) -> Settings {
    Settings { initial_weather: kind, auto_cycle: false, ..Settings::default() }
}

fn seeded(seed: u64, settings: Settings) -> Sky {
    Sky::new(Settings { seed, ..settings })
}

/// A sky with each change forced at its number of seconds.
fn forcing(settings: Settings, changes: &[(f64, Change)]) -> Sky {
    let mut sky = Sky::new(settings);
    for &(at, change) in changes {
        sky.force(seconds(at), change).unwrap();
    }
    sky
}

/// The instants of a run at `rate` ticks a second, the first of them one tick after `from`.
fn ticks(from: Clock, rate: i64, length: i64) -> impl Iterator<Item = Clock> {
    let step = Clock::from_flicks(Clock::SECOND.flicks() / rate);
    (1..=length * rate).map(move |tick| from + step * tick)
}

/// The events that a run from clock 0 takes, tick by tick.
fn ticked_events(sky: &Sky, rate: i64, length: i64) -> Vec<(Clock, SkyEvent)> {
    let mut last = Clock::ZERO;
    let mut take = |now| sky.events(std::mem::replace(&mut last, now), now);
    ticks(Clock::ZERO, rate, length).flat_map(&mut take).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}
