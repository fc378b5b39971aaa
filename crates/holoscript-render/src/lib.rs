//! Draws a running world with wgpu: one [`Renderer`] for the window and for pictures. It only reads
//! the world.
//!
//! Each frame is first gathered as plain data, relative to the camera so that distance from the
//! origin costs no precision, and then drawn. It is built to be quick on a software driver: every
//! target has 8 bits a channel, and sky and cloud are drawn at half the size.
#![allow(
    clippy::disallowed_methods,
    reason = "pixels need not be the same on every machine, and a window keeps to the wall clock"
)]

mod camera;
mod extent;
mod frame;
mod framing;
mod gpu;
mod mesh;
mod view;

pub use camera::Camera;
pub use extent::pick;
pub use framing::{frame_strike, frame_world, next_strike};
pub use gpu::Renderer;
pub use view::{Host, view};

/// Why nothing could be drawn.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is neither a GPU nor a software driver.
    #[error("no graphics driver was found")]
    NoDriver,
    /// A picture is larger than the driver can make.
    #[error("this driver's pictures are at most {0} pixels on a side")]
    TooLarge(u32),
    /// The driver failed.
    #[error("the graphics driver failed: {0}")]
    Driver(String),
    /// No window could be opened.
    #[error("cannot open a window: {0}")]
    Window(String),
}

impl Error {
    /// What to do about it, if anything is known to help.
    pub fn help(&self) -> Option<&'static str> {
        match self {
            Self::NoDriver => Some(
                "install a Vulkan driver; with no GPU, Mesa's software one will do: `mesa-vulkan-drivers` on Debian, Ubuntu and Fedora, `vulkan-swrast` on Arch",
            ),
            Self::Window(_) => Some("`holoscript shot` makes a picture without a display"),
            Self::TooLarge(_) | Self::Driver(_) => None,
        }
    }
}
