//! Starting a world from the command line, and starting it again when its files change.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use holoscript::scene::{OrderedMap, near_misses, snake_case};
use holoscript::traits::weather::{ForcedChanges, WeatherHub};
use holoscript::{Checked, Clock, Diagnostic, Disk, Engine, Options, Scene, World};
use miette::miette;

use crate::terminal::{self, counted, safe, safe_path};
use crate::{draw, files};

/// The warnings that are drawn before a world starts. `check` draws them all.
const WARNINGS_SHOWN: usize = 3;

fn check(engine: &Engine, path: &Path, disk: &Disk) -> miette::Result<Checked> {
    if files::is_standard_input(path) {
        return Ok(engine.check(files::label(path), files::read(path)?, disk));
    }
    disk.check(engine, path).map_err(|cause| files::cannot_read(path, &cause))
}

/// Shows a world's errors, or else its first warnings, and gives its scene if it can run.
fn accept(checked: Checked) -> Result<Scene, Diagnostic> {
    let Checked { scene, diagnostics, .. } = checked;
    let (errors, warnings): (Vec<_>, Vec<_>) =
        diagnostics.into_iter().partition(Diagnostic::is_error);
    let path = safe_path(scene.sources.root().path());
    draw::show(
        &scene.sources,
        if errors.is_empty() { &warnings[..warnings.len().min(WARNINGS_SHOWN)] } else { &errors },
    );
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

/// The flags of every command that simulates.
#[derive(clap::Args)]
#[group(id = "start")]
pub(crate) struct Args {
    /// The world
    pub(crate) file: PathBuf,
    /// Use this seed in place of the world's
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Ticks a second
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    tick_rate: u32,
    /// Threads for the solvers; the result is the same for any number [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Traits to leave out, such as `fluid,cloth`
    #[arg(long, value_name = "TRAITS", value_delimiter = ',')]
    skip: Vec<String>,
}

impl Args {
    fn options(&self, scene: &Scene, start: Clock) -> miette::Result<Options> {
        let skip = self.skip.iter().map(|written| {
            let name = snake_case(written.trim().trim_start_matches('@'));
            scene.registry.get(&name).map(|schema| schema.name.clone()).ok_or_else(|| {
                let meant = near_misses(&name, scene.registry.names());
                let help =
                    meant.first().map_or("`holoscript traits` lists them".to_owned(), |meant| {
                        format!("did you mean `{}`?", safe(meant))
                    });
                miette!(help = help, "cannot skip `{}`: no such trait is simulated", safe(written))
            })
        });
        let tick_rate = NonZeroU32::new(self.tick_rate).unwrap_or(NonZeroU32::MIN);
        Ok(Options {
            start,
            tick_rate,
            seed: self.seed.map(i64::cast_unsigned),
            skip: skip.collect::<Result<_, _>>()?,
            inputs: Vec::new(),
        })
    }
}

/// What a world is started for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It resumes and saves, and fetches live weather once.
    Run,
    /// As `Run`, and live weather goes on being refreshed.
    Live,
    /// It uses a save only if `--state` names one, and never writes.
    #[allow(dead_code, reason = "only the renderer's commands take pictures")]
    Picture,
}

/// A running world, and the files that it came from.
pub(crate) struct Session<'a> {
    pub(crate) world: World,
    args: &'a Args,
    engine: Engine,
    disk: Disk,
    /// The failures of `world` that have been shown.
    shown: usize,
    has_failed: bool,
}

impl<'a> Session<'a> {
    /// Starts a world at a clock, or at 0. `None` if it has errors, which have been shown.
    pub(crate) fn start(
        args: &'a Args,
        at: Option<Clock>,
        _: Purpose,
    ) -> miette::Result<Option<Self>> {
        let (engine, disk) = (holoscript::engine(), Disk::default());
        let Some(scene) = load(&engine, &args.file, &disk)? else { return Ok(None) };
        let options = args.options(&scene, at.unwrap_or_default())?;
        files::start_threads(args.threads.and_then(|count| NonZeroUsize::new(count.into())))?;
        Ok(Some(Self {
            world: World::new(&engine, scene, options),
            args,
            engine,
            disk,
            shown: 0,
            has_failed: false,
        }))
    }

    /// To be called often between ticks.
    pub(crate) fn tend(&mut self) {}

    /// Whether a file of the world has been saved since it was read.
    pub(crate) fn has_changed(&self) -> bool {
        self.disk.has_changed()
    }

    /// Reads the world again and starts it at `clock`, with the changes that were forced on its sky.
    /// If it cannot run, the old world goes on, and the error is shown and also given as one line.
    pub(crate) fn reload(&mut self, clock: Clock) -> Result<(), String> {
        self.disk = Disk::default();
        let shown = |error: miette::Report| {
            let line = error.to_string();
            terminal::complain(error);
            line
        };
        let scene = accept(check(&self.engine, &self.args.file, &self.disk).map_err(shown)?)
            .map_err(|error| error.message)?;
        let mut options = self.args.options(&scene, clock).map_err(shown)?;
        let old = self.world.scene();
        let forced: OrderedMap<_, Vec<_>> = (self.world.all::<WeatherHub>())
            .map(|(node, hub)| {
                (
                    old.path(old.node(node).scope),
                    hub.weather().sky().into_iter().flat_map(|sky| sky.forced()).copied().collect(),
                )
            })
            .collect();
        let forced = scene
            .scopes
            .keys()
            .filter_map(|&scope| Some((scope, forced.get(&scene.path(scope))?.clone())));
        options.inputs.push(Rc::new(ForcedChanges(forced.collect())));
        self.world.stop();
        self.show_failures();
        (self.world, self.shown) = (World::new(&self.engine, scene, options), 0);
        Ok(())
    }

    /// Whether something has failed since the failures were last shown.
    pub(crate) fn has_new_failures(&self) -> bool {
        self.world.failures().len() > self.shown
    }

    /// Shows what has failed since the last call.
    pub(crate) fn show_failures(&mut self) {
        self.has_failed |= self.has_new_failures();
        draw::show(&self.world.scene().sources, &self.world.failures()[self.shown..]);
        self.shown = self.world.failures().len();
    }

    /// Detaches everything, and says whether anything failed on the way here.
    pub(crate) fn stop(&mut self) -> crate::Outcome {
        self.world.stop();
        self.show_failures();
        Ok(crate::Status::failed_if(self.has_failed))
    }
}
