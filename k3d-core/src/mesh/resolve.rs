//! Finding an attribute's value wherever it is stored.

use std::marker::PhantomData;

use glam::DVec4;

use super::{Attribute, Domain, Element, Kind, Mesh, Values};
use crate::cache::argument;
use crate::data::Ragged;

/// A place to read an attribute at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    /// The corner, counted through all primitives of its kind.
    pub corner: Option<usize>,
    /// The point.
    pub point: Option<usize>,
    /// The primitive.
    pub primitive: Option<usize>,
}

impl Site {
    /// A point, apart from any primitive.
    pub fn point(point: usize) -> Self {
        Self { point: Some(point), ..Self::default() }
    }

    /// A primitive as a whole.
    pub fn primitive(primitive: usize) -> Self {
        Self { primitive: Some(primitive), ..Self::default() }
    }

    /// One corner among `primitives`.
    pub fn corner(primitives: &Ragged<u32>, corner: usize) -> Self {
        let (point, primitive) = (primitives.values()[corner] as usize, primitives.offsets().row_of(corner));
        Self { corner: Some(corner), point: Some(point), primitive: Some(primitive) }
    }
}

/// All that a mesh stores under one name for one kind of primitive.
///
/// Element by element, a corner's value wins over its point's, then its primitive's, then the mesh's.
#[derive(Debug)]
pub struct Resolved<'a, T> {
    /// In order of precedence.
    layers: [Option<&'a Attribute>; 4],
    element: PhantomData<T>,
}

/// Stands in a [`Resolved`] for every type that is up to four numbers.
#[derive(Debug)]
pub enum Numbers {}

impl Mesh {
    /// The attributes called `name` that apply to primitives of `kind` and hold `T`s.
    pub fn resolve<T: Element>(&self, kind: Kind, name: &str) -> Resolved<'_, T> {
        self.resolve_where(kind, name, |values| T::downcast(values).is_some())
    }

    /// The same for those that hold numbers, vectors or colours, whichever it is.
    pub fn resolve_numbers(&self, kind: Kind, name: &str) -> Resolved<'_, Numbers> {
        self.resolve_where(kind, name, |values| values.width().is_some())
    }

    fn resolve_where<T>(&self, kind: Kind, name: &str, fits: fn(&Values) -> bool) -> Resolved<'_, T> {
        let domains = [Domain::Corner(kind), Domain::Point, Domain::Primitive(kind), Domain::Detail];
        let layer = |domain| self.attribute(domain, name).filter(|found| fits(found.values()));
        Resolved { layers: domains.map(layer), element: PhantomData }
    }
}

impl<'a, T: Element> Resolved<'a, T> {
    /// The value at `site`.
    #[inline]
    pub fn get(&self, site: Site) -> Option<&'a T> {
        self.at(site).find_map(|(layer, element)| layer.get(element?))
    }

    /// Every stored value, of all domains.
    pub fn values(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.layers.into_iter().flatten().filter_map(|layer| T::downcast(layer.values())).flatten()
    }
}

impl Resolved<'_, Numbers> {
    /// The most numbers in a value.
    pub fn width(&self) -> usize {
        self.layers.iter().flatten().filter_map(|layer| layer.values().width()).max().unwrap_or(0)
    }

    /// The value at `site`, with zeros after its own numbers.
    #[inline]
    pub fn numbers(&self, site: Site) -> Option<DVec4> {
        self.at(site).find_map(|(layer, element)| Some(layer.values().numbers(layer.row(element?)?)))
    }
}

impl<'a, T> Resolved<'a, T> {
    /// `self`, if the mesh stores anything under the name.
    pub fn stored(self) -> Option<Self> {
        self.layers.iter().any(Option::is_some).then_some(self)
    }

    /// Whether corners on the same point can have different values.
    pub fn has_seams(&self) -> bool {
        matches!(self.layers, [Some(_), ..] | [_, _, Some(_), _])
    }

    /// Where the value at `site` is among [`values`](Self::values).
    #[inline]
    pub fn row(&self, site: Site) -> Option<usize> {
        let mut before = 0;
        self.at(site).find_map(|(layer, element)| {
            let row = element.and_then(|element| layer.row(element)).map(|row| before + row);
            before += layer.values().len();
            row
        })
    }

    #[inline]
    fn at(&self, site: Site) -> impl Iterator<Item = (&'a Attribute, Option<usize>)> {
        let elements = [site.corner, site.point, site.primitive, Some(0)];
        self.layers.into_iter().zip(elements).filter_map(|(layer, element)| Some((layer?, element)))
    }
}

impl<T> Clone for Resolved<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Resolved<'_, T> {}

argument!(<'a, T> Resolved<'a, T>, |resolved, key| resolved.layers.iter().for_each(|layer| layer.describe(key)));

#[cfg(test)]
mod tests {
    use crate::data::NONE;
    use crate::mesh::Site;
    use crate::prelude::*;

    #[test]
    fn corner_beats_point_beats_primitive_beats_detail_element_by_element() {
        let mesh = Mesh::new([DVec3::ZERO; 4])
            .with_faces(Faces::from_iter([[0, 1, 2], [3, 2, 1]]))
            .with_attribute(
                Domain::FACE_CORNER,
                "a",
                Attribute::indexed([1.0], [NONE, 0, NONE, NONE, NONE, NONE]),
            )
            .with_attribute(Domain::Point, "a", Attribute::partial(vec![None, Some(2.0), None, None]))
            .with_attribute(Domain::FACE, "a", Attribute::partial(vec![Some(3.0), None]))
            .with_attribute(Domain::Detail, "a", Attribute::new([4.0]));
        let resolved = mesh.resolve::<f64>(Kind::Face, "a");
        let values: Vec<f64> = resolved.values().copied().collect();

        for (corner, expected) in [3.0, 1.0, 3.0, 4.0, 4.0, 2.0].into_iter().enumerate() {
            let site = Site::corner(mesh.faces(), corner);
            assert_eq!(resolved.get(site), Some(&expected));
            assert_eq!(resolved.row(site).map(|row| values[row]), Some(expected));
        }
        assert_eq!(resolved.get(Site::point(0)), Some(&4.0));
        assert!(mesh.resolve::<Color>(Kind::Face, "a").stored().is_none());
    }
}
