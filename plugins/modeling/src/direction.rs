//! A property that says which way.

use k3d_core::Value;
use k3d_core::node::{Property, Type};
use k3d_core::prelude::*;

/// A unit vector. It is written as three numbers of any length, or as an axis such as `"z"` or `"-x"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction(pub DVec3);

impl Default for Direction {
    fn default() -> Self {
        Self(DVec3::Z)
    }
}

impl Property for Direction {
    const TYPE: Type = Type::Vector;

    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Text(_) => {
                let place = value.choose(&["x", "y", "z", "+x", "+y", "+z", "-x", "-y", "-z"])?;
                Ok(Self(DVec3::AXES[place % 3] * if place < 6 { 1.0 } else { -1.0 }))
            }
            _ => DVec3::from_value(value)?.try_normalize().map(Self).context("a direction cannot be zero"),
        }
    }

    fn into_value(self) -> Value {
        self.0.into_value()
    }
}
