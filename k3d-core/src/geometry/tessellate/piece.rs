//! The smooth pieces that patches are made of. A crease can lie only between two.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};

use super::teapot;
use crate::geometry::{Knots, MAX_ORDER, Span};
use crate::mesh::{Kind, Mesh, PatchForm, Quadric, QuadricShape};

const WHOLE: Span = Span { first: 0, range: [0.0, 1.0] };

/// One span each way of one patch. Places in it run from 0 to 1.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub patch: u32,
    pub spans: [Span; 2],
    surface: Surface<'a>,
    controls: Controls<'a>,
    weights: &'a [f64],
    matrix: Option<&'a DAffine3>,
}

#[derive(Clone, Copy)]
enum Surface<'a> {
    Grid([&'a Knots; 2]),
    /// With this many rows.
    Triangle(usize),
    Turned(&'a Quadric),
}

#[derive(Clone, Copy)]
enum Controls<'a> {
    Indexed(&'a [DVec3], &'a [u32]),
    Own(&'a [DVec3]),
}

impl Controls<'_> {
    #[inline]
    fn get(self, place: usize) -> DVec3 {
        match self {
            Self::Indexed(points, indices) => points[indices[place] as usize],
            Self::Own(points) => points[place],
        }
    }
}

/// Adds the pieces of one patch to `pieces`.
pub fn split<'a>(mesh: &'a Mesh, patch: u32, pieces: &mut Vec<Piece<'a>>) {
    static BEZIER: LazyLock<[Knots; 2]> =
        LazyLock::new(|| [2, 4].map(|order| Knots::bezier(order, &[0.0, 1.0]).expect("these are valid")));

    let indices = &mesh.primitives(Kind::Patch)[patch as usize];
    let (controls, surface) = (Controls::Indexed(mesh.points(), indices), Surface::Grid([&BEZIER[1]; 2]));
    let bicubic = Piece { patch, spans: [WHOLE; 2], surface, controls, weights: &[], matrix: None };
    let mut add = |whole: Piece<'a>, us: Vec<Span>, vs: Vec<Span>| {
        pieces.extend(vs.iter().flat_map(|&v| us.iter().map(move |&u| Piece { spans: [u, v], ..whole })))
    };
    match mesh.patch_form(patch as usize) {
        PatchForm::Bicubic => pieces.push(bicubic),
        PatchForm::Bilinear => pieces.push(Piece { surface: Surface::Grid([&BEZIER[0]; 2]), ..bicubic }),
        PatchForm::BezierTriangle(weights) => pieces.push(Piece {
            surface: Surface::Triangle(PatchForm::triangle_order(indices.len())),
            weights,
            ..bicubic
        }),
        PatchForm::Nurbs(nurbs) => {
            let [us, vs] = nurbs.knots.each_ref().map(|knots| knots.spans().collect());
            add(
                Piece { surface: Surface::Grid(nurbs.knots.each_ref()), weights: &nurbs.weights, ..bicubic },
                us,
                vs,
            )
        }
        PatchForm::Quadric(quadric) if quadric.shape == QuadricShape::Teapot => {
            let matrix = Some(&quadric.matrix);
            pieces.extend(teapot::PATCHES.iter().map(|points| Piece {
                controls: Controls::Own(points),
                matrix,
                ..bicubic
            }))
        }
        PatchForm::Quadric(quadric) => {
            let [from, to] = quadric.shape.angles();
            let [us, vs] = [quadric.sweep.clamp(-TAU, TAU), to - from].map(quarters);
            add(Piece { surface: Surface::Turned(quadric), matrix: Some(&quadric.matrix), ..bicubic }, us, vs)
        }
    }
}

/// Spans of at most a right angle, so that a whole turn has points at its extremes.
fn quarters(angle: f64) -> Vec<Span> {
    let count = (angle.abs() / FRAC_PI_2 - 1e-6).ceil().max(1.0);
    (0..count as u32)
        .map(f64::from)
        .map(|span| Span { first: 0, range: [span / count, (span + 1.0) / count] })
        .collect()
}

impl Piece<'_> {
    /// Whether it is only the places whose two parts add up to 1 at most.
    pub fn is_triangle(&self) -> bool {
        matches!(self.surface, Surface::Triangle(_))
    }

    /// Whether its front is the side from which u and v turn clockwise.
    pub fn is_mirrored(&self) -> bool {
        self.matrix.is_some_and(|matrix| matrix.matrix3.determinant() < 0.0)
    }

    /// The patch's own parameters at a place.
    pub fn parameters(&self, place: DVec2) -> DVec2 {
        dvec2(self.spans[0].at(place.x), self.spans[1].at(place.y))
    }

    /// The same, from 0 to 1 over the whole patch.
    pub fn uv(&self, place: DVec2) -> DVec2 {
        let Surface::Grid(knots) = self.surface else { return self.parameters(place) };
        let [[u0, u1], [v0, v1]] = knots.map(Knots::range);
        (self.parameters(place) - dvec2(u0, v0)) / dvec2(u1 - u0, v1 - v0)
    }

    /// How many points in a line show all of its bends.
    pub fn probes(&self) -> usize {
        match self.surface {
            Surface::Grid([u, v]) => 2 * u.order().max(v.order()).min(6) - 1,
            Surface::Triangle(order) => 2 * order.min(6) - 1,
            Surface::Turned(_) => 5,
        }
    }

    /// Visits each control point that acts at a place, with its weighted function and that one's two derivatives.
    #[inline]
    fn terms(&self, place: DVec2, mut visit: impl FnMut(usize, DVec3)) {
        let mut visit =
            |control: usize, term: DVec3| visit(control, term * *self.weights.get(control).unwrap_or(&1.0));
        let DVec2 { x: u, y: v } = self.parameters(place);
        match self.surface {
            Surface::Grid([across, along]) => {
                let [mut first, mut second] = [[[0.0; 2]; MAX_ORDER]; 2];
                let us = across.basis(&self.spans[0], u, &mut first);
                for ([b, db], row) in
                    along.basis(&self.spans[1], v, &mut second).iter().zip(self.spans[1].first..)
                {
                    for ([a, da], column) in us.iter().zip(self.spans[0].first..) {
                        visit(row * across.count() + column, dvec3(a * b, da * b, a * db));
                    }
                }
            }
            Surface::Triangle(order) => {
                let factorial = |number: usize| (1..=number).map(|factor| factor as f64).product::<f64>();
                let power = |base: f64, exponent: usize| match exponent as i32 {
                    0 => [1.0, 0.0],
                    exponent => [base.powi(exponent), f64::from(exponent) * base.powi(exponent - 1)],
                };
                let entries = (0..order)
                    .flat_map(|row| (0..=row).map(move |entry| [row - entry, entry, order - 1 - row]));
                for (control, [i, j, k]) in entries.enumerate() {
                    let ([a, da], [b, db], [c, dc]) = (power(u, i), power(v, j), power(1.0 - u - v, k));
                    let ways = factorial(order - 1) / (factorial(i) * factorial(j) * factorial(k));
                    visit(control, ways * dvec3(a * b * c, b * (da * c - a * dc), a * (db * c - b * dc)));
                }
            }
            Surface::Turned(_) => {}
        }
    }

    /// The mesh's control points that act at a place, by their order in the patch, each with its share.
    pub fn shares(&self, place: DVec2) -> Vec<(usize, f64)> {
        let mut shares = Vec::new();
        if let Controls::Indexed(..) = self.controls {
            self.terms(place, |control, term| shares.push((control, term.x)));
        }
        shares
    }

    /// The point at a place, and the directions of u and v there.
    pub fn at(&self, place: DVec2) -> [DVec3; 3] {
        let [point, du, dv] = if let Surface::Turned(quadric) = self.surface {
            let (uv, sweep) = (self.parameters(place), quadric.sweep.clamp(-TAU, TAU));
            let turn = DVec2::from_angle(sweep * uv.x);
            let [point, dv] =
                quadric.shape.profile(uv.y).map(|vector| turn.rotate(vector.truncate()).extend(vector.z));
            [point, sweep * DVec3::Z.cross(point), dv]
        } else {
            // Far from zero, sums of whole positions would lose the digits that derivatives need.
            let (mut origin, mut sums, mut totals) = (None, [DVec3::ZERO; 3], DVec3::ZERO);
            self.terms(place, |control, term| {
                let point = self.controls.get(control);
                let offset = point - *origin.get_or_insert(point);
                sums = [sums[0] + term.x * offset, sums[1] + term.y * offset, sums[2] + term.z * offset];
                totals += term;
            });
            let offset = sums[0] / totals.x;
            [
                origin.unwrap_or_default() + offset,
                (sums[1] - totals.y * offset) / totals.x,
                (sums[2] - totals.z * offset) / totals.x,
            ]
        };
        self.matrix.map_or([point, du, dv], |matrix| {
            [matrix.transform_point3(point), matrix.matrix3 * du, matrix.matrix3 * dv]
        })
    }

    /// The point at a place, and the unit normal on its front.
    pub fn point_and_normal(&self, place: DVec2) -> [DVec3; 2] {
        let [point, mut du, mut dv] = self.at(place);
        // At a pole there is no tangent plane, so take the one just inside.
        if du.cross(dv).length() <= 1e-9 * du.length_squared().max(dv.length_squared()) {
            [_, du, dv] = self.at(place.lerp(DVec2::splat(1.0 / 3.0), 1e-5));
        }
        [point, du.cross(dv).normalize_or_zero() * if self.is_mirrored() { -1.0 } else { 1.0 }]
    }
}
