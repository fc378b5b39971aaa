//! Handler code: what it refers to, and what it does.
//!
//! [`analyse`] tells a checker which names a piece of [`Code`] takes from outside. A [`Machine`]
//! compiles it, asking a [`Linker`] what those names mean, and runs it against a [`Host`], which owns
//! the nodes. Compiled code belongs to no node: each call brings its own [`Context`].
//!
//! ```text
//! syntax ─ resolve ─▶ tree ─ compile ─▶ register code ─ machine ─▶ heap and host
//! ```

mod analysis;
mod builtins;
mod bytecode;
pub mod codes;
mod compile;
mod failure;
mod heap;
mod host;
mod lanes;
pub mod limits;
mod machine;
mod number;
mod operations;
mod resolve;
pub mod run_codes;
mod tree;
mod value;

pub use analysis::{Analysis, CallSite, Code, Use, analyse};
pub use builtins::{BUILTINS, Builtin};
pub use failure::{Failure, Result};
pub use heap::Heap;
pub use host::{Binding, Channel, Context, Host, Linker, Node, Record};
pub use machine::{Compiled, Machine};
pub use operations::tags;
pub use tree::deeper;
pub use value::Value;
