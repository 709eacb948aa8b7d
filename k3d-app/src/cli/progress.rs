//! A progress bar on standard error, where that is a terminal.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};
use k3d_core::node::ProgressDisplay;

const STEPS: u64 = 1000;

pub fn on_terminal() -> ProgressDisplay {
    let shown = Mutex::new(None);
    Box::new(move |label, done| {
        let Ok(mut shown) = shown.lock() else { return };
        let Some(done) = done else { return shown.take().iter().for_each(ProgressBar::finish_and_clear) };
        let bar = shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
                .expect("the template is valid");
            ProgressBar::new(STEPS).with_style(style).with_message(label.replace(char::is_control, " "))
        });
        bar.set_position((done * STEPS as f64) as u64);
    })
}
