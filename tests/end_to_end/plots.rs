//! Clusters of normals, and drawings for plotters.

use std::collections::BTreeSet;

use fastrand::Rng;
use k3d_core::paint::{DrawList, Frame};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use k3d_core::view::ViewSettings;
use k3d_core::{Camera, Document, NodeId, props};
use k3d_vector::{Plot, travel};

use crate::cli::Folder;
use crate::support::*;

fn segments(plot: &Plot) -> Vec<[DVec3; 2]> {
    plot.layers
        .iter()
        .flat_map(|layer| &layer.strokes)
        .flat_map(|stroke| stroke.array_windows().copied())
        .collect()
}

fn wire(doc: &mut Document, mesh: NodeId) -> Result<NodeId> {
    let edges = doc.add("EdgePainter", props! {})?;
    show(doc, mesh, edges)
}

#[test]
fn culling_by_cluster_nears_culling_by_edge_and_draws_no_edge_twice() -> Result<()> {
    let mut doc = document();
    let (ball, painter) = (
        doc.add("PolySphere", props! { u_segments: 40, v_segments: 20 })?,
        doc.add("ClusterPainter", props! {})?,
    );
    let instance = doc.add("MeshInstance", props! { input_mesh: ball, painter: painter, scale: [-1.0, 0.5, 1.4], rotation: [0.4, 1.0, 0.2], position: [2, 1, 0] })?;
    let (mesh, camera) = (doc.mesh(ball)?, Camera { eye: dvec3(6.0, -14.0, 7.0), ..Camera::default() });
    let matrix: DAffine3 = doc.output(instance, Some("output_matrix"))?.read_as("matrix")?;
    // On a ball about the origin, an edge's normal is along its own middle.
    let eye = matrix.inverse().transform_point3(camera.eye);
    let middles = Vec::from_iter(
        doc.cache()
            .edges(&mesh)
            .pairs()
            .iter()
            .map(|&[a, b]| mesh.points()[a as usize].midpoint(mesh.points()[b as usize])),
    );
    let facing = BTreeSet::from_iter(
        (0..).zip(&middles).filter(|(_, middle)| middle.dot(eye - **middle) > 0.0).map(|(edge, _)| edge),
    );

    let mut wrong = Vec::new();
    for clusters in [6, 60, 600, 4000] {
        doc.set(painter, "clusters", clusters)?;
        let list = DrawList::paint(doc.scene()?, &Frame::new(Viewpoint::new(camera, [200, 200].into())?));
        let drawn = Vec::from_iter(
            list.draws
                .iter()
                .flat_map(|one| (0..one.draw.primitive_count()).map(|line| one.draw.sources.of(line))),
        );
        let distinct = BTreeSet::from_iter(drawn.iter().copied());
        assert!(distinct.len() == drawn.len() && list.draws.len() <= clusters as usize);
        wrong.push(distinct.symmetric_difference(&facing).count());
    }
    assert!(wrong.is_sorted_by(|one, next| one > next) && wrong[3] < middles.len() / 200, "{wrong:?}");
    Ok(())
}

#[test]
fn a_cube_in_general_position_shows_nine_edges() -> Result<()> {
    let (mut doc, mut random) = (document(), Rng::with_seed(5));
    let cube = doc.add("PolyCube", props! { rows: 1, columns: 1, slices: 1 })?;
    wire(&mut doc, cube)?;
    for round in 0..200 {
        let eye = vector(&mut random, 20.0).map(|part| part + 6f64.copysign(part));
        let camera = Camera { eye, orthographic: round % 2 == 0, fov: 1.2, ..Camera::default() };
        let settings = ViewSettings { camera, ..ViewSettings::default() };
        let counts = [false, true]
            .map(|hides| Plot::of(&mut doc, &settings, hides).map(|plot| segments(&plot).len()).ok());
        assert_eq!(counts, [Some(12), Some(9)], "from {eye}");
    }
    Ok(())
}

#[test]
fn a_line_is_cut_where_it_passes_behind_or_into_a_face() -> Result<()> {
    let mut doc = document();
    let edges = doc.add("EdgePainter", props! {})?;
    let lines =
        [dvec3(-8.0, 1.0, -1.0), dvec3(8.0, 1.0, -1.0), dvec3(-8.0, -1.0, 4.0), dvec3(8.0, -1.0, -4.0)];
    show(
        &mut doc,
        Mesh::new(lines).with_primitives(Kind::Curve, Ragged::from_iter([[0, 1], [2, 3]])),
        edges,
    )?;
    show(&mut doc, square(3.0), edges)?;
    let plot = Plot::of(
        &mut doc,
        &ViewSettings { camera: plan(), size: [200, 200].into(), ..ViewSettings::default() },
        true,
    )?;
    for (y, expected) in [(90.0, [20, 70, 130, 180]), (110.0, [20, 100, 130, 180])] {
        let ends = segments(&plot).into_flattened().into_iter().filter(|end| (end.y - y).abs() < 1e-6);
        assert_eq!(
            BTreeSet::from_iter(ends.map(|end| (1e3 * end.x).round() as i32)),
            expected.map(|x| 1000 * x).into()
        );
    }
    Ok(())
}

#[test]
fn ordering_cuts_the_travel_on_ten_thousand_edges_to_a_fifth() -> Result<()> {
    let (mut doc, mut random) = (document(), Rng::with_seed(2));
    let torus = doc.add("PolyTorus", props! { u_segments: 100, v_segments: 50 })?;
    let (instance, settings, whole) = (wire(&mut doc, torus)?, ViewSettings::default(), doc.mesh(torus)?);
    let holed = whole.with_only(Kind::Face, &Vec::from_iter((0..5000).filter(|_| random.f64() < 0.7)));
    for mesh in [whole, holed] {
        doc.set(instance, "input_mesh", mesh.clone())?;
        let (viewpoint, edges) = (Viewpoint::new(settings.camera, settings.size)?, doc.cache().edges(&mesh));
        let in_order =
            Vec::from_iter(edges.pairs().iter().map(|ends| {
                ends.map(|end| viewpoint.project(mesh.points()[end as usize]).with_z(0.0)).to_vec()
            }));

        let plot = Plot::of(&mut doc, &settings, false)?;

        assert_eq!(segments(&plot).len(), edges.len());
        assert!(5.0 * travel(&plot.layers[0].strokes) < travel(&in_order));
    }
    Ok(())
}

#[test]
fn the_command_line_writes_millimetres_layers_and_display_lists() -> Result<()> {
    let folder = Folder::new()?.with("ball.ron", r#"(version: 1, nodes: [(name: "Ball", type: "PolySphere"), (name: "<b>", type: "MeshInstance", properties: (input_mesh: (node: "Ball")))])"#)?;

    let report = folder.run(
        "render ball.ron -o a.svg --painter ClusterPainter --set ClusterPainter.clusters=40 --width 160",
    )?;
    let svg = std::fs::read_to_string(folder.path("a.svg"))?;
    assert_mentions!(&svg, r#"width="160mm" height="90mm""#);
    assert_eq!(svg.matches("groupmode=\"layer\"").count(), 4);
    assert!(report.starts_with(&format!("{} strokes", svg.matches("<path").count())));
    assert_mentions!(folder.run_with("render ball.ron -o a.svg", &[])?.2, "SVG cannot hold its surfaces");
    folder.run("render ball.ron -o a.svg --hidden-lines")?;

    folder.run("render ball.ron -o a.json --painter ClusterPainter --set ClusterPainter.clusters=9")?;
    let list: serde_json::Value = serde_json::from_str(&std::fs::read_to_string(folder.path("a.json"))?)?;
    let clusters: Vec<serde_json::Value> = serde_json::from_value(list["meshes"][0]["clusters"].clone())?;
    assert_eq!((clusters.len(), list["instances"][0]["name"].as_str()), (9, Some("<b>")));
    for cluster in clusters {
        let (normal, strokes): ([f64; 3], Vec<Vec<[f64; 3]>>) =
            serde_json::from_value(serde_json::json!([cluster["normal"], cluster["strokes"]]))?;
        assert!(
            strokes.concat().iter().all(|&point| DVec3::from(point).normalize().dot(normal.into()) > 0.4)
        );
    }
    Ok(())
}
