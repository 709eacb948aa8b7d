use egui::vec2;

use super::*;

fn command(desk: &mut Desk, lua: &str) {
    desk.key(SHIFT, Key::F4);
    desk.enter(lua);
    desk.key(NONE, Key::Escape);
}

#[test]
fn a_dragged_number_is_one_step_and_angles_are_degrees() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.click("Object Cube");
    let field = desk.find("position y");
    desk.drag_with(PointerButton::Primary, NONE, &[0.0, 10.0, 20.0, 50.0].map(|x| field + vec2(x, 0.0)));
    assert!(desk.get::<DVec3>("Cube", "position")?.y > 0.5);
    desk.key(CTRL, Key::Z);
    assert!(!desk.app().editor().is_modified());
    desk.fill("rotation x", "45");
    assert_close!(desk.get::<DVec3>("Cube", "rotation")?.x, std::f64::consts::FRAC_PI_4);
    Ok(())
}

#[test]
fn looking_at_any_node_type_changes_nothing() -> Result<()> {
    let mut desk = Desk::new(document())?;
    for known in k3d_app::registry().node_types() {
        desk.app().editor().edit(|doc| {
            doc.node_ids().into_iter().try_for_each(|old| doc.remove(old))?;
            doc.add(&known.name, props! { name: "It" })
        });
        desk.harness.run_steps(2);
        let revision = desk.doc().revision();
        desk.click("Node It");
        assert!(
            known.properties.iter().take(4).all(|info| desk.shows(&format!("Property {}", info.name))),
            "{}",
            known.name
        );
        assert_eq!(desk.doc().revision(), revision, "{}", known.name);
    }
    Ok(())
}

#[test]
fn keys_and_expressions_drive_a_value() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.key(SHIFT, Key::F12);
    desk.click("Object Cube");
    desk.click("Key position");
    let scrub = |desk: &mut Desk, seconds: f32| {
        let ruler = desk.harness.get_by_label("Time ruler").rect();
        let start = desk.find("Key at 0").x;
        desk.click_at(
            NONE,
            egui::pos2(start + (ruler.right() - 12.0 - start) * seconds / 10.0, ruler.bottom() - 5.0),
        );
    };
    scrub(&mut desk, 4.0);
    desk.fill("position x", "6");
    scrub(&mut desk, 2.0);
    assert_close!(desk.instance("Cube")?.matrix.translation.x, 3.0);

    desk.click("Property scale");
    desk.click("Drive by an expression");
    let field = desk.find("Property scale") + vec2(150.0, 0.0);
    desk.click_at(NONE, field);
    desk.key(CTRL, Key::A);
    desk.enter("{1, 1, 5 * time}");
    assert_close!(desk.instance("Cube")?.matrix.matrix3.z_axis.z, 10.0);
    Ok(())
}

#[test]
fn the_failing_line_of_a_script_and_of_a_shader_is_marked() -> Result<()> {
    let mut doc = cube()?;
    let fragment = "out vec4 color;\nvoid main() {\n    color = nonsense;\n}";
    let shader = doc.add("ShaderPainter", props! { fragment: fragment })?;
    doc.set(doc.find("Cube")?, "painter", shader)?;
    doc.add("LuaPoly", props! { script: "local size = parameter('size', 2)\nlocal broken = size .. {}" })?;
    let mut desk = Desk::new(doc)?;
    desk.click("Node ShaderPainter");
    assert!(desk.shows("Failing line 3"));
    desk.click("Node LuaPoly");
    assert!(desk.shows("Failing line 2") && desk.shows("Property size"));
    Ok(())
}

#[test]
fn a_console_command_is_one_step_and_one_that_fails_changes_nothing() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    desk.click("Object Cube");
    command(
        &mut desk,
        "n = 3 for i = 1, n do doc:add('MeshInstance', {input_mesh = selected[1].input_mesh}) end",
    );
    command(&mut desk, "n * 14, #doc:nodes()");
    assert!(desk.shows("42\t5"));
    command(&mut desk, "doc:add('PolyTorus') error('on purpose')");
    assert!(desk.shows("console:1: on purpose") && desk.doc().node_ids().len() == 5);
    desk.key(CTRL, Key::Z);
    assert_eq!(desk.doc().node_ids().len(), 2);
    Ok(())
}

#[test]
fn endless_work_leaves_the_interface_live_and_can_be_cancelled() -> Result<()> {
    let mut desk = Desk::new(cube()?)?;
    let cancel = |desk: &mut Desk| {
        desk.wait_until(|desk| desk.harness.query_by_label("Cancel").is_some());
        desk.click("Cancel");
    };
    desk.app().editor().edit(|doc| {
        let stuck = doc
            .add("LuaModifier", props! { input_mesh: doc.find("PolyCube")?, script: "while true do end" })?;
        doc.set(doc.find("Cube")?, "input_mesh", stuck)
    });
    cancel(&mut desk);
    let stuck = desk.id("LuaModifier");
    assert!(desk.shows("the picture is out of date") && desk.doc()[stuck].error().is_none());
    desk.key(CTRL, Key::Z);
    assert_close!(desk.volume("Cube")?, 8.0);

    desk.key(SHIFT, Key::F4);
    desk.send(NONE, [Event::Text("while true do pcall(function() for i = 1, 10 do end end) end".into())]);
    desk.harness.key_press(Key::Enter);
    cancel(&mut desk);
    assert!(desk.shows("ancelled"));
    Ok(())
}

#[test]
fn one_click_switches_edges_off_for_ten_thousand_instances() -> Result<()> {
    let mut doc = cube()?;
    let source = doc.find("PolyCube")?;
    for number in 0..10_000 {
        doc.add(
            "MeshInstance",
            props! { input_mesh: source, position: [3 * (number % 100), 3 * (number / 100), 4] },
        )?;
    }
    let mut desk = Desk::new(doc)?;
    assert!(desk.harness.query_all_by_label_contains("Object ").count() < 30);
    desk.click("Wires");
    assert_eq!(desk.get::<Vec<bool>>("MultiPainter", "enabled")?, [true, false]);
    let look = desk.id("MultiPainter");
    assert_eq!(desk.doc().dependants(look)?.count(), 10_001);
    desk.click("Show MeshInstance2");
    assert_eq!(desk.app().editor().scene().batches().map(|batch| batch.count()).sum::<usize>(), 10_000);
    Ok(())
}

#[test]
fn the_spreadsheet_sorts_out_an_outlier_and_is_linked_to_the_selection() -> Result<()> {
    let mut doc = document();
    let grid = doc.add("PolyGrid", props! { rows: 40, columns: 40 })?;
    let dented =
        doc.add("TweakPoints", props! { input_mesh: grid, points: [700], offsets: [DVec3::Z * 0.1] })?;
    doc.add("MeshInstance", props! { name: "Cube", input_mesh: dented })?;
    let mut desk = Desk::new(doc)?;
    desk.click("Object Cube");
    desk.run_command("curvature");
    desk.run_command("attribute painter");
    desk.key(SHIFT, Key::F6);
    desk.click("Sort by curvature");
    desk.click("Row 700");
    assert_eq!(desk.picked(), [700]);

    desk.key(NONE, Key::Escape);
    let outlier = desk.instance("Cube")?.mesh.points()[700];
    desk.click_point(NONE, outlier);
    assert!(desk.shows("point 700 at") && desk.shows("curvature = "), "{}", desk.app().title());
    Ok(())
}

#[test]
fn the_manual_of_keys_is_generated_from_the_menus() -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/keys.md");
    let page = std::fs::read_to_string(&path)?;
    let fresh =
        page.split("| menu |").next().unwrap_or_default().to_owned() + &k3d_desktop::keys_as_markdown();
    if std::env::var_os("K3D_WRITE_GENERATED").is_some() {
        return Ok(std::fs::write(path, fresh)?);
    }
    assert!(page == fresh, "docs/keys.md is out of date; run `make generated`");
    Ok(())
}
