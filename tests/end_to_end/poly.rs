//! Pictures and picks of poly scripts.

use k3d_core::glam::{IVec2, uvec2};
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use k3d_core::{Document, Value, props};
use k3d_gl::{Gpu, View};

use crate::cli::Folder;
use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// `square(x, y, z, size, prim)`, `line(type, color, ...)`, and names for three colours.
const HELPERS: &str = "local R, G, B = {1, 0, 0}, {0, 1, 0}, {0, 0, 1}
    local function square(x, y, z, s, prim)
      prim.type, prim.pref = 'polygon', {1, 2, 3, 4}
      poly{point = {p = {x,y,z, x+s,y,z, x+s,y+s,z, x,y+s,z}, uv = {0,0, 1,0, 1,1, 0,1}}, prim = {prim}}
    end
    local function line(type, color, ...)
      local p = {...}
      poly{point = {p = p}, prim = {{type = type, color = color, pref = #p == 3 and {1} or {1, 2}}}}
    end\n";

/// A script on a canvas of 200 by 200.
fn canvas(gpu: &Gpu, script: &str) -> Result<(Document, View)> {
    let mut doc = document();
    let halves = |left, right| Image { size: uvec2(4, 1), pixels: [left, left, right, right].into() };
    let (script, images) = (format!("{HELPERS}{script}"), Value::list([halves(BLUE, BLACK)]));
    let source =
        doc.add("LuaPoly", props! { script: &*script, input: halves(RED, GREEN), images: images })?;
    let painter = doc.add("PolyPainter", props! {})?;
    show(&mut doc, source, painter)?;
    doc.add("PolyCanvas", props! { input_mesh: source })?;
    doc.set_picture_size(uvec2(200, 200));
    let view = view_on(gpu, doc.camera_or_framing()?);
    Ok((doc, view))
}

fn draw(gpu: &Gpu, script: &str) -> Result<Image> {
    canvas(gpu, script).and_then(|(mut doc, mut view)| picture(&mut view, &mut doc))
}

fn count(image: &Image, color: [u8; 4]) -> usize {
    image.pixels.iter().filter(|&&pixel| pixel == color).count()
}

#[test]
fn a_unit_is_a_pixel_and_only_dim3_has_perspective_and_depth() -> Result<()> {
    let gpu = Gpu::headless()?;
    for mode in ["dim2()", "dim3()"] {
        let image = draw(&gpu, &format!("{mode} square(10, 30, 0, 50, {{color = R}})"))?;
        assert_eq!((count(&image, RED), image.pixel(10, 30), image.pixel(59, 79)), (2500, RED, RED));
    }
    let near_then_far = "square(80, 80, -9000, 1, {}) square(50, 50, 0, 100, {color = R}) square(50, 50, 100, 100, {color = G})";
    assert_eq!(count(&draw(&gpu, near_then_far)?, GREEN), 10_000);
    assert_eq!(count(&draw(&gpu, &format!("dim3() {near_then_far}"))?, RED), 10_000);

    let mixed = "square(0, 0, 0, 200, {color = B}) dim3() square(50, 50, 100, 100, {color = G})
        square(100, 100, -50, 20, {color = G}) dim2() square(100, 100, 0, 10, {color = R})";
    let (image, distance) = (draw(&gpu, mixed)?, 100.0 / 20f64.to_radians().tan());
    assert_eq!(count(&image, RED), 100);
    assert_close!((count(&image, GREEN) as f64 + 100.0).sqrt(), 100.0 * distance / (distance + 100.0), 1.0);
    Ok(())
}

#[test]
fn of_coplanar_primitives_the_later_shows_and_is_picked_at_any_tilt() -> Result<()> {
    let (gpu, mut random) = (Gpu::headless()?, fastrand::Rng::with_seed(2));
    for _ in 0..12 {
        let [x, y, z] = vector(&mut random, 1.0).to_array();
        let tilt = format!("dim3() move(100, 100) twirl({}, {x}, {y}, {z})", 1.2 * random.f64());
        let last = "rotate(0.4) square(-21, -23, 0, 47, {color = G})";
        let under = "square(-90, -80, 0, 170, {color = R}) strokeWidth(9) line('linef', B, -70,-5,0, 70,5,0)";
        let alone = draw(&gpu, &format!("{tilt} {last}"))?;
        let (mut doc, mut view) = canvas(&gpu, &format!("{tilt} {under} {last}"))?;
        let image = picture(&mut view, &mut doc)?;
        assert!(
            count(&image, GREEN).abs_diff(count(&alone, GREEN)) <= 2 && count(&image, BLUE) > 100,
            "{tilt}"
        );
        assert_eq!(
            view.pick(doc.scene()?, IVec2::splat(100), Component::Face)?.and_then(|hit| hit.index),
            Some(1)
        );
    }
    Ok(())
}

#[test]
fn dots_and_lines_have_the_area_that_their_size_style_and_transform_give() -> Result<()> {
    use std::f64::consts::PI;
    let gpu = Gpu::headless()?;
    let (disc, ribbon) = (PI * 100.0, 100.0 * 10.0 + PI * 25.0);
    let (dot, line) = ("0,0,0", "-25,0,0, 25,0,0");
    for (name, points, area, share_when_tilted) in [
        ("points", dot, disc, 1.0),
        ("pointd", dot, disc, 0.5),
        ("pointb", dot, disc, 1.0),
        ("line", line, ribbon, 1.0),
        ("linef", line, ribbon, 0.5),
        ("linec", line, ribbon, 1.0),
    ] {
        for (tilt, share) in [("0", 1.0), ("PI / 3", share_when_tilted)] {
            let script = format!(
                "dim3() move(100, 100) scale(2) rotateX({tilt}) dotRadius(5) strokeWidth(5) line('{name}', R, {points})"
            );
            let (mut doc, mut view) = canvas(&gpu, &script)?;
            view.settings.samples = 4;
            let ink: f64 =
                picture(&mut view, &mut doc)?.pixels.iter().map(|pixel| f64::from(pixel[0]) / 255.0).sum();
            assert_close!(ink / (area * share), 1.0, 0.03);
            let mode = if points == dot { Component::Point } else { Component::Curve };
            assert!(view.pick(doc.scene()?, IVec2::new(108, 100), mode)?.is_some());
        }
    }
    Ok(())
}

#[test]
fn balls_cut_each_other_where_their_surfaces_meet() -> Result<()> {
    let image = draw(
        &Gpu::headless()?,
        "dim3() dotRadius(30) line('pointb', R, 85,100,0) line('pointb', G, 115,100,0)",
    )?;
    assert_eq!((image.pixel(97, 100), image.pixel(102, 100)), (RED, GREEN));
    Ok(())
}

#[test]
fn a_frag_sees_each_attribute_as_its_object_gave_it_and_all_its_textures() -> Result<()> {
    let script = "move(0, 100)
        square(0, 0, 0, 40, {color = G, frag = 'void main() { outColor = vec4(color, 1); }'})
        square(40, 0, 0, 40, {color = {0, 0, 1, 1}, a = 1, frag = 'void main() { outColor = color * a; }'})
        square(80, 0, 0, 40, {a = {1, 0}, length = 5, frag = '#define POINTS 0\\nvoid main() { outColor = vec4(a, POINTS, length(a)); }'})
        square(120, 0, 0, 40, {frag = 'const int a = 1; void main() { if (p.y > 20.0) discard; outColor = vec4(a, 0, 0, 1); }'})
        square(160, 0, 0, 40, {one_tex = INPUT, two_tex = PARAM0, frag = 'void main() { outColor = texture(one_tex, uv) + texture(two_tex, uv); }'})
        square(0, 50, 0, 40, {my_tex = INPUT})
        local point, sum = {{p = {50, 50}}, {p = {90, 50}}, {p = {50, 90}}}, '0.0'
        for i = 1, 20 do
          sum = sum .. '+ a' .. i
          for place, one in ipairs(point) do one['a' .. i] = (place - 2) * (-1) ^ i + 0.01 end
        end
        poly{point = point, prim = {{type = 'triangles', pref = {1, 2, 3}, frag = 'void main() { outColor = vec4(' .. sum .. ', 0, 0, 1); }'}}}";
    let (mut doc, mut view) = canvas(&Gpu::headless()?, script)?;
    let image = picture(&mut view, &mut doc)?;
    assert_eq!(
        [20, 60, 100, 140, 170, 190].map(|x| image.pixel(x, 110)),
        [GREEN, BLUE, RED, RED, [255, 0, 255, 255], GREEN]
    );
    assert_eq!([0, 39, 55].map(|x| image.pixel(x, 160)), [RED, GREEN, [51, 0, 0, 255]]);
    assert_eq!(
        (image.pixel(140, 130), view.pick(doc.scene()?, IVec2::new(140, 130), Component::Face)?),
        (BLACK, None)
    );
    Ok(())
}

#[test]
fn a_shader_that_changes_every_frame_leaves_nothing_behind() -> Result<()> {
    let gpu = Gpu::headless()?;
    let script = "square(0, 0, 0, 9 + time, {frag = 'void main() { outColor = vec4(' .. time .. ' / 255.0, 0, 0, 1); }'})";
    let (mut doc, mut view) = canvas(&gpu, script)?;
    let mut held = Vec::new();
    for frame in 1..=60 {
        doc.set_time(frame.into());
        assert_eq!(picture(&mut view, &mut doc)?.pixel(1, 1), [frame, 0, 0, 255]);
        held.push((gpu.stats().programs, gpu.stats().objects, doc.cache().stats().entries));
    }
    assert_eq!(held[35], held[59]);
    Ok(())
}

#[test]
fn the_command_line_opens_a_script_on_its_own_canvas() -> Result<()> {
    let script = "background(0.95) square(width - parameter('size', 10), 0, 0, 500, {my_tex = INPUT})";
    let folder = Folder::new()?
        .with("art.LUA", &format!("{HELPERS}{script}"))?
        .with("in.lua", "background(0, 1, 0) poly{point = {{p = {0, 0}}}, prim = {}}")?;
    folder.run("render in.lua -o in.png --size 4x4")?;
    folder.run("render art.LUA -o out.png --size 50x20 --input in.png --set LuaPoly.size=20")?;
    let (_, pixels) = folder.png("out.png")?;
    assert_eq!((pixels[29], pixels[30]), ([242; 3], [0, 255, 0]));

    folder.run("export art.LUA -o art.ron --input in.png --set LuaPoly.size=20")?;
    let folder = folder.with(
        "s.lua",
        "local view = k3d.open('art.ron'):view{width = 50, height = 20} view:render() view:save('lua.png')",
    )?;
    folder.run("run s.lua")?;
    assert_eq!(folder.png("lua.png")?.1, pixels);
    assert_eq!(folder.json("pick art.ron --size 50x20 --at 40,10")?["node"], "art");
    assert_eq!(folder.json("info art.ron")?["area"], 250_000.0);

    let (code, _, errors) = folder.run_with("render art.LUA -o out.png --background 0,0,1", &[])?;
    assert_eq!((code, folder.png("out.png")?.1[0]), (0, [0, 0, 255]));
    assert_mentions!(errors, "warning: node `LuaPoly`: the script uses the texture INPUT");
    Ok(())
}

#[test]
fn a_failure_gives_the_line_of_the_script_or_of_the_frag() -> Result<()> {
    let frag = "square(0, 0, 0, 9, {frag = [[\nvoid main() {\n\n  outColor = vec4(uv, missing, 1);\n}]]})";
    let folder = Folder::new()?
        .with("a.lua", &format!("{HELPERS}{frag}"))?
        .with("b.lua", "print('hello')\nwhile true do end")?;
    assert_mentions!(
        folder.failure("render a.lua -o out.png", 1)?,
        "line 3: ",
        "missing",
        "in `outColor = vec4(uv, missing, 1);`"
    );
    assert_mentions!(
        folder.failure("info b.lua --script-time 0.5", 1)?,
        "hello\n",
        "0.5 seconds, and was stopped at b.lua:2"
    );
    Ok(())
}

#[test]
fn a_script_gives_an_ordinary_mesh() -> Result<()> {
    let (mut doc, mut view) =
        canvas(&Gpu::headless()?, "square(50, 50, 0, 100, {color = R}) line('line', G, 0,9,0, 200,9,0)")?;
    let smooth = doc.add("CatmullClark", props! { input_mesh: doc.find("LuaPoly")?, level: 2 })?;
    doc.set(doc.find("MeshInstance")?, "input_mesh", smooth)?;
    let image = picture(&mut view, &mut doc)?;
    assert_eq!(
        (doc.mesh(smooth)?.faces().len(), image.pixel(100, 100), count(&image, GREEN)),
        (16, RED, 400)
    );
    doc.reset(doc.find("MeshInstance")?, "painter")?;
    assert!(matches!(picture(&mut view, &mut doc)?.pixel(90, 90), [100..=255, 0..50, 0..50, _]));
    Ok(())
}

#[test]
fn the_examples_in_the_manual_draw() -> Result<()> {
    let gpu = Gpu::headless()?;
    let pictures = lua_blocks(include_str!("../../docs/poly.md"))
        .map(|script| draw(&gpu, script))
        .collect::<Result<Vec<_>>>()?;
    assert!(pictures.len() >= 3 && pictures.iter().all(|image| covered(image) > 500));
    Ok(())
}
