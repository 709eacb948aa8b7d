//! `SpritePainter`.

use k3d_core::glam::uvec2;
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use k3d_core::{Camera, props};

use crate::support::*;

fn plain() -> Image {
    Image { size: uvec2(1, 1), pixels: [[255; 4]].into() }
}

#[test]
fn the_picture_at_1440p_is_the_one_at_720p_scaled() -> Result<()> {
    let (mut doc, mut view) = (document(), view(Camera::default())?);
    let (cloud, sprites) =
        (doc.add("Particles", props! { count: 300, region: "ball" })?, doc.add("SpritePainter", props! {})?);
    show(&mut doc, cloud, sprites)?;
    view.settings.size = uvec2(1280, 720);
    let small = picture(&mut view, &mut doc)?;
    view.settings.size *= 2;
    let large = picture(&mut view, &mut doc)?;

    let mean = |x: u32, y: u32| {
        [0, 1, 2, 3].map(|part| {
            ((0..4).map(|at| u32::from(large.pixel(2 * x + at % 2, 2 * y + at / 2)[part])).sum::<u32>() / 4)
                as u8
        })
    };
    let scaled = Image {
        size: small.size,
        pixels: (0..1280 * 720).map(|place| mean(place % 1280, place / 1280)).collect(),
    };
    assert!(covered(&small) > 40_000);
    assert!(differing(&small, &scaled, 12) < covered(&small) / 100);
    Ok(())
}

#[test]
fn a_sprite_has_no_greatest_size_and_shows_with_its_centre_out_of_view() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let sprites = doc.add("SpritePainter", props! { image: plain(), size: 500 })?;
    let mesh =
        Mesh::new([dvec3(-1004.0, 0.0, 0.0)]).with_attribute(Domain::Point, "size", Attribute::new([4.0]));
    show(&mut doc, mesh, sprites)?;
    assert_eq!(covered(&picture(&mut view, &mut doc)?), 60 * 200);
    assert_eq!(
        view.pick(doc.scene()?, [30, 20].into(), Component::Point)?.and_then(|hit| hit.index),
        Some(0)
    );
    Ok(())
}

#[test]
fn added_sprites_ignore_depth_and_blended_ones_go_from_the_back() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let sprites = doc.add("SpritePainter", props! { image: plain(), size: 4 })?;
    let colors = [Color::rgb(1.0, 0.0, 0.0).with_alpha(0.8), Color::rgb(0.0, 1.0, 0.0)];
    show(
        &mut doc,
        Mesh::new([DVec3::Z, DVec3::ZERO]).with_attribute(
            Domain::Point,
            names::COLOR,
            Attribute::new(colors),
        ),
        sprites,
    )?;
    for (blend, expected) in [("additive", [204, 255, 0, 255]), ("alpha", [204, 51, 0, 255])] {
        doc.set(sprites, "blend", blend)?;
        assert_eq!(picture(&mut view, &mut doc)?.pixel(100, 100), expected);
    }
    Ok(())
}
