//! Tests of the whole product, through the binary and the public library. They are one crate, so that
//! the libraries are linked once.
#![allow(clippy::disallowed_methods, reason = "tests read files and wait for processes")]

mod harness;
mod live_weather;
mod lsp;
mod saves;
