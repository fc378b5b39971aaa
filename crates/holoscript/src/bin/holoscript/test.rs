//! `holoscript test`.

use std::path::{Path, PathBuf};

use holoscript::runtime::run_test;
use holoscript::{Disk, Engine, Options};

use rayon::prelude::*;

use crate::draw::Painter;
use crate::terminal::{self, DIM, GREEN, RED, safe, safe_path};
use crate::{Outcome, Status, files, snapshot};

/// The lines of a difference, and of a failed test's log, that are shown.
pub(crate) const MOST_LINES: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files or folders
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write each world's snapshot
    #[arg(long)]
    update: bool,
    /// Only the tests whose file or name has this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
}

pub(crate) struct Case {
    pub(crate) name: String,
    /// What went wrong, as drawn.
    pub(crate) failure: Option<String>,
}

fn test_file(path: &Path, engine: &Engine, args: &Args) -> miette::Result<Vec<Case>> {
    let checked =
        Disk::default().check(engine, path).map_err(|cause| files::cannot_read(path, &cause))?;
    let (scene, mut painter) =
        (&checked.scene, Painter::new(&checked.scene.sources, terminal::stdout_has_color()));
    if checked.has_errors() {
        let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        return Ok(vec![Case {
            name: "check".to_owned(),
            failure: Some(errors.map(|error| painter.draw(error)).collect()),
        }]);
    }
    let filter = args.filter.as_deref().unwrap_or_default().to_lowercase();
    let is_wanted = |name: &str| {
        [name, &path.to_string_lossy()].iter().any(|text| text.to_lowercase().contains(&filter))
    };
    let mut cases = Vec::from_iter(if is_wanted("snapshot") {
        snapshot::compare(path, scene, args.update)?
    } else {
        None
    });
    let tests: Vec<_> = scene.tests.iter().filter(|test| is_wanted(&test.routine.name)).collect();
    let outcomes: Vec<_> =
        tests.par_iter().map(|test| run_test(engine, scene, test, Options::default())).collect();
    for (test, outcome) in tests.into_iter().zip(outcomes) {
        let log = outcome.log[outcome.log.len().saturating_sub(MOST_LINES)..]
            .iter()
            .map(|line| format!("{DIM}log:{DIM:#} {}\n", safe(line)));
        let failure = (!outcome.failures.is_empty()).then(|| {
            outcome.failures.iter().map(|failure| painter.draw(failure)).chain(log).collect()
        });
        cases.push(Case { name: test.routine.name.to_string(), failure });
    }
    Ok(cases)
}

pub(crate) fn run(args: &Args) -> Outcome {
    let (engine, files) = (holoscript::engine(), files::find(&args.paths)?);
    files::start_threads(None)?;
    let (mut status, mut passed, mut failed) = (Status::Fine, 0, 0);
    let outcomes: Vec<_> = files.par_iter().map(|path| test_file(path, &engine, args)).collect();
    for (path, cases) in files.iter().zip(outcomes) {
        for Case { name, failure } in
            cases.map_err(|error| status = terminal::complain(error)).unwrap_or_default()
        {
            let (mark, count) = if failure.is_some() {
                (format!("{RED}FAIL{RED:#}"), &mut failed)
            } else {
                (format!("{GREEN}ok{GREEN:#}  "), &mut passed)
            };
            *count += 1;
            terminal::print(&format!(
                "{mark} {}: {}\n{}",
                safe_path(path),
                safe(&name),
                failure.unwrap_or_default()
            ))?;
        }
    }
    if let (0, 0, Status::Fine, Some(filter)) = (passed, failed, status, &args.filter) {
        return Err(miette::miette!("no test's file or name has `{}`", safe(filter)));
    }
    terminal::print(&format!("{passed} passed, {failed} failed\n"))?;
    Ok(status.max(Status::failed_if(failed > 0)))
}
