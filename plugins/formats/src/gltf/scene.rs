//! glTF's tree of nodes: as one mesh, or as the nodes of a document.

use std::f64::consts::FRAC_PI_2;

use k3d_core::glam::DVec4;
use k3d_core::mesh::check_size;
use k3d_core::prelude::*;
use k3d_core::scene::{angles_of, rotation_of};
use k3d_core::{Camera, Document, NodeId, files, props};

use super::file::File;
use super::schema::{Node, decomposed, item, rotation};

/// A node of the scene.
struct Visit<'a> {
    node: &'a Node,
    /// Its place among the visits, which is before this one's.
    parent: Option<usize>,
    world: DAffine3,
}

/// The nodes of the scene, in depth-first order. A file with no scene shows all its nodes.
fn visits<'a>(file: &'a File) -> Result<Vec<Visit<'a>>> {
    let (root, mut is_reached) = (&file.root, vec![false; file.root.nodes.len()]);
    let tops = match root.scene.or((!root.scenes.is_empty()).then_some(0)) {
        Some(scene) => item(&root.scenes, scene, "scene")?.nodes.clone(),
        None => {
            let children =
                std::collections::HashSet::<_>::from_iter(root.nodes.iter().flat_map(|node| &node.children));
            (0..root.nodes.len()).filter(|node| !children.contains(node)).collect()
        }
    };
    let (mut pending, mut visits) =
        (Vec::from_iter(tops.into_iter().rev().map(|top| (top, None))), Vec::<Visit>::new());
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        ensure!(
            !std::mem::replace(&mut is_reached[index], true),
            "node {index} has two parents, or is its own ancestor"
        );
        node.mesh
            .map(|mesh| item(&root.meshes, mesh, "mesh"))
            .transpose()
            .with_context(|| format!("node {index}"))?;
        let world = parent.map_or(node.local(), |parent: usize| visits[parent].world * node.local());
        ensure!(world.is_finite(), "node {index} has a transform that is not finite");
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(visits.len()))));
        visits.push(Visit { node, parent, world });
    }
    Ok(visits)
}

/// The matrices of a node's copies, if it has any.
fn copies(file: &File, node: &Node) -> Result<Option<Vec<DAffine3>>> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(None) };
    let read = |name: &str| {
        instancing.attributes.get(name).map_or(Ok(Vec::new()), |&index| file.read(index, |value| value))
    };
    let parts = [read("SCALE")?, read("ROTATION")?, read("TRANSLATION")?];
    let count = parts.iter().map(Vec::len).max().unwrap_or(0);
    ensure!(
        parts.iter().all(|part| [0, count].contains(&part.len())),
        "the attributes of its instances differ in length"
    );
    let matrix = |copy: usize| {
        let part = |place: usize, default| *parts[place].get(copy).unwrap_or(&default);
        DAffine3::from_scale_rotation_translation(
            part(0, DVec4::ONE).truncate(),
            rotation(part(1, DVec4::W).into()),
            part(2, DVec4::ZERO).truncate(),
        )
    };
    Ok((count > 0).then(|| (0..count).map(matrix).collect()))
}

/// Every copy of every mesh, in the world. With no node to show them, the meshes stand as they are.
pub fn flattened(file: &File, meshes: &[Mesh]) -> Result<Mesh> {
    let (visits, mut parts, mut size) = (visits(file)?, Vec::new(), 0.0);
    for Visit { node, world, .. } in &visits {
        let Some(mesh) = node.mesh.map(|index| &meshes[index]) else { continue };
        let copies = copies(file, node)?.unwrap_or_else(|| vec![DAffine3::IDENTITY]);
        size += copies.len() as f64 * (mesh.points().len() + mesh.faces().len()) as f64;
        check_size(size, "points and faces")?;
        parts.extend(copies.into_iter().map(|copy| (mesh, *world * copy)));
    }
    if visits.is_empty() {
        return Mesh::concat(meshes);
    }
    let whole =
        Mesh::concat(&Vec::from_iter(parts.into_iter().map(|(mesh, matrix)| mesh.transformed(&matrix))))?;
    whole.validate().map(|()| whole)
}

/// Adds an instance for each node, and the cameras.
pub fn open(file: &File, doc: &mut Document, painter: NodeId) -> Result<()> {
    let (stem, bare) = (
        files::stem(file.source.path),
        Vec::from_iter((0..file.root.meshes.len()).map(|mesh| Node { mesh: Some(mesh), ..Node::default() })),
    );
    let mut visits = visits(file)?;
    if visits.is_empty() {
        visits.extend(bare.iter().map(|node| Visit { node, parent: None, world: DAffine3::IDENTITY }));
    }
    let upright = DAffine3::from_quat(super::turn_upright(Axis::Y, doc.up()));
    let mut top = None;
    if doc.up() != Axis::Y {
        let name = doc.unused_name(&stem);
        top = Some(doc.add("MeshInstance", [props! { name: name }, transform(&upright)].concat())?);
    }

    let reader = doc.add("GltfReader", props! { file: file.source.path.to_path_buf() })?;
    let (mut parts, mut instances) = (vec![None; file.root.meshes.len()], Vec::new());
    for Visit { node, parent, world } in &visits {
        let name = node.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&stem);
        if let Some(index) = node.camera {
            let Camera { eye, target, up, fov, orthographic, .. } =
                camera(item(&file.root.cameras, index, "camera")?, &(upright * *world));
            let name = doc.unused_name(name);
            doc.add(
                "Camera",
                props! { name: name, eye: eye, target: target, up: up, fov: fov, orthographic: orthographic },
            )?;
            if node.mesh.is_none() && node.children.is_empty() {
                instances.push(None);
                continue;
            }
        }
        let mut properties = transform(&node.local());
        if let Some(index) = node.mesh {
            if parts[index].is_none() {
                parts[index] = Some(doc.add("MeshPart", props! { meshes: reader, index: index as u32 })?);
            }
            properties.extend(
                parts[index].into_iter().flat_map(|part| props! { input_mesh: part, painter: painter }),
            );
            properties.extend(copies(file, node)?.map(|copies| ("matrices", Array::from(copies).into())));
        }
        properties
            .extend(parent.map_or(top, |parent| instances[parent]).map(|parent| ("parent", parent.into())));
        properties.push(("name", doc.unused_name(name).into()));
        instances.push(Some(doc.add("MeshInstance", properties)?));
    }
    Ok(())
}

/// The properties of an instance that give `matrix`: as parts that can be edited, where those say it exactly.
fn transform(matrix: &DAffine3) -> Vec<(&'static str, k3d_core::Value)> {
    let as_angles = |(scale, turn, position): (DVec3, DQuat, DVec3)| {
        let angles = angles_of(turn);
        (rotation_of(angles).angle_between(turn) < 1e-7).then_some([position, angles, scale])
    };
    let Some(parts) = decomposed(matrix).and_then(as_angles) else { return props! { input_matrix: *matrix } };
    let named =
        [("position", DVec3::ZERO), ("rotation", DVec3::ZERO), ("scale", DVec3::ONE)].into_iter().zip(parts);
    let set = named.filter(|((name, usual), part)| {
        !part.abs_diff_eq(*usual, if *name == "position" { 0.0 } else { 1e-15 })
    });
    set.map(|((name, _), part)| (name, part.into())).collect()
}

/// A glTF camera has no target, so it gets one as far ahead as the origin is.
fn camera(camera: &super::schema::Camera, world: &DAffine3) -> Camera {
    let (eye, ahead) = (world.translation, (-world.matrix3.z_axis).normalize_or(DVec3::NEG_Z));
    let distance = Some(-eye.dot(ahead))
        .filter(|&distance| distance > 1e-6 * eye.length())
        .unwrap_or(eye.length().max(1.0));
    let height =
        camera.orthographic.as_ref().and_then(|lens| lens.ymag).filter(|_| camera.r#type == "orthographic");
    let fov = height
        .map(|height| 2.0 * (height.abs() / distance).atan())
        .or(camera.perspective.as_ref().and_then(|lens| lens.yfov));
    Camera {
        eye,
        target: eye + distance * ahead,
        up: world.matrix3.y_axis.normalize_or(DVec3::Y),
        fov: fov.unwrap_or(Camera::default().fov).clamp(1e-9, 2.0 * FRAC_PI_2 - 1e-9),
        orthographic: height.is_some(),
        background: None,
    }
}
