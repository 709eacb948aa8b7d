//! Reading binary STL.

use k3d_core::geometry::Groups;
use k3d_core::prelude::*;

use crate::source::Source;

pub const HEADER: usize = 84;
const FACET: usize = 50;

fn declared(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize)
}

pub fn has_declared_size(bytes: &[u8]) -> bool {
    declared(bytes).is_some_and(|count| bytes.len() == HEADER + FACET * count)
}

pub fn read(bytes: &[u8], source: Source) -> Result<Mesh> {
    let declared = declared(bytes).with_context(|| {
        format!("it ends after {} bytes, within the header: it is truncated, or not STL", bytes.len())
    })?;
    let (mut facets, rest) = bytes[HEADER..].as_chunks::<FACET>();
    ensure!(
        declared <= facets.len(),
        "offset {}: it is truncated: the header declares {declared} facets, and the file ends after {}",
        bytes.len(),
        facets.len()
    );
    if declared < facets.len() && rest.is_empty() && facets[declared] != [0; FACET] {
        source.warn(format_args!(
            "the header declares {declared} facets, and all {} that follow were read",
            facets.len()
        ));
    } else {
        let extra = bytes[HEADER + FACET * declared..].iter().filter(|&&byte| byte > b' ').count();
        if extra > 0 {
            source.warn(format_args!(
                "skipped {} bytes after the last facet",
                bytes.len() - HEADER - FACET * declared
            ));
        }
        facets = &facets[..declared];
    }

    let corner = |corner: usize| {
        let parts = facets[corner / 3][12 + 12 * (corner % 3)..].as_chunks::<4>().0;
        // Adding zero turns -0 into 0.
        Vec3::new(f32::from_le_bytes(parts[0]), f32::from_le_bytes(parts[1]), f32::from_le_bytes(parts[2]))
            + 0.0
    };
    let key = |place: usize| {
        let Vec3 { x, y, z } = corner(place);
        (x.to_bits(), y.to_bits(), z.to_bits())
    };
    let Groups { groups, firsts } = Groups::of_equal(3 * facets.len(), key);
    let points = parallel::tabulate(firsts.len(), |point| corner(firsts[point] as usize).as_dvec3());
    if let Some(point) = parallel::position(&points, |point| !point.is_finite()) {
        let facet = firsts[point] as usize / 3;
        bail!("offset {}: a corner of facet {facet} is not finite", HEADER + FACET * facet);
    }
    let mesh = Mesh::new(points).with_faces(Ragged::new(Offsets::uniform(facets.len(), 3), groups).into());
    Ok(colors(&bytes[..HEADER], facets)
        .into_iter()
        .fold(mesh, |mesh, colors| mesh.with_attribute(Domain::FACE, names::COLOR, colors)))
}

/// Two makers keep a colour in a facet's last two bytes. Many others leave a constant there.
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Option<Attribute> {
    let is_magics = memchr::memmem::find(header, b"COLOR=").is_some();
    let word = |facet: &[u8; FACET]| u16::from_le_bytes([facet[48], facet[49]]);
    let has_color = |facet: &[u8; FACET]| (word(facet) >> 15 == 0) == is_magics;
    parallel::position(facets, |facet| has_color(facet) && word(facet) != 0)?;
    let color = |facet: &[u8; FACET]| {
        let [low, green, high] = [0, 5, 10].map(|shift| f32::from(word(facet) >> shift & 31) / 31.0);
        if is_magics { Color::rgb(low, green, high) } else { Color::rgb(high, green, low) }
    };
    Some(Attribute::partial(facets.iter().map(|facet| has_color(facet).then(|| color(facet))).collect()))
}
