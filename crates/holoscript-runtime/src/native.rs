//! The interface of traits that are written in Rust.

use std::any::Any;
use std::cell::RefCell;
use std::hash::Hasher;
use std::rc::Rc;

use holoscript_scene::{Config, Map, NodeId, TraitSchema, Value};

use crate::{Context, Event, Stage, Surface};

/// A simulated trait. One value of the type lives on each node that has it.
pub trait Trait: Sized + 'static {
    /// Its keys.
    type Config: Config;

    /// Whether [`update`](Self::update) has anything to do. If not, it costs nothing in a tick.
    const UPDATES: bool = true;

    /// Its one declaration.
    fn schema() -> TraitSchema;

    /// The surface that it will add on a node, which answers `surface_at` for whatever attaches before it.
    fn foreseen_surface(_stage: &Stage, _node: NodeId) -> Option<Rc<RefCell<dyn Surface>>> {
        None
    }

    /// Called once, in the order of the schedule. An error is shown to the world's author.
    fn attach(config: Self::Config, cx: &mut Context) -> Result<Self, String>;

    /// Called in every tick.
    fn update(&mut self, _cx: &mut Context) {}

    /// Work that needs nothing but itself. It is done after `update`, beside the jobs of the other
    /// traits of this priority, on whichever thread is free.
    fn job(&mut self) -> Option<&mut dyn Job> {
        None
    }

    /// Called for each event that its schema obeys, with the data checked, and for each that it has
    /// asked for with [`Context::listen`]. An error is shown to the world's author.
    fn event(&mut self, _event: &Event, _cx: &mut Context) -> Result<(), String> {
        Ok(())
    }

    /// Called once, in the reverse order of the schedule.
    fn detach(&mut self, _cx: &mut Context) {}

    /// A property that it adds to its node, such as `velocity`.
    fn get(&self, _property: &str) -> Option<Value> {
        None
    }

    /// Sets such a property. `None` if it has none of that name.
    fn set(&mut self, _property: &str, _value: &Value) -> Option<Result<(), String>> {
        None
    }

    /// What the report says of it: a JSON object.
    fn summary(&self) -> serde_json::Value {
        serde_json::Map::new().into()
    }

    /// Feeds all that it simulates to the digest of the world.
    fn digest(&self, _hasher: &mut dyn Hasher) {}
}

/// See [`Trait::job`].
pub trait Job: Send {
    /// Advances by `dt` seconds.
    fn run(&mut self, dt: f64);
}

/// Something that the traits of one world share, such as its physics. See [`Context::resource`].
pub trait Resource: Any {
    /// It is updated after the traits of this priority.
    fn priority(&self) -> i32;

    /// Called in every tick, with the world's root as the node.
    fn update(&mut self, cx: &mut Context);
}

/// A [`Trait`] whose type is forgotten.
pub(crate) trait Instance: Any {
    fn updates(&self) -> bool;
    fn update(&mut self, cx: &mut Context);
    fn job(&mut self) -> Option<&mut dyn Job>;
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<(), String>;
    fn detach(&mut self, cx: &mut Context);
    fn get(&self, property: &str) -> Option<Value>;
    fn set(&mut self, property: &str, value: &Value) -> Option<Result<(), String>>;
    fn summary(&self) -> serde_json::Value;
    fn digest(&self, hasher: &mut dyn Hasher);
}

pub(crate) type SharedSurface = Rc<RefCell<dyn Surface>>;
type Attached = Result<Box<dyn Instance>, String>;

/// The functions of a [`Trait`] that need no value of it.
#[derive(Clone, Copy)]
pub(crate) struct Maker {
    pub(crate) foreseen_surface: fn(&Stage, NodeId) -> Option<SharedSurface>,
    pub(crate) attach: fn(&Map, &mut Context) -> Attached,
}

impl Maker {
    pub(crate) fn of<T: Trait>() -> Self {
        Self {
            foreseen_surface: T::foreseen_surface,
            attach: |keys, cx| Ok(Box::new(T::attach(T::Config::from_keys(keys), cx)?)),
        }
    }
}

impl<T: Trait> Instance for T {
    fn updates(&self) -> bool {
        T::UPDATES
    }

    fn update(&mut self, cx: &mut Context) {
        Trait::update(self, cx);
    }

    fn job(&mut self) -> Option<&mut dyn Job> {
        Trait::job(self)
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<(), String> {
        Trait::event(self, event, cx)
    }

    fn detach(&mut self, cx: &mut Context) {
        Trait::detach(self, cx);
    }

    fn get(&self, property: &str) -> Option<Value> {
        Trait::get(self, property)
    }

    fn set(&mut self, property: &str, value: &Value) -> Option<Result<(), String>> {
        Trait::set(self, property, value)
    }

    fn summary(&self) -> serde_json::Value {
        Trait::summary(self)
    }

    fn digest(&self, hasher: &mut dyn Hasher) {
        Trait::digest(self, hasher);
    }
}
