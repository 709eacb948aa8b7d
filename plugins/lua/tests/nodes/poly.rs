//! From tables to meshes.

use k3d_core::glam::{DVec4, uvec2};
use k3d_core::mesh::Site;
use k3d_core::prelude::*;
use k3d_core::props;

use crate::{assert_fails, document, run};

const SIX: &str = "local point = {} for i = 1, 6 do point[i] = {p = {i, i * i}} end\n";
const TRIANGLE: &str = "local point = {{p = {0, 0}}, {p = {1, 0}}, {p = {0, 1}}}
    local prim = {{type = 'triangles', pref = {1, 2, 3}}} ";

/// As the format's manual writes it: one-based, with a semicolon after each primitive.
fn order(mesh: &Mesh, kind: Kind) -> String {
    let primitive = |points: &[u32]| points.iter().map(|point| (point + 1).to_string()).collect::<String>();
    Vec::from_iter(mesh.primitives(kind).rows().map(primitive)).join("; ")
}

#[test]
fn each_type_takes_its_points_in_its_own_order_by_pref_and_by_vref() -> Result<()> {
    for (types, kind, expected) in [
        ("points pointd pointb", Kind::Particle, "1; 2; 3; 4; 5; 6"),
        ("line linef linec", Kind::Curve, "123456"),
        ("linel linelf linelc", Kind::Curve, "1234561"),
        ("lines linesf linesc", Kind::Curve, "12; 34; 56"),
        ("point", Kind::Particle, "1; 2; 3; 4; 5; 6"),
        ("triangles", Kind::Face, "123; 456"),
        ("triangle", Kind::Face, "123; 456"),
        ("triangleb", Kind::Face, "123; 324; 345; 546"),
        ("triangler", Kind::Face, "123; 134; 145; 156"),
        ("polygon", Kind::Face, "123456"),
    ] {
        for (name, style) in types.split(' ').zip([None, Some("flat"), Some("solid")]) {
            for references in ["pref = {1,2,3,4,5,6}", "vref = {6,5,4,3,2,1}"] {
                let mesh = run(&format!(
                    "{SIX} dim3() poly{{point = point, vertex = {{pref = {{6,5,4,3,2,1}}}}, prim = {{{{type = '{name}', {references}}}}}}}"
                ))?;
                assert_eq!(order(&mesh, kind), expected, "{name}");
                assert_eq!(
                    mesh.resolve::<String>(kind, names::DRAW_STYLE)
                        .get(Site::primitive(0))
                        .map(String::as_str),
                    style
                );
            }
        }
    }
    Ok(())
}

#[test]
fn every_subset_of_vertex_point_prim_detail_and_fill_gives_its_first_element_by_element() -> Result<()> {
    let sources = [
        "vertex[1].color = 0.1",
        "point[1].color = 0.2",
        "prim[1].color = 0.3",
        "detail.color = 0.4",
        "fill(0.5)",
    ];
    for subset in 0..32 {
        let given = Vec::from_iter((0..5).filter(|source| subset >> source & 1 == 1));
        let lines: String = given.iter().map(|&source| format!("{} ", sources[source])).collect();
        for objects in 1..=2 {
            let mesh = run(&format!(
                "{TRIANGLE} local vertex, detail = {{{{pref = 1}}, {{pref = 2}}, {{pref = 3}}}}, {{}}
                prim[1].vref, prim[1].pref = prim[1].pref {lines}
                for _ = 1, {objects} do poly{{point = point, vertex = vertex, prim = prim, detail = detail}} end"
            ))?;
            let colors = mesh.resolve::<Color>(Kind::Face, names::COLOR);
            let source_at = |corner| {
                colors
                    .get(Site::corner(mesh.faces(), corner))
                    .map(|grey| (grey.r * 10.0).round() as usize - 1)
            };
            let first = 3 * (objects - 1);
            assert_eq!(source_at(first), given.first().copied(), "{lines}");
            assert_eq!(source_at(first + 1), given.iter().copied().find(|&source| source >= 2), "{lines}");
        }
    }
    Ok(())
}

#[test]
fn every_kind_of_value_is_kept_on_every_domain() -> Result<()> {
    let mesh = run("
        local function with(t)
          t.a, t.one, t.b, t.c, t.d = 1.5, {2.5}, {1, 2}, {1, 2, 3}, {1, 2, 3, 4}
          t.words, t.group, t.flag, t.my_tex = 'Hello', {5, 4, 3, 2, 1}, true, PARAM9
          return t
        end
        poly{point = {with{p = {0, 0}}}, vertex = {with{pref = 1}}, prim = {with{type = 'points', vref = {1}}}, detail = with{}}")?;
    for domain in
        [Domain::Point, Domain::Corner(Kind::Particle), Domain::Primitive(Kind::Particle), Domain::Detail]
    {
        let named = |name| mesh.attribute(domain, name).unwrap();
        assert_eq!((named("a").get(0), named("one").get(0)), (Some(&1.5), Some(&2.5)));
        assert_eq!(
            (named("b").get(0), named("c").get(0)),
            (Some(&dvec2(1.0, 2.0)), Some(&dvec3(1.0, 2.0, 3.0)))
        );
        assert_eq!(named("d").get(0), Some(&DVec4::new(1.0, 2.0, 3.0, 4.0)));
        assert_eq!(
            (named("words").get(0), named("flag").get(0)),
            (Some(&String::from("Hello")), Some(&true))
        );
        assert_eq!(named("group").get(0), Some(&vec![5i64, 4, 3, 2, 1]));
        assert_eq!(named("my_tex").values().type_name(), "image");
    }
    Ok(())
}

#[test]
fn a_vertex_with_its_own_position_keeps_the_rest_of_its_point() -> Result<()> {
    let mesh = run(
        "poly{point = {{p = {0, 0}, heat = 7}}, vertex = {{pref = 1}, {pref = 1, p = {5, 6}}}, prim = {{type = 'line', vref = {1, 2}}}}",
    )?;
    assert_eq!((order(&mesh, Kind::Curve).as_str(), mesh.points()[1]), ("12", dvec3(5.0, 6.0, 0.0)));
    assert_eq!(mesh.attribute(Domain::Point, "heat").unwrap().get(1), Some(&7.0));
    Ok(())
}

#[test]
fn flat_arrays_and_set_poly_give_the_same_mesh_as_tables() -> Result<()> {
    let tables = run("for _ = 1, 2 do move(1, 2) poly{
        point = {{p = {0, 0, 1}, uv = {0, 1}, name = 'a'}, {p = {2, 0, 1}, uv = {1, 1}, name = 'b'}},
        vertex = {{pref = 2, color = {1, 0, 0}}, {pref = 1, color = {0, 1, 0}}}, prim = {{type = 'lines', vref = {1, 2}}}} end")?;
    let flat = run("local object = {
        point = {p = {0, 0, 1, 2, 0, 1}, uv = {0, 1, 1, 1}, name = {'a', 'b'}},
        vertex = {pref = {2, 1}, color = {1, 0, 0, 0, 1, 0}}, prim = {{type = 'lines', vref = {1, 2}}}}
        setPoly(object) object.point = nil for _ = 1, 2 do move(1, 2) poly() end")?;
    assert_eq!((flat.points()[3], &flat), (dvec3(4.0, 4.0, 1.0), &tables));
    Ok(())
}

#[test]
fn each_transform_is_relative_to_the_last_and_groups_restore_it() -> Result<()> {
    for (steps, expected) in [
        ("move(10, 20) rotate(HPI) scale(2)", [10.0, 22.0, 0.0]),
        ("rotateZ(HPI) move(1, 0, 3)", [0.0, 2.0, 3.0]),
        ("rotateX(HPI) move(0, 1)", [1.0, 0.0, 1.0]),
        ("rotateY(HPI)", [0.0, 0.0, -1.0]),
        ("twirl(TPI / 3, 5, 5, 5)", [0.0, 1.0, 0.0]),
        ("scale(2, 3) move(0, 1, 1)", [2.0, 3.0, 1.0]),
        ("move(1, 1) beginGroup() scale(9) beginGroup() endGroup() endGroup()", [2.0, 1.0, 0.0]),
        ("pw3.move(clamp(7, 0, 2), map(5, 0, 10, 2, 4), r2d(d2r(4)))", [3.0, 3.0, 4.0]),
    ] {
        let mesh = run(&format!("version3() {steps} poly{{point = {{{{p = {{1, 0}}}}}}, prim = {{}}}}"))?;
        assert_close!(mesh.points()[0], DVec3::from(expected));
    }
    let mirrored = run(&format!(
        "{TRIANGLE} scale(-3, 3) prim[2] = {{type = 'line', pref = {{1, 2}}}} poly{{point = point, prim = prim}}"
    ))?;
    assert_eq!(mirrored.faces().face(0).normal(mirrored.points()), DVec3::Z);
    assert_eq!(mirrored.resolve(Kind::Curve, names::DRAW_WIDTH).get(Site::primitive(0)), Some(&6.0));
    Ok(())
}

#[test]
fn a_fault_is_named_by_its_line_and_its_path() {
    for (change, expected) in [
        (
            "t.prim[2] = {type = 'line', pref = {1, 2, 9}}",
            "prim[2].pref[3]: point 9 does not exist (3 points)",
        ),
        ("t.prim[1].pref[1] = 0", "prim[1].pref[1]: point 0 does not exist (3 points); they count from 1"),
        ("t.prim[1].pref[2] = 1.5", "prim[1].pref[2]: point 1.5 does not exist"),
        ("t.prim[1].pref[2] = '2'", "prim[1].pref[2]: expected a number, found \"2\""),
        ("t.prim[1] = {type = 'line', vref = {1}}", "prim[1].vref[1]: vertex 1 does not exist (0 vertices)"),
        ("t.prim[1].pref = nil", "prim[1]: it needs either `pref` or `vref`"),
        ("t.prim[1].type = nil", "prim[1]: it has no `type`"),
        (
            "t.prim[1].type = 'triangels'",
            "prim[1].type: there is no type `triangels`; did you mean `triangles`?",
        ),
        ("t.prim[1].my_tex = 10", "prim[1].my_tex: expected a texture"),
        ("t.prim[1].frag = 1", "prim[1].frag: expected GLSL text"),
        ("t.prim[3] = t.prim[1]", "prim[3]: a list counts from 1 with no gaps"),
        ("t.point[0] = t.point[1]", "point[0]: a list counts from 1"),
        ("t.point[2].p = nil", "point[2]: it has no `p`"),
        ("t.point[2] = {1, 2, 3}", "point[2]: its values need names"),
        ("t.point[2].p = {1}", "point[2].p: expected 2 or 3 numbers"),
        ("t.point[2].p = {1, 0/0}", "is not finite"),
        ("t.point[2].f = print", "point[2].f: an attribute cannot hold a function"),
        ("t.point[2].loop = t.point", "point[2].loop[1]: expected a number, found a table"),
        ("t.point[1].a, t.point[3].a = 1, 'x'", "point[3].a: it is text here, and numbers elsewhere"),
        ("t.point[1].a, t.detail = 1, {a = 'x'}", "detail attribute `a`: it is text here"),
        ("t.point = {p = {1, 2, 3, 4}}", "point.p: expected 3 numbers for each point, found 4"),
        (
            "t.point = {p = {1, 2, 3, 4, 5, 6}, uv = {1, 2, 3}}",
            "point.uv: expected 1 to 4 numbers for each of 2",
        ),
        ("t.vertex = {{pref = 1}, {color = 1}}", "vertex[2]: it needs a `pref`"),
        ("t.vertex = {{pref = 4}}", "vertex[1].pref: point 4 does not exist"),
        ("t.points, t.point = t.point", "the table has no `point`, but it has `points`"),
        ("t.detail = 3", "detail: expected a table, found 3"),
        ("rect(10, 10)", "global 'rect'"),
        ("move(1)", "move takes x, y and an optional z"),
        ("endGroup()", "endGroup has no beginGroup"),
        ("local s = ('x'):rep({})", "bad argument"),
        ("x = = 1", "unexpected symbol"),
    ] {
        let script = format!("{TRIANGLE} local t = {{point = point, prim = prim}}\n{change} poly(t)");
        assert_fails(run(&script), "node `LuaPoly`: script:3: ");
        assert_fails(run(&script), expected);
    }
}

#[test]
fn any_table_gives_a_valid_mesh_or_an_error() {
    let mut random = fastrand::Rng::with_seed(3);
    let places = [
        "t.point",
        "t.point[2]",
        "t.point[2].p",
        "t.point[1].p[2]",
        "t.point[3].color",
        "t.vertex",
        "t.vertex[1].pref",
        "t.vertex[2].p",
        "t.prim[1].type",
        "t.prim[1].pref",
        "t.prim[2].vref[1]",
        "t.prim[2].a",
        "t.point[1].a",
        "t.detail.a",
        "t.detail.draw_width",
        "t.prim[1].draw_order",
        "t.detail.a_tex",
        "t.detail.frag",
        "t.point[1].selection",
    ];
    let values = [
        "nil",
        "{}",
        "0",
        "1",
        "2",
        "-1",
        "1e300",
        "0/0",
        "'linel'",
        "'p'",
        "true",
        "t",
        "{1, 2}",
        "{1, 2, 3, 1, 2}",
        "{{}}",
        "{p = {}}",
    ];
    let mut sound = 0;
    for _ in 0..600 {
        let mut change = || {
            format!(
                "pcall(function() {} = {} end)",
                random.choice(places).unwrap(),
                random.choice(values).unwrap()
            )
        };
        let script = format!(
            "{TRIANGLE} prim[2] = {{type = 'line', vref = {{1, 2}}}}
            local t = {{point = point, prim = prim, vertex = {{{{pref = 1}}, {{pref = 3}}}}, detail = {{}}}} poly(t) {} {} poly(t)",
            change(),
            change()
        );
        match run(&script) {
            Ok(mesh) => sound += usize::from(mesh.validate().is_ok()),
            Err(error) => assert!(!format!("{error:#}").contains("panic"), "{script}: {error:#}"),
        }
    }
    assert!(sound > 50);
}

#[test]
fn a_script_reruns_only_for_what_it_reads() -> Result<()> {
    let mut doc = document();
    let scripts = [
        "local later = function() return time end",
        "local t = time",
        "local t = pw3.time",
        "local w = width",
    ];
    let nodes = scripts.map(|script| doc.add("LuaPoly", props! { script: script }).unwrap());
    let runs =
        |doc: &mut k3d_core::Document| nodes.map(|node| doc.mesh(node).map(|_| doc[node].runs()).unwrap());
    assert_eq!(runs(&mut doc), [1, 1, 1, 1]);
    doc.set_time(1.0);
    assert_eq!(runs(&mut doc), [1, 2, 2, 1]);
    doc.set_picture_size(uvec2(10, 10));
    assert_eq!(runs(&mut doc), [1, 2, 2, 2]);
    Ok(())
}

#[test]
fn a_file_is_read_again_when_it_is_saved_however_soon_and_however_it_is_written() -> Result<()> {
    let (mut doc, folder) = (document(), tempfile::tempdir()?);
    let path = folder.path().join("art.lua");
    let node = doc.add("LuaPoly", props! { file: path.clone() })?;
    assert_fails(doc.mesh(node), "art.lua");
    for x in 0..9 {
        std::fs::write(
            &path,
            format!(
                "\u{feff}#!/usr/bin/env k3d\r\nprint('x', {x})\r\npoly{{point = {{p = {{{x}, 0, 0}}}}, prim = {{}}}}"
            ),
        )?;
        assert!(doc.check_files());
        assert_eq!((doc.mesh(node)?.points()[0].x, doc.take_log()), (x.into(), vec![format!("x\t{x}")]));
        assert!(!doc.check_files());
    }
    Ok(())
}

#[test]
fn what_is_not_drawn_is_warned_of() -> Result<()> {
    let mut doc = document();
    let script = format!(
        "{SIX}poly{{point = point, prim = {{{{type = 'triangles', pref = {{1, 2, 3, 4}}}}}}}}\npoly{{point = point, prim = {{}}, details = {{}}}}"
    );
    let node = doc.add("LuaPoly", props! { script: &*script })?;
    assert_eq!(doc.mesh(node)?.faces().len(), 1);
    assert_eq!(
        doc.take_warnings(),
        [
            "node `LuaPoly`: script:2: prim[1]: 1 of its 4 points are too few to draw",
            "node `LuaPoly`: script:3: the table has no `detail`, but it has `details`"
        ]
    );
    Ok(())
}
