//! Collections of painters.

use k3d_core::prelude::*;
use k3d_core::{Camera, Document, NodeId, Value, props};

use crate::support::*;

/// Faces up close, and one dot beyond 50 units.
fn two_levels(doc: &mut Document) -> Result<NodeId> {
    let levels = [doc.add("FacePainter", props! {})?, doc.add("PointProxyPainter", props! {})?];
    doc.add("LodPainter", props! { painters: Value::list(levels), distances: [50.0] })
}

fn from_above(height: f64) -> Camera {
    Camera { eye: height * DVec3::Z, up: DVec3::Y, ..Camera::default() }
}

#[test]
fn a_level_holds_near_its_threshold_and_a_pick_hits_the_one_on_screen() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let lod = two_levels(&mut doc)?;
    show(&mut doc, square(10.0), lod)?;
    let walk = [
        (40.0, true),
        (49.5, true),
        (50.5, true),
        (49.5, true),
        (51.0, true),
        (60.0, false),
        (50.5, false),
        (49.0, false),
        (45.0, true),
    ];
    for (height, is_fine) in walk {
        view.settings.camera = from_above(height);
        assert_eq!(covered(&picture(&mut view, &mut doc)?) > 100, is_fine, "at {height}");
        assert_eq!(
            view.pick(doc.scene()?, [125, 100].into(), Component::Face)?.is_some(),
            is_fine,
            "at {height}"
        );
        assert!(view.pick(doc.scene()?, [100, 100].into(), Component::Node)?.is_some());
    }
    Ok(())
}

#[test]
fn size_on_screen_counts_scale_and_the_last_threshold_hides() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let lod = two_levels(&mut doc)?;
    doc.reset(lod, "distances")?;
    doc.set(lod, "pixels", [40.0, 10.0])?;
    let instance = show(&mut doc, square(1.0), lod)?;
    // The diagonal is 28 pixels at a scale of 1.
    for (scale, pixels) in [(2.0, 1600..=1600), (1.0, 4..=16), (0.25, 0..=0)] {
        doc.set(instance, "scale", [scale; 3])?;
        assert!(pixels.contains(&covered(&picture(&mut view, &mut doc)?)), "at {scale}");
    }
    Ok(())
}

#[test]
fn a_budget_cheapens_only_a_view_that_moves() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let lod = two_levels(&mut doc)?;
    doc.set(lod, "budget", 0.0)?;
    show(&mut doc, square(1.0), lod)?;
    for (interactive, triangles) in [(true, 2), (true, 0), (true, 0), (false, 2), (true, 0)] {
        view.settings.interactive = interactive;
        assert_eq!(view.render(doc.scene()?)?.triangles, triangles);
    }
    Ok(())
}

#[test]
fn a_hundred_thousand_instances_go_in_batches() -> Result<()> {
    let (mut doc, mut view) = (document(), view(Camera { fov: 2.6, ..from_above(45.0) })?);
    let lod = two_levels(&mut doc)?;
    let places = Vec::from_iter(
        (0..100_000).map(|at| dvec3(f64::from(at % 400) - 199.7, f64::from(at / 400) - 124.6, 0.0)),
    );
    let instance = show(&mut doc, square(0.4), lod)?;
    doc.set(instance, "matrices", Array::from_iter(places.iter().copied().map(DAffine3::from_translation)))?;

    let stats = view.render(doc.scene()?)?;

    assert_eq!(
        stats.triangles,
        2 * places.iter().filter(|place| place.distance(45.0 * DVec3::Z) <= 50.0).count()
    );
    // There are 391 chunks. Those that the threshold or the picture's edge runs through take several calls.
    assert!(stats.draw_calls < 3 * 391, "{stats:?}");
    Ok(())
}

#[test]
fn a_switch_acts_on_every_instance() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let children =
        [doc.add("FacePainter", props! {})?, doc.add("PointPainter", props! { size: 2, round: false })?];
    let multi = doc.add("MultiPainter", props! { painters: Value::list(children) })?;
    for x in [-4, 4] {
        doc.add("MeshInstance", props! { input_mesh: square(1.0), painter: multi, position: [x, 0, 0] })?;
    }
    for (enabled, pixels) in [(vec![true, false], 2 * 400), (vec![false], 2 * 4 * 4), (vec![false, false], 0)]
    {
        doc.set(multi, "enabled", enabled)?;
        assert_eq!(covered(&picture(&mut view, &mut doc)?), pixels);
    }
    Ok(())
}
