//! Loading plugins, and `k3d plugins`.

use std::path::PathBuf;

use k3d_core::{Result, bail};
use k3d_host::{Loading, Plugin, Plugins};
use serde_json::json;

use super::{json_line, warn};

#[derive(clap::Args)]
pub struct PluginOptions {
    /// Load a plugin, besides those in K3D_PLUGIN_PATH and the user's plugin folder (repeatable)
    #[arg(long = "plugin", value_name = "DYLIB")]
    named: Vec<PathBuf>,
}

impl PluginOptions {
    /// One that was named must load. One that was only found may fail, with a warning.
    pub fn load(&self, loading: Loading) -> Result<Plugins> {
        let plugins = self.try_all(loading);
        check_named(&plugins)?;
        plugins.iter().filter_map(Plugin::complaint).for_each(warn);
        Ok(plugins)
    }

    pub fn report(&self, json: bool) -> Result<String> {
        let plugins = self.try_all(Loading::InPlace);
        check_named(&plugins)?;
        let names =
            |plugin: &Plugin| Vec::from_iter(plugin.node_types.iter().map(|known| known.name.clone()));
        if json {
            let entry = |plugin: &Plugin| json!({"path": plugin.path.to_string_lossy(), "types": names(plugin), "error": plugin.failure});
            return json_line(&Vec::from_iter(plugins.iter().map(entry)));
        }
        let entries = plugins.iter().map(|plugin| {
            let outcome = plugin
                .failure
                .as_ref()
                .map_or_else(|| names(plugin).join(", "), |cause| format!("failed: {cause}"));
            format!("{}\n    {outcome}\n", plugin.path.display())
        });
        let folders =
            k3d_host::folders().into_iter().map(|folder| format!("Looked in {}\n", folder.display()));
        Ok(entries.chain(folders).collect())
    }

    fn try_all(&self, loading: Loading) -> Plugins {
        Plugins::load(&self.named, k3d_host::folders(), &crate::registry(), loading)
    }
}

fn check_named(plugins: &Plugins) -> Result<()> {
    plugins
        .iter()
        .filter(|plugin| plugin.is_named)
        .find_map(Plugin::complaint)
        .map_or(Ok(()), |complaint| bail!(complaint))
}
