//! `holoscript fmt`.

use std::path::{Path, PathBuf};

use holoscript::syntax::Sources;

use crate::draw::Painter;
use crate::terminal::{self, counted, safe_path};
use crate::{Outcome, Status, files};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders, or `-` to format standard input to standard output
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

enum Formatted {
    Same,
    Changed,
    /// It has these syntax errors, as drawn.
    Broken(String),
}

fn format(path: &Path, args: &Args) -> miette::Result<Formatted> {
    let text = files::read(path)?;
    let formatted = match holoscript::syntax::format(&text) {
        Ok(formatted) => formatted,
        Err(errors) => {
            let sources = Sources::new(files::label(path), text);
            let mut painter = Painter::new(&sources, terminal::stderr_has_color());
            return Ok(Formatted::Broken(errors.iter().map(|error| painter.draw(error)).collect()));
        }
    };
    if !args.check && files::is_standard_input(path) {
        terminal::print_raw(formatted.as_bytes())?;
    } else if !args.check && formatted != text {
        files::write(path, formatted.as_bytes())?;
    }
    Ok(if formatted == text { Formatted::Same } else { Formatted::Changed })
}

pub(crate) fn run(args: &Args) -> Outcome {
    let files = files::find(&args.paths)?;
    let (mut status, mut changed) = (Status::Fine, 0);
    for (path, outcome) in files.iter().zip(files::each(&files, |path| format(path, args))?) {
        status = status.max(match outcome {
            Ok(Formatted::Same) => Status::Fine,
            Ok(Formatted::Changed) if args.check => {
                terminal::print(&format!("{}\n", safe_path(files::label(path))))
                    .map(|()| Status::Failed)?
            }
            Ok(Formatted::Changed) => {
                changed += usize::from(!files::is_standard_input(path));
                Status::Fine
            }
            Ok(Formatted::Broken(errors)) => {
                terminal::say(format!(
                    "{errors}{} has syntax errors, and is left as it is.",
                    safe_path(files::label(path))
                ));
                Status::Failed
            }
            Err(error) => terminal::complain(error),
        });
    }
    if changed > 0 {
        terminal::say(format!("Formatted {}.", counted(changed, "file")));
    }
    Ok(status)
}
