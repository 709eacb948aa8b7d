//! Reading ASCII STL.

use k3d_core::data::NONE;
use k3d_core::files;
use k3d_core::geometry::weld;
use k3d_core::prelude::*;
use rayon::prelude::*;

use crate::source::Source;
use crate::text::{self, Words};

/// What one stretch of the file says.
#[derive(Default)]
struct Piece<'a> {
    corners: Vec<DVec3>,
    sizes: Vec<usize>,
    /// Each name, and how many facets came before it.
    solids: Vec<(&'a str, usize)>,
    ends_solid: Option<bool>,
}

type Fault = (usize, String);

pub fn read(bytes: &[u8], source: Source) -> Result<Mesh> {
    let text = files::decode(bytes);
    let progress = source.progress(text.len());
    let after_facet = |from: usize| {
        let is_end = |&at: &usize| text.as_bytes()[at - 8..at].eq_ignore_ascii_case(b"endfacet");
        memchr::memchr2_iter(b'\n', b'\r', &text.as_bytes()[from..]).map(|at| from + at).find(is_end)
    };
    let parse = |words: Words<'_>| {
        progress.advance(words.text.len() - words.offset)?;
        Piece::parse(Words { text: &text[..words.text.len()], ..words })
            .map_err(|(offset, cause)| anyhow!("line {}: {cause}", files::line_at(text.as_bytes(), offset)))
    };
    let pieces: Vec<Result<Piece>> = text::pieces(&text, 0, after_facet).into_par_iter().map(parse).collect();
    let pieces = pieces.into_iter().collect::<Result<Vec<_>>>()?;
    if pieces.iter().rev().find_map(|piece| piece.ends_solid) != Some(true) {
        source.warn("there is no `endsolid` at its end, so it may have been cut short");
    }

    let corners = Vec::from_iter(pieces.iter().map(|piece| &piece.corners[..])).concat();
    let welded = weld(&corners, 0.0);
    let sizes = pieces.iter().flat_map(|piece| piece.sizes.iter().copied());
    let mesh = Mesh::new(parallel::gather(&corners, &welded.firsts))
        .with_faces(Ragged::new(Offsets::from_sizes(sizes), welded.groups).into());

    let (mut names, mut rows, mut before) = (Vec::new(), Vec::new(), 0);
    for piece in &pieces {
        for &(name, start) in &piece.solids {
            rows.resize(before + start, names.len().checked_sub(1).map_or(NONE, |last| last as u32));
            names.push(if name.is_empty() { format!("solid {}", names.len() + 1) } else { name.into() });
        }
        before += piece.sizes.len();
    }
    rows.resize(before, names.len().saturating_sub(1) as u32);
    Ok(if names.len() > 1 {
        mesh.with_attribute(Domain::FACE, names::OBJECT, Attribute::indexed(names, rows))
    } else {
        mesh
    })
}

impl<'a> Piece<'a> {
    fn parse(mut words: Words<'a>) -> Result<Self, Fault> {
        let mut piece = Self::default();
        while let Some((offset, word)) = words.next() {
            let is = |keyword| word.eq_ignore_ascii_case(keyword);
            if is("facet") {
                piece.facet(&mut words)?;
            } else if is("solid") {
                piece.solids.push((name(&mut words), piece.sizes.len()));
            } else if is("endsolid") || is("end") {
                name(&mut words);
            } else {
                return Err((offset, text::not(word, "`solid`, `facet` or `endsolid`")));
            }
            piece.ends_solid = Some(!is("facet") && !is("solid"));
        }
        Ok(piece)
    }

    /// The normal follows from the corners, and is often missing, zero or NaN, so it is not read.
    fn facet(&mut self, words: &mut Words) -> Result<(), Fault> {
        let (first, end) = (self.corners.len(), words.text.trim_end().len());
        let mut next =
            || words.next().ok_or_else(|| (end, "it is truncated: the file ends within a facet".into()));
        let mut is_in_loop = false;
        loop {
            let (offset, word) = next()?;
            let is = |keyword| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                let mut number = || {
                    let (offset, word) = next()?;
                    let number = fast_float2::parse(word).ok().filter(|number: &f64| number.is_finite());
                    number.ok_or_else(|| (offset, text::not(word, "a finite number")))
                };
                self.corners.push(dvec3(number()?, number()?, number()?));
                is_in_loop = true;
            } else if is("endfacet") {
                let size = self.corners.len() - first;
                self.sizes.push(size);
                return if size >= 3 {
                    Ok(())
                } else {
                    Err((offset, format!("a facet has {size} vertices, and needs 3")))
                };
            } else if is("facet") || (is_in_loop && !is("endloop")) {
                return Err((offset, text::not(word, "`vertex`, `endloop` or `endfacet`")));
            }
        }
    }
}

/// The rest of the line, unless the whole file is on that line.
fn name<'a>(words: &mut Words<'a>) -> &'a str {
    let (text, start) = (words.text, words.offset);
    let mut ahead = words.clone();
    while let Some((offset, word)) = ahead.next() {
        let starts_facet = || {
            word.eq_ignore_ascii_case("facet")
                && ahead.clone().next().is_some_and(|(_, next)| next.eq_ignore_ascii_case("normal"))
        };
        if text[words.offset..offset].contains(['\n', '\r']) || starts_facet() {
            break;
        }
        words.offset = ahead.offset;
    }
    text[start..words.offset].trim()
}
