//! Shader programs and their uniforms.

use std::cell::RefCell;

use glow::{HasContext, UniformLocation};
use k3d_core::glam::Mat4;
use k3d_core::{Error, Result, ensure};
use rustc_hash::FxHashMap;

use super::objects::{Name, Owned};
use super::{Device, Texture};

/// The GLSL of one program.
pub struct Sources {
    pub vertex: String,
    pub geometry: Option<String>,
    pub fragment: String,
}

pub struct Program {
    object: Owned<glow::Program>,
    locations: RefCell<FxHashMap<Box<str>, Option<UniformLocation>>>,
}

/// The program in use. Setting a uniform that it does not read does nothing.
pub struct Uniforms<'a> {
    gl: &'a glow::Context,
    program: &'a Program,
}

impl Device {
    /// Fails with the driver's log.
    pub fn program(&self, sources: &Sources) -> Result<Program> {
        let stages = [
            (glow::VERTEX_SHADER, "vertex", Some(&sources.vertex)),
            (glow::GEOMETRY_SHADER, "geometry", sources.geometry.as_ref()),
            (glow::FRAGMENT_SHADER, "fragment", Some(&sources.fragment)),
        ];
        let gl = &self.gl;
        // SAFETY: glow passes each source with its length. A deleted shader lives while it is attached.
        unsafe {
            let object = self.own(gl.create_program(), Name::Program)?;
            for (stage, name, source) in stages {
                let Some(source) = source else { continue };
                let shader = gl.create_shader(stage).map_err(Error::msg)?;
                gl.attach_shader(object.name, shader);
                gl.delete_shader(shader);
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                ensure!(
                    gl.get_shader_compile_status(shader),
                    "its {name} shader does not compile: {}",
                    first_fault(&gl.get_shader_info_log(shader), source)
                );
            }
            gl.link_program(object.name);
            ensure!(
                gl.get_program_link_status(object.name),
                "its shader does not link: {}",
                gl.get_program_info_log(object.name).trim()
            );
            Ok(Program { object, locations: RefCell::default() })
        }
    }

    pub fn use_program<'a>(&'a self, program: &'a Program) -> Uniforms<'a> {
        // SAFETY: the program is linked and alive.
        unsafe { self.gl.use_program(Some(program.object.name)) };
        Uniforms { gl: &self.gl, program }
    }
}

/// The first error of a driver's log, with its line as counted from the last `#line 1` of `source`.
///
/// Drivers write the place as `0:3(12):`, `0(3) :` or `ERROR: 0:3:`.
fn first_fault(log: &str, source: &str) -> String {
    let fault = log.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or(log).trim();
    let located = || {
        let rest = fault.trim_start_matches("ERROR: ").strip_prefix('0')?.get(1..)?;
        let number: usize = rest[..rest.find(|digit: char| !digit.is_ascii_digit())?].parse().ok()?;
        let cause = rest.split_once(": ")?.1.trim_start_matches("error: ");
        let (_, hook) = source.rsplit_once("#line 1\n")?;
        let text = hook
            .lines()
            .nth(number.checked_sub(1)?)
            .map_or_else(String::new, |line| format!(", in `{}`", line.trim()));
        Some(format!("line {number}: {cause}{text}"))
    };
    located().unwrap_or_else(|| fault.into())
}

impl Uniforms<'_> {
    /// A `float`, or a `vec` of as many parts.
    pub fn floats(&self, name: &str, parts: &[f32]) {
        let location = self.location(name);
        // SAFETY: each call is given exactly the parts of one value.
        unsafe {
            match parts.len() {
                1 => self.gl.uniform_1_f32_slice(location.as_ref(), parts),
                2 => self.gl.uniform_2_f32_slice(location.as_ref(), parts),
                3 => self.gl.uniform_3_f32_slice(location.as_ref(), parts),
                _ => self.gl.uniform_4_f32_slice(location.as_ref(), &parts[..4]),
            }
        }
    }

    pub fn integer(&self, name: &str, value: i32) {
        // SAFETY: takes no pointers.
        unsafe { self.gl.uniform_1_i32(self.location(name).as_ref(), value) }
    }

    pub fn matrix(&self, name: &str, matrix: Mat4) {
        // SAFETY: the array is exactly one matrix.
        unsafe {
            self.gl.uniform_matrix_4_f32_slice(self.location(name).as_ref(), false, &matrix.to_cols_array())
        }
    }

    pub fn texture(&self, name: &str, unit: u32, texture: &Texture) {
        // SAFETY: these take no pointers.
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit);
            self.gl.bind_texture(texture.target, Some(texture.object.name));
        }
        self.integer(name, unit as i32);
    }

    fn location(&self, name: &str) -> Option<UniformLocation> {
        let mut locations = self.program.locations.borrow_mut();
        locations.get(name).copied().unwrap_or_else(|| {
            // SAFETY: the program is linked and alive, and glow terminates the name.
            let location = unsafe { self.gl.get_uniform_location(self.program.object.name, name) };
            *locations.entry(name.into()).or_insert(location)
        })
    }
}
