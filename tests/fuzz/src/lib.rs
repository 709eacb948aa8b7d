//! What every target does: any bytes give an error or a valid mesh, and that tessellates to a valid mesh.

use std::sync::{Arc, LazyLock};

use k3d_core::geometry::Tolerance;
use k3d_core::{Cache, Context, Document, Registry, Value};

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::default();
    k3d_formats::register(&mut registry);
    k3d_lua::register(&mut registry);
    registry.script_limits.time = std::time::Duration::from_millis(200);
    registry.script_limits.memory = 64 << 20;
    Arc::new(registry)
});

pub fn read(extension: &str, bytes: &[u8]) {
    let path = saved(extension, bytes);
    let cx = Context::new(REGISTRY.clone(), Cache::default(), 0.0, Default::default());
    let Ok(mesh) = REGISTRY.format(&path).expect("the format is known").read(&path, &cx) else { return };
    mesh.validate().expect("a reader gives only valid meshes");
    if let Ok(straight) = mesh.tessellated(Tolerance::Relative(0.02)) {
        straight.validate().expect("tessellation gives only valid meshes");
        cx.cache().triangles(&straight);
    }
}

/// A document that opens saves to a text that opens to the same. So does whatever is salvaged of one that does not.
pub fn document(bytes: &[u8]) {
    let (path, root) = (saved("ron", bytes), std::path::Path::new("/"));
    let opened = Document::open(REGISTRY.clone(), &path).or_else(|_| Document::salvage(REGISTRY.clone(), &path));
    let Ok(text) = opened.and_then(|doc| doc.to_text(root)) else { return };
    let again = Document::from_text(REGISTRY.clone(), &text, root).expect("what was saved opens");
    assert_eq!(again.to_text(root).expect("what was opened saves"), text);
}

/// The bytes are the inside of a poly table.
pub fn poly(bytes: &[u8]) {
    let script = format!("poly{{{}}}", String::from_utf8_lossy(bytes));
    let cx = Context::new(REGISTRY.clone(), Cache::default(), 0.0, Default::default());
    if let Ok(Value::Mesh(mesh)) = cx.run_node("LuaPoly", [("script".into(), script.as_str().into())]) {
        mesh.validate().expect("a script gives only valid meshes");
    }
}

fn saved(extension: &str, bytes: &[u8]) -> std::path::PathBuf {
    // An OBJ file that names `m.obj` as its library reaches the MTL parser too.
    let folder = std::env::temp_dir().join(format!("k3d-fuzz-{}", std::process::id()));
    let path = folder.join("m").with_extension(extension);
    std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, bytes)).expect("the folder is writable");
    path
}
