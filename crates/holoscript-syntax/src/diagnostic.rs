//! What every stage says about a mistake: a stable code, a place, advice and fixes.

use std::cmp::Reverse;

use serde::Serialize;

use crate::Span;

/// Whether a diagnostic stops the world from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The world runs, but perhaps not as its author means.
    Warning,
    /// The world does not run.
    Error,
}

impl Severity {
    /// `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A kind of mistake. Define one with [`codes!`](macro@crate::codes).
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    /// The stable name, such as `unknown-template`.
    pub name: &'static str,
    /// How grave it is.
    pub severity: Severity,
    /// The lines of its doc comment.
    pub doc: &'static [&'static str],
}

impl Code {
    /// The Markdown that `holoscript explain` prints.
    pub fn explanation(&self) -> String {
        self.doc.iter().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }

    /// A diagnostic of this kind.
    pub fn at(&'static self, span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic { code: self, span, message, help: None, related: Vec::new(), fixes: Vec::new() }
    }
}

/// Defines diagnostic codes, and `ALL`, which lists them. The doc comment of each is its text in
/// `holoscript explain` and in the manual, and a test checks that its `holo` example raises it.
#[macro_export]
macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $constant:ident = $severity:ident $name:literal;)+) => {
        $(
            $(#[doc = $doc])+
            pub static $constant: $crate::Code =
                $crate::Code { name: $name, severity: $crate::Severity::$severity, doc: &[$($doc),+] };
        )+
        /// Every code of this module.
        pub static ALL: &[&$crate::Code] = &[$(&$constant),+];
    };
}

/// One replacement of source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What goes. It is empty for an insertion.
    pub span: Span,
    /// What comes in its place.
    pub text: String,
}

/// A change to the source that mends a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What an editor shows in its menu.
    pub title: String,
    /// The edits, in source order.
    pub edits: Vec<Edit>,
}

/// A mistake at a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Its kind.
    pub code: &'static Code,
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Other places that bear on it.
    pub related: Vec<(Span, String)>,
    /// The candidate fixes.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// Says what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Points at a second place.
    pub fn related(mut self, span: Span, note: impl Into<String>) -> Self {
        self.related.push((span, note.into()));
        self
    }

    /// Adds a candidate fix of one edit.
    pub fn fix(mut self, title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        self.fixes.push(Fix { title: title.into(), edits: vec![Edit { span, text: text.into() }] });
        self
    }

    /// Whether it stops the world from running.
    pub fn is_error(&self) -> bool {
        self.code.severity == Severity::Error
    }

    /// The fix to apply without asking: there is one only if there is one candidate.
    pub fn sure_fix(&self) -> Option<&Fix> {
        match self.fixes.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// Applies the sure fixes of a file that starts at offset 0, leaving out any that overlaps an earlier
/// one. Gives the new text and the fixes applied, each with its diagnostic.
pub fn apply_fixes<'a>(
    text: &str,
    diagnostics: &'a [Diagnostic],
) -> (String, Vec<(&'a Diagnostic, &'a Fix)>) {
    let mut fixes: Vec<_> =
        diagnostics.iter().filter_map(|found| Some((found, found.sure_fix()?))).collect();
    // Of two insertions at one place, the later mistake's goes first: brackets close inside out.
    fixes.sort_by_key(|(mistake, fix)| {
        (fix.edits.first().map(|edit| edit.span), Reverse(mistake.span.start))
    });
    let (mut fixed, mut done, mut applied) = (String::new(), 0, Vec::new());
    for (mistake, fix) in fixes {
        let fits =
            |edit: &Edit| done <= edit.span.range().start && edit.span.range().end <= text.len();
        if fix.edits.iter().all(fits) {
            for edit in &fix.edits {
                fixed.extend([&text[done..edit.span.range().start], &edit.text]);
                done = edit.span.range().end;
            }
            applied.push((mistake, fix));
        }
    }
    (fixed + &text[done..], applied)
}
