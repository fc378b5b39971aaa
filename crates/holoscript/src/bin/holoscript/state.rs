//! `holoscript state`.

use std::path::{Path, PathBuf};

use holoscript::store::{FORMAT, Relief, Save, SaveFile};
use serde_json::{Value as Json, json};

use crate::report::{clipped, number, section};
use crate::terminal::{self, BOLD, counted, safe_path};
use crate::{Outcome, Status, saving};

/// The lines of one section. `--json` has them all.
const MOST_LINES: usize = 40;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print what a save holds
    Show {
        /// A save, or the world whose save it is
        save: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Merge saves. The order makes no difference to the result
    Merge {
        /// Saves, or the worlds whose saves they are
        #[arg(required = true)]
        saves: Vec<PathBuf>,
        /// The save to merge them into, which need not exist [default: the first]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

fn locate(path: &Path) -> SaveFile {
    let is_world = holoscript::scene::is_source_path(path);
    if is_world { SaveFile::beside(path) } else { SaveFile::new(path) }
}

pub(crate) fn run(command: &Command) -> Outcome {
    match command {
        Command::Show { save, json } => {
            let file = locate(save);
            let save = saving::read(&file)?;
            if *json {
                terminal::print_json(&as_json(&save), false)
            } else {
                terminal::print(&as_text(&file, &save))
            }?;
        }
        Command::Merge { saves, output } => {
            let mut all = Save::default();
            for path in saves {
                all.merge(&saving::read(&locate(path))?);
            }
            let target = locate(output.as_ref().unwrap_or(&saves[0]));
            target.merge(&all).map_err(|error| saving::plain(&error))?;
            let (count, path) = (counted(saves.len(), "save"), safe_path(target.path()));
            terminal::say(format!("Merged {count} into {path}."));
        }
    }
    Ok(Status::Fine)
}

/// The furthest that the ground has sunk, and that it has risen, in metres.
fn extremes(relief: &Relief) -> [f64; 2] {
    [f32::min, f32::max].map(|pick| f64::from(relief.rise.iter().copied().fold(0.0, pick).abs()))
}

fn as_json(save: &Save) -> Json {
    let skies =
        save.clocks().map(|(sky, clock)| json!({ "digest": sky, "clock": clock.seconds() }));
    let forced = save.changes().map(|(hub, forced)| {
        json!({ "path": hub.path, "digest": hub.digest, "at": forced.at.seconds(), "change": forced.change })
    });
    let terrains = save.reliefs().map(|(terrain, relief)| {
        let [lowered, raised] = extremes(relief);
        json!({
            "path": terrain.path, "digest": terrain.digest, "simulated": relief.simulated.seconds(),
            "samples": relief.rise.len(), "lowered": lowered, "raised": raised,
        })
    });
    let persistent = save.values().map(|(node, field, written)| {
        json!({
            "path": node.path, "digest": node.digest, "field": field.to_string(),
            "at": written.at.seconds(), "value": written.json.parse::<Json>().ok(),
        })
    });
    json!({
        "format": FORMAT,
        "clock": save.clocks().map(|(_, clock)| clock).max().map(|clock| clock.seconds()),
        "skies": Json::from_iter(skies),
        "forced": Json::from_iter(forced),
        "terrains": Json::from_iter(terrains),
        "persistent": Json::from_iter(persistent),
    })
}

fn rows(title: &str, mut all: impl Iterator<Item = (String, String)>) -> String {
    let shown: Vec<_> = all.by_ref().take(MOST_LINES).collect();
    section(title, &shown, shown.len() + all.count())
}

fn as_text(file: &SaveFile, save: &Save) -> String {
    let clocks = save.clocks().map(|(sky, clock)| (clock.to_string(), format!("sky {sky}")));
    let mut forced: Vec<_> = save.changes().collect();
    forced.sort();
    let forced = forced.into_iter().map(|(hub, forced)| {
        (format!("{} at {}", hub.path, forced.at), json!(forced.change).to_string())
    });
    let terrains = save.reliefs().map(|(terrain, relief)| {
        let ([lowered, raised], time) = (extremes(relief).map(number), relief.simulated);
        let wear = format!("eroded for {time}: up to {lowered} m lower and {raised} m higher");
        (terrain.path.to_string(), wear)
    });
    let persistent = save
        .values()
        .map(|(node, field, written)| (format!("{} {field}", node.path), clipped(&written.json)));
    [
        format!("{BOLD}{}{BOLD:#}: a save of format {FORMAT}.\n", safe_path(file.path())),
        rows("Clock", clocks),
        rows("Forced weather", forced),
        rows("Terrain", terrains),
        rows("Persistent", persistent),
    ]
    .concat()
}
