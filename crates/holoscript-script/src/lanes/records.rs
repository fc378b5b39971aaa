//! Moves fields between the nodes' maps and columns.

use super::plan::Field;
use super::{Column, LANES, Mask, lanes};
use crate::heap::{Entry, Table};
use crate::{Context, Heap, Record, Value};

/// The entries of a map that are searched. Code that needs a later one runs the ordinary way.
const SEARCHED: usize = 64;

/// The entries of one record of each lane.
pub(super) struct Rows<'a>([&'a [Entry]; LANES]);

fn position(row: &[Entry], key: Value) -> Option<usize> {
    row.iter().take(SEARCHED).position(|entry| entry.0 == key)
}

impl<'a> Rows<'a> {
    pub(super) const EMPTY: Self = Self([&[]; LANES]);

    #[inline(never)]
    pub(super) fn fill(&mut self, heap: &'a Heap, contexts: &[Context], record: Record) {
        for (row, context) in self.0.iter_mut().zip(contexts) {
            *row = heap.record(context.records[record as usize]).map_or(&[], Table::slots);
        }
    }

    /// Gives the lanes in which the field is not found.
    #[inline(never)]
    pub(super) fn read(&self, field: &Field, column: &mut [Value]) -> Mask {
        // A template's instances have their entries in one order.
        let (key, rows) = (field.key, &self.0[..column.len()]);
        let shared = position(rows[0], key).filter(|&at| {
            rows.iter().zip(&mut *column).all(|(row, value)| match row.get(at) {
                Some(entry) if entry.0 == key => {
                    *value = entry.1.get();
                    true
                }
                _ => false,
            })
        });
        field.position.set(shared);
        let mut lacking = 0;
        for (lane, row) in rows.iter().enumerate().take(if shared.is_some() { 0 } else { LANES }) {
            match position(row, key) {
                Some(at) => column[lane] = row[at].1.get(),
                None => lacking |= 1 << lane,
            }
        }
        lacking
    }

    /// Writes a field that has been read, for the chosen lanes.
    #[inline(never)]
    pub(super) fn write(&self, field: &Field, column: &Column, chosen: Mask) {
        let write = |lane: usize, at: usize| self.0[lane][at].1.set(column[lane]);
        match field.position.get() {
            Some(at) if chosen == Mask::MAX => (0..LANES).for_each(|lane| write(lane, at)),
            shared => lanes(chosen).for_each(|lane| {
                shared
                    .or_else(|| position(self.0[lane], field.key))
                    .into_iter()
                    .for_each(|at| write(lane, at));
            }),
        }
    }
}
