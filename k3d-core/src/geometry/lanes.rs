//! Triangles side by side, so that a loop over them runs on vectors.

use glam::{Mat4, Vec3};

/// The corners of [`Self::COUNT`] triangles, with each coordinate in a row of its own.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct TriangleLanes([[[f32; Self::COUNT]; 3]; 3]);

impl TriangleLanes {
    /// The triangles in one.
    pub const COUNT: usize = 32;

    /// Lays out `triangles` in `room`. The lanes that are left at the end repeat one of the others.
    pub fn gather<'a>(room: &'a mut Vec<Self>, triangles: &[[u32; 3]], positions: &[Vec3]) -> &'a [Self] {
        let needed = triangles.len().div_ceil(Self::COUNT);
        room.resize_with(needed.max(room.len()), Self::default);
        let (whole, rest) = triangles.as_chunks();
        let last = rest.first().map(|first| std::array::from_fn(|lane| *rest.get(lane).unwrap_or(first)));
        for (lanes, triangles) in room.iter_mut().zip(whole.iter().chain(&last)) {
            lanes.fill(triangles, positions);
        }
        &room[..needed]
    }

    /// Transposing four corners at a time takes half as long as moving their numbers one by one.
    fn fill(&mut self, triangles: &[[u32; 3]; Self::COUNT], positions: &[Vec3]) {
        for (quarter, triangles) in triangles.as_chunks::<4>().0.iter().enumerate() {
            for (end, rows) in self.0.iter_mut().enumerate() {
                let corner = |lane: usize| positions[triangles[lane][end] as usize].extend(0.0);
                let turned = Mat4::from_cols(corner(0), corner(1), corner(2), corner(3)).transpose();
                for (axis, row) in rows.iter_mut().enumerate() {
                    turned.col(axis).write_to_slice(&mut row[4 * quarter..]);
                }
            }
        }
    }

    /// One triangle.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> [Vec3; 3] {
        let [a, b, c] = &self.0;
        let corner = |[x, y, z]: &[[f32; Self::COUNT]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        [corner(a), corner(b), corner(c)]
    }
}
