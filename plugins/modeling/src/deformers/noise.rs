use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use k3d_core::mesh::displace;
use k3d_core::prelude::*;

/// Roughens a mesh with smooth noise.
#[derive(Node)]
pub struct NoisePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far a point moves at most, along its normal or along each axis.
    #[prop(default = 0.5)]
    pub amplitude: f64,
    /// The size of the largest bumps.
    #[prop(default = 4.0, min = 1e-9)]
    pub wavelength: f64,
    /// The layers of noise, each half as large and as strong as the one before.
    #[prop(default = 3, min = 1, max = 16)]
    pub octaves: u32,
    /// Moves the points of faces only along their normals. Other points always move freely.
    #[prop(default = true)]
    pub along_normals: bool,
    /// Slides the noise through the mesh.
    pub offset: DVec3,
    /// Another seed gives other bumps.
    pub seed: u32,
}

impl Evaluate for NoisePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let fields = [0, 1, 2].map(|axis| {
            // Each octave takes the next seed.
            let mut field =
                FastNoiseLite::with_seed((self.seed as i32).wrapping_mul(64).wrapping_add(16 * axis));
            field.set_noise_type(Some(NoiseType::OpenSimplex2));
            field.set_fractal_type(Some(FractalType::FBm));
            field.set_fractal_octaves(Some(self.octaves as i32));
            field.set_frequency(Some(0.5));
            field
        });
        let Bounds { min, max } = cx.cache().bounds(&mesh);
        let reach = (max - self.offset).max(self.offset - min).max_element() / self.wavelength;
        // The lattice is counted in 32 bits.
        ensure!(
            reach * 2f64.powi(self.octaves as i32) < 1e9,
            "the mesh is too many wavelengths from `offset`"
        );
        let normals = self.along_normals.then(|| cx.cache().point_normals(&mesh));
        Ok(displace(cx, &mesh, |point, position| {
            let at = (position - self.offset) / self.wavelength;
            let noise =
                |field: &FastNoiseLite| self.amplitude * f64::from(field.get_noise_3d(at.x, at.y, at.z));
            match normals.as_ref().map(|normals| normals[point]).filter(|&normal| normal != Vec3::ZERO) {
                Some(normal) => position + noise(&fields[0]) * normal.as_dvec3(),
                None => position + DVec3::from(fields.each_ref().map(noise)),
            }
        }))
    }
}
