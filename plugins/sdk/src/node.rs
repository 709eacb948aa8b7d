//! Declaring node types to the host, and running them for it.

use std::ffi::c_void;
use std::sync::{Arc, LazyLock};

use k3d_abi::c::*;
use k3d_abi::cross::{Cross, Side, lend_node_type, list};
use k3d_core::node::{Canceller, NodeType, Usage};
use k3d_core::prelude::*;
use k3d_core::{Registry, Value};

use crate::call::{Call, HOST, host};

/// Declares each of `node_types`, under its own name unless it comes with another.
///
/// # Safety
/// `call` is the host's call of `k3d_register`.
pub unsafe fn register(
    functions: &'static K3dHost,
    call: *const K3dCall,
    node_types: impl FnOnce() -> Vec<(NodeType, Option<&'static str>)>,
) {
    HOST.get_or_init(|| functions);
    let declare = |call: &Call, _| {
        for (node_type, name) in &*node_types().leak() {
            let name = name.unwrap_or(&node_type.name);
            let declaration =
                lend_node_type(node_type, name, call).with_context(|| format!("node type `{name}`"))?;
            let data = std::ptr::from_ref(node_type).cast();
            // SAFETY: the call is running, and `data` lasts for ever.
            unsafe {
                (host().declare)(call.raw, &K3dNodeType { data, evaluate: Some(evaluate), ..declaration })
            };
        }
        Ok(())
    };
    // SAFETY: the caller's promise.
    unsafe { Call::answer(call, declare) }
}

unsafe extern "C" fn evaluate(data: *const c_void, call: *const K3dCall, inputs: *const K3dValue) {
    static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(Arc::default);

    // SAFETY: the host keeps to the header, and `data` is what `register` gave it.
    unsafe {
        Call::answer(call, |call, cache| {
            let (node_type, setting) = (&*data.cast::<NodeType>(), (host().setting)(call.raw, 0));
            let inputs =
                list(inputs, node_type.properties.len())?.iter().map(|input| Value::take(input, call));
            let cx = Context::new(REGISTRY.clone(), cache, setting.time, Canceller::default())
                .with_picture_size(setting.picture_size.into());
            let output = node_type.run(&inputs.collect::<Result<Vec<_>>>()?, &cx);
            report(cx.usage(), call)?;
            (host().give)(call.raw, &output?.lend(call)?);
            Ok(())
        })
    }
}

fn report(usage: Usage, call: &Call) -> Result<()> {
    let reads = u32::from(usage.reads_time) * K3D_READS_TIME
        + u32::from(usage.reads_picture_size) * K3D_READS_PICTURE_SIZE;
    let files = Vec::from_iter(usage.files.iter().map(|file| file.to_string_lossy().into_owned()));
    // SAFETY: the call is running.
    unsafe {
        (host().setting)(call.raw, reads);
        for (note, texts) in
            [(K3dNote::File, files), (K3dNote::Warning, usage.warnings), (K3dNote::Log, usage.log)]
        {
            for text in texts {
                (host().note)(call.raw, note, call.arena().text(&text)?);
            }
        }
    }
    Ok(())
}
