//! The real window, on a virtual X server, driven by real input events.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use k3d_core::prelude::*;
use k3d_core::props;

use crate::support::{WHISKERS, compile_c};

/// Ends its process when the test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn start() -> Result<Self> {
        // Without -noreset, the server would restart each time xdotool was its only client.
        let arguments = ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"];
        let spawned =
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let (mut server, mut number) =
            (Running(spawned.context("this test needs Xvfb and xdotool")?), String::new());
        BufReader::new(server.0.stdout.as_mut().context("a pipe")?).read_line(&mut number)?;
        Ok(Self { display: format!(":{}", number.trim()), _server: server })
    }

    /// The program, in `folder`, which also takes its settings.
    fn k3d(&self, folder: &Path, arguments: &[&str]) -> Result<Running> {
        let mut k3d = Command::new(env!("CARGO_BIN_EXE_k3d"));
        k3d.args(arguments)
            .current_dir(folder)
            .env("XDG_STATE_HOME", folder)
            .env("WINIT_X11_SCALE_FACTOR", "1");
        Ok(Running(
            k3d.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").stderr(Stdio::null()).spawn()?,
        ))
    }

    /// Adds what is typed to the end of the input.
    fn enter(&self, input: &str, text: &str, expected: &str) -> Result<()> {
        self.xdotool(&format!("{input} type {text}"))?;
        self.expect("key Return", expected)
    }

    fn xdotool(&self, line: &str) -> Result<String> {
        let done = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output()?;
        Ok(String::from_utf8(done.stdout)?)
    }

    /// Sends `input`, and waits until the title shows `expected`.
    fn expect(&self, input: &str, expected: &str) -> Result<()> {
        self.xdotool(input)?;
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let title = self.xdotool("search --name k3d getwindowname")?;
            if title.contains(expected) {
                return Ok(());
            }
            ensure!(
                Instant::now() < deadline,
                "after `{input}` the title is {title:?}, with no {expected:?}"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

/// The viewport then fills the window between its two bars, so that its middle is the screen's.
const FOCUS_AND_MAXIMISE: &str =
    "search --name k3d windowfocus --sync mousemove 300 200 key Escape key ctrl+space";

#[test]
fn a_cube_is_added_extruded_dragged_subdivided_saved_and_reopened() -> Result<()> {
    let (screen, folder) = (Screen::start()?, tempfile::tempdir()?);
    let k3d = screen.k3d(folder.path(), &[])?;
    screen.expect("version", "select nodes")?;
    screen.expect(&format!("{FOCUS_AND_MAXIMISE} key ctrl+n key 3"), "select faces")?;
    screen.enter("key shift+a", "cube", "Untitled*")?;
    screen.expect("sleep 0.5 mousemove 640 200 click 1", "face 4 ")?;
    screen.enter("key e", "2", "faces selected: 1")?;
    // From the front and framed, the gizmo's z arrow points up from the middle.
    screen.expect(
        "key KP_1 key f mousemove 640 310 mousedown 1 mousemove 640 280 mousemove 640 250",
        "Move 0, 0, ",
    )?;
    screen.enter("version", "1.5", "faces selected: 1")?;
    screen.expect(
        "mouseup 1 key ctrl+1 key ctrl+z key ctrl+z key ctrl+shift+z key ctrl+shift+z key ctrl+s",
        "k3d",
    )?;
    screen.enter("sleep 0.5 key ctrl+a", "tower.ron", "Saved")?;
    drop(k3d);

    let _k3d = screen.k3d(folder.path(), &["tower.ron"])?;
    screen.expect("version", "tower.ron - k3d - click")?;
    screen.enter("search --name k3d windowfocus --sync key F3", "export", "k3d")?;
    screen.enter("sleep 0.5 key ctrl+a", "tower.obj", "Exported")?;

    // The same by hand: a cube of 5 with a storey of 2 + 1.5 on top.
    let mut doc = crate::support::document();
    let cube = doc.add("PolyCube", props! {})?;
    let tower = doc.add(
        "ExtrudeFaces",
        props! { input_mesh: cube, selection: Selection::Faces(vec![4]), distance: 3.5 },
    )?;
    let smooth = doc.add("CatmullClark", props! { input_mesh: tower, selection: "all" })?;
    let (expected, made) = (
        doc.mesh(smooth)?,
        k3d_app::open(&[folder.path().join("tower.obj")])?.placed_meshes()?.remove(0).mesh,
    );
    assert_eq!((made.faces(), made.faces().len()), (expected.faces(), 40));
    made.points().iter().zip(expected.points()).for_each(|(made, expected)| assert_close!(*made, *expected));
    Ok(())
}

#[test]
fn the_window_orbits_pans_zooms_and_frames() -> Result<()> {
    let (screen, folder) = (Screen::start()?, tempfile::tempdir()?);
    let _k3d = screen.k3d(folder.path(), &[])?;
    screen.expect("version", "select nodes")?;
    screen.expect(&format!("{FOCUS_AND_MAXIMISE} key b mousemove 640 360 click 1"), "Cube, instance 0 at")?;

    // It starts from the front right. Faces 1, 2 and 3 of the cube look along +x, -y and -x.
    screen.expect("key 3 mousemove 560 420 click 1", "face 2 ")?;
    screen.expect("keydown shift mousemove 760 420 click 1 keyup shift", "faces selected: 2")?;
    // A quarter turn brings the left side to where the front was.
    screen.expect(
        "mousemove 100 400 mousedown 2 mousemove 324 400 mouseup 2 mousemove 560 420 click 1",
        "face 3 ",
    )?;
    screen.expect(
        "mousemove 100 400 mousedown 3 mousemove 700 400 mouseup 3 mousemove 560 420 click 1",
        "select faces",
    )?;
    screen.expect("key f click 1", "face 3 ")?;
    screen.expect("mousemove 640 360 click --repeat 16 --delay 1 5 mousemove 560 420 click 1", "select faces")
}

#[test]
fn the_window_reloads_a_script_when_it_is_saved_and_shows_its_error() -> Result<()> {
    let (screen, folder) = (Screen::start()?, tempfile::tempdir()?);
    let path = folder.path().join("art.lua");
    // As editors do it.
    let save = |text: &str| {
        std::fs::write(folder.path().join("new"), text)
            .and_then(|()| std::fs::rename(folder.path().join("new"), &path))
    };
    save("poly()")?;
    let _k3d = screen.k3d(folder.path(), &["art.lua"])?;
    screen.expect("version", "art.lua:1: poly takes a table")?;

    save(
        "poly{point = {p = {0,0,0, width,0,0, 0,height,0}}, prim = {{type = 'triangles', pref = {1, 2, 3}}}}",
    )?;
    screen.expect("version", "select nodes")?;
    screen.expect(
        "search --name k3d windowfocus --sync mousemove 300 200 click 1",
        "art, instance 0 at 300.5, ",
    )
}

#[test]
fn the_window_reloads_a_rebuilt_plugin_and_keeps_the_document() -> Result<()> {
    let (screen, folder) = (Screen::start()?, tempfile::tempdir()?);
    let library = folder.path().join("whiskers.so");
    compile_c(WHISKERS, &library)?;
    let arguments =
        ["--plugin", "./whiskers.so", "--painter", "WhiskerPainter", "--set", "WhiskerPainter.length=7"];
    let _k3d = screen.k3d(folder.path(), &arguments)?;
    screen.expect("version", "select nodes")?;

    let rebuilt = WHISKERS
        .replace("(void)frame;", "(void)frame; if (*(double *)painter == 7) host->fail(call, \"seven\");");
    compile_c(&rebuilt, &library)?;
    screen.expect("version", "node `WhiskerPainter`: seven")?;
    compile_c(WHISKERS, &library)?;
    screen.expect("version", "select nodes")
}
