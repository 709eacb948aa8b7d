//! K-3D's curves, patches, quadrics and particles.

use std::ops::Range;
use std::sync::Arc;

use k3d_core::geometry::Knots;
use k3d_core::glam::DMat4;
use k3d_core::mesh::{CurveForm, NurbsPatch, Origins, PatchForm, Quadric, QuadricShape, Spline, TrimCurve};
use k3d_core::prelude::*;

use super::Part;
use super::tables::Primitive;

/// `None` for a type that k3d does not have.
pub fn read(name: &str, primitive: &mut Primitive) -> Result<Option<Part>> {
    Ok(Some(match name {
        "linear_curve" | "cubic_curve" | "nurbs_curve" => curves(name, primitive)?,
        "bilinear_patch" | "bicubic_patch" | "bezier_triangle_patch" | "nurbs_patch" => {
            patches(name, primitive)?
        }
        "sphere" | "cylinder" | "paraboloid" | "cone" | "disk" | "torus" | "hyperboloid" | "teapot" => {
            quadrics(name, primitive)?
        }
        "particle" => {
            let points = primitive.indices("vertex", "points", primitive.points.len())?;
            let (domain, count) = (Domain::Primitive(Kind::Particle), points.len());
            let mut part = Part::new(Kind::Particle, Ragged::new(Offsets::uniform(count, 1), points));
            part.add(domain, primitive.plain_attributes("vertex")?, &Vec::from_iter(0..count as u32))?;
            part.add(domain, primitive.plain_attributes("constant")?, &vec![0; count])?;
            part
        }
        _ => return Ok(None),
    }))
}

/// Primitives on the `vertices` rows of the vertex table, with what all types have for attributes.
fn part(
    primitive: &mut Primitive,
    kind: Kind,
    [table, weights]: [&str; 2],
    points: &[u32],
    vertices: &Ragged<u32>,
) -> Result<Part> {
    let (count, domain) = (vertices.len(), Domain::Primitive(kind));
    let mut part =
        Part::new(kind, Ragged::new(vertices.offsets().clone(), parallel::gather(points, vertices.values())));
    part.add(
        domain,
        primitive.attributes(table, weights, names::SELECTION)?,
        &Vec::from_iter(0..count as u32),
    )?;
    part.add(domain, primitive.plain_attributes("constant")?, &vec![0; count])?;
    part.add(Domain::Corner(kind), primitive.plain_attributes("vertex")?, vertices.values())?;
    Ok(part)
}

fn indices(run: &Range<usize>) -> Range<u32> {
    run.start as u32..run.end as u32
}

/// The bases whose orders, sizes and first knots are in three arrays of `table`, on the knots in a fourth.
fn bases(
    primitive: &Primitive,
    table: &str,
    [orders, counts, firsts]: [&str; 3],
    [knot_table, knots]: [&str; 2],
) -> Result<Vec<Knots>> {
    let (orders, counts, knots) = (
        primitive.counts(table, orders)?,
        primitive.counts(table, counts)?,
        primitive.reals(knot_table, knots)?,
    );
    ensure!(orders.len() == counts.len(), "it has {} orders for {} rows", orders.len(), counts.len());
    let runs = primitive.runs(
        table,
        firsts,
        orders.iter().zip(counts).map(|(order, count)| order + count),
        knots.len(),
    )?;
    orders.into_iter().zip(runs).map(|(order, run)| Knots::new(order, knots[run].into())).collect()
}

/// The curves of `table`, each as its rows of the `vertex` table and its spline.
fn splines(
    primitive: &Primitive,
    table: &str,
    vertex: &str,
    knot: &str,
) -> Result<Vec<(Range<usize>, Spline)>> {
    let bases = bases(
        primitive,
        table,
        ["curve_orders", "curve_point_counts", "curve_first_knots"],
        [knot, "curve_knots"],
    )?;
    let weights =
        primitive.column(vertex, "curve_point_weights", primitive.reals(vertex, "curve_points")?.len())?;
    let runs = primitive.runs(table, "curve_first_points", bases.iter().map(Knots::count), weights.len())?;
    Ok(runs
        .into_iter()
        .zip(bases)
        .map(|(run, knots)| (run.clone(), Spline { knots, weights: weights[run].into() }))
        .collect())
}

fn curves(name: &str, primitive: &mut Primitive) -> Result<Part> {
    let points = primitive.indices("vertex", "curve_points", primitive.points.len())?;
    let runs = primitive.runs(
        "curve",
        "curve_first_points",
        primitive.counts("curve", "curve_point_counts")?.into_iter(),
        points.len(),
    )?;
    let is_periodic = name != "nurbs_curve"
        && primitive.reals("constant", "periodic")?.first().is_some_and(|&flag| flag != 0.0);
    let vertices = Ragged::from_iter(
        runs.iter().map(|run| indices(run).chain(indices(run).next().filter(|_| is_periodic))),
    );
    let mut part = part(primitive, Kind::Curve, ["curve", "curve_selections"], &points, &vertices)?;

    // A value at each end becomes one at each point.
    let ends = vertices.rows().zip(0..).flat_map(|(row, curve): (_, u32)| {
        let along = (0..row.len()).map(move |place| place as f64 / (row.len() - 1).max(1) as f64);
        along.map(move |along| [(2 * curve, 1.0 - along), (2 * curve + 1, along)])
    });
    for (name, attribute) in primitive.plain_attributes("parameter")? {
        ensure!(
            attribute.len() == 2 * vertices.len(),
            "{} needs two values for each curve",
            crate::text::quoted(&name)
        );
        part.attributes.push((
            Domain::Corner(Kind::Curve),
            name,
            attribute.carried(&Origins::Weighted(ends.clone().collect())),
        ));
    }
    let forms = match name {
        "linear_curve" => return Ok(part),
        "cubic_curve" => vec![CurveForm::Cubic; runs.len()],
        _ => splines(primitive, "curve", "vertex", "knot")?
            .into_iter()
            .map(|(_, spline)| CurveForm::Nurbs(Arc::new(spline)))
            .collect(),
    };
    part.attributes.push((Domain::Primitive(Kind::Curve), names::FORM.into(), Attribute::new(forms)));
    Ok(part)
}

fn patches(name: &str, primitive: &mut Primitive) -> Result<Part> {
    let points = primitive.indices("vertex", "patch_points", primitive.points.len())?;
    let weights = || primitive.column("vertex", "patch_point_weights", points.len());
    let runs =
        |sizes: Vec<usize>| primitive.runs("patch", "patch_first_points", sizes.into_iter(), points.len());
    let even = |size: usize, form: PatchForm| {
        ensure!(points.len() % size == 0, "it has {} points, and needs {size} for each patch", points.len());
        Ok(Vec::from_iter((0..points.len()).step_by(size).map(|start| (start..start + size, form.clone()))))
    };
    let patches = match name {
        "bilinear_patch" => even(4, PatchForm::Bilinear)?,
        "bicubic_patch" => even(16, PatchForm::Bicubic)?,
        "bezier_triangle_patch" => {
            let sizes =
                primitive.counts("patch", "patch_orders")?.into_iter().map(|order| order * (order + 1) / 2);
            let (runs, weights) = (runs(sizes.collect())?, weights()?);
            runs.into_iter()
                .map(|run| (run.clone(), PatchForm::BezierTriangle(weights[run].into())))
                .collect()
        }
        _ => {
            let basis = |axis: &str| {
                let [orders, counts, firsts, knots] = ["orders", "point_counts", "first_knots", "knots"]
                    .map(|name| format!("patch_{axis}_{name}"));
                bases(primitive, "patch", [&orders, &counts, &firsts], [&format!("{axis}_knot"), &knots])
            };
            let bases = Vec::from_iter(basis("u")?.into_iter().zip(basis("v")?).map(<[Knots; 2]>::from));
            let (runs, weights) =
                (runs(bases.iter().map(|[u, v]| u.count() * v.count()).collect())?, weights()?);
            let form = |((run, knots), trims): ((Range<usize>, _), _)| {
                (
                    run.clone(),
                    PatchForm::Nurbs(Arc::new(NurbsPatch { knots, weights: weights[run].into(), trims })),
                )
            };
            runs.into_iter()
                .zip(bases)
                .zip(trims(primitive)?.into_iter().chain(std::iter::repeat(Vec::new())))
                .map(form)
                .collect()
        }
    };
    let vertices = Ragged::from_iter(patches.iter().map(|(run, _)| indices(run)));
    let part = part(primitive, Kind::Patch, ["patch", "patch_selections"], &points, &vertices)?;
    let corners = if name == "bezier_triangle_patch" { 3 } else { 4 };
    with_forms(part, primitive, patches.into_iter().map(|(_, form)| form).collect(), corners)
}

/// Adds the forms, and the attributes at each patch's `corners` parametric corners.
fn with_forms(
    mut part: Part,
    primitive: &mut Primitive,
    forms: Vec<PatchForm>,
    corners: u32,
) -> Result<Part> {
    let sources = (0..forms.len() as u32)
        .flat_map(|patch| [0, 1, 2, corners - 1].map(|corner| corners * patch + corner));
    part.add(Domain::PatchParameter, primitive.plain_attributes("parameter")?, &Vec::from_iter(sources))?;
    part.attributes.push((Domain::Primitive(Kind::Patch), names::FORM.into(), Attribute::new(forms)));
    Ok(part)
}

/// The loops of each patch.
fn trims(primitive: &Primitive) -> Result<Vec<Vec<Vec<TrimCurve>>>> {
    let coordinates = primitive.reals("trim_point", "points")?;
    let points = primitive.indices("trim_vertex", "curve_points", coordinates.len() / 2)?;
    let curve = |(run, spline): (Range<usize>, _)| TrimCurve {
        points: points[run]
            .iter()
            .map(|&point| DVec2::from_slice(&coordinates[2 * point as usize..]))
            .collect(),
        spline,
    };
    let mut curves = Vec::from_iter(
        splines(primitive, "trim_uniform", "trim_vertex", "trim_knot")?.into_iter().map(curve).map(Some),
    );
    let chains = primitive.runs(
        "trim_loop",
        "trim_loop_first_curves",
        primitive.counts("trim_loop", "trim_loop_curve_counts")?.into_iter(),
        curves.len(),
    )?;
    let loops = primitive.runs(
        "patch",
        "patch_first_trim_loops",
        primitive.counts("patch", "patch_trim_loop_counts")?.into_iter(),
        chains.len(),
    )?;
    let mut chain = |run: &Range<usize>| {
        curves[run.clone()]
            .iter_mut()
            .map(Option::take)
            .collect::<Option<Vec<_>>>()
            .context("two trim loops share a curve")
    };
    loops.into_iter().map(|run| chains[run].iter().map(&mut chain).collect()).collect()
}

fn quadrics(name: &str, primitive: &mut Primitive) -> Result<Part> {
    let count = primitive.reals("surface", "matrices")?.len().div_ceil(16);
    type Shape = fn(&[f64]) -> QuadricShape;
    let (arrays, width, shape): (&[&str], usize, Shape) = match name {
        "sphere" => (&["radii", "z_min", "z_max"], 1, |n| QuadricShape::Sphere {
            radius: n[0],
            heights: [n[1], n[2]],
        }),
        "cylinder" => (&["radii", "z_min", "z_max"], 1, |n| QuadricShape::Cylinder {
            radius: n[0],
            heights: [n[1], n[2]],
        }),
        "paraboloid" => (&["radii", "z_min", "z_max"], 1, |n| QuadricShape::Paraboloid {
            radius: n[0],
            heights: [n[1], n[2]],
        }),
        "cone" => (&["radii", "heights"], 1, |n| QuadricShape::Cone { radius: n[0], height: n[1] }),
        "disk" => (&["radii", "heights"], 1, |n| QuadricShape::Disk { radius: n[0], height: n[1] }),
        "torus" => (&["major_radii", "minor_radii", "phi_min", "phi_max"], 1, |n| QuadricShape::Torus {
            major_radius: n[0],
            minor_radius: n[1],
            angles: [n[2], n[3]],
        }),
        "hyperboloid" => (&["start_points", "end_points"], 3, |n| QuadricShape::Hyperboloid {
            ends: [DVec3::from_slice(n), DVec3::from_slice(&n[3..])],
        }),
        _ => (&[], 1, |_| QuadricShape::Teapot),
    };
    let columns = arrays
        .iter()
        .map(|array| primitive.column("surface", array, width * count))
        .collect::<Result<Vec<_>>>()?;
    let sweeps = if name == "teapot" {
        vec![0.0; count]
    } else {
        primitive.column("surface", "sweep_angles", count)?
    };
    let matrices = primitive.column("surface", "matrices", 16 * count)?;
    let form = |row: usize| {
        let numbers =
            Vec::from_iter(columns.iter().flat_map(|column| &column[row * width..][..width]).copied());
        let matrix = DAffine3::from_mat4(DMat4::from_cols_slice(&matrices[16 * row..]).transpose());
        PatchForm::Quadric(Arc::new(Quadric { shape: shape(&numbers), sweep: sweeps[row], matrix }))
    };
    let forms = (0..count).map(form).collect();
    let part = part(
        primitive,
        Kind::Patch,
        ["surface", "selections"],
        &[],
        &Ragged::new(Offsets::uniform(count, 0), []),
    )?;
    with_forms(part, primitive, forms, 4)
}
