//! Putting a mesh in the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::EulerRot;

use super::Uniforms;
use crate::node::{Port, Value};
use crate::prelude::*;

/// Shows a mesh at a place in the world.
///
/// It holds no drawing code and no cache, so a scene can have very many.
#[derive(Node)]
pub struct MeshInstance {
    /// The mesh to show. With none, the instance only serves as a parent.
    pub input_mesh: Mesh,
    /// What draws it. With none, it has the default look.
    pub painter: Option<Painter>,
    /// Where its origin goes.
    pub position: DVec3,
    /// Turns about x, then y, then z.
    #[prop(unit = Angle)]
    pub rotation: DVec3,
    /// Scales along each axis, before turning. A negative part mirrors.
    #[prop(default = DVec3::ONE)]
    pub scale: DVec3,
    /// Acts before the scale, for what those three cannot say, such as a shear.
    pub input_matrix: Option<DAffine3>,
    /// The instance that this one moves with.
    pub parent: Option<Arc<Instance>>,
    /// One copy for each of these, which act on the mesh before the instance's own transform.
    pub matrices: Option<Array<DAffine3>>,
    /// Replaces the painter's colour for faces.
    pub color: Option<Color>,
    /// Replaces a `ShaderPainter`'s uniforms, by name, with up to four numbers each.
    pub uniforms: BTreeMap<String, Value>,
    /// Whether it is drawn, picked and exported.
    #[prop(default = true)]
    pub visible: bool,
}

/// What a [`MeshInstance`] evaluates to.
#[derive(Debug, PartialEq)]
pub struct Instance {
    /// The mesh.
    pub mesh: Mesh,
    /// Its painter, or `None` for the default look.
    pub painter: Option<Painter>,
    /// From the instance's coordinates to the world's, through all its parents.
    pub matrix: DAffine3,
    /// From each copy's coordinates to the instance's, if it has copies.
    pub matrices: Option<Array<DAffine3>>,
    /// Its own colour.
    pub color: Option<Color>,
    /// Its own values for shaders.
    pub uniforms: Uniforms,
    /// Whether it is shown.
    pub visible: bool,
}

impl Instance {
    /// The world matrix of each copy.
    pub fn copies(&self) -> impl ExactSizeIterator<Item = DAffine3> {
        self.matrices.as_deref().unwrap_or(&[DAffine3::IDENTITY]).iter().map(|&copy| self.matrix * copy)
    }
}

impl Evaluate for MeshInstance {
    type Output = Arc<Instance>;

    fn evaluate(&self, cx: &Context) -> Result<Arc<Instance>> {
        let rotation = rotation_of(self.rotation);
        let own = DAffine3::from_scale_rotation_translation(self.scale, rotation, self.position);
        let own = self.input_matrix.map_or(own, |first| own * first);
        let instance = Instance {
            mesh: self.input_mesh.clone(),
            painter: self.painter.clone(),
            matrix: self.parent.as_ref().map_or(own, |parent| parent.matrix * own),
            matrices: self.matrices.clone(),
            color: self.color,
            uniforms: Uniforms::new(&self.uniforms).context("uniforms")?,
            visible: self.visible,
        };
        let bounds = cx.cache().bounds(&instance.mesh);
        let is_finite = |matrix: DAffine3| {
            (matrix.matrix3.abs() * bounds.size() + matrix.transform_point3(bounds.centre())).is_finite()
        };
        ensure!(instance.copies().all(is_finite), "its coordinates are too large to represent");
        Ok(Arc::new(instance))
    }

    fn more_outputs() -> Vec<Port> {
        vec![Port::new("output_matrix", |instance: Arc<Instance>| instance.matrix)]
    }
}

/// The turn that an instance's `rotation` stands for.
pub fn rotation_of(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x)
}

/// The `rotation` that gives an instance this turn.
pub fn angles_of(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    dvec3(x, y, z)
}
