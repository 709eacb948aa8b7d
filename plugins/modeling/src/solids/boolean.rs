use k3d_core::cache::{Footprint, Key};
use k3d_core::data::Shared;
use k3d_core::geometry::{triangle_offsets, volume};
use k3d_core::prelude::*;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64, OpType};
use rayon::prelude::*;

use super::imprint::Imprint;
use crate::topology::merge_faces;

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
        let cache = cx.cache();
        let solid = |(place, input)| solid(input, place, cache).with_context(|| format!("input {place}"));
        let solids: Vec<_> = self.inputs.par_iter().enumerate().map(solid).collect();
        let solids = solids.into_iter().collect::<Result<Vec<_>>>()?;
        let Some((first, others)) = solids.split_first() else { return Ok(Mesh::default()) };
        let operation = [OpType::Add, OpType::Intersect, OpType::Subtract][self.operation as usize];
        let mut result = None;
        for other in others {
            cx.check_cancelled()?;
            result = Some(result.as_ref().unwrap_or(&first.0).boolean(&other.0, operation));
        }
        let result = result.as_ref().unwrap_or(&first.0);
        ensure!(result.status() == Error::NoError, "the meshes cannot be combined: {:?}", result.status());

        let surface = self.dressed(&result.get_mesh_gl64(-1), cx)?;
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

impl Boolean {
    /// The library's triangles, with the inputs' attributes, and as polygons where those were flat.
    fn dressed(&self, raw: &MeshGL64, cx: &Context) -> Result<Mesh> {
        let starts = Offsets::from_sizes(self.inputs.iter().map(|input| input.faces().len()));
        let runs = raw.run_original_id.iter().zip(raw.run_index.array_windows());
        let parents = runs.flat_map(|(&input, &[start, end])| {
            let first = starts.start(input as usize) as u32;
            raw.face_id[start as usize / 3..end as usize / 3].iter().map(move |&face| first + face as u32)
        });
        let (parents, bare) = (Vec::from_iter(parents), triangles_of(raw));
        let is_plain = |input: &Mesh| {
            input.attributes().next().is_none() && input.faces().offsets().uniform_size() == Some(3)
        };
        if self.inputs.iter().all(is_plain) {
            return Ok(bare);
        }

        let inputs = self.inputs.iter().enumerate().map(|(place, input)| {
            let faces = input.with_only_kinds(|kind| kind == Kind::Face).without_attribute(names::SELECTION);
            let is_inside_out = place > 0 && self.operation == Operation::Difference;
            if is_inside_out { faces.with_normals_mapped(|_, normal| Some(-normal)) } else { faces }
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
        Ok(merge_faces(&Imprint::apply(&old, &bare, &parents, cx.cache()), cx, joins).0)
    }
}

pub(super) fn triangles_of(raw: &MeshGL64) -> Mesh {
    let corners = parallel::map(&raw.tri_verts, |&point| point as u32);
    let faces = Ragged::new(Offsets::uniform(corners.len() / 3, 3), corners);
    Mesh::new(bytemuck::cast_slice::<_, DVec3>(&raw.vert_properties).to_vec()).with_faces(faces.into())
}

/// An input as the library has it, with its search tree.
struct Solid(Manifold);

impl Footprint for Solid {
    fn bytes(&self) -> usize {
        250 * self.0.num_tri()
    }
}

fn solid(mesh: &Mesh, place: usize, cache: &Cache) -> Result<Shared<Solid>> {
    let (points, faces) = (mesh.points(), mesh.faces());
    ensure!(!faces.is_empty() || mesh.is_empty(), "it has no faces; Polygonize makes them of patches");
    cache.try_get_or_build(&Key::new::<Solid>().with(points).with(faces).with(place), || {
        cache.try_get_or_build(&Key::new::<Boolean>().with(faces), || {
            cache.edges(mesh).check(faces, |_| true).map(|()| true)
        })?;
        let size = Bounds::of(points).size().length();
        ensure!(volume(points, faces) >= -1e-12 * size.powi(3), "it is inside out; OrientFaces mends that");
        let raw = MeshGL64 {
            num_prop: 3,
            vert_properties: bytemuck::cast_slice(points).to_vec(),
            tri_verts: parallel::map(&cache.triangles(mesh), |&point| point.into()),
            face_id: triangle_offsets(faces).element_rows().map(u64::from).collect(),
            run_original_id: vec![place as u32],
            ..MeshGL64::default()
        };
        let solid = if faces.is_empty() { Manifold::empty() } else { Manifold::from_mesh_gl64(&raw) };
        ensure!(solid.status() == Error::NoError, "it does not bound a solid: {:?}", solid.status());
        Ok(Shared::new(Solid(solid)))
    })
}
