//! Splitting edges and faces without moving anything.

use k3d_core::geometry::{Adjacency, triangle_offsets};
use k3d_core::mesh::Rebuild;
use k3d_core::prelude::*;

use super::{cuts::Cuts, polygons};

/// Puts evenly spaced points into edges.
#[derive(Node)]
pub struct SubdivideEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How many in each.
    #[prop(default = 1, min = 1)]
    pub vertices: u32,
}

impl Evaluate for SubdivideEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, mut rebuild) = (Adjacency::of(&mesh, cx.cache()), Rebuild::new(&mesh));
        let edges = mesh.edge_weights(cx.cache()).chosen(around.edges.len());
        let fraction = |_, step| f64::from(step + 1) / (f64::from(self.vertices) + 1.0);
        let cuts = Cuts::new(&mut rebuild, &around, &edges, self.vertices, fraction)?;
        (0..around.len() as u32).for_each(|face| cuts.mend(&mut rebuild, face));
        Ok(rebuild.finish_keeping_points())
    }
}

/// Splits faces at their centres, at the middles of their sides, or at both.
#[derive(Node)]
pub struct SubdivideFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// `"center"` gives triangles, `"centermidpoints"` quads, and `"midpoints"` cuts off the corners.
    pub subdivision_type: SubdivisionType,
}

impl Evaluate for SubdivideFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, mut rebuild, selected) =
            (Adjacency::of(&mesh, cx.cache()), Rebuild::new(&mesh), mesh.face_weights(cx.cache()));
        let is_cut = |edge: usize| {
            self.subdivision_type != SubdivisionType::Center
                && around.on_edge(edge as u32).iter().any(|&corner| selected.has(around.face_at(corner)))
        };
        let cuts =
            Cuts::new(&mut rebuild, &around, &parallel::filter(around.edges.len(), is_cut), 1, |_, _| 0.5)?;
        for face in 0..around.len() as u32 {
            if selected.has(face) {
                self.split(face, &around, &cuts, &mut rebuild);
            } else {
                cuts.mend(&mut rebuild, face);
            }
        }
        Ok(rebuild.finish_keeping_points())
    }
}

impl SubdivideFaces {
    fn split(&self, face: u32, faces: &Faces, cuts: &Cuts, rebuild: &mut Rebuild) {
        let (outline, corners) = (cuts.outline(rebuild, face), faces.corners_of(face));
        let (count, at) = (corners.len(), |place: usize| outline[place % outline.len()]);
        if self.subdivision_type == SubdivisionType::Midpoints {
            rebuild.put(face, outline.iter().skip(1).step_by(2).map(|middle| middle.across()));
            return (0..count).for_each(|side| {
                rebuild.put(face, [at(2 * side + 1), at(2 * side + 2), at(2 * side + 3).across()])
            });
        }
        let centre = rebuild.blend(&Vec::from_iter(corners.map(|corner| (corner, (count as f64).recip()))));
        (0..count).for_each(|side| match self.subdivision_type {
            SubdivisionType::Center => rebuild.put(face, [at(side), at(side + 1).across(), centre]),
            _ => rebuild.put(face, [at(2 * side + 1), at(2 * side + 2), at(2 * side + 3).across(), centre]),
        });
    }
}

/// Where [`SubdivideFaces`] adds points.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SubdivisionType {
    /// In the centre.
    Center,
    /// There, and in the middle of each side.
    #[default]
    #[choice("centermidpoints")]
    CenterMidpoints,
    /// Only in the middle of each side.
    Midpoints,
}

/// Cuts faces into triangles on their own points.
#[derive(Node)]
pub struct TriangulateFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for TriangulateFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        Ok(Self::of(&mesh, mesh.face_weights(cx.cache()).chosen(mesh.faces().len()), cx))
    }
}

impl TriangulateFaces {
    pub(super) fn of(mesh: &Mesh, mut chosen: Vec<u32>, cx: &Context) -> Mesh {
        let faces = mesh.faces();
        chosen.retain(|&face| faces[face as usize].len() > 3);
        if chosen.is_empty() {
            return mesh.clone();
        }
        let (corners, rows, mut rebuild) =
            (cx.cache().corner_triangles(mesh), triangle_offsets(faces), Rebuild::new(mesh));
        for face in chosen {
            for &[a, b, c] in &corners.as_chunks().0[rows.range(face as usize)] {
                let corner = |(from, to)| {
                    if faces.next(from) == to { rebuild.corner(from) } else { rebuild.corner(from).across() }
                };
                let triangle = [(a, b), (b, c), (c, a)].map(corner);
                rebuild.put(face, triangle);
            }
        }
        rebuild.finish_keeping_points()
    }
}
