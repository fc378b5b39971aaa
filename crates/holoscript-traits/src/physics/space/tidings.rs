//! Telling nodes that their bodies have met or parted.

use holoscript_runtime::Context;
use holoscript_scene::glam::DVec3;
use holoscript_scene::{Data, NodeId, Value};

use super::Space;
use crate::physics::contacts::{Touch, node_of};

/// Each of two nodes, with the data of its event.
pub(super) type Tidings = [(NodeId, Value); 2];

impl Space {
    fn tidings(&self, Touch { nodes: [first, second], .. }: Touch, cx: &Context) -> Tidings {
        let [a, b] = [first, second]
            .map(|node| self.bodies.get(&node).map_or(DVec3::ZERO, |body| body.velocity));
        [(first, second), (second, first)].map(|(node, other)| {
            let data = [
                ("other", cx.scene().node(other).name.as_str().into()),
                ("path", cx.scene().path(other).as_str().into()),
                ("speed", crate::shown(a.distance(b) as f32).into()),
            ];
            (node, Data::Map(data.into_iter().collect()).into())
        })
    }

    /// Notes the contacts of a collider that is about to be taken away, while its node still has its name.
    pub(super) fn part(&mut self, node: NodeId, cx: &Context) {
        let Some(own) = self.bodies.get(&node).and_then(|body| Some(body.built?.collider)) else {
            return;
        };
        let narrow = &self.world.narrow_phase;
        let contacts = narrow.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact());
        let overlaps = narrow.intersection_pairs_with(own).filter(|pair| pair.2);
        let pairs = contacts
            .map(|pair| (false, [pair.collider1, pair.collider2]))
            .chain(overlaps.map(|pair| (true, [pair.0, pair.1])));
        for (is_trigger, [a, b]) in pairs {
            let (Some(a), Some(b)) = (self.world.colliders.get(a), self.world.colliders.get(b))
            else {
                continue;
            };
            let touch = Touch::new([a, b].map(node_of), is_trigger, false);
            if !self.parted.contains_key(&touch) {
                self.parted.insert(touch, self.tidings(touch, cx));
            }
        }
    }

    /// Sends the events of a step. A contact that was broken and made again has none.
    pub(super) fn tell(&mut self, mut touches: Vec<Touch>, cx: &mut Context) {
        touches.retain(|touch| {
            !touch.has_begun
                || self.parted.swap_remove(&Touch { has_begun: false, ..*touch }).is_none()
        });
        let parted = std::mem::take(&mut self.parted).into_iter();
        for (touch, tidings) in parted
            .chain(touches.into_iter().map(|touch| (touch, self.tidings(touch, cx))))
            .collect::<Vec<_>>()
        {
            for (node, data) in tidings.into_iter().filter(|told| self.bodies.contains_key(&told.0))
            {
                cx.emit_to(node, touch.event(), data);
            }
        }
    }
}
