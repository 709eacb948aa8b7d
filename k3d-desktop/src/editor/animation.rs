//! Properties that expressions and keyframes drive.

use k3d_core::node::{Property, PropertyInfo};
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Value, props};
use k3d_modeling::Key;

use super::wiring::{declared, link_to, users};

/// Keys closer than this, in seconds, are one.
const SAME_TIME: f64 = 1e-3;

/// The node of a type that is connected to the whole of a property.
pub fn driver(doc: &Document, id: NodeId, property: &str, type_name: &str) -> Option<NodeId> {
    let Value::Link(link) = doc[id].stored(property)? else { return None };
    (doc[link.node].type_name() == type_name).then_some(link.node)
}

/// What a property holds now, with each connection as it was last evaluated.
pub fn current(doc: &Document, id: NodeId, info: &PropertyInfo) -> Value {
    let stored = doc[id].stored(&info.name).unwrap_or(&info.default);
    let followed = stored.map_links(&mut |link| doc[link.node].last_output().cloned().map(Some).ok_or(()));
    followed.ok().flatten().unwrap_or_else(|| info.default.clone())
}

pub fn read<T: Property>(doc: &Document, id: NodeId, property: &str) -> Result<T> {
    T::from_value(&current(doc, id, &declared(doc, id, property)?))
}

/// Sets a value. Where keyframes drive the property, that is a key at the present time.
pub fn assign(doc: &mut Document, id: NodeId, property: &str, value: Value) -> Result<()> {
    let (info, time) = (declared(doc, id, property)?, doc.time());
    if let Some(track) = driver(doc, id, property, "Keyframes") {
        info.check(&value)?;
        let mut keys = keys(doc, track);
        match keys.iter_mut().find(|key| is_at(key, time)) {
            Some(key) => key.value = value,
            None => keys.push(Key { time, value, ..Key::default() }),
        }
        return set_keys(doc, track, keys);
    }
    if let Some(link) = doc[id].link_into(property) {
        bail!("the {property} of `{}` is driven by `{}`", doc[id].name(), doc[link.node].name());
    }
    doc.set_declared(id, &info, value)
}

pub fn keys(doc: &Document, track: NodeId) -> Vec<Key> {
    doc.get(track, "keys").and_then(Vec::from_value).unwrap_or_default()
}

pub fn is_at(key: &Key, time: f64) -> bool {
    (key.time - time).abs() < SAME_TIME
}

pub fn set_keys(doc: &mut Document, track: NodeId, mut keys: Vec<Key>) -> Result<()> {
    keys.sort_by(|one, other| one.time.total_cmp(&other.time));
    doc.set(track, "keys", keys)
}

/// Keys the present value at the present time, or removes the key that is there.
pub fn toggle_key(doc: &mut Document, id: NodeId, info: &PropertyInfo) -> Result<()> {
    let (value, time) = (current(doc, id, info), doc.time());
    ensure!(value != Value::Nil, "give {} a value first", info.name);
    let Some(track) = driver(doc, id, &info.name, "Keyframes") else {
        let keys = vec![Key { time, value, ..Key::default() }];
        return drive(doc, id, info, "Keyframes", props! { keys: keys, interpolation: "bezier" });
    };
    let (here, others): (Vec<_>, Vec<_>) = keys(doc, track).into_iter().partition(|key| is_at(key, time));
    match (here.is_empty(), others.is_empty()) {
        (true, _) => assign(doc, id, &info.name, value),
        (false, true) => release(doc, id, info),
        (false, false) => set_keys(doc, track, others),
    }
}

/// Makes sure that an instance's position, rotation and scale have keys at the present time.
pub fn key_transform(doc: &mut Document, id: NodeId) -> Result<()> {
    for property in ["position", "rotation", "scale"] {
        let info = declared(doc, id, property)?;
        match doc[id].link_into(property) {
            None => toggle_key(doc, id, &info)?,
            Some(_) => assign(doc, id, property, current(doc, id, &info))?,
        }
    }
    Ok(())
}

/// Drives a property by an expression that starts as its present value.
pub fn add_expression(doc: &mut Document, id: NodeId, info: &PropertyInfo) -> Result<()> {
    fn in_lua(value: &Value) -> String {
        match value {
            Value::Nil => "nil".into(),
            Value::List(items) => format!("{{{}}}", Vec::from_iter(items.iter().map(in_lua)).join(", ")),
            plain => plain.to_string(),
        }
    }
    drive(doc, id, info, "Expression", props! { expression: &*in_lua(&current(doc, id, info)) })
}

fn drive(
    doc: &mut Document,
    id: NodeId,
    info: &PropertyInfo,
    type_name: &str,
    mut set: Vec<(&str, Value)>,
) -> Result<()> {
    release(doc, id, info)?;
    set.push(("name", doc.unused_name(&format!("{}_{}", doc[id].name(), info.name)).into()));
    let driver = doc.add(type_name, set)?;
    doc.set_declared(id, info, driver.into())
}

/// Cuts a property's connections, keeping its present value. A driver that nothing else uses goes too.
pub fn release(doc: &mut Document, id: NodeId, info: &PropertyInfo) -> Result<()> {
    if doc[id].link_into(&info.name).is_none() {
        return Ok(());
    }
    let driver = ["Keyframes", "Expression"].into_iter().find_map(|kind| driver(doc, id, &info.name, kind));
    let value = current(doc, id, info);
    doc.reset(id, &info.name)?;
    if !super::wiring::is_wired(info.r#type) && value.to_text(doc).is_ok() && info.check(&value).is_ok() {
        doc.set_declared(id, info, value)?;
    }
    driver
        .filter(|&driver| users(doc, &link_to(driver)).is_empty())
        .map_or(Ok(()), |unused| doc.remove(unused))
}
