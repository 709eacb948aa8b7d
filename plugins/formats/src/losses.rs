//! Making meshes fit a format, and saying what could not.

use std::collections::{BTreeSet, HashMap};

use k3d_core::geometry::Tolerance;
use k3d_core::mesh::Values;
use k3d_core::node::{Export, Placed};
use k3d_core::prelude::*;

/// Tessellates each different mesh once.
#[derive(Default)]
pub struct Tessellator(HashMap<u64, Mesh>);

impl Tessellator {
    pub fn get(&mut self, name: &str, mesh: &Mesh) -> Result<Mesh> {
        let identity = mesh.identity().number();
        if let Some(done) = self.0.get(&identity) {
            return Ok(done.clone());
        }
        let done = mesh.tessellated(Tolerance::EXPORT).with_context(|| format!("node `{name}`"))?;
        Ok(self.0.entry(identity).or_insert(done).clone())
    }
}

/// Every copy of every mesh, with only faces, polylines and particles.
pub fn tessellated(export: &Export) -> Result<Vec<Placed>> {
    let mut tessellator = Tessellator::default();
    let placed = export.placed().into_iter().filter(|placed| !placed.mesh.is_empty());
    placed.map(|placed| Ok(Placed { mesh: tessellator.get(&placed.name, &placed.mesh)?, ..placed })).collect()
}

/// Names each attribute of `meshes` that does not pass `is_kept`.
pub fn warn<'a>(
    cx: &Context,
    format: &str,
    meshes: impl IntoIterator<Item = &'a Mesh>,
    is_kept: impl Fn(Domain, &str, &Values) -> bool,
) {
    let attributes = meshes.into_iter().flat_map(Mesh::attributes);
    let lost = attributes
        .filter(|&(domain, name, data)| !names::is_internal(name) && !is_kept(domain, name, data.values()));
    let lost = BTreeSet::from_iter(lost.map(|(domain, name, _)| (domain, name)));
    if !lost.is_empty() {
        let listed = Vec::from_iter(
            lost.into_iter().map(|(domain, name)| format!("{domain} {}", crate::text::quoted(name))),
        );
        cx.warn(format!(
            "{format} cannot hold these attributes, so they were left out: {}",
            listed.join(", ")
        ));
    }
}

/// Whether single precision keeps every point as it is.
pub fn fit_f32(points: &[DVec3]) -> bool {
    parallel::position(points, |&point| point.as_vec3().as_dvec3() != point).is_none()
}

/// Whether single precision would visibly move points that lie within `bounds`, as at map coordinates.
pub fn is_far_for_f32(bounds: Bounds) -> bool {
    !bounds.is_empty() && bounds.min.abs().max(bounds.max.abs()).max_element() > 64.0 * bounds.size().length()
}
