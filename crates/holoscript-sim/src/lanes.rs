//! The choice of vector instructions, made at run time.
//!
//! Kernels are written once over vectors of a fixed number of lanes, and never fuse a multiply with
//! an add, so a narrower CPU takes more instructions to reach the same bits.

use fearless_simd::{Level, Simd};

/// A set of vector instructions that this CPU has. It changes a solver's speed, never its result.
#[derive(Clone, Copy, Debug)]
pub struct Width {
    level: Level,
    name: &'static str,
}

impl Width {
    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self::widest_first().next().unwrap_or(Self { level: Level::new(), name: "portable" })
    }

    /// Every one that this CPU has, fastest first. Never empty.
    pub fn available() -> Vec<Self> {
        std::iter::once(Self::best()).chain(Self::widest_first().skip(1)).collect()
    }

    /// The usual name of the instruction set, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The token that `fearless_simd::dispatch!` takes.
    pub fn level(self) -> Level {
        self.level
    }

    fn widest_first() -> impl Iterator<Item = Self> {
        let cpu = Level::new();
        let levels: [(Option<Level>, &str); _] = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (cpu.as_avx512().map(Simd::level), "avx512"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (cpu.as_avx2().map(Simd::level), "avx2"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (cpu.as_sse4_2().map(Simd::level), "sse4.2"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (cpu.as_sse2().map(Simd::level), "sse2"),
            #[cfg(target_arch = "aarch64")]
            (cpu.as_neon().map(Simd::level), "neon"),
        ];
        levels.into_iter().filter_map(|(level, name)| Some(Self { level: level?, name }))
    }
}

impl Default for Width {
    fn default() -> Self {
        Self::best()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_available_width_is_another_instruction_set() {
        let widths = Width::available();
        let levels: std::collections::HashSet<_> =
            widths.iter().map(|width| std::mem::discriminant(&width.level)).collect();
        assert_eq!(levels.len(), widths.len());
        assert_eq!(widths[0].name(), Width::best().name());
    }
}
