//! Values as they stand in text.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::{Link, Value};
use crate::document::NodeId;

/// A value with its connections by name. A connection is written `(node: "Cube")`, with an optional `output`.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Literal {
    Nil(Option<()>),
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Text(Arc<str>),
    List(Vec<Literal>),
    Table(BTreeMap<String, Literal>),
    Link {
        node: Arc<str>,
        #[serde(skip_serializing_if = "Option::is_none", serialize_with = "without_some")]
        output: Option<Arc<str>>,
    },
}

fn without_some<S: Serializer>(output: &Option<Arc<str>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(output.as_deref().unwrap_or_default())
}

impl Literal {
    pub fn of(value: &Value, name_of: &impl Fn(NodeId) -> Result<Arc<str>>) -> Result<Self> {
        Ok(match value {
            Value::Nil => Self::Nil(None),
            Value::Boolean(flag) => Self::Boolean(*flag),
            Value::Integer(number) => Self::Integer(*number),
            Value::Real(number) => Self::Real(*number),
            Value::Text(text) => Self::Text(text.clone()),
            Value::List(items) => {
                Self::List(items.iter().map(|item| Self::of(item, name_of)).collect::<Result<_>>()?)
            }
            Value::Table(entries) if matches!(entries.get("node"), Some(Value::Text(_))) => {
                bail!("a table with text under `node` cannot be saved, as it would read as a connection")
            }
            Value::Table(entries) => {
                let entry = |(key, entry): (&String, _)| Ok((key.clone(), Self::of(entry, name_of)?));
                Self::Table(entries.iter().map(entry).collect::<Result<_>>()?)
            }
            Value::Link(link) => Self::Link { node: name_of(link.node)?, output: link.output.clone() },
            Value::Matrices(matrices) => Self::of(&Value::list(matrices.iter().copied()), name_of)?,
            _ => bail!("{value} cannot be saved in a property; connect a node that makes it"),
        })
    }

    pub fn into_value(self, find: &impl Fn(&str) -> Result<NodeId>) -> Result<Value> {
        Ok(match self {
            Self::Nil(_) => Value::Nil,
            Self::Boolean(flag) => Value::Boolean(flag),
            Self::Integer(number) => Value::Integer(number),
            Self::Real(number) => Value::Real(number),
            Self::Text(text) => Value::Text(text),
            Self::List(items) => {
                Value::List(items.into_iter().map(|item| item.into_value(find)).collect::<Result<_>>()?)
            }
            Self::Table(entries) => {
                let entry = |(key, entry): (_, Self)| Ok((key, entry.into_value(find)?));
                Value::Table(Arc::new(entries.into_iter().map(entry).collect::<Result<_>>()?))
            }
            Self::Link { node, output } => Value::Link(Link { node: find(&node)?, output }),
        })
    }
}

/// As plain data, for reports. A connection, a mesh and the like have no such form, and become null.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Boolean(flag) => flag.serialize(serializer),
            Self::Integer(number) => number.serialize(serializer),
            Self::Real(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Table(entries) => entries.serialize(serializer),
            Self::Matrices(matrices) => Self::list(matrices.iter().copied()).serialize(serializer),
            _ => serializer.serialize_none(),
        }
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LiteralVisitor)
    }
}

struct LiteralVisitor;

impl<'de> Visitor<'de> for LiteralVisitor {
    type Value = Literal;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, true, false, quoted text, a list, a table or None")
    }

    fn visit_none<E>(self) -> Result<Literal, E> {
        Ok(Literal::Nil(None))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Literal, E> {
        Ok(Literal::Boolean(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Literal, E> {
        Ok(Literal::Integer(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Literal, E> {
        Ok(number.try_into().map_or(Literal::Real(number as f64), Literal::Integer))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Literal, E> {
        Ok(Literal::Real(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Literal, E> {
        Ok(Literal::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Literal, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Literal::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Literal, A::Error> {
        let mut entries = BTreeMap::new();
        while let Some((key, entry)) = map.next_entry()? {
            let Literal::Text(key) = key else { return Err(de::Error::custom("a key must be text")) };
            if entries.insert(key.to_string(), entry).is_some() {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
        }
        match (entries.get("node"), entries.get("output"), entries.len()) {
            (Some(Literal::Text(node)), None, 1) => Ok(Literal::Link { node: node.clone(), output: None }),
            (Some(Literal::Text(node)), Some(Literal::Text(output)), 2) => {
                Ok(Literal::Link { node: node.clone(), output: Some(output.clone()) })
            }
            (Some(Literal::Text(_)), ..) => {
                Err(de::Error::custom("a connection takes only `node` and `output`"))
            }
            _ => Ok(Literal::Table(entries)),
        }
    }
}
