//! The limits on running code. A `catch` cannot catch the failure of one.

/// The steps in one call from the host. A step is a few simple operations, or 64 bytes of work on a
/// string or a list.
pub const MAX_STEPS: i64 = 10_000_000;

/// How many calls may be under way at once, and how deep a value may nest to be printed or copied.
pub const MAX_DEPTH: usize = 256;

/// The bytes in one string, list or map. An element takes 8, and an entry 16.
pub const MAX_VALUE_BYTES: usize = 64 << 20;

/// The bytes that all the values of one world may keep alive.
pub const MAX_HEAP_BYTES: usize = 384 << 20;
