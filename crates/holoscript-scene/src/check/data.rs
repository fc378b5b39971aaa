//! Expressions as data: literals, the constants that they fold to, and blocks that are only kept.

use holoscript_syntax::ast::{
    BinaryOp, Block, Expr, ExprKind, Item, ItemKind, LinkKind, Name, Property, UnaryOp,
};
use holoscript_syntax::{Diagnostic, Dimension, Quantity, Source, Span, Unit};
use smol_str::{SmolStr, format_smolstr};

use crate::{Data, DataBlock, Entry, Map, OrderedMap, Value, codes, snake_case};

/// The longest text that `+` folds to. Constants that double one another must not fill the memory.
const LONGEST_FOLD: usize = 1 << 16;

/// What the variable of a name is in a key.
type Constants<'a> = dyn Fn(&str) -> Option<Data> + Sync + 'a;

/// Reads the values of one file.
pub(super) struct Reader<'a> {
    pub(super) source: &'a Source,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The variables in scope, each under its name, the innermost last. One that does not fold is its name
    /// as [`Data::Source`].
    pub(super) constants: OrderedMap<SmolStr, Vec<Data>>,
    /// Those from outside what it reads, such as imported ones.
    outer: &'a Constants<'a>,
    /// A bare word is a variable here, not a choice.
    pub(super) is_in_code: bool,
    /// The same, inside a handler or a function.
    pub(super) is_in_routine: bool,
    /// If they are wanted, the expressions that did not fold.
    pub(super) formulas: Option<OrderedMap<Span, Expr>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a Source, outer: &'a Constants<'a>) -> Self {
        Self {
            source,
            outer,
            diagnostics: Vec::new(),
            constants: OrderedMap::default(),
            is_in_code: false,
            is_in_routine: false,
            formulas: None,
        }
    }

    pub(super) fn constant(&self, name: &str) -> Option<Data> {
        self.constants.get(name).and_then(|all| all.last().cloned()).or_else(|| (self.outer)(name))
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        &self.source.text()[self.source.range(span)]
    }

    /// Source text that is the same however the file is indented and its lines are ended.
    pub(super) fn verbatim(&self, span: Span) -> SmolStr {
        let text = self.text(span);
        if text.contains('\n') {
            text.lines().map(str::trim).collect::<Vec<_>>().join("\n").into()
        } else {
            text.into()
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let data = match &expr.kind {
            ExprKind::List(elements) => {
                Some(Data::List(elements.iter().map(|element| self.value(element)).collect()))
            }
            ExprKind::Parentheses(elements) if elements.len() > 1 => {
                Some(Data::List(elements.iter().map(|element| self.value(element)).collect()))
            }
            ExprKind::Body(body) => self.map(&body.items).map(Data::Map),
            ExprKind::Name(word) if !self.is_in_code => {
                self.fold(expr).or_else(|| Some(Data::Text(word.clone())))
            }
            _ => self.fold(expr),
        };
        let data = data.unwrap_or_else(|| Data::Source(self.verbatim(expr.span)));
        if let (Data::Source(_), Some(formulas)) = (&data, &mut self.formulas) {
            formulas.entry(expr.span).or_insert_with(|| expr.clone());
        }
        Value { data, span: expr.span }
    }

    /// Items that are all `key: value` or `key { }`, as a map.
    pub(super) fn map(&mut self, items: &[Item]) -> Option<Map> {
        if !is_map(items) {
            return None;
        }
        let mut map = Map::with_room(items.len());
        for item in items {
            self.entry(&mut map, item);
        }
        Some(map)
    }

    /// Adds an item to a map, and says whether it was one that a map can hold.
    pub(super) fn entry(&mut self, map: &mut Map, item: &Item) -> bool {
        let (key, value) = match &item.kind {
            ItemKind::Property(Property { key, value }) => (key, self.value(value)),
            ItemKind::Block(block) if block.header.is_empty() => {
                let span = block.body.span;
                let data = self
                    .map(&block.body.items)
                    .map_or_else(|| Data::Source(self.verbatim(span)), Data::Map);
                (&block.kind, Value { data, span })
            }
            kind => return matches!(kind, ItemKind::Error),
        };
        self.insert(map, key, value);
        true
    }

    pub(super) fn insert(&mut self, map: &mut Map, key: &Name, value: Value) {
        if let Some(first) = map.insert(key.text.clone(), Entry { key_span: key.span, value }) {
            let warning = codes::DUPLICATE.at(key.span, format!("`{}` is given twice", key.text));
            self.diagnostics.push(
                warning.related(first.key_span, "first here").help("remove one: the later wins"),
            );
        }
    }

    /// The value of an expression of literals and constants.
    pub(super) fn fold(&self, expr: &Expr) -> Option<Data> {
        Some(match &expr.kind {
            ExprKind::Null => Data::Null,
            ExprKind::Bool(truth) => Data::Bool(*truth),
            ExprKind::Number(number) => Data::Number(*number),
            ExprKind::String(text) | ExprKind::Color(text) => Data::Text(text.clone()),
            // In code, a local may hide it.
            ExprKind::Name(_) if self.is_in_routine => return None,
            ExprKind::Name(name) => self.constant(name)?,
            ExprKind::List(parts) if parts.len() == 3 => {
                let number = |part: &Expr| {
                    Some(Value { data: self.fold(part)?, span: part.span })
                        .filter(|part| part.as_number().is_some())
                };
                Data::List(parts.iter().map(number).collect::<Option<_>>()?)
            }
            ExprKind::Parentheses(inner) if inner.len() == 1 => self.fold(&inner[0])?,
            ExprKind::Unary(operator @ (UnaryOp::Negate | UnaryOp::Plus), operand) => {
                let sign = if *operator == UnaryOp::Negate { -1.0 } else { 1.0 };
                arithmetic(
                    Data::Number(Quantity::bare(sign)),
                    BinaryOp::Multiply,
                    self.fold(operand)?,
                )?
            }
            ExprKind::Binary(first, rest) => {
                rest.iter().try_fold(self.fold(first)?, |left, (operator, right)| {
                    arithmetic(left, *operator, self.fold(right)?)
                })?
            }
            ExprKind::Template(pieces) => {
                pieces.iter().try_fold(Data::Text("".into()), |text, piece| {
                    arithmetic(text, BinaryOp::Add, self.fold(piece)?)
                })?
            }
            ExprKind::Chain(head, links) => match (&head.kind, &links[..]) {
                (ExprKind::Name(name), [link])
                    if name == "Math"
                        && matches!(&link.kind, LinkKind::Member(m) if m.text == "PI") =>
                {
                    Data::Number(Quantity::bare(std::f64::consts::PI))
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    pub(super) fn block(&mut self, block: &Block) -> DataBlock {
        let header = self.verbatim(Span::new(block.kind.span.end, block.body.span.start));
        let header = header.split_whitespace().collect::<Vec<_>>().join(" ").into();
        let mut data =
            DataBlock { kind: snake_case(&block.kind.text), header, ..DataBlock::default() };
        for item in block.body.items.iter() {
            match &item.kind {
                ItemKind::Block(inner) => data.blocks.push(self.block(inner)),
                _ if self.entry(&mut data.properties, item) => {}
                _ => data.source.push(self.verbatim(item.span)),
            }
        }
        data
    }
}

pub(super) fn is_map(items: &[Item]) -> bool {
    items.iter().all(|item| match &item.kind {
        ItemKind::Block(block) => block.header.is_empty(),
        kind => matches!(kind, ItemKind::Property(_) | ItemKind::Error),
    })
}

/// Vectors add and subtract, and can be multiplied or divided by a number.
fn of_vectors(left: &Data, operator: BinaryOp, right: &Data) -> Option<Data> {
    use BinaryOp::*;
    let vector = match (left, operator, right) {
        (Data::List(vector), Add | Subtract, Data::List(other)) if other.len() == 3 => vector,
        (Data::List(vector), Multiply | Divide, Data::Number(_))
        | (Data::Number(_), Multiply, Data::List(vector)) => vector,
        _ => return None,
    };
    let part = |data: &Data, axis: usize| {
        let part = if let Data::List(parts) = data { &parts[axis].data } else { data };
        matches!(part, Data::Number(_)).then(|| part.clone())
    };
    let parts = (0..).zip(vector.as_array::<3>()?).map(|(axis, own)| {
        Some(Value {
            data: arithmetic(part(left, axis)?, operator, part(right, axis)?)?,
            span: own.span,
        })
    });
    Some(Data::List(parts.collect::<Option<_>>()?))
}

/// `2m` is metres beside a length, and minutes beside a time.
fn beside(number: Quantity, other: Unit) -> Quantity {
    match (number.unit, other) {
        (Unit::M, Unit::Known(dimension))
            if let Some(value) = number.in_base_unit(Some(dimension)) =>
        {
            Quantity { value, unit: other }
        }
        _ => number,
    }
}

/// A unit survives being added to its like and being scaled, and cancels against its like. Anything else is left unfolded.
fn arithmetic(left: Data, operator: BinaryOp, right: Data) -> Option<Data> {
    if let Some(vector) = of_vectors(&left, operator, &right) {
        return Some(vector);
    }
    let shown = |data: &Data| match data {
        Data::Text(text) => Some(text.clone()),
        Data::Number(number) => Some(format_smolstr!("{}", number.value)),
        _ => None,
    };
    let (Data::Number(a), Data::Number(b)) = (&left, &right) else {
        let (left, right) = (shown(&left)?, shown(&right)?);
        return (operator == BinaryOp::Add && left.len() + right.len() <= LONGEST_FOLD)
            .then(|| Data::Text(format_smolstr!("{left}{right}")));
    };
    let (a, b) = match operator {
        BinaryOp::Add | BinaryOp::Subtract => (beside(*a, b.unit), beside(*b, a.unit)),
        _ => (*a, *b),
    };
    let is_length = |unit| matches!(unit, Unit::M | Unit::Known(Dimension::Length));
    let unit = match (a.unit, operator, b.unit) {
        (unit, BinaryOp::Divide, other) if unit == other || is_length(unit) && is_length(other) => {
            Unit::Bare
        }
        (unit, BinaryOp::Multiply, Unit::Known(Dimension::Ratio))
        | (Unit::Known(Dimension::Ratio), BinaryOp::Multiply, unit)
            if unit != Unit::Bare =>
        {
            unit
        }
        (unit, _, Unit::Bare)
        | (Unit::Bare, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, unit) => unit,
        (unit, BinaryOp::Add | BinaryOp::Subtract, other) if unit == other => unit,
        _ => return None,
    };
    let value = match operator {
        BinaryOp::Add => a.value + b.value,
        BinaryOp::Subtract => a.value - b.value,
        BinaryOp::Multiply => a.value * b.value,
        BinaryOp::Divide => a.value / b.value,
        BinaryOp::Remainder => a.value % b.value,
        BinaryOp::Power => libm::pow(a.value, b.value),
        _ => return None,
    };
    value.is_finite().then_some(Data::Number(Quantity { value, unit }))
}
