//! Places in source text.

use std::ops::Range;

use serde::Serialize;

/// A range of bytes. A world's files lie end to end in one space of offsets (see
/// [`Sources`](crate::Sources)), and the first starts at 0, so a span also says which file it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "[u32; 2]")]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The empty span just before the byte at `offset`.
    pub const fn at(offset: u32) -> Self {
        Self::new(offset, offset)
    }

    /// From the start of this span to the end of `last`.
    pub const fn to(self, last: Span) -> Self {
        Self::new(self.start, last.end)
    }

    /// Whether a cursor at `offset` is inside the span or at either of its ends.
    pub const fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    /// Whether all of `inner` lies in this span.
    pub const fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// The span as an index into the text of a file that starts at offset 0.
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Span> for [u32; 2] {
    fn from(span: Span) -> Self {
        [span.start, span.end]
    }
}
