//! `k3d run`.

use k3d_core::prelude::*;

use crate::cli::Folder;
use crate::support::{assert_mentions, lua_blocks};

fn run(script: &str) -> Result<String> {
    Folder::new()?.with("s.lua", script)?.run("run s.lua first --second")
}

#[test]
fn the_examples_in_the_manual_run() -> Result<()> {
    for page in [
        include_str!("../../docs/lua.md"),
        include_str!("../../docs/animation.md"),
        include_str!("../../docs/shaders.md"),
    ] {
        let outputs = lua_blocks(page).map(run).collect::<Result<Vec<_>>>()?;
        assert!(!outputs.is_empty() && outputs.concat().is_empty());
    }
    Ok(())
}

#[test]
fn a_script_gets_its_arguments_however_it_was_saved() -> Result<()> {
    let output =
        run("\u{feff}#!/usr/bin/env k3d run\r\nprint(arg[0], arg[1], arg[2], select('#', ...))\r\n")?;
    assert_eq!(output, "s.lua\tfirst\t--second\t2\n");
    Ok(())
}

#[test]
fn nodes_are_edited_through_their_fields_and_undone_call_by_call() -> Result<()> {
    let script = r#"
        local doc = k3d.open("cubes.ron")
        local cube, left = doc:node("Cube"), doc:node("Left")
        print(cube, cube.rows, left.input_mesh == cube, left.parent, k3d.json(left.position), #doc:nodes())
        local baked = doc:add("TransformPoints", {input_mesh = cube, input_matrix = left:link("output_matrix")})
        cube.width = 4
        print(k3d.json(baked.output_mesh:info().bounds))
        cube.width, baked.selection = nil, {points = {}}
        print(cube.width, baked.output_mesh:info().area)
        doc:remove(cube)
        print(baked.output_mesh:info().points, doc:undo(), cube.name, doc:redo(), doc:redo())
    "#;
    let expected = "Cube (PolyCube)\t1\ttrue\tnil\t[-5,0,0]\t4\n\
        {\"max\":[-3.0,1.0,3.0],\"min\":[-7.0,-1.0,-3.0]}\n5.0\t48.0\n0\ttrue\tCube\ttrue\tfalse\n";
    assert_eq!(run(script)?, expected);
    Ok(())
}

#[test]
fn a_view_draws_picks_and_counts_as_the_command_line_does() -> Result<()> {
    let script = r#"
        local view = k3d.open("cubes.ron"):view{width = 200, height = 200, samples = 1}
        view:render()
        view:save("lua.png")
        print(k3d.json(view:pick(150, 100, "face")))
        print(k3d.json(view:pick_box(0, 0, 99, 199, "point", {through = true})))
        view:look_at{eye = {0, -20, 5}}
        view:render{interactive = true}
        print(view:pick(0, 0), k3d.json(view:pick_box(0, 0, 1, 1)), view:stats().triangles, view:stats().bytes_uploaded)
    "#;
    let folder = Folder::new()?.with("s.lua", script)?;
    folder.run("render cubes.ron -o cli.png --size 200x200 --samples 1")?;
    let click = folder.run("pick cubes.ron --size 200x200 --at 150,100 --json")?;
    let area = folder.run("pick cubes.ron --size 200x200 --box 0,0,99,199 --mode point --through --json")?;
    assert_eq!(folder.run("run s.lua")?, format!("{click}{area}nil\t[]\t24\t0\n"));
    assert!(folder.png("lua.png")? == folder.png("cli.png")?);
    Ok(())
}

#[test]
fn attributes_are_lists_with_false_where_there_is_no_value() -> Result<()> {
    let script = r#"
        local mesh = k3d.open("m.obj"):node("MeshReader").output_mesh
        print(k3d.json{mesh:attribute("face", "group"), mesh:attribute("point", "color"), mesh:faces(), mesh:point(1)})
        print(mesh:attribute("face corner", "uv"))
    "#;
    let folder = Folder::new()?
        .with("s.lua", script)?
        .with("m.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ng lid\nf 3 2 1")?;
    assert_eq!(
        folder.run("run s.lua")?,
        "[[false,\"lid\"],[[1.0,0.0,0.0,1.0],false,false],[[0,1,2],[2,1,0]],[1.0,0.0,0.0]]\nnil\n"
    );
    Ok(())
}

#[test]
fn an_error_names_the_line_and_the_cause() -> Result<()> {
    for (line, cause) in [
        ("x = = 1", "unexpected symbol"),
        ("error('as asked')", "as asked"),
        ("doc:add('PolyCub')", "did you mean `PolyCube`?"),
        ("cube.rows = 0", "rows: 0 is less than the minimum, 1"),
        ("print(cube.output_msh)", "did you mean `output_mesh`?"),
        ("cube.output_mesh:face(6)", "face 6 does not exist (6 faces)"),
        ("local t = {} t[1] = t cube.rows = t", "tables nest more than 16 deep"),
        ("doc:add('MeshInstance', {position = {1, nil, 3}})", "breaks at item 2"),
        ("k3d.new():add('TwistPoints', {input_mesh = cube})", "another document"),
        ("doc:remove(cube) print(cube.rows)", "not in the document"),
        ("doc:view{widht = 3}", "did you mean `width`?"),
        ("doc:save('shapes.OBJ')", "must end in .ron"),
        ("k3d.open('gone.obj'):view():render()", "gone.obj"),
    ] {
        let script = format!("local doc = k3d.new()\nlocal cube = doc:add('PolyCube')\n{line}");
        assert_mentions!(
            Folder::new()?.with("s.lua", &script)?.failure("run s.lua", 1)?,
            "error: s.lua:3: ",
            cause
        );
    }
    Ok(())
}
