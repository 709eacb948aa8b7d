//! K-3D's polyhedra: faces of loops of linked edges.

use k3d_core::data::NONE;
use k3d_core::geometry::without_holes;
use k3d_core::mesh::Origins;
use k3d_core::prelude::*;

use super::Part;
use super::tables::Primitive;

pub fn read(primitive: &mut Primitive) -> Result<Part> {
    let points = primitive.indices("vertex", "vertex_points", primitive.points.len())?;
    let next = primitive.indices("edge", "clockwise_edges", points.len())?;
    ensure!(next.len() == points.len(), "it has {} edges and {} vertices", next.len(), points.len());
    let first_edges = primitive.indices("loop", "loop_first_edges", points.len())?;
    let loop_counts = primitive.counts("face", "face_loop_counts")?;
    let faces = primitive.runs("face", "face_first_loops", loop_counts.into_iter(), first_edges.len())?;

    let mut is_taken = vec![false; next.len()];
    let mut walk = |&first: &u32| {
        let edges = std::iter::successors(Some(first), |&edge| {
            Some(next[edge as usize]).filter(|&edge| edge != first)
        });
        let take = |edge: u32| (!std::mem::replace(&mut is_taken[edge as usize], true)).then_some(edge);
        edges
            .map(take)
            .collect::<Option<Vec<u32>>>()
            .with_context(|| format!("the loop from edge {first} does not come back to it, or meets another"))
    };
    // Each face as its source and the edges at its corners.
    let (mut firsts, mut offcuts) = (Vec::new(), Vec::new());
    for (face, loops) in faces.into_iter().enumerate() {
        let loops = first_edges[loops].iter().map(&mut walk).collect::<Result<Vec<_>>>()?;
        let mut pieces =
            cut(&loops, &points, primitive.points).with_context(|| format!("face {face}"))?.into_iter();
        firsts.extend(pieces.next().map(|edges| (face as u32, edges)));
        offcuts.extend(pieces.map(|edges| (face as u32, edges)));
    }

    let cut_off = offcuts.len();
    let (sources, edges): (Vec<u32>, Vec<Vec<u32>>) = firsts.into_iter().chain(offcuts).unzip();
    let edges = Ragged::from_iter(edges);
    let mut part = Part {
        offcuts: cut_off,
        ..Part::new(
            Kind::Face,
            Ragged::new(edges.offsets().clone(), parallel::gather(&points, edges.values())),
        )
    };
    part.add(Domain::FACE, primitive.attributes("face", "face_selections", names::SELECTION)?, &sources)?;
    part.add(Domain::FACE, primitive.plain_attributes("constant")?, &vec![0; sources.len()])?;
    part.add(
        Domain::FACE_CORNER,
        primitive.attributes("vertex", "vertex_selections", "vertex_selection")?,
        edges.values(),
    )?;
    part.add(
        Domain::FACE_CORNER,
        primitive.attributes("edge", "edge_selections", names::SELECTION)?,
        edges.values(),
    )?;

    // A cut across a face is no edge of the file's, so it cannot be selected.
    let sides = Faces::from(edges);
    let own = || {
        sides
            .sides()
            .zip(0..)
            .map(|([from, to], corner)| if next[from as usize] == to { corner } else { NONE })
    };
    for (.., weights) in part
        .attributes
        .iter_mut()
        .filter(|(domain, name, _)| *domain == Domain::FACE_CORNER && name == names::SELECTION)
    {
        *weights = weights.carried(&Origins::Copied(own().collect()));
    }
    let is_cage =
        Vec::from_iter(primitive.reals("shell", "shell_types")?.into_iter().map(|r#type| r#type == 1.0));
    if is_cage.contains(&true) {
        let shells = primitive.indices("face", "face_shells", is_cage.len())?;
        part.add(
            Domain::FACE,
            vec![("cage".into(), Attribute::new(parallel::gather(&is_cage, &shells)))],
            &sources,
        )?;
    }
    Ok(part)
}

/// Simple polygons for one face, as the edges at their corners.
fn cut(loops: &[Vec<u32>], points: &[u32], positions: &[DVec3]) -> Result<Vec<Vec<u32>>> {
    let mut outline = loops.first().context("it has no loop")?.clone();
    // A face of two corners keeps its number, as a triangle with no area.
    outline.resize(outline.len().max(3), outline[outline.len() - 1]);
    if loops.len() == 1 {
        return Ok(vec![outline]);
    }
    let rings = Vec::from_iter(
        loops
            .iter()
            .map(|ring| Vec::from_iter(ring.iter().map(|&edge| positions[points[edge as usize] as usize]))),
    );
    let (edges, pieces) = (loops.concat(), without_holes(&rings)?);
    Ok(if pieces.is_empty() {
        vec![outline]
    } else {
        pieces.iter().map(|corners| parallel::gather(&edges, corners)).collect()
    })
}
