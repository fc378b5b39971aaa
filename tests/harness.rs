//! What the tests share: the real binary, scratch folders, worlds from text, and the corpus.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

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
    /// Itself, once it is known to have exited with `status` and to have printed `text` somewhere.
    #[track_caller]
    pub(crate) fn says(self, status: i32, text: &str) -> Self {
        assert!(
            self.status == status && (self.stdout.contains(text) || self.stderr.contains(text)),
            "expected exit {status} and {text:?}, but got {}\n{}\n{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }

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

    /// Runs the binary with this text as its standard input.
    pub(crate) fn pipe(&self, text: &str, arguments: &str) -> Ended {
        self.write(".input", text);
        finish(self.command(arguments).stdin(std::fs::File::open(self.path(".input")).unwrap()))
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

/// A number in what a trait on the node of this name says of itself.
#[track_caller]
pub(crate) fn measure(world: &World, node: &str, name: &str, field: &str) -> f64 {
    summary(world, node, name)[field].as_f64().unwrap()
}

pub(crate) fn vector(json: &Json) -> DVec3 {
    serde_json::from_value(json.clone()).unwrap()
}

/// Options that start a world at this many seconds, with so many ticks a second.
pub(crate) fn starting_at(seconds: f64, tick_rate: u32) -> Options {
    let (start, tick_rate) = (Clock::from_seconds(seconds), tick_rate.try_into().unwrap());
    Options { start, tick_rate, ..Options::default() }
}

/// The code of each diagnostic of a source, and the text that it points at.
pub(crate) fn findings(text: &str) -> Vec<(&'static str, &str)> {
    check(text)
        .diagnostics
        .iter()
        .map(|found| (found.code.name, &text[found.span.range()]))
        .collect()
}

/// A source after one pass of `--fix`.
pub(crate) fn fixed(text: &str) -> String {
    holoscript::syntax::apply_fixes(text, &check(text).diagnostics).0
}

/// The scene graph of a source that has no diagnostic, as `holoscript parse` prints it.
#[track_caller]
pub(crate) fn graph(text: &str) -> Json {
    assert_eq!(findings(text), [], "{text}");
    serde_json::to_value(check(text).scene).unwrap()
}

/// Compares text with `tests/snapshots/NAME.snap`. `INSTA_UPDATE=always` writes that file.
#[track_caller]
pub(crate) fn assert_snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(repository().join("tests/snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

#[track_caller]
pub(crate) fn assert_within(share: f64, actual: f64, expected: f64) {
    assert!(
        (actual / expected - 1.0).abs() <= share,
        "{actual} is not within {share} of {expected}"
    );
}

/// A process that does not outlive its test.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub(crate) fn wait_for(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
