//! The limits on one source file.

/// The bytes in one file.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// How deep brackets, and constructs such as `a ? b : c`, may lie inside one another.
pub const MAX_NESTING: usize = 256;

/// The length of a chain of operators, or of members, indexes and calls.
pub const MAX_CHAIN: usize = 4096;

/// The syntax errors after which a file is no longer read.
pub const MAX_SYNTAX_ERRORS: usize = 20_000;
