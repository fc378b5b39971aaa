//! Arithmetic, reading and printing of numbers, where JavaScript's rules are not Rust's.

/// ECMAScript's ToInt32.
#[inline]
pub(crate) fn to_integer(x: f64) -> i32 {
    if x.abs() < 9e18 { x as i64 as i32 } else { libm::fmod(x, 4_294_967_296.0) as i64 as i32 }
}

pub(crate) fn multiply_integers(a: f64, b: f64) -> f64 {
    f64::from(to_integer(a).wrapping_mul(to_integer(b)))
}

#[inline]
pub(crate) fn remainder(a: f64, b: f64) -> f64 {
    let (whole_a, whole_b) = (a as u32, b as u32);
    if whole_a > 0 && whole_b > 0 && f64::from(whole_a) == a && f64::from(whole_b) == b {
        return f64::from(whole_a % whole_b);
    }
    libm::fmod(a, b)
}

pub(crate) fn power(x: f64, y: f64) -> f64 {
    if y.is_nan() || (x.abs() == 1.0 && y.is_infinite()) { f64::NAN } else { libm::pow(x, y) }
}

pub(crate) fn round(x: f64) -> f64 {
    let below = x.floor();
    (if x - below >= 0.5 { below + 1.0 } else { below }).copysign(x)
}

pub(crate) fn max(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() || (a == b && b.is_sign_negative()) { a } else { b }
}

pub(crate) fn min(a: f64, b: f64) -> f64 {
    -max(-a, -b)
}

pub(crate) fn write(x: f64, out: &mut String) {
    out.push_str(ryu_js::Buffer::new().format(x));
}

/// The decimal number that `text` starts with, and its length in bytes.
pub(crate) fn leading_decimal(text: &str) -> Option<(f64, usize)> {
    let bytes = text.as_bytes();
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let past =
        |any: &[u8], at: usize| at + usize::from(bytes.get(at).is_some_and(|b| any.contains(b)));
    let start = past(b"+-", 0);
    let mut end = start + "Infinity".len();
    if !text[start..].starts_with("Infinity") {
        end = digits(past(b".", digits(start)));
        let exponent = past(b"+-", past(b"eE", end));
        if past(b"eE", end) > end && digits(exponent) > exponent {
            end = digits(exponent);
        }
    }
    Some((text[..end].parse().ok()?, end))
}

/// The whole number that `text` starts with in base `radix`, and its length in bytes.
pub(crate) fn leading_digits(text: &str, radix: u32) -> Option<(f64, usize)> {
    let end = text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count();
    let digits = text[..end].chars().filter_map(|digit| digit.to_digit(radix)).map(f64::from);
    let value = match radix {
        10 => text[..end].parse().ok(),
        _ => digits.reduce(|value, digit| value * f64::from(radix) + digit),
    };
    Some((value?, end))
}

/// `Number(text)`.
pub(crate) fn parse(text: &str) -> f64 {
    let text = text.trim();
    let (body, read) = match text.as_bytes() {
        [] => return 0.0,
        [b'0', b'x' | b'X', ..] => (&text[2..], leading_digits(&text[2..], 16)),
        [b'0', b'o' | b'O', ..] => (&text[2..], leading_digits(&text[2..], 8)),
        [b'0', b'b' | b'B', ..] => (&text[2..], leading_digits(&text[2..], 2)),
        _ => (text, leading_decimal(text)),
    };
    read.filter(|&(_, end)| end == body.len()).map_or(f64::NAN, |(value, _)| value)
}

/// A function of an angle.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Circular {
    Sine,
    Cosine,
    Tangent,
}

impl Circular {
    pub(crate) fn function(self) -> fn(f64) -> f64 {
        match self {
            Self::Sine => libm::sin,
            Self::Cosine => libm::cos,
            Self::Tangent => libm::tan,
        }
    }
}
