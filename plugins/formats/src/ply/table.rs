//! Finding and reading the numbers of a PLY file. Text is first turned into doubles, so one reader serves all.

use k3d_core::files;
use k3d_core::node::Encoding;
use k3d_core::prelude::*;
use rayon::prelude::*;

use super::header::{Element, Header, Property, Scalar};
use crate::source::Source;
use crate::text::{self, Words};

/// All that follows the header.
pub struct Body<'a> {
    bytes: std::borrow::Cow<'a, [u8]>,
    is_big_endian: bool,
    /// The whole file, if it is text.
    text: Option<std::borrow::Cow<'a, str>>,
    start: usize,
}

impl<'a> Body<'a> {
    pub fn new(bytes: &'a [u8], header: &Header, source: Source) -> Result<Self> {
        let (start, is_big_endian) = (header.end, header.encoding == Some(Encoding::BigEndian));
        if header.encoding != Some(Encoding::Ascii) {
            return Ok(Self { bytes: bytes[start..].into(), is_big_endian, text: None, start });
        }
        let (text, start) = (String::from_utf8_lossy(bytes), String::from_utf8_lossy(&bytes[..start]).len());
        let progress = source.progress(text.len());
        let parse = |words: Words| {
            progress.advance(words.text.len() - words.offset)?;
            let number = |(offset, word): (usize, &str)| match fast_float2::parse::<f64, _>(word) {
                Ok(number) => Ok(number.to_le_bytes()),
                Err(_) => {
                    bail!("line {}: {}", files::line_at(text.as_bytes(), offset), text::not(word, "a number"))
                }
            };
            words.map(number).collect::<Result<Vec<_>>>()
        };
        let after_word =
            |from: usize| Some(from + text.as_bytes()[from..].iter().position(|&byte| byte <= b' ')?);
        let pieces: Vec<_> = text::pieces(&text, start, after_word).into_par_iter().map(parse).collect();
        let bytes = pieces.into_iter().collect::<Result<Vec<_>>>()?.concat().into_flattened();
        drop(progress);
        Ok(Self { bytes: bytes.into(), is_big_endian, text: Some(text), start })
    }

    /// The line or offset in the file of a place in the body.
    pub fn locate(&self, at: usize) -> String {
        let Some(text) = &self.text else { return format!("offset {}", self.start + at) };
        let offset = Words { text, offset: self.start }
            .nth(at / 8)
            .map_or(text.trim_end().len(), |(offset, _)| offset);
        format!("line {}", files::line_at(text.as_bytes(), offset))
    }

    #[inline]
    fn stored(&self, declared: Scalar) -> Scalar {
        if self.text.is_some() { Scalar::F64 } else { declared }
    }

    #[inline(always)]
    fn number(&self, stored: Scalar, at: usize) -> f64 {
        macro_rules! read {
            ($type:ty) => {{
                let bytes = *self.bytes[at..].first_chunk().expect("rows are measured before they are read");
                (if self.is_big_endian {
                    <$type>::from_be_bytes(bytes)
                } else {
                    <$type>::from_le_bytes(bytes)
                }) as f64
            }};
        }
        match stored {
            Scalar::I8 => read!(i8),
            Scalar::U8 => read!(u8),
            Scalar::I16 => read!(i16),
            Scalar::U16 => read!(u16),
            Scalar::I32 => read!(i32),
            Scalar::U32 => read!(u32),
            Scalar::I64 => read!(i64),
            Scalar::U64 => read!(u64),
            Scalar::F32 => read!(f32),
            Scalar::F64 => read!(f64),
        }
    }

    /// Where the property that starts `at` ends, unless that is past the end, or its length is no count.
    #[inline]
    fn after(&self, property: &Property, mut at: usize) -> Option<usize> {
        let mut items = 1;
        if let Some(length) = property.length.map(|length| self.stored(length)) {
            let count = (at + length.size() <= self.bytes.len()).then(|| self.number(length, at))?;
            (items, at) =
                (Some(count as u32).filter(|&whole| f64::from(whole) == count)? as usize, at + length.size());
        }
        Some(at + items * self.stored(property.scalar).size()).filter(|&end| end <= self.bytes.len())
    }

    /// One table for each element. Nothing is allocated for rows that the file does not hold.
    pub fn tables(&'a self, header: &'a Header, source: Source) -> Result<Vec<Table<'a>>> {
        let (mut tables, mut at) = (Vec::new(), 0);
        for element in
            header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty())
        {
            let (rows, end) =
                self.even_rows(element, at).map_or_else(|| self.listed_rows(element, at), Ok)?;
            tables.push(Table { element, body: self, rows });
            at = end;
        }
        let rest = &self.bytes[at..];
        // One number too many in a row would shift all that follow it.
        ensure!(
            self.text.is_none() || rest.is_empty(),
            "{}: there are {} more numbers than the header declares",
            self.locate(at),
            rest.len() / 8
        );
        if rest.iter().any(|&byte| byte > b' ') {
            source.warn(format_args!("skipped {} bytes after the last element", rest.len()));
        }
        Ok(tables)
    }

    /// If all rows have lists as long as the first's, as nearly always, no row needs to be walked.
    fn even_rows(&self, element: &Element, start: usize) -> Option<(Rows, usize)> {
        let mut firsts = vec![start];
        for property in &element.properties {
            firsts.push(self.after(property, firsts[firsts.len() - 1])?);
        }
        let stride = firsts.pop()? - start;
        let end =
            stride.checked_mul(element.count)?.checked_add(start).filter(|&end| end <= self.bytes.len())?;
        let mut lengths = element
            .properties
            .iter()
            .zip(&firsts)
            .filter_map(|(property, &at)| Some((self.stored(property.length?), at)));
        let is_constant = |(length, at): (Scalar, usize)| {
            let first = self.number(length, at);
            !parallel::stretches(element.count, |mut rows| {
                rows.all(|row| self.number(length, at + row * stride) == first)
            })
            .contains(&false)
        };
        lengths.all(is_constant).then_some((Rows::Even { firsts, stride }, end))
    }

    fn listed_rows(&self, element: &Element, mut at: usize) -> Result<(Rows, usize)> {
        let mut starts = Vec::new();
        for row in 0..element.count {
            starts.push(at);
            at = element.properties.iter().try_fold(at, |at, property| self.after(property, at)).with_context(|| {
                let (name, count) = (text::quoted(&element.name), element.count);
                format!("{}: it is truncated or damaged: the header declares {count} rows of {name}, and the file ends after {row}", self.locate(at))
            })?;
        }
        Ok((Rows::Listed(starts), at))
    }
}

enum Rows {
    /// Where each property of the first row is.
    Even { firsts: Vec<usize>, stride: usize },
    /// Where each row starts.
    Listed(Vec<usize>),
}

/// The rows of one element.
pub struct Table<'a> {
    pub element: &'a Element,
    body: &'a Body<'a>,
    rows: Rows,
}

impl<'a> Table<'a> {
    pub fn columns(&'a self) -> impl Iterator<Item = Column<'a>> {
        self.element.properties.iter().enumerate().map(move |(place, property)| Column {
            property,
            table: self,
            place,
            even: if let Rows::Even { firsts, stride } = &self.rows {
                Some([firsts[place], *stride])
            } else {
                None
            },
            scalar: self.body.stored(property.scalar),
            length: property.length.map(|length| self.body.stored(length)),
        })
    }
}

/// One property of all rows.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub property: &'a Property,
    table: &'a Table<'a>,
    place: usize,
    /// Its start and stride, if all rows are alike.
    even: Option<[usize; 2]>,
    scalar: Scalar,
    length: Option<Scalar>,
}

impl Column<'_> {
    #[inline(always)]
    fn start(&self, row: usize) -> usize {
        match (self.even, &self.table.rows) {
            (Some([first, stride]), _) => first + row * stride,
            (None, Rows::Listed(starts)) => {
                let before = &self.table.element.properties[..self.place];
                before
                    .iter()
                    .try_fold(starts[row], |at, property| self.table.body.after(property, at))
                    .unwrap_or_default()
            }
            (None, Rows::Even { .. }) => unreachable!("even rows give even columns"),
        }
    }

    pub fn is_list(&self) -> bool {
        self.length.is_some()
    }

    pub fn locate(&self, row: usize) -> String {
        self.table.body.locate(self.start(row))
    }

    /// The value of one that is not a list.
    #[inline(always)]
    pub fn get(&self, row: usize) -> f64 {
        self.table.body.number(self.scalar, self.start(row))
    }

    /// The items of each row of a list.
    pub fn lists<T: bytemuck::Zeroable + Send>(
        &self,
        convert: impl Fn(f64) -> T + Sync,
    ) -> Result<Ragged<T>> {
        let (body, count, length) =
            (self.table.body, self.table.element.count, self.length.context("it is not a list")?);
        let size = |row| body.number(length, self.start(row)) as usize;
        let total = if self.even.is_some() { count * size(0) } else { (0..count).map(size).sum() };
        ensure!(u32::try_from(total).is_ok(), "a list has {total} items in all, which 32 bits cannot count");
        let offsets = if self.even.is_some() {
            Offsets::uniform(count, size(0))
        } else {
            Offsets::from_sizes((0..count).map(size))
        };
        let (skipped, step) = (length.size(), self.scalar.size());
        let items = parallel::fill_rows(&offsets, |row, items| {
            let first = self.start(row) + skipped;
            items
                .iter_mut()
                .enumerate()
                .for_each(|(place, item)| *item = convert(body.number(self.scalar, first + place * step)));
        });
        Ok(Ragged::new(offsets, items))
    }
}
