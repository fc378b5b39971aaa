//! The names that the language itself provides, in the one table that defines and documents them.

/// A function or a constant that all code can use.
#[derive(Debug)]
pub struct Builtin {
    /// `Math.sin` or `clamp`.
    pub name: &'static str,
    /// `clamp(x, low, high)`, or just the name of a constant.
    pub signature: &'static str,
    /// What it gives, in a sentence.
    pub doc: &'static str,
}

/// Whether `word` is a built-in, or like `Math` holds some.
pub(crate) fn is_provided(word: &str) -> bool {
    let starts = |builtin: &Builtin| builtin.name.strip_prefix(word);
    BUILTINS.iter().filter_map(starts).any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The index and the last name of each built-in under `space`.
pub(crate) fn members(space: &str) -> impl Iterator<Item = (usize, &'static str)> {
    BUILTINS.iter().enumerate().filter_map(move |(index, builtin)| {
        Some((index, builtin.name.strip_prefix(space)?.strip_prefix('.')?))
    })
}

macro_rules! builtins {
    ($(#[doc = $doc:literal] $name:literal $(($($parameters:tt)*))?;)+) => {
        /// Every built-in.
        pub static BUILTINS: &[Builtin] = &[$(Builtin {
            name: $name,
            signature: concat!($name, $("(", stringify!($($parameters)*), ")")?),
            doc: $doc.trim_ascii_start(),
        }),+];
    };
}

builtins! {
    /// The absolute value.
    "Math.abs"(x);
    /// The arc cosine, in radians.
    "Math.acos"(x);
    /// The arc sine, in radians.
    "Math.asin"(x);
    /// The arc tangent, in radians.
    "Math.atan"(x);
    /// The angle of the point (x, y), in radians.
    "Math.atan2"(y, x);
    /// The cube root.
    "Math.cbrt"(x);
    /// Rounds up.
    "Math.ceil"(x);
    /// The cosine of an angle in radians, or of one written with its unit.
    "Math.cos"(angle);
    /// The hyperbolic cosine.
    "Math.cosh"(x);
    /// e to the power x.
    "Math.exp"(x);
    /// Rounds down.
    "Math.floor"(x);
    /// Rounds to the nearest 32-bit float.
    "Math.fround"(x);
    /// The square root of the sum of the squares.
    "Math.hypot"(...values);
    /// Multiplies as 32-bit integers.
    "Math.imul"(a, b);
    /// The natural logarithm.
    "Math.log"(x);
    /// The logarithm to base 10.
    "Math.log10"(x);
    /// The logarithm to base 2.
    "Math.log2"(x);
    /// The largest of the numbers.
    "Math.max"(...values);
    /// The smallest of the numbers.
    "Math.min"(...values);
    /// x to the power y.
    "Math.pow"(x, y);
    /// A number from 0 up to 1, drawn from the world's seed.
    "Math.random"();
    /// Rounds to the nearest whole number, and halves upwards.
    "Math.round"(x);
    /// -1, 0 or 1.
    "Math.sign"(x);
    /// The sine of an angle in radians, or of one written with its unit.
    "Math.sin"(angle);
    /// The hyperbolic sine.
    "Math.sinh"(x);
    /// The square root.
    "Math.sqrt"(x);
    /// The tangent of an angle in radians, or of one written with its unit.
    "Math.tan"(angle);
    /// The hyperbolic tangent.
    "Math.tanh"(x);
    /// Rounds towards zero.
    "Math.trunc"(x);
    /// The base of natural logarithms.
    "Math.E";
    /// The natural logarithm of 2.
    "Math.LN2";
    /// The natural logarithm of 10.
    "Math.LN10";
    /// Half a turn, in radians.
    "Math.PI";
    /// The square root of 2.
    "Math.SQRT2";
    /// The square root of one half.
    "Math.SQRT1_2";
    /// x, kept between low and high.
    "clamp"(x, low, high);
    /// The number that lies the fraction t of the way from a to b.
    "lerp"(a, b, t);
    /// Not a number.
    "NaN";
    /// Larger than every other number.
    "Infinity";
    /// Whether the value, read as a number, is NaN.
    "isNaN"(value);
    /// Whether the value, read as a number, is finite.
    "isFinite"(value);
    /// The whole number at the start of the text.
    "parseInt"(text, radix);
    /// The number at the start of the text.
    "parseFloat"(text);
    /// The value as a number.
    "Number"(value);
    /// Whether the value is a finite number.
    "Number.isFinite"(value);
    /// Whether the value is a whole number.
    "Number.isInteger"(value);
    /// Whether the value is NaN.
    "Number.isNaN"(value);
    /// The number at the start of the text.
    "Number.parseFloat"(text);
    /// The whole number at the start of the text.
    "Number.parseInt"(text, radix);
    /// The gap between 1 and the next number.
    "Number.EPSILON";
    /// The largest whole number up to which all are exact.
    "Number.MAX_SAFE_INTEGER";
    /// The smallest whole number down to which all are exact.
    "Number.MIN_SAFE_INTEGER";
    /// The largest finite number.
    "Number.MAX_VALUE";
    /// Larger than every other number.
    "Number.POSITIVE_INFINITY";
    /// Smaller than every other number.
    "Number.NEGATIVE_INFINITY";
    /// Whether the value counts as true.
    "Boolean"(value);
    /// The value as a string.
    "String"(value);
    /// The string of these code points.
    "String.fromCharCode"(...codes);
    /// A list of that many nulls.
    "Array"(length);
    /// A list of the source's elements, each passed through the function if one is given.
    "Array.from"(source, function);
    /// Whether the value is a list.
    "Array.isArray"(value);
    /// Copies the entries of each source into the target, and returns the target.
    "Object.assign"(target, ...sources);
    /// A list of the map's `[key, value]` pairs.
    "Object.entries"(map);
    /// The map itself, which stays changeable.
    "Object.freeze"(map);
    /// The map of these `[key, value]` pairs.
    "Object.fromEntries"(pairs);
    /// A list of the map's keys.
    "Object.keys"(map);
    /// A list of the map's values.
    "Object.values"(map);
    /// A table whose keys may be any values.
    "Map"(pairs);
    /// A collection that holds each value once.
    "Set"(values);
    /// An error to `throw`, with a `name` and a `message`.
    "Error"(message);
    /// An error to `throw` about a value of the wrong type.
    "TypeError"(message);
    /// An error to `throw` about a value that is out of range.
    "RangeError"(message);
    /// The value that the JSON text describes.
    "JSON.parse"(text);
    /// The value as JSON text.
    "JSON.stringify"(value, null, indent);
    /// The world's clock, in milliseconds.
    "Date.now"();
    /// A copy of the value that shares nothing with it.
    "structuredClone"(value);
    /// Fails unless the condition holds, showing its operands and the clock.
    "assert"(condition, message);
}
