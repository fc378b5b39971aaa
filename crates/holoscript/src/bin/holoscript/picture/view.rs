//! `holoscript view`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use holoscript::render::Host;
use holoscript::{Clock, NodeId, Value, World};

use super::{Framing, report};
use crate::session::{self, Purpose, Session};
use crate::terminal::{self, safe, safe_path};
use crate::{Outcome, Status, times};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    start: session::Args,
    /// Start at this clock, or at `now` (Unix time)
    #[arg(long, value_name = "TIME", value_parser = times::instant)]
    at: Option<Clock>,
    #[command(flatten)]
    framing: Framing,
}

struct Viewed<'a> {
    session: Session<'a>,
    /// Why the files as they are now cannot run.
    broken: Option<String>,
    is_stopped: Arc<AtomicBool>,
}

impl Host for Viewed<'_> {
    fn world(&self) -> &World {
        &self.session.world
    }

    fn tick(&mut self) {
        self.session.world.tick();
    }

    fn emit(&mut self, node: Option<NodeId>, name: &str, data: &Value) {
        match node {
            Some(node) => self.session.world.emit_to(node, name, data),
            None => self.session.world.emit(name, data),
        }
    }

    fn jump(&mut self, clock: Clock) {
        self.broken = self.session.reload(clock).err();
    }

    fn tend(&mut self) -> bool {
        if self.session.has_changed() {
            self.jump(self.session.world.clock());
        }
        self.session.tend();
        self.session.show_failures();
        !self.is_stopped.load(Ordering::Relaxed)
    }

    fn problem(&self) -> Option<String> {
        let broken = self
            .broken
            .as_ref()
            .map(|error| format!("{}\nThe last good world goes on.", safe(error)));
        broken.or_else(|| Some(safe(&self.session.world.failures().last()?.message).into_owned()))
    }
}

pub(crate) fn run(args: &Args) -> Outcome {
    super::quiet_driver();
    let is_stopped = terminal::interruption()?;
    let Some(session) = Session::start(&args.start, args.at, Purpose::Live)? else {
        return Ok(Status::Failed);
    };
    let camera = args.framing.camera(&session.world, None)?;
    let mut viewed = Viewed { session, broken: None, is_stopped };
    let shown = holoscript::render::view(
        &mut viewed,
        &format!("{} - holoscript", safe_path(&args.start.file)),
        camera,
        args.framing.size,
    );
    let status = viewed.session.stop();
    shown.map_err(report).and(status)
}
