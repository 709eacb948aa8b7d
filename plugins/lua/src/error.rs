//! Between Lua's errors and k3d's.

pub fn raise<T>(message: impl std::fmt::Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}

/// Turns k3d's errors into Lua's, with their whole chain of causes as the message.
pub trait OrRaise<T> {
    fn or_raise(self) -> mlua::Result<T>;
}

impl<T, E: Into<k3d_core::Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> mlua::Result<T> {
        self.map_err(|error| mlua::Error::runtime(format!("{:#}", error.into())))
    }
}

/// `script:line: cause`, with no traceback.
pub fn describe(error: &mlua::Error) -> String {
    let (cause, traceback) = match error {
        mlua::Error::SyntaxError { message, .. } => return message.clone(),
        mlua::Error::RuntimeError(message) => {
            let (cause, traceback) = message.split_once("\nstack traceback:").unwrap_or((message, ""));
            // The sandbox's own Lua has no lines.
            (cause.trim_start_matches("?:-1: ").to_owned(), traceback)
        }
        mlua::Error::CallbackError { traceback, cause } => (describe(cause), traceback.as_str()),
        other => return other.to_string(),
    };
    let frames = traceback.lines().filter_map(|frame| frame.trim().split_once(": in "));
    let mut places = frames.filter_map(|(place, _)| Some((place.rsplit_once(':')?.0, place)));
    match places.find(|(script, _)| !script.starts_with("__mlua")) {
        Some((script, place)) if !cause.starts_with(&format!("{script}:")) => format!("{place}: {cause}"),
        _ => cause,
    }
}

pub fn is_out_of_memory(error: &mlua::Error) -> bool {
    match error {
        mlua::Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        mlua::Error::RuntimeError(message) => message.starts_with("not enough memory"),
        other => matches!(other, mlua::Error::MemoryError(_)),
    }
}
