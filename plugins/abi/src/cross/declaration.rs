//! Node types and their properties.

use k3d_core::Value;
use k3d_core::node::{NodeType, PropertyInfo, Type, Unit};
use k3d_core::prelude::*;

use super::{Cross, Side, list, text};
use crate::c::*;

const DEEPEST_LIST: u32 = 8;

/// The declaration of `node_type` under `name`, with nothing to evaluate it yet.
pub fn lend_node_type(node_type: &NodeType, name: &str, side: &impl Side) -> Result<K3dNodeType> {
    ensure!(
        node_type.outputs.len() == 1 && !node_type.has_parameters,
        "a plugin's node has one output and no parameters"
    );
    let properties =
        node_type.properties.iter().map(|property| property.lend(side).context(property.name.clone()));
    let (properties, property_count) = side.arena().list(properties.collect::<Result<_>>()?);
    Ok(K3dNodeType {
        name: side.arena().text(name)?,
        doc: side.arena().text(&node_type.doc)?,
        properties,
        property_count,
        output: node_type.output_type().lend(side)?,
        data: std::ptr::null(),
        evaluate: None,
    })
}

impl Cross for PropertyInfo {
    type Raw = K3dProperty;

    fn lend(&self, side: &impl Side) -> Result<K3dProperty> {
        Ok(K3dProperty {
            name: side.arena().text(&self.name)?,
            doc: side.arena().text(&self.doc)?,
            holds: self.r#type.lend(side)?,
            default_value: self.default.lend(side)?,
            min: self.min.unwrap_or(f64::NEG_INFINITY),
            max: self.max.unwrap_or(f64::INFINITY),
            unit: match self.unit {
                None => K3dUnit::None,
                Some(Unit::Angle) => K3dUnit::Angle,
                Some(Unit::Pixels) => K3dUnit::Pixels,
            },
        })
    }

    unsafe fn take(raw: &K3dProperty, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        let mut info = unsafe {
            let (holds, default) = (Type::take(&raw.holds, side)?, Value::take(&raw.default_value, side)?);
            Self::of_type(text(raw.name)?, text(raw.doc)?, holds, default)
        };
        let limit = |limit: f64| (limit.is_finite() && [raw.min, raw.max] != [0.0; 2]).then_some(limit);
        (info.min, info.max) = (limit(raw.min), limit(raw.max));
        info.unit = match raw.unit {
            K3dUnit::None => None,
            K3dUnit::Angle => Some(Unit::Angle),
            K3dUnit::Pixels => Some(Unit::Pixels),
        };
        info.check(&info.default).with_context(|| format!("the default of `{}`", info.name))?;
        Ok(info)
    }
}

macro_rules! types {
    ($($plain:ident),+) => {
        impl Cross for Type {
            type Raw = K3dType;

            fn lend(&self, side: &impl Side) -> Result<K3dType> {
                let plain = |plain| K3dType { plain, depth: 0, choices: std::ptr::null(), choice_count: 0 };
                Ok(match *self {
                    $(Self::$plain => plain(K3dPlainType::$plain),)+
                    Self::Choice(names) => {
                        let names = names.iter().map(|name| side.arena().text(name)).collect::<Result<_>>()?;
                        let (choices, choice_count) = side.arena().list(names);
                        K3dType { choices, choice_count, ..plain(K3dPlainType::Choice) }
                    }
                    Self::List(item) => item.lend(side).map(|item| K3dType { depth: item.depth + 1, ..item })?,
                    Self::Instance | Self::Camera => bail!("a plugin cannot take or give the type {self}"),
                })
            }

            // What it leaks lasts as long as the library does.
            unsafe fn take(raw: &K3dType, _: &impl Side) -> Result<Self> {
                ensure!(raw.depth <= DEEPEST_LIST, "lists may nest {DEEPEST_LIST} deep");
                let plain = match raw.plain {
                    $(K3dPlainType::$plain => Self::$plain,)+
                    // SAFETY: the caller's promise.
                    K3dPlainType::Choice => unsafe {
                        let names = list(raw.choices, raw.choice_count)?.iter();
                        let names = names.map(|&name| Ok(&*String::from(text(name)?).leak()));
                        Self::Choice(names.collect::<Result<Vec<_>>>()?.leak())
                    },
                };
                Ok((0..raw.depth).fold(plain, |item, _| Self::List(Box::leak(Box::new(item)))))
            }
        }
    };
}

types!(
    Boolean, Integer, Real, Text, Path, Vector, Color, Matrix, Selection, Mesh, Painter, Image, Table, Any
);
