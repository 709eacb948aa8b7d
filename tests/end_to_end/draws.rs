//! What the draw list offers to painters that others write.

use k3d_core::glam::{Vec2, uvec2};
use k3d_core::paint::{Image, Phase};
use k3d_core::prelude::*;
use k3d_core::{Document, props};
use k3d_gl::Gpu;

use crate::support::*;

/// Paints and picks with the triangles of a mesh, as a closure dresses them.
struct Custom<F>(F);

impl<F: Fn(Draw) -> Draw> Custom<F> {
    fn draw(&self, mesh: &Mesh, cache: &Cache) -> Draw {
        self.0(Draw::triangles(mesh.points().clone()).indexed(cache.triangles(mesh)))
    }
}

impl<F: Fn(Draw) -> Draw + Send + Sync> ImeshPainter for Custom<F> {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        state.draw(self.draw(mesh, state.cache()))
    }

    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        selection: &PainterSelectionState,
    ) -> Result<()> {
        state.select(self.draw(mesh, state.cache()), Component::Face, selection)
    }
}

fn add(
    doc: &mut Document,
    position: [i32; 3],
    dress: impl Fn(Draw) -> Draw + Send + Sync + 'static,
) -> Result<k3d_core::NodeId> {
    doc.add(
        "MeshInstance",
        props! { input_mesh: square(5.0), position: position, painter: Painter::new(Custom(dress)) },
    )
}

#[test]
fn phases_blend_as_they_say_and_unlit_colours_arrive_as_given() -> Result<()> {
    let mut view = view(plan())?;
    let half_blue = Color::rgb(0.0, 0.0, 1.0).with_alpha(0.6);
    for (phase, z, expected) in [
        (Phase::Ordered, 0, [97, 0, 153]),
        (Phase::Ordered, -1, [242, 0, 0]),
        (Phase::Opaque, 1, [97, 0, 153]),
        (Phase::Additive, 1, [242, 0, 153]),
        (Phase::Additive, -1, [242, 0, 0]),
        (Phase::Overlay, -1, [97, 0, 153]),
    ] {
        let mut doc = document();
        add(&mut doc, [0, 0, z], move |draw| draw.color(half_blue).phase(phase))?;
        add(&mut doc, [0, 0, 0], |draw| draw.color(Color::rgb(0.95, 0.0, 0.0)))?;
        let pixel = picture(&mut view, &mut doc)?.pixel(90, 100);
        assert!(
            pixel.iter().zip(expected).all(|(part, expected)| part.abs_diff(expected) <= 1),
            "{phase:?} at {z}: {pixel:?}"
        );
    }
    Ok(())
}

#[test]
fn translucent_instances_go_from_back_to_front() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let (mesh, painter) = (square(5.0), Painter::new(Custom(Draw::instance_color)));
    for (z, color) in [(1, [0.0, 1.0, 0.0, 0.5]), (2, [1.0, 0.0, 0.0, 0.5]), (0, [0.0, 0.0, 1.0, 0.5])] {
        doc.add(
            "MeshInstance",
            props! { input_mesh: mesh.clone(), painter: painter.clone(), position: [0, 0, z], color: color },
        )?;
    }
    let [r, g, b, _] = picture(&mut view, &mut doc)?.pixel(90, 100);
    assert!(
        [(r, 128), (g, 64), (b, 32)].iter().all(|(part, expected)| part.abs_diff(*expected) <= 1),
        "{r} {g} {b}"
    );
    Ok(())
}

#[test]
fn a_shader_reads_attributes_and_images_by_name() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let quadrants = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]];
    let image =
        Image { size: uvec2(8, 8), pixels: (0..64).map(|at| quadrants[at / 32 * 2 + at % 8 / 4]).collect() };
    let uv = Array::from([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    add(&mut doc, [0; 3], move |draw| {
        draw.shade("color = texture(map, uv);").input("uv", uv.clone()).input("map", image.clone())
    })?;
    let image = picture(&mut view, &mut doc)?;
    assert_eq!([(75, 75), (125, 75), (75, 125), (125, 125)].map(|(x, y)| image.pixel(x, y)), quadrants);
    Ok(())
}

#[test]
fn what_a_shader_moves_into_view_is_drawn_and_picked_there() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let node = add(&mut doc, [100, 0, 0], |draw| {
        draw.displace("displacement = shift;").input("shift", Vec3::new(-97.0, 0.0, 2.0))
    })?;
    assert_eq!(covered(&picture(&mut view, &mut doc)?), 100 * 100);
    let hit = view.pick(doc.scene()?, [170, 100].into(), Component::Node)?.context("a hit")?;
    assert_eq!(hit.node, node);
    assert_close!(hit.position, dvec3(7.05, -0.05, 2.0), 1e-3);
    Ok(())
}

#[test]
fn a_broken_painter_is_reported_and_the_rest_still_draws() -> Result<()> {
    let mut view = view(plan())?;
    type Fault = fn(Draw) -> Draw;
    let faults: [(Fault, &str); 5] = [
        (|draw| draw.indexed([0, 1, 4].into()), "uses vertex 4, and has only 4"),
        (|draw| draw.lit([Vec3::Z].into()), "4 vertices, and an array of 1"),
        (|draw| draw.input("a; }", 1.0), "not a name that GLSL allows"),
        (|draw| draw.shade("color.r = 1.0;\ncolor = nothing;"), "does not compile: line 2"),
        (|_| panic!("as asked"), "panicked: as asked"),
    ];
    for (fault, cause) in faults {
        let mut doc = document();
        add(&mut doc, [-5, 0, 0], fault)?;
        add(&mut doc, [5, 0, 0], |draw| draw)?;
        view.render(doc.scene()?)?;
        assert_mentions!(&view.errors()[0].cause, cause);
        assert_eq!(covered(&view.image()?), 100 * 100);
    }
    Ok(())
}

#[test]
fn shader_text_that_keeps_changing_does_not_pile_up_programs() -> Result<()> {
    let (mut doc, gpu, frames) = (document(), Gpu::headless()?, std::sync::atomic::AtomicU32::new(0));
    add(&mut doc, [0; 3], move |draw| {
        draw.shade(&format!("// {}", frames.fetch_add(1, std::sync::atomic::Ordering::Relaxed)))
    })?;
    let mut view = view_on(&gpu, plan());
    (0..40).try_for_each(|_| view.render(doc.scene()?).map(drop))?;
    assert_eq!(gpu.stats().programs, 24 + 1);
    Ok(())
}

/// Gives the instances on the left to one child, and the others to another.
struct Sides([Painter; 2]);

impl ImeshPainter for Sides {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        assert_eq!(state.visible().iter().map(|run| run.placements().len()).sum::<usize>(), 2);
        state.part(|one| one.matrix.translation.x < 0.0, |state| self.0[0].paint_mesh(mesh, state))?;
        state.part(|one| one.matrix.translation.x >= 0.0, |state| self.0[1].paint_mesh(mesh, state))
    }

    fn select_mesh(&self, _: &Mesh, _: &mut PainterRenderState, _: &PainterSelectionState) -> Result<()> {
        Ok(())
    }
}

#[test]
fn a_collection_can_share_out_its_batch() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let children = [Color::rgb(1.0, 0.0, 0.0), Color::WHITE]
        .map(|color| Painter::new(Custom(move |draw: Draw| draw.color(color))));
    let copies = Array::from([-5.0, 500.0, 5.0].map(|x| DAffine3::from_translation(x * DVec3::X)));
    doc.add(
        "MeshInstance",
        props! { input_mesh: square(2.0), matrices: copies, painter: Painter::new(Sides(children)) },
    )?;
    let image = picture(&mut view, &mut doc)?;
    assert_eq!([image.pixel(50, 100), image.pixel(150, 100)], [[255, 0, 0, 255], [255; 4]]);
    Ok(())
}
