//! Deep copies.

use foldhash::HashMap;

use crate::{Heap, Host, Result, Value};

/// The copies that have been made, and those of them that are still empty.
#[derive(Default)]
struct Copies {
    made: HashMap<Value, Value>,
    unfilled: Vec<(Value, Value)>,
    /// Whether anything was met twice.
    is_tangled: bool,
}

impl Copies {
    fn of(&mut self, heap: &mut Heap, value: Value) -> Result<Value> {
        heap.spend(1)?;
        let copy = match (heap.list(value), heap.table(value)) {
            (None, None) => return Ok(value),
            _ if let Some(&copy) = self.made.get(&value) => {
                self.is_tangled = true;
                return Ok(copy);
            }
            (_, Some(table)) => heap.new_table(table.flavour, 0),
            _ => heap.new_list(Vec::new()),
        };
        self.made.insert(value, copy);
        self.unfilled.push((value, copy));
        Ok(copy)
    }
}

impl Heap {
    /// A copy that shares no list or map with the original, and has the same cycles.
    pub(crate) fn deep_copy(&mut self, value: Value) -> Result<Value> {
        self.copy(value, &mut Copies::default())
    }

    /// A deep copy, for which the running call also pays what [`Heap::to_json`] will cost. That is far
    /// more for a value that holds the same parts many times over.
    pub fn snapshot(&mut self, value: Value, host: &dyn Host) -> Result<Value> {
        let mut copies = Copies::default();
        let copy = self.copy(value, &mut copies)?;
        if copies.is_tangled {
            self.to_json(copy, host)?;
        }
        Ok(copy)
    }

    fn copy(&mut self, value: Value, copies: &mut Copies) -> Result<Value> {
        let whole = copies.of(self, value)?;
        while let Some((original, copy)) = copies.unfilled.pop() {
            for item in self.list(original).unwrap_or_default().to_vec() {
                let item = copies.of(self, item)?;
                self.push(copy, item)?;
            }
            let entries: Vec<_> =
                self.table(original).into_iter().flat_map(|table| table.iter()).collect();
            for (key, item) in entries {
                let (key, item) = (copies.of(self, key)?, copies.of(self, item)?);
                self.insert(copy, key, item)?;
            }
        }
        Ok(whole)
    }
}
