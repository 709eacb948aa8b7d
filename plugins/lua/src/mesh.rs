//! A mesh, for reading. Lists count from 1, as Lua's do; the indices in them count from 0.

use k3d_core::cache::Footprint;
use k3d_core::geometry::{Edges, faces_around};
use k3d_core::mesh::{Element, Values};
use k3d_core::prelude::*;
use mlua::{IntoLua, Lua, UserData, UserDataMethods};

use crate::convert::data;
use crate::session::{OrRaise, Session};

pub struct LuaMesh {
    pub mesh: Mesh,
    cache: Cache,
}

impl LuaMesh {
    pub fn new(lua: &Lua, mesh: Mesh, cache: Cache) -> mlua::Result<Self> {
        Session::charge(lua, mesh.points().bytes() + mesh.faces().bytes()).map(|()| Self { mesh, cache })
    }

    fn index(&self, domain: Domain, index: i64) -> mlua::Result<usize> {
        let count = self.mesh.count(domain);
        let found = usize::try_from(index).ok().filter(|&index| index < count);
        found.with_context(|| format!("{domain} {index} does not exist ({count} {domain}s)")).or_raise()
    }

    /// One item per element, which is `false` where the element has no value.
    fn attribute(&self, lua: &Lua, domain: &str, name: &str) -> mlua::Result<Option<Vec<mlua::Value>>> {
        let per_kind = Kind::ALL.into_iter().flat_map(|kind| [Domain::Primitive(kind), Domain::Corner(kind)]);
        let domains = Vec::from_iter([Domain::Detail, Domain::Point].into_iter().chain(per_kind));
        let names = Vec::from_iter(domains.iter().map(Domain::to_string));
        let place = k3d_core::Value::from(domain)
            .choose(&Vec::from_iter(names.iter().map(String::as_str)))
            .or_raise()?;
        let items = |attribute: &Attribute| match attribute.values() {
            Values::Boolean(_) => items(lua, attribute, |&flag: &bool| flag),
            Values::Integer(_) => items(lua, attribute, |&number: &i64| number),
            Values::Real(_) => items(lua, attribute, |&number: &f64| number),
            Values::Vec2(_) => items(lua, attribute, DVec2::to_array),
            Values::Vec3(_) => items(lua, attribute, DVec3::to_array),
            Values::Vec4(_) => items(lua, attribute, k3d_core::glam::DVec4::to_array),
            Values::Color(_) => items(lua, attribute, |color: &Color| color.to_array()),
            Values::Text(_) => items(lua, attribute, String::clone),
        };
        self.mesh.attribute(domains[place], name).map(items).transpose()
    }
}

fn items<T: Element, U: IntoLua>(
    lua: &Lua,
    attribute: &Attribute,
    convert: fn(&T) -> U,
) -> mlua::Result<Vec<mlua::Value>> {
    let item = |element| {
        attribute.get(element).map_or(Ok(mlua::Value::Boolean(false)), |value| convert(value).into_lua(lua))
    };
    (0..attribute.len()).map(item).collect()
}

/// The points that share an edge with each point.
fn neighbours(edges: &Edges, point_count: usize) -> Ragged<u32> {
    Ragged::group(point_count, edges.pairs().iter().flat_map(|&[a, b]| [(a, b), (b, a)]))
}

impl UserData for LuaMesh {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("info", |lua, this, ()| data(lua, &this.mesh.info(&this.cache)));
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
        methods.add_method("face", |_, this, face| {
            Ok(this.mesh.faces()[this.index(Domain::FACE, face)?].to_vec())
        });
        methods.add_method("faces_at", |_, this, point| {
            let (point, mesh) = (this.index(Domain::Point, point)?, &this.mesh);
            Ok(this.cache.get(faces_around, (mesh.faces(), mesh.points().len()))[point].to_vec())
        });
        methods.add_method("neighbours", |_, this, point| {
            let (point, edges) = (this.index(Domain::Point, point)?, this.cache.edges(&this.mesh));
            Ok(this.cache.get(neighbours, (&edges, this.mesh.points().len()))[point].to_vec())
        });
        methods.add_method("attribute", |lua, this, (domain, name): (String, String)| {
            this.attribute(lua, &domain, &name)
        });
    }
}
