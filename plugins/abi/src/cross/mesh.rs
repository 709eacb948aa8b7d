//! Meshes and their attributes.

use k3d_core::cache::Key;
use k3d_core::mesh::Values;
use k3d_core::prelude::*;

use super::packed::Packed;
use super::{Cross, Side, list, text};
use crate::c::*;

const KINDS: [K3dKind; 4] = [K3dKind::Face, K3dKind::Curve, K3dKind::Particle, K3dKind::Patch];

impl Cross for Mesh {
    type Raw = K3dMesh;

    fn lend(&self, side: &impl Side) -> Result<K3dMesh> {
        let attributes =
            self.attributes().map(|(domain, name, attribute)| lend_attribute(domain, name, attribute, side));
        let (attributes, attribute_count) = side.arena().list(attributes.collect::<Result<_>>()?);
        let mut primitives = [K3dRows::default(); 4];
        for kind in KINDS {
            primitives[kind as usize] = self.primitives(kind.into()).lend(side)?;
        }
        Ok(K3dMesh {
            points: self.points().lend(side)?,
            primitives,
            attributes,
            attribute_count,
            handle: side.lend_mesh(self),
        })
    }

    unsafe fn take(raw: &K3dMesh, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        side.take_mesh(raw.handle, || unsafe {
            let mut mesh = Self::new(Array::take(&raw.points, side).context("points")?);
            for kind in KINDS {
                let rows = Ragged::take(&raw.primitives[kind as usize], side);
                mesh = mesh.with_primitives(
                    kind.into(),
                    rows.with_context(|| format!("{}s", Kind::from(kind).name()))?,
                );
            }
            for attribute in list(raw.attributes, raw.attribute_count)? {
                let name = text(attribute.name)?;
                let taken = take_attribute(attribute, side).with_context(|| format!("attribute `{name}`"))?;
                mesh = mesh.with_attribute(domain_of(attribute), name, taken);
            }
            Ok(mesh)
        })
    }
}

fn domain_of(raw: &K3dAttribute) -> Domain {
    match raw.domain {
        K3dDomain::Detail => Domain::Detail,
        K3dDomain::Primitive => Domain::Primitive(raw.kind.into()),
        K3dDomain::Point => Domain::Point,
        K3dDomain::Corner => Domain::Corner(raw.kind.into()),
        K3dDomain::PatchParameter => Domain::PatchParameter,
    }
}

fn lend_attribute(
    domain: Domain,
    name: &str,
    attribute: &Attribute,
    side: &impl Side,
) -> Result<K3dAttribute> {
    let (domain, kind) = match domain {
        Domain::Detail => (K3dDomain::Detail, Kind::Face),
        Domain::Primitive(kind) => (K3dDomain::Primitive, kind),
        Domain::Point => (K3dDomain::Point, Kind::Face),
        Domain::Corner(kind) => (K3dDomain::Corner, kind),
        Domain::PatchParameter => (K3dDomain::PatchParameter, Kind::Patch),
    };
    let plain = |values| (K3dPacking::Plain, K3dRows { values, ..K3dRows::default() });
    let (packing, K3dRows { offsets, values }) = match attribute.values() {
        Values::Boolean(values) => plain(values.lend(side)?),
        Values::Integer(values) => plain(values.lend(side)?),
        Values::Real(values) => plain(values.lend(side)?),
        Values::Vec2(values) => plain(values.lend(side)?),
        Values::Vec3(values) => plain(values.lend(side)?),
        Values::Vec4(values) => plain(values.lend(side)?),
        Values::Color(values) => plain(values.lend(side)?),
        Values::Text(values) => (K3dPacking::Text, pack(values, side)?),
        Values::Indices(values) => (K3dPacking::Indices, pack(values, side)?),
        Values::Image(values) => (K3dPacking::Image, pack(values, side)?),
        Values::Texture(values) => (K3dPacking::Texture, pack(values, side)?),
        Values::CurveForm(values) => (K3dPacking::CurveForm, pack(values, side)?),
        Values::PatchForm(values) => (K3dPacking::PatchForm, pack(values, side)?),
    };
    let (name, rows) = (side.arena().text(name)?, attribute.rows().cloned().lend(side)?);
    Ok(K3dAttribute { name, domain, kind: kind.into(), packing, values, offsets, rows })
}

unsafe fn take_attribute(raw: &K3dAttribute, side: &impl Side) -> Result<Attribute> {
    let (values, packed) = (&raw.values, &K3dRows { offsets: raw.offsets, values: raw.values });
    // SAFETY: the caller's promise.
    unsafe {
        let values = match (raw.packing, values.element) {
            (K3dPacking::Plain, K3dElement::Boolean) => Values::Boolean(Array::take(values, side)?),
            (K3dPacking::Plain, K3dElement::Integer) => Values::Integer(Array::take(values, side)?),
            (K3dPacking::Plain, K3dElement::Real) => Values::Real(Array::take(values, side)?),
            (K3dPacking::Plain, K3dElement::Real2) => Values::Vec2(Array::take(values, side)?),
            (K3dPacking::Plain, K3dElement::Real3) => Values::Vec3(Array::take(values, side)?),
            (K3dPacking::Plain, K3dElement::Real4) => Values::Vec4(Array::take(values, side)?),
            (K3dPacking::Plain, K3dElement::Color) => Values::Color(Array::take(values, side)?),
            (K3dPacking::Plain, other) => bail!("an attribute cannot hold {other:?}"),
            (K3dPacking::Text, _) => Values::Text(unpack(packed, side)?),
            (K3dPacking::Indices, _) => Values::Indices(unpack(packed, side)?),
            (K3dPacking::Image, _) => Values::Image(unpack(packed, side)?),
            (K3dPacking::Texture, _) => Values::Texture(unpack(packed, side)?),
            (K3dPacking::CurveForm, _) => Values::CurveForm(unpack(packed, side)?),
            (K3dPacking::PatchForm, _) => Values::PatchForm(unpack(packed, side)?),
        };
        Ok(Attribute::from_parts(values, Cross::take(&raw.rows, side)?))
    }
}

fn pack<T: Packed>(values: &Array<T>, side: &impl Side) -> Result<K3dRows> {
    let rows = || Ragged::from_iter(values.iter().map(T::pack));
    side.cache().get_or_build(&Key::new::<(T, K3dRows)>().with(values), rows).lend(side)
}

unsafe fn unpack<T: Packed, S: Side>(raw: &K3dRows, side: &S) -> Result<Array<T>> {
    // SAFETY: the caller's promise.
    let rows = unsafe { Ragged::take(raw, side) }?;
    let values = || rows.rows().map(T::unpack::<S>).collect();
    side.cache().try_get_or_build(&Key::new::<(K3dRows, T)>().with(&rows), values)
}
