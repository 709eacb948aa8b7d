use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::{
    path::{Path, Paths},
    skin::Skin,
};
use crate::outlines::area_of;
use crate::sources::circle;

/// Draws a profile along curves into faces, with mitred corners and UVs.
#[derive(Node)]
pub struct Sweep {
    pub input_mesh: Mesh,
    /// Curves in the xy plane, whose y starts out pointing up. With none, it is a circle.
    pub profile: Mesh,
    /// The radius of that circle.
    #[prop(default = 0.25, min = 0.0)]
    pub radius: f64,
    /// Its number of sides.
    #[prop(default = 12, min = 3)]
    pub sides: u32,
    /// How far the profile turns on the way.
    #[prop(unit = Angle)]
    pub twist: f64,
    /// Its size at the end of an open curve.
    #[prop(default = 1.0)]
    pub end_scale: f64,
    /// Closes the ends of a closed profile.
    #[prop(default = true)]
    pub caps: bool,
    /// How far straight pieces may stray from a curve, as a part of its size.
    #[prop(default = 5e-4, min = 1e-6)]
    pub tolerance: f64,
}

impl Evaluate for Sweep {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let paths = Paths::of(&self.input_mesh, self.tolerance)?;
        let profiles = Paths::of(&self.outline()?, self.tolerance).context("profile")?;
        check_size(paths.mesh.points().len() as f64 * profiles.mesh.points().len() as f64, "faces")?;
        let (holes, mut skin) = (profiles.holes(), Skin::default());
        for path in &paths.all {
            let sections = self.sections(path);
            for (profile, &is_hole) in profiles.all.iter().zip(&holes) {
                let width = profile.points.len() - usize::from(profile.is_closed);
                let places = sections.iter().enumerate().flat_map(|(at, section)| {
                    profile.points[..width].iter().map(move |point| (at, section.transform_point3(*point)))
                });
                let points = Vec::from_iter(places.map(|(at, place)| skin.add_point(place, path, at)));
                let is_flipped = profile.is_closed && (area_of(&profile.points).z < 0.0) != is_hole;
                skin.add_sheet(
                    path,
                    [path.steps(), profile.steps()],
                    is_flipped,
                    self.caps && profile.is_closed && !path.is_closed,
                    |row, column| {
                        (
                            points[path.wrapped(row) * width + profile.wrapped(column)],
                            row,
                            dvec2(profile.part(column), path.part(row)),
                        )
                    },
                );
            }
        }
        skin.finish(&paths, &self.input_mesh, cx)
    }
}

impl Sweep {
    fn outline(&self) -> Result<Mesh> {
        if !self.profile.is_empty() {
            return Ok(self.profile.clone());
        }
        check_size(self.sides.into(), "points")?;
        let points = Array::from_iter(circle(self.sides).map(|at| (self.radius * at).extend(0.0)));
        Ok(Mesh::new(points).with_primitives(Kind::Curve, Ragged::from_iter([(0..self.sides).chain([0])])))
    }

    /// From the profile's plane to the plane that halves the corner at each point.
    fn sections(&self, path: &Path) -> Vec<DAffine3> {
        let (frames, last) = (path.frames(), path.steps() - 1);
        let section = |at: usize| {
            let (frame, part) = (frames[at.min(last)], path.part(at));
            let before = if path.is_closed && at == 0 { last } else { at.max(1) - 1 };
            let (ahead, normal) =
                (frame.z_axis, (frame.z_axis + path.direction(before)).normalize_or(frame.z_axis));
            let scale = if path.is_closed { 1.0 } else { 1.0 + (self.end_scale - 1.0) * part };
            let across = |axis: DVec2| {
                let offset = frame * (scale * DVec2::from_angle(self.twist * part).rotate(axis)).extend(0.0);
                // A hairpin's mitre would reach very far.
                offset - ahead * offset.dot(normal) / ahead.dot(normal).max(0.1)
            };
            DAffine3::from_cols(across(DVec2::X), across(DVec2::Y), DVec3::ZERO, path.points[at])
        };
        (0..path.points.len() - usize::from(path.is_closed)).map(section).collect()
    }
}
