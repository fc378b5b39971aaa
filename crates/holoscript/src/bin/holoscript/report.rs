//! A run's report, and the weather, as a person reads them.

use std::time::Duration;

use holoscript::glam::DVec3;
use holoscript::scene::OrderedMap;
use holoscript::traits::weather::{WeatherHub, outermost_hub};
use holoscript::weather::{Blackboard, Precipitation};
use holoscript::{Clock, World};
use serde_json::{Value as Json, json};

use crate::terminal::{BOLD, DIM, safe};

/// The lines of one section. `--json` has them all.
const MOST_LINES: usize = 20;
/// The characters of one value.
const LONGEST_VALUE: usize = 200;

/// A number to about three figures.
pub(crate) fn number(number: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().position(|&from| number.abs() >= from).unwrap_or(3);
    let text = format!("{number:.decimals$}");
    let text = if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.to_owned()
}

pub(crate) fn vector(vector: DVec3) -> String {
    format!("[{}]", vector.to_array().map(number).join(", "))
}

fn value(json: &Json) -> String {
    let text = match json {
        Json::Number(written) => number(written.as_f64().unwrap_or_default()),
        Json::String(text) => text.clone(),
        Json::Array(list) => format!(
            "[{}]",
            list.iter().take(LONGEST_VALUE).map(value).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(_) => format!("{{ {} }}", fields(json)),
        other => other.to_string(),
    };
    clipped(&text)
}

pub(crate) fn clipped(text: &str) -> String {
    text.char_indices()
        .nth(LONGEST_VALUE)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A world's text at the start of a line. GitHub reads `::` there as a command, however it is indented.
pub(crate) fn opening(text: &str) -> String {
    let guard = if text.trim_start().starts_with("::") { "\\" } else { "" };
    format!("{guard}{}", safe(text))
}

fn fields(object: &Json) -> String {
    let fields = object.as_object().into_iter().flatten().take(MOST_LINES);
    fields.map(|(key, field)| format!("{key} {}", value(field))).collect::<Vec<_>>().join(", ")
}

/// The point of the compass that something moving this way comes from. North is −X and east is −Z.
pub(crate) fn comes_from([x, _, z]: [f64; 3]) -> &'static str {
    const POINTS: [&str; 8] =
        ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
    POINTS[(z.atan2(x).to_degrees() / 45.0).round().rem_euclid(8.0) as usize % 8]
}

/// The weather in a line.
pub(crate) fn weather(board: &Blackboard) -> String {
    let minutes = (board.time_of_day * 60.0 + 1e-6) as u32;
    let mut parts = vec![
        format!("{} at {:02}:{:02}", board.kind.name(), minutes / 60, minutes % 60),
        format!("{:.0} °C", board.temperature.round() + 0.0),
    ];
    parts.push(match board.wind_speed {
        0.0 => "no wind".to_owned(),
        speed => format!("wind {speed:.1} m/s from the {}", comes_from(board.wind_vector)),
    });
    parts.extend(
        (board.precipitation_type != Precipitation::None)
            .then(|| format!("{} {:.0}%", board.precipitation_type, 100.0 * board.precipitation)),
    );
    parts.extend((board.surface_wetness > 0.1).then(|| "wet ground".to_owned()));
    parts.extend(
        (board.visibility_range < 5000.0)
            .then(|| format!("visibility {:.0} m", board.visibility_range)),
    );
    parts.join(", ")
}

/// The weather of the outermost hub, for a status line.
pub(crate) fn outlook(world: &World) -> String {
    let hub = outermost_hub(world).and_then(|node| world.get::<WeatherHub>(node));
    hub.map(|hub| weather(hub.weather().blackboard())).unwrap_or_default()
}

/// A heading over rows of two columns, of which `total` exist.
pub(crate) fn section(title: &str, rows: &[(String, String)], total: usize) -> String {
    let width = rows
        .iter()
        .map(|row| safe(&row.0).chars().count())
        .filter(|&width| width <= 40)
        .max()
        .unwrap_or(0);
    let lines = rows.iter().map(|(left, right)| {
        format!("  {:width$}  {}", opening(left), safe(right)).trim_end().to_owned() + "\n"
    });
    let more = (total > rows.len())
        .then(|| format!("  {DIM}and {} more; --json has them{DIM:#}\n", total - rows.len()));
    if rows.is_empty() {
        String::new()
    } else {
        format!("\n{BOLD}{title}{BOLD:#}\n{}", lines.chain(more).collect::<String>())
    }
}

fn objects(world: &World) -> String {
    let has_news = |node: &holoscript::scene::Node| {
        node.behaviour.is_some()
            || node
                .traits
                .iter()
                .flat_map(|used| &used.schema)
                .any(|schema| schema.writes.is_none())
    };
    let is_alone = world.scene().scopes.values().filter(|scope| scope.outer.is_none()).count() == 1;
    let mut rows = world.nodes().filter(|(_, node)| has_news(node)).filter_map(|(id, node)| {
        let mut parts: Vec<_> = world
            .summaries(id)
            .iter()
            .map(|(name, summary)| (format!("@{name}"), fields(summary)))
            .collect();
        parts.push(("state".to_owned(), fields(&json!(world.state(id)))));
        let mut parts: Vec<_> = parts
            .into_iter()
            .filter(|part| !part.1.is_empty())
            .map(|(name, text)| format!("{name} {text}"))
            .collect();
        let can_move = node
            .traits
            .iter()
            .flat_map(|used| &used.schema)
            .any(|schema| schema.name == "physics" || schema.definition.is_some());
        if !node.role.is_scope() && (can_move || node.behaviour.is_some()) {
            parts.insert(0, format!("at {}", vector(node.transform.position)));
        }
        let path = world.scene().path(id);
        let path =
            path.split_once('/').filter(|_| is_alone).map_or(&*path, |parts| parts.1).to_owned();
        // Bodies are many and alike, so the rarer traits come first.
        (!parts.is_empty())
            .then(|| (node.trait_named("physics").is_some(), (path, parts.join("; "))))
    });
    let mut first: Vec<_> = rows.by_ref().take(50 * MOST_LINES).collect();
    let total = if rows.next().is_none() {
        first.len()
    } else {
        world.nodes().filter(|(_, node)| has_news(node)).count()
    };
    first.sort_by_key(|row| row.0);
    section(
        "Objects",
        &first.into_iter().take(MOST_LINES).map(|row| row.1).collect::<Vec<_>>(),
        total,
    )
}

fn tally<'a>(counts: impl IntoIterator<Item = (&'a str, usize)>) -> Vec<(String, String)> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|count| std::cmp::Reverse(count.1));
    counts.into_iter().map(|(name, count)| (clipped(name), format!("× {count}"))).collect()
}

/// The report of a run of so many ticks, which took `wall`.
pub(crate) fn text(world: &World, ticks: u64, wall: Duration) -> String {
    let (scene, seconds) = (world.scene(), ticks as f64 * world.dt());
    let names: Vec<_> = scene
        .scopes
        .iter()
        .filter(|scope| scope.1.outer.is_none())
        .take(3)
        .map(|scope| &*scene.node(*scope.0).name)
        .collect();
    let pace = if ticks > 0 && wall >= Duration::from_millis(10) {
        format!(", {} times real time", number(seconds / wall.as_secs_f64().max(1e-9)))
    } else {
        String::new()
    };
    let (length, took) = (Clock::from_seconds(seconds), number(wall.as_secs_f64().max(0.001)));
    let mut text = format!(
        "{BOLD}{}{BOLD:#} ran for {length} ({ticks} ticks) in {took} s{pace}.\n",
        opening(&clipped(&names.join(", ")))
    );

    let hubs = world.all::<WeatherHub>().map(|(node, hub)| {
        (scene.path(scene.node(node).scope), weather(hub.weather().blackboard()))
    });
    text += &section(
        "Weather",
        &hubs.take(MOST_LINES).collect::<Vec<_>>(),
        world.all::<WeatherHub>().count(),
    );
    let boards = || world.blackboards().filter(|board| board.1 != "weather");
    let rows = boards().take(MOST_LINES).map(|(scope, name, values)| {
        (scene.path(scope), format!("{name}: {}", fields(&json!(values))))
    });
    text += &section("Blackboards", &rows.collect::<Vec<_>>(), boards().count());
    text += &objects(world);

    let mut events = OrderedMap::<&str, usize>::default();
    world.events().iter().for_each(|event| *events.entry(&event.name).or_default() += 1);
    let (title, events) =
        (if world.events().dropped() > 0 { "Latest events" } else { "Events" }, tally(events));
    text += &section(title, &events[..events.len().min(MOST_LINES)], events.len());
    let earlier = world.log().total().saturating_sub(MOST_LINES as u64);
    if world.log().total() > 0 {
        let note = if earlier > 0 {
            format!(" {DIM}after {earlier} earlier lines{DIM:#}")
        } else {
            String::new()
        };
        text += &format!("\n{BOLD}Log{BOLD:#}{note}\n");
        text.extend(
            world
                .log()
                .since(earlier)
                .flat_map(|entry| entry.lines().take(MOST_LINES))
                .map(|line| format!("  {}\n", opening(&clipped(line)))),
        );
    }
    let left_out = tally(scene.not_simulated.iter().map(|(name, &count)| (&**name, count)));
    text += &section("Not simulated", &left_out[..left_out.len().min(MOST_LINES)], left_out.len());
    text + &format!("\n{DIM}clock {}, hash {}{DIM:#}\n", world.clock(), world.digest())
}
