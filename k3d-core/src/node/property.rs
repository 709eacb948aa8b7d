//! The Rust types that properties and outputs can have.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{DAffine3, DMat4, DVec3, DVec4, Vec4};

use super::Value;
use crate::paint::{Image, Painter};
use crate::scene::{Camera, Instance};
use crate::{Array, Color, Mesh, Selection};

/// What a property holds or an output gives, for editors and for checking connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// True or false.
    Boolean,
    /// A whole number.
    Integer,
    /// A finite number.
    Real,
    /// Text.
    Text,
    /// The path of a file, which is saved relative to the document.
    Path,
    /// One of some names.
    Choice(&'static [&'static str]),
    /// Three reals.
    Vector,
    /// Three or four reals from 0 to 1, or `"#rrggbb"`.
    Color,
    /// Sixteen reals, row by row.
    Matrix,
    /// A [`Selection`].
    Selection,
    /// A [`Mesh`].
    Mesh,
    /// A [`Painter`].
    Painter,
    /// An [`Instance`].
    Instance,
    /// A [`Camera`].
    Camera,
    /// An [`Image`].
    Image,
    /// Values by name.
    Table,
    /// Whatever the node comes to give, or can take.
    Any,
    /// Any number of one type.
    List(&'static Type),
}

impl Type {
    /// Whether an output of type `given` can be connected to a property of this type.
    pub fn accepts(self, given: Self) -> bool {
        use Type::*;
        self == given
            || matches!(
                (self, given),
                (Any, _)
                    | (_, Any)
                    | (Real, Integer)
                    | (Integer, Real)
                    | (Color, Vector)
                    | (Path | Choice(_), Text)
            )
    }

    /// The type of each item, if values of this type are lists.
    pub fn item(self) -> Option<Self> {
        match self {
            Self::List(item) => Some(*item),
            Self::Vector | Self::Color | Self::Matrix => Some(Self::Real),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Choice(_) => formatter.write_str("choice"),
            Self::List(item) => write!(formatter, "{item} list"),
            plain => formatter.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}

/// A type that converts to and from a [`Value`].
pub trait Property: Sized + 'static {
    /// How editors and connections see it.
    const TYPE: Type;
    /// The manual of a property of this type that has no doc comment.
    const DOC: &str = "";

    /// Reads a value, or says what was expected.
    fn from_value(value: &Value) -> Result<Self>;

    /// Makes a value.
    fn into_value(self) -> Value;
}

fn expected(what: &str, found: &Value) -> anyhow::Error {
    anyhow!("expected {what}, found {found}")
}

/// A type that is one variant of [`Value`].
macro_rules! variant {
    ($type:ty, $variant:ident, $what:literal $(, $doc:literal)?) => {
        impl Property for $type {
            const TYPE: Type = Type::$variant;
            $(const DOC: &str = $doc;)?

            fn from_value(value: &Value) -> Result<Self> {
                if let Value::$variant(inner) = value { Ok(inner.clone()) } else { Err(expected($what, value)) }
            }

            fn into_value(self) -> Value {
                Value::$variant(self)
            }
        }
    };
}

variant!(bool, Boolean, "true or false");
variant!(Arc<str>, Text, "text");
variant!(Mesh, Mesh, "a mesh", "The mesh to work on.");
variant!(Painter, Painter, "a painter");
variant!(Arc<Instance>, Instance, "an instance");
variant!(Arc<Camera>, Camera, "a camera");
variant!(Image, Image, "an image");

/// A value whose type is known only when the node has run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnyValue(pub Value);

impl Property for AnyValue {
    const TYPE: Type = Type::Any;

    fn from_value(value: &Value) -> Result<Self> {
        Ok(Self(value.clone()))
    }

    fn into_value(self) -> Value {
        self.0
    }
}

impl Property for BTreeMap<String, Value> {
    const TYPE: Type = Type::Table;

    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Table(entries) => Ok(Self::clone(entries)),
            // Lua writes an empty table and an empty list alike.
            Value::List(items) if items.is_empty() => Ok(Self::new()),
            _ => Err(expected("a table of named values", value)),
        }
    }

    fn into_value(self) -> Value {
        Value::Table(Arc::new(self))
    }
}

macro_rules! integer {
    ($($type:ty),+) => {$(
        impl Property for $type {
            const TYPE: Type = Type::Integer;

            fn from_value(value: &Value) -> Result<Self> {
                let whole = match *value {
                    Value::Integer(number) => number.into(),
                    Value::Real(number) if number.fract() == 0.0 => number as i128,
                    _ => return Err(expected("a whole number", value)),
                };
                Self::try_from(whole).map_err(|_| anyhow!("{value} is not between {} and {}", Self::MIN, Self::MAX))
            }

            fn into_value(self) -> Value {
                Value::Integer(self.into())
            }
        }
    )+};
}

integer!(u32, i32, i64);

impl Property for f64 {
    const TYPE: Type = Type::Real;

    fn from_value(value: &Value) -> Result<Self> {
        value.number().filter(|number| number.is_finite()).ok_or_else(|| expected("a finite number", value))
    }

    fn into_value(self) -> Value {
        Value::Real(self)
    }
}

impl Property for PathBuf {
    const TYPE: Type = Type::Path;

    fn from_value(value: &Value) -> Result<Self> {
        Ok(Self::from(&*Arc::<str>::from_value(value)?))
    }

    fn into_value(self) -> Value {
        Value::Text(self.to_string_lossy().into())
    }
}

impl<T: Property> Property for Option<T> {
    const TYPE: Type = T::TYPE;

    fn from_value(value: &Value) -> Result<Self> {
        (!matches!(value, Value::Nil)).then(|| T::from_value(value)).transpose()
    }

    fn into_value(self) -> Value {
        self.map_or(Value::Nil, T::into_value)
    }
}

impl<T: Property> Property for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);

    fn from_value(value: &Value) -> Result<Self> {
        let Value::List(items) = value else { return Err(expected("a list", value)) };
        items
            .iter()
            .enumerate()
            .map(|(place, item)| T::from_value(item).with_context(|| format!("item {place}")))
            .collect()
    }

    fn into_value(self) -> Value {
        Value::list(self)
    }
}

impl<T: Property, const N: usize> Property for [T; N] {
    const TYPE: Type = Type::List(&T::TYPE);

    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::List(items) if items.len() == N => Vec::from_value(value)?.try_into().ok(),
            _ => None,
        }
        .ok_or_else(|| expected(&format!("a list of {N}"), value))
    }

    fn into_value(self) -> Value {
        Value::list(self)
    }
}

impl Property for DVec3 {
    const TYPE: Type = Type::Vector;

    fn from_value(value: &Value) -> Result<Self> {
        Property::from_value(value).map(Self::from_array)
    }

    fn into_value(self) -> Value {
        self.to_array().into_value()
    }
}

impl Property for Color {
    const TYPE: Type = Type::Color;

    fn from_value(value: &Value) -> Result<Self> {
        let parts = match value {
            Value::Text(text) => hex_parts(text).unwrap_or_default(),
            _ => Vec::<f64>::from_value(value).unwrap_or_default(),
        };
        let parts = match parts[..] {
            [r, g, b] => DVec4::new(r, g, b, 1.0),
            [r, g, b, a] => DVec4::new(r, g, b, a),
            _ => return Err(expected("[red, green, blue], with an optional alpha, or \"#rrggbb\"", value)),
        };
        ensure!(
            parts.min_element() >= 0.0 && parts.max_element() <= 1.0,
            "a colour's parts run from 0 to 1, found {value}"
        );
        Ok(parts.as_vec4().into())
    }

    fn into_value(self) -> Value {
        // Through its shortest decimal, 0.1 stays 0.1 rather than 0.10000000149.
        let parts = Vec4::from(self).to_array().map(|part| part.to_string().parse().unwrap_or(f64::NAN));
        Value::list(parts[..if self.a == 1.0 { 3 } else { 4 }].iter().copied())
    }
}

fn hex_parts(text: &str) -> Option<Vec<f64>> {
    let digits = text.strip_prefix('#')?;
    let part = |start| Some(f64::from(u8::from_str_radix(digits.get(start..start + 2)?, 16).ok()?) / 255.0);
    (0..digits.len()).step_by(2).map(part).collect()
}

impl Property for DAffine3 {
    const TYPE: Type = Type::Matrix;

    fn from_value(value: &Value) -> Result<Self> {
        let matrix = DMat4::from_cols_array(&Property::from_value(value)?).transpose();
        ensure!(
            matrix.row(3).abs_diff_eq(DVec4::W, 1e-12),
            "a matrix goes row by row, with its translation in places 3, 7 and 11, and ends with 0, 0, 0, 1"
        );
        Ok(Self::from_mat4(matrix))
    }

    fn into_value(self) -> Value {
        DMat4::from(self).transpose().to_cols_array().into_value()
    }
}

impl Property for Array<DAffine3> {
    const TYPE: Type = Type::List(&Type::Matrix);

    fn from_value(value: &Value) -> Result<Self> {
        if let Value::Matrices(matrices) = value {
            Ok(matrices.clone())
        } else {
            Ok(Vec::from_value(value)?.into())
        }
    }

    fn into_value(self) -> Value {
        Value::Matrices(self)
    }
}

impl Property for Selection {
    const TYPE: Type = Type::Selection;
    const DOC: &str = "What to act on: \"input\" (the input's own selection, or everything if it has none), \
        \"all\", or a table that lists `points`, `faces`, or `edges` as pairs of points.";

    fn from_value(value: &Value) -> Result<Self> {
        let Value::Table(entries) = value else {
            let place = value
                .choose(&["input", "all"])
                .map_err(|_| expected("\"input\", \"all\" or a table", value))?;
            return Ok(if place == 0 { Self::Input } else { Self::All });
        };
        match Vec::from_iter(entries.iter().map(|(key, list)| (key.as_str(), list)))[..] {
            [("points", list)] => list.read_as("points").map(Self::Points),
            [("edges", list)] => list.read_as("edges").map(Self::Edges),
            [("faces", list)] => list.read_as("faces").map(Self::Faces),
            _ => bail!("expected a table with one of `points`, `edges` and `faces`, found {value}"),
        }
    }

    fn into_value(self) -> Value {
        match self {
            Self::Input => "input".into(),
            Self::All => "all".into(),
            Self::Points(points) => Value::table([("points", points.into())]),
            Self::Edges(edges) => Value::table([("edges", edges.into())]),
            Self::Faces(faces) => Value::table([("faces", faces.into())]),
        }
    }
}
