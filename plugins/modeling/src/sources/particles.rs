use k3d_core::geometry::{Random, scatter};
use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

/// Makes particles that are spread evenly at random. Asking for more keeps those that there are.
#[derive(Node)]
pub struct Particles {
    /// How many.
    #[prop(default = 1000)]
    pub count: u32,
    /// Where they lie. `"auto"` is on `input_mesh` if there is one, and otherwise on a sphere.
    pub region: Region,
    /// The radius of the sphere or ball.
    #[prop(default = 5.0, min = 0.0)]
    pub radius: f64,
    /// The sides of the box.
    #[prop(default = DVec3::splat(10.0))]
    pub size: DVec3,
    /// The surface. Particles take its attributes, and a `normal`.
    pub input_mesh: Mesh,
    /// Another seed gives other particles.
    pub seed: u32,
}

/// Where [`Particles`] lie.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Region {
    /// On a surface if there is one, and otherwise on a sphere.
    #[default]
    Auto,
    /// On a sphere.
    Sphere,
    /// Inside one.
    Ball,
    /// Inside a box.
    Box,
    /// On the faces and patches of a mesh.
    Surface,
}

impl Particles {
    fn spread(&self, place: impl Fn(&mut Random) -> DVec3 + Sync) -> Mesh {
        Mesh::new(parallel::tabulate(self.count as usize, |particle| {
            place(&mut Random::new(self.seed, particle))
        }))
    }
}

impl Evaluate for Particles {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        check_size(self.count.into(), "points")?;
        let mesh = match (self.region, self.input_mesh.is_empty()) {
            (Region::Sphere, _) | (Region::Auto, true) => {
                self.spread(|random| self.radius * random.direction())
            }
            (Region::Ball, _) => {
                self.spread(|random| self.radius * random.real().cbrt() * random.direction())
            }
            (Region::Box, _) => {
                self.spread(|random| self.size * (dvec3(random.real(), random.real(), random.real()) - 0.5))
            }
            (Region::Surface | Region::Auto, _) => {
                scatter(&self.input_mesh, self.count as usize, self.seed, cx.cache())?
            }
        };
        Ok(mesh.with_primitives(
            Kind::Particle,
            Ragged::new(Offsets::uniform(self.count as usize, 1), Array::from_iter(0..self.count)),
        ))
    }
}
