//! What every target does: any bytes give an error or a valid mesh, and that tessellates to a valid mesh.

use std::sync::{Arc, LazyLock};

use k3d_core::geometry::Tolerance;
use k3d_core::{Cache, Context, Registry};

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::default();
    k3d_formats::register(&mut registry);
    Arc::new(registry)
});

pub fn read(extension: &str, bytes: &[u8]) {
    // An OBJ file that names `m.obj` as its library reaches the MTL parser too.
    let folder = std::env::temp_dir().join(format!("k3d-fuzz-{}", std::process::id()));
    let path = folder.join("m").with_extension(extension);
    std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, bytes)).expect("the folder is writable");
    let cx = Context::new(REGISTRY.clone(), Cache::default(), 0.0, Default::default());
    let Ok(mesh) = REGISTRY.format(&path).expect("the format is known").read(&path, &cx) else { return };
    mesh.validate().expect("a reader gives only valid meshes");
    if let Ok(straight) = mesh.tessellated(Tolerance::Relative(0.02)) {
        straight.validate().expect("tessellation gives only valid meshes");
        cx.cache().triangles(&straight);
    }
}
