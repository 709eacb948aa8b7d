//! What many tests need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use k3d_core::glam::uvec2;
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use k3d_core::view::ViewSettings;
use k3d_core::{Camera, Document, NodeId, Registry, Value, props};
use k3d_gl::{Gpu, View};
use k3d_host::{Loading, Plugins};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];

pub fn document() -> Document {
    document_with(|_| {})
}

/// A document that also knows the node types that `add` registers.
pub fn document_with(add: impl FnOnce(&mut Registry)) -> Document {
    let mut registry = k3d_app::registry();
    add(Arc::get_mut(&mut registry).expect("it is new"));
    Document::new(registry)
}

/// The plugin that Cargo built beside this test, from the crate with that library name.
pub fn dylib(name: &str) -> PathBuf {
    let file = format!("{}{name}{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    std::env::current_exe().expect("a test has a path").with_file_name(file)
}

pub const WHISKERS: &str = include_str!("../../plugins/examples/c/whiskers.c");

/// Builds `source` into a library, as strict C99.
pub fn compile_c(source: &str, library: &Path) -> Result<()> {
    let file = tempfile::Builder::new().suffix(".c").tempfile()?;
    std::fs::write(&file, source)?;
    let mut compiler = Command::new("cc");
    compiler.args("-shared -fPIC -std=c99 -Wall -Wextra -pedantic -Werror -I".split(' '));
    compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../plugins/abi/include"));
    let done = compiler.arg(file.path()).arg("-o").arg(library).output()?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    Ok(())
}

/// A document that also knows the example plugins and the test plugin.
pub fn document_with_plugins() -> Document {
    static PLUGINS: LazyLock<Plugins> = LazyLock::new(|| {
        let folder = tempfile::tempdir().expect("a folder");
        let in_c = folder.path().join("whiskers");
        compile_c(WHISKERS, &in_c).expect("it compiles");
        let named = [dylib("k3d_test_plugin"), dylib("k3d_hatch_painter"), dylib("k3d_inflate"), in_c];
        Plugins::load(&named, Vec::new(), &k3d_app::registry(), Loading::InPlace)
    });
    assert_eq!(PLUGINS.iter().find_map(|plugin| plugin.complaint()), None);
    document_with(|registry| PLUGINS.register(registry).expect("their names are their own"))
}

/// 200 by 200 pixels, on black, with no antialiasing.
pub fn view(camera: Camera) -> Result<View> {
    Ok(view_on(&Gpu::headless()?, camera))
}

pub fn view_on(gpu: &Gpu, camera: Camera) -> View {
    View::new(
        gpu,
        ViewSettings {
            camera,
            size: uvec2(200, 200),
            samples: 1,
            background: Color::BLACK,
            interactive: false,
        },
    )
}

/// Looks down z with parallel rays. In [`view`], (x, y) lands on pixel (100 + 10 x, 100 - 10 y).
pub fn plan() -> Camera {
    Camera {
        eye: 10.0 * DVec3::Z,
        up: DVec3::Y,
        fov: 90f64.to_radians(),
        orthographic: true,
        ..Camera::default()
    }
}

pub fn picture(view: &mut View, doc: &mut Document) -> Result<Image> {
    view.render(doc.scene()?)?;
    assert_eq!((doc.scene_errors(), view.errors()), (vec![], &[][..]));
    view.image()
}

pub fn covered(image: &Image) -> usize {
    image.pixels.iter().filter(|&&pixel| pixel != BLACK).count()
}

/// How many pixels differ by more than `slack` in some channel.
pub fn differing(one: &Image, other: &Image, slack: u8) -> usize {
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > slack);
    one.pixels.iter().zip(&other.pixels).filter(differs).count()
}

/// One face in the plane z = 0.
pub fn polygon(corners: &[[f64; 2]]) -> Mesh {
    let points = Array::from_iter(corners.iter().map(|&[x, y]| dvec3(x, y, 0.0)));
    Mesh::new(points).with_faces(Faces::from_iter(std::iter::once(0..corners.len() as u32)))
}

pub fn square(half: f64) -> Mesh {
    polygon(&[[-half, -half], [half, -half], [half, half], [-half, half]])
}

pub fn show(doc: &mut Document, mesh: impl Into<Value>, painter: NodeId) -> Result<NodeId> {
    doc.add("MeshInstance", props! { input_mesh: mesh.into(), painter: painter })
}

/// Each part between `-reach` and `reach`.
pub fn vector(random: &mut Rng, reach: f64) -> DVec3 {
    (dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0) * reach
}

/// The Lua examples on a page of the manual.
pub fn lua_blocks(page: &str) -> impl Iterator<Item = &str> {
    page.split("```lua\n").skip(1).filter_map(|rest| rest.split("```").next())
}

pub fn message<T>(outcome: Result<T>) -> String {
    format!("{:#}", outcome.err().expect("it should have failed"))
}

/// Asserts that `text` holds each of some parts.
macro_rules! assert_mentions {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $text;
        $(assert!(text.contains($part), "{text:?} does not mention {:?}", $part);)+
    }};
}
pub(crate) use assert_mentions;
