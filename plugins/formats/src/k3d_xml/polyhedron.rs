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
    // Adds the edges of a loop to `all`.
    let mut walk = |first: u32, all: &mut Vec<u32>| {
        let after = |&edge: &u32| Some(next[edge as usize]).filter(|&edge| edge != first);
        for edge in std::iter::successors(Some(first), after) {
            ensure!(
                !std::mem::replace(&mut is_taken[edge as usize], true),
                "the loop from edge {first} does not come back to it, or meets another"
            );
            all.push(edge);
        }
        Ok(())
    };
    // The edges at each face's corners. A face with holes leaves further pieces, which go last.
    let (mut edges, mut sizes, mut offcuts) = (Vec::with_capacity(next.len()), Vec::new(), Vec::new());
    for (loops, face) in faces.into_iter().zip(0u32..) {
        let (&first, holes) =
            first_edges[loops].split_first().with_context(|| format!("face {face}: it has no loop"))?;
        let start = edges.len();
        walk(first, &mut edges)?;
        if !holes.is_empty() {
            let mut loops = vec![Vec::new(); 1 + holes.len()];
            loops[0] = edges.split_off(start);
            holes.iter().zip(&mut loops[1..]).try_for_each(|(&first, hole)| walk(first, hole))?;
            let mut pieces =
                cut(&loops, &points, primitive.points).with_context(|| format!("face {face}"))?.into_iter();
            edges.extend(pieces.next().as_ref().unwrap_or(&loops[0]));
            offcuts.extend(pieces.map(|edges| (face, edges)));
        }
        // A face of two corners keeps its number, as a triangle with no area.
        edges.resize(edges.len().max(start + 3), edges[edges.len() - 1]);
        sizes.push(edges.len() - start);
    }

    let sources = Vec::from_iter((0..sizes.len() as u32).chain(offcuts.iter().map(|&(face, _)| face)));
    sizes.extend(offcuts.iter().map(|(_, piece)| piece.len()));
    edges.extend(offcuts.iter().flat_map(|(_, piece)| piece));
    let edges = Ragged::new(Offsets::from_sizes(sizes), edges);
    let mut part = Part {
        offcuts: offcuts.len(),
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

/// Simple polygons for a face with holes, as the edges at their corners.
fn cut(loops: &[Vec<u32>], points: &[u32], positions: &[DVec3]) -> Result<Vec<Vec<u32>>> {
    let rings = Vec::from_iter(
        loops
            .iter()
            .map(|ring| Vec::from_iter(ring.iter().map(|&edge| positions[points[edge as usize] as usize]))),
    );
    let (edges, pieces) = (loops.concat(), without_holes(&rings)?);
    Ok(pieces.iter().map(|corners| parallel::gather(&edges, corners)).collect())
}
