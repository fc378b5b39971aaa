//! Puts what an author wrote into Markdown, in ways that keep it text: no link, image or HTML.

/// The characters of an author's text that are shown.
const LONGEST: usize = 2000;

fn clipped(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Prose, on one line.
pub(super) fn text(prose: &str) -> String {
    let line = clipped(prose).split_whitespace().collect::<Vec<_>>().join(" ");
    let mut escaped = String::new();
    for (index, letter) in line.char_indices() {
        let ends_word = matches!(line.as_bytes().get(index + 1), None | Some(b' '));
        let is_harmless = match letter {
            ',' | ';' | '\'' | '"' | '?' => true,
            // Inside a word they make bare links, and after a number they start a list.
            '.' | ':' => ends_word && !line[..index].bytes().all(|byte| byte.is_ascii_digit()),
            _ => !letter.is_ascii_punctuation(),
        };
        escaped.extend((!is_harmless).then_some('\\').into_iter().chain([letter]));
    }
    escaped
}

/// Code inside a line.
pub(super) fn code(source: &str) -> String {
    let line = clipped(source).replace(['\r', '\n'], " ");
    let (ticks, pad) =
        (ticks(&line, 1), if line.contains('`') || line.is_empty() { " " } else { "" });
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

/// A block of HoloScript.
pub(super) fn block(source: &str) -> String {
    let source = clipped(source);
    let fence = ticks(&source, 3);
    format!("{fence}holoscript\n{source}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_has_no_markup_left() {
        assert_eq!(text("![a](b)\n# <i>, fine."), r"\!\[a\]\(b\) \# \<i\>, fine.");
        assert_eq!(text("1. www.a.b"), r"1\. www\.a\.b");
    }

    #[test]
    fn code_cannot_close_its_own_quotes() {
        assert_eq!(code("a`b\n\nc"), "`` a`b  c ``");
        assert_eq!(block("```\nx"), "````holoscript\n```\nx\n````");
    }
}
