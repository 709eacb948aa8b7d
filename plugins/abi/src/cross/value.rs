//! What properties hold and nodes give.

use std::sync::Arc;

use k3d_core::Value;
use k3d_core::prelude::*;

use super::{Cross, Side, list, one, text};
use crate::c::{K3dTag, K3dValue};

impl Cross for Value {
    type Raw = K3dValue;

    fn lend(&self, side: &impl Side) -> Result<K3dValue> {
        let (arena, nil) = (side.arena(), K3dValue::default());
        let several = |tag, items| {
            let (items, count) = arena.list(items);
            K3dValue { tag, items, count, ..nil }
        };
        Ok(match self {
            Self::Nil => nil,
            &Self::Boolean(boolean) => K3dValue { tag: K3dTag::Boolean, boolean, ..nil },
            &Self::Integer(integer) => K3dValue { tag: K3dTag::Integer, integer, ..nil },
            &Self::Real(real) => K3dValue { tag: K3dTag::Real, real, ..nil },
            Self::Text(text) => K3dValue { tag: K3dTag::Text, text: arena.text(text)?, ..nil },
            Self::List(items) => {
                several(K3dTag::List, items.iter().map(|item| item.lend(side)).collect::<Result<_>>()?)
            }
            Self::Table(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, entry)| Ok(K3dValue { key: arena.text(key)?, ..entry.lend(side)? }));
                several(K3dTag::Table, entries.collect::<Result<_>>()?)
            }
            Self::Mesh(mesh) => K3dValue { tag: K3dTag::Mesh, mesh: arena.one(mesh.lend(side)?), ..nil },
            Self::Matrices(all) => {
                K3dValue { tag: K3dTag::Matrices, matrices: arena.one(all.lend(side)?), ..nil }
            }
            Self::Painter(painter) => {
                K3dValue { tag: K3dTag::Painter, painter: side.lend_painter(painter), ..nil }
            }
            Self::Image(image) => K3dValue { tag: K3dTag::Image, image: arena.one(image.lend(side)?), ..nil },
            Self::Link(_) | Self::Instance(_) | Self::Camera(_) => {
                bail!("a plugin cannot take or give {self}")
            }
        })
    }

    unsafe fn take(raw: &K3dValue, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let items = || list(raw.items, raw.count);
            Ok(match raw.tag {
                K3dTag::Nil => Self::Nil,
                K3dTag::Boolean => Self::Boolean(raw.boolean),
                K3dTag::Integer => Self::Integer(raw.integer),
                K3dTag::Real => Self::Real(raw.real),
                K3dTag::Text => text(raw.text)?.into(),
                K3dTag::List => {
                    Self::List(items()?.iter().map(|item| Self::take(item, side)).collect::<Result<_>>()?)
                }
                K3dTag::Table => {
                    let entries =
                        items()?.iter().map(|item| Ok((text(item.key)?.into(), Self::take(item, side)?)));
                    Self::Table(Arc::new(entries.collect::<Result<_>>()?))
                }
                K3dTag::Mesh => Self::Mesh(Cross::take(one(raw.mesh)?, side)?),
                K3dTag::Matrices => Self::Matrices(Cross::take(one(raw.matrices)?, side)?),
                K3dTag::Painter => Self::Painter(side.take_painter(raw.painter)?),
                K3dTag::Image => Self::Image(Cross::take(one(raw.image)?, side)?),
            })
        }
    }
}
