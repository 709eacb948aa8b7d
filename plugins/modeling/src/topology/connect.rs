use k3d_core::mesh::Rebuild;
use k3d_core::prelude::*;

use super::{cuts::chord, polygons, unchanged};

/// Cuts each face whose selected corners form two runs of equal length, by edges from one run to the other.
///
/// The result has no selection of points.
#[derive(Node)]
pub struct ConnectVertices {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for ConnectVertices {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, selected, mut rebuild) =
            (mesh.faces(), mesh.point_weights(cx.cache()), Rebuild::new(&mesh));
        let mut has_cut = false;
        for (points, face) in faces.rows().zip(0..) {
            let (count, is_selected) =
                (points.len(), |place: usize| selected.has(points[place % points.len()]));
            let starts = (0..count).filter(|&place| is_selected(place) && !is_selected(place + count - 1));
            let runs = starts.map(|start| (start, (start..).take_while(|&place| is_selected(place)).count()));
            let [(one, length), (other, other_length)] = Vec::from_iter(runs)[..] else { continue };
            if length != other_length {
                continue;
            }
            let outline = Vec::from_iter(faces.corners_of(face).map(|corner| rebuild.corner(corner)));
            let ends = |step: usize| [(one + step) % count, (other + length - 1 - step) % count];
            rebuild.put(face, chord(&outline, ends(0)[1], ends(0)[0]));
            for ([a, d], [b, c]) in (1..length).map(|step| (ends(step - 1), ends(step))) {
                rebuild.put(face, [outline[a], outline[b].across(), outline[c], outline[d].across()]);
            }
            rebuild.put(face, chord(&outline, ends(length - 1)[0], ends(length - 1)[1]));
            has_cut = true;
        }
        let cut = if has_cut {
            rebuild.finish_keeping_points()
        } else {
            unchanged(&mesh, "no face has two equal runs of selected corners", cx)?
        };
        Ok(cut.without_attributes(|domain, name| (domain, name) == (Domain::Point, names::SELECTION)))
    }
}
