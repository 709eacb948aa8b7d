//! Seeded random numbers. A document stores only the seed, so the sequence is part of its format.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

/// Steele, Lea and Flood's SplitMix64.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// The sequence of one `element`. It is the same on any thread, and however many others there are.
    pub fn new(seed: u32, element: usize) -> Self {
        Self(Self(u64::from(seed) << 32 ^ element as u64).word())
    }

    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    }

    /// From 0 up to but not including 1.
    pub fn real(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A unit vector. By Archimedes' theorem, an even height gives an even spread.
    pub fn direction(&mut self) -> DVec3 {
        let height = 2.0 * self.real() - 1.0;
        (DVec2::from_angle(TAU * self.real()) * (1.0 - height * height).sqrt()).extend(height)
    }

    /// An index, with the odds that `running_totals` adds up. They must not be empty.
    pub fn weighted(&mut self, running_totals: &[f64]) -> usize {
        let last = running_totals.len() - 1;
        let mark = self.real() * running_totals[last];
        running_totals.partition_point(|&total| total <= mark).min(last)
    }
}
