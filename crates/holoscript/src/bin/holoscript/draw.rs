//! Diagnostics for people, for programs and for GitHub.

use std::ops::Range;
use std::sync::Arc;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use holoscript::Diagnostic;
use holoscript::scene::OrderedMap;
use holoscript::syntax::{Source, Sources, Span};
use serde_json::json;

use crate::terminal::{is_unsafe, safe, safe_path};

/// A line of more bytes than this is not shown whole.
const LONGEST_LINE: usize = 400;

/// Draws the diagnostics of one set of files.
pub(crate) struct Painter<'a> {
    sources: &'a Sources,
    has_color: bool,
    shown: OrderedMap<String, ariadne::Source>,
}

impl ariadne::Cache<String> for &Painter<'_> {
    type Storage = String;

    fn fetch(&mut self, id: &String) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        self.shown.get(id).ok_or("no such file")
    }

    fn display<'a>(&self, id: &'a String) -> Option<impl std::fmt::Display + 'a> {
        Some(id)
    }
}

/// Source that is safe to show. Each stand-in has as many bytes as what it hides, so spans still fit.
fn showable(text: &str) -> String {
    let stand_in = |letter: char| ['?', '¿', '\u{FFFD}'][letter.len_utf8() - 1];
    text.chars()
        .map(|letter| {
            if is_unsafe(letter) && !matches!(letter, '\n' | '\r' | '\t') {
                stand_in(letter)
            } else {
                letter
            }
        })
        .collect()
}

fn without_mark(file: &Source) -> &str {
    file.text().strip_prefix('\u{feff}').unwrap_or(file.text())
}

impl<'a> Painter<'a> {
    pub(crate) fn new(sources: &'a Sources, has_color: bool) -> Self {
        Self { sources, has_color, shown: OrderedMap::default() }
    }

    /// A span's file, and its bytes on its first line, if that line is short enough to show.
    fn place(&mut self, span: Span) -> Option<(String, Range<usize>)> {
        let file = self.sources.file_of(span);
        let (line, range) = (file.line_range(file.position(span.start).line), file.range(span));
        let (name, mark) = (safe_path(file.path()), file.text().len() - without_mark(file).len());
        (line.len() <= LONGEST_LINE && !without_mark(file).is_empty()).then(|| {
            self.shown
                .entry(name.clone())
                .or_insert_with(|| ariadne::Source::from(showable(without_mark(file))));
            let within = |offset: usize| offset.clamp(line.start, line.end) - mark;
            (name, within(range.start)..within(range.end))
        })
    }

    pub(crate) fn draw(&mut self, diagnostic: &Diagnostic) -> String {
        let Some(place) = self.place(diagnostic.span) else { return self.outline(diagnostic) };
        let color = if diagnostic.is_error() { Color::Red } else { Color::Yellow };
        let title = format!("{}[{}]", diagnostic.code.severity.name(), diagnostic.code.name);
        let label = diagnostic.help.as_deref().map_or("here".into(), safe);
        let mut labels = vec![(place.clone(), label, color)];
        for (span, note) in &diagnostic.related {
            labels.extend(self.place(*span).map(|other| (other, safe(note), Color::Cyan)));
        }
        // Out of source order, each would be drawn apart, under the first one's line number.
        labels.sort_by_key(|((file, range), ..)| (*file != place.0, file.clone(), range.start));
        let report = Report::build(ReportKind::Custom(&title, color), place)
            .with_config(Config::new().with_color(self.has_color).with_index_type(IndexType::Byte))
            .with_message(safe(&diagnostic.message))
            .with_labels(labels.into_iter().map(|(place, text, color)| {
                Label::new(place).with_message(text).with_color(color)
            }));
        let mut drawn = Vec::new();
        match report.finish().write(&*self, &mut drawn) {
            Ok(()) => String::from_utf8_lossy(&drawn)
                .lines()
                .flat_map(|line| [line.trim_end(), "\n"])
                .collect(),
            Err(_) => self.outline(diagnostic),
        }
    }

    /// For a place on a very long line: where it is, and the text that starts there.
    fn outline(&self, diagnostic: &Diagnostic) -> String {
        let (file, code) = (self.sources.file_of(diagnostic.span), diagnostic.code);
        let (at, rest) = (
            file.position(diagnostic.span.start),
            &file.text()[file.range(diagnostic.span).start..],
        );
        let excerpt: String = rest.chars().take(60).take_while(|&letter| letter != '\n').collect();
        let help =
            diagnostic.help.iter().map(|help| format!("   {}\n", safe(help))).collect::<String>();
        let (severity, message, path) =
            (code.severity.name(), safe(&diagnostic.message), safe_path(file.path()));
        format!(
            "{severity}[{}]: {message}\n   at {path}:{}:{}: {}\n{help}",
            code.name,
            at.line,
            at.column,
            safe(&excerpt)
        )
    }
}

/// Draws diagnostics on standard error.
pub(crate) fn show<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut painter = Painter::new(sources, crate::terminal::stderr_has_color());
    diagnostics
        .into_iter()
        .for_each(|diagnostic| crate::terminal::say(painter.draw(diagnostic).trim_end()));
}

fn range(file: &Arc<Source>, span: Span) -> [(&'static str, usize); 4] {
    let (start, end) = (file.position(span.start), file.position(span.end));
    [
        ("line", start.line),
        ("column", start.column),
        ("end_line", end.line),
        ("end_column", end.column),
    ]
}

pub(crate) fn json(sources: &Sources, diagnostic: &Diagnostic) -> serde_json::Value {
    let placed = |mut object: serde_json::Value, span: Span| {
        range(sources.file_of(span), span)
            .into_iter()
            .for_each(|(key, number)| object[key] = number.into());
        object
    };
    let fix = diagnostic.sure_fix().map(|fix| {
        let edits: Vec<_> =
            fix.edits.iter().map(|edit| placed(json!({ "text": edit.text }), edit.span)).collect();
        json!({ "title": fix.title, "edits": edits })
    });
    let mut object = placed(
        json!({ "file": sources.file_of(diagnostic.span).path().to_string_lossy() }),
        diagnostic.span,
    );
    object["severity"] = diagnostic.code.severity.name().into();
    object["code"] = diagnostic.code.name.into();
    object["message"] = diagnostic.message.as_str().into();
    object["help"] = diagnostic.help.as_deref().into();
    object["fix"] = fix.into();
    object
}

/// A workflow command that annotates a pull request.
pub(crate) fn annotation(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let text = |text: &str| safe(text).replace('%', "%25");
    let (file, code) = (sources.file_of(diagnostic.span), diagnostic.code);
    let path = text(&file.path().to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
    let [line, column, end_line, end_column] = range(file, diagnostic.span).map(|part| part.1);
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    let message = [&diagnostic.message]
        .into_iter()
        .chain(&diagnostic.help)
        .map(|part| text(part))
        .collect::<Vec<_>>()
        .join("%0A");
    format!(
        "::{} file={path},line={line},endLine={end_line}{columns},title={}::{message}\n",
        code.severity.name(),
        code.name
    )
}
