use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Rebuild, check_size};
use k3d_core::prelude::*;

use super::{cuts::Cuts, polygons};

/// Cuts new loops of edges through each ring of quads that crosses a selected edge.
///
/// The new points end up selected.
#[derive(Node)]
pub struct LoopCut {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How many loops.
    #[prop(default = 1, min = 1)]
    pub cuts: u32,
    /// Moves them towards one side of the ring or the other.
    #[prop(min = -1.0, max = 1.0)]
    pub slide: f64,
}

impl Evaluate for LoopCut {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, mut rebuild) = (Adjacency::of(&mesh, cx.cache()), Rebuild::new(&mesh));
        let rising = rings(&around, mesh.edge_weights(cx.cache()).chosen(around.edges.len()));
        let is_cut = |corner| rising[around.edge(corner) as usize].is_some();
        let is_quad = |face: u32| around[face as usize].len() == 4 && around.corners_of(face).any(is_cut);
        let pieces = |face| {
            around
                .corners_of(face)
                .take(2)
                .map(|corner| if is_cut(corner) { f64::from(self.cuts) + 1.0 } else { 1.0 })
                .product::<f64>()
        };
        check_size((0..around.len() as u32).filter(|&face| is_quad(face)).map(pieces).sum(), "faces")?;

        let fraction = |edge: u32, step| {
            let slide = if rising[edge as usize] == Some(true) { self.slide } else { -self.slide };
            (f64::from(step + 1) + slide) / (f64::from(self.cuts) + 1.0)
        };
        let edges = parallel::filter(rising.len(), |edge| rising[edge].is_some());
        let cuts = Cuts::new(&mut rebuild, &around, &edges, self.cuts, fraction)?;
        for face in 0..around.len() as u32 {
            if is_quad(face) {
                split_quad(face, &around, &cuts, &mut rebuild);
            } else {
                cuts.mend(&mut rebuild, face);
            }
        }
        rebuild.select(Domain::Point, mesh.points().len() as u32..rebuild.point_count());
        Ok(rebuild.finish_keeping_points())
    }
}

/// For each edge in a ring with one of `seeds`, whether it rises from its lower end the way that the ring does.
pub(crate) fn rings(around: &Adjacency, seeds: Vec<u32>) -> Vec<Option<bool>> {
    let (mut rising, mut pending) =
        (vec![None; around.edges.len()], Vec::from_iter(seeds.into_iter().rev().map(|edge| (edge, true))));
    let starts_low = |corner| around.point(corner) == around.ends(around.edge(corner))[0];
    while let Some((edge, is_rising)) = pending.pop() {
        if rising[edge as usize].is_some() {
            continue;
        }
        rising[edge as usize] = Some(is_rising);
        for &corner in
            around.on_edge(edge).iter().filter(|&&corner| around[around.face_at(corner) as usize].len() == 4)
        {
            let opposite = around.next(around.next(corner));
            pending.push((around.edge(opposite), is_rising == (starts_low(corner) != starts_low(opposite))));
        }
    }
    rising
}

/// Cuts a quad into a grid between the points on its opposite sides.
fn split_quad(face: u32, faces: &Faces, cuts: &Cuts, rebuild: &mut Rebuild) {
    let corners = [0, 1, 2, 3].map(|place| faces.corners_of(face).start + place);
    let sides = corners.map(|corner| cuts.side(rebuild, corner));
    let (columns, rows, mut inner) = (sides[0].len(), sides[1].len(), Vec::new());
    for (_, v) in cuts.along(corners[1]) {
        for (_, u) in cuts.along(corners[0]) {
            let shares = [(1.0 - u) * (1.0 - v), u * (1.0 - v), u * v, (1.0 - u) * v];
            inner.push(rebuild.blend(&[0, 1, 2, 3].map(|place| (corners[place], shares[place]))));
        }
    }
    let at = |(column, row, is_on_side): (usize, usize, bool)| {
        let corner = match (column, row) {
            (_, 0) if column < columns => sides[0][column],
            _ if column == columns && row < rows => sides[1][row],
            (1.., _) if row == rows => sides[2][columns - column],
            (0, _) => sides[3][rows - row],
            _ => inner[(row - 1) * (columns - 1) + column - 1],
        };
        if is_on_side { corner } else { corner.across() }
    };
    for (j, i) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        rebuild.put(
            face,
            [(i, j, j == 0), (i + 1, j, i + 1 == columns), (i + 1, j + 1, j + 1 == rows), (i, j + 1, i == 0)]
                .map(at),
        );
    }
}
