//! Why running code stopped.

use holoscript_syntax::{Code, Diagnostic, Span};

use crate::Value;
use crate::run_codes::{HANDLER_FAILED, HANDLER_LIMIT, UNDEFINED_NAME};

/// The outcome of anything that running code does.
pub type Result<T> = std::result::Result<T, Failure>;

/// A failure on its way out of running code. The machine gives it its place in the source.
#[derive(Clone, Debug)]
pub struct Failure(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    diagnostic: Diagnostic,
    is_located: bool,
    thrown: Option<Value>,
}

/// How many of the calls that led to a failure its diagnostic shows.
const CALLERS_SHOWN: usize = 3;

impl Failure {
    /// A mistake in the code, which a `catch` can catch.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(&HANDLER_FAILED, message)
    }

    /// A limit was passed.
    #[cold]
    pub fn limit(message: impl Into<String>) -> Self {
        Self::of(&HANDLER_LIMIT, message)
    }

    /// The code used a name that means nothing here.
    #[cold]
    pub(crate) fn undefined(name: &str) -> Self {
        Self::of(&UNDEFINED_NAME, format!("`{name}` is not defined"))
    }

    /// A failure with any code.
    pub fn of(code: &'static Code, message: impl Into<String>) -> Self {
        let diagnostic = code.at(Span::default(), message);
        Self(Box::new(Details { diagnostic, is_located: false, thrown: None }))
    }

    /// Says what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.diagnostic.help = Some(help.into());
        self
    }

    /// The failure as it is reported.
    pub fn into_diagnostic(self) -> Diagnostic {
        self.0.diagnostic
    }

    /// A mistake that the checker found, now that it is reached.
    pub(crate) fn reached(mistake: &Diagnostic) -> Self {
        let diagnostic = Diagnostic { code: &HANDLER_FAILED, ..mistake.clone() };
        Self(Box::new(Details { diagnostic, is_located: true, thrown: None }))
    }

    pub(crate) fn throwing(value: Value, message: String) -> Self {
        let mut failure = Self::new(message);
        failure.0.thrown = Some(value);
        failure
    }

    pub(crate) fn related(mut self, span: Span, note: String) -> Self {
        self.0.diagnostic.related.push((span, note));
        self
    }

    pub(crate) fn thrown(&self) -> Option<Value> {
        self.0.thrown
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    fn is(&self, code: &Code) -> bool {
        self.0.diagnostic.code.name == code.name
    }

    pub(crate) fn is_catchable(&self) -> bool {
        self.is(&HANDLER_FAILED) || self.is(&UNDEFINED_NAME)
    }

    /// Notes that the failure passes through `span`: first its own place, then each caller's.
    pub(crate) fn pass(&mut self, span: Span) {
        let Details { diagnostic, is_located, .. } = &mut *self.0;
        if !std::mem::replace(is_located, true) {
            diagnostic.span = span;
        } else if diagnostic.related.len() < CALLERS_SHOWN
            && !span.contains(diagnostic.span)
            && diagnostic.related.iter().all(|(known, _)| *known != span)
        {
            diagnostic.related.push((span, "called from here".into()));
        }
    }
}
