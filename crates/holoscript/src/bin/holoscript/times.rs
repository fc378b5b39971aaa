//! Times and places as they are written on the command line.

use std::time::SystemTime;

use holoscript::Clock;
use holoscript::glam::DVec3;
use holoscript::syntax::{Dimension, Quantity};

/// In seconds: about 317 years, well inside what a clock holds.
const LATEST: f64 = 1e10;

/// `90`, `1.5s`, `20min`, `3h` or `7d`.
pub(crate) fn length(text: &str) -> Result<Clock, String> {
    let seconds = Quantity::parse(&text.trim().to_lowercase())
        .and_then(|time| time.in_base_unit(Some(Dimension::Time)));
    match seconds {
        Some(seconds) if (0.0..=LATEST).contains(&seconds) => Ok(Clock::from_seconds(seconds)),
        Some(_) => Err(format!("a time is from 0 to {LATEST} seconds")),
        None => Err("write a time such as 90, 1.5s, 20min, 3h or 7d".into()),
    }
}

/// A length from clock 0, or `now`. That is Unix time in whole seconds, so that the clock which a
/// report shows gives the same sky again.
pub(crate) fn instant(text: &str) -> Result<Clock, String> {
    if !text.eq_ignore_ascii_case("now") {
        return length(text);
    }
    let since =
        SystemTime::UNIX_EPOCH.elapsed().map_err(|_| "this machine's clock is set before 1970")?;
    Ok(Clock::SECOND * since.as_secs().cast_signed())
}

/// `x,y,z`.
pub(crate) fn position(text: &str) -> Result<DVec3, String> {
    let parts = text
        .trim_matches(['[', ']'])
        .split(',')
        .map(|part| part.trim().parse::<f64>().ok().filter(|part| part.abs() <= 1e9));
    let parts =
        parts.collect::<Option<Vec<_>>>().and_then(|parts| <[f64; 3]>::try_from(parts).ok());
    parts.map(DVec3::from).ok_or_else(|| "write three numbers of metres, such as 10,2,-5".into())
}
