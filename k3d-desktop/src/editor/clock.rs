//! The time of an animation, which can be paused.

use std::time::Instant;

pub struct Clock {
    /// The time when it was last set, started or stopped.
    seconds: f64,
    running_since: Option<Instant>,
    /// What the timeline shows.
    pub range: [f64; 2],
    /// Whether playing goes round within the range.
    pub loops: bool,
}

impl Clock {
    /// One that stands at `seconds`.
    pub fn new(seconds: f64) -> Self {
        Self { seconds, running_since: None, range: [0.0, 10.0], loops: false }
    }

    pub fn now(&self) -> f64 {
        let (Some(start), [from, to]) = (self.running_since, self.range) else { return self.seconds };
        let now = self.seconds + start.elapsed().as_secs_f64();
        if self.loops && to > from { from + (now - from).rem_euclid(to - from) } else { now }
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn toggle(&mut self) {
        (self.seconds, self.running_since) = (self.now(), (!self.is_running()).then(Instant::now));
    }

    /// Stops it there.
    pub fn set(&mut self, seconds: f64) {
        (self.seconds, self.running_since) = (seconds, None);
    }
}
