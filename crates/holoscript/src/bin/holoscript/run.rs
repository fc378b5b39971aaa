//! `holoscript run`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use holoscript::scene::is_source_path;
use holoscript::{Clock, Value, World};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use miette::{IntoDiagnostic, WrapErr, miette};

use crate::session::{self, Purpose, Session};
use crate::terminal::{self, safe, safe_path};
use crate::{Outcome, Status, report, times};

/// How often the progress bar, the status line and the files being watched are looked after.
const CHORES: Duration = Duration::from_millis(100);
/// A run that is done sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    start: session::Args,
    /// How much world time to simulate: 90, 1.5s, 20min, 3h, 7d [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = times::length)]
    duration: Option<Clock>,
    /// How many ticks to simulate
    #[arg(long, value_name = "N", conflicts_with = "duration")]
    ticks: Option<u64>,
    /// Start at this clock, or at `now` (Unix time). The sky jumps there, and all else starts fresh
    #[arg(long, value_name = "TIME", value_parser = times::instant)]
    at: Option<Clock>,
    /// Keep to the wall clock until Ctrl-C
    #[arg(long)]
    live: bool,
    /// As --live, and reload when a file is saved
    #[arg(long)]
    watch: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Write a line of JSON for each tick, to a file or to `-`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Send an event this long after the start, such as '5s:weather_set:{"type":"rain"}'
    #[arg(long, value_name = "T:NAME[:JSON]", value_parser = Cue::parse)]
    emit: Vec<Cue>,
}

/// An event to send.
#[derive(Clone)]
struct Cue {
    after: Clock,
    name: String,
    data: Value,
}

impl Cue {
    /// A name may hold colons, so the data is what follows the first one that JSON does.
    fn parse(text: &str) -> Result<Self, String> {
        let (after, rest) =
            text.split_once(':').ok_or("write a time, a colon and the event's name")?;
        let is_data = |&(at, _): &(usize, &str)| {
            rest[at + 1..].trim_start().starts_with(['{', '[', '"'])
                || rest[at + 1..].parse::<serde_json::Value>().is_ok()
        };
        let (name, data) = rest
            .match_indices(':')
            .find(is_data)
            .map_or((rest, "{}"), |(at, _)| (&rest[..at], &rest[at + 1..]));
        let data: serde_json::Value =
            data.parse().map_err(|error| format!("its data is not JSON: {error}"))?;
        if name.is_empty() {
            return Err("the event has no name".into());
        }
        Ok(Self { after: times::length(after)?, name: name.to_owned(), data: Value::from(&data) })
    }
}

/// How much of a world's log and events has been passed on.
#[derive(Clone, Copy, Default)]
struct Seen {
    log: u64,
    events: u64,
}

impl Seen {
    fn catch_up(&mut self, world: &World) -> Self {
        std::mem::replace(self, Self { log: world.log().total(), events: world.events().total() })
    }
}

struct Run<'a> {
    args: &'a Args,
    session: Session<'a>,
    /// The ticks to take, and those taken, over all reloads.
    goal: u64,
    ticks: u64,
    /// The last is next. Each has the tick after which it is sent.
    cues: Vec<(u64, &'a Cue)>,
    trace: Option<(BufWriter<Box<dyn Write>>, Seen)>,
    bar: ProgressBar,
    echoed: Seen,
}

impl Run<'_> {
    fn tick(&mut self) -> std::io::Result<()> {
        let world = &mut self.session.world;
        while let Some((_, cue)) = self.cues.pop_if(|cue| cue.0 <= self.ticks) {
            if !world.is_handled(&cue.name) {
                let name = safe(&cue.name);
                self.bar.suspend(|| {
                    terminal::say(format!("Nothing handles `{name}`, sent at {}.", cue.after))
                });
            }
            world.emit(&cue.name, &cue.data);
        }
        world.tick();
        self.ticks += 1;
        let Some((file, seen)) = &mut self.trace else { return Ok(()) };
        let Seen { log, events } = seen.catch_up(world);
        terminal::write_json_line(file, &world.report().since(log, events))
    }

    /// As fast as it can. The wall clock is read only now and then, since a tick may cost less than that.
    fn hurry(&mut self, is_stopped: &AtomicBool) -> std::io::Result<()> {
        let (began, mut batch) = (Instant::now(), 1);
        while self.ticks < self.goal && !is_stopped.load(Ordering::Relaxed) {
            let (before, end) = (Instant::now(), self.goal.min(self.ticks + batch));
            while self.ticks < end && !is_stopped.load(Ordering::Relaxed) {
                self.tick()?;
            }
            batch = if before.elapsed() < CHORES / 10 { batch * 2 } else { batch.div_ceil(2) };
            if began.elapsed() > PATIENCE {
                if self.bar.length().is_none() {
                    self.bar.set_length(self.goal);
                    self.show_bar("{bar:30} {percent:>3}%  {msg}  {eta} to go");
                }
                self.bar.set_message(self.session.world.clock().to_string());
                self.bar.set_position(self.ticks);
            }
            self.session.tend();
            self.show_failures();
        }
        Ok(())
    }

    /// In step with the wall clock. A run that falls behind does not rush to catch up.
    fn keep_time(&mut self, is_stopped: &AtomicBool) -> std::io::Result<()> {
        self.show_bar("{wide_msg}");
        let step = Duration::from_secs_f64(self.session.world.dt());
        let (mut due, mut chores, mut pace) = (Instant::now(), (Instant::now(), 0), 1.0);
        while self.ticks < self.goal && !is_stopped.load(Ordering::Relaxed) {
            let now = Instant::now();
            due = (due + step).max(now.checked_sub(CHORES).unwrap_or(now));
            std::thread::sleep(due.saturating_duration_since(now));
            self.tick()?;
            if chores.0.elapsed() >= CHORES {
                pace += 0.3
                    * ((self.ticks - chores.1) as f64 * step.div_duration_f64(chores.0.elapsed())
                        - pace);
                chores = (Instant::now(), self.ticks);
                self.live_chores(pace);
                self.trace.iter_mut().try_for_each(|trace| trace.0.flush())?;
            }
        }
        Ok(())
    }

    fn live_chores(&mut self, pace: f64) {
        self.session.tend();
        self.show_failures();
        let (session, seen) = (&mut self.session, &mut self.echoed);
        session
            .world
            .log()
            .since(seen.catch_up(&session.world).log)
            .for_each(|line| self.bar.suspend(|| terminal::say(report::opening(line))));
        if self.args.watch && session.has_changed() {
            self.bar.suspend(|| match session.reload(session.world.clock()) {
                Ok(()) => {
                    terminal::say(format!("Reloaded at {}.", session.world.clock()));
                    *seen = Seen::default();
                    self.trace.iter_mut().for_each(|trace| trace.1 = Seen::default());
                }
                Err(_) => terminal::say("The last good world goes on."),
            });
        }
        let lag = if pace < 0.95 { format!("  {pace:.2} of real time") } else { String::new() };
        self.bar.set_message(format!(
            "{}{lag}  {}",
            session.world.clock(),
            report::outlook(&session.world)
        ));
    }

    fn show_bar(&self, template: &str) {
        self.bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
    }

    fn show_failures(&mut self) {
        if self.session.has_new_failures() {
            self.bar.suspend(|| self.session.show_failures());
        }
    }
}

/// A trace must not take the place of a world or of a save, as it would after a slip of the shell.
fn refuse_overwrite(trace: &Path, start: &session::Args) -> miette::Result<()> {
    let target = trace.canonicalize().unwrap_or_else(|_| trace.to_owned());
    let is_input =
        |path: &Path| path == trace || path.canonicalize().is_ok_and(|path| path == target);
    let is_save =
        target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("loro"));
    if trace != Path::new("-")
        && (is_source_path(&target) || is_save || start.inputs().any(is_input))
    {
        let help = "name a file of its own, such as trace.jsonl";
        return Err(miette!(
            help = help,
            "cannot trace to {}: that is a world or a save",
            safe_path(trace)
        ));
    }
    Ok(())
}

fn open_trace(path: &Path) -> std::io::Result<Box<dyn Write>> {
    Ok(if path == Path::new("-") {
        Box::new(std::io::stdout())
    } else {
        Box::new(File::create(path)?)
    })
}

pub(crate) fn run(args: &Args) -> Outcome {
    args.trace.iter().try_for_each(|path| refuse_overwrite(path, &args.start))?;
    let is_stopped = terminal::interruption()?;
    let is_live = args.live || args.watch;
    let purpose = if is_live { Purpose::Live } else { Purpose::Run };
    let Some(session) = Session::start(&args.start, args.at, purpose)? else {
        return Ok(Status::Failed);
    };
    let cannot_trace =
        || format!("cannot write {}", args.trace.as_deref().map(safe_path).unwrap_or_default());
    let trace = args
        .trace
        .as_deref()
        .map(open_trace)
        .transpose()
        .into_diagnostic()
        .wrap_err_with(cannot_trace)?;
    let options = session.world.options();
    let length = args.duration.or((!is_live).then_some(Clock::SECOND * 10));
    let goal = args.ticks.or(length.map(|length| options.ticks_in(length))).unwrap_or(u64::MAX);
    let mut cues: Vec<_> = args.emit.iter().map(|cue| (options.ticks_in(cue.after), cue)).collect();
    cues.sort_by_key(|cue| cue.0);
    cues.reverse();

    let trace = trace.map(|file| (BufWriter::new(file), Seen::default()));
    let mut run = Run {
        args,
        session,
        goal,
        ticks: 0,
        cues,
        trace,
        bar: ProgressBar::hidden(),
        echoed: Seen::default(),
    };
    let began = Instant::now();
    let traced = if is_live { run.keep_time(&is_stopped) } else { run.hurry(&is_stopped) };
    let (wall, traced) = (
        began.elapsed(),
        traced.and_then(|()| run.trace.iter_mut().try_for_each(|trace| trace.0.flush())),
    );
    run.bar.finish_and_clear();
    let status = run.session.stop()?;
    let is_closed =
        traced.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe);
    if !is_closed {
        traced.into_diagnostic().wrap_err_with(cannot_trace)?;
    }
    for (_, cue) in run.cues.iter().rev() {
        terminal::say(format!(
            "`{}` was not sent: the run ended by {}.",
            safe(&cue.name),
            cue.after
        ));
    }

    let (world, resumed_from) = (&run.session.world, run.session.resumed_from.map(Clock::seconds));
    if args.json {
        terminal::print_json(&world.report().resumed_from(resumed_from), false)
    } else {
        terminal::print(&report::text(world, run.ticks, wall))
    }?;
    // Everything has detached, and a large world takes time to free.
    std::mem::forget(run);
    Ok(status)
}
