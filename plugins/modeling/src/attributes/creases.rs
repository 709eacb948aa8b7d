//! What stays sharp in subdivision.

use k3d_core::prelude::*;

use crate::topology::polygons;

/// Marks edges to stay sharp in `CatmullClark` and `SdsPainter`. The result has no selection.
#[derive(Node)]
pub struct CreaseEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// For how many levels of subdivision. 0 is smooth, and 10 is sharp for ever.
    #[prop(default = 10.0, min = 0.0, max = 10.0)]
    pub sharpness: f64,
}

impl Evaluate for CreaseEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (edges, selected) = (cx.cache().edges(&mesh), mesh.edge_weights(cx.cache()));
        Ok(creased(&mesh, Domain::FACE_CORNER, self.sharpness, |corner| {
            selected.of(edges.of_corners()[corner])
        }))
    }
}

/// Marks points to stay sharp in `CatmullClark` and `SdsPainter`. The result has no selection.
#[derive(Node)]
pub struct CreasePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// For how many levels of subdivision. 0 is smooth, and 10 is sharp for ever.
    #[prop(default = 10.0, min = 0.0, max = 10.0)]
    pub sharpness: f64,
}

impl Evaluate for CreasePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let selected = mesh.point_weights(cx.cache());
        Ok(creased(&mesh, Domain::Point, self.sharpness, |point| selected.of(point as u32)))
    }
}

/// The selection goes, as subdivision would otherwise act only on that.
fn creased(mesh: &Mesh, domain: Domain, sharpness: f64, weight: impl Fn(usize) -> f64 + Sync) -> Mesh {
    let old = mesh.attribute(domain, names::CREASE);
    let creases = parallel::tabulate(mesh.count(domain), |element| {
        let old = old.and_then(|old| old.get(element)).unwrap_or(&0.0);
        Some(old * (1.0 - weight(element)) + sharpness * weight(element)).filter(|&crease| crease > 0.0)
    });
    mesh.clone().without_attribute(names::SELECTION).with_attribute(
        domain,
        names::CREASE,
        Attribute::partial(creases),
    )
}
