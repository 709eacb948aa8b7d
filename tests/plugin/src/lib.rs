//! A plugin for tests and benchmarks: the built-in painters, unchanged, and some nodes that probe the host.

use std::path::PathBuf;
use std::sync::Mutex;

use k3d_core::node::AnyValue;
use k3d_core::paint::Sources;
use k3d_core::prelude::*;
use k3d_painters::*;

/// Goes wrong in one way.
#[derive(Painter)]
struct FaultyPainter {
    /// Which.
    fault: Fault,
}

#[derive(Choice, Clone, Copy, Default)]
enum Fault {
    #[default]
    Panic,
    Vertex,
    Component,
}

impl ImeshPainter for FaultyPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let dots = Draw::points(mesh.points().clone()).size(9.0);
        match self.fault {
            Fault::Panic => panic!("the ink ran out"),
            Fault::Vertex => state.show(dots.indexed([4000].into()), Component::Edge),
            Fault::Component => {
                state.show(dots.indexed([0].into()).sources(Sources::Listed([4000].into())), Component::Edge)
            }
        }
    }
}

/// Fails with all that it has been told.
#[derive(Painter)]
struct TellingPainter {}

static HINTS: Mutex<Vec<(usize, Hint)>> = Mutex::new(Vec::new());

impl ImeshPainter for TellingPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (points, picked) =
            (mesh.points().as_ptr(), Vec::from_iter(state.frame().selection.picked.values()));
        bail!(
            "points at {points:?}, time {}, picked {picked:?}, hints {:?}",
            state.time(),
            HINTS.lock().as_deref()
        )
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        HINTS.lock().iter_mut().for_each(|hints| hints.push((mesh.points().len(), hint)));
    }
}

/// Gives back what it takes.
#[derive(Node)]
struct Echo {
    /// Anything.
    value: AnyValue,
}

impl Evaluate for Echo {
    type Output = AnyValue;

    fn evaluate(&self, _: &Context) -> Result<AnyValue> {
        Ok(self.value.clone())
    }
}

/// One point, at the time and the length of a file, and faces on it.
#[derive(Node)]
struct Probe {
    /// With none, it does not ask for the time either.
    file: Option<PathBuf>,
    /// They can only be wrong.
    faces: Vec<Vec<u32>>,
}

impl Evaluate for Probe {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mut point = DVec3::ZERO;
        if let Some(file) = &self.file {
            point = dvec3(cx.time(), cx.read_file(file)?.len() as f64, 0.0);
            cx.warn("it read a file");
        }
        Ok(Mesh::new([point]).with_faces(self.faces.iter().cloned().collect()))
    }
}

k3d_sdk::export!(
    FaultyPainter,
    TellingPainter,
    Echo,
    Probe,
    AttributePainter as "PluginAttributePainter",
    BoundingBoxPainter as "PluginBoundingBoxPainter",
    ClusterPainter as "PluginClusterPainter",
    CurvePainter as "PluginCurvePainter",
    DiagnosticPainter as "PluginDiagnosticPainter",
    EdgePainter as "PluginEdgePainter",
    FacePainter as "PluginFacePainter",
    FaceNormalPainter as "PluginFaceNormalPainter",
    FeatureEdgePainter as "PluginFeatureEdgePainter",
    LodPainter as "PluginLodPainter",
    MetalPainter as "PluginMetalPainter",
    MultiPainter as "PluginMultiPainter",
    NumberingPainter as "PluginNumberingPainter",
    PatchPainter as "PluginPatchPainter",
    PointPainter as "PluginPointPainter",
    PointProxyPainter as "PluginPointProxyPainter",
    PolyPainter as "PluginPolyPainter",
    QuadricPainter as "PluginQuadricPainter",
    SdsPainter as "PluginSdsPainter",
    SpritePainter as "PluginSpritePainter",
    TexturePainter as "PluginTexturePainter",
    VectorPainter as "PluginVectorPainter",
);
