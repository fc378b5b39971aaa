//! Tests of the whole product, through the binary and the public library. They are one crate, so that
//! the libraries are linked once.
#![allow(clippy::disallowed_methods, reason = "tests read files and wait for processes")]

mod bad_input;
mod changing;
mod commands;
mod consumers;
mod corpus;
mod diagnostics;
mod harness;
mod hub;
mod language;
mod limits;
#[cfg(unix)]
mod live;
mod live_weather;
mod lsp;
mod manual;
mod physics;
#[cfg(feature = "render")]
mod pictures;
mod saves;
mod storms;
#[cfg(all(feature = "render", target_os = "linux"))]
mod window;
