//! Numbers with units: `3.5s`, `5_minutes`, `60°`, `50%`.

use serde::Serialize;

/// What a unit measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    /// Seconds.
    Time,
    /// Metres.
    Length,
    /// Kilograms.
    Mass,
    /// Metres a second.
    Speed,
    /// Degrees.
    Angle,
    /// Degrees Celsius.
    Temperature,
    /// A fraction of 1.
    Ratio,
}

impl Dimension {
    /// The unit that a bare number is in.
    pub fn base_unit(self) -> &'static str {
        match self {
            Self::Time => "s",
            Self::Length => "m",
            Self::Mass => "kg",
            Self::Speed => "m/s",
            Self::Angle => "°",
            Self::Temperature => "°C",
            Self::Ratio => "",
        }
    }

    /// `a time`, `an angle` and so on.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Time => "a time",
            Self::Length => "a length",
            Self::Mass => "a mass",
            Self::Speed => "a speed",
            Self::Angle => "an angle",
            Self::Temperature => "a temperature",
            Self::Ratio => "a percentage",
        }
    }
}

/// The unit that a number was written with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// None was written.
    Bare,
    /// One that this runtime converts.
    Known(Dimension),
    /// `m`: minutes where a time is expected, and metres elsewhere. The value is as written.
    M,
    /// One that it does not, such as `px`. The value is as written.
    Foreign,
}

/// A number literal, converted to the base unit of what it measures: `90min` is 5400 of time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Quantity {
    /// The value in the base unit.
    pub value: f64,
    /// What it measures.
    pub unit: Unit,
}

impl Quantity {
    /// A number with no unit.
    pub const fn bare(value: f64) -> Self {
        Self { value, unit: Unit::Bare }
    }

    /// Reads a number and its unit, or gives `None` if the text does not start with a number.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(value) = in_radix(text) {
            return Some(Self::bare(value));
        }
        let bytes = text.as_bytes();
        let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let (mut end, mut grouped) = (0, false);
        while let Some(&byte) = bytes.get(end) {
            end += match byte {
                b'0'..=b'9' | b'.' => 1,
                b'-' if end == 0 => 1,
                b'_' if digit_at(end + 1) => {
                    grouped = true;
                    1
                }
                b'e' | b'E' if digit_at(end + 1) => 1,
                b'e' | b'E'
                    if matches!(bytes.get(end + 1), Some(b'+' | b'-')) && digit_at(end + 2) =>
                {
                    2
                }
                _ => break,
            };
        }
        let (digits, unit) = text.split_at(end);
        let value = if grouped { digits.replace('_', "").parse() } else { digits.parse() }.ok()?;
        Some(if unit.is_empty() {
            Self::bare(value)
        } else {
            convert(value, unit.trim_start_matches('_'))
        })
    }

    /// The value for something that expects `dimension`, or `None` if it measures something else.
    pub fn in_base_unit(self, dimension: Option<Dimension>) -> Option<f64> {
        match (self.unit, dimension) {
            (Unit::Bare, _) | (Unit::Known(Dimension::Ratio), None) => Some(self.value),
            (Unit::M, Some(Dimension::Length)) => Some(self.value),
            (Unit::M, Some(Dimension::Time)) => Some(self.value * 60.0),
            (Unit::Known(Dimension::Angle), Some(Dimension::Temperature)) => Some(self.value),
            (Unit::Known(written), Some(wanted)) if written == wanted => Some(self.value),
            _ => None,
        }
    }
}

/// The value of `0xff`, `0o17` or `0b101`, which may have a minus sign.
fn in_radix(text: &str) -> Option<f64> {
    let (sign, unsigned) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o', digits @ ..] => (8, digits),
        [b'0', b'b', digits @ ..] => (2, digits),
        _ => return None,
    };
    let value = digits.iter().filter(|&&digit| digit != b'_').try_fold(0.0, |value, &digit| {
        Some(value * f64::from(radix) + f64::from(char::from(digit).to_digit(radix)?))
    })?;
    (!digits.is_empty()).then_some(sign * value)
}

fn convert(value: f64, unit: &str) -> Quantity {
    use Dimension::*;
    let (dimension, value) = match unit.to_lowercase().as_str() {
        "ms" | "millisecond" | "milliseconds" => (Time, value / 1000.0),
        "s" | "sec" | "secs" | "second" | "seconds" => (Time, value),
        "min" | "mins" | "minute" | "minutes" => (Time, value * 60.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => (Time, value * 3600.0),
        "d" | "day" | "days" if unit != "D" => (Time, value * 86400.0),
        "mm" => (Length, value / 1000.0),
        "cm" => (Length, value / 100.0),
        "m" if unit == "m" => return Quantity { value, unit: Unit::M },
        "metre" | "metres" | "meter" | "meters" => (Length, value),
        "km" => (Length, value * 1000.0),
        "g" | "grams" if unit != "G" => (Mass, value / 1000.0),
        "kg" => (Mass, value),
        "m/s" | "mps" => (Speed, value),
        "km/h" | "kph" | "kmh" => (Speed, value / 3.6),
        "mph" => (Speed, value * 0.44704),
        "kn" | "kt" | "knots" => (Speed, value * 1852.0 / 3600.0),
        "°" | "deg" | "degrees" => (Angle, value),
        "rad" | "radians" => (Angle, value.to_degrees()),
        "°c" => (Temperature, value),
        "°f" => (Temperature, (value - 32.0) / 1.8),
        "%" => (Ratio, value / 100.0),
        _ => return Quantity { value, unit: Unit::Foreign },
    };
    Quantity { value, unit: Unit::Known(dimension) }
}
