//! The same jobs through Rust, Lua and the command line, each as a whole process.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use k3d_core::prelude::*;
use k3d_core::props;
use k3d_core::view::ViewSettings;
use k3d_gl::{Gpu, View};

use crate::harness::{document, median};

/// Each job reads a mesh, puts it through a node and writes a file.
const JOBS: [(&str, &str); 6] = [
    ("TwistPoints", "out.ply"),
    ("CatmullClark", "out.ply"),
    ("ExtrudeFaces", "out.obj"),
    ("WeldPoints", "out.stl"),
    ("Decimate", "out.glb"),
    ("TwistPoints", "out.png"),
];

pub fn report() -> Result<()> {
    let (folder, own) = (tempfile::tempdir()?, std::env::current_exe()?);
    let (program, path) = (own.with_file_name("k3d"), |name: &str| folder.path().join(name));
    println!("{:>9} {:24}{:>9}{:>9}{:>9}", "faces", "job", "Rust, ms", "Lua", "CLI");
    for (size, (node, output)) in [1_000, 300_000].into_iter().flat_map(|size| JOBS.map(|job| (size, job))) {
        let mut doc = document();
        doc.add("MeshInstance", props! { input_mesh: crate::wide::input("irregular", size)? })?;
        doc.export(&path("in.ply"))?;
        chain(node, &path("in.ply"))?.save(&path("job.ron"))?;
        let (verb, ending) = match output {
            "out.png" => ("render", "local view = doc:view{} view:render() view:save"),
            _ => ("export", "doc:export"),
        };
        let script = format!(
            "local doc = k3d.new() local reader = doc:add('MeshReader', {{file = 'in.ply'}})
            doc:add('MeshInstance', {{input_mesh = doc:add('{node}', {{input_mesh = reader}})}}) {ending}('{output}')"
        );
        std::fs::write(path("job.lua"), script)?;

        let ways: [(_, &[&str]); 3] = [
            (&own, &["job", node, output]),
            (&program, &["run", "job.lua"]),
            (&program, &[verb, "job.ron", "-o", output]),
        ];
        let mut times = [const { Vec::new() }; 3];
        for way in (0..3).cycle().take(3 * 11) {
            let ((program, arguments), started) = (ways[way], Instant::now());
            let done = Command::new(program).args(arguments).current_dir(&folder).output()?;
            times[way].push(started.elapsed().as_secs_f64() * 1e3);
            ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
            std::fs::remove_file(path(output))?;
        }
        let [rust, lua, cli] = times.map(median);
        let [lua, cli] = [lua, cli].map(|time| 100.0 * (time / rust - 1.0));
        println!("{size:9} {node:14}{output:10}{rust:9.1}{lua:+8.0}%{cli:+8.0}%");
    }
    Ok(())
}

/// One job, as a program that embeds k3d would do it.
pub fn job(node: &str, output: &Path) -> Result<()> {
    let mut doc = chain(node, "in.ply".as_ref())?;
    if output.extension().is_some_and(|extension| extension != "png") {
        return doc.export(output).map(drop);
    }
    let settings = ViewSettings { camera: doc.camera_or_framing()?, ..ViewSettings::default() };
    let mut view = View::new(&Gpu::headless()?, settings);
    view.render(doc.scene()?)?;
    view.save(output)
}

fn chain(node: &str, input: &Path) -> Result<k3d_core::Document> {
    let mut doc = document();
    let reader = doc.add("MeshReader", props! { file: input.to_owned() })?;
    let node = doc.add(node, props! { input_mesh: reader })?;
    doc.add("MeshInstance", props! { input_mesh: node }).map(|_| doc)
}
