//! What the editor has told the user.

use std::collections::VecDeque;

const MOST_LINES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Typed in the console.
    Command,
    /// By a script.
    Printed,
    Note,
    Warning,
    Error,
}

#[derive(Default)]
pub struct Log {
    pub lines: VecDeque<(Level, String)>,
    /// For the status bar, until the user does something else.
    pub news: Option<(Level, String)>,
}

impl Log {
    pub fn say(&mut self, level: Level, text: impl Into<String>) {
        let text = text.into();
        if matches!(level, Level::Note | Level::Warning | Level::Error) {
            self.news = Some((level, text.clone()));
        }
        if matches!(level, Level::Warning | Level::Error) {
            // A drag or an animation would repeat it with every frame.
            let mut since_command =
                self.lines.iter().rev().take(8).take_while(|(old, _)| *old != Level::Command);
            if since_command.any(|(_, old)| *old == text) {
                return;
            }
            eprintln!("warning: {text}");
        }
        self.lines.extend(text.lines().map(|line| (level, line.to_owned())));
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
    }

    /// The value, or else `None` and the error in the log.
    pub fn check<T>(&mut self, outcome: k3d_core::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.say(Level::Error, format!("{error:#}"))).ok()
    }
}
