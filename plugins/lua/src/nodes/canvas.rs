use std::sync::Arc;

use k3d_core::Camera;
use k3d_core::prelude::*;

/// The camera and background that a poly script asks for.
///
/// The plane z = 0 fills the picture at one unit to a pixel, with the origin at the top left and y down.
#[derive(Node)]
pub struct PolyCanvas {
    /// The script's mesh.
    pub input_mesh: Mesh,
}

impl Evaluate for PolyCanvas {
    type Output = Arc<Camera>;

    fn evaluate(&self, cx: &Context) -> Result<Arc<Camera>> {
        let (mesh, size, usual) = (&self.input_mesh, cx.picture_size().as_dvec2(), Camera::default());
        let detail = |name| mesh.attribute(Domain::Detail, name);
        let orthographic = detail(names::CANVAS_PERSPECTIVE).and_then(|flag| flag.get(0)) != Some(&true);
        let mut distance = 0.5 * size.y / usual.slope();
        if orthographic {
            // Parallel rays lose nothing by starting in front of everything.
            distance += (-cx.cache().bounds(mesh).min.z).max(0.0);
        }
        let target = (0.5 * size).extend(0.0);
        Ok(Arc::new(Camera {
            eye: target - distance * DVec3::Z,
            target,
            up: DVec3::NEG_Y,
            fov: 2.0 * (0.5 * size.y / distance).atan(),
            orthographic,
            background: detail(names::CANVAS_BACKGROUND).and_then(|color| color.get(0)).copied(),
        }))
    }
}
