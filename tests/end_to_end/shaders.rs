//! `ShaderPainter`.

use k3d_core::glam::uvec2;
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use k3d_core::{Camera, Value, props};

use crate::support::*;

const OLD_VERTEX: &str = "attribute float Lift;
varying vec3 facing;
void main(void) {
    gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex + vec4(0, Lift, 0, 0));
    facing = gl_NormalMatrix * gl_Normal;
}";
const OLD_FRAGMENT: &str = "varying vec3 facing;
uniform vec4 paint;
void main(void) { gl_FragColor = paint * pow(facing.z, 2); }";

fn lifted() -> Mesh {
    square(1.0).with_attribute(Domain::FACE, "lift", Attribute::new([5.0]))
}

#[test]
fn old_glsl_runs_unchanged_with_a_uniform_per_instance_in_one_call_and_is_picked_where_it_moved() -> Result<()>
{
    let (mut doc, mut view) = (document(), view(plan())?);
    let paint = |parts: [f64; 4]| Value::table([("paint", parts.into())]);
    let painter = doc.add(
        "ShaderPainter",
        props! { vertex: OLD_VERTEX, fragment: OLD_FRAGMENT, uniforms: paint([1.0, 0.0, 0.0, 0.0]) },
    )?;
    let mesh = lifted();
    doc.add("MeshInstance", props! { input_mesh: mesh.clone(), painter: painter, position: [-4, 0, 0] })?;
    let own = doc.add("MeshInstance", props! { input_mesh: mesh, painter: painter, position: [4, 0, 0], uniforms: paint([0.0, 1.0, 0.0, 0.0]) })?;

    let image = picture(&mut view, &mut doc)?;
    assert_eq!([image.pixel(60, 50), image.pixel(140, 50)], [[255, 0, 0, 255], [0, 255, 0, 255]]);
    assert_eq!((covered(&image), view.stats().draw_calls), (800, 1));
    let hit = view.pick(doc.scene()?, [140, 50].into(), Component::Face)?.context("no hit")?;
    assert_eq!((hit.node, hit.index), (own, Some(0)));
    assert_close!(hit.position, dvec3(4.05, 4.95, 0.0), 1e-3);
    assert_eq!(view.pick(doc.scene()?, [140, 100].into(), Component::Face)?, None);

    doc.set(painter, "paint", "#0000ff")?;
    let image = picture(&mut view, &mut doc)?;
    assert_eq!([image.pixel(60, 50), image.pixel(140, 50)], [[0, 0, 255, 255], [0, 255, 0, 255]]);
    assert_eq!(view.stats().bytes_uploaded, 0);
    Ok(())
}

#[test]
fn glsl_330_gets_every_sort_of_uniform() -> Result<()> {
    let vertex = "#version 330 core\nlayout(location = 0) in vec3 position; layout(location = 1) in vec2 UV;
        uniform mat4 mvp, shift; out vec2 place;
        void main() { place = UV; gl_Position = mvp * shift * vec4(position, 1); }";
    let fragment = "#version 330 core\nin vec2 place; out vec4 result;
        uniform sampler2D picture; uniform int which; uniform bool is_on; uniform float parts[3], time, own = 0.2;
        void main() { result = is_on ? vec4(texture(picture, place).r, parts[which] + own, time, 1) : vec4(0); }";
    let (mut doc, mut view) = (document(), view(plan())?);
    let top_is_red = Image { size: uvec2(1, 4), pixels: [[255; 4], [255; 4], BLACK, BLACK].into() };
    let shift = DAffine3::from_translation(5.0 * DVec3::X).into();
    let uniforms = Value::table([
        ("shift", shift),
        ("picture", top_is_red.into()),
        ("which", 2.into()),
        ("is_on", true.into()),
        ("parts", [0.0, 0.1, 0.4].into()),
    ]);
    let painter =
        doc.add("ShaderPainter", props! { vertex: vertex, fragment: fragment, uniforms: uniforms })?;
    let uvs = Attribute::new([DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]);
    show(&mut doc, square(4.0).with_attribute(Domain::Point, names::UV, uvs), painter)?;
    doc.set_time(0.8);

    let image = picture(&mut view, &mut doc)?;

    assert_eq!(
        [image.pixel(150, 80), image.pixel(150, 120), image.pixel(100, 100)],
        [[255, 153, 204, 255], [0, 153, 204, 255], BLACK]
    );
    assert!(doc.is_animated());
    Ok(())
}

#[test]
fn old_point_sprites_shrink_with_depth_and_add_up() -> Result<()> {
    let vertex = "uniform float Height; void main() {
        gl_Position = ftransform(); vec4 mod = gl_ModelViewMatrix * gl_Vertex; gl_PointSize = 2 * Height / -mod.z; }";
    let fragment =
        "uniform sampler2D texture; void main() { gl_FragColor = texture2D(texture, gl_PointCoord); }";
    let (mut doc, mut view) = (document(), view(Camera { orthographic: false, ..plan() })?);
    let grey = Image { size: uvec2(1, 1), pixels: [[100, 100, 100, 255]].into() };
    let uniforms = Value::table([("Height", "height".into()), ("texture", grey.into())]);
    let painter =
        doc.add("ShaderPainter", props! { vertex: vertex, fragment: fragment, uniforms: uniforms })?;
    show(&mut doc, Mesh::new([DVec3::ZERO, -10.0 * DVec3::Z]), painter)?;

    let image = picture(&mut view, &mut doc)?;

    let count = |red| image.pixels.iter().filter(|pixel| pixel[0] == red).count();
    assert_eq!((count(200), count(100)), (20 * 20, 40 * 40 - 20 * 20));
    Ok(())
}

#[test]
fn a_fault_names_the_users_line_and_a_window_keeps_the_last_shader_that_worked() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    view.keeps_working_painters = true;
    let painter = doc.add("ShaderPainter", props! { vertex: OLD_VERTEX, fragment: OLD_FRAGMENT })?;
    doc.set(painter, "paint", [1, 1, 1, 1])?;
    show(&mut doc, lifted(), painter)?;
    let good = picture(&mut view, &mut doc)?;
    let faults = [
        (
            "vertex",
            OLD_VERTEX.replace("gl_Normal;", "gl_Nromal;"),
            &["vertex shader", "line 5", "gl_Nromal"][..],
        ),
        (
            "fragment",
            format!("#version 120\r\n\r\n{}", OLD_FRAGMENT.replace("pow", "pwo")),
            &["fragment shader", "line 5", "pwo"],
        ),
        ("vertex", OLD_VERTEX.replace("Lift", "Lifts"), &["`Lifts`", "did you mean `lift`"]),
        ("fragment", OLD_FRAGMENT.replace("vec4 paint", "vec2 paint"), &["uniform `paint`", "2 numbers"]),
    ];
    for (stage, text, mentions) in faults {
        doc.set(painter, stage, &*text)?;
        for _ in 0..2 {
            view.render(doc.scene()?)?;
            mentions.iter().for_each(|part| assert_mentions!(view.errors()[0].describe(&doc), part));
            assert_eq!(view.image()?, good);
        }
        assert!(view.pick(doc.scene()?, [100, 50].into(), Component::Face)?.is_some());
        assert!(doc.undo());
        assert_eq!(picture(&mut view, &mut doc)?, good);
    }
    Ok(())
}
