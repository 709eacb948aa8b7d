//! A mesh. Lists count from 1, as Lua's do; the indices in them count from 0.

pub mod build;

use std::cell::OnceCell;

use k3d_core::cache::Footprint;
use k3d_core::geometry::{Edges, faces_around};
use k3d_core::glam::DVec4;
use k3d_core::mesh::{Element, Values, Weights};
use k3d_core::prelude::*;
use mlua::{IntoLua, Lua, Table, UserData, UserDataMethods};

use crate::convert::{data, sequence};
use crate::error::OrRaise;
use crate::ledger::{Charge, Ledger};

/// Puts the table `k3d` in scope, with `k3d.mesh` in it.
pub fn library(lua: &Lua, cache: Cache) -> mlua::Result<Table> {
    let new = move |lua: &Lua, (points, faces): (Table, Option<Table>)| {
        let mut mesh = Mesh::new(build::points(lua, &points)?);
        if let Some(faces) = faces {
            mesh = mesh.with_faces(build::faces(lua, &faces)?);
        }
        LuaMesh::checked(lua, mesh, &cache)
    };
    let k3d = lua.create_table_from([("mesh", lua.create_function(new)?)])?;
    lua.globals().set("k3d", &k3d).map(|()| k3d)
}

pub struct LuaMesh {
    pub mesh: Mesh,
    cache: Cache,
    /// A script asks for these once per point, which is too often to look in the cache.
    neighbours: OnceCell<Ragged<u32>>,
    faces_around: OnceCell<Ragged<u32>>,
    normals: OnceCell<Array<Vec3>>,
    _charge: Charge,
}

impl LuaMesh {
    pub fn new(lua: &Lua, mesh: Mesh, cache: Cache) -> mlua::Result<Self> {
        let (neighbours, faces_around, normals) = Default::default();
        Ok(Self {
            _charge: Ledger::charge(lua, mesh.bytes())?,
            mesh,
            cache,
            neighbours,
            faces_around,
            normals,
        })
    }

    fn checked(lua: &Lua, mesh: Mesh, cache: &Cache) -> mlua::Result<Self> {
        mesh.validate().or_raise().and_then(|()| Self::new(lua, mesh, cache.clone()))
    }

    fn index(&self, domain: Domain, index: i64) -> mlua::Result<usize> {
        let count = self.mesh.count(domain);
        let found = usize::try_from(index).ok().filter(|&index| index < count);
        found.with_context(|| format!("{domain} {index} does not exist ({count} {domain}s)")).or_raise()
    }

    /// One item per element, which is `false` where the element has no value.
    fn attribute(&self, lua: &Lua, domain: Domain, name: &str) -> mlua::Result<Option<Table>> {
        let items = |attribute: &Attribute| match attribute.values() {
            Values::Boolean(_) => items(lua, attribute, |&flag: &bool| flag),
            Values::Integer(_) => items(lua, attribute, |&number: &i64| number),
            Values::Real(_) => items(lua, attribute, |&number: &f64| number),
            Values::Vec2(_) => items(lua, attribute, DVec2::to_array),
            Values::Vec3(_) => items(lua, attribute, DVec3::to_array),
            Values::Vec4(_) => items(lua, attribute, DVec4::to_array),
            Values::Color(_) => items(lua, attribute, |color: &Color| color.to_array()),
            Values::Text(_) => items(lua, attribute, String::clone),
            Values::Indices(_) => items(lua, attribute, Vec::<i64>::clone),
            // A script can only tell where these are.
            _ => {
                lua.create_sequence_from((0..attribute.len()).map(|element| attribute.row(element).is_some()))
            }
        };
        self.mesh.attribute(domain, name).map(items).transpose()
    }

    fn add_readers<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("info", |lua, this, ()| data(lua, &this.mesh.info(&this.cache)));
        methods.add_method("count", |_, this, name: String| Ok(this.mesh.count(domain(&name)?)));
        methods.add_method("points", |lua, this, ()| {
            lua.create_sequence_from(this.mesh.points().iter().map(DVec3::to_array))
        });
        methods.add_method("faces", |lua, this, ()| lua.create_sequence_from(this.mesh.faces().rows()));
        methods.add_method("edges", |lua, this, ()| {
            lua.create_sequence_from(this.cache.edges(&this.mesh).pairs().iter().copied())
        });
        methods.add_method("point", |_, this, point| {
            Ok(this.mesh.points()[this.index(Domain::Point, point)?].to_array())
        });
        methods.add_method("face", |lua, this, face| {
            this.mesh.faces()[this.index(Domain::FACE, face)?].into_lua(lua)
        });
        methods.add_method("normal", |_, this, point| {
            let normals = this.normals.get_or_init(|| this.cache.point_normals(&this.mesh));
            Ok(normals[this.index(Domain::Point, point)?].to_array())
        });
        methods.add_method("faces_at", |lua, this, point| {
            let find = || this.cache.get(faces_around, (this.mesh.faces(), this.mesh.points().len()));
            this.faces_around.get_or_init(find)[this.index(Domain::Point, point)?].into_lua(lua)
        });
        methods.add_method("neighbours", |lua, this, point| {
            let find =
                || this.cache.get(neighbours, (&this.cache.edges(&this.mesh), this.mesh.points().len()));
            this.neighbours.get_or_init(find)[this.index(Domain::Point, point)?].into_lua(lua)
        });
        methods.add_method("weights", |lua, this, ()| match this.mesh.point_weights(&this.cache) {
            Weights::All => lua.create_sequence_from(this.mesh.points().iter().map(|_| 1.0)),
            Weights::Each(weights) => lua.create_sequence_from(weights.iter().copied()),
        });
        methods.add_method("attribute", |lua, this, (on, name): (String, String)| {
            this.attribute(lua, domain(&on)?, &name)
        });
    }

    fn add_builders<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("with_points", |lua, this, points: Table| {
            let moved = this.mesh.clone().with_points(build::points(lua, &points)?);
            Self::checked(lua, moved.without_normals(), &this.cache)
        });
        methods.add_method("with_faces", |lua, this, faces: Table| {
            let bare = this
                .mesh
                .clone()
                .without_attributes(|domain, _| matches!(domain, Domain::FACE | Domain::FACE_CORNER));
            Self::checked(lua, bare.with_faces(build::faces(lua, &faces)?), &this.cache)
        });
        methods.add_method(
            "with_attribute",
            |lua, this, (on, name, values): (String, String, Option<Table>)| {
                let on = domain(&on)?;
                let mesh = match values
                    .map(|values| build::attribute(lua, &name, &values, this.mesh.count(on)))
                    .transpose()?
                {
                    Some(attribute) => this.mesh.clone().with_attribute(on, &name, attribute),
                    None => {
                        this.mesh.clone().without_attributes(|domain, other| (domain, other) == (on, &name))
                    }
                };
                Self::checked(lua, mesh, &this.cache)
            },
        );
    }
}

impl UserData for LuaMesh {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        Self::add_readers(methods);
        Self::add_builders(methods);
    }
}

fn domain(name: &str) -> mlua::Result<Domain> {
    name.parse::<Domain>().or_raise()
}

fn items<T: Element, U: IntoLua>(
    lua: &Lua,
    attribute: &Attribute,
    convert: fn(&T) -> U,
) -> mlua::Result<Table> {
    let item = |element| {
        attribute.get(element).map_or(Ok(mlua::Value::Boolean(false)), |value| convert(value).into_lua(lua))
    };
    sequence(lua, (0..attribute.len()).map(item))
}

/// The points that share an edge with each point.
fn neighbours(edges: &Edges, point_count: usize) -> Ragged<u32> {
    Ragged::group(point_count, edges.pairs().iter().flat_map(|&[a, b]| [(a, b), (b, a)]))
}
