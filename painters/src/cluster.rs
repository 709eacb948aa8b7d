use k3d_core::geometry::{NormalCluster, Wire, normal_matrix};
use k3d_core::paint::Sources;
use k3d_core::prelude::*;
use k3d_core::scene::{Placement, Viewpoint};

/// Draws edges and curves for a vector display: those that face away are left out, and the rest are lit.
///
/// Lines that face alike form a cluster, and only clusters are tested, so a frame's work does not grow with
/// the mesh. Each line is drawn at most once.
#[derive(Painter)]
pub struct ClusterPainter {
    /// The most clusters. With more, the result comes nearer to testing each line.
    #[prop(default = 6, min = 1, max = 4096)]
    pub clusters: u32,
    /// Another seed gives other clusters.
    pub seed: u32,
    /// Leaves out the clusters that face away.
    #[prop(default = true)]
    pub cull: bool,
    /// The number of brightnesses, which become the layers of an SVG file. 1 turns lighting off.
    #[prop(default = 4, min = 1, max = 256)]
    pub shades: u32,
    /// The colour of the brightest lines. With none it is dark or light, to stand out.
    pub color: Option<Color>,
    /// The width of a line.
    #[prop(default = 1.0, min = 0.1, max = 64.0, unit = Pixels)]
    pub width: f64,
}

/// Towards the light, in the camera's axes.
const LIGHT: DVec3 = dvec3(-0.36, 0.48, 0.8);
const DIMMEST: f32 = 0.3;

impl ClusterPainter {
    /// How many shades dimmer than the brightest a cluster is, unless it is left out.
    fn dimming(
        &self,
        cluster: &NormalCluster,
        Placement { matrix, .. }: &Placement,
        viewpoint: &Viewpoint,
    ) -> Option<usize> {
        let normal = (normal_matrix(matrix.matrix3) * cluster.normal).normalize_or_zero();
        let faces_eye = normal.dot(viewpoint.towards_eye(matrix.transform_point3(cluster.centre))) >= 0.0;
        let darkness = 1.0 - normal.dot(*viewpoint.axes() * LIGHT);
        (faces_eye || !self.cull)
            .then_some(((darkness * f64::from(self.shades)) as usize).min(self.shades as usize - 1))
    }
}

impl ImeshPainter for ClusterPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, frame, ink) = (state.cache(), state.frame(), crate::ink(self.color, state));
        let wire = cache.wire(mesh)?;
        let (lines, edge_count) = (
            Draw::lines(wire.points.clone()).indexed(wire.ends.clone()).size(self.width),
            wire.normals.len() - wire.curves.len(),
        );
        let lines = lines.sources(Sources::Listed(cache.get(components, (&wire,))));
        for cluster in cache.normal_clusters(&wire, self.clusters, self.seed).iter() {
            let (edges, curves) = cache.get(cut_at, (&cluster.lines, edge_count));
            let parts = state.partition(|placement| self.dimming(cluster, placement, &frame.viewpoint));
            for (kept, component) in [(edges, Component::Edge), (curves, Component::Curve)]
                .into_iter()
                .filter(|(kept, _)| !kept.is_empty())
            {
                let (lines, component) =
                    (lines.subset(&kept, cache), if wire.is_derived { Component::Node } else { component });
                for (part, dimming) in parts.iter().zip(0u16..).filter(|(part, _)| !part.is_empty()) {
                    let fade = (1.0 - DIMMEST) * f32::from(dimming) / (self.shades - 1).max(1) as f32;
                    state.within(part, |state| {
                        state.show(lines.clone().color(ink.towards(frame.background, fade)), component)
                    })?;
                }
            }
        }
        Ok(())
    }
}

/// The edge or the curve of each line.
fn components(wire: &Wire) -> Array<u32> {
    (0..(wire.normals.len() - wire.curves.len()) as u32).chain(wire.curves.iter().copied()).collect()
}

fn cut_at(lines: &[u32], first: usize) -> (Array<u32>, Array<u32>) {
    let (before, after) = lines.split_at(lines.partition_point(|&line| (line as usize) < first));
    (before.to_vec().into(), after.to_vec().into())
}
