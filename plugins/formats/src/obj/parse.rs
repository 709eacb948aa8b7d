//! Reading stretches of an OBJ file side by side. What crosses stretches is settled afterwards.

use std::collections::BTreeSet;

use k3d_core::data::NONE;
use k3d_core::prelude::*;
use rayon::prelude::*;

use super::cursor::{Cursor, Fault, statement_after};
use super::{LABELS, free_form};
use crate::source::Source;
use crate::text::{self, Words};

/// What a corner's three indices count, in the order they are written.
pub const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// All that one stretch of the file says.
#[derive(Default)]
pub struct Piece<'a> {
    pub points: Vec<DVec3>,
    /// As long as `points` up to the last that has a colour.
    pub colors: Vec<Option<Color>>,
    /// Of the points that have one.
    pub weights: Vec<(usize, f64)>,
    pub uvs: Vec<DVec2>,
    pub normals: Vec<DVec3>,
    /// By [`Kind`].
    pub blocks: [Block; 4],
    /// For each of [`LABELS`]: the name, and how many primitives of each kind came before it.
    pub labels: [Vec<(&'a str, [usize; 4])>; 3],
    /// Where each free-form statement is, and how many curves and patches came before it.
    pub free_form: Vec<(usize, [usize; 2])>,
    pub libraries: Vec<&'a str>,
    /// For each of [`LISTS`].
    pub reaches: [Reach; 3],
    pub skipped: BTreeSet<&'a str>,
    pub short_primitives: usize,
}

/// The primitives of one kind.
#[derive(Default)]
pub struct Block {
    pub sizes: Vec<u32>,
    /// For each of [`LISTS`], from 0, up to the last corner that has one.
    pub indices: [Vec<u32>; 3],
    /// The corners whose index counts from the start of the piece, and not of the file.
    pub relative: [Vec<u32>; 3],
}

/// The extreme indices into one list, as written, with their offsets.
#[derive(Default)]
pub struct Reach {
    pub highest: (i64, usize),
    /// With how far before the piece's first element it lands.
    pub farthest_back: (i64, usize, i64),
}

pub fn pieces<'a>(text: &'a str, source: Source) -> Result<Vec<Result<Piece<'a>, Fault>>> {
    let progress = source.progress(text.len());
    let parse = |Words { text, offset }: Words<'a>| {
        progress.advance(text.len() - offset)?;
        Ok(Piece::parse(Cursor::new(text, offset)))
    };
    text::pieces(text, 0, |from| statement_after(text, from)).into_par_iter().map(parse).collect()
}

impl<'a> Piece<'a> {
    /// How many elements it adds to each of [`LISTS`].
    pub fn counts(&self) -> [usize; 3] {
        [self.points.len(), self.uvs.len(), self.normals.len()]
    }

    fn parse(mut cursor: Cursor<'a>) -> Result<Self, Fault> {
        let mut piece = Self::default();
        while let Some(keyword) = cursor.next_keyword() {
            match keyword.as_bytes() {
                [b'v' | b'V'] => piece.point(&mut cursor)?,
                [b'f' | b'F'] => piece.primitive(&mut cursor, Kind::Face)?,
                [b'v' | b'V', b't' | b'T'] => {
                    let ([u, v, _], _) = numbers(&mut cursor, 1, Cursor::real)?;
                    piece.uvs.push(dvec2(u, v));
                }
                [b'v' | b'V', b'n' | b'N'] => {
                    // Exporters write NaN for a face with no area. Zero makes painters compute their own.
                    let normal = DVec3::from(numbers(&mut cursor, 3, Cursor::any_real)?.0);
                    piece.normals.push(if normal.is_finite() { normal } else { DVec3::ZERO });
                }
                _ => piece.rare_statement(keyword, &mut cursor)?,
            }
        }
        Ok(piece)
    }

    fn rare_statement(&mut self, keyword: &'a str, cursor: &mut Cursor<'a>) -> Result<(), Fault> {
        match keyword.to_ascii_lowercase().as_str() {
            "l" => self.primitive(cursor, Kind::Curve)?,
            "p" => self.primitive(cursor, Kind::Particle)?,
            "fo" => self.primitive(cursor, Kind::Face)?,
            "mtllib" => self.libraries.push(cursor.rest_of_line()),
            // Smoothing comes from normals or from angles.
            "s" => cursor.skip_words(),
            other if free_form::KEYWORDS.contains(&other) => {
                let before = [Kind::Curve, Kind::Patch].map(|kind| self.blocks[kind as usize].sizes.len());
                self.free_form.push((cursor.offset - keyword.len(), before));
                match other {
                    "curv" => self.control_points(cursor, Kind::Curve, 2)?,
                    "surf" => self.control_points(cursor, Kind::Patch, 4)?,
                    _ => cursor.skip_words(),
                }
            }
            other => match LABELS.iter().position(|&(label, _)| label == other) {
                Some(label) => self.labels[label]
                    .push((cursor.rest_of_line(), self.blocks.each_ref().map(|block| block.sizes.len()))),
                // Skipping a slip such as `v1.5` would shift every index after it.
                None if other.bytes().all(|letter| letter.is_ascii_alphabetic() || letter == b'_') => {
                    self.skipped.insert(keyword);
                    cursor.skip_words();
                }
                None => return Err(cursor.not(cursor.offset - keyword.len(), "an OBJ keyword")),
            },
        }
        Ok(())
    }

    /// The points that follow the `ends` of a free-form curve's or surface's ranges.
    fn control_points(&mut self, cursor: &mut Cursor, kind: Kind, ends: usize) -> Result<(), Fault> {
        for _ in 0..ends {
            cursor.has_word();
            cursor.real()?;
        }
        let before = self.short_primitives;
        self.primitive(cursor, kind)?;
        if self.short_primitives > before {
            Err(cursor.fault("it has too few control points".into()))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn point(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let ([x, y, z, extra @ ..], count) = numbers::<7>(cursor, 3, Cursor::real)?;
        if count == 4 && extra[0] != 1.0 {
            self.weights.push((self.points.len(), extra[0]));
        } else if count >= 6 {
            let [r, g, b, a] = extra.map(|part| part as f32);
            self.colors.resize(self.points.len(), None);
            self.colors.push(Some(Color { r, g, b, a: if count == 7 { a } else { 1.0 } }));
        }
        self.points.push(dvec3(x, y, z));
        Ok(())
    }

    #[inline]
    fn primitive(&mut self, cursor: &mut Cursor, kind: Kind) -> Result<(), Fault> {
        let (start, first) = (cursor.offset, self.blocks[kind as usize].indices[0].len());
        while cursor.has_word() {
            self.corner(cursor, kind)?;
        }
        let block = &mut self.blocks[kind as usize];
        match (kind, block.indices[0].len() - first) {
            (Kind::Particle, size) => block.sizes.extend(std::iter::repeat_n(1, size)),
            (Kind::Face | Kind::Patch, size @ 3..) | (Kind::Curve, size @ 2..) => {
                block.sizes.push(size as u32)
            }
            (_, 0) => return Err(cursor.fault(format!("the {} has no vertices", kind.name()))),
            (_, size) => {
                // Too short for its kind, but still something that the author drew.
                block.indices.iter_mut().for_each(|indices| indices.truncate(first));
                for relative in &mut block.relative {
                    relative.truncate(relative.partition_point(|&corner| (corner as usize) < first));
                }
                self.short_primitives += 1;
                cursor.offset = start;
                return self.primitive(cursor, if size == 2 { Kind::Curve } else { Kind::Particle });
            }
        }
        Ok(())
    }

    /// `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    fn corner(&mut self, cursor: &mut Cursor, kind: Kind) -> Result<(), Fault> {
        const WHAT: &str = "a corner, such as 7, 7/3 or 7/3/5";
        let (start, corner) = (cursor.offset, self.blocks[kind as usize].indices[0].len());
        let vertex = cursor.integer().ok_or_else(|| cursor.not(start, WHAT))?;
        self.index(kind, 0, corner, vertex, start)?;
        for list in 1..3 {
            if !cursor.skip(b'/') {
                break;
            }
            // Some exporters write 0 where there is none.
            if let Some(index) = cursor.integer().filter(|&index| index != 0) {
                self.blocks[kind as usize].indices[list].resize(corner, NONE);
                self.index(kind, list, corner, index, start)?;
            }
        }
        cursor.end_word(start, WHAT)
    }

    #[inline]
    fn index(
        &mut self,
        kind: Kind,
        list: usize,
        corner: usize,
        index: i64,
        offset: usize,
    ) -> Result<(), Fault> {
        let from_zero = if index > 0 {
            let reach = &mut self.reaches[list];
            if index > reach.highest.0 {
                reach.highest = (index, offset);
            }
            index - 1
        } else if index < 0 {
            let (in_piece, reach) = (self.counts()[list] as i64 + index, &mut self.reaches[list]);
            if -in_piece > reach.farthest_back.2 {
                reach.farthest_back = (index, offset, -in_piece);
            }
            self.blocks[kind as usize].relative[list].push(corner as u32);
            in_piece
        } else {
            return Err(Fault { offset, cause: "there is no vertex 0; OBJ counts from 1".into() });
        };
        self.blocks[kind as usize].indices[list].push(from_zero as u32);
        Ok(())
    }
}

/// The numbers on the rest of the line, padded with zeros, and their count.
#[inline]
fn numbers<'a, const MOST: usize>(
    cursor: &mut Cursor<'a>,
    least: usize,
    read: impl Fn(&mut Cursor<'a>) -> Result<f64, Fault>,
) -> Result<([f64; MOST], usize), Fault> {
    let (mut numbers, mut count) = ([0.0; MOST], 0);
    while cursor.has_word() {
        if count == MOST {
            return Err(cursor.fault(format!("expected at most {MOST} numbers")));
        }
        numbers[count] = read(cursor)?;
        count += 1;
    }
    if count < least {
        Err(cursor.fault(format!("expected {least} numbers, found {count}")))
    } else {
        Ok((numbers, count))
    }
}
