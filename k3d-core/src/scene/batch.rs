//! The instances that share a mesh and a painter.

use glam::{DAffine3, DMat3, DVec3};

use super::Uniforms;
use crate::cache::{Cache, Footprint, Key};

use crate::document::NodeId;
use crate::geometry::{Bounds, BoundsTree, MortonOrder};
use crate::paint::RunStyle;
use crate::{Array, Color, Kind, Mesh, Painter};

/// Placements per chunk: few enough that moving one is cheap, enough that a chunk is worth a draw call.
pub(crate) const CHUNK: usize = 256;

/// One copy of one instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// From the mesh's coordinates to the world's.
    pub matrix: DAffine3,
    /// The instance's colour, or [`Color::UNSET`].
    pub color: Color,
    /// The instance's values for shaders.
    pub uniforms: Uniforms,
    /// The instance node.
    pub node: NodeId,
    /// Which of its copies this is.
    pub copy: u32,
    /// Whether the matrix turns a right hand into a left.
    pub mirrored: bool,
}

/// A mesh's place and look within an instance, for a painter that draws several meshes or one several times.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// From the mesh's coordinates to the instance's.
    pub matrix: DAffine3,
    /// Replaces the instance's colour.
    pub color: Option<Color>,
    /// Values for shaders. The instance's own win.
    pub uniforms: Uniforms,
}

impl Placement {
    fn posed(&self, pose: &Pose) -> Self {
        let matrix = self.matrix * pose.matrix;
        Self {
            matrix,
            color: pose.color.unwrap_or(self.color),
            uniforms: self.uniforms.over(&pose.uniforms),
            mirrored: matrix.matrix3.determinant() < 0.0,
            ..*self
        }
    }

    /// The most that it lengthens any of the mesh's axes.
    pub fn scale(&self) -> f64 {
        let DMat3 { x_axis, y_axis, z_axis } = self.matrix.matrix3;
        x_axis.length().max(y_axis.length()).max(z_axis.length())
    }

    /// It moves no point farther than this, along an axis, per unit that the point moves in the mesh.
    pub fn stretch(&self) -> f64 {
        (self.matrix.matrix3.abs() * DVec3::ONE).max_element()
    }
}

/// Placements that lie near each other. A renderer keeps each chunk on the GPU until it changes.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    /// The placements.
    pub placements: Array<Placement>,
    /// Whether they all have one [`RunStyle`], and so can share a draw call.
    pub is_uniform: bool,
}

/// All copies of one mesh under one painter, in spatial order, with a bounding hierarchy.
#[derive(Clone)]
pub struct Batch {
    pub(super) mesh: Mesh,
    pub(super) mesh_bounds: Bounds,
    pub(super) painter: Option<Painter>,
    pub(super) painter_node: Option<NodeId>,
    chunks: Vec<Chunk>,
    tree: BoundsTree,
    stretch: f64,
}

impl Batch {
    pub(super) fn new(painter_node: Option<NodeId>) -> Self {
        let (mesh, mesh_bounds, tree) = (Mesh::default(), Bounds::EMPTY, BoundsTree::new(Vec::new()));
        Self { mesh, mesh_bounds, painter: None, painter_node, chunks: Vec::new(), tree, stretch: 0.0 }
    }

    /// `mesh` at `placements`, in that order, with no painter.
    pub fn of(
        mesh: &Mesh,
        placements: impl Iterator<Item = Placement>,
        painter_node: Option<NodeId>,
        cache: &Cache,
    ) -> Self {
        let mut batch =
            Self { mesh: mesh.clone(), mesh_bounds: cache.bounds(mesh), ..Self::new(painter_node) };
        placements.for_each(|placement| batch.push(placement));
        batch.refit(0..batch.chunks.len());
        batch
    }

    /// `mesh` in each of `poses` at each of these placements, in that order.
    pub(crate) fn nested(&self, mesh: &Mesh, poses: &[Pose], cache: &Cache) -> Self {
        let posed = self.placements().flat_map(|placement| poses.iter().map(|pose| placement.posed(pose)));
        Self::of(mesh, posed, self.painter_node, cache)
    }

    /// Every placement.
    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.chunks.iter().flat_map(|chunk| &chunk.placements)
    }

    /// A key for what is derived from the placements.
    pub fn key<Family: 'static>(&self) -> Key<'_> {
        self.chunks.iter().fold(Key::new::<Family>(), |key, chunk| key.with(&chunk.placements))
    }

    /// The mesh.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The box around the mesh, in its own coordinates.
    pub fn mesh_bounds(&self) -> Bounds {
        self.mesh_bounds
    }

    /// The painter. There is none only if the registry has no default.
    pub fn painter(&self) -> Option<&Painter> {
        self.painter.as_ref()
    }

    /// The node that the painter came from, if one did.
    pub fn painter_node(&self) -> Option<NodeId> {
        self.painter_node
    }

    /// The placements, chunk by chunk.
    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// The world bounds of each chunk.
    pub fn tree(&self) -> &BoundsTree {
        &self.tree
    }

    /// A box around every placement.
    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }

    /// At least the [`Placement::stretch`] of every placement.
    pub fn stretch(&self) -> f64 {
        self.stretch
    }

    /// The number of placements.
    pub fn count(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.placements.len())
    }

    /// Exact where that is cheap, and from the corners of the mesh's bounds where it is not.
    pub(super) fn extent_along(&self, direction: DVec3, origin: DVec3) -> f64 {
        let (corners, patches) = (self.mesh_bounds.corners(), self.mesh.primitives(Kind::Patch));
        let is_on_points = patches.rows().all(|points| !points.is_empty());
        let points = if is_on_points && self.count() * self.mesh.points().len() <= 1 << 22 {
            self.mesh.points()
        } else {
            &corners[..]
        };
        let extent = |Placement { matrix, .. }: &Placement| {
            let (local, offset) =
                (matrix.matrix3.transpose_mul_vec3(direction), (matrix.translation - origin).dot(direction));
            offset + points.iter().map(|point| point.dot(local)).fold(f64::NEG_INFINITY, f64::max)
        };
        self.placements().map(extent).fold(f64::NEG_INFINITY, f64::max)
    }

    pub(super) fn chunk_of(slot: usize) -> usize {
        slot / CHUNK
    }

    /// False if the slot held this already. Its chunk then keeps its identity, and so its place on the GPU.
    pub(super) fn set(&mut self, slot: usize, placement: Placement) -> bool {
        let placements = &mut self.chunks[slot / CHUNK].placements;
        let differs = placements[slot % CHUNK] != placement;
        if differs {
            placements.edit()[slot % CHUNK] = placement;
        }
        differs
    }

    pub(super) fn push(&mut self, placement: Placement) {
        let chunk = self.count() / CHUNK;
        self.chunks.resize_with(chunk + 1, Chunk::default);
        self.chunks[chunk].placements.edit().push(placement);
    }

    pub(super) fn pop(&mut self) -> Option<Placement> {
        let placement = self.chunks.last_mut()?.placements.edit().pop();
        self.chunks.pop_if(|last| last.placements.is_empty());
        placement
    }

    /// Puts neighbours in the same chunks. False if there is only one, whose order is then kept.
    pub(super) fn sort(&mut self) -> bool {
        if self.chunks.len() <= 1 {
            return false;
        }
        let mut all = Vec::from_iter(self.chunks.iter_mut().flat_map(|chunk| chunk.placements.edit()));
        let centres = Vec::from_iter(
            all.iter().map(|placement| placement.matrix.transform_point3(self.mesh_bounds.centre())),
        );
        let mut order = Vec::from_iter(MortonOrder::of(&centres).indices());
        // Placements that need different GL state cannot share a draw call.
        order.sort_by_key(|&slot| RunStyle::of(all[slot]));
        // Swapping along the order's cycles needs no second copy of the placements.
        for start in 0..order.len() {
            let mut slot = start;
            loop {
                let source = std::mem::replace(&mut order[slot], slot);
                if source == start || source == slot {
                    break;
                }
                let [one, other] = all.get_disjoint_mut([slot, source]).expect("they differ");
                std::mem::swap(*one, *other);
                slot = source;
            }
        }
        true
    }

    /// Brings the hierarchy up to date after `changed` chunks were edited, added or removed.
    pub(super) fn refit(&mut self, changed: impl Iterator<Item = usize>) {
        if self.tree.leaves().len() != self.chunks.len() {
            let mut leaves = self.tree.leaves().to_vec();
            leaves.resize(self.chunks.len(), Bounds::EMPTY);
            self.tree = BoundsTree::new(leaves);
        }
        for index in changed {
            let Some(Chunk { placements, is_uniform }) = self.chunks.get_mut(index) else { continue };
            *is_uniform =
                placements.iter().all(|placement| RunStyle::of(placement) == RunStyle::of(&placements[0]));
            self.stretch = placements.iter().map(Placement::stretch).fold(self.stretch, f64::max);
            self.tree.refit(
                index,
                placements.iter().map(|placement| self.mesh_bounds.transformed(&placement.matrix)).collect(),
            );
        }
    }
}

impl Footprint for Batch {
    fn bytes(&self) -> usize {
        self.count() * size_of::<Placement>()
    }
}
