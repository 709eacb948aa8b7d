use egui::vec2;

use super::*;

fn wire_middle(desk: &Desk, from: &str, to: &str) -> Pos2 {
    desk.find(from).lerp(desk.find(to), 0.5)
}

#[test]
fn nodes_are_added_on_a_wire_bypassed_and_deleted_without_breaking_the_chain() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.hover(wire_middle(&desk, "PolyCube.output_mesh", "Cube.input_mesh"));
    desk.key(SHIFT, Key::A);
    desk.enter("catmul clark");
    assert_eq!(desk.chain(), ["PolyCube", "CatmullClark"]);
    for faces in [24, 6, 24] {
        assert_eq!(desk.instance("Cube")?.mesh.faces().len(), faces);
        desk.key(NONE, Key::M);
    }
    desk.key(NONE, Key::Delete);
    assert_eq!(desk.chain(), ["PolyCube"]);
    Ok(())
}

#[test]
fn wires_are_dragged_pulled_off_and_refused_in_a_cycle() -> Result<()> {
    let mut doc = cube()?;
    doc.add("TwistPoints", props! {})?;
    doc.add("Time", props! {})?;
    let mut desk = Desk::new(doc)?;
    desk.drag(desk.find("Node TwistPoints"), wire_middle(&desk, "PolyCube.output_mesh", "Cube.input_mesh"));
    assert_eq!(desk.chain(), ["PolyCube", "TwistPoints"]);

    desk.drag(desk.find("TwistPoints.output_mesh"), desk.find("TwistPoints.input_mesh"));
    assert!(desk.shows("may not form a cycle"));
    desk.drag(desk.find("Time.output"), desk.find("Node TwistPoints"));
    desk.click_at(
        NONE,
        desk.harness.get_by_role_and_label(egui::accesskit::Role::Button, "angle").rect().center(),
    );
    assert!(desk.text()?.contains(r#""angle": (node: "Time")"#));

    desk.drag(desk.find("Cube.input_mesh"), desk.find("Cube.input_mesh") + vec2(260.0, 0.0));
    assert!(desk.chain().is_empty());
    desk.drag(desk.find("PolyCube.output_mesh"), desk.find("Cube.input_mesh"));
    assert_eq!(desk.chain(), ["PolyCube"]);
    Ok(())
}

#[test]
fn nodes_are_moved_tidied_and_pasted() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    let (start, before) = (desk.find("Node PolyCube"), desk.text()?);
    desk.drag(start, start + vec2(-120.0, 60.0));
    assert!(desk.find("Node PolyCube").distance(start + vec2(-120.0, 60.0)) < 1.5);
    desk.key(SHIFT, Key::T);
    assert_eq!((desk.find("Node PolyCube"), desk.text()?), (start, before.clone()));

    desk.send(NONE, [Event::Paste(before)]);
    assert!(desk.text()?.contains(r#""input_mesh": (node: "PolyCube2")"#));
    desk.send(NONE, [Event::Paste("milk, eggs".into())]);
    assert!(desk.shows("cannot paste") && desk.doc().node_ids().len() == 4);
    Ok(())
}

#[test]
fn of_a_thousand_nodes_only_those_in_view_are_widgets() -> Result<()> {
    let mut doc = cube()?;
    let first = doc.find("PolyCube")?;
    let last = (0..1000)
        .try_fold(first, |input, _| doc.add("TranslatePoints", props! { input_mesh: input, x: 0.001 }))?;
    doc.set(doc.find("Cube")?, "input_mesh", last)?;
    let mut desk = Desk::new(doc)?;
    assert!(desk.harness.query_all_by_label_contains("Node Translate").count() < 20);
    desk.click("Node TranslatePoints999");
    desk.fill("x", "1.001");
    assert_close!(desk.app().editor().scene().bounds().centre().x, 2.0);
    Ok(())
}
