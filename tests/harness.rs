//! What the tests share: the real binary, scratch folders, worlds from text, and the corpus.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use holoscript::glam::DVec3;
use holoscript::{Checked, Clock, NoImports, Options, World};
use serde_json::Value as Json;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_holoscript");

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Something in the folder of other people's files beside the repository. A test that needs what is
/// not there says that it is skipped.
pub(crate) fn shared(path: &str) -> Option<PathBuf> {
    let found = repository().join("../shared").join(path).canonicalize().ok();
    if found.is_none() {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Written past the test runner, which hides what a passing test prints.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped {test}: there is no ../shared/{path}\n").as_bytes(),
        )
        .unwrap();
    }
    found
}

/// The files with this extension under a folder, in order.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    entries.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// Every file of the corpus, if it is there.
pub(crate) fn corpus() -> Option<Vec<PathBuf>> {
    shared("corpus").map(|folder| files_in(&folder, "holo"))
}

/// How the binary ended.
#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ended {
    /// Its output as JSON, once it is known to have exited with `status`.
    #[track_caller]
    pub(crate) fn json(&self, status: i32) -> Json {
        assert_eq!(self.status, status, "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A scratch folder to run the binary in.
pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `world.holo`.
    pub(crate) fn with_world(text: &str) -> Self {
        let folder = Self::new();
        folder.write("world.holo", text);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, in this folder, with arguments that are parted by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env_remove("CLICOLOR_FORCE").env("HOLOSCRIPT_NWS_URL", "http://127.0.0.1:1");
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ended {
        finish(&mut self.command(arguments))
    }
}

pub(crate) fn finish(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

pub(crate) fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples").join(name)).unwrap()
}

pub(crate) fn check(text: &str) -> Checked {
    holoscript::engine().check("world.holo", text, &NoImports)
}

#[track_caller]
pub(crate) fn start_with(text: &str, options: Options) -> World {
    let checked = check(text);
    assert!(
        !checked.has_errors(),
        "{:#?}",
        checked.diagnostics.iter().map(|found| &found.message).collect::<Vec<_>>()
    );
    World::new(&holoscript::engine(), checked.scene, options)
}

/// A world that has run for so many seconds without a failure.
#[track_caller]
pub(crate) fn after(seconds: f64, text: &str) -> World {
    let mut world = start_with(text, Options::default());
    world.advance(Clock::from_seconds(seconds));
    assert!(
        world.failures().is_empty(),
        "{:#?}",
        world.failures().iter().map(|found| &found.message).collect::<Vec<_>>()
    );
    world
}

/// What a trait on the node of this name says of itself.
#[track_caller]
pub(crate) fn summary(world: &World, node: &str, name: &str) -> Json {
    world.summaries(world.find(node).unwrap())[name].clone()
}

#[track_caller]
pub(crate) fn position(world: &World, node: &str) -> DVec3 {
    world.pose(world.find(node).unwrap()).position
}
