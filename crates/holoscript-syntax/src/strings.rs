//! The text that a string literal stands for.

use smol_str::SmolStr;

/// The value of a string token. Text in triple quotes is taken as written. Line endings are always
/// `\n`, however the file was saved.
pub(crate) fn unquote(token: &str) -> SmolStr {
    for fence in [r#"""""#, "'''"] {
        if let Some(inner) = token.strip_prefix(fence) {
            return inner.strip_suffix(fence).unwrap_or(inner).replace("\r\n", "\n").into();
        }
    }
    let mut characters = token.chars();
    let opening = characters.next().unwrap_or_default();
    let inner = characters.as_str();
    unescape(inner.strip_suffix([opening, '”', '’']).unwrap_or(inner))
}

/// Reads JavaScript's escapes. A backslash before anything else is dropped, as it is there.
pub(crate) fn unescape(text: &str) -> SmolStr {
    if memchr::memchr2(b'\\', b'\r', text.as_bytes()).is_none() {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    let (mut value, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.push_str(plain);
        let mut characters = escape.chars();
        let letter = characters.next();
        rest = characters.as_str();
        value.extend(match letter {
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('b') => Some('\u{8}'),
            Some('f') => Some('\u{c}'),
            Some('v') => Some('\u{b}'),
            Some('0') => Some('\0'),
            Some('x') => hexadecimal(&mut rest, 2).map_or(letter, char::from_u32),
            Some('u') => unicode(&mut rest).or(letter),
            Some('\n') => None,
            other => other,
        });
    }
    (value + rest).into()
}

fn hexadecimal(rest: &mut &str, digits: usize) -> Option<u32> {
    let (head, tail) = rest.split_at_checked(digits)?;
    let number = u32::from_str_radix(head, 16).ok().filter(|_| !head.starts_with('+'))?;
    *rest = tail;
    Some(number)
}

/// What follows `\u`: `{1F327}`, four digits, or two escapes that make a surrogate pair.
fn unicode(rest: &mut &str) -> Option<char> {
    let mut code;
    if let Some(mut inner) = rest.strip_prefix('{') {
        let digits = inner.bytes().take(7).position(|byte| byte == b'}')?;
        code = hexadecimal(&mut inner, digits)?;
        *rest = &inner[1..];
    } else {
        code = hexadecimal(rest, 4)?;
        if let (0xD800..0xDC00, Some(mut next)) = (code, rest.strip_prefix("\\u"))
            && let Some(low @ 0xDC00..0xE000) = hexadecimal(&mut next, 4)
        {
            code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
            *rest = next;
        }
    }
    Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
}
