mod grid;
mod imprint;
mod soup;
mod stand_in;
#[cfg(test)]
mod tests;

use k3d_core::cache::Key;
use k3d_core::geometry::volume;
use k3d_core::prelude::*;

use imprint::Imprint;
pub(super) use soup::Soup;
use stand_in::StandIn;

use crate::topology::merge_faces;

/// Fewer triangles than this are quick as they are.
const LEAST_COARSENED: usize = 20_000;

/// Joins, intersects or subtracts closed meshes.
///
/// Flat faces stay polygons, and all keep their attributes. Curves, particles and patches pass through.
#[derive(Node)]
pub struct Boolean {
    /// The meshes, which are combined from left to right.
    pub inputs: Vec<Mesh>,
    /// `"difference"` is the first without the rest.
    pub operation: Operation,
}

impl Evaluate for Boolean {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        for (place, input) in self.inputs.iter().enumerate() {
            check_solid(input, cx.cache()).with_context(|| format!("input {place}"))?;
        }
        let surface = self.dressed(&self.combined(cx)?, cx)?;
        let has_others = |input: &&Mesh| {
            Kind::ALL.iter().any(|&kind| kind != Kind::Face && !input.primitives(kind).is_empty())
        };
        let others = self.inputs.iter().filter(has_others).map(|input| {
            input.with_only_kinds(|kind| kind != Kind::Face).without_attribute(names::SELECTION)
        });
        Mesh::concat(&Vec::from_iter([surface].into_iter().chain(others)))
    }
}

/// What a [`Boolean`] keeps.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operation {
    /// What is in any mesh.
    #[default]
    Union,
    /// What is in all.
    Intersection,
    /// What is only in the first.
    Difference,
}

impl Operation {
    /// Whether what it leaves of an input faces the other way.
    fn turns(self, input: usize) -> bool {
        input > 0 && self == Self::Difference
    }
}

impl Boolean {
    fn combined(&self, cx: &Context) -> Result<Soup> {
        let (soup, operation) = (Soup::of(&self.inputs, cx.cache()), self.operation);
        let inputs = Offsets::from_sizes(self.inputs.iter().map(|input| input.points().len()));
        let quick = || {
            let stand_in = StandIn::of(&soup, &inputs)?;
            let result = stand_in.coarse.combined(&inputs, operation, cx).ok()?;
            stand_in.restore(&result, |input| operation.turns(input as usize))
        };
        let result = (soup.triangles.len() >= LEAST_COARSENED).then(quick).flatten();
        result.map_or_else(|| soup.combined(&inputs, operation, cx), Ok)
    }

    /// The triangles with the inputs' attributes, and as polygons where those were flat.
    fn dressed(&self, soup: &Soup, cx: &Context) -> Result<Mesh> {
        let (parents, bare) = (&soup.parents, soup.mesh());
        let is_plain = |input: &Mesh| {
            input.attributes().next().is_none() && input.faces().offsets().uniform_size() == Some(3)
        };
        if self.inputs.iter().all(is_plain) {
            return Ok(bare);
        }

        let inputs = self.inputs.iter().enumerate().map(|(place, input)| {
            let faces = input.with_only_kinds(|kind| kind == Kind::Face).without_attribute(names::SELECTION);
            if self.operation.turns(place) {
                faces.with_normals_mapped(|_, normal| Some(-normal))
            } else {
                faces
            }
        });
        let old = Mesh::concat(&Vec::from_iter(inputs))?;
        let was_flat = old.faces().par_map(|face| {
            let (area, origin) = (face.area_vector(old.points()), old.points()[face[0] as usize]);
            face.len() > 3
                && face.iter().all(|&point| {
                    (old.points()[point as usize] - origin).dot(area).abs() <= 1e-9 * area.length().powf(1.5)
                })
        });
        let joins = |_, one: u32, other: u32| {
            parents[one as usize] == parents[other as usize] && was_flat[parents[one as usize] as usize]
        };
        Ok(merge_faces(&Imprint::apply(&old, &bare, parents, cx.cache()), cx, joins).0)
    }
}

fn check_solid(mesh: &Mesh, cache: &Cache) -> Result<()> {
    let (points, faces) = (mesh.points(), mesh.faces());
    ensure!(!faces.is_empty() || mesh.is_empty(), "it has no faces; Polygonize makes them of patches");
    cache.try_get_or_build(&Key::new::<Boolean>().with(faces), || {
        cache.edges(mesh).check(faces, |_| true).map(|()| true)
    })?;
    let least = -1e-12 * cache.bounds(mesh).size().length().powi(3);
    ensure!(cache.get(volume, (points, faces)) >= least, "it is inside out; OrientFaces mends that");
    Ok(())
}
