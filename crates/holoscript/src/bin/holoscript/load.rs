//! Reading and checking the one world of a command, with its mistakes shown.

use std::path::Path;

use holoscript::saves;
use holoscript::scene::codes;
use holoscript::store::Save;
use holoscript::{Checked, Clock, Diagnostic, Disk, Engine, Scene};

use crate::terminal::{self, counted, safe_path};
use crate::{draw, files};

/// The warnings that are drawn before a world starts. `check` draws them all.
const WARNINGS_SHOWN: usize = 3;

pub(crate) fn check(engine: &Engine, path: &Path, disk: &Disk) -> miette::Result<Checked> {
    if files::is_standard_input(path) {
        return Ok(engine.check(files::label(path), files::read(path)?, disk));
    }
    disk.check(engine, path).map_err(|cause| files::cannot_read(path, &cause))
}

/// Shows a world's errors, or else its first warnings, and gives its scene if it can run.
pub(crate) fn accept(checked: Checked) -> Result<Scene, Diagnostic> {
    let Checked { scene, diagnostics, .. } = checked;
    let (errors, warnings): (Vec<_>, Vec<_>) =
        diagnostics.into_iter().partition(Diagnostic::is_error);
    let path = safe_path(scene.sources.root().path());
    // An import that was passed over may be the cause of the errors.
    let bears = |warning: &&Diagnostic| errors.is_empty() || warning.code == &codes::FOREIGN_IMPORT;
    draw::show(&scene.sources, warnings.iter().filter(bears).take(WARNINGS_SHOWN).chain(&errors));
    if let Some(first) = errors.first() {
        terminal::say(format!("{path} has {}.", counted(errors.len(), "error")));
        let file = scene.sources.file_of(first.span);
        let message = format!(
            "{}:{}: {}",
            safe_path(file.path()),
            file.position(first.span.start).line,
            first.message
        );
        return Err(Diagnostic { message, ..first.clone() });
    }
    if warnings.len() > WARNINGS_SHOWN {
        terminal::say(format!("`holoscript check {path}` shows all {} warnings.", warnings.len()));
    }
    Ok(scene)
}

/// Reads and checks a world. `None` if it has errors, which have been shown.
pub(crate) fn load(engine: &Engine, path: &Path, disk: &Disk) -> miette::Result<Option<Scene>> {
    Ok(accept(check(engine, path, disk)?).ok())
}

/// The clock at which a save left a scene. Says so if the sky has to start over.
pub(crate) fn saved_clock(
    scene: &Scene,
    seed: Option<u64>,
    save: &Save,
    path: &Path,
) -> Option<Clock> {
    let clock = saves::clock(scene, seed, save);
    if clock.is_none() && save.clocks().next().is_some() {
        terminal::say(format!(
            "The sky starts over: a `@weather`, or its `seed`, `start_time` or `initial_weather`, has changed since {} was saved.",
            safe_path(path)
        ));
    }
    clock
}
