//! Properties that one node declares for itself as it runs, as a script does.

use anyhow::{Context, Result};

use super::{Document, DocumentNode, NodeId};
use crate::node::{PropertyInfo, Trace};

impl DocumentNode {
    /// The properties that it declared when it last ran.
    pub fn parameters(&self) -> &[PropertyInfo] {
        self.state.trace.as_ref().map_or(&[], |trace| &trace.parameters)
    }
}

impl Document {
    /// The declaration of a property. To find a parameter, a script may be run as far as its declaration.
    pub fn property(&mut self, id: NodeId, name: &str) -> Result<PropertyInfo> {
        let node_type = self.known_type(id)?.clone();
        let named = |all: &[PropertyInfo]| all.iter().find(|info| &*info.name == name).cloned();
        let is_fresh = self[id].state.is_fresh();
        if let Some(info) =
            named(&node_type.properties).or_else(|| named(self[id].parameters()).filter(|_| is_fresh))
        {
            return Ok(info);
        }
        let declared = if node_type.has_parameters { self.declared_up_to(id, name) } else { Ok(Vec::new()) };
        declared
            .and_then(|declared| named(&declared).ok_or_else(|| node_type.no_property(name, &declared)))
            .with_context(|| format!("node `{}`", self[id].name))
    }

    fn declared_up_to(&mut self, id: NodeId, name: &str) -> Result<Vec<PropertyInfo>> {
        for input in Vec::from_iter(self[id].links().map(|link| link.node)) {
            self.output(input, None)?;
        }
        let mut cx = self.context();
        let outcome = self.run(id, &mut cx, Some(name.into()));
        let declared = cx.take_trace().map(|trace| trace.parameters).unwrap_or_default();
        if declared.iter().any(|info| &*info.name == name) { Ok(declared) } else { outcome.map(|_| declared) }
    }

    /// A script that is being edited may drop a parameter for a while, so its value stays and is no failure.
    pub(super) fn warn_of_undeclared(&self, id: NodeId, trace: &mut Option<Box<Trace>>) {
        let Some(node_type) = self[id].node_type().filter(|known| known.has_parameters) else { return };
        for (name, _) in self[id].properties.iter().filter(|(name, _)| node_type.place_of(name).is_none()) {
            let Trace { parameters, warnings, .. } = &mut **trace.get_or_insert_default();
            if parameters.iter().all(|info| info.name != *name) {
                warnings.push(node_type.no_property(name, parameters).to_string());
            }
        }
    }
}
