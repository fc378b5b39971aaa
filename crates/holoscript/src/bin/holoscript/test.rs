//! `holoscript test`.

use std::path::{Path, PathBuf};

use holoscript::runtime::run_test;
use holoscript::{Disk, Engine, Options, Scene};
use miette::IntoDiagnostic;
use rayon::prelude::*;
use similar::{ChangeTag, TextDiff};

use crate::draw::Painter;
use crate::terminal::{self, DIM, GREEN, RED, safe, safe_path};
use crate::{Outcome, Status, files};

/// The folder, beside a world, that holds its snapshot.
const SNAPSHOTS: &str = "__snapshots__";
/// The lines of a difference, and of a failed test's log, that are shown.
const MOST_LINES: usize = 100;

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

struct Case {
    name: String,
    /// What went wrong, as drawn.
    failure: Option<String>,
}

fn difference(stored: &str, now: &str) -> String {
    let diff =
        TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(stored, now);
    let old: Vec<_> = stored.lines().collect();
    let mut lines = Vec::new();
    for group in diff.grouped_ops(2) {
        // The nearest name above a change says which node it is in.
        let above = &old[..group
            .iter()
            .find(|op| op.tag() != similar::DiffTag::Equal)
            .map_or(0, |op| op.old_range().start)];
        let name = above
            .iter()
            .rev()
            .find_map(|line| line.trim().strip_prefix("\"name\": "))
            .unwrap_or_default();
        lines.push(format!(
            "{DIM}@@ line {} {}{DIM:#}\n",
            above.len() + 1,
            safe(name.trim_end_matches(','))
        ));
        lines.extend(group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let line = safe(change.value().trim_end());
            match change.tag() {
                ChangeTag::Delete => format!("{RED}-{line}{RED:#}\n"),
                ChangeTag::Insert => format!("{GREEN}+{line}{GREEN:#}\n"),
                ChangeTag::Equal => format!(" {line}\n"),
            }
        }));
        if lines.len() > MOST_LINES {
            lines.truncate(MOST_LINES);
            lines.push("and more\n".to_owned());
            break;
        }
    }
    lines.concat()
}

/// A missing snapshot fails, but for a world with `test` blocks in a folder that keeps no snapshots.
fn snapshot(path: &Path, scene: &Scene, args: &Args) -> miette::Result<Option<Case>> {
    let folder = path.with_file_name(SNAPSHOTS);
    let file = folder.join(path.file_name().unwrap_or_default()).with_added_extension("json");
    let mut now = Vec::new();
    terminal::write_json(&mut now, scene).into_diagnostic()?;
    let now = String::from_utf8(now).into_diagnostic()?;
    let stored = match std::fs::read_to_string(&file) {
        Ok(stored) => Some(stored.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => None,
        Err(cause) => return Err(files::cannot_read(&file, &cause)),
    };
    let (name, failure) = match stored {
        Some(stored) if stored == now => ("snapshot", None),
        _ if args.update => {
            files::write(&file, now.as_bytes()).map(|()| ("snapshot written", None))?
        }
        Some(stored) => (
            "snapshot",
            Some(
                difference(&stored, &now)
                    + "If this is meant, `holoscript test --update` stores it.\n",
            ),
        ),
        None if !scene.tests.is_empty() && !folder.exists() => return Ok(None),
        None => (
            "snapshot",
            Some(format!(
                "There is no {}. `holoscript test --update` writes it.\n",
                safe_path(&file)
            )),
        ),
    };
    Ok(Some(Case { name: name.to_owned(), failure }))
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
    let mut cases =
        Vec::from_iter(if is_wanted("snapshot") { snapshot(path, scene, args)? } else { None });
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
