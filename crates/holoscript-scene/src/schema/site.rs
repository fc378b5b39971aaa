//! Where checking takes place.

use holoscript_syntax::{Diagnostic, Sources, Span};

use crate::OrderedMap;
use crate::spelling::near_misses;

/// The names that one check may compare in its search for near misses. A file with thousands of both
/// mistakes and names then stops getting suggestions, and does not take their product in time.
const COMPARISONS: usize = 2_000_000;

/// The source that values came from, and the mistakes found in them so far.
pub struct Site<'a> {
    /// The files that the values' spans point into.
    pub sources: &'a Sources,
    /// The mistakes.
    pub diagnostics: Vec<Diagnostic>,
    refusals: usize,
    comparisons_left: usize,
    /// The codes at each place, for the first `distinct` of the diagnostics.
    reported: OrderedMap<Span, Vec<&'static str>>,
    distinct: usize,
}

impl<'a> Site<'a> {
    /// A site with no mistake yet.
    pub fn new(sources: &'a Sources) -> Self {
        let reported = OrderedMap::default();
        Self {
            sources,
            diagnostics: Vec::new(),
            refusals: 0,
            comparisons_left: COMPARISONS,
            reported,
            distinct: 0,
        }
    }

    pub(crate) fn written(&self, span: Span) -> &'a str {
        self.sources.text(span)
    }

    pub(super) fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        self.refusals += 1;
        None
    }

    /// The values that have been refused.
    pub(super) fn errors(&self) -> usize {
        self.refusals
    }

    /// [`near_misses`] among names that a file can have any number of.
    pub(crate) fn near_misses<'n>(
        &mut self,
        written: &str,
        known: impl Iterator<Item = &'n str>,
    ) -> Vec<&'n str> {
        let left = &mut self.comparisons_left;
        let meant = near_misses(
            written,
            known.take_while(|_| left.checked_sub(1).map(|rest| *left = rest).is_some()),
        );
        if *left == 0 { Vec::new() } else { meant }
    }

    /// Keeps one of each mistake: one in a template is found again in every instance.
    pub(crate) fn drop_repeats(&mut self) {
        for diagnostic in self.diagnostics.drain(self.distinct..).collect::<Vec<_>>() {
            let codes = self.reported.entry(diagnostic.span).or_default();
            if !codes.contains(&diagnostic.code.name) {
                codes.push(diagnostic.code.name);
                self.diagnostics.push(diagnostic);
            }
        }
        self.distinct = self.diagnostics.len();
    }

    pub(crate) fn has_reported(&self, span: Span) -> bool {
        self.reported.contains_key(&span)
    }
}
