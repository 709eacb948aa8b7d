//! The one dynamic type that files, scripts, the command line and connections all speak.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::DAffine3;

use super::Property;
use crate::data::{Array, Reuse};
use crate::document::NodeId;
use crate::mesh::Mesh;
use crate::paint::{Image, Painter};
use crate::scene::{Camera, Instance};

/// One output of one node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// The node.
    pub node: NodeId,
    /// The name of the output, or `None` for the main one.
    pub output: Option<Arc<str>>,
}

/// What a property holds or a node gives. Cloning one is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Nothing.
    #[default]
    Nil,
    /// True or false.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// A real number.
    Real(f64),
    /// Text, a choice or a path.
    Text(Arc<str>),
    /// A list, vector, colour or matrix.
    List(Arc<[Value]>),
    /// Values by name.
    Table(Arc<BTreeMap<String, Value>>),
    /// A connection. It may stand anywhere in a list or table, and a node sees the output in its place.
    Link(Link),
    /// A mesh.
    Mesh(Mesh),
    /// Many matrices.
    Matrices(Array<DAffine3>),
    /// A painter.
    Painter(Painter),
    /// A placed mesh.
    Instance(Arc<Instance>),
    /// A camera.
    Camera(Arc<Camera>),
    /// An image.
    Image(Image),
}

impl Value {
    /// A list of `items`.
    pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// A table of `entries`.
    pub fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Table(Arc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    /// The number, whole or real.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }

    /// The value as a `T`. An error starts with `name`.
    pub fn read_as<T: Property>(&self, name: &'static str) -> Result<T> {
        T::from_value(self).context(name)
    }

    /// The place of this value among `names`, whatever its letter case.
    pub fn choose(&self, names: &[&str]) -> Result<usize> {
        let spelling = match self {
            Self::Text(text) => text,
            Self::Boolean(true) => "true",
            Self::Boolean(false) => "false",
            _ => "",
        };
        let place = names.iter().position(|name| name.eq_ignore_ascii_case(spelling));
        place.with_context(|| format!("expected one of {}, found {self}", names.join(", ")))
    }

    /// Visits each value in here that is not a list or table.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Value)) {
        match self {
            Self::List(items) => items.iter().for_each(|item| item.for_each_leaf(visit)),
            Self::Table(entries) => entries.values().for_each(|entry| entry.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    /// Each connection in here.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        let mut links = smallvec::SmallVec::<[_; 2]>::new();
        self.for_each_leaf(&mut |leaf| {
            links.extend(if let Self::Link(link) = leaf { Some(link) } else { None })
        });
        links.into_iter()
    }

    /// This value with each connection replaced. One that becomes `None` is left out of its list or table.
    pub fn map_links<E>(
        &self,
        map: &mut impl FnMut(&Link) -> Result<Option<Value>, E>,
    ) -> Result<Option<Value>, E> {
        Ok(Some(match self {
            Self::Link(link) => return map(link),
            _ if self.links().next().is_none() => self.clone(),
            Self::List(items) => Self::List(
                items.iter().filter_map(|item| item.map_links(map).transpose()).collect::<Result<_, E>>()?,
            ),
            Self::Table(entries) => {
                let mut mapped = BTreeMap::new();
                for (key, entry) in entries.iter() {
                    mapped.extend(entry.map_links(map)?.map(|entry| (key.clone(), entry)));
                }
                Self::Table(Arc::new(mapped))
            }
            _ => unreachable!("only lists and tables hold connections"),
        }))
    }
}

impl Reuse for Value {
    fn reuse(&mut self, earlier: &Self) {
        match (self, earlier) {
            (Self::Mesh(mesh), Self::Mesh(earlier)) => mesh.reuse(earlier),
            (Self::Matrices(matrices), Self::Matrices(earlier)) => matrices.reuse(earlier),
            _ => {}
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Mesh(this), Self::Mesh(other)) => this.is(other),
            (Self::Matrices(this), Self::Matrices(other)) => this.is(other),
            (Self::Instance(this), Self::Instance(other)) => Arc::ptr_eq(this, other),
            _ => self == other,
        }
    }
}

/// Short enough for a message: a long list is cut.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => formatter.write_str("nothing"),
            Self::Boolean(flag) => flag.fmt(formatter),
            Self::Integer(number) => number.fmt(formatter),
            Self::Real(number) => write!(formatter, "{number:?}"),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::List(items) if items.len() > 16 => write!(formatter, "a list of {}", items.len()),
            Self::List(items) => {
                write!(formatter, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Table(entries) => {
                let entries = Vec::from_iter(entries.iter().map(|(key, entry)| format!("{key:?}: {entry}")));
                write!(formatter, "{{{}}}", entries.join(", "))
            }
            Self::Link(_) => formatter.write_str("a connection"),
            Self::Mesh(_) => formatter.write_str("a mesh"),
            Self::Matrices(_) => formatter.write_str("matrices"),
            Self::Painter(_) => formatter.write_str("a painter"),
            Self::Instance(_) => formatter.write_str("an instance"),
            Self::Camera(_) => formatter.write_str("a camera"),
            Self::Image(_) => formatter.write_str("an image"),
        }
    }
}

impl<T: Property> From<T> for Value {
    fn from(property: T) -> Self {
        property.into_value()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// A connection to the node's main output.
impl From<NodeId> for Value {
    fn from(node: NodeId) -> Self {
        Self::Link(Link { node, output: None })
    }
}

/// Properties for [`Document::add`](crate::Document::add), as in `props! { rows: 2, input_mesh: cube }`.
#[macro_export]
macro_rules! props {
    ($($name:ident: $value:expr),* $(,)?) => {
        ::std::vec::Vec::<(&str, $crate::Value)>::from([
            $((stringify!($name).trim_start_matches("r#"), $crate::Value::from($value))),*
        ])
    };
}
