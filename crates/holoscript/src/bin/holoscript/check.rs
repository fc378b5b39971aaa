//! `holoscript check`.

use std::path::{Path, PathBuf};

use holoscript::scene::OrderedMap;
use holoscript::syntax::{Sources, apply_fixes};
use holoscript::{Diagnostic, Disk, Engine};

use crate::draw::{self, Painter};
use crate::terminal::{self, counted, safe, safe_path};
use crate::{Outcome, Status, files};

/// One fix can uncover another, as a trait's name does its keys.
const FIX_PASSES: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders, or `-` for standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print diagnostics
    #[arg(long, value_enum, default_value_t = Format::Human, ignore_case = true)]
    format: Format,
    /// Apply each fix that has one candidate. For `-`, print the fixed text
    #[arg(long)]
    fix: bool,
    /// Exit 1 for a warning too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
}

/// One diagnostic, ready to print.
struct Finding {
    /// Its file, its place there and its code: a file that several import is reported once.
    identity: (PathBuf, usize, &'static str),
    is_error: bool,
    is_fixable: bool,
    text: String,
    json: serde_json::Value,
}

fn check_file(
    path: &Path,
    engine: &Engine,
    args: &Args,
    is_alone: bool,
) -> miette::Result<(Vec<Finding>, Vec<String>)> {
    let check = |text: String| engine.check(files::label(path), text, &Disk::default());
    let (mut checked, mut fixed) = (check(files::read(path)?), Vec::new());
    if args.fix {
        for _ in 0..FIX_PASSES {
            let source = checked.scene.sources.root();
            let (text, applied) = apply_fixes(source.text(), &checked.diagnostics);
            if applied.is_empty() {
                break;
            }
            fixed.extend(applied.into_iter().map(|(diagnostic, fix)| {
                let (path, line) =
                    (safe_path(source.path()), source.position(diagnostic.span.start).line);
                format!("Fixed {path}:{line}: {}: {}.", safe(&diagnostic.message), safe(&fix.title))
            }));
            checked = check(text);
        }
        let text = checked.scene.sources.root().text().as_bytes();
        if files::is_standard_input(path) {
            terminal::print_raw(text)?;
        } else if !fixed.is_empty() {
            files::write(path, text)?;
        }
    }
    let findings = findings(&checked.scene.sources, &checked.diagnostics, args.format);
    if is_alone {
        // The process is about to end, and a large tree takes time to free.
        std::mem::forget(checked);
    }
    Ok((findings, fixed))
}

fn findings(sources: &Sources, diagnostics: &[Diagnostic], format: Format) -> Vec<Finding> {
    let mut painter = Painter::new(sources, terminal::stdout_has_color());
    let findings = diagnostics.iter().map(|diagnostic| {
        let (text, json) = match format {
            Format::Human => (painter.draw(diagnostic), serde_json::Value::Null),
            Format::Github => (draw::annotation(sources, diagnostic), serde_json::Value::Null),
            Format::Json => (String::new(), draw::json(sources, diagnostic)),
        };
        let file = sources.file_of(diagnostic.span);
        let identity =
            (file.path().to_owned(), file.range(diagnostic.span).start, diagnostic.code.name);
        Finding {
            identity,
            is_error: diagnostic.is_error(),
            is_fixable: diagnostic.sure_fix().is_some(),
            text,
            json,
        }
    });
    findings.collect()
}

pub(crate) fn run(args: &Args) -> Outcome {
    let (engine, files) = (holoscript::engine(), files::find(&args.paths)?);
    let (mut status, mut all, mut fixed, mut read) = (Status::Fine, OrderedMap::default(), 0, 0);
    for outcome in files::each(&files, |path| check_file(path, &engine, args, files.len() == 1))? {
        match outcome {
            Ok((findings, fixes)) => {
                fixes.iter().filter(|_| args.format == Format::Human).for_each(terminal::say);
                all.extend(findings.into_iter().map(|finding| (finding.identity.clone(), finding)));
                (fixed, read) = (fixed + fixes.len(), read + 1);
            }
            Err(error) => status = terminal::complain(error),
        }
    }
    let text: String = all.values().map(|finding| &*finding.text).collect();
    let json: Vec<_> = all.values().map(|finding| &finding.json).collect();
    let is_output_taken = args.fix && files.iter().any(|path| files::is_standard_input(path));
    match (args.format, is_output_taken) {
        (Format::Json, true) => drop(terminal::write_json_line(&mut std::io::stderr(), &json)),
        (Format::Json, false) => terminal::print_json(&json, false)?,
        (_, true) => text.lines().for_each(terminal::say),
        (_, false) => terminal::print(&text)?,
    }
    let count = |test: fn(&&Finding) -> bool| all.values().filter(test).count();
    let (errors, fixable) =
        (count(|finding| finding.is_error), count(|finding| finding.is_fixable));
    if args.format == Format::Human && read > 0 {
        let found = if all.is_empty() {
            "no mistakes".to_owned()
        } else {
            format!("{}, {}", counted(errors, "error"), counted(all.len() - errors, "warning"))
        };
        let fixes = match (fixed, fixable) {
            (0, 0) => String::new(),
            (0, _) => format!(" `--fix` mends {fixable}."),
            _ => format!(" Fixed {fixed}."),
        };
        terminal::say(format!("Checked {}: {found}.{fixes}", counted(read, "file")));
    }
    Ok(status.max(Status::failed_if(errors > 0 || args.deny_warnings && !all.is_empty())))
}
