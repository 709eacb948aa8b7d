//! The text of a node's script, and the parameters that it declares.

use std::path::Path;
use std::sync::Arc;

use k3d_core::node::{Property, PropertyInfo};
use k3d_core::prelude::*;
use k3d_core::{Value, files};
use mlua::chunk::ChunkMode;
use mlua::{FromLuaMulti, Lua, Table};

use crate::convert::{Options, data, from_lua};
use crate::error::OrRaise;

#[derive(Clone)]
pub struct Script {
    /// What errors call it.
    name: String,
    text: String,
}

impl Script {
    pub fn new(name: &str, text: &str) -> Self {
        // A first line such as `#!/usr/bin/env k3d` becomes a comment, so that lines keep their numbers.
        Self { name: name.into(), text: format!("{}{text}", if text.starts_with("#!") { "--" } else { "" }) }
    }

    /// From a node's `script` or its `file`, whichever is set.
    pub fn of_node(script: &str, file: &Path, cx: &Context) -> Result<Self> {
        let Some(name) = file.file_name() else {
            ensure!(!script.is_empty(), "neither `script` nor `file` is set");
            return Ok(Self::new("script", script));
        };
        ensure!(script.is_empty(), "both `script` and `file` are set");
        Ok(Self::new(&name.to_string_lossy(), &files::decode(&cx.read_file(file)?)))
    }

    /// Whether `word` stands anywhere in it.
    pub fn mentions(&self, word: &str) -> bool {
        self.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|other| other == word)
    }

    pub fn call<T: FromLuaMulti>(&self, lua: &Lua, arguments: impl mlua::IntoLuaMulti) -> mlua::Result<T> {
        self.compile(lua)?.call(arguments)
    }

    pub fn compile(&self, lua: &Lua) -> mlua::Result<mlua::Function> {
        lua.load(&self.text).set_name(format!("@{}", self.name)).set_mode(ChunkMode::Text).into_function()
    }

    /// Runs it with `parameter` in scope.
    pub fn run_in_node<T: FromLuaMulti>(&self, lua: &Lua, cx: &Context) -> mlua::Result<T> {
        let cx = cx.clone();
        let parameter = move |lua: &Lua, (name, default, options): (String, mlua::Value, Option<Table>)| {
            let options = Options::new(options, &["type", "min", "max", "choices", "doc"], None)?;
            data(lua, &declare(&cx, &name, &from_lua(default, None)?, &options).or_raise()?)
        };
        lua.globals().set("parameter", lua.create_function(parameter)?)?;
        self.call(lua, ())
    }
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum Sort {
    Number,
    Integer,
    Boolean,
    Color,
    Vector,
    Text,
}

/// Gives the parameter's value, in one form however it was written.
fn declare(cx: &Context, name: &str, default: &Value, options: &Options) -> Result<Value> {
    let sort = options.read("type")?.unwrap_or(match default {
        Value::Boolean(_) => Sort::Boolean,
        Value::Text(_) | Value::List(_) if Color::from_value(default).is_ok() => Sort::Color,
        Value::List(_) => Sort::Vector,
        Value::Text(_) => Sort::Text,
        _ => Sort::Number,
    });
    let declare = match sort {
        Sort::Number => declare_as::<f64>,
        Sort::Integer => declare_as::<i64>,
        Sort::Boolean => declare_as::<bool>,
        Sort::Color => declare_as::<Color>,
        Sort::Vector => declare_as::<DVec3>,
        Sort::Text => declare_as::<Arc<str>>,
    };
    declare(cx, name, default, options).with_context(|| format!("parameter `{name}`"))
}

fn declare_as<T: Property>(cx: &Context, name: &str, default: &Value, options: &Options) -> Result<Value> {
    let is_word = name.starts_with(char::is_alphabetic)
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    ensure!(is_word && name.len() <= 100, "a name is a letter, and then letters, digits or underscores");
    let doc: Arc<str> = options.read("doc")?.unwrap_or_default();
    let mut info = PropertyInfo::new(name, &doc, default.read_as::<T>("its default")?);
    (info.min, info.max, info.choices) =
        (options.read("min")?, options.read("max")?, options.read("choices")?.unwrap_or_default());
    let value = cx.parameter(info.clone())?;
    Ok(if info.choices.is_empty() {
        T::from_value(&value)?.into_value()
    } else {
        info.choose(&value)?.clone().into()
    })
}
