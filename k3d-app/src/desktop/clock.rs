//! The time of an animation, which can be paused.

use std::time::Instant;

pub struct Clock {
    /// The time when it was last started or stopped.
    seconds: f64,
    running_since: Option<Instant>,
}

impl Clock {
    /// One that runs on from `seconds`.
    pub fn new(seconds: f64) -> Self {
        Self { seconds, running_since: Some(Instant::now()) }
    }

    pub fn now(&self) -> f64 {
        self.seconds + self.running_since.map_or(0.0, |start| start.elapsed().as_secs_f64())
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn toggle(&mut self) {
        *self = Self { seconds: self.now(), running_since: (!self.is_running()).then(Instant::now) };
    }
}
