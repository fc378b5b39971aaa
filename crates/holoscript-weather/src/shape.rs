//! What a front looks like, as boxes that any renderer can draw.
//!
//! Small blocks that overlap heavily read as weather. Large ones read as masonry, thin sheets as
//! smog, and gaps as separate clouds, so blocks are sized from the room that each has to fill.

use crate::blend::{Mix, ease};
use crate::{Front, Roll};

/// A block's width over the distance to its neighbours.
const OVERLAP: f64 = 1.7;
/// The steps of the R2 sequence (Roberts, 2018): any run of its points covers a square evenly.
const R2: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
const CURTAINS_PER_CELL: u32 = 6;

/// The part of the cloud that a block belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The dark, ragged underside.
    Base,
    /// The wall that rises from it, highest at each cell.
    Tower,
    /// The ceiling that streams ahead.
    Anvil,
}

/// A translucent box of cloud, in metres, aligned with the front's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// Its middle.
    pub centre: [f32; 3],
    /// Its full extent along each axis.
    pub size: [f32; 3],
    /// From 0 for the black of the base to 1 for a sunlit top.
    pub shade: f32,
    /// From 0 to 1.
    pub opacity: f32,
    /// The index of the nearest of [`Front::cells`].
    pub cell: u32,
    /// The part that it belongs to.
    pub part: Part,
}

/// A box of rain from the cloud base down to height 0, aligned with the front's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shaft {
    /// Its middle.
    pub centre: [f32; 3],
    /// Its full extent along each axis.
    pub size: [f32; 3],
    /// How much it hides of what is behind it, from 0 to 1.
    pub opacity: f32,
}

/// A front's cloud and rain, in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// The cloud: one connected mass, to be drawn without depth writes.
    pub blocks: Vec<Block>,
    /// The shafts that rain streaks fall down.
    pub curtains: Vec<Shaft>,
    /// The faint grey box around the curtains.
    pub veil: Shaft,
}

/// Where a block goes, and how it looks before its own jitter.
struct Puff {
    centre: [f64; 3],
    scale: [f64; 3],
    shade: f64,
    opacity: f64,
}

fn narrow(vector: [f64; 3]) -> [f32; 3] {
    vector.map(|part| part as f32)
}

impl Front {
    /// Builds the shape. It is the same throughout a [`Front::crossing`], so keep it.
    pub fn shape(&self) -> Shape {
        let (base, anvil) = (self.block_count * 28 / 100, self.block_count * 27 / 100);
        let towers = self.block_count - base - anvil;
        let parts = [(Part::Base, base), (Part::Tower, towers), (Part::Anvil, anvil)];
        Shape {
            blocks: parts.into_iter().flat_map(|(part, count)| self.blocks(part, count)).collect(),
            curtains: self.curtains(),
            veil: self.shaft([0.0; 2], [self.length * 0.96, self.depth * 0.9], 0.12),
        }
    }

    fn blocks(&self, part: Part, count: u32) -> impl Iterator<Item = Block> + '_ {
        let roll = self.roll.branch(6).branch(part as u64);
        let rise = self.top - self.base;
        let [height, depth] = match part {
            Part::Base => [rise * 0.14, self.depth],
            Part::Tower => [rise * 0.8, self.depth * 0.55],
            Part::Anvil => [rise * 0.14, self.depth * 1.6],
        };
        let pitch = pitch([self.length, height, depth], f64::from(count));
        (0..count).map(move |index| {
            let own = roll.branch(2 + u64::from(index));
            let along = (f64::from(index) + own.unit(0)) / f64::from(count) * 2.0 - 1.0;
            let [up, ahead] =
                [0, 1].map(|i| (roll.unit(i as u64) + R2[i] * f64::from(index)).fract());
            let puff = match part {
                Part::Base => self.base_puff([along, up, ahead], pitch[1], own),
                Part::Tower => self.tower_puff([along, up, ahead]),
                Part::Anvil => self.anvil_puff([along, up, ahead]),
            };
            let bulk = OVERLAP * own.between(1, 0.9, 1.15);
            let size = [0, 1, 2]
                .map(|i| pitch[i] * bulk * puff.scale[i] * own.between(2 + i as u64, 0.9, 1.1));
            Block {
                centre: narrow(puff.centre),
                size: narrow(size),
                shade: (puff.shade + own.between(5, -0.05, 0.05)).clamp(0.0, 1.0) as f32,
                opacity: (puff.opacity * own.between(6, 0.85, 1.15)) as f32,
                cell: self.cell_at(puff.centre[0]),
                part,
            }
        })
    }

    /// A shelf that undulates along the line, with scud hanging from it.
    fn base_puff(&self, [along, up, ahead]: [f64; 3], pitch: f64, own: Roll) -> Puff {
        let across = along * self.length / 2.0;
        let rise = self.top - self.base;
        let scud = up < 0.3 && own.unit(7) < 0.4;
        let hang = if scud { pitch * own.between(8, 0.25, 0.6) } else { 0.0 };
        let lift = 0.06 + 0.14 * up + (0.025 + 0.05 * up) * self.ripple(0, along * 9.0 + ahead);
        let width = self.depth * taper(along) * (0.92 + 0.08 * self.ripple(1, along * 9.0));
        Puff {
            centre: [across, self.base + rise * lift - hang, (ahead - 0.5) * width],
            scale: if scud { [0.8, 0.9, 0.8] } else { [1.1, 0.9, 1.1] },
            shade: 0.04 + 0.14 * up,
            opacity: 0.6,
        }
    }

    /// One wall that swells and climbs into the anvil at each cell, and sags between them.
    fn tower_puff(&self, [along, up, ahead]: [f64; 3]) -> Puff {
        let across = along * self.length / 2.0;
        let [middle, _, forward] = self.belly(self.cell_at(across));
        let swell = 1.0 - ease((across - middle).abs() / (self.cell_width() * 0.55));
        let crest = (0.7 + 0.33 * swell) * taper(along);
        let lift = 0.16.mix(crest, up);
        // Widest at the foot, with a waist under the anvil, and leaning the way it marches.
        let girth = (0.34 + 0.44 * swell) * (1.0 - 0.35 * ease(up * 1.4)) * taper(along);
        let lean = 0.12 * lift * lift + 0.05 * self.ripple(2, along * 8.0 + up * 3.0);
        let offset = ((ahead - 0.5) * girth + lean) * self.depth + forward * swell;
        Puff {
            centre: [across, self.base + (self.top - self.base) * lift, offset],
            scale: [1.0; 3],
            shade: 0.16 + 0.66 * lift + 0.2 * (swell - 0.5),
            opacity: 0.5,
        }
    }

    /// A wedge that is thick over the towers, and thins and frays towards its forward edge.
    fn anvil_puff(&self, [along, up, ahead]: [f64; 3]) -> Puff {
        let reach = 1.6 * taper(along) * (0.9 + 0.1 * self.ripple(3, along * 6.0));
        let thickness = 0.2 * (1.0 - 0.8 * ahead);
        let roof = 0.98 + 0.03 * ahead - 0.12 * (1.0 - taper(along));
        Puff {
            centre: [
                along * self.length * (0.42 + 0.08 * ahead),
                self.base + (self.top - self.base) * (roof - thickness * (1.0 - up)),
                (ahead * reach - 0.25) * self.depth,
            ],
            scale: [1.1, 0.85 - 0.3 * ahead, 1.2],
            shade: 0.62 + 0.25 * up + 0.1 * ahead,
            opacity: 0.48 - 0.2 * ahead,
        }
    }

    /// Smooth noise from −1 to 1 that changes about once in each unit of `place`.
    fn ripple(&self, stream: u64, place: f64) -> f64 {
        let roll = self.roll.branch(7).branch(stream);
        let knot = libm::floor(place);
        let [from, to] = [0, 1].map(|step| roll.between((knot as i64 + step) as u64, -1.0, 1.0));
        from.mix(to, ease(place - knot))
    }

    /// A heavy shaft under each cell's core, and lighter ones spread across its width.
    fn curtains(&self) -> Vec<Shaft> {
        let curtain = |index: u32| {
            let roll = self.roll.branch(8).branch(u64::from(index));
            let (cell, turn) = (index / CURTAINS_PER_CELL, index % CURTAINS_PER_CELL);
            let [across, _, ahead] = self.belly(cell);
            if turn == 0 {
                return self.shaft(
                    [across, ahead],
                    [self.cell_width() * 0.45, self.depth * 0.4],
                    0.4,
                );
            }
            let within = (f64::from(turn) - roll.unit(0)) / f64::from(CURTAINS_PER_CELL - 1);
            let across = ((f64::from(cell) + within) * self.cell_width() - self.length / 2.0) * 0.9;
            let width = (self.cell_width() * roll.between(1, 0.2, 0.4)).min(self.length * 0.06);
            let size = [width, self.depth * roll.between(2, 0.15, 0.3)];
            let ahead = self.depth * roll.between(3, -0.28, 0.2);
            self.shaft([across, ahead], size, roll.between(4, 0.15, 0.3) as f32)
        };
        (0..self.cell_count * CURTAINS_PER_CELL).map(curtain).collect()
    }

    fn shaft(&self, [across, ahead]: [f64; 2], [width, depth]: [f64; 2], opacity: f32) -> Shaft {
        let height = self.base * 1.15;
        let (centre, size) = ([across, height / 2.0, ahead], [width, height, depth]);
        Shaft { centre: narrow(centre), size: narrow(size), opacity }
    }
}

/// 1 along most of the line, and less at its rounded ends. `along` runs from −1 to 1.
fn taper(along: f64) -> f64 {
    1.0 - 0.5 * ease((along.abs() - 0.7) / 0.3)
}

/// The distance between `count` points that fill a box evenly, along each of its axes.
fn pitch(extent: [f64; 3], count: f64) -> [f64; 3] {
    let mut sorted = extent;
    sorted.sort_by(f64::total_cmp);
    let [thin, middle, long] = sorted;
    // A box that is too thin for cubes is filled as a sheet, or as a row.
    let cube = libm::cbrt(thin * middle * long / count);
    let pitch = cube.max((middle * long / count).sqrt()).max(long / count);
    extent.map(|side| pitch.min(side))
}
