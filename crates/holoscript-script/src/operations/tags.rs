//! What JSON has no form for is saved as a map of one key, its tag: `{"(s)": 2}`, `{"(set)": [1]}`.

use holoscript_syntax::{Dimension, Quantity, Unit};

use crate::heap::Flavour;
use crate::{Heap, Value};

pub(super) const SET: &str = "(set)";
pub(super) const MAP: &str = "(map)";
const UNITS: [(&str, Unit); 3] = [
    ("(s)", Unit::Known(Dimension::Time)),
    ("(deg)", Unit::Known(Dimension::Angle)),
    ("(m)", Unit::M),
];

/// The tag and the number of a quantity whose unit matters to code.
pub fn of_quantity(quantity: Quantity) -> Option<(&'static str, f64)> {
    UNITS.iter().find(|unit| unit.1 == quantity.unit).map(|unit| (unit.0, quantity.value))
}

impl Heap {
    /// What `{ tag: content }` stands for, if that is a tag.
    pub fn untag(&mut self, tag: &str, content: Value) -> Option<Value> {
        let flavour = match tag {
            SET => Flavour::Set,
            MAP => Flavour::Map,
            _ => {
                let unit = UNITS.iter().find(|unit| unit.0 == tag)?.1;
                return Some(self.new_quantity(Quantity { value: self.number(content)?, unit }));
            }
        };
        let items = self.list(content)?.to_vec();
        let table = self.new_table(flavour, items.len());
        // This is the host's work, which no call pays for.
        let fuel = self.fuel.replace(i64::MAX);
        for item in items {
            let [key, value] = match self.list(item) {
                Some(&[key, value]) if flavour == Flavour::Map => [key, value],
                _ => [item; 2],
            };
            self.key(key).and_then(|key| self.insert(table, key, value)).ok();
        }
        self.fuel.set(fuel);
        Some(table)
    }
}
