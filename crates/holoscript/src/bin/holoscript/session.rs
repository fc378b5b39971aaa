//! Starting a world from the command line, and starting it again when its files change.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use holoscript::live_weather::{LiveWeather, Refresh, Service};
use holoscript::saves::Recorder;

use holoscript::store::{Save, SaveFile};
use holoscript::{Clock, Disk, Engine, Options, Scene, World};
use miette::miette;

use crate::load::{accept, check, load, saved_clock};
use crate::saving::{self, Saving};
use crate::terminal::{self, counted, safe, safe_path};
use crate::{Status, draw, files};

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
    /// Fetch no live weather
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    saving: saving::Args,
}

impl Args {
    /// The files that the flags name.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        [&self.file].into_iter().chain(&self.saving.state).map(PathBuf::as_path)
    }

    fn options(&self, scene: &Scene, start: Clock) -> miette::Result<Options> {
        let skip = self.skip.iter().map(|written| {
            let found = scene.registry.look_up(written.trim());
            found.map(|schema| schema.name.clone()).map_err(|help| {
                miette!(
                    help = safe(&help).into_owned(),
                    "cannot skip `{}`: no such trait is simulated",
                    safe(written)
                )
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
    #[cfg_attr(
        not(feature = "render"),
        allow(dead_code, reason = "only the renderer takes pictures")
    )]
    Picture,
}

/// A running world, and the files that it came from.
pub(crate) struct Session<'a> {
    pub(crate) world: World,
    /// The saved clock that the world started at.
    pub(crate) resumed_from: Option<Clock>,
    args: &'a Args,
    recorder: Recorder,
    saving: Option<Saving>,
    /// Whether the run may start saving, should an edit make the world ask for it.
    may_start_saving: bool,
    live_weather: Option<LiveWeather>,
    /// Lines about saves and live weather that wait to be shown.
    notes: Vec<String>,
    is_unsaved: bool,
    engine: Engine,
    disk: Disk,
    /// The scene, if it came from standard input, which cannot be read again.
    piped: Option<Scene>,
    /// The failures of `world` that have been shown.
    shown: usize,
    has_failed: bool,
}

impl<'a> Session<'a> {
    /// Starts a world at a clock, or else where its save left it, or at 0. `None` if it has errors,
    /// which have been shown.
    pub(crate) fn start(
        args: &'a Args,
        at: Option<Clock>,
        purpose: Purpose,
    ) -> miette::Result<Option<Self>> {
        files::start_threads(args.threads.and_then(|count| NonZeroUsize::new(count.into())))?;
        let (engine, disk) = (holoscript::engine(), Disk::default());
        let Some(scene) = load(&engine, &args.file, &disk)? else { return Ok(None) };
        let piped = (purpose != Purpose::Run && files::is_standard_input(&args.file))
            .then(|| scene.clone());
        let mut options = args.options(&scene, Clock::ZERO)?;

        let file = match purpose {
            Purpose::Picture => args.saving.named().map(SaveFile::new),
            _ => args.saving.file(&args.file, &scene, at.is_some() || args.seed.is_some()),
        };
        let (save, saving) = match &file {
            None => (Save::default(), None),
            Some(file) if purpose == Purpose::Picture => (saving::read(file)?, None),
            Some(file) => {
                args.saving.open(file.clone()).map(|(save, saving)| (save, Some(saving)))?
            }
        };
        let resumed_from = file.and_then(|file| {
            let clock =
                saved_clock(&scene, options.seed, &save, file.path()).filter(|_| at.is_none())?;
            terminal::say(format!("Resuming at {clock} from {}.", safe_path(file.path())));
            Some(clock)
        });
        options.start = at.or(resumed_from).unwrap_or_default();
        let (world, recorder) = Recorder::start(&engine, scene, options, save);

        let refresh = if purpose == Purpose::Live { Refresh::AsWritten } else { Refresh::Never };
        let mut live_weather =
            (!args.offline).then(|| LiveWeather::new(Service::from_environment(), refresh));
        if let Some(live) = &mut live_weather {
            live.follow(&world);
            live.wait();
        }
        let mut session = Self {
            world,
            resumed_from,
            args,
            recorder,
            may_start_saving: purpose != Purpose::Picture
                && saving.is_none()
                && at.is_none()
                && args.seed.is_none(),
            saving,
            live_weather,
            notes: Vec::new(),
            is_unsaved: false,
            engine,
            disk,
            piped,
            shown: 0,
            has_failed: false,
        };
        session.tend();
        session.show_notes();
        Ok(Some(session))
    }

    /// Takes a checkpoint if one is due, and hands over the observations that have come. It is called
    /// often, between ticks, and never waits. What it has to say comes with the failures.
    pub(crate) fn tend(&mut self) {
        if let Some(live) = &mut self.live_weather {
            self.notes.extend(live.deliver(&mut self.world).iter().map(ToString::to_string));
        }
        if let Some(saving) = &mut self.saving {
            self.notes.extend(saving.tend(|| self.recorder.capture(&self.world)));
        }
    }

    fn show_notes(&mut self) {
        self.notes.drain(..).for_each(|note| terminal::say(safe(&note)));
    }

    /// Writes a last checkpoint, and no more after it.
    fn finish_saving(&mut self, last: Save) {
        if let Some(Err(error)) = self.saving.take().map(|saving| saving.finish(last)) {
            terminal::complain(error);
            self.is_unsaved = true;
        }
    }

    /// Whether a file of the world has been saved since it was read.
    pub(crate) fn has_changed(&self) -> bool {
        self.disk.has_changed()
    }

    /// Reads the world again and starts it at `clock`, with all that a save would keep of it.
    /// If it cannot run, the old world goes on, and the error is shown and also given as one line.
    pub(crate) fn reload(&mut self, clock: Clock) -> Result<(), String> {
        let has_changed = std::mem::take(&mut self.disk).has_changed();
        let shown = |error: miette::Report| {
            let line = error.to_string();
            terminal::complain(error);
            line
        };
        let scene = match &self.piped {
            Some(scene) => scene.clone(),
            None => {
                let mut checked =
                    check(&self.engine, &self.args.file, &self.disk).map_err(shown)?;
                // Moving the clock is no reason to show the same warnings again.
                checked.diagnostics.retain(|diagnostic| has_changed || diagnostic.is_error());
                accept(checked).map_err(|error| error.message)?
            }
        };
        let options = self.args.options(&scene, clock).map_err(shown)?;
        self.world.stop();
        self.show_failures();
        let last = self.recorder.capture(&self.world);
        // A moved clock is like `--at`: what follows is no longer the saved world's own history.
        let departs = clock != self.world.clock();
        match &mut self.saving {
            Some(saving) if self.args.saving.file(&self.args.file, &scene, departs).is_some() => {
                saving.submit(last)
            }
            Some(_) => {
                self.finish_saving(last);
                terminal::say(format!(
                    "The save stays at {}: this run is no longer saved.",
                    self.world.clock()
                ));
            }
            None => {
                self.may_start_saving &= !departs;
                let file = self
                    .args
                    .saving
                    .file(&self.args.file, &scene, false)
                    .filter(|_| self.may_start_saving);
                match file.map(|file| self.args.saving.open(file)) {
                    Some(Ok((_, saving))) => {
                        (self.saving, self.may_start_saving) = (Some(saving), false)
                    }
                    Some(Err(error)) => {
                        self.is_unsaved = terminal::complain(error) == Status::Incomplete
                    }
                    None => {}
                }
            }
        }
        let known = self.recorder.known().clone();
        (self.world, self.recorder) = Recorder::start(&self.engine, scene, options, known);
        self.shown = 0;
        self.live_weather.iter_mut().for_each(|live| live.follow(&self.world));
        Ok(())
    }

    /// Whether [`show_failures`](Self::show_failures) has anything to show.
    pub(crate) fn has_new_failures(&self) -> bool {
        self.world.failures().len() > self.shown || !self.notes.is_empty()
    }

    /// Shows what has failed since the last call.
    pub(crate) fn show_failures(&mut self) {
        self.show_notes();
        self.has_failed |= self.world.failures().len() > self.shown;
        draw::show(&self.world.scene().sources, &self.world.failures()[self.shown..]);
        self.shown = self.world.failures().len();
    }

    /// Detaches everything, saves, and says whether anything failed on the way here.
    pub(crate) fn stop(&mut self) -> crate::Outcome {
        self.world.stop();
        self.show_failures();
        if self.saving.is_some() {
            let left_out = self.recorder.left_out(&self.world);
            if left_out > 0 {
                let nodes = counted(left_out, "node");
                terminal::say(format!(
                    "Not saved: {nodes} that became `@persistent` only as the world ran."
                ));
            }
            let last = self.recorder.capture(&self.world);
            self.finish_saving(last);
        }
        Ok(if self.is_unsaved { Status::Incomplete } else { Status::failed_if(self.has_failed) })
    }
}
