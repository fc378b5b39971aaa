//! Triangles: the shapes that nodes have, and grids for cloth, liquid and land.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3};
use holoscript_scene::Shape;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Vertex {
    position: Vec3,
    normal: Vec3,
    /// For land, the metres that erosion has added. For liquid, how high on a wave it is.
    pub(crate) mark: f32,
}

/// Many meshes in one pair of buffers. Each is a range of `indices`.
#[derive(Clone, Default)]
pub(crate) struct Meshes {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
}

/// The steps around a round shape.
const AROUND: usize = 32;

impl Meshes {
    /// Adds a smooth grid of points, in rows of `columns`, with the squares for which `has_square` holds.
    pub(crate) fn grid(
        &mut self,
        points: &[Vec3],
        columns: usize,
        has_square: impl Fn(usize, usize) -> bool,
    ) -> Range<u32> {
        let rows = points.len() / columns;
        let at = |column: usize, row: usize| {
            points[row.min(rows - 1) * columns + column.min(columns - 1)]
        };
        let vertices = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))).map(
            |(column, row)| {
                let across = at(column + 1, row) - at(column.saturating_sub(1), row);
                let down = at(column, row + 1) - at(column, row.saturating_sub(1));
                Vertex {
                    position: at(column, row),
                    normal: down.cross(across).normalize_or(Vec3::Y),
                    mark: 0.0,
                }
            },
        );
        self.squares(vertices, columns, has_square)
    }

    fn squares(
        &mut self,
        vertices: impl Iterator<Item = Vertex>,
        columns: usize,
        has_square: impl Fn(usize, usize) -> bool,
    ) -> Range<u32> {
        let (base, first) = (self.vertices.len(), self.indices.len() as u32);
        self.vertices.extend(vertices);
        for row in 0..(self.vertices.len() - base) / columns - 1 {
            for column in (0..columns - 1).filter(|&column| has_square(column, row)) {
                let corner = base + row * columns + column;
                self.indices.extend(
                    [0, columns, 1, 1, columns, columns + 1].map(|step| (corner + step) as u32),
                );
            }
        }
        first..self.indices.len() as u32
    }

    /// Turns a line of (radius, height) points with their normals about Y, from the bottom up.
    fn lathe(&mut self, line: &[(Vec2, Vec2)]) {
        let vertices = (0..=AROUND).flat_map(|step| {
            let turn = Quat::from_rotation_y(TAU * step as f32 / AROUND as f32);
            line.iter().map(move |(point, normal)| Vertex {
                position: turn * point.extend(0.0),
                normal: turn * normal.extend(0.0),
                mark: 0.0,
            })
        });
        self.squares(vertices, line.len(), |_, _| true);
    }

    /// A convex face of a shape that lies around the origin.
    fn face(&mut self, corners: &[Vec3]) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let (base, is_inward) = (self.vertices.len() as u32, normal.dot(corners[0]) < 0.0);
        self.vertices.extend(corners.iter().map(|&position| Vertex {
            position,
            normal: if is_inward { -normal } else { normal },
            mark: 0.0,
        }));
        let fan = (2..corners.len() as u32)
            .flat_map(|last| if is_inward { [0, last, last - 1] } else { [0, last - 1, last] });
        self.indices.extend(fan.map(|index| base + index));
    }

    /// The faces of a shape whose every three corners that are an edge apart make one.
    fn deltahedron(&mut self, corners: &[Vec3]) {
        let edge = 1.01
            * corners[1..]
                .iter()
                .map(|corner| corner.distance(corners[0]))
                .fold(f32::MAX, f32::min);
        for (a, b) in (0..corners.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let faces = (0..b).map(|c| [corners[a], corners[b], corners[c]]);
            faces
                .filter(|[a, b, c]| [a - b, b - c, c - a].iter().all(|side| side.length() < edge))
                .for_each(|face| self.face(&face));
        }
    }

    /// Adds a shape of the size that [`Shape::extent`] gives.
    pub(crate) fn shape(&mut self, shape: Shape) -> Range<u32> {
        let first = self.indices.len() as u32;
        let arc = |centre: Vec2, radius: f32, from: f32, to: f32, steps: u32| {
            (0..=steps)
                .map(move |step| Vec2::from_angle(from + (to - from) * step as f32 / steps as f32))
                .map(move |normal| (centre + normal * radius, normal))
        };
        let straight = |from: [f32; 2], to: [f32; 2]| {
            [from, to].map(|point| {
                (Vec2::from(point), -(Vec2::from(to) - Vec2::from(from)).perp().normalize())
            })
        };
        let square = |y: f32| {
            [0.0, 1.0, 2.0, 3.0].map(|turn| {
                Quat::from_rotation_y(FRAC_PI_4 + turn * FRAC_PI_2)
                    * Vec3::new(SQRT_2 / 2.0, y, 0.0)
            })
        };
        let axes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        match shape {
            Shape::Sphere => {
                self.lathe(&arc(Vec2::ZERO, 0.5, -FRAC_PI_2, FRAC_PI_2, 16).collect::<Vec<_>>())
            }
            Shape::Capsule => self.lathe(
                &arc(Vec2::Y * -0.5, 0.5, -FRAC_PI_2, 0.0, 8)
                    .chain(arc(Vec2::Y * 0.5, 0.5, 0.0, FRAC_PI_2, 8))
                    .collect::<Vec<_>>(),
            ),
            Shape::Torus => {
                self.lathe(&arc(Vec2::X * 0.375, 0.125, -PI, PI, 12).collect::<Vec<_>>())
            }
            Shape::Cylinder => self.lathe(
                &[
                    straight([0.0, -0.5], [0.5, -0.5]),
                    straight([0.5, -0.5], [0.5, 0.5]),
                    straight([0.5, 0.5], [0.0, 0.5]),
                ]
                .concat(),
            ),
            Shape::Cone => self.lathe(
                &[straight([0.0, -0.5], [0.5, -0.5]), straight([0.5, -0.5], [0.0, 0.5])].concat(),
            ),
            Shape::Disc => self.lathe(&straight([0.5, 0.0], [0.0, 0.0])),
            Shape::Plane => self.face(&square(0.0)),
            Shape::Pyramid => {
                let base = square(-0.5);
                self.face(&base);
                (0..4)
                    .for_each(|side| self.face(&[base[side], base[(side + 1) % 4], Vec3::Y / 2.0]));
            }
            Shape::Octahedron => self.deltahedron(&axes.map(|axis| axis / 2.0)),
            Shape::Icosahedron => {
                let golden = (1.0 + 5f32.sqrt()) / 2.0;
                let pairs = [-1.0, 1.0].into_iter().flat_map(|a| [(a, golden), (a, -golden)]);
                self.deltahedron(
                    &pairs
                        .flat_map(|(a, b)| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]])
                        .map(|corner| Vec3::from(corner).normalize() / 2.0)
                        .collect::<Vec<_>>(),
                );
            }
            Shape::Cube | Shape::Model | Shape::Foreign => {
                axes.into_iter().for_each(|axis| {
                    self.face(
                        &square(0.5).map(|corner| Quat::from_rotation_arc(Vec3::Y, axis) * corner),
                    )
                });
            }
        }
        first..self.indices.len() as u32
    }
}
