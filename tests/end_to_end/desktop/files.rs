use std::fs;

use super::*;

fn widen(desk: &mut Desk, width: f64) {
    desk.app().editor().edit(|doc| doc.set(doc.find("PolyCube")?, "width", width));
    desk.settle();
}

fn choose_name(desk: &mut Desk, name: &str) {
    desk.key(CTRL, Key::A);
    desk.enter(name);
}

#[test]
fn closing_with_changes_asks_and_only_a_good_save_lets_it_close() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("later/work.ron");
    let mut desk = Desk::start(cube()?, folder.path(), std::slice::from_ref(&path), 1.0)?;
    widen(&mut desk, 7.0);
    for (answer, has_folder) in [("Cancel", false), ("Save", false), ("Save", true)] {
        assert!(!desk.app().has_quit());
        if has_folder {
            fs::create_dir(folder.path().join("later"))?;
        }
        desk.app().ask_to_quit();
        desk.settle();
        desk.click(answer);
    }
    assert!(desk.app().has_quit() && fs::read_to_string(path)?.contains("7.0"));
    Ok(())
}

#[test]
fn work_that_was_never_saved_is_offered_back_until_it_is_saved() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (state, path) = (folder.path().join("state"), folder.path().join("work.ron"));
    let mut desk = Desk::start(cube()?, &state, std::slice::from_ref(&path), 1.0)?;
    widen(&mut desk, 7.0);
    let has_copy = || {
        fs::read_dir(state.join("recovery"))
            .into_iter()
            .flatten()
            .flatten()
            .any(|run| run.path().join("document.ron").exists())
    };
    desk.wait_until(|_| has_copy());
    assert!(!Desk::start(document(), &state, &[], 1.0)?.shows("Unsaved work"), "the first is still running");
    drop(desk);

    // Another test's child process may hold the lock for a moment, between its fork and its exec.
    let mut desk = Desk::start(document(), &state, &[], 1.0)?;
    if !desk.shows("Unsaved work on work.ron") {
        desk = Desk::start(document(), &state, &[], 1.0)?;
    }
    desk.click("Recover");
    desk.wait_until(|desk| desk.app().title().starts_with("work.ron*"));
    assert!(has_copy());
    desk.key(CTRL, Key::S);
    assert!(fs::read_to_string(&path)?.contains("7.0") && !has_copy());
    Ok(())
}

#[test]
fn the_layout_and_recent_files_are_remembered() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("work.ron");
    cube()?.save(&path)?;
    Desk::start(cube()?, folder.path(), &[path], 1.0)?.key(CTRL | ALT, Key::Q);

    let mut desk = Desk::start(document(), folder.path(), &[], 1.0)?;
    assert_eq!(desk.harness.query_all_by_label("Viewport picture").count(), 2);
    desk.click("work.ron");
    desk.wait_until(|desk| desk.doc().find("Cube").is_ok());
    Ok(())
}

#[test]
fn every_example_opens_from_the_start_screen() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut desk = Desk::start(document(), folder.path(), &[], 1.0)?;
    for title in [
        "Twisted bar",
        "Differential",
        "Planetary gears",
        "Bracket",
        "Railing",
        "Sunflower",
        "Knot",
        "Ripple",
    ] {
        desk.harness.run_steps(2);
        desk.harness.get_by_label(title).click();
        desk.wait_until(|desk| {
            desk.app().title().starts_with(title) && !desk.app().editor().scene().bounds().is_empty()
        });
        assert!(desk.app().title().contains("click: select"), "{}", desk.app().title());
        desk.harness.key_press(Key::F1);
    }
    Ok(())
}

#[test]
fn a_mesh_is_exported_and_dropped_back_in_and_a_picture_is_saved() -> Result<()> {
    #[derive(Debug)]
    struct Dropped(PathBuf);

    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            fs::read(&self.0).map_err(|error| error.to_string())
        }
    }

    let folder = tempfile::tempdir()?;
    let mut desk = Desk::start(cube()?, folder.path(), &[folder.path().join("work.ron")], 1.0)?;
    desk.run_command("export");
    choose_name(&mut desk, "part.ply");
    desk.harness.input_mut().dropped_files.push(Arc::new(Dropped(folder.path().join("part.ply"))));
    desk.settle();
    assert_close!(desk.volume("part")?, 8.0);
    desk.key(CTRL, Key::Z);
    assert_eq!(desk.doc().node_ids().len(), 2);

    desk.key(NONE, Key::F12);
    choose_name(&mut desk, "shot");
    assert!(fs::read(folder.path().join("shot.png"))?.starts_with(b"\x89PNG"));
    Ok(())
}
