//! `holoscript shot`.

use std::path::PathBuf;

use holoscript::Clock;
use holoscript::glam::DVec3;
use holoscript::render::{Renderer, next_strike};
use miette::{IntoDiagnostic, miette};

use super::{Framing, report};
use crate::session::{self, Purpose, Session};
use crate::terminal::{self, safe_path};
use crate::{Outcome, Status, files, times};

#[derive(clap::Args)]
#[command(
    mut_arg("fresh", |flag| flag.hide(true)),
    mut_arg("no_persist", |flag| flag.hide(true)),
    mut_arg("state", |flag| flag.help("Start from this save, which is only read"))
)]
pub(crate) struct Args {
    #[command(flatten)]
    start: session::Args,
    /// The PNG file to write. A series is numbered: storm-0001.png
    #[arg(short, long, value_name = "PNG")]
    output: PathBuf,
    /// The clock to start at, `now`, or `next-strike`: the next ground bolt, at its brightest
    #[arg(long, value_name = "TIME", value_parser = When::parse)]
    at: Option<When>,
    /// With `--at next-strike`: the first bolt after this clock
    #[arg(long, value_name = "TIME", value_parser = times::instant, requires = "at")]
    after: Option<Clock>,
    /// Simulate this long first. With `--at next-strike`, the time before the bolt
    #[arg(long, value_name = "TIME", value_parser = times::length)]
    duration: Option<Clock>,
    /// Write a series of this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Frames of a series in each second of the world
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = frame_rate, requires = "frames")]
    fps: f64,
    #[command(flatten)]
    framing: Framing,
}

#[derive(Clone, Copy)]
enum When {
    Clock(Clock),
    NextStrike,
}

impl When {
    fn parse(text: &str) -> Result<Self, String> {
        if text.to_lowercase().replace('_', "-") == "next-strike" {
            Ok(Self::NextStrike)
        } else {
            times::instant(text).map(Self::Clock)
        }
    }
}

fn frame_rate(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|rate| (1e-4..=1e4).contains(rate))
        .ok_or_else(|| "write a number from 0.0001 to 10000".into())
}

fn encode(pixels: &[u8], [width, height]: [u32; 2]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(bytes)
}

impl Args {
    fn path(&self, frame: u32) -> PathBuf {
        let Some(frames) = self.frames else { return self.output.clone() };
        let mut name = self.output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{:0digits$}.png", frame + 1, digits = frames.to_string().len().max(4)));
        self.output.with_file_name(name)
    }
}

pub(crate) fn run(args: &Args) -> Outcome {
    if !args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(miette!(
            help = "pictures are written as PNG",
            "{} does not end in `.png`",
            safe_path(&args.output)
        ));
    }
    let start = match (args.at, args.after) {
        (Some(When::Clock(_)), Some(_)) => {
            return Err(miette!("`--after` goes with `--at next-strike`"));
        }
        (Some(When::Clock(clock)), None) => Some(clock),
        (_, after) => after,
    };
    super::quiet_driver();
    // The driver starts while the world does.
    let renderer = std::thread::spawn(Renderer::new);
    let session = Session::start(&args.start, start, Purpose::Picture);
    let renderer = renderer.join().map_err(|_| miette!("the graphics driver failed to start"));
    let Some(mut session) = session? else { return Ok(Status::Failed) };
    let mut renderer = renderer?.map_err(report)?;

    let (options, mut bolt) = (session.world.options().clone(), None);
    let mut ticks = options.ticks_in(args.duration.unwrap_or_default());
    if let Some(When::NextStrike) = args.at {
        let Some((clock, foot)) = next_strike(&session.world) else {
            terminal::complain(miette!(
                help = "give the world `@weather { initial_weather: \"storm\" }`",
                "no lightning is ever to come in this world"
            ));
            return Ok(Status::Failed);
        };
        // A whole number of ticks before the bolt, so that the last of them lands on it.
        ticks = ticks.min(options.ticks_in(clock).saturating_sub(1));
        if session.reload(clock - (options.clock_after(ticks) - options.start)).is_err() {
            return Ok(Status::Failed);
        }
        bolt = Some(foot);
    }
    (0..ticks).for_each(|_| session.world.tick());

    let (camera, frames) = (args.framing.camera(&session.world, bolt)?, args.frames.unwrap_or(1));
    let first = session.world.clock();
    for frame in 0..frames {
        while session.world.ticks()
            < ticks + options.ticks_in(Clock::from_seconds(f64::from(frame) / args.fps))
        {
            session.world.tick();
        }
        let pixels =
            renderer.picture(&session.world, &camera, args.framing.size).map_err(report)?;
        files::write(&args.path(frame), &encode(&pixels, args.framing.size).into_diagnostic()?)?;
    }
    let status = session.stop()?;
    let last = args
        .frames
        .map(|frames| format!(" to {}", safe_path(&args.path(frames - 1))))
        .unwrap_or_default();
    let place = |place: DVec3| place.to_array().map(crate::report::number).join(",");
    let (path, eye, target) = (safe_path(&args.path(0)), place(camera.eye), place(camera.target));
    terminal::print(&format!("Wrote {path}{last}: clock {first}, from {eye} toward {target}.\n"))
        .map(|()| status)
}
