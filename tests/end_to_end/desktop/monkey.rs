use egui::pos2;
use fastrand::Rng;

use super::*;

/// With nothing that opens a file's dialog.
const KEYS: [Key; 24] = {
    use Key::*;
    [Num1, Num2, Num3, Num4, Num6, A, B, D, E, G, H, I, K, L, M, P, R, S, X, Z, Z, Tab, Enter, Escape]
};

#[test]
fn random_input_never_panics_and_can_all_be_undone() -> Result<()> {
    for seed in 0..std::env::var("K3D_MONKEYS").map_or(Ok(3), |count| count.parse())? {
        let (mut random, mut doc) = (Rng::with_seed(seed), cube()?);
        let ring = doc.add(
            "PolyTorus",
            props! { u_segments: 6, v_segments: 4, major_radius: 2.5, minor_radius: 0.4 },
        )?;
        doc.add("MeshInstance", props! { input_mesh: ring, parent: doc.find("Cube")?, scale: [-1, 1, 1] })?;
        let mut desk = Desk::new(doc)?;
        let (before, first) = (desk.text()?, desk.doc().revision());
        for _ in 0..150 {
            // Mostly about the objects, and never on the menus.
            let mut place = || match random.u8(..3) {
                0 => pos2(1280.0 * random.f32(), 60.0 + 700.0 * random.f32()),
                _ => pos2(470.0 + 400.0 * (random.f32() - 0.5), 290.0 + 250.0 * (random.f32() - 0.5)),
            };
            let (from, to, key) = (place(), place(), KEYS[random.usize(..KEYS.len())]);
            let modifiers = [NONE, NONE, NONE, SHIFT, CTRL, ALT][random.usize(..6)];
            match random.u8(..10) {
                0..=2 => desk.click_at(modifiers, from),
                3 => desk.drag_with(
                    PointerButton::Primary,
                    modifiers,
                    &[from, from.lerp(to, 0.1), from.lerp(to, 0.3)],
                ),
                4 => desk.key(SHIFT, [Key::F3, Key::F6, Key::F12][random.usize(..3)]),
                _ => desk.key(if key == Key::S { NONE } else { modifiers }, key),
            }
            if desk.app().editor().scene().batches().any(|batch| batch.mesh().faces().len() > 3000) {
                break;
            }
        }
        (0..3).for_each(|_| desk.key(NONE, Key::Escape));
        // From an open popup, keys can reach the menu that starts a new document.
        if desk.app().title().starts_with("Untitled") {
            continue;
        }
        while desk.doc().revision() != first {
            let revision = desk.doc().revision();
            desk.key(CTRL, Key::Z);
            assert_ne!(desk.doc().revision(), revision, "seed {seed}: {}", desk.app().title());
        }
        assert_eq!(desk.text()?, before, "seed {seed}");
    }
    Ok(())
}
