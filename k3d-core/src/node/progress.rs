//! Telling the user how far long work has come.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::{Cancelled, Context};

/// Shows the name of some work and the part of it that is done, or `None` when it is over.
pub type ProgressDisplay = Box<dyn Fn(&str, Option<f64>) + Send + Sync>;

/// Work that is over sooner than this is never shown.
const PATIENCE: Duration = Duration::from_millis(300);

/// One piece of work. Any thread can advance it.
pub struct Progress<'a> {
    cx: &'a Context,
    label: String,
    total: usize,
    done: AtomicUsize,
    started: Instant,
    is_shown: AtomicBool,
}

impl Context {
    /// Starts work of `total` steps.
    pub fn progress(&self, label: String, total: usize) -> Progress<'_> {
        Progress { cx: self, label, total, done: 0.into(), started: Instant::now(), is_shown: false.into() }
    }
}

impl Progress<'_> {
    /// Notes that `steps` more are done. It fails if the result is no longer wanted.
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
        if let Some(show) =
            self.cx.registry().progress_display.as_ref().filter(|_| self.started.elapsed() > PATIENCE)
        {
            self.is_shown.store(true, Ordering::Relaxed);
            show(&self.label, Some(done as f64 / self.total.max(1) as f64));
        }
        self.cx.check_cancelled()
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let Some(show) = self.cx.registry().progress_display.as_ref().filter(|_| *self.is_shown.get_mut())
        {
            show(&self.label, None);
        }
    }
}
