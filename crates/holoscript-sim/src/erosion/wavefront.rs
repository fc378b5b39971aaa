//! The order in which rows take their phases.
//!
//! A phase on one row needs only the phase before it on that row and its two neighbours. So several
//! steps pass over the map together, each a row behind the last, while those rows are in cache. For
//! threads the map is cut into bands. Each band does all that it can without its neighbours, and
//! then the seams between bands catch up. Every order gives the same bits.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::pipes::{self, CELL_FIELDS, FLOW_FIELDS, Rules};
use super::rain::Rain;
use super::sheet::Sheet;

/// Below this many cell-steps for each band, waking another thread costs more than it saves.
const BAND_WORK: usize = 100_000;

/// Some steps of running water.
pub(super) struct Wavefront<'a> {
    pub level: Level,
    pub rules: &'a Rules,
    pub rain: &'a Rain,
    /// The flows beyond the first and last rows.
    pub no_flows: &'a [f32],
    pub steps: usize,
}

/// The rows that one thread owns.
struct Rows<'a> {
    first: usize,
    cells: &'a mut [f32],
    flows: &'a mut [f32],
}

impl Wavefront<'_> {
    pub(super) fn run(&self, cells: &mut Sheet<CELL_FIELDS>, flows: &mut Sheet<FLOW_FIELDS>) {
        let (rows, phases) = (self.rules.columns, 2 * self.steps);
        let strides = (cells.stride(), flows.stride());
        let (cells, flows) = (cells.all_mut(), flows.all_mut());
        // A seam grows by a row on each side with each phase, and reads one more.
        let most_bands = (rows / (2 * phases + 4)).min(rows * rows * self.steps / BAND_WORK);
        let bands = rayon::current_num_threads().min(most_bands);
        if bands < 2 {
            return self.sweep(Rows { first: 0, cells, flows }, |_| 0..rows);
        }
        let height = rows.div_ceil(bands);
        let mut each_band = |offset: usize, work: &(dyn Fn(Rows) + Sync)| {
            let cells = cells[offset * strides.0..].par_chunks_mut(height * strides.0);
            let flows = flows[offset * strides.1..].par_chunks_mut(height * strides.1);
            cells.zip(flows).enumerate().for_each(|(band, (cells, flows))| {
                work(Rows { first: offset + band * height, cells, flows });
            });
        };
        each_band(0, &|band| {
            let (first, end) = (band.first, band.first + height);
            self.sweep(band, |phase| {
                let start = if first == 0 { 0 } else { first + phase + 1 };
                start..if end >= rows { rows } else { end - phase - 1 }
            });
        });
        each_band(height / 2, &|seam| {
            let middle = seam.first - height / 2 + height;
            if middle < rows {
                self.sweep(seam, |phase| middle - phase - 1..rows.min(middle + phase + 1));
            }
        });
    }

    /// Takes each phase over its `span` of rows.
    fn sweep(&self, mut rows: Rows, span: impl Fn(usize) -> std::ops::Range<usize>) {
        let phases = 2 * self.steps;
        let owned = rows.cells.len() / (CELL_FIELDS * self.rules.line_length);
        for front in rows.first..rows.first + owned + phases {
            for phase in 0..phases.min(front + 1) {
                if span(phase).contains(&(front - phase)) {
                    self.phase(&mut rows, front - phase, phase % 2 == 0);
                }
            }
        }
    }

    fn phase(&self, rows: &mut Rows, row: usize, is_outflow: bool) {
        let (cells, flows) =
            (CELL_FIELDS * self.rules.line_length, FLOW_FIELDS * self.rules.line_length);
        let own = row - rows.first;
        let neighbours = [
            (row > 0).then(|| own - 1),
            Some(own),
            (row + 1 < self.rules.columns).then_some(own + 1),
        ];
        if is_outflow {
            let around = neighbours.map(|row| &rows.cells[row.unwrap_or(own) * cells..]);
            dispatch!(self.level, simd => pipes::outflow(simd, *self.rules, around, &mut rows.flows[own * flows..]));
        } else {
            let around =
                neighbours.map(|row| row.map_or(self.no_flows, |row| &rows.flows[row * flows..]));
            let rain = self.rain.row(row);
            dispatch!(self.level, simd => pipes::exchange(simd, *self.rules, around, rain, &mut rows.cells[own * cells..]));
        }
    }
}
