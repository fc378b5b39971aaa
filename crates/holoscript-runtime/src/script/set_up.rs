//! The code in a body that runs once: its statements, and the expressions of its variables and its `state`.

use holoscript_scene::{Declared, NodeId, Purpose, SetUp, TraitSchema};
use holoscript_script::run_codes::UNDEFINED_NAME;
use holoscript_script::{Context, Machine, Use};

use super::node_id;
use crate::simulation::Simulation;

impl Simulation {
    /// Runs what is left of a node's set-up.
    pub(crate) fn set_up(&mut self, machine: &mut Machine, node: NodeId) {
        self.set_up_while(machine, node, |_, _| true);
        self.settle_loans(&machine.heap);
    }

    /// Runs as much of it as needs nothing of the world around, which the node has yet to enter. Code
    /// that reaches for the node meanwhile then finds values in its `state`.
    pub(crate) fn set_up_early(&mut self, machine: &mut Machine, node: NodeId) {
        // A closure that it runs may spawn in turn, and no limit on calls spans the two.
        if std::mem::replace(&mut self.scripts.is_setting_up, true) {
            return;
        }
        self.set_up_while(machine, node, |this, part| {
            part.purpose != Purpose::Statements
                && part.routine.uses.iter().all(|used| this.is_at_hand(node, used))
        });
        self.scripts.is_setting_up = false;
    }

    fn is_at_hand(&self, node: NodeId, used: &Use) -> bool {
        let (scene, name) = (&self.stage.scene, &*used.name.text);
        let declarer = scene.ancestors(node).find_map(|id| {
            let behaviour = scene.node(id).behaviour.as_ref()?;
            Some((id, behaviour.declares(name)?, behaviour.set_up.len()))
        });
        match declarer {
            Some((_, Declared::Function(_), _)) => false,
            _ if used.call.is_some() => false,
            Some((id, _, parts)) => id == node || self.parts_set_up(id) == parts,
            None if matches!(name, "this" | "self") => used
                .members
                .first()
                .is_some_and(|member| !matches!(&*member.text, "parent" | "children")),
            None => matches!(name, "state" | "clock" | "position" | "rotation" | "scale"),
        }
    }

    fn parts_set_up(&self, node: NodeId) -> usize {
        self.existing_object(node).map_or(0, |object| object.parts_set_up)
    }

    fn set_up_while(
        &mut self,
        machine: &mut Machine,
        node: NodeId,
        may_run: impl Fn(&Self, &SetUp) -> bool,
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
