//! Unary and binary operators.

use std::cmp::Ordering;

use holoscript_syntax::ast::{BinaryOp, UnaryOp};
use holoscript_syntax::{Dimension, Quantity, Unit};

use super::Realm;
use crate::heap::{Flavour, check_length, symbols};
use crate::number::{self, to_integer};
use crate::value::{Kind, Tag};
use crate::{Failure, Heap, Result, Value};

fn is_primitive(value: Value) -> bool {
    !(value.is(Tag::List)
        || value.is(Tag::Table)
        || value.is_function()
        || value.as_node().is_some())
}

impl Heap {
    /// `a === b`.
    #[inline]
    pub(crate) fn is_same(&self, a: Value, b: Value) -> Result<bool> {
        if let (Some(a), Some(b)) = (self.number(a), self.number(b)) {
            return Ok(a == b);
        }
        if (a.is(Tag::Text) || b.is(Tag::Text))
            && let (Some(a), Some(b)) = (self.text(a), self.text(b))
        {
            self.spend_bytes(if a.len() == b.len() { a.len() } else { 0 })?;
            return Ok(a == b);
        }
        Ok(a == b)
    }

    /// `a == b`.
    fn is_equal(&self, a: Value, b: Value) -> Result<bool> {
        let converts = |value: Value| is_primitive(value) && value != Value::NULL;
        if (a.is_text() && b.is_text()) || !converts(a) || !converts(b) {
            return self.is_same(a, b);
        }
        Ok(self.to_number(a)? == self.to_number(b)?)
    }

    pub(crate) fn order(&self, a: Value, b: Value) -> Result<Option<Ordering>> {
        if let (Some(a), Some(b)) = (self.text(a), self.text(b)) {
            self.spend_bytes(a.len().min(b.len()))?;
            return Ok(Some(a.cmp(b)));
        }
        Ok(self.to_number(a)?.partial_cmp(&self.to_number(b)?))
    }

    /// Applies one of the eight operators that compare.
    pub(crate) fn compare(&self, op: BinaryOp, a: Value, b: Value) -> Result<bool> {
        Ok(match op {
            BinaryOp::StrictEqual => self.is_same(a, b)?,
            BinaryOp::StrictNotEqual => !self.is_same(a, b)?,
            BinaryOp::Equal => self.is_equal(a, b)?,
            BinaryOp::NotEqual => !self.is_equal(a, b)?,
            BinaryOp::Less => self.order(a, b)?.is_some_and(Ordering::is_lt),
            BinaryOp::LessOrEqual => self.order(a, b)?.is_some_and(Ordering::is_le),
            BinaryOp::Greater => self.order(a, b)?.is_some_and(Ordering::is_gt),
            _ => self.order(a, b)?.is_some_and(Ordering::is_ge),
        })
    }

    /// The argument of a function of one number. An angle with a unit becomes radians.
    #[inline(always)]
    pub(crate) fn argument(&self, value: Value, is_angle: bool) -> Result<f64> {
        match self.quantity(value) {
            Some(Quantity { value, unit: Unit::Known(Dimension::Angle) }) if is_angle => {
                Ok(value.to_radians())
            }
            Some(quantity) => Ok(quantity.value),
            None => self.to_number(value),
        }
    }

    pub(crate) fn unary(&self, op: UnaryOp, value: Value) -> Result<Value> {
        Ok(match op {
            UnaryOp::Not => (!self.is_truthy(value)).into(),
            UnaryOp::Negate => self.like(-self.to_number(value)?, &[value], 1),
            UnaryOp::BitNot => f64::from(!to_integer(self.to_number(value)?)).into(),
            UnaryOp::Typeof => {
                let [number, undefined, boolean, string, function, object] = symbols::TYPES;
                match value.kind() {
                    Kind::Number | Kind::Tagged(Tag::Quantity, _) => number,
                    Kind::Tagged(Tag::Null, _) => undefined,
                    Kind::Tagged(Tag::Bool, _) => boolean,
                    _ if value.is_text() => string,
                    _ if value.is_function() => function,
                    _ => object,
                }
            }
            _ => self.to_number(value)?.into(),
        })
    }

    pub(crate) fn arithmetic(&self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        use BinaryOp::*;
        let (x, y) = (self.to_number(a)?, self.to_number(b)?);
        let (i, j) = (to_integer(x), to_integer(y));
        let value = match op {
            Add => x + y,
            Subtract => x - y,
            Multiply => x * y,
            Divide => x / y,
            Remainder => number::remainder(x, y),
            Power => number::power(x, y),
            BitAnd => f64::from(i & j),
            BitOr => f64::from(i | j),
            BitXor => f64::from(i ^ j),
            ShiftLeft => f64::from(i.wrapping_shl(j as u32)),
            ShiftRight => f64::from(i.wrapping_shr(j as u32)),
            _ => f64::from((i as u32).wrapping_shr(j as u32)),
        };
        Ok(self.outcome(value, op, [a, b]))
    }

    fn three_numbers(&self, vector: Value) -> Option<[f64; 3]> {
        let &[x, y, z] = self.list(vector)? else { return None };
        Some([self.number(x)?, self.number(y)?, self.number(z)?])
    }

    /// `this.position + [0, 1, 0]` and `this.scale * 1.2`.
    fn of_vector(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let left = self.three_numbers(a)?;
        let (right, each): (_, fn(f64, f64) -> f64) = match op {
            BinaryOp::Add => (self.three_numbers(b)?, |x, y| x + y),
            BinaryOp::Subtract => (self.three_numbers(b)?, |x, y| x - y),
            BinaryOp::Multiply => ([self.number(b)?; 3], |x, y| x * y),
            BinaryOp::Divide => ([self.number(b)?; 3], |x, y| x / y),
            _ => return None,
        };
        Some(self.new_vector([0, 1, 2].map(|axis| each(left[axis], right[axis])), None))
    }

    /// `lerp` or `clamp`. It is of each part if the first operand is a vector and the others are vectors or numbers.
    pub(crate) fn ternary(
        &mut self,
        function: fn(f64, f64, f64) -> f64,
        operands @ [a, b, c]: [Value; 3],
        measured: u8,
    ) -> Result<Value> {
        let parts =
            |operand| self.three_numbers(operand).or_else(|| Some([self.number(operand)?; 3]));
        if let Some(a) = self.three_numbers(a)
            && let Some((b, c)) = parts(b).zip(parts(c))
        {
            let vector = [0, 1, 2].map(|axis| function(a[axis], b[axis], c[axis]));
            return Ok(self.new_vector(vector, None));
        }
        let number = function(self.to_number(a)?, self.to_number(b)?, self.to_number(c)?);
        Ok(self.like(number, &operands, measured))
    }

    fn range(&mut self, start: Value, end: Value) -> Result<Value> {
        let start = self.to_number(start)?;
        let length = (self.to_number(end)? - start).ceil() as usize;
        check_length(length)?;
        self.spend(length / 8)?;
        Ok(self.new_list((0..length).map(|step| (start + step as f64).into()).collect()))
    }

    fn is_instance(&self, value: Value, kind: Value) -> bool {
        let flavour = self.table(value).map(|table| table.flavour);
        match self.text(kind).unwrap_or_default() {
            "Object" => !is_primitive(value),
            "Function" => value.is_function(),
            "Array" => value.is(Tag::List),
            "Map" => flavour == Some(Flavour::Map),
            "Set" => flavour == Some(Flavour::Set),
            "Error" => flavour == Some(Flavour::Error),
            _ => flavour == Some(Flavour::Error) && self.entry(value, symbols::NAME) == Some(kind),
        }
    }
}

impl Realm<'_> {
    /// Applies any operator that evaluates both its operands.
    pub(crate) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        use BinaryOp::*;
        let joins = |value: Value| value.is_text() || !is_primitive(value);
        match op {
            _ if let Some(vector) = self.heap.of_vector(op, a, b) => Ok(vector),
            Multiply if let Some(vector) = self.heap.of_vector(op, b, a) => Ok(vector),
            Add if joins(a) || joins(b) => self.concatenate(&[a, b]),
            Equal | NotEqual | StrictEqual | StrictNotEqual | Less | LessOrEqual | Greater
            | GreaterOrEqual => self.heap.compare(op, a, b).map(Value::from),
            In => self.has(b, a).map(Value::from),
            Instanceof => Ok(self.heap.is_instance(a, b).into()),
            Range => self.heap.range(a, b),
            _ => self.heap.arithmetic(op, a, b),
        }
    }

    /// `key in container`.
    pub(crate) fn has(&mut self, container: Value, key: Value) -> Result<bool> {
        if let Some(table) = self.heap.table(container) {
            let is_record = table.flavour.is_record();
            let key = if is_record { self.member_key(key)? } else { self.heap.key(key)? };
            return Ok(self.heap.table(container).is_some_and(|table| table.get(key).is_some()));
        }
        if let Some(items) = self.heap.list(container) {
            let index = self.heap.to_number(key)?;
            return Ok(index.fract() == 0.0 && (0.0..items.len() as f64).contains(&index));
        }
        if container.as_node().is_some() {
            return Ok(self.get(container, key)? != Value::NULL);
        }
        Err(Failure::new(format!("`in` cannot look inside {}", container.noun())))
    }
}
