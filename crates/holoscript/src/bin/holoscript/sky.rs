//! `holoscript sky`.

use std::path::PathBuf;

use holoscript::glam::DVec3;
use holoscript::saves::Recorder;
use holoscript::scene::Setting;
use holoscript::store::SaveFile;
use holoscript::traits::weather::{self, Weather};
use holoscript::weather::{Sky, Strike};
use holoscript::{Clock, Disk, NodeId, Options, Scene, World};
use miette::miette;
use serde_json::json;

use crate::load::{load, saved_clock};
use crate::report::{self, number, section, vector};
use crate::terminal::{self, BOLD, safe};
use crate::{Outcome, Status, saving, times};

/// The traits that make the sky, the surfaces that its bolts end on, and those by which a save finds them.
const KEPT: [&str; 7] =
    ["weather", "storm_front", "weather_sync", "persistent", "terrain", "erosion", "fluid"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The world
    file: PathBuf,
    /// The clock: 90, 1.5s, 20min, 3h, 7d, or `now` (Unix time)
    #[arg(long, value_name = "TIME", value_parser = times::instant)]
    at: Option<Clock>,
    /// Use this seed in place of the world's
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Also list the spells of weather in this much time
    #[arg(long, value_name = "TIME", value_parser = times::length)]
    forecast: Option<Clock>,
    /// Also list this many ground bolts
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    strikes: Option<u32>,
    /// The weather at this place in the world [default: the scope's origin]
    #[arg(long, value_name = "X,Y,Z", value_parser = times::position, allow_hyphen_values = true)]
    position: Option<DVec3>,
    /// The weather that serves this world, zone or object [default: the outermost hub]
    #[arg(long, value_name = "PATH")]
    scope: Option<String>,
    /// Use the forced weather and the erosion of this save, and its clock unless --at gives one
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Leaves in a scene only what the sky depends on, so that starting it runs no code and no solver.
fn strip(scene: &mut Scene) {
    for node in &mut scene.nodes {
        node.behaviour = None;
        node.traits.retain(|used| KEPT.contains(&&*used.name));
    }
}

pub(crate) fn run(args: &Args) -> Outcome {
    let engine = holoscript::engine();
    let Some(mut scene) = load(&engine, &args.file, &Disk::default())? else {
        return Ok(Status::Failed);
    };
    let save = args.state.as_ref().map(|path| saving::read(&SaveFile::new(path))).transpose()?;
    let (save, seed) = (save.unwrap_or_default(), args.seed.map(i64::cast_unsigned));
    let resumed = args.state.as_ref().and_then(|path| saved_clock(&scene, seed, &save, path));
    strip(&mut scene);
    let options =
        Options { start: args.at.or(resumed).unwrap_or_default(), seed, ..Options::default() };
    let (world, _) = Recorder::start(&engine, scene, options, save);
    let node = match &args.scope {
        Some(path) => Some(world.find(path).ok_or_else(|| {
            miette!(
                help = "`holoscript parse` shows every name",
                "nothing is named `{}`",
                safe(path)
            )
        })?),
        None => weather::outermost_hub(&world),
    };
    let Some(node) = node.filter(|&node| world.scene().hub(node, "weather").is_some()) else {
        terminal::complain(miette!(
            help = "add `@weather` to the world",
            "there is no `@weather` here, so there is no sky"
        ));
        return Ok(Status::Failed);
    };
    world.read(node, |weather: &Weather| show(args, &world, node, weather)).map(|()| Status::Fine)
}

fn show(args: &Args, world: &World, node: NodeId, weather: &Weather) -> miette::Result<()> {
    let (clock, board) = (
        world.clock(),
        args.position.map_or(*weather.blackboard(), |position| weather.at(position)),
    );
    let front =
        weather.moment().front.map(|front| (weather.origin() + DVec3::from(front.centre), front));
    let strikes: Vec<_> = weather::coming_strikes(world, node)
        .take(args.strikes.unwrap_or(0).max(1) as usize)
        .collect();
    let listed = &strikes[..strikes.len().min(args.strikes.unwrap_or(0) as usize)];
    let forecast =
        args.forecast.zip(weather.sky()).map(|(length, sky)| sky.forecast(clock, length));
    if forecast.as_ref().is_some_and(|spells| spells.len() >= Sky::FORECAST_LIMIT) {
        return Err(miette!(
            help = "ask for a shorter one",
            "this forecast passes the limit of {} spells",
            Sky::FORECAST_LIMIT
        ));
    }
    if args.json {
        let strike = |strike: &Strike| json!({ "at": strike.at.seconds(), "brightest_at": strike.brightest_at().seconds(), "position": DVec3::from(strike.position).to_value() });
        let mut object = json!({ "clock": clock.seconds() });
        weather::fields(&board)
            .iter()
            .for_each(|(name, entry)| object[&**name] = json!(entry.value));
        object["front"] = front.map(|(centre, front)| json!({ "centre": centre, "bearing": front.bearing, "speed": front.speed })).into();
        object["next_strike"] = strikes.first().map(strike).into();
        if args.strikes.is_some() {
            object["strikes"] = listed.iter().map(strike).collect();
        }
        if let Some(spells) = forecast {
            object["forecast"] = spells.iter().map(|spell| json!({ "start": spell.start.seconds(), "end": spell.end.seconds(), "kind": spell.kind })).collect();
        }
        return terminal::print_json(&object, false);
    }
    let scope = world.scene().path(world.scene().node(node).scope);
    let mut text =
        format!("{BOLD}{}{BOLD:#} at {clock}: {}.\n", safe(&scope), report::weather(&board));
    let show = |value: &holoscript::Value| {
        let shown = value.as_number().map(number).or_else(|| DVec3::from_value(value).map(vector));
        shown
            .or_else(|| value.as_text().map(ToString::to_string))
            .unwrap_or_else(|| value.to_string())
    };
    let rows = |title, rows: Vec<(String, String)>| section(title, &rows, 0);
    text += &rows(
        "Blackboard",
        weather::fields(&board)
            .iter()
            .map(|(name, entry)| (name.to_string(), show(&entry.value)))
            .collect(),
    );
    let march = front.map(|(centre, front)| {
        (
            format!("centre {}", vector(centre)),
            format!(
                "marching at {} m/s on a bearing of {:.0}°",
                number(front.speed),
                front.bearing
            ),
        )
    });
    text += &rows("Front", march.into_iter().collect());
    let bolts = if args.strikes.is_some() { listed } else { &strikes };
    text += &rows(
        "Ground bolts to come",
        bolts
            .iter()
            .map(|strike| (strike.at.to_string(), vector(strike.position.into())))
            .collect(),
    );
    let spells = forecast.into_iter().flatten().map(|spell| {
        (spell.start.to_string(), format!("{} for {}", spell.kind.name(), spell.end - spell.start))
    });
    terminal::print(&(text + &rows("Forecast", spells.collect())))
}
