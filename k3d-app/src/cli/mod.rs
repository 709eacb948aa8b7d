//! The command line.

mod document;
mod gif;
mod info;
mod install;
mod new_plugin;
mod nodes;
mod parse;
mod pick;
mod plugins;
mod progress;
mod render;
mod run;
mod view;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use k3d_core::node::Encoding;
use k3d_core::{Result, files};
use k3d_host::Loading;

use document::DocumentOptions;
use plugins::PluginOptions;
use view::ViewOptions;

/// A procedural 3D modeller. With no command, it opens a window.
#[derive(Parser)]
#[command(name = "k3d", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// A document (.ron), mesh files, poly scripts (.lua), or all of them
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    document: DocumentOptions,
    #[command(flatten)]
    painters: view::PainterOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Draw a picture, a film or a line drawing, with no display needed
    Render {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        render: render::RenderOptions,
        #[command(flatten)]
        view: ViewOptions,
    },
    /// Write the visible instances in world space, or save the document
    Export {
        #[command(flatten)]
        input: Input,
        /// The file to write (.obj, .ply, .stl, .gltf, .glb or .ron)
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// For PLY and STL: binary, ascii or big_endian
        #[arg(long, default_value = "binary", value_parser = parse::choice::<Encoding>)]
        encoding: Encoding,
    },
    /// Print counts, bounds, area, volume, attributes and the time each node took
    Info {
        #[command(flatten)]
        input: Input,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print what is under a pixel or in a box of the picture that `render` draws
    Pick {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        pick: pick::PickOptions,
        #[command(flatten)]
        view: ViewOptions,
    },
    /// Run a Lua script that makes, edits, draws and exports documents
    Run {
        #[command(flatten)]
        options: DocumentOptions,
        /// The script, which has the user's rights, and then its arguments
        #[arg(
            value_name = "SCRIPT.lua [ARG]",
            required = true,
            trailing_var_arg = true,
            allow_hyphen_values = true
        )]
        words: Vec<String>,
    },
    /// List the node types, or describe one
    Nodes {
        /// The node type to describe
        #[arg(value_name = "TYPE")]
        type_name: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Print the whole reference as Markdown
        #[arg(long, conflicts_with_all = ["type_name", "json"])]
        markdown: bool,
        #[command(flatten)]
        plugins: PluginOptions,
    },
    /// List the plugins, and why any failed to load
    Plugins {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        plugins: PluginOptions,
    },
    /// Write a Rust crate with a small painter and its test
    NewPlugin(new_plugin::NewPluginOptions),
    /// Save what can still be read of a damaged document
    Salvage {
        /// The damaged document
        file: PathBuf,
        /// A new document (.ron)
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Write the built-in examples into a folder
    Examples {
        /// It is made if it is not there, and no file in it is replaced
        #[arg(default_value = "k3d-examples")]
        folder: PathBuf,
    },
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Man {
        /// A folder such as /usr/local/share/man/man1
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
struct Input {
    /// A document (.ron), a mesh file or a poly script (.lua)
    file: PathBuf,
    #[command(flatten)]
    options: DocumentOptions,
}

/// Runs the program. It ends with 0 on success, 1 on a failure and 2 on bad usage.
pub fn main() -> ExitCode {
    match run(Arguments::parse()).and_then(|output| print(&output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => match error.downcast::<clap::Error>() {
            Ok(usage) => usage.exit(),
            Err(error) => {
                eprintln!("error: {error:#}");
                ExitCode::FAILURE
            }
        },
    }
}

/// Gives what goes to standard output.
fn run(arguments: Arguments) -> Result<String> {
    let Some(command) = arguments.command else { return open_window(arguments).map(|()| String::new()) };
    match command {
        Command::Render { input, render, view } => render.run(&input, &view),
        Command::Export { input, output, encoding } => {
            let mut doc = input.open()?;
            // A document is saved as it is, whether or not its nodes can run.
            if files::extension(&output) != "ron" {
                doc.registry().format(&output)?;
                input.name_errors(document::evaluate(&mut doc))?;
            }
            doc.export_as(&output, encoding)?.iter().for_each(warn);
            Ok(String::new())
        }
        Command::Info { input, json } => {
            let mut doc = input.open()?;
            input.name_errors(document::evaluate(&mut doc))?;
            info::report(&mut doc, json)
        }
        Command::Pick { input, pick, view } => pick.run(&input, &view),
        Command::Run { options, words } => run::script(options, &words).map(|()| String::new()),
        Command::Nodes { type_name, json, markdown, plugins } => {
            let registry = crate::registry_with(&plugins.load(Loading::InPlace)?)?;
            if markdown {
                Ok(nodes::markdown(&registry))
            } else {
                nodes::report(&registry, type_name.as_deref(), json)
            }
        }
        Command::Plugins { json, plugins } => plugins.report(json),
        Command::NewPlugin(options) => options.run(),
        Command::Salvage { file, output } => document::salvage(&file, &output),
        Command::Examples { folder } => install::examples(&folder),
        Command::Completions { shell } => install::completions(Arguments::command(), shell),
        Command::Man { folder } => install::manual(Arguments::command(), &folder),
    }
}

fn open_window(Arguments { files, document: options, painters, .. }: Arguments) -> Result<()> {
    crate::desktop::check_files(&files)?;
    let plugins = options.plugins.load(Loading::Copy)?;
    let doc = options.open_with(options.registry(&plugins)?, &files, |doc| {
        if files.is_empty() {
            let cube = doc.add("PolyCube", k3d_core::props! {})?;
            doc.add("MeshInstance", k3d_core::props! { name: "Cube", input_mesh: cube })?;
        }
        painters.apply(doc)
    })?;
    let program = crate::Desktop::new(plugins, doc.registry().script_limits);
    k3d_desktop::run(std::sync::Arc::new(program), doc, &files)
}

fn print(output: &str) -> Result<()> {
    match std::io::stdout().write_all(output.as_bytes()) {
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

pub(crate) fn warn(message: impl std::fmt::Display) {
    eprintln!("warning: {message}");
}

/// An error that ends the program as bad usage does.
fn misuse(message: impl std::fmt::Display) -> k3d_core::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n")).into()
}

fn json_line(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
