//! Traits that belong to other HoloScript runtimes. They are kept in the scene graph for the host.
//!
//! Each line of `catalogue.txt` is a name and its keys, as they are used in the examples of the
//! TypeScript implementation (`brianonbased-dev/HoloScript`, MIT).

use std::sync::LazyLock;

use smol_str::SmolStr;

use crate::{OrderedMap, snake_case};

static CATALOGUE: LazyLock<OrderedMap<SmolStr, &str>> = LazyLock::new(|| {
    let rows = include_str!("catalogue.txt")
        .lines()
        .map(|line| line.split_once(' ').unwrap_or((line, "")));
    rows.map(|(name, keys)| (snake_case(name), keys)).collect()
});

/// Every catalogued name, in snake case.
pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    CATALOGUE.keys().map(SmolStr::as_str)
}

/// The keys that other runtimes give a trait, if its name in snake case is catalogued.
pub fn keys(name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    CATALOGUE.get(name).map(|keys| keys.split_whitespace())
}
