//! Tests of the whole product, through the binary and the public library. They are one crate, so that
//! the libraries are linked once.
#![allow(clippy::disallowed_methods, reason = "tests read files and wait for processes")]

mod bad_input;
mod commands;
mod consumers;
mod corpus;
mod diagnostics;
mod harness;
mod hub;
mod language;
mod limits;
mod live_weather;
mod lsp;
mod manual;
mod physics;
mod saves;
mod storms;
