use egui::{pos2, vec2};

use super::*;

/// Ten by ten unit faces about the origin, seen from above.
fn sheet() -> Result<Desk> {
    let mut doc = document();
    let grid = doc.add("PolyGrid", props! { rows: 10, columns: 10, width: 10, height: 10 })?;
    doc.add("MeshInstance", props! { name: "Cube", input_mesh: grid })?;
    let mut desk = Desk::new(doc)?;
    desk.key(ALT, Key::Num7);
    desk.key(NONE, Key::B);
    Ok(desk)
}

#[test]
fn clicks_are_right_at_every_scale_and_in_every_viewport() -> Result<()> {
    for scale in [1.0, 1.5, 2.0] {
        let mut desk = Desk::scaled(cube()?, scale)?;
        desk.key(CTRL | ALT, Key::Q);
        desk.key(NONE, Key::Num3);
        for viewport in [0, 1] {
            // Two points that are a few pixels from the edge between the top and the front.
            for (point, face) in [(dvec3(0.3, -0.93, 1.0), 4), (dvec3(0.3, -1.0, 0.97), 2)] {
                let place = desk.app().place_of(viewport, point).context("it shows")?;
                desk.click_at(NONE, place);
                assert_eq!(desk.picked(), [face], "scale {scale}, viewport {viewport}");
            }
        }
    }
    Ok(())
}

#[test]
fn boxes_and_lassos_add_subtract_and_go_through() -> Result<()> {
    let mut desk = sheet()?;
    desk.key(NONE, Key::Num1);
    let path = |desk: &mut Desk, corners: &[[f64; 2]]| {
        Vec::from_iter(corners.iter().map(|&[x, y]| desk.place([x, y, 0.0])))
    };
    let steps = [
        (NONE, [[-2.5, -2.5], [2.5, 2.5]], 25),
        (CTRL, [[-0.5, -3.5], [0.5, 3.5]], 20),
        (SHIFT, [[2.5, -0.5], [4.5, 0.5]], 22),
    ];
    for (modifiers, corners, count) in steps {
        let path = path(&mut desk, &corners);
        desk.drag_with(PointerButton::Primary, modifiers, &path);
        assert_eq!(desk.picked().len(), count);
    }
    // The points with x and y from 0 on whose sum is at most 3.
    desk.key(NONE, Key::W);
    let triangle = path(&mut desk, &[[-0.5, -0.5], [4.0, -0.5], [-0.5, 4.0]]);
    for _ in ["what shows", "through"] {
        desk.drag_with(PointerButton::Primary, NONE, &triangle);
        assert_eq!(desk.picked().len(), 10);
        desk.key(ALT, Key::Z);
    }

    let mut desk = Desk::new(cube()?)?;
    desk.key(NONE, Key::Num1);
    let centre = desk.place(DVec3::ZERO);
    for count in [7, 8] {
        desk.drag(centre - vec2(300.0, 230.0), centre + vec2(300.0, 230.0));
        assert_eq!(desk.picked().len(), count);
        desk.key(ALT, Key::Z);
    }
    Ok(())
}

#[test]
fn loops_rings_growing_linking_and_changes_of_mode() -> Result<()> {
    let mut desk = sheet()?;
    desk.key(NONE, Key::Num2);
    desk.click_point(ALT, [0.5, 1.0, 0.0]);
    assert_eq!(desk.picked().len(), 10);
    desk.click_point(CTRL | ALT, [0.5, 1.0, 0.0]);
    assert_eq!(desk.picked().len(), 11);
    desk.key(NONE, Key::Num3);
    desk.click_point(ALT, [0.5, 1.0, 0.0]);
    assert_eq!(desk.picked().len(), 10);
    desk.key(CTRL, Key::I);
    assert_eq!(desk.picked().len(), 90);

    desk.click_point(NONE, [0.5, 0.5, 0.0]);
    desk.key(NONE, Key::Num1);
    assert_eq!(desk.picked().len(), 4);
    desk.key(CTRL, Key::Plus);
    assert!((12..=16).contains(&desk.picked().len()));
    desk.key(CTRL, Key::L);
    assert_eq!(desk.picked().len(), 121);
    Ok(())
}

#[test]
fn the_point_under_the_cursor_holds_still_in_an_orbit_and_a_zoom_at_any_size() -> Result<()> {
    for size in [1e-3, 1.0, 5e3] {
        let mut doc = cube()?;
        doc.set(doc.find("Cube")?, "scale", DVec3::splat(size))?;
        let (mut desk, point, other) = (Desk::new(doc)?, dvec3(0.5, -0.5, 1.0) * size, DVec3::splat(-size));
        let (place, other_place) = (desk.place(point), desk.place(other));
        desk.drag_with(
            PointerButton::Middle,
            NONE,
            &[place, place + vec2(30.0, 5.0), place + vec2(60.0, 10.0)],
        );
        desk.hover(place);
        let wheel = Event::MouseWheel {
            unit: egui::MouseWheelUnit::Line,
            delta: vec2(0.0, 4.0),
            phase: egui::TouchPhase::Move,
            modifiers: NONE,
        };
        desk.send(NONE, [wheel]);
        assert!(desk.place(point).distance(place) < 1.5 && desk.place(other).distance(other_place) > 30.0);
        desk.key(NONE, Key::Num3);
        desk.click_at(NONE, place);
        assert_eq!(desk.picked(), [4]);
    }
    Ok(())
}

#[test]
fn the_ruler_snaps_to_points() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.click("Measure");
    let (from, to) = (desk.place([-1.0, -1.0, 1.0]), desk.place([1.0, -1.0, -1.0]));
    desk.drag(from + vec2(2.0, 1.0), pos2(to.x - 1.0, to.y - 2.0));
    assert!(desk.shows("Distance 2.828427   (2, 0, 2)"), "{}", desk.app().title());
    Ok(())
}
