//! `holoscript init`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use miette::miette;

use crate::terminal::{self, safe_path};
use crate::{Outcome, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The `.holo` file to write, or the folder to write `world.holo` in
    #[arg(default_value = "world.holo")]
    path: PathBuf,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let is_file = holoscript::scene::is_source_path(&args.path);
    let path = if is_file { args.path.clone() } else { args.path.join("world.holo") };
    let name = safe_path(&path);
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| File::create_new(&path)?.write_all(include_bytes!("starter.holo")))
        .map_err(|cause| {
            miette!(help = "name another file or folder", "cannot write {name}: {cause}")
        })?;
    terminal::print(&format!("Wrote {name}. Next: holoscript run {name}\n")).map(|()| Status::Fine)
}
