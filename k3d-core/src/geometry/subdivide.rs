//! Catmull-Clark subdivision ("Recursively generated B-spline surfaces on arbitrary topological meshes").
//!
//! A [`Refinement`] holds all that depends on topology, so moving the cage only gathers points again.

use glam::DVec3;

use super::Edges;
use super::creases::{sharpened, softened};
use crate::cache::{Cache, Footprint};
use crate::data::{Array, NONE, Offsets, Ragged, Shared, parallel};
use crate::mesh::{Attribute, Domain, Faces, Lineage, Mesh, Origins, names};

/// Splits the `chosen` faces of `mesh` once. Also gives the faces that those became.
///
/// `None` chooses all. Stored normals are dropped, as they describe the old surface.
pub fn subdivide(cache: &Cache, mesh: &Mesh, chosen: Option<&Array<u32>>) -> (Mesh, Option<Array<u32>>) {
    let plan = cache.get(Refinement::new, (mesh.faces(), mesh.points().len(), chosen));
    let mut points = plan.points(mesh.points(), mesh.faces());
    let cage = plan.sharpen(mesh, &mut points).without_normals();
    let finer = cage.rebuilt(points, plan.faces.clone(), &Parentage(&plan, mesh.faces()));
    (finer.without_creases_from(mesh.points().len()), plan.children.clone())
}

/// One level of subdivision, as tables.
///
/// Old points keep their indices. A point for each split edge follows, then one for each split face.
#[derive(Default)]
pub struct Refinement {
    faces: Faces,
    /// The faces that are split, and those that they become, unless that is all.
    split: Vec<u32>,
    children: Option<Array<u32>>,
    /// The new point on the edge that leaves each old corner, or `NONE`.
    side_points: Vec<u32>,
    /// Each split edge's two ends and two split faces. A border edge has `NONE` as its second face.
    edges: Vec<[u32; 4]>,
    /// What pulls on each old point: its neighbours, and for an inner point as many split faces.
    rings: Ragged<u32>,
    rules: Vec<Rule>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Rule {
    Inner,
    Border,
    #[default]
    Fixed,
}

/// Where a corner of a new face lies in the old one.
#[derive(Clone, Copy)]
enum Spot {
    Corner(usize),
    /// Midway along the edge that leaves this corner.
    Side(usize),
    /// In the middle of this entry of `split`.
    Centre(usize),
}

impl Refinement {
    /// Plans the split of the `chosen` faces, which are in rising order, or of all.
    pub fn new(faces: &Faces, point_count: usize, chosen: Option<&[u32]>) -> Shared<Self> {
        let split = chosen.map_or_else(|| (0..faces.len() as u32).collect(), <[u32]>::to_vec);
        let mut plan = Self { split, ..Self::default() };
        plan.split_edges(faces, point_count);
        plan.choose_rules(faces, point_count);
        (plan.rings, plan.faces) = rayon::join(|| plan.rings(faces), || plan.new_faces(faces));
        plan.children = chosen.map(|chosen| {
            let parents = plan.parents(faces);
            parallel::filter(parents.len(), |face| chosen.binary_search(&parents[face]).is_ok()).into()
        });
        Shared::new(plan)
    }

    /// The new points, for a cage with these old ones.
    pub fn points(&self, old: &[DVec3], faces: &Faces) -> Array<DVec3> {
        let centres = match faces.offsets().uniform_size() {
            // As on every level but the first.
            Some(4) if self.split.len() == faces.len() => {
                let quads = faces.corners().as_chunks::<4>().0;
                parallel::tabulate(quads.len(), move |face| {
                    0.25 * quads[face].iter().map(|&point| old[point as usize]).sum::<DVec3>()
                })
            }
            _ => parallel::tabulate(self.split.len(), |place| {
                faces.face(self.split[place] as usize).centre(old)
            }),
        };
        let (rings, ring_points) = (self.rings.offsets(), &self.rings.values()[..]);
        let (rules, centres) = (&self.rules[..], &centres[..]);
        let sum = |points: &[DVec3], indices: &[u32]| {
            indices.iter().map(|&index| points[index as usize]).sum::<DVec3>()
        };

        let inner = move |point: DVec3, neighbours: &[u32], around: &[u32]| {
            let share = (neighbours.len() as f64).recip();
            point * (1.0 - 2.0 * share) + (sum(old, neighbours) + sum(centres, around)) * (share * share)
        };

        let moved = move |point: usize| {
            let ring = &ring_points[rings.range(point)];
            match rules[point] {
                // A length that is known unrolls the sums of the commonest point.
                Rule::Inner if ring.len() == 8 => inner(old[point], &ring[..4], &ring[4..8]),
                // With fewer than two edges, the rule would throw the point outside its neighbours.
                Rule::Inner if ring.len() >= 4 => {
                    inner(old[point], &ring[..ring.len() / 2], &ring[ring.len() / 2..])
                }
                Rule::Border => 0.75 * old[point] + 0.125 * sum(old, ring),
                _ => old[point],
            }
        };
        let on_edge = move |edge: [u32; 4]| match edge {
            [a, b, _, NONE] => 0.5 * sum(old, &[a, b]),
            [a, b, left, right] => 0.25 * (sum(old, &[a, b]) + sum(centres, &[left, right])),
        };

        let (edges, mut new) =
            (&self.edges[..], Vec::with_capacity(old.len() + self.edges.len() + centres.len()));
        parallel::append(&mut new, old.len(), moved);
        parallel::append(&mut new, edges.len(), move |edge| on_edge(edges[edge]));
        parallel::append(&mut new, centres.len(), move |face| centres[face]);
        new.into()
    }

    /// Corrects the `new` points near the creases of `cage`, and gives that with its creases one level softer.
    fn sharpen(&self, cage: &Mesh, new: &mut Array<DVec3>) -> Mesh {
        let [on_sides, on_points] =
            [Domain::FACE_CORNER, Domain::Point].map(|domain| cage.attribute(domain, names::CREASE));
        if on_sides.or(on_points).is_none() {
            return cage.clone();
        }
        let read = |creases: Option<&Attribute>, element| {
            creases.and_then(|all| all.get(element)).map_or(0.0, |own: &f64| own.max(0.0))
        };
        let (old, new) = (cage.points(), new.edit());
        let mut sharpness =
            parallel::map(&self.edges, |edge| if edge[3] == NONE { f64::INFINITY } else { 0.0 });
        for (corner, &point) in self.side_points.iter().enumerate().filter(|&(_, &point)| point != NONE) {
            let edge = &mut sharpness[point as usize - old.len()];
            *edge = edge.max(read(on_sides, corner));
        }

        let sharp =
            self.edges.iter().zip(&sharpness).enumerate().filter(|&(_, (_, &sharpness))| sharpness > 0.0);
        let ends = sharp.clone().flat_map(|(_, (&[a, b, ..], &sharpness))| {
            [(a, b), (b, a)].map(|(from, to)| (from, (sharpness, old[to as usize])))
        });
        for (point, edges) in Ragged::group(old.len(), ends).rows().enumerate() {
            if self.rules[point] != Rule::Fixed {
                new[point] = sharpened(old[point], read(on_points, point), edges, new[point]);
            }
        }
        for (edge, (&[a, b, ..], sharpness)) in sharp {
            let point = &mut new[old.len() + edge];
            *point = point.lerp(old[a as usize].midpoint(old[b as usize]), sharpness.min(1.0));
        }

        let soften = |mesh: Mesh, domain, creases: Option<&Attribute>, is_split: &dyn Fn(usize) -> bool| {
            let Some(count) = creases.map(Attribute::len) else { return mesh };
            let next = (0..count)
                .map(|at| if is_split(at) { softened(read(creases, at)) } else { read(creases, at) });
            mesh.with_attribute(
                domain,
                names::CREASE,
                Attribute::partial(next.map(|own| (own > 0.0).then_some(own)).collect()),
            )
        };
        let softer =
            soften(cage.clone(), Domain::FACE_CORNER, on_sides, &|corner| self.side_points[corner] != NONE);
        soften(softer, Domain::Point, on_points, &|point| self.rules[point] != Rule::Fixed)
    }

    fn split_edges(&mut self, faces: &Faces, point_count: usize) {
        let edges = Edges::of(faces, point_count);
        let (mut new_points, mut face_counts) = (vec![NONE; edges.len()], vec![0u8; edges.len()]);
        self.edges.reserve(edges.len());
        for (place, &face) in self.split.iter().enumerate() {
            for &edge in &edges.of_corners()[faces.offsets().range(face as usize)] {
                let (point, count) = (&mut new_points[edge as usize], &mut face_counts[edge as usize]);
                *count = count.saturating_add(1);
                if *count == 1 {
                    let [a, b] = edges.pairs()[edge as usize];
                    *point = (point_count + self.edges.len()) as u32;
                    self.edges.push([a, b, place as u32, NONE]);
                } else {
                    // Where three or more faces meet, the edge is as sharp as a border.
                    self.edges[*point as usize - point_count][3] =
                        if *count == 2 { place as u32 } else { NONE };
                }
            }
        }
        self.side_points = parallel::gather(&new_points, edges.of_corners());
    }

    fn choose_rules(&mut self, faces: &Faces, point_count: usize) {
        let mut borders = vec![0u8; point_count];
        for &end in self.edges.iter().filter(|edge| edge[3] == NONE).flat_map(|edge| &edge[..2]) {
            borders[end as usize] = borders[end as usize].saturating_add(1);
        }
        self.rules = parallel::map(&borders, |&borders| match borders {
            0 => Rule::Inner,
            2 => Rule::Border,
            _ => Rule::Fixed,
        });
        let mut split = self.split.iter().peekable();
        for face in (0..faces.len()).filter(|&face| split.next_if_eq(&&(face as u32)).is_none()) {
            for &point in faces[face].iter().filter(|&&point| borders[point as usize] == 0) {
                self.rules[point as usize] = Rule::Fixed;
            }
        }
    }

    fn rings(&self, faces: &Faces) -> Ragged<u32> {
        let is = |rule, point: u32| self.rules[point as usize] == rule;
        let neighbours = self.edges.iter().flat_map(|&[a, b, _, right]| {
            let rule = if right == NONE { Rule::Border } else { Rule::Inner };
            [(a, b), (b, a)].into_iter().filter(move |&(point, _)| is(rule, point))
        });
        let around = self.split.iter().zip(0..).flat_map(|(&face, place)| {
            faces[face as usize]
                .iter()
                .filter(|&&point| is(Rule::Inner, point))
                .map(move |&point| (point, place))
        });
        Ragged::group(self.rules.len(), neighbours.chain(around))
    }

    /// Calls `visit(old face, corners)` for each new face.
    #[inline]
    fn for_each_new_face(&self, faces: &Faces, mut visit: impl FnMut(u32, &[Spot])) {
        let (mut split, mut outline) = (self.split.iter().enumerate().peekable(), Vec::new());
        for (corners, face) in faces.offsets().ranges().zip(0..) {
            if let Some((place, _)) = split.next_if(|&(_, &next)| next == face) {
                let mut before = corners.end - 1;
                for corner in corners {
                    visit(
                        face,
                        &[Spot::Corner(corner), Spot::Side(corner), Spot::Centre(place), Spot::Side(before)],
                    );
                    before = corner;
                }
            } else {
                // It takes in the points on the edges it shares with split faces, so no crack opens.
                outline.clear();
                for corner in corners {
                    outline.push(Spot::Corner(corner));
                    outline.extend((self.side_points[corner] != NONE).then_some(Spot::Side(corner)));
                }
                visit(face, &outline);
            }
        }
    }

    fn new_faces(&self, faces: &Faces) -> Faces {
        let (old, first_centre) = (&faces.corners()[..], self.rules.len() + self.edges.len());
        let (mut corners, mut sizes) = (Vec::with_capacity(4 * old.len()), Vec::with_capacity(old.len()));
        self.for_each_new_face(faces, |_, spots| {
            sizes.push(spots.len() as u32);
            corners.extend(spots.iter().map(|&spot| match spot {
                Spot::Corner(corner) => old[corner],
                Spot::Side(corner) => self.side_points[corner],
                Spot::Centre(place) => (first_centre + place) as u32,
            }));
        });
        Ragged::new(Offsets::from_sizes(sizes.into_iter().map(|size| size as usize)), corners).into()
    }

    fn parents(&self, faces: &Faces) -> Vec<u32> {
        let mut parents = Vec::with_capacity(self.faces.len());
        self.for_each_new_face(faces, |face, _| parents.push(face));
        parents
    }
}

impl Footprint for Refinement {
    fn bytes(&self) -> usize {
        let words = self.split.len() + self.side_points.len() + 4 * self.edges.len();
        self.faces.bytes() + self.children.bytes() + self.rings.bytes() + self.rules.len() + 4 * words
    }
}

/// Attributes are interpolated linearly, so that UV islands keep their outlines.
struct Parentage<'a>(&'a Refinement, &'a Faces);

impl Lineage for Parentage<'_> {
    fn points(&self) -> Origins {
        let Self(plan, faces) = self;
        let old: Vec<u32> = (0..plan.rules.len() as u32).collect();
        let edges = plan.edges.iter().map(|edge| &edge[..2]);
        let rows = old.chunks(1).chain(edges).chain(plan.split.iter().map(|&face| &faces[face as usize]));
        Origins::Blended(rows.map(|row| row.iter().copied()).collect())
    }

    fn faces(&self) -> Origins {
        Origins::Copied(self.0.parents(self.1))
    }

    fn corners(&self) -> Origins {
        let Self(plan, faces) = self;
        let count = faces.corners().len();
        let numbered = faces.with_corners(Array::from_iter(0..count as u32));
        let sides: Vec<[u32; 2]> = numbered.sides().collect();
        let centres = plan.split.iter().map(|&face| &numbered[face as usize]);
        let spots = numbered.corners().chunks(1).chain(sides.iter().map(|side| &side[..])).chain(centres);
        let mut spot_of_corner = Vec::with_capacity(plan.faces.corners().len());
        plan.for_each_new_face(faces, |_, spots| {
            spot_of_corner.extend(spots.iter().map(|&spot| match spot {
                Spot::Corner(corner) => corner as u32,
                Spot::Side(corner) => (count + corner) as u32,
                Spot::Centre(place) => (2 * count + place) as u32,
            }));
        });
        Origins::Blended(spots.map(|row| row.iter().copied()).collect()).then(Origins::Copied(spot_of_corner))
    }

    fn edges(&self) -> Origins {
        let mut sources = Vec::new();
        self.0.for_each_new_face(self.1, |_, spots| {
            sources.extend(spots.iter().zip(spots.iter().cycle().skip(1)).map(|side| match side {
                (&Spot::Corner(corner), _) | (&Spot::Side(corner), Spot::Corner(_)) => corner as u32,
                _ => NONE,
            }));
        });
        Origins::Copied(sources)
    }
}
