use std::f64::consts::FRAC_PI_2;

use egui::vec2;

use super::*;

fn on_top_face() -> Result<Desk> {
    let mut desk = Desk::new(cube()?)?;
    desk.key(NONE, Key::Num3);
    desk.click_point(NONE, [0.5, 0.5, 1.0]);
    Ok(desk)
}

#[test]
fn each_tool_inserts_one_node_as_one_step_and_the_history_stays_editable() -> Result<()> {
    let mut desk = on_top_face()?;
    let before = desk.text()?;
    desk.key(NONE, Key::I);
    desk.enter("0.5");
    desk.key(NONE, Key::E);
    desk.enter("3");
    assert_eq!(desk.chain(), ["PolyCube", "InsetFaces", "ExtrudeFaces"]);
    assert_close!(desk.volume("Cube")?, 8.0 + 3.0);

    desk.click("Node InsetFaces");
    desk.fill("thickness", "0.75");
    assert_close!(desk.volume("Cube")?, 8.0 + 0.25 * 3.0);
    desk.click("Node PolyCube");
    desk.fill("rows", "2");
    desk.click("Node InsetFaces");
    assert!(desk.shows("other faces than when its components were chosen"));

    (0..4).for_each(|_| desk.key(CTRL, Key::Z));
    assert_eq!(desk.text()?, before);
    Ok(())
}

#[test]
fn a_tool_follows_the_mouse_and_escape_leaves_no_trace() -> Result<()> {
    let mut desk = on_top_face()?;
    let (before, from, to) = (desk.text()?, desk.place([0.0, 0.0, 1.0]), desk.place([0.0, 0.0, 1.4]));
    for key in [Key::E, Key::I, Key::D, Key::G, Key::R, Key::S] {
        desk.hover(from + vec2(60.0, 0.0));
        desk.key(NONE, key);
        desk.hover(to + vec2(100.0, 0.0));
        assert_ne!(desk.text()?, before, "{key:?}");
        desk.key(NONE, Key::Escape);
        assert_eq!(desk.text()?, before, "{key:?}");
        assert_eq!((desk.app().editor().is_modified(), desk.picked()), (false, vec![4]), "{key:?}");
    }
    desk.hover(from);
    desk.key(NONE, Key::E);
    desk.click_at(NONE, to);
    assert_close!(desk.volume("Cube")?, 8.0 + 4.0 * 0.4, 0.01);
    Ok(())
}

#[test]
fn a_bevel_and_a_loop_cut_act_on_the_selected_edge() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.key(NONE, Key::Num2);
    desk.click_point(NONE, [0.3, -1.0, 1.0]);
    desk.key(CTRL, Key::B);
    desk.enter("0.5");
    assert_close!(desk.volume("Cube")?, 8.0 - 2.0 * 0.125);
    desk.key(CTRL, Key::Z);
    desk.click_point(NONE, [0.3, -1.0, 1.0]);
    desk.key(CTRL, Key::R);
    desk.key(NONE, Key::Enter);
    assert_eq!(desk.instance("Cube")?.mesh.faces().len(), 10);
    Ok(())
}

#[test]
fn drags_of_components_edit_one_tweak_in_the_world_s_axes() -> Result<()> {
    let mut doc = cube()?;
    let id = doc.find("Cube")?;
    doc.set(id, "rotation", dvec3(FRAC_PI_2, 0.0, 0.0))?;
    doc.set(id, "scale", dvec3(1.0, -2.0, 1.0))?;
    let mut desk = Desk::new(doc)?;
    desk.key(NONE, Key::Num3);
    desk.click_point(NONE, [0.5, 0.5, 2.0]);
    let (middle, above) = (desk.place([0.0, 0.0, 2.0]), desk.place([0.0, 0.0, 2.1]));
    let handle = middle + 50.0 * (above - middle).normalized();
    desk.drag_with(
        PointerButton::Primary,
        NONE,
        &[handle, handle + vec2(9.0, 20.0), handle + vec2(0.0, 40.0)],
    );
    let lowered = desk.app().editor().scene().bounds().max;
    assert!(lowered.z < 1.8 && lowered.truncate().abs_diff_eq(DVec2::ONE, 1e-9), "{lowered}");

    desk.key(NONE, Key::G);
    desk.key(NONE, Key::Z);
    desk.enter("1.5");
    assert_close!(desk.app().editor().scene().bounds().max, lowered + 1.5 * DVec3::Z);
    assert_eq!(desk.chain(), ["PolyCube", "TweakPoints"]);
    (0..2).for_each(|_| desk.key(CTRL, Key::Z));
    assert_eq!(desk.chain(), ["PolyCube"]);
    Ok(())
}

#[test]
fn objects_turn_scale_snap_and_keep_their_place_under_a_new_parent() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.click_point(NONE, [0.5, 0.5, 1.0]);
    desk.key(SHIFT, Key::D);
    desk.enter("3,0,1");
    for (key, axis, typed) in [(Key::R, Key::Z, "90"), (Key::S, Key::X, "2")] {
        desk.key(NONE, key);
        desk.key(NONE, axis);
        desk.enter(typed);
    }
    let expected = DAffine3::from_scale_rotation_translation(
        dvec3(1.0, 2.0, 1.0),
        DQuat::from_rotation_z(FRAC_PI_2),
        dvec3(3.0, 0.0, 1.0),
    );
    assert!(desk.instance("Cube2")?.matrix.abs_diff_eq(expected, 1e-9));

    desk.click("Object Cube");
    desk.fill("rotation z", "30");
    let before = desk.instance("Cube")?.matrix;
    desk.drag(desk.find("Object Cube"), desk.find("Object Cube2"));
    assert!(desk.text()?.contains(r#""parent": (node: "Cube2")"#));
    assert!(desk.instance("Cube")?.matrix.abs_diff_eq(before, 1e-9));

    desk.click("Object Cube2");
    desk.click("Snap");
    let start = desk.place([0.5, 0.5, 1.0]);
    desk.hover(start);
    desk.key(NONE, Key::G);
    desk.click_at(NONE, start + vec2(77.0, 31.0));
    let tenths = 10.0 * desk.get::<DVec3>("Cube2", "position")?;
    assert!(tenths.abs_diff_eq(tenths.round(), 1e-9) && tenths.x > 31.0, "{tenths}");
    Ok(())
}

#[test]
fn a_boolean_takes_the_other_object_where_it_stands() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.click_point(NONE, [0.5, 0.5, 1.0]);
    desk.key(SHIFT, Key::D);
    desk.enter("1,1,1");
    desk.click_at(CTRL, desk.find("Object Cube"));
    desk.run_command("boolean");
    assert_close!(desk.volume("Cube")?, 15.0);
    desk.click("Object Cube2");
    desk.fill("position z", "0.5");
    assert_close!(desk.volume("Cube")?, 14.5);
    Ok(())
}

#[test]
fn deleting_takes_faces_or_an_object_with_what_only_it_used() -> Result<()> {
    let mut desk = on_top_face()?;
    desk.key(NONE, Key::X);
    assert_eq!(desk.instance("Cube")?.mesh.faces().len(), 5);
    desk.key(NONE, Key::Tab);
    desk.key(NONE, Key::X);
    assert!(desk.doc().node_ids().is_empty());
    Ok(())
}
