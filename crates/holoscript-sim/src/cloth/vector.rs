//! Points in space, one at a time and eight at a time.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

pub(super) const LANES: usize = 8;

/// One number for each of eight vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }
}

/// Eight points in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pack([Lanes; 3]);

impl Pack {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Points<S> {
        Points { x: self.0[0].load(simd), y: self.0[1].load(simd), z: self.0[2].load(simd) }
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, points: Points<S>) {
        points.x.store_array(&mut self.0[0].0);
        points.y.store_array(&mut self.0[1].0);
        points.z.store_array(&mut self.0[2].0);
    }

    pub(super) fn get(&self, lane: usize) -> Vec3 {
        Vec3([self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane]])
    }

    pub(super) fn set(&mut self, lane: usize, point: Vec3) {
        for (axis, value) in self.0.iter_mut().zip(point.0) {
            axis.0[lane] = value;
        }
    }
}

/// Eight points in registers.
#[derive(Clone, Copy)]
pub(super) struct Points<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, Vec3([x, y, z]): Vec3) -> Self {
        Self { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// Never zero, so it is safe to divide by.
    #[inline(always)]
    pub(super) fn length(self) -> f32x8<S> {
        ((self.x * self.x + self.y * self.y) + (self.z * self.z + 1e-30)).sqrt()
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The product of a matrix, given by its columns, with each point.
    #[inline(always)]
    pub(super) fn through(self, columns: &[Self; 3]) -> Self {
        columns[0] * self.x + columns[1] * self.y + columns[2] * self.z
    }

    #[inline(always)]
    pub(super) fn matrix(simd: S, [x, y, z]: [Vec3; 3]) -> [Self; 3] {
        [Self::splat(simd, x), Self::splat(simd, y), Self::splat(simd, z)]
    }

    #[inline(always)]
    pub(super) fn select(mask: mask32x8<S>, yes: Self, no: Self) -> Self {
        Self {
            x: mask.select(yes.x, no.x),
            y: mask.select(yes.y, no.y),
            z: mask.select(yes.z, no.z),
        }
    }

    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub(super) fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    /// Gives each lane the point of the next one.
    #[inline(always)]
    pub(super) fn next_lane(self) -> Self {
        self.rotated::<1>()
    }

    /// Gives each lane the point of the one before.
    #[inline(always)]
    pub(super) fn previous_lane(self) -> Self {
        self.rotated::<{ LANES - 1 }>()
    }

    #[inline(always)]
    fn rotated<const BY: usize>(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: x.slide::<BY>(x), y: y.slide::<BY>(y), z: z.slide::<BY>(z) }
    }
}

impl<S: Simd> Add for Points<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Points<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Points<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, by: f32x8<S>) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by }
    }
}

/// One point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vec3(pub [f32; 3]);

impl Vec3 {
    pub(super) fn length(self) -> f32 {
        self.0.iter().map(|part| part * part).sum::<f32>().sqrt()
    }

    /// The same direction, no longer than `limit`.
    pub(super) fn at_most(self, limit: f32) -> Self {
        let finite = Self(self.0.map(|part| crate::range::within(part, -1e15, 1e15)));
        let length = finite.length();
        if length > limit { finite * (limit / length) } else { finite }
    }

    pub(super) fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }
}

impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, by: f32) -> Self {
        Self(self.0.map(|part| part * by))
    }
}
