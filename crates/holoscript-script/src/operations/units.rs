//! Which results of arithmetic are still a time, for a timer, or an angle, for `Math.sin`.

use std::f64::consts::{PI, TAU};

use holoscript_syntax::ast::BinaryOp;
use holoscript_syntax::{Dimension, Quantity, Unit};

use crate::{Heap, Value};

/// What a number measures. Where two meet, the later of these prevails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Nothing,
    Time,
    Angle,
}

impl Heap {
    fn measure(&self, value: Value) -> Measure {
        match self.quantity(value).map(|quantity| quantity.unit) {
            Some(Unit::Known(Dimension::Time)) => Measure::Time,
            Some(Unit::Known(Dimension::Angle)) => Measure::Angle,
            _ => Measure::Nothing,
        }
    }

    fn measuring(&self, value: f64, measure: Measure) -> Value {
        let dimension = match measure {
            Measure::Nothing => return value.into(),
            Measure::Time => Dimension::Time,
            Measure::Angle => Dimension::Angle,
        };
        self.new_quantity(Quantity { value, unit: Unit::Known(dimension) })
    }

    /// A number that measures what the first `count` of these do, as the larger of two times is a time.
    pub(crate) fn like(&self, number: f64, others: &[Value], count: u8) -> Value {
        let measure = others.iter().take(count.into()).map(|&other| self.measure(other)).max();
        self.measuring(number, measure.unwrap_or(Measure::Nothing))
    }

    /// The number that `a op b` came to, with its unit.
    pub(super) fn outcome(&self, number: f64, op: BinaryOp, [a, b]: [Value; 2]) -> Value {
        use BinaryOp::*;
        let (left, right) = (self.measure(a), self.measure(b));
        // Code that takes an angle to radians by hand must not have that done again.
        let converts = |factor: Value| [PI, TAU, PI / 180.0, 180.0 / PI].contains(&factor.float());
        let measure = match (op, left.max(right)) {
            (Add | Subtract | Remainder, measure) => measure,
            (Multiply | Divide, Measure::Angle) if converts(a) || converts(b) => Measure::Nothing,
            (Multiply, measure) if left != right => measure,
            (Divide, measure) if left > right => measure,
            _ => Measure::Nothing,
        };
        self.measuring(number, measure)
    }
}
