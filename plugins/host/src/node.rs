//! A plugin's node type, as the document sees it.

use std::collections::BTreeSet;

use k3d_abi::c::K3dNodeType;
use k3d_abi::cross::{Cross, Side, list, text};
use k3d_core::Value;
use k3d_core::node::{NodeType, PropertyInfo, Type};
use k3d_core::prelude::*;

use crate::call::{Call, Task};

/// # Safety
/// `raw` is as the header describes it.
pub unsafe fn take_node_type(raw: &K3dNodeType, call: &Call) -> Result<NodeType> {
    // SAFETY: the caller's promise.
    let name = unsafe { text(raw.name) }?;
    // SAFETY: the caller's promise.
    let read = || unsafe {
        let properties =
            list(raw.properties, raw.property_count)?.iter().map(|raw| PropertyInfo::take(raw, call));
        let (properties, output) = (properties.collect::<Result<Vec<_>>>()?, Type::take(&raw.output, call)?);
        check_names(name, &properties)?;
        Ok::<_, k3d_core::Error>((
            text(raw.doc)?,
            properties,
            output,
            raw.evaluate.context("it has no `evaluate`")?,
        ))
    };
    let (doc, properties, output, evaluate) = read().with_context(|| format!("node type `{name}`"))?;

    let (declared, data) = (properties.clone(), raw.data.expose_provenance());
    let run = move |inputs: &[Value], cx: &Context| {
        let task = Call::run(Task::Evaluate { cx, output: Value::Nil }, |call| {
            let lend = |(property, input): (&PropertyInfo, _)| {
                property.canonical(input).and_then(|input| input.lend(call)).context(property.name.clone())
            };
            let (inputs, _) =
                call.arena().list(declared.iter().zip(inputs).map(lend).collect::<Result<_>>()?);
            // SAFETY: the arguments are what the header promises, and the library is never unloaded.
            unsafe { evaluate(std::ptr::with_exposed_provenance(data), call.raw(), inputs) };
            Ok(())
        })?;
        let Task::Evaluate { output: value, .. } = task else { unreachable!("a call keeps its task") };
        PropertyInfo::of_type("", "", output, false.into()).canonical(&value).context("its output")
    };
    Ok(NodeType::new(name, doc, properties, output, run))
}

/// Documents, scripts and `--set` all need plain words.
fn check_names(type_name: &str, properties: &[PropertyInfo]) -> Result<()> {
    let (names, mut taken) =
        (properties.iter().map(|property| &*property.name), BTreeSet::from(NodeType::FIELDS));
    for name in names.clone().chain([type_name]) {
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        ensure!(is_word, "{name:?} must be a letter, and then letters, digits and `_`");
    }
    names
        .into_iter()
        .find(|name| !taken.insert(name))
        .map_or(Ok(()), |name| bail!("it has a field `{name}` already"))
}
