//! `holoscript parse`.

use std::path::PathBuf;

use holoscript::syntax::Sources;

use crate::load::load;
use crate::{Outcome, Status, draw, files, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The world, or `-` for standard input
    file: PathBuf,
    /// Print the syntax tree, and fail only on syntax errors
    #[arg(long)]
    ast: bool,
}

pub(crate) fn run(args: &Args) -> Outcome {
    if !args.ast {
        let Some(scene) = load(&holoscript::engine(), &args.file, &holoscript::Disk::default())?
        else {
            return Ok(Status::Failed);
        };
        return terminal::print_json(&scene, true).map(|()| Status::Fine);
    }
    let sources = Sources::new(files::label(&args.file), files::read(&args.file)?);
    let parsed = holoscript::syntax::parse(sources.root().text());
    draw::show(&sources, &parsed.diagnostics);
    terminal::print_json(
        &serde_json::json!({ "items": parsed.items, "comments": parsed.comments }),
        true,
    )?;
    Ok(Status::failed_if(!parsed.diagnostics.is_empty()))
}
