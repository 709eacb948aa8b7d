//! Tests of the whole product, as one binary so that it links once. They draw with whatever GL there is.

mod cli;
mod desktop;
mod document;
mod draws;
mod every_modifier;
mod every_painter;
mod files;
mod films;
mod jobs;
mod lod;
mod lua;
mod painters;
mod picking;
mod pictures;
mod plots;
mod plugin_commands;
mod plugins;
mod poly;
mod ray_cast;
mod shaders;
mod sharing;
mod sprites;
mod support;
mod twins;
mod window;
