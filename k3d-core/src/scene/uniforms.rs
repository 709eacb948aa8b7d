//! An instance's own values for shaders.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use glam::{DVec4, Vec4};

use crate::node::Property;
use crate::{Color, Value};

/// Up to four numbers under each of some names. Most instances have none, and then it costs one word.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Uniforms(Option<Arc<BTreeMap<String, Vec4>>>);

impl Uniforms {
    /// From numbers, flags, vectors and colours. Parts that are left out are 0, and 1 for the fourth.
    pub fn new(values: &BTreeMap<String, Value>) -> Result<Self> {
        let padded = |value| match numbers_in(value)?[..] {
            ref given @ [_, ..] if given.len() <= 4 => {
                let mut parts = DVec4::W.to_array();
                parts[..given.len()].copy_from_slice(given);
                Ok(DVec4::from(parts).as_vec4())
            }
            _ => bail!("expected one to four numbers, found {value}"),
        };
        let entries = values
            .iter()
            .map(|(name, value)| Ok((name.clone(), padded(value).with_context(|| name.clone())?)));
        let all = entries.collect::<Result<BTreeMap<_, _>>>()?;
        Ok(Self((!all.is_empty()).then(|| Arc::new(all))))
    }

    /// The value called `name`.
    pub fn get(&self, name: &str) -> Option<Vec4> {
        self.0.as_ref()?.get(name).copied()
    }

    /// Every name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|all| all.keys()).map(String::as_str)
    }

    /// These, and those of `others` that have other names.
    pub fn over(&self, others: &Self) -> Self {
        let (Some(own), Some(under)) = (&self.0, &others.0) else {
            return Self(self.0.clone().or(others.0.clone()));
        };
        Self(Some(Arc::new(under.iter().chain(&**own).map(|(name, &value)| (name.clone(), value)).collect())))
    }
}

/// The numbers of a number, a flag, a colour in hexadecimal, or lists of those.
pub fn numbers_in(value: &Value) -> Result<Vec<f64>> {
    Ok(match value {
        Value::List(items) => items.iter().map(numbers_in).collect::<Result<Vec<_>>>()?.concat(),
        Value::Text(text) if text.starts_with('#') => return numbers_in(&Color::from_value(value)?.into()),
        &Value::Boolean(flag) => vec![flag.into()],
        _ => vec![f64::from_value(value)?],
    })
}
