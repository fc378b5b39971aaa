//! One key of a trait or of an event's payload, and the check of a value against it.

use glam::DVec3;
use holoscript_syntax::{Diagnostic, Dimension, Quantity, Unit};
use smol_str::SmolStr;

use super::{Setting, Site, check_keys};
use crate::spelling::{near_misses, same_word, suggest};
use crate::{Color, Data, Map, Value, codes};

/// What a key takes.
#[derive(Clone, Debug)]
pub enum Type {
    /// `true` or `false`.
    Bool,
    /// A finite number.
    Number,
    /// A whole number.
    Integer,
    /// A string or a bare word.
    Text,
    /// `[x, y, z]` or `{ x, y, z }`.
    Vector,
    /// A CSS colour, or `[r, g, b]` from 0 to 1.
    Color,
    /// One of these words, bare or quoted, in any letter case.
    Choice(Vec<&'static str>),
    /// A list of one type.
    List(Box<Type>),
    /// A map with these keys.
    Record(Vec<Key>),
    /// The first of these that fits.
    Either(Box<[Type; 2]>),
    /// Anything.
    Any,
}

impl Type {
    /// `a number`, `one of "a", "b"` and so on.
    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Number => "a number".into(),
            Self::Integer => "a whole number".into(),
            Self::Text => "text".into(),
            Self::Vector => "[x, y, z]".into(),
            Self::Color => "a colour".into(),
            Self::Choice(choices) => format!("one of {}", choices.join(", ")),
            Self::List(element) => format!("a list, each {}", element.describe()),
            Self::Record(keys) => format!(
                "{{ {} }}",
                keys.iter().map(|key| &*key.name).collect::<Vec<_>>().join(", ")
            ),
            Self::Either(types) => format!("{} or {}", types[0].describe(), types[1].describe()),
            Self::Any => "any value".into(),
        }
    }
}

/// The declaration of a key. [`config!`](crate::config) makes one for each field of a struct.
#[derive(Clone, Debug)]
pub struct Key {
    /// Its name, in snake case.
    pub name: SmolStr,
    /// Other names for it.
    pub aliases: Vec<SmolStr>,
    /// What it does.
    pub doc: String,
    /// What it takes.
    pub kind: Type,
    /// Its value when it is not given. Null if there is none.
    pub default: Value,
    /// What its numbers measure.
    pub unit: Option<Dimension>,
    /// The least and the most that each of its numbers may be.
    pub range: Option<(f64, f64)>,
    /// Choices of other runtimes, each with the choice that stands in for it.
    pub stand_ins: Vec<(&'static str, &'static str)>,
    /// Other spellings of its choices.
    pub synonyms: Vec<(&'static str, &'static str)>,
    /// The blackboard without which it does nothing.
    pub needs: Option<&'static str>,
    /// It has no default, and must be given.
    pub is_required: bool,
    /// The two keys that `[least, most]` sets, if it can be given so.
    pub ends: Option<[&'static str; 2]>,
    /// Takes a number that was written with no unit to the base unit.
    pub bare: fn(f64) -> f64,
}

impl Key {
    /// A key of the type and the default of `default`.
    pub fn new<T: Setting>(name: &str, doc: &str, default: &T) -> Self {
        Self {
            name: name.trim_start_matches("r#").into(),
            aliases: Vec::new(),
            doc: doc.trim().to_owned(),
            kind: T::kind(),
            default: default.to_value(),
            unit: None,
            range: None,
            stand_ins: Vec::new(),
            synonyms: Vec::new(),
            needs: None,
            is_required: false,
            ends: None,
            bare: |number| number,
        }
    }

    /// Gives it another name.
    pub fn alias(mut self, name: &str) -> Self {
        self.aliases.push(name.into());
        self
    }

    /// Says what it measures. A literal with another unit of that kind is converted.
    pub fn unit(self, unit: Dimension) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Bounds each of its numbers, both ends included.
    pub fn range(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self { range: Some((least.into(), most.into())), ..self }
    }

    /// Accepts a choice of another runtime, with a warning that `instead` is what happens.
    pub fn stand_in(mut self, choices: &[&'static str], instead: &'static str) -> Self {
        self.stand_ins.extend(choices.iter().map(|&choice| (choice, instead)));
        self
    }

    /// Accepts other spellings of a choice.
    pub fn synonym(mut self, spellings: &[&'static str], choice: &'static str) -> Self {
        self.synonyms.extend(spellings.iter().map(|&spelling| (spelling, choice)));
        self
    }

    /// Warns if it is set where no hub writes `blackboard`.
    pub fn needs(self, blackboard: &'static str) -> Self {
        Self { needs: Some(blackboard), ..self }
    }

    /// Makes it an error to leave it out.
    pub fn required(self) -> Self {
        Self { is_required: true, default: Value::default(), ..self }
    }

    /// Lets it be given as `[least, most]`, which sets these two keys.
    pub fn ends(self, least: &'static str, most: &'static str) -> Self {
        Self { ends: Some([least, most]), ..self }
    }

    /// Says how a number with no unit is read, if that is not in the base unit.
    pub fn bare(self, bare: fn(f64) -> f64) -> Self {
        Self { bare, ..self }
    }

    /// Its name, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [&self.name].into_iter().chain(&self.aliases).map(SmolStr::as_str)
    }

    /// Its type, with its range and unit: `a number, 0 to 24`.
    pub fn describe(&self) -> String {
        let unit = self.unit.map_or("", Dimension::base_unit);
        match (self.range, unit) {
            (Some((least, most)), _) => {
                format!("{}, {least} to {most} {unit}", self.kind.describe()).trim_end().to_owned()
            }
            (None, "") => self.kind.describe(),
            (None, _) => format!("{}, in {unit}", self.kind.describe()),
        }
    }

    /// The value in its one form: numbers in base units, choices as declared, vectors as lists.
    /// `None` if it does not fit, which `site` is then told.
    pub fn check(&self, value: &Value, site: &mut Site) -> Option<Value> {
        self.check_as(&self.kind, value, site)
    }

    fn check_as(&self, kind: &Type, value: &Value, site: &mut Site) -> Option<Value> {
        let data = match (kind, &value.data) {
            (Type::Any, _) | (Type::Bool, Data::Bool(_)) | (Type::Text, Data::Text(_)) => {
                value.data.clone()
            }
            (Type::Number | Type::Integer, Data::Number(number)) => {
                self.check_number(kind, *number, value, site)?
            }
            (Type::Choice(choices), Data::Text(text) | Data::Source(text)) => {
                self.check_choice(choices, text, value, site)?
            }
            (Type::Color, _) if let Some(color) = Color::from_value(value) => color.to_value().data,
            (Type::Vector, _) if let Some(parts) = vector_parts(value, DVec3::ZERO) => {
                self.check_each(&Type::Number, &parts, site)?
            }
            (Type::List(element), Data::List(list)) => self.check_each(element, list, site)?,
            (Type::Record(keys), Data::Map(map)) => {
                let errors = site.errors();
                let checked = check_keys(
                    keys,
                    map,
                    (format_args!("`{}`", self.name), value.span),
                    &|_| false,
                    site,
                );
                (site.errors() == errors).then_some(Data::Map(checked))?
            }
            (Type::Either(types), _) => {
                let is_second = matches!(value.data, Data::List(_) | Data::Map(_));
                return self.check_as(&types[usize::from(is_second)], value, site);
            }
            _ => return site.refuse(self.wrong_type(kind, value)),
        };
        Some(Value { data, span: value.span })
    }

    fn check_each(&self, kind: &Type, values: &[Value], site: &mut Site) -> Option<Data> {
        let errors = site.errors();
        let checked = values
            .iter()
            .map(|value| self.check_as(kind, value, site).unwrap_or_default())
            .collect();
        (site.errors() == errors).then_some(Data::List(checked))
    }

    fn wrong_type(&self, kind: &Type, value: &Value) -> Diagnostic {
        let found = value
            .as_list()
            .map_or_else(|| value.noun().to_owned(), |list| format!("a list of {}", list.len()));
        let message = format!("`{}` takes {}, but this is {found}", self.name, kind.describe());
        let error = codes::WRONG_TYPE.at(value.span, message);
        let is_quoted = |text: &str| match kind {
            Type::Number | Type::Integer => text.parse::<f64>().is_ok_and(f64::is_finite),
            Type::Bool => matches!(text, "true" | "false"),
            _ => false,
        };
        match (&value.data, &self.default.data) {
            (Data::Text(text), _) if is_quoted(text) => {
                error.help("remove the quotes").fix("remove the quotes", value.span, &**text)
            }
            (_, Data::Null) => error.help(format!("write {}", self.describe())),
            _ => error.help(format!("for example, its default: `{}: {}`", self.name, self.default)),
        }
    }

    fn check_number(
        &self,
        kind: &Type,
        written: Quantity,
        value: &Value,
        site: &mut Site,
    ) -> Option<Data> {
        let name = &self.name;
        let Some(number) = written.in_base_unit(self.unit) else {
            let found = match written.unit {
                Unit::Known(dimension) => dimension.noun(),
                Unit::M => "in metres or minutes",
                _ => "in a unit that is not known",
            };
            let wanted = self.unit.map_or("a number with no unit", Dimension::noun);
            let error = codes::WRONG_TYPE
                .at(value.span, format!("`{name}` takes {wanted}, but this is {found}"));
            return site.refuse(error.help(format!("write {}", self.describe())));
        };
        let number = if written.unit == Unit::Bare { (self.bare)(number) } else { number };
        if matches!(kind, Type::Integer) && number.fract() != 0.0 {
            let error = codes::WRONG_TYPE
                .at(value.span, format!("`{name}` takes a whole number, not {number}"));
            return site.refuse(error.help("round it"));
        }
        let (least, most) = self.range.unwrap_or((f64::MIN, f64::MAX));
        if !(least..=most).contains(&number) {
            let error = codes::OUT_OF_RANGE
                .at(value.span, format!("{number} is out of range for `{name}`"));
            return site.refuse(error.help(format!("write {}", self.describe())));
        }
        Some(Data::Number(Quantity {
            value: number,
            unit: self.unit.map_or(Unit::Bare, Unit::Known),
        }))
    }

    fn check_choice(
        &self,
        choices: &[&'static str],
        text: &str,
        value: &Value,
        site: &mut Site,
    ) -> Option<Data> {
        let meant = |pairs: &[(&str, &'static str)]| {
            pairs.iter().find(|pair| same_word(pair.0, text)).map(|pair| pair.1)
        };
        if let Some(choice) = choices
            .iter()
            .copied()
            .find(|choice| same_word(choice, text))
            .or_else(|| meant(&self.synonyms))
        {
            return Some(Data::Text(choice.into()));
        }
        let (name, all) = (&self.name, format!("this runtime has {}", choices.join(", ")));
        if let Some(instead) = meant(&self.stand_ins) {
            let message = format!(
                "`{name}: \"{text}\"` belongs to another runtime, so \"{instead}\" is used instead"
            );
            site.diagnostics.push(codes::FOREIGN_CHOICE.at(value.span, message).help(all));
            return Some(Data::Text(instead.into()));
        }
        let others = self.synonyms.iter().chain(&self.stand_ins).map(|pair| pair.0);
        let known = choices.iter().copied().chain(others);
        let error = codes::UNKNOWN_CHOICE
            .at(value.span, format!("`{name}` has no choice \"{text}\""))
            .help(all);
        site.refuse(suggest(
            error,
            value.span,
            site.written(value.span),
            &near_misses(&text.to_lowercase(), known),
        ))
    }
}

/// The three parts of `[x, y, z]`, `[x, y]` or `{ x, y, z }`. One that is left out is `fallback`'s.
pub(crate) fn vector_parts(value: &Value, fallback: DVec3) -> Option<[Value; 3]> {
    let part = |axis: usize, given: Option<&Value>| {
        given.cloned().unwrap_or_else(|| Value { span: value.span, ..fallback[axis].into() })
    };
    let is_axes =
        |map: &Map| map.iter().all(|(key, _)| matches!(&**key, "x" | "y" | "z" | "X" | "Y" | "Z"));
    match &value.data {
        Data::List(list) if matches!(list.len(), 2 | 3) => {
            Some([0, 1, 2].map(|axis| part(axis, list.get(axis))))
        }
        Data::Map(map) if is_axes(map) => {
            Some([0, 1, 2].map(|axis| part(axis, map.find(["x", "y", "z"][axis]))))
        }
        _ => None,
    }
}
