use std::f64::consts::{FRAC_PI_2, PI, TAU};

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

/// Makes a closed spur gear about z, with involute teeth, normals, and a radial `tangent` attribute.
///
/// Two gears mesh at the sum of their pitch radii. Along x, those with even numbers of teeth do so as they are.
#[derive(Node)]
pub struct Gear {
    /// The number of teeth.
    #[prop(default = 12, min = 6)]
    pub teeth: u32,
    /// The pitch diameter per tooth, which meshing gears share. At 2, the pitch radius equals `teeth`.
    #[prop(default = 2.0, min = 1e-100, max = 1e100)]
    pub module: f64,
    /// The extent along z.
    #[prop(default = 2.0, min = 1e-100)]
    pub thickness: f64,
    /// The slant of the teeth where they meet, which meshing gears share.
    #[prop(default = 25f64.to_radians(), min = 0.2, max = 0.53, unit = Angle)]
    pub pressure_angle: f64,
    /// The radius of a hole through the middle.
    #[prop(min = 0.0)]
    pub bore: f64,
    /// The number of faces along each flank.
    #[prop(default = 6, min = 1)]
    pub segments: u32,
}

/// In modules. The teeth are stubs, so that gears of only eight need no undercut.
const ADDENDUM: f64 = 0.8;
const DEDENDUM: f64 = 1.0;
const BACKLASH: f64 = 0.02;

/// The hub's rings, as parts of its radius. They let a tangent turn smoothly.
const RINGS: [f64; 6] = [0.02, 0.05, 0.12, 0.25, 0.45, 0.7];
/// The points of a ring for each tooth: three under it, and one in the gap.
const SPOKES: usize = 4;

/// A point of an outline that runs anticlockwise, with the outward normals before and after it.
#[derive(Clone, Copy)]
struct Knot {
    place: DVec2,
    normals: [DVec2; 2],
}

impl Gear {
    fn root_radius(&self) -> f64 {
        self.module * (0.5 * f64::from(self.teeth) - DEDENDUM)
    }

    /// One flank of a tooth that lies along x, from its root to its tip, where y is negative.
    fn flank(&self) -> Vec<Knot> {
        let (pitch, root) = (0.5 * self.module * f64::from(self.teeth), self.root_radius());
        let base = pitch * self.pressure_angle.cos();
        // A point of the involute is where a string ends that has been unwound from the base circle by `roll`.
        let roll = |radius: f64| ((radius / base).powi(2) - 1.0).max(0.0).sqrt();
        let start = -(FRAC_PI_2 - BACKLASH) / f64::from(self.teeth) - (roll(pitch) - self.pressure_angle);
        let involute = |step: u32| {
            let roll = roll(root)
                + (roll(pitch + ADDENDUM * self.module) - roll(root)) * f64::from(step)
                    / f64::from(self.segments);
            let spoke = DVec2::from_angle(start + roll);
            Knot { place: base * (spoke - roll * spoke.perp()), normals: [-spoke.perp(); 2] }
        };
        let radial = (root < base * (1.0 - 1e-9))
            .then(|| Knot { place: root * DVec2::from_angle(start), ..involute(0) });
        let mut flank = Vec::from_iter(radial.into_iter().chain((0..=self.segments).map(involute)));
        let tip = flank.len() - 1;
        (flank[0].normals[0], flank[tip].normals[1]) =
            (flank[0].place.normalize(), flank[tip].place.normalize());
        flank
    }

    /// The whole outline. Each tooth is followed by one point in the middle of its gap.
    fn outline(&self) -> Vec<Knot> {
        let (flank, step) = (self.flank(), TAU / f64::from(self.teeth));
        let mirror = |vector: DVec2| vector.with_y(-vector.y);
        let other = flank.iter().rev().map(|&Knot { place, normals: [before, after] }| Knot {
            place: mirror(place),
            normals: [after, before].map(mirror),
        });
        let gap = DVec2::from_angle(PI / f64::from(self.teeth));
        let tooth = Vec::from_iter(
            flank
                .iter()
                .copied()
                .chain(other)
                .chain([Knot { place: self.root_radius() * gap, normals: [gap; 2] }]),
        );
        // A quarter of a step puts a flank on the x axis, at both its ends.
        let turns = (0..self.teeth).map(|number| DVec2::from_angle(step * (f64::from(number) + 0.25)));
        turns
            .flat_map(|turn| {
                tooth.iter().map(move |knot| Knot {
                    place: turn.rotate(knot.place),
                    normals: knot.normals.map(|normal| turn.rotate(normal)),
                })
            })
            .collect()
    }

    /// The points and faces of one side. The outline's points come first, and the innermost ring's last.
    fn side(&self, outline: &[Knot]) -> (Vec<DVec2>, Vec<Vec<usize>>) {
        let (mut points, mut faces) = (Vec::from_iter(outline.iter().map(|knot| knot.place)), Vec::new());
        let (per_tooth, mut ring) = (outline.len() / self.teeth as usize, Vec::new());
        for first in (0..outline.len()).step_by(per_tooth) {
            let gap = first + per_tooth - 1;
            faces.push((first..gap).chain([points.len()]).collect());
            ring.extend::<[_; SPOKES]>([first, points.len(), gap - 1, gap]);
            points.push(self.root_radius() * points[first].midpoint(points[gap - 1]).normalize());
        }
        let (rim, hole) = (ring.clone(), self.bore / self.root_radius());
        for part in
            RINGS.into_iter().rev().filter(|&part| part > 1.1 * hole).chain((hole > 0.0).then_some(hole))
        {
            let inner = Vec::from_iter(points.len()..points.len() + rim.len());
            points.extend(Vec::from_iter(rim.iter().map(|&point| part * points[point])));
            faces.extend(
                round(rim.len()).map(|(one, next)| vec![inner[one], ring[one], ring[next], inner[next]]),
            );
            ring = inner;
        }
        faces.extend((hole == 0.0).then_some(ring));
        (points, faces)
    }
}

impl Evaluate for Gear {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        check_size(f64::from(self.teeth) * (2.0 * f64::from(self.segments) + 60.0), "faces")?;
        ensure!(
            self.bore < 0.99 * self.root_radius(),
            "a bore of {} would cut the teeth, which start at {}",
            self.bore,
            self.root_radius()
        );
        let outline = self.outline();
        let (flat, side) = self.side(&outline);
        let (count, spokes) = (flat.len(), SPOKES * self.teeth as usize);

        // Each corner is a point and a normal. The top's points come first.
        let corner_count = 2 * side.iter().map(Vec::len).sum::<usize>() + 4 * (outline.len() + spokes);
        let (mut sizes, mut corners) = (Vec::new(), Vec::with_capacity(corner_count));
        let (mut normals, mut tangents) =
            (Vec::with_capacity(corner_count), Vec::with_capacity(corner_count));
        let radials = parallel::map(&flat, |point| point.normalize());
        let mut add = |face: &[(usize, DVec3)]| {
            // Where the radial direction is itself the normal, the axis stands in.
            let radial = |point: usize| radials[point % count].extend(0.0);
            let is_rim = face.iter().all(|&(point, normal)| radial(point).dot(normal).abs() > 0.999);
            sizes.push(face.len());
            for &(point, normal) in face {
                corners.push(point as u32);
                normals.push(normal);
                tangents.push(if is_rim {
                    DVec3::Z
                } else {
                    radial(point).reject_from(normal).normalize_or(DVec3::Z)
                });
            }
        };
        side.iter().for_each(|face| add(&Vec::from_iter(face.iter().map(|&point| (point, DVec3::Z)))));
        for face in &side {
            add(&Vec::from_iter(face.iter().rev().map(|&point| (count + point, DVec3::NEG_Z))));
        }
        let wall = |(from, first): (usize, DVec2), (to, second): (usize, DVec2)| {
            [
                (from, first.extend(0.0)),
                (count + from, first.extend(0.0)),
                (count + to, second.extend(0.0)),
                (to, second.extend(0.0)),
            ]
        };
        for (one, next) in round(outline.len()) {
            add(&wall((one, outline[one].normals[1]), (next, outline[next].normals[0])));
        }
        if self.bore > 0.0 {
            let inward = |spoke: usize| (count - spokes + spoke, -radials[count - spokes + spoke]);
            round(spokes).for_each(|(one, next)| add(&wall(inward(next), inward(one))));
        }

        let points = [0.5, -0.5]
            .into_iter()
            .flat_map(|height| flat.iter().map(move |point| point.extend(height * self.thickness)));
        Ok(Mesh::new(Array::from_iter(points))
            .with_faces(Ragged::new(Offsets::from_sizes(sizes), corners).into())
            .with_attribute(Domain::FACE_CORNER, names::NORMAL, Attribute::new(normals))
            .with_attribute(Domain::FACE_CORNER, "tangent", Attribute::new(tangents)))
    }
}

/// Each place in a ring, with the next.
fn round(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).map(move |place| (place, (place + 1) % count))
}
