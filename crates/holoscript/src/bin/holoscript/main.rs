//! The `holoscript` command.
#![allow(clippy::disallowed_methods, reason = "the command line reads files and the wall clock")]

mod check;
mod draw;
mod files;
mod fmt;
mod init;
mod load;
mod parse;
#[cfg(feature = "render")]
mod picture;
mod reference;
mod report;
mod run;
mod saving;
mod session;
mod sky;
mod snapshot;
mod state;
mod terminal;
mod test;
mod times;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks, runs and shows HoloScript worlds.
#[derive(Parser)]
#[command(
    name = "holoscript",
    version,
    after_help = "Exit status: 0 fine; 1 the world has errors, or a handler or a test failed; 2 the call was wrong, or a file could not be read or written."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a world and print a report
    Run(run::Args),
    /// Find the mistakes in files, folders or standard input
    #[command(visible_alias = "validate")]
    Check(check::Args),
    /// Print a world's scene graph as JSON
    Parse(parse::Args),
    /// Format files in place
    Fmt(fmt::Args),
    /// Compare worlds with their snapshots, and run their `test` blocks
    Test(test::Args),
    /// Print the weather at any clock, with no simulation
    Sky(sky::Args),
    /// Serve an editor over standard input and output
    Lsp {
        /// Changes nothing. Some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Read and merge saves
    #[command(subcommand)]
    State(state::Command),
    /// Open a window on a running world, and reload it when it is saved
    #[cfg(feature = "render")]
    View(picture::view::Args),
    /// Take a picture of a world, without a window
    #[cfg(feature = "render")]
    Shot(picture::shot::Args),
    /// List the simulated traits, or describe one
    Traits(reference::TraitsArgs),
    /// List the diagnostic codes, or explain one
    Explain(reference::ExplainArgs),
    /// Write a small world to start from
    Init(init::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// How a command that could do its work ended. One that could not gives an error, and exits 2.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    Failed = 1,
    /// Some of its files could not be read or written.
    Incomplete = 2,
}

impl Status {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Fine }
    }
}

type Outcome = miette::Result<Status>;

fn serve() -> Outcome {
    files::start_threads(None)?;
    match holoscript_lsp::serve(holoscript::engine().registry().clone()) {
        Err(holoscript_lsp::Error::ExitWithoutShutdown) => Ok(Status::Failed),
        outcome => outcome.map(|()| Status::Fine).map_err(miette::Report::from_err),
    }
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Parse(args) => parse::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Sky(args) => sky::run(&args),
        Command::Lsp { .. } => serve(),
        Command::State(command) => state::run(&command),
        #[cfg(feature = "render")]
        Command::View(args) => picture::view::run(&args),
        #[cfg(feature = "render")]
        Command::Shot(args) => picture::shot::run(&args),
        Command::Traits(args) => reference::traits(&args),
        Command::Explain(args) => reference::explain(&args),
        Command::Init(args) => init::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut reference::with_names(Cli::command()),
                "holoscript",
                &mut script,
            );
            terminal::print_raw(&script).map(|()| Status::Fine)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(terminal::complain) as u8)
}
