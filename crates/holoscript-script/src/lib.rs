//! Handler code: what it refers to, and what it does.

mod analysis;
mod builtins;
pub mod codes;
mod resolve;
#[expect(dead_code, reason = "the analysis reads only the names")]
mod tree;

pub use analysis::{Analysis, CallSite, Code, Use, analyse};
pub use builtins::{BUILTINS, Builtin};
