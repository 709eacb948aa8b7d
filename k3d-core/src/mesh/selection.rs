//! Component selection. It is an attribute of weights, so it flows down the pipeline and can be soft.

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::{Attribute, Domain, Faces, Mesh, names};
use crate::cache::Cache;
use crate::data::{Array, NONE, parallel};
use crate::geometry::Edges;

/// What a modifier acts on.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Selection {
    /// What the input carries, or everything if it carries no selection.
    #[default]
    Input,
    /// Everything.
    All,
    /// Points, by index.
    Points(Vec<u32>),
    /// Edges, by their two points in either order.
    Edges(Vec<[u32; 2]>),
    /// Faces, by index.
    Faces(Vec<u32>),
}

impl Selection {
    /// `mesh` carrying this selection in place of its own. A component that does not exist is an error.
    pub fn apply(&self, mesh: &Mesh) -> Result<Mesh> {
        let (domain, rows) = match self {
            Self::Input => return Ok(mesh.clone()),
            Self::All => (Domain::Detail, vec![0]),
            Self::Points(points) => (Domain::Point, mark(mesh, Domain::Point, points)?),
            Self::Faces(faces) => (Domain::FACE, mark(mesh, Domain::FACE, faces)?),
            Self::Edges(edges) => (Domain::FACE_CORNER, mark_edges(mesh.faces(), edges)?),
        };
        let cleared = mesh.clone().without_attribute(names::SELECTION);
        Ok(cleared.with_attribute(domain, names::SELECTION, Attribute::indexed([1.0], rows)))
    }
}

fn mark(mesh: &Mesh, domain: Domain, chosen: &[u32]) -> Result<Vec<u32>> {
    let count = mesh.count(domain);
    let mut rows = vec![NONE; count];
    for &index in chosen {
        let Some(row) = rows.get_mut(index as usize) else {
            bail!("selection: {domain} {index} does not exist ({count} {domain}s)");
        };
        *row = 0;
    }
    Ok(rows)
}

fn mark_edges(faces: &Faces, chosen: &[[u32; 2]]) -> Result<Vec<u32>> {
    let undirected = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut found: FxHashMap<_, _> = chosen.iter().map(|&edge| (undirected(edge), false)).collect();
    let mut visit = |side| found.get_mut(&undirected(side)).map(|found| *found = true);
    let rows = faces.sides().map(|side| visit(side).map_or(NONE, |()| 0)).collect();
    if let Some([a, b]) = chosen.iter().find(|&&edge| !found[&undirected(edge)]) {
        bail!("selection: no edge joins points {a} and {b}");
    }
    Ok(rows)
}

/// How strongly each component is selected, from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    /// All are wholly selected.
    All,
    /// One weight for each.
    Each(Array<f64>),
}

impl Weights {
    /// The weight of one component.
    #[inline]
    pub fn of(&self, component: u32) -> f64 {
        if let Self::Each(weights) = self { weights[component as usize] } else { 1.0 }
    }

    /// Whether a component is selected at all.
    #[inline]
    pub fn has(&self, component: u32) -> bool {
        self.of(component) > 0.0
    }

    /// Those of `count` components that are.
    pub fn chosen(&self, count: usize) -> Vec<u32> {
        parallel::filter(count, |component| self.has(component as u32))
    }
}

impl Mesh {
    /// Whether it carries a selection, even an empty one. If not, nodes act on all of it.
    pub fn has_selection(&self) -> bool {
        self.selection_layers().iter().any(Option::is_some)
    }

    /// The weights of the edges, as numbered by [`Cache::edges`]. A selection of points selects the edges
    /// between them, and one of faces selects their sides.
    pub fn edge_weights(&self, cache: &Cache) -> Weights {
        let ([whole, on_faces, on_points, on_edges], faces) = (self.selection_layers(), self.faces());
        if on_faces.or(on_points).or(on_edges).is_none() && whole.is_none_or(|_| weight(whole, 0) == 1.0) {
            return Weights::All;
        }
        let edges = cache.edges(self);
        let mut weights = vec![0.0f64; edges.len()];
        for (corner, ([from, to], face)) in faces.sides().zip(faces.offsets().element_rows()).enumerate() {
            let own = match (on_edges, on_faces.or(on_points)) {
                (Some(_), _) => weight(on_edges, corner),
                (None, None) => weight(whole, 0),
                _ => weight(on_points, from as usize)
                    .min(weight(on_points, to as usize))
                    .max(weight(on_faces, face as usize)),
            };
            let edge = &mut weights[edges.of_corners()[corner] as usize];
            *edge = edge.max(own);
        }
        Weights::Each(weights.into())
    }

    /// The weights of the points. A selection of faces or edges selects their points.
    pub fn point_weights(&self, cache: &Cache) -> Weights {
        let [whole, faces, points, edges] = self.selection_layers();
        match (points, faces, edges) {
            (Some(points), ..) => Weights::Each(cache.get(dense_weights, (points,))),
            (None, None, None) => self.uniform_weights(whole, Domain::Point),
            _ => {
                Weights::Each(cache.get(spread_to_points, (self.faces(), faces, edges, self.points().len())))
            }
        }
    }

    /// The weights of the faces. A selection of points or edges selects the faces that they enclose.
    pub fn face_weights(&self, cache: &Cache) -> Weights {
        let [whole, faces, points, edges] = self.selection_layers();
        match (faces, points, edges) {
            (Some(faces), ..) => Weights::Each(cache.get(dense_weights, (faces,))),
            (None, None, None) => self.uniform_weights(whole, Domain::FACE),
            _ => Weights::Each(cache.get(enclosed_faces, (self.faces(), points, edges))),
        }
    }

    /// The points that the mesh itself marks as selected.
    pub fn selected_points(&self, cache: &Cache) -> Array<u32> {
        self.selected(Domain::Point, cache)
    }

    /// The faces that the mesh itself marks as selected.
    pub fn selected_faces(&self, cache: &Cache) -> Array<u32> {
        self.selected(Domain::FACE, cache)
    }

    /// The edges that the mesh itself marks as selected, as numbered by [`Cache::edges`].
    pub fn selected_edges(&self, cache: &Cache) -> Array<u32> {
        let Some(weights) = self.attribute(Domain::FACE_CORNER, names::SELECTION) else {
            return Array::default();
        };
        cache.get(marked_edges, (&cache.edges(self), weights))
    }

    fn selected(&self, domain: Domain, cache: &Cache) -> Array<u32> {
        self.attribute(domain, names::SELECTION)
            .map(|weights| cache.get(positive, (weights,)))
            .unwrap_or_default()
    }

    fn selection_layers(&self) -> [Option<&Attribute>; 4] {
        let domains = [Domain::Detail, Domain::FACE, Domain::Point, Domain::FACE_CORNER];
        domains.map(|domain| self.attribute(domain, names::SELECTION))
    }

    fn uniform_weights(&self, whole: Option<&Attribute>, domain: Domain) -> Weights {
        match whole.map_or(1.0, |whole| weight(Some(whole), 0)) {
            1.0 => Weights::All,
            weight => Weights::Each(vec![weight; self.count(domain)].into()),
        }
    }
}

fn weight(weights: Option<&Attribute>, element: usize) -> f64 {
    weights.and_then(|weights| weights.get(element)).copied().unwrap_or(0.0)
}

fn dense_weights(weights: &Attribute) -> Array<f64> {
    parallel::tabulate(weights.len(), |element| weight(Some(weights), element)).into()
}

fn positive(weights: &Attribute) -> Array<u32> {
    parallel::filter(weights.len(), |element| weight(Some(weights), element) > 0.0).into()
}

fn marked_edges(edges: &Edges, weights: &Attribute) -> Array<u32> {
    let mut marked: Vec<u32> = parallel::gather(edges.of_corners(), &positive(weights));
    marked.sort_unstable();
    marked.dedup();
    marked.into()
}

fn spread_to_points(
    faces: &Faces,
    on_faces: Option<&Attribute>,
    on_edges: Option<&Attribute>,
    count: usize,
) -> Array<f64> {
    let mut weights = vec![0.0f64; count];
    for (corner, (side, face)) in faces.sides().zip(faces.offsets().element_rows()).enumerate() {
        let strongest = weight(on_faces, face as usize).max(weight(on_edges, corner));
        for point in side {
            weights[point as usize] = weights[point as usize].max(strongest);
        }
    }
    weights.into()
}

fn enclosed_faces(faces: &Faces, on_points: Option<&Attribute>, on_edges: Option<&Attribute>) -> Array<f64> {
    let at =
        |corner: usize| weight(on_points, faces.corners()[corner] as usize).max(weight(on_edges, corner));
    parallel::tabulate(faces.len(), |face| faces.offsets().range(face).map(at).fold(1.0, f64::min)).into()
}
