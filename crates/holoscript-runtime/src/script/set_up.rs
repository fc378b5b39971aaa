//! The code in a body that runs once: its statements, and the expressions of its variables and its `state`.

use holoscript_scene::{
    Declared, NodeId, OrderedMap, Purpose, Routine, SetUp, TraitSchema, priority,
};
use holoscript_script::run_codes::UNDEFINED_NAME;
use holoscript_script::{Context, Machine};
use holoscript_syntax::Span;

use super::node_id;
use crate::simulation::Simulation;
use crate::stage::Life;

impl Simulation {
    /// Runs what is left of a node's set-up.
    pub(crate) fn set_up(&mut self, machine: &mut Machine, node: NodeId) {
        self.set_up_while(machine, node, |_, _| true);
        self.settle_loans(&machine.heap);
    }

    /// Runs as much of the set-up of some nodes as need not wait for them to enter the world. Code that
    /// reaches for one of them meanwhile then finds values in its `state`.
    pub(crate) fn set_up_early(
        &mut self,
        machine: &mut Machine,
        nodes: impl Iterator<Item = NodeId> + Clone,
    ) {
        // What it runs may spawn in turn, and no limit on calls spans the two.
        if std::mem::replace(&mut self.scripts.is_setting_up, true) {
            return;
        }
        // Spawned nodes that bring no hub and no ground will find the world as it already is.
        let is_world_ready = nodes.clone().all(|id| {
            let mut schemas = self.stage.scene.node(id).traits.iter().flat_map(|used| &used.schema);
            self.is_pending(id) && schemas.all(|schema| schema.priority <= priority::HANDLER)
        });
        for node in nodes {
            let mut followed = OrderedMap::default();
            self.set_up_while(machine, node, |this, part| {
                part.purpose != Purpose::Statements
                    && this.has_all_at_hand(node, &part.routine, is_world_ready, &mut followed)
            });
        }
        self.scripts.is_setting_up = false;
    }

    fn is_pending(&self, node: NodeId) -> bool {
        self.stage.status[node.index()].life == Life::Pending
    }

    /// Whether code of a node would do now what it would do once the node has entered. It looks into
    /// the node's own functions, but for those that have been `followed` already.
    fn has_all_at_hand(
        &self,
        node: NodeId,
        routine: &Routine,
        is_world_ready: bool,
        followed: &mut OrderedMap<Span, ()>,
    ) -> bool {
        let (scene, mut uses) = (&self.stage.scene, Vec::from_iter(&routine.uses));
        while let Some(used) = uses.pop() {
            let is_this = matches!(&*used.name.text, "this" | "self");
            let name = &*used.members.first().filter(|_| is_this).unwrap_or(&used.name).text;
            let declarer = scene.ancestors(node).find_map(|id| {
                let behaviour = scene.node(id).behaviour.as_ref()?;
                Some((id, behaviour.declares(name)?, behaviour.set_up.len()))
            });
            let is_at_hand = match declarer {
                _ if used.is_parameter => true,
                _ if used.call.is_some() && !is_world_ready => false,
                Some((id, Declared::Function(own), _)) if id == node => {
                    if followed.insert(own.name_span, ()).is_none() {
                        uses.extend(&own.uses);
                    }
                    true
                }
                Some((id, Declared::Function(_), _)) if !is_world_ready || self.is_pending(id) => {
                    false
                }
                Some((id, _, parts)) => id == node || self.parts_set_up(id) == parts,
                None => match name {
                    "children" => false,
                    "state" | "clock" | "position" | "rotation" | "scale" => true,
                    "find" => (used.call.iter().flat_map(|call| &call.first_string))
                        .any(|path| self.stage.search(&path.text, self.stage.root(node)).is_some()),
                    "this" | "self" | "parent" => is_world_ready,
                    _ => is_world_ready || is_this,
                },
            };
            if !is_at_hand {
                return false;
            }
        }
        true
    }

    fn parts_set_up(&self, node: NodeId) -> usize {
        self.existing_object(node).map_or(0, |object| object.parts_set_up)
    }

    fn set_up_while(
        &mut self,
        machine: &mut Machine,
        node: NodeId,
        mut may_run: impl FnMut(&Self, &SetUp) -> bool,
    ) {
        let behaviour = self.stage.scene.node(node).behaviour.as_ref();
        let Some(behaviour) = behaviour.filter(|own| !own.set_up.is_empty()).cloned() else {
            return;
        };
        let context = self.object(&mut machine.heap, node).context;
        for part in &behaviour.set_up[self.parts_set_up(node)..] {
            if !may_run(self, part) {
                break;
            }
            self.scripts
                .objects
                .get_mut(context.owner)
                .into_iter()
                .for_each(|own| own.parts_set_up += 1);
            self.run_set_up(machine, part, context, None);
        }
    }

    pub(super) fn run_set_up(
        &mut self,
        machine: &mut Machine,
        part: &SetUp,
        context: Context,
        schema: Option<&TraitSchema>,
    ) {
        let node = node_id(context.node);
        let code = self.compile(machine, &part.routine, node, schema);
        if let Err(failure) = machine.call(self, code, &context, &[]) {
            let failure = failure.into_diagnostic();
            // State in the words of another runtime stays as its text. The checker has warned of them.
            if !matches!(part.purpose, Purpose::State(_)) || failure.code != &UNDEFINED_NAME {
                self.report_diagnostic(failure, node);
            }
        }
    }
}
