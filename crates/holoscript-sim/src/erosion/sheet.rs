//! Storage for several fields over a grid, laid out for vector loads.
//!
//! The fields of one row lie together, so a range of rows is one slice that a thread can own. Each
//! line has a margin on both sides, so a neighbour along x is the same load moved by one.

use bytemuck::{Pod, Zeroable};

pub(super) const LANES: usize = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Block([f32; LANES]);

#[derive(Clone, Debug)]
pub(super) struct Sheet<const FIELDS: usize> {
    blocks: Vec<Block>,
    columns: usize,
}

impl<const FIELDS: usize> Sheet<FIELDS> {
    pub(super) fn new(columns: usize, rows: usize) -> Self {
        Self {
            blocks: vec![Block::zeroed(); rows * FIELDS * line_length(columns) / LANES],
            columns,
        }
    }

    /// The floats in a row.
    pub(super) fn stride(&self) -> usize {
        FIELDS * line_length(self.columns)
    }

    pub(super) fn all(&self) -> &[f32] {
        bytemuck::cast_slice(&self.blocks)
    }

    pub(super) fn all_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    /// Each row's fields, without their margins.
    pub(super) fn rows(&self) -> impl Iterator<Item = [&[f32]; FIELDS]> {
        self.all()
            .chunks_exact(self.stride())
            .map(|row| lines(row).map(|line| &line[LANES..][..self.columns]))
    }

    /// Each row's fields, without their margins.
    pub(super) fn rows_mut(&mut self) -> impl Iterator<Item = [&mut [f32]; FIELDS]> {
        let (stride, columns) = (self.stride(), self.columns);
        self.all_mut()
            .chunks_exact_mut(stride)
            .map(move |row| lines_mut(row).map(|line| &mut line[LANES..][..columns]))
    }
}

/// The floats in one field of one row: whole vectors, and one more on each side.
pub(super) fn line_length(columns: usize) -> usize {
    columns.next_multiple_of(LANES) + 2 * LANES
}

/// The fields of a row, with their margins.
#[inline(always)]
fn lines<const FIELDS: usize>(row: &[f32]) -> [&[f32]; FIELDS] {
    let length = row.len() / FIELDS;
    std::array::from_fn(|field| &row[field * length..][..length])
}

/// The fields of a row, with their margins.
#[inline(always)]
pub(super) fn lines_mut<const FIELDS: usize>(mut row: &mut [f32]) -> [&mut [f32]; FIELDS] {
    let length = row.len() / FIELDS;
    std::array::from_fn(|_| {
        let (line, rest) = std::mem::take(&mut row).split_at_mut(length);
        row = rest;
        line
    })
}
