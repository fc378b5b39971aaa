//! Brings an undisturbed cloth to rest, and lets it sleep.
//!
//! A sweep treats links in a fixed order, which leaves a tiny torque. Nothing opposes it in a flag
//! that hangs in still air, so the flag would wind round its pole for ever.

use super::vector::Vec3;

/// Radians of a pendulum as long as the cloth, after which damping starts to grow, and after which
/// the cloth sleeps.
const DROWSY: f32 = 16.0;
const ASLEEP: f32 = 32.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rest {
    /// How long nothing has changed, in those radians.
    pub undisturbed: f32,
    gravity: Vec3,
}

impl Rest {
    /// Counts `seconds` more. Returns the damping to add, in 1/s, or `None` if the cloth sleeps.
    pub(super) fn pass(
        &mut self,
        seconds: f32,
        disturbed: bool,
        gravity: Vec3,
        reach: f32,
    ) -> Option<f32> {
        if disturbed || gravity != self.gravity {
            *self = Self { undisturbed: 0.0, gravity };
        }
        let frequency = (gravity.length() / reach).sqrt();
        self.undisturbed = (self.undisturbed + seconds * frequency).min(ASLEEP);
        let drowsiness = (self.undisturbed - DROWSY).max(0.0);
        (self.undisturbed < ASLEEP).then_some(0.1 * frequency * drowsiness * drowsiness)
    }
}
