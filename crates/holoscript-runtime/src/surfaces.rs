//! Ground and water, indexed by where they lie, so that a query costs the same among any number of them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use holoscript_scene::OrderedMap;
use holoscript_scene::glam::DVec3;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use crate::native::SharedSurface;

/// Places are clamped to this many metres, so that the area of any rectangle is finite.
const EDGE: f64 = 1e100;

/// Ground or water that answers `surface_at`. See [`Context::add_surface`](crate::Context::add_surface).
pub trait Surface {
    /// Its height in the world at a place, if it reaches there.
    fn height_at(&self, x: f64, z: f64) -> Option<f64>;

    /// A place, and the distance along X and along Z from it within which it lies. `None` if it has no end.
    fn reach(&self) -> Option<(DVec3, f64)> {
        None
    }
}

/// A surface's rectangle, with its address.
type Patch = GeomWithData<Rectangle<[f64; 2]>, usize>;

/// The surfaces of one world.
#[derive(Default)]
pub(crate) struct Surfaces {
    /// By address.
    known: OrderedMap<usize, (Weak<RefCell<dyn Surface>>, Patch)>,
    patches: RTree<Patch>,
    /// How many there may be before those that have ended are looked for.
    next_sweep: usize,
}

fn point(x: f64, z: f64) -> [f64; 2] {
    [x, z].map(|part| if part.is_nan() { 0.0 } else { part.clamp(-EDGE, EDGE) })
}

impl Surfaces {
    /// Adds a surface, or notes where a known one now lies.
    pub(crate) fn add(&mut self, surface: &SharedSurface) {
        if self.known.len() >= self.next_sweep {
            self.known.retain(|_, (surface, _)| surface.strong_count() > 0);
            self.patches = RTree::bulk_load(self.known.values().map(|known| known.1).collect());
            self.next_sweep = 2 * self.known.len() + 8;
        }
        let (centre, reach) = surface.borrow().reach().unwrap_or((DVec3::ZERO, EDGE));
        let [low, high] = [centre - reach, centre + reach].map(|corner| point(corner.x, corner.z));
        let patch = Patch::new(Rectangle::from_corners(low, high), Rc::as_ptr(surface).addr());
        if let Some((_, old)) = self.known.insert(patch.data, (Rc::downgrade(surface), patch)) {
            self.patches.remove(&old);
        }
        self.patches.insert(patch);
    }

    /// The height of the highest that reaches a place.
    pub(crate) fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        let near = self.patches.locate_all_at_point(point(x, z));
        let near = near.filter_map(|patch| self.known[&patch.data].0.upgrade());
        near.filter_map(|surface| surface.borrow().height_at(x, z)).max_by(f64::total_cmp)
    }
}
