//! The methods that print a number, and the functions that read one.

use std::ops::RangeInclusive;

use super::{Call, Native};
use crate::{Failure, Result, Value, number};

pub(super) fn method(name: &str) -> Option<Native> {
    Some(match name {
        "toFixed" => |call| print(call, 0, 0..=100, fixed),
        "toPrecision" => |call| match call.argument(0) {
            Value::NULL => print(call, 10, 10..=10, in_radix),
            _ => print(call, 1, 1..=100, precise),
        },
        "toExponential" => |call| {
            print(call, 6, 0..=100, |x, places| {
                let (digits, exponent) = significant(x, places + 1);
                exponential(&digits, exponent)
            })
        },
        "toString" => |call| print(call, 10, 2..=36, in_radix),
        "toLocaleString" => |call| {
            call.arguments.end = call.arguments.start;
            print(call, 3, 3..=3, grouped)
        },
        _ => return None,
    })
}

/// Prints the receiver with `format`, which gets its magnitude and the first argument.
fn print(
    call: &mut Call,
    default: i64,
    allowed: RangeInclusive<i64>,
    format: fn(f64, usize) -> String,
) -> Result<Value> {
    let (x, setting) = (call.heap().to_number(call.receiver)?, call.integer(0, default)?);
    if !allowed.contains(&setting) {
        let (low, high) = allowed.into_inner();
        return Err(Failure::new(format!(
            "this takes a number from {low} to {high}, not {setting}"
        )));
    }
    let mut text = String::from(if x < 0.0 { "-" } else { "" });
    if x.is_finite() {
        text += &format(x.abs(), setting as usize)
    } else {
        number::write(x.abs(), &mut text)
    }
    call.heap().spend(4 + 2 * text.len())?;
    call.heap_mut().own_text(text)
}

fn fixed(x: f64, places: usize) -> String {
    ryu_js::Buffer::new().format_to_fixed(x, places as u8).into()
}

/// As `en-US` has it, on every machine.
fn grouped(x: f64, places: usize) -> String {
    let text = fixed(x, places);
    let Some((whole, fraction)) = text.split_once('.').filter(|_| x < 1e21) else { return text };
    let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    let text = format!("{}.{fraction}", groups.collect::<Vec<_>>().join(","));
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// The first `count` digits and the power of ten of the first. Unlike Rust's, a tie rounds up.
fn significant(x: f64, count: usize) -> (String, i32) {
    let is_tie =
        format!("{x:.*e}", count + 30)[count + 1..].starts_with("5000000000000000000000000000000");
    let text = format!("{:.*e}", count - 1, x);
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    let (mut digits, exponent) = (digits.replace('.', ""), exponent.parse().unwrap_or(0));
    // Rounding to even went down if it left the last digit as it was.
    let exact = format!("{x:.count$e}").replace('.', "");
    if is_tie
        && exact.starts_with(&digits)
        && let Some(last) = digits.pop()
    {
        digits.push(char::from(last as u8 + 1));
    }
    (digits, exponent)
}

fn exponential(digits: &str, exponent: i32) -> String {
    let point = if digits.len() > 1 { "." } else { "" };
    format!("{}{point}{}e{exponent:+}", &digits[..1], &digits[1..])
}

fn precise(x: f64, count: usize) -> String {
    let (digits, exponent) = significant(x, count);
    match usize::try_from(exponent) {
        Ok(whole) if whole + 1 == count => digits,
        Ok(whole) if whole < count => format!("{}.{}", &digits[..=whole], &digits[whole + 1..]),
        Err(_) if exponent >= -6 => format!("0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        _ => exponential(&digits, exponent),
    }
}

fn in_radix(x: f64, radix: usize) -> String {
    if radix == 10 {
        return ryu_js::Buffer::new().format(x).into();
    }
    let base = radix as f64;
    let digit = |value: f64| char::from_digit(value as u32, radix as u32).unwrap_or('0');
    let (mut whole, mut fraction, mut digits) = (x.trunc(), x.fract(), Vec::new());
    while whole > 0.0 || digits.is_empty() {
        digits.push(digit(number::remainder(whole, base)));
        whole = (whole / base).floor();
    }
    digits.reverse();
    digits.extend((fraction > 0.0).then_some('.'));
    // Digits go on until they tell this number from its neighbours.
    let mut gap = (x.next_up() - x) / 2.0;
    while fraction > gap {
        (fraction, gap) = (fraction * base, gap * base);
        digits.push(digit(fraction));
        fraction = fraction.fract();
    }
    digits.into_iter().collect()
}

/// Whether the argument is a number that passes `test`.
pub(super) fn is(call: &mut Call, test: fn(f64) -> bool) -> Result<Value> {
    Ok(call.heap().number(call.argument(0)).is_some_and(test).into())
}

pub(super) fn parse_float(call: &mut Call) -> Result<Value> {
    let text = call.string(0)?;
    call.heap().spend(text.len() / 8)?;
    Ok(number::leading_decimal(text.trim_start()).map_or(f64::NAN, |read| read.0).into())
}

pub(super) fn parse_int(call: &mut Call) -> Result<Value> {
    let (text, radix) = (call.string(0)?, call.integer(1, 0)?);
    call.heap().spend(text.len() / 8)?;
    let text = text.trim_start();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['-', '+']).unwrap_or(text);
    let read = match (radix, text.strip_prefix("0x").or(text.strip_prefix("0X"))) {
        (0 | 16, Some(digits)) => number::leading_digits(digits, 16),
        (0, None) => number::leading_digits(text, 10),
        (2..=36, _) => number::leading_digits(text, radix as u32),
        _ => None,
    };
    Ok(read.map_or(f64::NAN, |read| sign * read.0).into())
}
