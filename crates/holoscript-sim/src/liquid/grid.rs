//! The grid: sums what the particles deposited, and applies gravity, wind and the walls.

use std::ops::Range;

use rayon::prelude::*;

use super::slab::Slab;

/// Momentum and mass as deposited; velocity and density once the grid is updated.
pub(super) type Node = [f32; 4];

/// The fastest that a node may move along an axis, in cells a substep.
const SPEED_LIMIT: f32 = 0.5;

/// Keeps an empty node from dividing by zero.
const LEAST_MASS: f32 = 1e-20;

/// How the floor and the sides of a tank hold the liquid. The lid always just stops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walls {
    /// The liquid meets its mirror image. Density and pressure are right up to the wall, so a
    /// liquid at rest stays at rest.
    Mirror,
    /// Nodes on or beyond a wall lose their outward velocity, as in most MPM programs.
    Stop,
}

/// The size of a grid. Along each axis, node 0 lies a cell beyond the near wall, and one more lies
/// beyond the far wall. Nodes are stored in planes of one x, each made of lines of one y.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// Cells between the walls.
    pub(super) cells: [usize; 3],
}

impl Shape {
    pub(super) fn sides(self) -> [usize; 3] {
        [self.cells[0] + 3, self.cells[1] + 3, self.cells[2] + 3]
    }

    pub(super) fn nodes(self) -> usize {
        self.sides().iter().product()
    }

    #[inline(always)]
    pub(super) fn strides(self) -> [usize; 3] {
        let [_, y, z] = self.sides();
        [y * z, z, 1]
    }

    /// The nodes that the near and the far wall stand on.
    #[inline(always)]
    pub(super) fn walls(self, axis: usize) -> [usize; 2] {
        [1, self.cells[axis] + 1]
    }

    pub(super) fn index(self, [x, y, z]: [usize; 3]) -> usize {
        let [plane, line, _] = self.strides();
        x * plane + y * line + z
    }

    /// The index of the lowest node that a particle touches.
    pub(super) fn corner(self, position: [f32; 3]) -> usize {
        self.index(position.map(lowest_node))
    }

    /// The nodes along an axis that particles from `least` to `most` touch.
    pub(super) fn reach(least: f32, most: f32) -> Range<usize> {
        lowest_node(least)..lowest_node(most) + 3
    }
}

fn lowest_node(position: f32) -> usize {
    (position - 0.5) as u32 as usize
}

/// What accelerates the nodes, in cells a substep squared.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Forces<'a> {
    pub(super) gravity: [f32; 3],
    /// On the surface, for each column of nodes (z fastest). Empty in a calm.
    pub(super) wind: &'a [[f32; 3]],
}

/// The velocity and density of the liquid at each node.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub(super) shape: Shape,
    pub(super) nodes: Vec<Node>,
    walls: Walls,
    /// For each plane, the number of its first nodes that may be other than zero.
    wet: Vec<usize>,
}

impl Grid {
    pub(super) fn new(shape: Shape, walls: Walls) -> Self {
        let nodes = vec![[0.0; 4]; shape.nodes()];
        Self { shape, nodes, walls, wet: vec![0; shape.sides()[0]] }
    }

    /// The lines of plane `x` that may hold liquid, from the lowest.
    pub(super) fn wet_plane(&self, x: usize) -> &[Node] {
        &self.nodes[self.shape.index([x, 0, 0])..][..self.wet[x]]
    }

    /// The velocity at a place, in cells a substep.
    pub(super) fn velocity(&self, position: [f32; 3]) -> [f32; 3] {
        let [wx, wy, wz] = position.map(|along| {
            let above = along - 0.5 - lowest_node(along) as f32;
            let (below, offset) = (1.0 - above, above - 0.5);
            [0.5 * below * below, 0.75 - offset * offset, 0.5 * above * above]
        });
        let corner = self.shape.corner(position);
        let mut velocity = [0.0; 3];
        for [i, j, k] in (0..27).map(|n| [n / 9, n / 3 % 3, n % 3]) {
            let node = self.nodes[corner + self.shape.index([i, j, k])];
            for (total, part) in velocity.iter_mut().zip(node) {
                *total += wx[i] * wy[j] * wz[k] * part;
            }
        }
        velocity
    }

    /// Replaces the grid with the one that the slabs deposited.
    pub(super) fn update(&mut self, slabs: &[Slab], forces: Forces) {
        let (shape, walls) = (self.shape, self.walls);
        let plane = shape.strides()[0];
        let update = |(x, (nodes, wet)): (usize, (&mut [Node], &mut usize))| {
            nodes[..*wet].fill([0.0; 4]);
            *wet = Plane { x, nodes, shape, walls }.update(slabs, forces);
        };
        if slabs.len() == 1 {
            self.nodes.chunks_mut(plane).zip(&mut self.wet).enumerate().for_each(update);
        } else {
            self.nodes.par_chunks_mut(plane).zip(&mut self.wet).enumerate().for_each(update);
        }
        if walls == Walls::Mirror {
            for (ghost, inner) in images(shape, 0) {
                let wet = self.wet[inner];
                for node in 0..wet {
                    self.nodes[ghost * plane + node] = reflect(self.nodes[inner * plane + node], 0);
                }
                self.wet[ghost] = wet;
            }
        }
    }
}

/// The node beyond each wall of an axis, with the node of which it is the mirror image.
fn images(shape: Shape, axis: usize) -> [(usize, usize); 2] {
    let [near, far] = shape.walls(axis);
    [(near - 1, near + 1), (far + 1, far - 1)]
}

fn reflect(mut node: Node, axis: usize) -> Node {
    node[axis] = -node[axis];
    node
}

fn add(node: &mut Node, other: Node) {
    *node = std::array::from_fn(|part| node[part] + other[part]);
}

/// One plane of a grid that is being updated.
struct Plane<'a> {
    x: usize,
    nodes: &'a mut [Node],
    shape: Shape,
    walls: Walls,
}

impl Plane<'_> {
    /// Fills the plane, which is empty. Returns the number of its first nodes that it set.
    fn update(mut self, slabs: &[Slab], forces: Forces) -> usize {
        let [near, far] = self.shape.walls(0);
        if self.walls == Walls::Mirror && !(near..=far).contains(&self.x) {
            return 0;
        }
        let wet = self.collect(slabs);
        if wet > 0 {
            self.nodes = &mut std::mem::take(&mut self.nodes)[..wet];
            if self.walls == Walls::Mirror {
                self.fold();
            }
            self.accelerate(forces);
            self.confine();
        }
        wet
    }

    fn line(&self) -> usize {
        self.shape.strides()[1]
    }

    fn collect(&mut self, slabs: &[Slab]) -> usize {
        let mut wet = 0;
        for slab in slabs {
            let deposit = slab.plane(self.x, self.shape);
            self.nodes.iter_mut().zip(deposit).for_each(|(node, &share)| add(node, share));
            wet = wet.max(deposit.len());
        }
        for (ghost, inner) in images(self.shape, 0) {
            if self.walls == Walls::Mirror && inner == self.x {
                for deposit in slabs.iter().map(|slab| slab.plane(ghost, self.shape)) {
                    for (node, &share) in self.nodes.iter_mut().zip(deposit) {
                        add(node, reflect(share, 0));
                    }
                    wet = wet.max(deposit.len());
                }
            }
        }
        wet
    }

    /// Adds what the liquid's mirror images would have deposited.
    fn fold(&mut self) {
        let line = self.line();
        let double = |node: &mut Node| *node = node.map(|part| 2.0 * part);
        if self.shape.walls(0).contains(&self.x) {
            self.nodes.iter_mut().for_each(double);
        }
        for z in 0..line {
            let image = reflect(self.nodes[z], 1);
            add(&mut self.nodes[2 * line + z], image);
            double(&mut self.nodes[line + z]);
        }
        for nodes in self.nodes.chunks_exact_mut(line) {
            for (ghost, inner) in images(self.shape, 2) {
                let image = reflect(nodes[ghost], 2);
                add(&mut nodes[inner], image);
            }
            self.shape.walls(2).into_iter().for_each(|wall| double(&mut nodes[wall]));
        }
    }

    /// Turns momentum into velocity, and adds the forces.
    fn accelerate(&mut self, Forces { gravity, wind }: Forces) {
        let line = self.line();
        // Treating the density like the rest makes each node one vector operation.
        let pull = [gravity[0], gravity[1], gravity[2], 0.0];
        let most = [SPEED_LIMIT, SPEED_LIMIT, SPEED_LIMIT, f32::MAX];
        for node in self.nodes.iter_mut() {
            let lightness = 1.0 / node[3].max(LEAST_MASS);
            let scale = [lightness, lightness, lightness, 1.0];
            *node = std::array::from_fn(|part| node[part] * scale[part] + pull[part]);
        }
        if let Some(wind) = wind.get(self.x * line..(self.x + 1) * line) {
            for first in (0..self.nodes.len()).step_by(line) {
                for (z, push) in wind.iter().enumerate() {
                    let shelter = self.nodes.get(first + line + z).map_or(0.0, |above| above[3]);
                    let exposure = (1.0 - shelter).max(0.0);
                    for (speed, push) in self.nodes[first + z].iter_mut().zip(push) {
                        *speed += exposure * push;
                    }
                }
            }
        }
        for node in self.nodes.iter_mut() {
            *node = std::array::from_fn(|part| node[part].max(-SPEED_LIMIT).min(most[part]));
        }
    }

    /// Keeps the flow inside the walls.
    fn confine(&mut self) {
        let line = self.line();
        let [[near_x, far_x], [floor, lid], [near_z, far_z]] =
            [0, 1, 2].map(|a| self.shape.walls(a));
        let below_lid = (lid * line).min(self.nodes.len());
        stop(&mut self.nodes[below_lid..], 1, f32::min);
        match self.walls {
            Walls::Stop => {
                if self.x <= near_x {
                    stop(self.nodes, 0, f32::max);
                } else if self.x >= far_x {
                    stop(self.nodes, 0, f32::min);
                }
                stop(&mut self.nodes[..(floor + 1) * line], 1, f32::max);
                for nodes in self.nodes.chunks_exact_mut(line) {
                    stop(&mut nodes[..=near_z], 2, f32::max);
                    stop(&mut nodes[far_z..], 2, f32::min);
                }
            }
            Walls::Mirror => {
                if self.x == near_x || self.x == far_x {
                    self.nodes.iter_mut().for_each(|node| node[0] = 0.0);
                }
                for nodes in self.nodes.chunks_exact_mut(line) {
                    (nodes[near_z][2], nodes[far_z][2]) = (0.0, 0.0);
                    for (ghost, inner) in images(self.shape, 2) {
                        nodes[ghost] = reflect(nodes[inner], 2);
                    }
                }
                for z in 0..line {
                    self.nodes[line + z][1] = 0.0;
                    self.nodes[z] = reflect(self.nodes[2 * line + z], 1);
                }
            }
        }
    }
}

/// Takes from the nodes their velocity along one direction of an axis.
fn stop(nodes: &mut [Node], axis: usize, keep: impl Fn(f32, f32) -> f32) {
    nodes.iter_mut().for_each(|node| node[axis] = keep(node[axis], 0.0));
}
