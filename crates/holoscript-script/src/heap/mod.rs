//! Where strings, lists, maps and closures live, and the meter of the work done on them.

mod collect;
mod copy;
mod list;
mod table;
mod text;

use std::cell::{Cell, RefCell};

use foldhash::HashSet;
use hashbrown::HashTable;
use holoscript_syntax::{Dimension, Quantity, Unit};

use self::collect::Arena;
pub(crate) use self::list::List;
pub(crate) use self::table::{Entry, Flavour, Table};
use self::text::Text;
pub(crate) use self::text::symbols;
use crate::limits::{MAX_STEPS, MAX_VALUE_BYTES};
use crate::value::Tag;
use crate::{Channel, Context, Failure, Node, Result, Value};

/// The bytes that are allocated between two collections, at least.
const MIN_COLLECTION: usize = 1 << 20;

/// The bytes that can be copied or searched in one step.
const BYTES_PER_STEP: usize = 64;

/// The values of one [`Machine`](crate::Machine).
pub struct Heap {
    texts: Arena<Text>,
    lists: Arena<List>,
    tables: Arena<Table>,
    pub(crate) closures: Arena<Closure>,
    pub(crate) cells: Arena<Cell<Value>>,
    /// Arithmetic makes these, also while the maps of many nodes are in hand.
    quantities: RefCell<Arena<Option<Quantity>>>,
    pub(crate) failures: Arena<Option<Failure>>,
    symbols: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    pinned: HashSet<Value>,
    bytes: Cell<usize>,
    next_collection: usize,
    /// The steps that the running call has left.
    pub(crate) fuel: Cell<i64>,
}

#[derive(Default)]
pub(crate) struct Closure {
    pub function: u32,
    /// The cells of the variables that it uses.
    pub captures: Box<[Value]>,
    pub context: Context,
}

/// Refuses a string, list or map of this many bytes if that is over the limit.
pub(crate) fn check_size(noun: &str, bytes: usize) -> Result<()> {
    if bytes <= MAX_VALUE_BYTES {
        return Ok(());
    }
    Err(Failure::limit(format!("this {noun} would take over {} MB", MAX_VALUE_BYTES >> 20)))
}

pub(crate) fn check_length(elements: usize) -> Result<()> {
    check_size("list", elements.saturating_mul(size_of::<Value>()))
}

impl Heap {
    pub(crate) fn new() -> Self {
        let mut heap = Self {
            texts: Arena::default(),
            lists: Arena::default(),
            tables: Arena::default(),
            closures: Arena::default(),
            cells: Arena::default(),
            quantities: RefCell::default(),
            failures: Arena::default(),
            symbols: HashTable::new(),
            hasher: foldhash::fast::RandomState::default(),
            pinned: HashSet::default(),
            bytes: Cell::new(0),
            next_collection: MIN_COLLECTION,
            fuel: Cell::new(MAX_STEPS),
        };
        for name in symbols::NAMES {
            heap.constant(name);
        }
        heap
    }

    /// About how many bytes the values take, those that await collection included.
    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Charges the running call for `steps` of work.
    #[inline(always)]
    pub fn spend(&self, steps: usize) -> Result<()> {
        self.fuel.set(self.fuel.get() - steps as i64);
        if self.fuel.get() >= 0 { Ok(()) } else { Err(out_of_steps()) }
    }

    /// Gives the steps of a whole call to work that the host does between calls.
    pub fn refuel(&self) {
        self.fuel.set(MAX_STEPS);
    }

    /// Charges for copying or searching that many bytes.
    pub(crate) fn spend_bytes(&self, bytes: usize) -> Result<()> {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    /// Counts an allocation. If it uses up the steps, the next charge fails.
    #[inline]
    fn account(&self, bytes: usize) {
        self.bytes.update(|total| total + bytes);
        self.fuel.update(|left| left - (2 + bytes / BYTES_PER_STEP) as i64);
    }

    /// Keeps a value for as long as the heap lasts.
    pub(crate) fn pin(&mut self, value: Value) -> Value {
        if value.as_float().is_none() {
            self.pinned.insert(value);
        }
        value
    }

    /// An interned string that is never freed.
    pub fn constant(&mut self, text: &str) -> Value {
        let symbol = self.symbol(text);
        self.pin(symbol)
    }

    /// Makes a number that keeps its unit if anything could later depend on it: a time, for a timer,
    /// or an angle, for `Math.sin`.
    pub fn new_quantity(&self, quantity: Quantity) -> Value {
        if !matches!(quantity.unit, Unit::M | Unit::Known(Dimension::Time | Dimension::Angle)) {
            return quantity.value.into();
        }
        self.account(size_of::<Quantity>());
        Value::tagged(Tag::Quantity, self.quantities.borrow_mut().add(Some(quantity)))
    }

    /// A number, with its unit.
    #[inline]
    pub fn quantity(&self, value: Value) -> Option<Quantity> {
        match value.as_float() {
            Some(number) => Some(Quantity::bare(number)),
            None => value.index(Tag::Quantity).and_then(|index| self.quantities.borrow()[index]),
        }
    }

    /// A number, in its base unit.
    #[inline]
    pub fn number(&self, value: Value) -> Option<f64> {
        self.quantity(value).map(|quantity| quantity.value)
    }

    /// Makes a list.
    pub fn new_list(&mut self, items: Vec<Value>) -> Value {
        let list = List::new(items);
        self.account(size_of::<List>() + list.bytes());
        Value::tagged(Tag::List, self.lists.add(list))
    }

    /// Makes a list of three numbers. Setting one of them also sets it in `source`.
    pub fn new_vector(&mut self, vector: [f64; 3], source: Option<(Node, Channel)>) -> Value {
        let value = self.new_list(vector.map(Value::from).into());
        if let Some(list) = self.list_mut(value) {
            list.source = source;
        }
        value
    }

    /// The elements of a list.
    #[inline]
    pub fn list(&self, value: Value) -> Option<&[Value]> {
        Some(&self.lists[value.index(Tag::List)?])
    }

    /// For changes that do not make the list longer.
    #[inline]
    pub(crate) fn list_mut(&mut self, value: Value) -> Option<&mut List> {
        Some(&mut self.lists[value.index(Tag::List)?])
    }

    /// Makes a change that adds up to `added` elements to a list.
    #[inline]
    pub(crate) fn grow<T: Default>(
        &mut self,
        value: Value,
        added: usize,
        change: impl FnOnce(&mut List) -> T,
    ) -> Result<T> {
        let Some(list) = self.list_mut(value) else { return Ok(T::default()) };
        check_length(list.len().saturating_add(added))?;
        let before = list.bytes();
        let outcome = change(list);
        let grown = list.bytes() - before;
        if grown > 0 {
            self.account(grown);
        }
        Ok(outcome)
    }

    pub(crate) fn push(&mut self, list: Value, value: Value) -> Result<()> {
        self.grow(list, 1, |list| list.push(value))
    }

    /// Makes an empty map with room for `capacity` entries.
    pub fn new_map(&mut self, capacity: usize) -> Value {
        self.new_table(Flavour::Record, capacity)
    }

    /// Makes an empty map in which code also finds a key such as `wind_speed` as `windSpeed`.
    pub fn new_lenient_map(&mut self, capacity: usize) -> Value {
        self.new_table(Flavour::Lenient, capacity)
    }

    pub(crate) fn new_table(&mut self, flavour: Flavour, capacity: usize) -> Value {
        let table = Table::new(flavour, capacity);
        self.account(size_of::<Table>() + table.bytes());
        Value::tagged(Tag::Table, self.tables.add(table))
    }

    /// Makes what `new Error(message)` gives.
    pub(crate) fn new_error(&mut self, name: &str, message: Value) -> Result<Value> {
        let (error, name) = (self.new_table(Flavour::Error, 2), self.symbol(name));
        self.insert(error, symbols::NAME, name)?;
        self.insert(error, symbols::MESSAGE, message)?;
        Ok(error)
    }

    #[inline(always)]
    pub(crate) fn table(&self, value: Value) -> Option<&Table> {
        Some(&self.tables[value.index(Tag::Table)?])
    }

    /// For changes that add no entry.
    #[inline(always)]
    pub(crate) fn table_mut(&mut self, value: Value) -> Option<&mut Table> {
        Some(&mut self.tables[value.index(Tag::Table)?])
    }

    #[inline]
    pub(crate) fn record(&self, value: Value) -> Option<&Table> {
        self.table(value).filter(|table| table.flavour.is_record())
    }

    /// The keys and values of a map, in the order in which they were added.
    pub fn entries(&self, map: Value) -> Option<impl Iterator<Item = (Value, Value)>> {
        self.record(map).map(Table::iter)
    }

    /// The entry of a map under a key from [`Heap::symbol`].
    pub fn entry(&self, map: Value, key: Value) -> Option<Value> {
        self.record(map)?.get(key)
    }

    /// Sets the entry of a map under a key from [`Heap::symbol`].
    pub fn insert(&mut self, map: Value, key: Value, value: Value) -> Result<()> {
        let Some(table) = self.table_mut(map) else {
            return Err(Failure::new(format!("{} has no entries to set", map.noun())));
        };
        let before = table.bytes();
        table.insert(key, value);
        let (grown, entries) = (table.bytes().saturating_sub(before), table.len());
        if grown > 0 {
            self.account(grown);
        }
        check_size("map", entries * size_of::<(Value, Value)>())
    }

    /// Takes an entry out of a map.
    pub fn remove(&mut self, map: Value, key: Value) {
        self.table_mut(map).map(|table| table.remove(key));
    }

    /// The one form that all values equal to `value` take as the key of a `Map`.
    pub(crate) fn key(&mut self, value: Value) -> Result<Value> {
        if let Some(number) = self.number(value) {
            return Ok((number + 0.0).into());
        }
        let Some(text) = self.text(value).filter(|_| value.is(Tag::Text)) else { return Ok(value) };
        self.spend_bytes(2 * text.len())?;
        let text = text.to_owned();
        Ok(self.symbol(&text))
    }

    pub(crate) fn new_closure(&mut self, closure: Closure) -> Value {
        self.account(size_of::<Closure>() + size_of_val(&*closure.captures));
        Value::tagged(Tag::Closure, self.closures.add(closure))
    }

    pub(crate) fn new_cell(&mut self, value: Value) -> Value {
        self.account(size_of::<Value>());
        Value::tagged(Tag::Cell, self.cells.add(value.into()))
    }

    pub(crate) fn new_failure(&mut self, failure: Failure) -> Value {
        self.account(256 + failure.message().len());
        Value::tagged(Tag::Failure, self.failures.add(Some(failure)))
    }
}

#[cold]
fn out_of_steps() -> Failure {
    Failure::limit("this call has taken over 10,000,000 steps")
        .help("look for a loop that never ends, or spread the work over several ticks")
}
