//! The header of a PLY file.

use k3d_core::node::Encoding;
use k3d_core::prelude::*;

use crate::text::{not, quoted};

/// More than a file of Gaussian splats has, and few enough to search one by one.
const MOST_PROPERTIES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// In the order of [`Scalar`], each with its old name, its new one and its size.
const SCALARS: [(Scalar, &str, &str, usize); 10] = [
    (Scalar::I8, "char", "int8", 1),
    (Scalar::U8, "uchar", "uint8", 1),
    (Scalar::I16, "short", "int16", 2),
    (Scalar::U16, "ushort", "uint16", 2),
    (Scalar::I32, "int", "int32", 4),
    (Scalar::U32, "uint", "uint32", 4),
    (Scalar::I64, "long", "int64", 8),
    (Scalar::U64, "ulong", "uint64", 8),
    (Scalar::F32, "float", "float32", 4),
    (Scalar::F64, "double", "float64", 8),
];

pub const ENCODINGS: [(Encoding, &str); 3] = [
    (Encoding::Ascii, "ascii"),
    (Encoding::Binary, "binary_little_endian"),
    (Encoding::BigEndian, "binary_big_endian"),
];

impl Scalar {
    fn called(name: &str) -> Result<Self> {
        let found = SCALARS
            .iter()
            .find(|(_, old, new, _)| name.eq_ignore_ascii_case(old) || name.eq_ignore_ascii_case(new));
        found.map(|&(scalar, ..)| scalar).with_context(|| not(name, "a PLY type"))
    }

    pub fn name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    #[inline]
    pub fn size(self) -> usize {
        SCALARS[self as usize].3
    }

    pub fn is_whole(self) -> bool {
        !matches!(self, Self::F32 | Self::F64)
    }
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
}

pub struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Default)]
pub struct Header {
    pub encoding: Option<Encoding>,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    /// Where the data starts.
    pub end: usize,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut rest = bytes.trim_ascii_start();
        ensure!(
            rest.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"ply")),
            "it does not start with `ply`, so it is not a PLY file"
        );
        let (mut header, mut had_pair) = (Self::default(), false);
        loop {
            let offset = bytes.len() - rest.len();
            let place = || format!("line {}", k3d_core::files::line_at(bytes, offset));
            ensure!(!rest.is_empty(), "{}: it is truncated: the file ends within its header", place());
            let (line, after) = rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
            let is_last = line.trim_ascii().eq_ignore_ascii_case(b"end_header");
            // After a bare CR, a line feed is the first byte of the data.
            had_pair = after.starts_with(b"\r\n") && (had_pair || !is_last);
            rest = &after[after.len().min(1 + usize::from(had_pair))..];
            if is_last {
                ensure!(header.encoding.is_some(), "{}: the header has no `format` line", place());
                return Ok(Self { end: bytes.len() - rest.len(), ..header });
            }
            header.add_line(&String::from_utf8_lossy(line)).with_context(place)?;
        }
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let (words, keyword) = (
            Vec::from_iter(line.split_whitespace()),
            line.split_whitespace().next().unwrap_or_default().to_lowercase(),
        );
        match (keyword.as_str(), words.get(1..).unwrap_or_default()) {
            ("format", [name, ..]) => {
                let found = ENCODINGS.iter().find(|(_, known)| name.eq_ignore_ascii_case(known));
                self.encoding = Some(found.with_context(|| not(name, "a PLY encoding"))?.0);
            }
            ("element", [name, count]) => {
                ensure!(
                    self.elements.len() < MOST_PROPERTIES,
                    "there are more than {MOST_PROPERTIES} elements"
                );
                let count = count.parse().ok().with_context(|| not(count, "a count"))?;
                self.elements.push(Element { name: name.to_lowercase(), count, properties: Vec::new() });
            }
            ("property", [list, length, scalar, name @ ..]) if list.eq_ignore_ascii_case("list") => {
                self.add_property(name, scalar, Some(Scalar::called(length)?))?
            }
            ("property", [scalar, name @ ..]) => self.add_property(name, scalar, None)?,
            ("format" | "element" | "property", _) => {
                bail!("{} is not a whole `{keyword}` line", quoted(line))
            }
            ("comment", [key, _, ..]) if key.eq_ignore_ascii_case("TextureFile") => {
                self.textures.extend(line.split_once(key).map(|(_, name)| name.trim().into()))
            }
            // Some programs sign their files without saying `comment`. Once tables begin, a slip could shift them.
            _ if self.elements.is_empty() => {}
            ("" | "comment" | "obj_info", _) => {}
            _ => bail!("{} is not a line of a PLY header; is `end_header` missing?", quoted(line)),
        }
        Ok(())
    }

    fn add_property(&mut self, name: &[&str], scalar: &str, length: Option<Scalar>) -> Result<()> {
        let properties =
            &mut self.elements.last_mut().context("a property comes before any element")?.properties;
        ensure!(!name.is_empty(), "a property has no name");
        ensure!(properties.len() < MOST_PROPERTIES, "an element has more than {MOST_PROPERTIES} properties");
        properties.push(Property { name: name.join(" "), scalar: Scalar::called(scalar)?, length });
        Ok(())
    }
}
