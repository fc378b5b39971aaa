//! The path of a stroke as axis-aligned boxes: straight runs, right-angle jogs and one fork.

use crate::blend::Mix;
use crate::{Roll, Strike, StrikeKind, wind};

/// Half the thickness of the main channel, in metres.
const RADIUS: f64 = 5.0;
const STEPS: u64 = 8;
const FORK_STEPS: u64 = 3;

/// One straight piece of a bolt, in metres from the scope's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoltBox {
    /// The corner with the least x, y and z.
    pub min: [f64; 3],
    /// The opposite corner.
    pub max: [f64; 3],
    /// Whether it belongs to the thinner branch that dies in the air.
    pub fork: bool,
}

impl Strike {
    /// The visible stroke, from the cloud on, and then its fork. Each box touches the one before it.
    /// A ground bolt ends on `surface`, which gives the height at x and z. A glow has no boxes.
    pub fn bolt(&self, surface: &dyn Fn(f64, f64) -> f64) -> Vec<BoltBox> {
        let Strike { from, position: to, kind, roll, .. } = self.grounded(surface);
        if kind == StrikeKind::Glow {
            return Vec::new();
        }
        let channel = wander(roll.branch(0), from, to, STEPS);
        let mut boxes = boxes_along(&channel, false);
        if kind == StrikeKind::Ground {
            boxes.iter_mut().for_each(|piece| piece.min[1] = piece.min[1].max(to[1]));
            let root = channel[2 + roll.below(1, 2) as usize];
            let reach = (from[1] - to[1]) * roll.between(2, 0.2, 0.32);
            // Away from the channel's lean, so that the two part.
            let away = libm::atan2(from[2] - to[2], from[0] - to[0]);
            let (z, x) = libm::sincos(away + roll.between(3, -1.0, 1.0));
            let tip = [root[0] + x * reach, root[1] - reach, root[2] + z * reach];
            let fork = boxes_along(&wander(roll.branch(4), root, tip, FORK_STEPS), true);
            let in_the_air = |piece: &BoltBox| {
                let corners = [piece.min, piece.max];
                corners.iter().all(|&[x, _, z]| piece.min[1] > surface(x, z).max(f64::MIN))
            };
            boxes.extend(fork.into_iter().take_while(in_the_air));
        }
        boxes
    }
}

/// `steps + 1` points from `from` to `to`, those between the ends thrown to the sides.
fn wander(roll: Roll, from: [f64; 3], to: [f64; 3], steps: u64) -> Vec<[f64; 3]> {
    let span = [0, 1, 2].map(|axis| to[axis] - from[axis]);
    let stride = wind::length(span) / steps as f64;
    // A stroke that mostly falls must never climb.
    let falls = span[1].abs() >= span[0].abs().max(span[2].abs()) * 0.9;
    let sway = [0.55, if falls { 0.0 } else { 0.55 }, 0.55];
    let between = (1..steps).map(|step| {
        let roll = roll.branch(step);
        let on_line = from.mix(to, (step as f64 + roll.between(3, -0.3, 0.3)) / steps as f64);
        [0, 1, 2].map(|i| on_line[i] + roll.between(i as u64, -1.0, 1.0) * sway[i] * stride)
    });
    [from].into_iter().chain(between).chain([to]).collect()
}

/// Joins each point to the next by a run along x, one along z and one along y.
fn boxes_along(points: &[[f64; 3]], fork: bool) -> Vec<BoltBox> {
    let radius = if fork { RADIUS * 0.55 } else { RADIUS };
    let mut boxes = Vec::with_capacity(points.len() * 3);
    let mut here = points[0];
    for point in &points[1..] {
        for axis in [0, 2, 1] {
            let before = here;
            here[axis] = point[axis];
            boxes.push(BoltBox {
                min: [0, 1, 2].map(|i| before[i].min(here[i]) - radius),
                max: [0, 1, 2].map(|i| before[i].max(here[i]) + radius),
                fork,
            });
        }
    }
    boxes
}
