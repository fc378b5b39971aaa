//! Renames a symbol, keeping the quotes, the `@` or the `on_` of each occurrence.

use foldhash::HashSet;
use holoscript_scene::{RUNTIME_NAMES, lifecycle, snake_case};
use holoscript_syntax::ast::{Expr, ExprKind};
use holoscript_syntax::{Edit, Element, Span};
use smol_str::SmolStr;

use super::is_word;
use crate::analysis::{Analysis, Identity, Occurrence, Symbol, shorthand};

/// Why a rename is refused, in words for the author.
pub(crate) type Refusal = String;

/// A rename that has been asked for, to be carried out in each file that it touches.
pub(crate) struct Rename {
    identity: Identity,
    family: SmolStr,
    /// Where an import gives a second name, only one of the two changes.
    old: SmolStr,
    new: String,
}

/// The part of an occurrence that a new name replaces.
pub(crate) fn renameable(analysis: &Analysis, found: &Occurrence) -> Result<Span, Refusal> {
    let is_authors = match &found.symbol {
        Symbol::Event(name) => !is_built_in_event(analysis, name),
        symbol => symbol.home(analysis).is_some_and(|home| home.start < home.end),
    };
    let name = found.symbol.name(analysis);
    match found.symbol {
        Symbol::File(_) => Err("rename the file itself, then change this path".into()),
        Symbol::Event(_) if name.contains('.') => {
            Err(format!("`{name}` is an event of something else, so it cannot be renamed here"))
        }
        _ if is_authors => Ok(bare(analysis, found)),
        _ => Err(format!("`{name}` is not defined by this world, so it cannot be renamed")),
    }
}

fn is_built_in_event(analysis: &Analysis, name: &str) -> bool {
    lifecycle::ALL.contains(&name) || analysis.registry().event(name).is_some()
}

fn bare(analysis: &Analysis, found: &Occurrence) -> Span {
    let written = analysis.written(found.span);
    let mut rest = written.trim_start_matches(['"', '\'', '@', '#']);
    if let Symbol::Event(name) = &found.symbol
        && snake_case(rest.trim_end_matches(['"', '\''])) != *name
        && let Some(("on" | "On" | "ON", event)) = rest.split_at_checked(2)
    {
        rest = event.trim_start_matches('_');
    }
    let start = found.span.end - rest.len() as u32;
    Span::new(start, start + rest.trim_end_matches(['"', '\'']).len() as u32)
}

impl Rename {
    pub(crate) fn new(analysis: &Analysis, found: &Occurrence, new: &str) -> Result<Self, Refusal> {
        let old = snake_case(analysis.written(renameable(analysis, found)?));
        let (symbol, registry) = (&found.symbol, analysis.registry());
        let new = if let Symbol::Trait(_) = symbol { new.trim_start_matches('@') } else { new };
        let is_valid = match symbol {
            Symbol::Template(_) | Symbol::Node(_) => {
                let is_odd = |letter: char| letter.is_control() || "\"'\\/#".contains(letter);
                !new.trim().is_empty() && !new.contains(is_odd)
            }
            _ => is_word(new),
        };
        if !is_valid {
            return Err(format!("`{new}` cannot be the name of a {}", symbol.family()));
        }
        let is_taken = match symbol {
            Symbol::Trait(_) => registry.get(&snake_case(new)).is_some(),
            Symbol::Event(_) => is_built_in_event(analysis, &snake_case(new)),
            Symbol::Board(_) | Symbol::Declared(..) => {
                registry.board(new).is_some() || RUNTIME_NAMES.iter().any(|known| known.name == new)
            }
            _ => false,
        };
        let (identity, family) = (symbol.identity(analysis), symbol.family());
        let rename = Self { identity, family, old, new: new.into() };
        if is_taken && snake_case(new) != rename.old { Err(rename.clash()) } else { Ok(rename) }
    }

    fn clash(&self) -> Refusal {
        format!("`{}` is taken by another {}", self.new, self.family)
    }

    /// The edits in one file.
    pub(crate) fn edits(&self, analysis: &Analysis) -> Result<Vec<Edit>, Refusal> {
        let (all, mut keys) = analysis.occurrences_and_keys(analysis.whole());
        let (mut found, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|one| one.symbol.identity(analysis) == self.identity);
        keys.retain(|one| one.symbol.identity(analysis) == self.identity);
        for list in [&mut found, &mut keys] {
            list.retain(|one| snake_case(analysis.written(bare(analysis, one))) == self.old);
        }
        let Some(first) = found.iter().chain(&keys).next() else { return Ok(Vec::new()) };
        let scope = match first.symbol {
            Symbol::Local(_, span) => Some(analysis.scope_of(span)),
            _ => None,
        };
        // A local hides a name throughout its scope, but not one that follows a dot.
        let is_in_reach = |other: &&Occurrence| {
            let before = &analysis.text()[..other.span.start as usize];
            let is_member = before.ends_with('.') && !before.ends_with("...");
            scope.is_none_or(|scope| scope.contains(other.span) && !is_member)
        };
        if others.iter().filter(is_in_reach).any(|other| self.takes_name_of(analysis, other)) {
            return Err(self.clash());
        }
        let mut shorthands = shorthands(analysis);
        let values: HashSet<_> = found.iter().map(|one| one.span).collect();
        // Where the key and the value are both renamed, the shorthand stays one.
        keys.retain(|key| !(values.contains(&key.span) && shorthands.remove(&key.span)));
        let keys = keys.iter().map(|key| Edit {
            span: key.span,
            text: format!("{}: {}", self.new, analysis.written(key.span)),
        });
        let values =
            found.iter().map(|one| self.edit(analysis, one, shorthands.contains(&one.span)));
        Ok(values.chain(keys).collect())
    }

    fn takes_name_of(&self, analysis: &Analysis, other: &Occurrence) -> bool {
        let written = analysis.written(bare(analysis, other));
        let is_same = match other.symbol {
            Symbol::Trait(_) | Symbol::Key(..) | Symbol::Event(_) => {
                snake_case(written) == snake_case(&self.new)
            }
            _ => written == self.new,
        };
        is_same && other.symbol.family() == self.family
    }

    fn edit(&self, analysis: &Analysis, found: &Occurrence, is_shorthand: bool) -> Edit {
        let (span, new) = (bare(analysis, found), &self.new);
        let before = &analysis.text()[..span.start as usize];
        let is_camel_handler = found.span.start < span.start && before.ends_with(['n', 'N']);
        match before.chars().next_back() {
            _ if is_shorthand => Edit { span, text: format!("{}: {new}", analysis.written(span)) },
            _ if is_camel_handler => {
                let capital = |word: &str| {
                    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
                    first.to_uppercase() + rest
                };
                Edit { span, text: new.split('_').map(capital).collect() }
            }
            Some('"' | '\'' | '/') => Edit { span, text: new.clone() },
            _ if is_word(new) => Edit { span, text: new.clone() },
            _ => Edit { span: found.span, text: format!("\"{new}\"") },
        }
    }
}

/// Each `name` of a `{ name }` that stands for `{ name: name }`, where the key must stay.
fn shorthands(analysis: &Analysis) -> HashSet<Span> {
    let mut spans = HashSet::default();
    analysis.walk(analysis.whole(), &mut |visit| {
        if let Element::Expr(Expr { kind: ExprKind::Body(map), .. }) = visit.element {
            spans.extend(map.items.iter().filter_map(shorthand).map(|(_, span)| span));
        }
    });
    spans
}
