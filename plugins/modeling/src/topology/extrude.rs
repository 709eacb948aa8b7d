//! Lifting faces, and joining them to where they were.

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Corner, Rebuild, check_size};
use k3d_core::prelude::*;

use super::{inwards, mitre, polygons};

/// Lifts faces, and joins them to their old outline by walls.
#[derive(Node)]
pub struct ExtrudeFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far.
    #[prop(default = 1.0)]
    pub distance: f64,
    /// How far the outline moves inwards on the way.
    pub inset: f64,
    /// The rows of quads in a wall.
    #[prop(default = 1, min = 1)]
    pub segments: u32,
    /// Faces that share an edge move as one. Otherwise each goes alone.
    #[prop(default = true)]
    pub group_faces: bool,
    /// Grouped faces all move in their mean direction.
    pub group_normals: bool,
    /// The walls end up selected, as well as the lifted faces.
    pub select_new_faces: bool,
}

impl ExtrudeFaces {
    /// The corners that move as one point, and those of such fans that lie on an outline.
    fn fans(&self, mesh: &Mesh, chosen: &[u32], cx: &Context) -> (Ragged<u32>, Vec<u32>) {
        if !self.group_faces {
            let mut corners = Vec::with_capacity(mesh.faces().corners().len());
            chosen.iter().for_each(|&face| corners.extend(mesh.faces().corners_of(face)));
            let all = Vec::from_iter(0..corners.len() as u32);
            return (Ragged::new(Offsets::uniform(corners.len(), 1), corners), all);
        }
        let (around, selected) = (Adjacency::of(mesh, cx.cache()), mesh.face_weights(cx.cache()));
        let fans = around.fans(|corner| selected.has(around.face_at(corner)));
        let open = parallel::filter(fans.len(), |fan| !around.is_closed(&fans[fan]));
        (fans, open)
    }
}

impl Evaluate for ExtrudeFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, points, rows) = (mesh.faces(), &mesh.points()[..], self.segments as usize);
        let chosen = mesh.face_weights(cx.cache()).chosen(faces.len());
        let (fans, open) = self.fans(&mesh, &chosen, cx);
        check_size(open.len() as f64 * rows as f64, "faces")?;

        let areas = &faces.par_map(|face| face.area_vector(points))[..];
        let normals = &parallel::map(areas, |area| area.normalize_or_zero())[..];
        let common = (self.group_faces && self.group_normals)
            .then(|| mean_direction(chosen.iter().map(|&face| areas[face as usize])));
        let (old, open, starts, fan_corners) =
            (&faces.corners()[..], &open[..], fans.offsets(), &fans.values()[..]);
        let source = |fan: usize| old[fan_corners[starts.start(fan)] as usize];
        let step = |fan: usize| {
            let corners = &fan_corners[starts.range(fan)];
            let direction = common.unwrap_or_else(|| match *corners {
                [alone] => normals[faces.face_at(alone) as usize],
                _ => mean_direction(corners.iter().map(|&corner| areas[faces.face_at(corner) as usize])),
            });
            let shrinks =
                self.inset != 0.0 && (open.len() == fans.len() || open.binary_search(&(fan as u32)).is_ok());
            let lift = self.distance * direction;
            if shrinks { lift + self.inset * into_fan(&mesh, corners, areas) } else { lift }
        };

        let mut rebuild =
            Rebuild::with_room(&mesh, fans.len() + open.len() * (rows - 1), 4 * open.len() * rows);
        let tops = rebuild.copy_points(fans.len(), source, |fan| points[source(fan) as usize] + step(fan));
        let middles = rebuild.point_count();
        for &fan in open.iter().filter(|_| rows > 1) {
            let (from, top) = (source(fan as usize), rebuild.position(tops + fan));
            for row in 1..rows {
                rebuild.copy_point(from, points[from as usize].lerp(top, row as f64 / rows as f64));
            }
        }
        if self.inset == 0.0 {
            rebuild.move_corners(&fans, tops);
        } else {
            for (&corner, fan) in fan_corners.iter().zip(starts.element_rows()) {
                let top = rebuild.slid(corner, tops + fan);
                rebuild.set(corner, top);
            }
        }

        // One outline side leaves each open fan, from its first corner.
        let walls = rebuild.add_quads(
            open.len() * rows,
            #[inline(always)]
            |now, place| {
                let (wall, row) = if rows == 1 { (place, 0) } else { (place / rows, place % rows) };
                let from = fan_corners[starts.start(open[wall] as usize)];
                let face = faces.face_at(from);
                let around = faces.corners_of(face);
                let to = if from + 1 == around.end { around.start } else { from + 1 };
                let (mut a, mut b) =
                    (Corner::at_rest(from, old[from as usize]), Corner::at_rest(to, old[to as usize]));
                let (mut c, mut d) = (now.get(to), now.get(from));
                if rows > 1 {
                    let beside = open.partition_point(|&fan| fan < c.point - tops);
                    let middle = |wall: usize, row: usize| middles + (wall * (rows - 1) + row - 1) as u32;
                    if row + 1 < rows {
                        (c, d) = (b.at(middle(beside, row + 1)), a.at(middle(wall, row + 1)));
                    }
                    if row > 0 {
                        (a, b) = (a.at(middle(wall, row)).across(), b.at(middle(beside, row)));
                    }
                }
                (face, [a, b.across(), c.across(), d.across()])
            },
        );
        rebuild.select(Domain::FACE, chosen.iter().copied().chain(walls.filter(|_| self.select_new_faces)));
        Ok(if open.len() == fans.len() { rebuild.finish_keeping_points() } else { rebuild.finish() })
    }
}

/// The step that takes the point of an open fan one unit from both of its outline sides.
#[inline(never)]
fn into_fan(mesh: &Mesh, corners: &[u32], areas: &[DVec3]) -> DVec3 {
    let faces = mesh.faces();
    let [leaving, arriving] = [corners[0], faces.previous(corners[corners.len() - 1])]
        .map(|side| inwards(mesh, side, areas[faces.face_at(side) as usize]));
    mitre(leaving, arriving)
}

/// Zero where the vectors cancel, as those of a whole solid do.
#[inline(never)]
fn mean_direction(vectors: impl Iterator<Item = DVec3>) -> DVec3 {
    let (sum, scale) = vectors
        .fold((DVec3::ZERO, 0.0), |(sum, scale), vector| (sum + vector, vector.length_squared().max(scale)));
    if sum.length_squared() > 1e-20 * scale { sum.normalize_or_zero() } else { DVec3::ZERO }
}

/// Shrinks faces within their outline, and fills the border with quads.
#[derive(Node)]
pub struct InsetFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The width of the border.
    #[prop(default = 0.5)]
    pub thickness: f64,
    /// How far the inner faces rise.
    pub depth: f64,
    /// Faces that share an edge shrink as one. Otherwise each gets a border.
    #[prop(default = true)]
    pub group_faces: bool,
}

impl Evaluate for InsetFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let Self { thickness: inset, depth: distance, group_faces, .. } = *self;
        let input_mesh = self.selection.apply(&self.input_mesh)?;
        let (before, extrude) = (
            input_mesh.faces().len(),
            ExtrudeFaces { input_mesh, distance, inset, group_faces, ..ExtrudeFaces::default() },
        );
        let mesh = extrude.evaluate(cx)?;
        if mesh.faces().len() == before && !mesh.face_weights(cx.cache()).chosen(before).is_empty() {
            cx.warn("the faces have no outline to inset; select some of them, or turn `group_faces` off");
        }
        Ok(mesh)
    }
}
