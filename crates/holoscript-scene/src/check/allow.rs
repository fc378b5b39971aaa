//! `// holoscript: allow(code)` silences a warning for the next item.

use holoscript_syntax::{Code, Diagnostic, Element, Parsed, Source, Span};

use crate::OrderedMap;

#[derive(Default)]
pub(super) struct Allowances {
    /// For each code, the items that allow it, in order.
    items: OrderedMap<String, Vec<Span>>,
}

impl Allowances {
    pub(super) fn read(&mut self, source: &Source, parsed: &Parsed) {
        let directives = parsed.comments.iter().filter_map(|&comment| {
            let text =
                source.text()[source.range(comment)].trim_start_matches(['/', '#', '*', ' ', '\t']);
            let codes = text
                .strip_prefix("holoscript:")?
                .trim_start()
                .strip_prefix("allow(")?
                .split_once(')')?
                .0;
            Some((comment.end, codes))
        });
        let mut waiting = directives.peekable();
        for item in &parsed.items {
            Element::Item(item).walk(&mut |element| {
                let span = element.span();
                while let Some((_, codes)) = waiting.next_if(|next| {
                    next.0 <= span.start && matches!(element, Element::Item(_) | Element::Trait(_))
                }) {
                    for code in codes.split(',') {
                        let items = self.items.entry(code.trim().replace('_', "-")).or_default();
                        if items.last().is_none_or(|last| !last.contains(span)) {
                            items.push(span);
                        }
                    }
                }
                waiting.peek().is_some_and(|next| next.0 <= span.end)
            });
        }
    }

    pub(super) fn silences(&self, diagnostic: &Diagnostic) -> bool {
        !diagnostic.is_error() && self.covers(diagnostic.code, diagnostic.span)
    }

    fn covers(&self, code: &Code, place: Span) -> bool {
        let items = self.items.get(code.name).map_or(&[][..], Vec::as_slice);
        items[..items.partition_point(|item| item.start <= place.start)]
            .last()
            .is_some_and(|item| item.contains(place))
    }
}
