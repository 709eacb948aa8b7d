//! The real window, on a virtual X server, driven by real input events.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use k3d_core::prelude::*;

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

#[test]
fn the_window_selects_by_click_and_orbits_pans_zooms_and_frames() -> Result<()> {
    let screen = Screen::start()?;
    let mut k3d = Command::new(env!("CARGO_BIN_EXE_k3d"));
    let _k3d = Running(k3d.env("DISPLAY", &screen.display).env_remove("WAYLAND_DISPLAY").spawn()?);
    screen.expect("version", "select nodes")?;
    screen.expect("search --name k3d windowfocus --sync mousemove 640 360 click 1", "Cube, instance 0 at")?;

    // It starts from the front right. Faces 1, 2 and 3 of the cube look along +x, -y and -x, and 4 is its top.
    screen.expect("key 3", "select faces")?;
    screen.expect("mousemove 640 120 click 1", "face 4 ")?;
    screen.expect("mousemove 540 420 click 1", "face 2 ")?;
    screen.expect("keydown shift mousemove 800 420 click 1 keyup shift", "faces selected: 2")?;
    // A quarter turn brings the left side to where the front was.
    screen.expect(
        "mousemove 100 400 mousedown 1 mousemove 324 400 mouseup 1 mousemove 540 420 click 1",
        "face 3 ",
    )?;
    screen.expect(
        "mousemove 100 400 mousedown 3 mousemove 700 400 mouseup 3 mousemove 540 420 click 1",
        "select faces",
    )?;
    screen.expect("key f click 1", "face 3 ")?;
    screen.expect("mousemove 640 360 click --repeat 12 --delay 1 5 mousemove 540 420 click 1", "select faces")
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
    let mut k3d = Command::new(env!("CARGO_BIN_EXE_k3d"));
    k3d.arg(&path).env("DISPLAY", &screen.display).env_remove("WAYLAND_DISPLAY").stderr(Stdio::null());
    let _k3d = Running(k3d.spawn()?);
    screen.expect("version", "art.lua:1: poly takes a table")?;

    save(
        "poly{point = {p = {0,0,0, width,0,0, 0,height,0}}, prim = {{type = 'triangles', pref = {1, 2, 3}}}}",
    )?;
    screen.expect("version", "select nodes")?;
    screen.expect(
        "search --name k3d windowfocus --sync mousemove 300 200 click 1",
        "art, instance 0 at 300.5, 200.5, 0",
    )
}

#[test]
fn the_window_reloads_a_rebuilt_plugin_and_keeps_the_document() -> Result<()> {
    let (screen, folder) = (Screen::start()?, tempfile::tempdir()?);
    let library = folder.path().join("whiskers.so");
    compile_c(WHISKERS, &library)?;
    let mut k3d = Command::new(env!("CARGO_BIN_EXE_k3d"));
    k3d.arg("--plugin").arg(&library).args([
        "--painter",
        "WhiskerPainter",
        "--set",
        "WhiskerPainter.length=7",
    ]);
    let _k3d = Running(
        k3d.env("DISPLAY", &screen.display).env_remove("WAYLAND_DISPLAY").stderr(Stdio::null()).spawn()?,
    );
    screen.expect("version", "select nodes")?;

    let rebuilt = WHISKERS
        .replace("(void)frame;", "(void)frame; if (*(double *)painter == 7) host->fail(call, \"seven\");");
    compile_c(&rebuilt, &library)?;
    screen.expect("version", "node `WhiskerPainter`: seven")?;
    compile_c(WHISKERS, &library)?;
    screen.expect("version", "select nodes")
}
