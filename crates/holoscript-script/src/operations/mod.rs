//! What operators and member accesses mean for values of every kind. The machine handles the common
//! cases itself, and comes here for the rest.

mod access;
mod convert;
mod json;
mod operators;
pub mod tags;
mod units;

pub(crate) use self::access::Part;
pub(crate) use self::convert::check_depth;
use crate::{Heap, Host};

/// The heap and the host together, which between them hold every value.
pub(crate) struct Realm<'a> {
    pub heap: &'a mut Heap,
    pub host: &'a mut dyn Host,
}
