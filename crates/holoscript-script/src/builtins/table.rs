//! The one table that defines and documents the names which the language provides.

use std::f64::consts;

use super::Body::*;
use super::{Builtin, json, list, map, numeric, text};
use crate::heap::Flavour;
use crate::number;
use crate::operations::Part;

macro_rules! builtins {
    ($(#[doc = $doc:literal] $name:literal $(($($parameters:tt)*))? => $body:expr;)+) => {
        /// Every built-in.
        pub static BUILTINS: &[Builtin] = &[$(Builtin {
            name: $name,
            signature: concat!($name, $("(", stringify!($($parameters)*), ")")?),
            doc: $doc.trim_ascii_start(),
            body: $body,
        }),+];
    };
}

builtins! {
    /// The absolute value.
    "Math.abs"(x) => Unary(f64::abs);
    /// The arc cosine, in radians.
    "Math.acos"(x) => Unary(libm::acos);
    /// The arc sine, in radians.
    "Math.asin"(x) => Unary(libm::asin);
    /// The arc tangent, in radians.
    "Math.atan"(x) => Unary(libm::atan);
    /// The angle of the point (x, y), in radians.
    "Math.atan2"(y, x) => Binary(libm::atan2);
    /// The cube root.
    "Math.cbrt"(x) => Unary(libm::cbrt);
    /// Rounds up.
    "Math.ceil"(x) => Unary(f64::ceil);
    /// The cosine of an angle in radians, or of one written with its unit.
    "Math.cos"(angle) => OfAngle(number::Circular::Cosine);
    /// The hyperbolic cosine.
    "Math.cosh"(x) => Unary(libm::cosh);
    /// e to the power x.
    "Math.exp"(x) => Unary(libm::exp);
    /// Rounds down.
    "Math.floor"(x) => Unary(f64::floor);
    /// Rounds to the nearest 32-bit float.
    "Math.fround"(x) => Unary(|x| f64::from(x as f32));
    /// The square root of the sum of the squares.
    "Math.hypot"(...values) => Fold(0.0, libm::hypot);
    /// Multiplies as 32-bit integers.
    "Math.imul"(a, b) => Binary(number::multiply_integers);
    /// The natural logarithm.
    "Math.log"(x) => Unary(libm::log);
    /// The logarithm to base 10.
    "Math.log10"(x) => Unary(libm::log10);
    /// The logarithm to base 2.
    "Math.log2"(x) => Unary(libm::log2);
    /// The largest of the numbers.
    "Math.max"(...values) => Fold(f64::NEG_INFINITY, number::max);
    /// The smallest of the numbers.
    "Math.min"(...values) => Fold(f64::INFINITY, number::min);
    /// x to the power y.
    "Math.pow"(x, y) => Binary(number::power);
    /// A number from 0 up to 1, drawn from the world's seed.
    "Math.random"() => Native(|call| Ok(call.host.random(call.context).into()));
    /// Rounds to the nearest whole number, and halves upwards.
    "Math.round"(x) => Unary(number::round);
    /// -1, 0 or 1.
    "Math.sign"(x) => Unary(|x| if x == 0.0 { x } else { x.signum() });
    /// The sine of an angle in radians, or of one written with its unit.
    "Math.sin"(angle) => OfAngle(number::Circular::Sine);
    /// The hyperbolic sine.
    "Math.sinh"(x) => Unary(libm::sinh);
    /// The square root.
    "Math.sqrt"(x) => Unary(f64::sqrt);
    /// The tangent of an angle in radians, or of one written with its unit.
    "Math.tan"(angle) => OfAngle(number::Circular::Tangent);
    /// The hyperbolic tangent.
    "Math.tanh"(x) => Unary(libm::tanh);
    /// Rounds towards zero.
    "Math.trunc"(x) => Unary(f64::trunc);
    /// The base of natural logarithms.
    "Math.E" => Constant(consts::E);
    /// The natural logarithm of 2.
    "Math.LN2" => Constant(consts::LN_2);
    /// The natural logarithm of 10.
    "Math.LN10" => Constant(consts::LN_10);
    /// Half a turn, in radians.
    "Math.PI" => Constant(consts::PI);
    /// The square root of 2.
    "Math.SQRT2" => Constant(consts::SQRT_2);
    /// The square root of one half.
    "Math.SQRT1_2" => Constant(consts::FRAC_1_SQRT_2);
    /// x, kept between low and high.
    "clamp"(x, low, high) => Ternary(|x, low, high| number::min(number::max(x, low), high));
    /// The number that lies the fraction t of the way from a to b.
    "lerp"(a, b, t) => Ternary(|a, b, t| a + (b - a) * t);
    /// Not a number.
    "NaN" => Constant(f64::NAN);
    /// Larger than every other number.
    "Infinity" => Constant(f64::INFINITY);
    /// Whether the value, read as a number, is NaN.
    "isNaN"(value) => Native(|call| Ok(call.number(0)?.is_nan().into()));
    /// Whether the value, read as a number, is finite.
    "isFinite"(value) => Native(|call| Ok(call.number(0)?.is_finite().into()));
    /// The whole number at the start of the text.
    "parseInt"(text, radix) => Native(numeric::parse_int);
    /// The number at the start of the text.
    "parseFloat"(text) => Native(numeric::parse_float);
    /// The value as a number.
    "Number"(value) => Unary(|x| x);
    /// Whether the value is a finite number.
    "Number.isFinite"(value) => Native(|call| numeric::is(call, f64::is_finite));
    /// Whether the value is a whole number.
    "Number.isInteger"(value) => Native(|call| numeric::is(call, |x| x.fract() == 0.0));
    /// Whether the value is NaN.
    "Number.isNaN"(value) => Native(|call| numeric::is(call, f64::is_nan));
    /// The number at the start of the text.
    "Number.parseFloat"(text) => Native(numeric::parse_float);
    /// The whole number at the start of the text.
    "Number.parseInt"(text, radix) => Native(numeric::parse_int);
    /// The gap between 1 and the next number.
    "Number.EPSILON" => Constant(f64::EPSILON);
    /// The largest whole number up to which all are exact.
    "Number.MAX_SAFE_INTEGER" => Constant(9_007_199_254_740_991.0);
    /// The smallest whole number down to which all are exact.
    "Number.MIN_SAFE_INTEGER" => Constant(-9_007_199_254_740_991.0);
    /// The largest finite number.
    "Number.MAX_VALUE" => Constant(f64::MAX);
    /// Larger than every other number.
    "Number.POSITIVE_INFINITY" => Constant(f64::INFINITY);
    /// Smaller than every other number.
    "Number.NEGATIVE_INFINITY" => Constant(f64::NEG_INFINITY);
    /// Whether the value counts as true.
    "Boolean"(value) => Native(|call| Ok(call.heap().is_truthy(call.argument(0)).into()));
    /// The value as a string.
    "String"(value) => Native(|call| call.text_value(0));
    /// The string of these code points.
    "String.fromCharCode"(...codes) => Native(text::from_codes);
    /// A list of that many nulls.
    "Array"(length) => Native(list::construct);
    /// A list of the source's elements, each passed through the function if one is given.
    "Array.from"(source, function) => Native(list::from);
    /// Whether the value is a list.
    "Array.isArray"(value) => Native(|call| Ok(call.heap().list(call.argument(0)).is_some().into()));
    /// Copies the entries of each source into the target, and returns the target.
    "Object.assign"(target, ...sources) => Native(map::assign);
    /// A list of the map's `[key, value]` pairs.
    "Object.entries"(map) => Native(|call| map::listing(call, call.argument(0), Part::Entries));
    /// The map itself, which stays changeable.
    "Object.freeze"(map) => Native(|call| Ok(call.argument(0)));
    /// The map of these `[key, value]` pairs.
    "Object.fromEntries"(pairs) => Native(|call| map::construct(call, Flavour::Record));
    /// A list of the map's keys.
    "Object.keys"(map) => Native(|call| map::listing(call, call.argument(0), Part::Keys));
    /// A list of the map's values.
    "Object.values"(map) => Native(|call| map::listing(call, call.argument(0), Part::Values));
    /// A table whose keys may be any values.
    "Map"(pairs) => Native(|call| map::construct(call, Flavour::Map));
    /// A collection that holds each value once.
    "Set"(values) => Native(|call| map::construct(call, Flavour::Set));
    /// An error to `throw`, with a `name` and a `message`.
    "Error"(message) => Native(|call| map::error(call, "Error"));
    /// An error to `throw` about a value of the wrong type.
    "TypeError"(message) => Native(|call| map::error(call, "TypeError"));
    /// An error to `throw` about a value that is out of range.
    "RangeError"(message) => Native(|call| map::error(call, "RangeError"));
    /// The value that the JSON text describes.
    "JSON.parse"(text) => Native(json::parse);
    /// The value as JSON text.
    "JSON.stringify"(value, null, indent) => Native(json::stringify);
    /// The world's clock, in milliseconds.
    "Date.now"() => Native(|call| Ok((call.host.seconds() * 1000.0).round().into()));
    /// A copy of the value that shares nothing with it.
    "structuredClone"(value) => Native(|call| call.machine.heap.deep_copy(call.argument(0)));
    /// Fails unless the condition holds, showing its operands and the clock.
    "assert"(condition, message) => Native(|call| call.assert());
}
