//! The commands that draw, and the flags that they share.

pub(crate) mod shot;
pub(crate) mod view;

use holoscript::World;
use holoscript::glam::DVec3;
use holoscript::render::{Camera, Error, frame_strike, frame_world};
use miette::miette;

use crate::terminal::safe;
use crate::times;

#[derive(clap::Args)]
struct Framing {
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Where the camera is [default: the world's `camera`, or a place that shows it all]
    #[arg(long, value_name = "X,Y,Z", value_parser = times::position, allow_hyphen_values = true)]
    camera: Option<DVec3>,
    /// What it looks at: a place, or a node's name
    #[arg(long, value_name = "X,Y,Z|NAME", allow_hyphen_values = true)]
    look_at: Option<String>,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=8192).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "write a width and a height from 1 to 8192, such as 1280x720".into())
}

impl Framing {
    /// The camera that the flags ask for. What they leave open is chosen to show `bolt`, or else the world.
    fn camera(&self, world: &World, bolt: Option<DVec3>) -> miette::Result<Camera> {
        let aspect = f64::from(self.size[0]) / f64::from(self.size[1]);
        let mut camera =
            match (self.look_at.as_deref().map(|text| (text, times::position(text))), bolt) {
                (Some((name, Err(_))), _) => {
                    let unknown = || {
                        miette!(
                            help = "`holoscript parse` shows every name",
                            "cannot look at `{}`: nothing has that name",
                            safe(name)
                        )
                    };
                    frame_world(world, Some(world.find(name).ok_or_else(unknown)?), aspect)
                }
                (Some((_, Ok(target))), _) => {
                    Camera::new(frame_world(world, None, aspect).eye, target)
                }
                // A little above its foot, so that the whole bolt shows from wherever the camera is put.
                (None, Some(foot)) if self.camera.is_some() => {
                    Camera::new(foot, foot + DVec3::Y * 300.0)
                }
                (None, Some(foot)) => frame_strike(world, foot, aspect),
                (None, None) => frame_world(world, None, aspect),
            };
        camera.eye = self.camera.unwrap_or(camera.eye);
        Ok(camera)
    }
}

/// Mesa asks Wayland which GPU to prefer, and where there is no desktop, as in a container, that prints
/// an error which means nothing. This must be called before any thread starts.
#[allow(unsafe_code, reason = "the driver can only be told through the environment")]
fn quiet_driver() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: the process has one thread, so nothing else reads the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn report(error: Error) -> miette::Report {
    match error.help() {
        Some(help) => miette!(help = help, "{error}"),
        None => miette!("{error}"),
    }
}
