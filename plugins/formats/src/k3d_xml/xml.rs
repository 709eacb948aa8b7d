//! XML as a tree.

use k3d_core::files::line_at;
use k3d_core::prelude::*;
use quick_xml::events::{BytesStart, Event};

/// A mesh file has eight.
const MOST_LEVELS: usize = 64;

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    /// Its own, without that of its children.
    pub text: String,
    children: Vec<Element>,
    pub offset: usize,
}

impl Element {
    fn opened(tag: &BytesStart, offset: usize) -> Result<Self> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut attributes = tag.attributes();
        let attributes = attributes.with_checks(false).map(|attribute| {
            let attribute = attribute?;
            Ok((
                text(attribute.key.as_ref()),
                quick_xml::escape::unescape(&text(&attribute.value))?.into_owned(),
            ))
        });
        Ok(Self {
            name: text(tag.name().as_ref()),
            attributes: attributes.collect::<Result<_>>()?,
            offset,
            ..Self::default()
        })
    }

    /// Empty if there is none.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(other, _)| other == name).map_or("", |(_, value)| value)
    }

    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child<'a>(&'a self, name: &'a str) -> Option<&'a Self> {
        self.children(name).next()
    }
}

/// The root element.
pub fn parse(text: &str) -> Result<Element> {
    let (mut reader, mut open) = (quick_xml::Reader::from_str(text), Vec::<Element>::new());
    let mut step = |reader: &mut quick_xml::Reader<&[u8]>| {
        let offset = reader.buffer_position() as usize;
        let closed = match reader.read_event()? {
            Event::Start(tag) => {
                ensure!(open.len() < MOST_LEVELS, "elements nest more than {MOST_LEVELS} deep");
                open.push(Element::opened(&tag, offset)?);
                None
            }
            Event::Empty(tag) => Some(Element::opened(&tag, offset)?),
            Event::End(_) => open.pop(),
            Event::Text(words) => open.last_mut().and_then(|inner| {
                inner.text.reserve(words.len() + 1);
                inner.text += &k3d_core::files::decode(&words);
                inner.text.push(' ');
                None
            }),
            Event::Eof if open.is_empty() => bail!("there is no XML in it"),
            Event::Eof => bail!("it is truncated: the file ends within an element"),
            _ => None,
        };
        let Some(parent) = open.last_mut() else { return Ok(closed) };
        parent.children.extend(closed);
        Ok(None)
    };
    loop {
        let root = step(&mut reader).with_context(|| {
            format!("line {}", line_at(text.as_bytes(), text.len().min(reader.buffer_position() as usize)))
        })?;
        if let Some(root) = root {
            return Ok(root);
        }
    }
}
