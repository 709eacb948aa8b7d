//! Triangles that remember their faces, and the library that combines them.

use k3d_core::geometry::triangle_offsets;
use k3d_core::prelude::*;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64, OpType};
use rayon::prelude::*;

use super::Operation;

pub type Triangle = [u32; 3];

#[derive(Clone, Default)]
pub struct Soup {
    pub points: Array<DVec3>,
    pub triangles: Vec<Triangle>,
    /// The face that each triangle lies on, counted through all inputs.
    pub parents: Vec<u32>,
}

impl Soup {
    pub fn with_room(triangles: usize) -> Self {
        Self {
            points: Array::default(),
            triangles: Vec::with_capacity(triangles),
            parents: Vec::with_capacity(triangles),
        }
    }

    /// The faces of `inputs`, one after the other.
    pub fn of(inputs: &[Mesh], cache: &Cache) -> Self {
        let count = inputs.iter().map(|input| cache.triangles(input).len() / 3).sum();
        let (mut soup, mut points, mut first_face) = (Self::with_room(count), Vec::new(), 0);
        for input in inputs {
            let (own, first_point) = (cache.triangles(input), points.len() as u32);
            soup.triangles
                .extend(own.as_chunks().0.iter().map(|own: &Triangle| own.map(|at| first_point + at)));
            soup.parents.extend(triangle_offsets(input.faces()).element_rows().map(|face| first_face + face));
            points.extend_from_slice(input.points());
            first_face += input.faces().len() as u32;
        }
        Self { points: points.into(), ..soup }
    }

    /// What the library gives.
    pub fn from_raw(raw: &MeshGL64) -> Self {
        Self {
            points: bytemuck::cast_slice(&raw.vert_properties).to_vec().into(),
            triangles: parallel::map(raw.tri_verts.as_chunks().0, |points| points.map(|point| point as u32)),
            parents: parallel::map(&raw.face_id, |&face| face as u32),
        }
    }

    #[inline]
    pub fn push(&mut self, triangle: Triangle, parent: u32) {
        self.triangles.push(triangle);
        self.parents.push(parent);
    }

    /// Its triangles, on the points that they use.
    pub fn mesh(&self) -> Mesh {
        mesh_of(&self.points, &self.triangles)
    }

    /// Combines the inputs that it holds, whose points are the rows of `inputs`.
    pub fn combined(&self, inputs: &Offsets, operation: Operation, cx: &Context) -> Result<Self> {
        let solids: Vec<_> =
            (0..inputs.len()).into_par_iter().map(|input| self.solid(inputs, input)).collect();
        let mut solids = solids.into_iter();
        let Some(mut result) = solids.next().transpose()? else { return Ok(Self::default()) };
        for other in solids {
            cx.check_cancelled()?;
            result = result
                .boolean(&other?, [OpType::Add, OpType::Intersect, OpType::Subtract][operation as usize]);
        }
        ensure!(result.status() == Error::NoError, "the meshes cannot be combined: {:?}", result.status());
        Ok(Self::from_raw(&result.get_mesh_gl64(-1)))
    }

    fn solid(&self, inputs: &Offsets, input: usize) -> Result<Manifold> {
        let [start, end] = [input, input + 1].map(|input| {
            self.triangles.partition_point(|triangle| (triangle[0] as usize) < inputs.start(input))
        });
        if start == end {
            return Ok(Manifold::empty());
        }
        let mesh = mesh_of(&self.points, &self.triangles[start..end]);
        let solid = Manifold::from_mesh_gl64(&MeshGL64 {
            num_prop: 3,
            vert_properties: bytemuck::cast_slice(mesh.points()).to_vec(),
            tri_verts: parallel::map(mesh.faces().corners(), |&point| point.into()),
            face_id: parallel::map(&self.parents[start..end], |&face| face.into()),
            run_original_id: vec![input as u32],
            ..MeshGL64::default()
        });
        ensure!(
            solid.status() == Error::NoError,
            "input {input}: it does not bound a solid: {:?}",
            solid.status()
        );
        Ok(solid)
    }
}

fn mesh_of(points: &Array<DVec3>, triangles: &[Triangle]) -> Mesh {
    Mesh::new(points.clone()).with_faces(Ragged::uniform(triangles.to_vec()).into()).without_loose_points()
}
