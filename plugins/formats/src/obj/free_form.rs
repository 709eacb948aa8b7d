//! OBJ's free-form curves and surfaces. Their statements hold state, so they are read in order, afterwards.

use std::collections::BTreeSet;
use std::sync::Arc;

use k3d_core::geometry::Knots;
use k3d_core::mesh::{CurveForm, NurbsPatch, PatchForm, Spline, TrimCurve};
use k3d_core::prelude::*;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Fault};
use super::parse::Piece;
use crate::source::Source;

/// `curv` and `surf` are among them, though their points are read with the faces'.
pub const KEYWORDS: [&str; 10] =
    ["cstype", "deg", "vp", "curv", "curv2", "surf", "parm", "trim", "hole", "end"];

/// How many control points all trim loops together may have. One curve can be named any number of times.
const MOST_TRIM_POINTS: usize = 20_000_000;

#[derive(Clone, Copy)]
enum Basis {
    Bezier,
    BSpline,
}

enum Target {
    Curve(usize),
    Patch(usize),
    /// Indices of `vp` points.
    Trim(Vec<usize>),
}

/// What lies between a `curv`, `curv2` or `surf` and its `end`.
struct Body {
    target: Target,
    offset: usize,
    ranges: Vec<[f64; 2]>,
    parameters: [Vec<f64>; 2],
    loops: Vec<Vec<TrimCurve>>,
    has_outline: bool,
}

#[derive(Default)]
struct Reader {
    basis: Option<Basis>,
    is_rational: bool,
    degrees: [usize; 2],
    /// (u, v, weight).
    places: Vec<DVec3>,
    weights: FxHashMap<u32, f64>,
    body: Option<Body>,
    trims: Vec<Option<TrimCurve>>,
    trim_points: usize,
    curves: Vec<Option<CurveForm>>,
    patches: Vec<Option<PatchForm>>,
    unknown: BTreeSet<String>,
}

/// Gives the curves and patches of `mesh` their forms.
pub fn apply(mesh: Mesh, text: &str, pieces: &[Piece], source: Source) -> Result<Mesh, Fault> {
    if pieces.iter().all(|piece| piece.free_form.is_empty()) {
        return Ok(mesh);
    }
    let (curves, patches) =
        (vec![None; mesh.primitives(Kind::Curve).len()], vec![None; mesh.primitives(Kind::Patch).len()]);
    let (mut reader, mut before) = (Reader { curves, patches, ..Reader::default() }, [0; 3]);
    for piece in pieces {
        reader
            .weights
            .extend(piece.weights.iter().map(|&(point, weight)| ((before[0] + point) as u32, weight)));
        before[0] += piece.points.len();
    }
    for piece in pieces {
        for &(offset, [curves, patches]) in &piece.free_form {
            reader.statement(
                &mut Cursor::new(text, offset),
                [before[1] + curves, before[2] + patches],
                &mesh,
            )?;
        }
        before[1] += piece.blocks[Kind::Curve as usize].sizes.len();
        before[2] += piece.blocks[Kind::Patch as usize].sizes.len();
    }
    if let Some(Body { offset, .. }) = reader.body {
        return Err(Fault { offset, cause: "it is truncated: this curve or surface has no `end`".into() });
    }
    source.warn_of_skipped("surfaces, and read curves as polylines, of these types", &reader.unknown);

    let kept = parallel::filter(reader.patches.len(), |patch| reader.patches[patch].is_some());
    let mut mesh =
        mesh.with_attribute(Domain::Primitive(Kind::Patch), names::FORM, Attribute::partial(reader.patches));
    if reader.curves.iter().any(Option::is_some) {
        mesh = mesh.with_attribute(
            Domain::Primitive(Kind::Curve),
            names::FORM,
            Attribute::partial(reader.curves),
        );
    }
    Ok(mesh.with_only(Kind::Patch, &kept))
}

fn reals(cursor: &mut Cursor, most: usize) -> Result<Vec<f64>, Fault> {
    std::iter::from_fn(|| cursor.has_word().then(|| cursor.real())).take(most).collect()
}

/// From 1, or back from the end.
fn place_among(index: f64, count: usize, what: &str) -> Result<usize> {
    let place = if index < 0.0 { count as f64 + index } else { index - 1.0 };
    ensure!(
        place.fract() == 0.0 && (0.0..count as f64).contains(&place),
        "{what} {index} does not exist; there are {count} so far"
    );
    Ok(place as usize)
}

impl Reader {
    /// `next` are the places that a curve and a patch would have.
    fn statement(&mut self, cursor: &mut Cursor, next: [usize; 2], mesh: &Mesh) -> Result<(), Fault> {
        let (offset, keyword) = (cursor.offset, cursor.word().to_ascii_lowercase());
        let mut word = String::new();
        if ["cstype", "parm"].contains(&keyword.as_str()) && cursor.has_word() {
            word = cursor.word().to_ascii_lowercase();
        }
        if keyword == "cstype" {
            self.is_rational = word == "rat";
            let name =
                if self.is_rational && cursor.has_word() { cursor.word().to_ascii_lowercase() } else { word };
            self.basis = [("bezier", Basis::Bezier), ("bspline", Basis::BSpline)]
                .into_iter()
                .find(|(known, _)| *known == name)
                .map(|(_, basis)| basis);
            self.unknown.extend(self.basis.is_none().then_some(name));
            return Ok(());
        }
        let count = [("curv", 2), ("surf", 4)]
            .into_iter()
            .find(|(name, _)| *name == keyword)
            .map_or(usize::MAX, |(_, count)| count);
        let numbers = reals(cursor, count)?;
        self.apply(&keyword, &word, &numbers, offset, next, mesh)
            .map_err(|error| Fault { offset, cause: format!("{error:#}") })
    }

    fn apply(
        &mut self,
        keyword: &str,
        axis: &str,
        numbers: &[f64],
        offset: usize,
        [curve, patch]: [usize; 2],
        mesh: &Mesh,
    ) -> Result<()> {
        let mut begin = |target, ranges: &[[f64; 2]]| {
            ensure!(self.body.is_none(), "the curve or surface before this one has no `end`");
            ensure!(
                self.basis.is_some() || !self.unknown.is_empty(),
                "`{keyword}` comes before any `cstype`"
            );
            self.body = Some(Body {
                target,
                offset,
                ranges: ranges.into(),
                parameters: Default::default(),
                loops: Vec::new(),
                has_outline: false,
            });
            Ok(())
        };
        match (keyword, numbers) {
            ("deg", &[u, ref v @ ..]) => {
                self.degrees = [u, *v.first().unwrap_or(&u)].map(|degree| (degree as usize).min(1000))
            }
            ("vp", &[u, ref rest @ ..]) => {
                self.places.push(dvec3(u, *rest.first().unwrap_or(&0.0), *rest.get(1).unwrap_or(&1.0)))
            }
            ("curv", _) => begin(Target::Curve(curve), numbers.as_chunks().0)?,
            ("surf", _) => begin(Target::Patch(patch), numbers.as_chunks().0)?,
            ("curv2", _) => begin(
                Target::Trim(
                    numbers
                        .iter()
                        .map(|&index| place_among(index, self.places.len(), "`vp`"))
                        .collect::<Result<_>>()?,
                ),
                &[],
            )?,
            ("parm", _) => {
                self.body.as_mut().context("`parm` is outside a curve or surface")?.parameters
                    [usize::from(axis == "v")] = numbers.into()
            }
            ("trim" | "hole", _) => {
                let chain = self.chain(numbers)?;
                let body = self.body.as_mut().with_context(|| format!("`{keyword}` is outside a surface"))?;
                body.has_outline |= keyword == "trim";
                body.loops.push(chain);
            }
            ("end", _) => {
                if let Some(body) = self.body.take() {
                    self.finish(body, mesh)?;
                }
            }
            _ => bail!("`{keyword}` needs a number"),
        }
        Ok(())
    }

    /// From triples of a start, an end and a `curv2`.
    fn chain(&mut self, numbers: &[f64]) -> Result<Vec<TrimCurve>> {
        let (triples, []) = numbers.as_chunks() else {
            bail!("a trim loop needs a start, an end and a curve for each part")
        };
        let part = |&[start, end, index]: &[f64; 3]| {
            let mut curve = self.trims[place_among(index, self.trims.len(), "`curv2`")?]
                .clone()
                .context("its curve is of a type that k3d does not read")?;
            self.trim_points += curve.points.len();
            ensure!(
                self.trim_points <= MOST_TRIM_POINTS,
                "trim loops have more than {MOST_TRIM_POINTS} points"
            );
            curve.spline.knots = curve.spline.knots.limited([start.min(end), start.max(end)])?;
            if start > end {
                curve.points.reverse();
                curve.spline.weights.reverse();
                curve.spline.knots = curve.spline.knots.reversed();
            }
            Ok(curve)
        };
        triples.iter().map(part).collect()
    }

    fn finish(&mut self, mut body: Body, mesh: &Mesh) -> Result<()> {
        let Some(basis) = self.basis else {
            self.trims.extend(matches!(body.target, Target::Trim(_)).then_some(None));
            return Ok(());
        };
        let knots = |axis: usize| {
            let (order, values) = (self.degrees[axis] + 1, &body.parameters[axis]);
            let knots = match basis {
                Basis::Bezier => Knots::bezier(order, values),
                Basis::BSpline => Knots::new(order, values.clone()),
            };
            knots.and_then(|knots| match body.ranges.get(axis) {
                Some(&[start, end]) => knots.limited([start.min(end), start.max(end)]),
                None => Ok(knots),
            })
        };
        let weights = |points: &[u32]| {
            Vec::from_iter(
                points
                    .iter()
                    .filter(|_| self.is_rational)
                    .map(|point| *self.weights.get(point).unwrap_or(&1.0)),
            )
        };
        match body.target {
            Target::Curve(curve) => {
                let points = &mesh.primitives(Kind::Curve)[curve];
                let form = CurveForm::Nurbs(Arc::new(Spline { knots: knots(0)?, weights: weights(points) }));
                self.curves[curve] = Some(form.check(points.len()).map(|()| form)?);
            }
            Target::Patch(patch) => {
                let (points, knots) = (&mesh.primitives(Kind::Patch)[patch], [knots(0)?, knots(1)?]);
                if !body.has_outline && !body.loops.is_empty() {
                    let [[u0, u1], [v0, v1]] = knots.each_ref().map(Knots::range);
                    let points = vec![dvec2(u0, v0), dvec2(u1, v0), dvec2(u1, v1), dvec2(u0, v1)];
                    body.loops.push(vec![TrimCurve {
                        points,
                        spline: Spline { knots: Knots::clamped(2, 4)?, weights: Vec::new() },
                    }]);
                }
                let form = PatchForm::Nurbs(Arc::new(NurbsPatch {
                    knots,
                    weights: weights(points),
                    trims: body.loops,
                }));
                self.patches[patch] = Some(form.check(points.len()).map(|()| form)?);
            }
            Target::Trim(ref places) => {
                let places = places.iter().map(|&place| self.places[place]);
                let spline = Spline {
                    knots: knots(0)?,
                    weights: places.clone().filter(|_| self.is_rational).map(|place| place.z).collect(),
                };
                CurveForm::Nurbs(Arc::new(spline.clone())).check(places.len())?;
                self.trims.push(Some(TrimCurve { points: places.map(DVec3::truncate).collect(), spline }));
            }
        }
        Ok(())
    }
}
