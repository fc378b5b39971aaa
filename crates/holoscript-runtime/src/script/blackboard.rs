//! Blackboards as code sees them, and those of the hubs that a world defines.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use holoscript_scene::glam::DVec3;
use holoscript_scene::{self as scene, Data, NodeId, TraitSchema, Type};
use holoscript_script::{Failure, Heap, Result, Value};

use super::convert::{import, import_event, import_lenient};
use super::link::Source;
use super::members::Loan;
use crate::Board;
use crate::board::fields;
use crate::simulation::Simulation;

/// The fields of a hub that is written in HoloScript.
struct Fields(Vec<scene::Value>);

impl Board for Fields {
    /// Only its hub's schema knows it.
    fn name() -> &'static str {
        ""
    }

    fn field(&self, index: usize, _: Option<DVec3>) -> scene::Value {
        self.0.get(index).cloned().unwrap_or_default()
    }
}

/// A number or a boolean that a field has throughout a scope, until any blackboard changes.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    scope: NodeId,
    revision: u64,
    value: Value,
}

impl Simulation {
    /// Gives a node's scope the blackboard of a hub, at its defaults.
    pub(super) fn open_blackboard(&mut self, node: NodeId, schema: &TraitSchema) {
        let Some(board) = &schema.writes else { return };
        let fields = Fields(board.fields.iter().map(|field| field.default.clone()).collect());
        let scope = self.stage.scene.node(node).scope;
        self.stage.boards.write(
            &self.stage.scene,
            scope,
            &board.name,
            Some(Rc::new(RefCell::new(fields))),
        );
    }

    /// The value of a slot that is known to be the same throughout the node's scope.
    #[inline]
    pub(super) fn last_reading(&self, node: NodeId, slot: u32) -> Option<Value> {
        let reading = self.scripts.library.slots[slot as usize].reading?;
        let is_current = reading.revision == self.stage.boards.revision;
        (is_current && reading.scope == self.stage.scene.node(node).scope).then_some(reading.value)
    }

    /// Reads a [`Source::Board`] at a node's own place.
    pub(super) fn read_board(&mut self, heap: &mut Heap, node: NodeId, slot: u32) -> Result<Value> {
        let (stage, library) = (&mut self.stage, &mut self.scripts.library);
        let Some((Source::Board { name, field, is_writer }, entry)) =
            library.slots.get_index_mut(slot as usize)
        else {
            return Ok(Value::NULL);
        };
        let scope = stage.scene.node(node).scope;
        let link = library.links.entry(scope).or_default().entry(slot);
        let link =
            link.or_insert_with(|| stage.boards.link(&stage.scene, node, name)).borrow().clone();
        let position = link
            .as_ref()
            .filter(|board| !board.borrow().is_uniform())
            .map(|_| stage.pose(node).position);
        let Some(index) = *field else {
            heap.spend(32)?;
            return Ok(import_lenient(heap, &fields(&stage.scene, name, link.as_ref(), position)));
        };
        let loan = Loan::Field(node, slot);
        if let Some(&lent) = self.scripts.loans.get(&loan).filter(|_| *is_writer) {
            return Ok(lent);
        }
        let data = match &link {
            Some(board) => board.borrow().field(index, position),
            None => stage
                .scene
                .registry
                .board(name)
                .map(|board| board.fields[index].default.clone())
                .unwrap_or_default(),
        };
        let value = import(heap, &data);
        match data.data {
            Data::List(_) | Data::Map(_) if *is_writer => {
                _ = self.scripts.loans.insert(loan, value)
            }
            // A value with a unit lives in the heap, which may free it.
            Data::Number(_) | Data::Bool(_) if position.is_none() && value.is_plain() => {
                entry.reading = Some(Reading { scope, revision: stage.boards.revision, value });
            }
            _ => {}
        }
        Ok(value)
    }

    /// Writes a [`Source::Board`] for the hub on a node.
    pub(super) fn write_board(
        &mut self,
        heap: &Heap,
        node: NodeId,
        slot: u32,
        value: Value,
    ) -> Result<()> {
        let (source, scene) =
            (self.scripts.library.slots.get_index(slot as usize), &self.stage.scene);
        let Some((Source::Board { name, field: Some(index), is_writer: true }, _)) = source else {
            return Err(Failure::new(
                "only its hub may write a blackboard, and only the fields that it declares",
            ));
        };
        let Some(key) = scene.registry.board(name).map(|board| &board.fields[*index]) else {
            return Ok(());
        };
        let data = match key.kind {
            Type::Number => heap.finite(value, &key.name).map(|_| self.export(heap, value))?,
            Type::Bool => Data::Bool(heap.is_truthy(value)).into(),
            Type::Vector => {
                heap.vector(value, [0.0; 3], &key.name)?.into_iter().map(Into::into).collect()
            }
            _ => self.export_paying(heap, value)?,
        };
        if let Some(board) = self.stage.boards.resolve(scene, node, name)
            && let Some(Fields(fields)) = (&mut *board.borrow_mut() as &mut dyn Any).downcast_mut()
        {
            fields[*index] = data;
        }
        self.stage.boards.revision += 1;
        Ok(())
    }

    /// `weather.at(position)`. With no hub it gives the blackboard's defaults.
    pub(super) fn call_board(
        &mut self,
        heap: &mut Heap,
        node: NodeId,
        method: usize,
        arguments: &[Value],
    ) -> Result<Value> {
        let Some(((name, method), ())) = self.scripts.library.methods.get_index(method) else {
            return Ok(Value::NULL);
        };
        let arguments = arguments.iter().map(|&argument| self.export_paying(heap, argument));
        let (arguments, scene) = (arguments.collect::<Result<Vec<_>>>()?, &self.stage.scene);
        heap.spend(32)?;
        Ok(match self.stage.boards.resolve(scene, node, name) {
            Some(board) => {
                import_event(heap, &board.borrow().call(method, &arguments).map_err(Failure::new)?)
            }
            None => import_lenient(heap, &fields(scene, name, None, None)),
        })
    }
}
