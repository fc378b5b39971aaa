//! Writing to the terminal: colour only where it is wanted, a world's text only as text, and a closed
//! pipe as no error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use miette::{IntoDiagnostic, WrapErr};
use serde::Serialize;
use serde_json::ser::{CompactFormatter, PrettyFormatter};

use crate::Status;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();

/// Whether a character can move the cursor, begin an escape sequence or reorder the text around it.
pub(crate) fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Text from a world or a file's name, on one line, with each unsafe character as its escape.
pub(crate) fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(
            |letter| {
                if is_unsafe(letter) { letter.escape_default().to_string() } else { letter.into() }
            },
        )
        .collect()
}

pub(crate) fn safe_path(path: &std::path::Path) -> String {
    safe(&path.to_string_lossy()).into_owned()
}

/// `1 error`, `2 errors`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn stdout_has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub(crate) fn stderr_has_color() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

fn written(outcome: io::Result<()>) -> miette::Result<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.into_diagnostic().wrap_err("cannot write to standard output"),
    }
}

/// Prints a result, with its styles if standard output takes them.
pub(crate) fn print(text: &str) -> miette::Result<()> {
    written(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// Prints the bytes of a file.
pub(crate) fn print_raw(bytes: &[u8]) -> miette::Result<()> {
    let mut out = io::stdout().lock();
    written(out.write_all(bytes).and_then(|()| out.flush()))
}

/// Says a line on standard error. There is nowhere to tell of a failure to.
pub(crate) fn say(text: impl Display) {
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}

/// A flag that Ctrl-C raises, so that everything can detach. A second Ctrl-C ends a run that will not.
pub(crate) fn interruption() -> miette::Result<Arc<AtomicBool>> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_stopped);
    let interrupt = move || {
        if flag.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(interrupt).into_diagnostic().wrap_err("cannot listen for Ctrl-C")?;
    Ok(is_stopped)
}

/// Shows an error that does not point into source.
pub(crate) fn complain(error: miette::Report) -> Status {
    let theme = if stderr_has_color() {
        miette::GraphicalTheme::unicode()
    } else {
        miette::GraphicalTheme::unicode_nocolor()
    };
    let mut text = String::new();
    match miette::GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .render_report(&mut text, &*error)
    {
        Ok(()) => say(text.trim_end()),
        Err(_) => say(error),
    }
    Status::Incomplete
}

/// Escapes in JSON text the unsafe characters that JSON itself allows. Those can only be in strings,
/// and serde_json writes each run of a string whole.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7F) {
            return self.0.write(bytes);
        }
        for letter in String::from_utf8_lossy(bytes).chars() {
            if letter > '~' && is_unsafe(letter) {
                write!(self.0, "\\u{:04x}", u32::from(letter))?
            } else {
                write!(self.0, "{letter}")?
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes a value as one line of JSON.
pub(crate) fn write_json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        Escaping(&mut *out),
        CompactFormatter,
    ))?;
    writeln!(out)
}

/// Writes a value as indented JSON.
pub(crate) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        Escaping(&mut *out),
        PrettyFormatter::new(),
    ))?;
    writeln!(out)
}

/// Prints JSON: indented for a terminal or if `is_for_reading`, and else on one line.
pub(crate) fn print_json(value: &impl Serialize, is_for_reading: bool) -> miette::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let indents = is_for_reading || io::IsTerminal::is_terminal(&io::stdout());
    written(
        if indents { write_json(&mut out, value) } else { write_json_line(&mut out, value) }
            .and_then(|()| out.flush()),
    )
}
