use std::f64::consts::PI;
use std::sync::Arc;

use k3d_core::geometry::faces_around;
use k3d_core::prelude::*;

use crate::topology::polygons;

/// Stores unit normals as attributes.
///
/// Those that are called `N` are also stored as `normal`, which painters and files use.
#[derive(Node)]
pub struct CalculateNormals {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// At a corner of a selected face, the selected faces that differ by at most this are smoothed together.
    #[prop(default = 89f64.to_radians(), min = 0.0, max = PI, unit = Angle)]
    pub max_angle: f64,
    /// Stores one for each face.
    pub face: bool,
    /// Stores one for each corner of a face.
    #[prop(default = true)]
    pub vertex: bool,
    /// Stores one for each point.
    pub point: bool,
    /// The name of those for faces.
    #[prop(default = "N".into())]
    pub face_array: Arc<str>,
    /// The name of those for corners.
    #[prop(default = "N".into())]
    pub vertex_array: Arc<str>,
    /// The name of those for points.
    #[prop(default = "N".into())]
    pub point_array: Arc<str>,
}

impl Evaluate for CalculateNormals {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, selected) = (mesh.faces(), mesh.face_weights(cx.cache()));
        let (normals, around) = (
            faces.par_map(|face| face.normal(mesh.points())),
            cx.cache().get(faces_around, (faces, mesh.points().len())),
        );
        let mean = |point: usize, counts: &dyn Fn(u32) -> bool| {
            around[point]
                .iter()
                .filter(|&&face| counts(face))
                .map(|&face| normals[face as usize])
                .sum::<DVec3>()
                .normalize_or_zero()
        };
        let least = self.max_angle.cos() - 1e-12;
        let at_corner = |corner: usize| {
            let own = faces.face_at(corner as u32);
            let is_near = |other: u32| {
                selected.has(own)
                    && selected.has(other)
                    && normals[own as usize].dot(normals[other as usize]) >= least
            };
            mean(faces.point(corner as u32) as usize, &|other| other == own || is_near(other))
        };
        let wanted = [
            (Domain::FACE, &self.face_array, self.face.then(|| normals.clone())),
            (
                Domain::FACE_CORNER,
                &self.vertex_array,
                self.vertex.then(|| parallel::tabulate(faces.corners().len(), at_corner).into()),
            ),
            (
                Domain::Point,
                &self.point_array,
                self.point.then(|| parallel::tabulate(around.len(), |point| mean(point, &|_| true)).into()),
            ),
        ];
        let mut stored = Vec::new();
        for (domain, name, values) in
            wanted.iter().filter_map(|(domain, name, values)| Some((*domain, &***name, values.as_ref()?)))
        {
            ensure!(!name.is_empty() && !names::is_internal(name), "normals cannot be called `{name}`");
            stored.extend(
                [Some(name), (name == "N").then_some(names::NORMAL)]
                    .into_iter()
                    .flatten()
                    .map(|name| (domain, name, Attribute::new(values.clone()))),
            );
        }
        // Older ones could hide these.
        let cleared = stored.iter().fold(mesh.clone(), |mesh, (_, name, _)| mesh.without_attribute(name));
        Ok(stored
            .into_iter()
            .fold(cleared, |mesh, (domain, name, attribute)| mesh.with_attribute(domain, name, attribute)))
    }
}
