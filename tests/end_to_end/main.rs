//! Tests of the whole product, as one binary so that it links once. They draw with whatever GL there is.

mod cli;
mod document;
mod draws;
mod files;
mod lua;
mod picking;
mod pictures;
mod poly;
mod ray_cast;
mod sharing;
mod support;
mod window;
