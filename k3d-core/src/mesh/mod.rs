//! Meshes: points, blocks of primitives on them, and attributes.

mod attribute;
mod carry;
mod combine;
mod deform;
mod faces;
mod form;
mod hint;
mod info;
mod marks;
pub mod names;
mod quadric;
mod rebuild;
mod resolve;
mod selection;
mod texture;
mod transform;
mod validate;

use std::collections::BTreeMap;

use glam::DVec3;
use serde::Serialize;

pub use attribute::{Attribute, Element, Values};
pub use carry::{Lineage, Origins};
pub use deform::{deform, displace, move_towards};
pub use faces::{Face, Faces};
pub use form::{CurveForm, NurbsPatch, PatchForm, Spline, TrimCurve};
pub use hint::Hint;
pub use info::{AttributeInfo, MeshInfo, SelectedCounts};
pub use marks::{Combine, Marks, Selectable};
pub use quadric::{Quadric, QuadricShape};
pub use rebuild::{Corner, OldCorners, Rebuild};
pub use resolve::{Numbers, Resolved, Site};
pub use selection::{Selection, Weights};
pub use texture::Texture;
pub use validate::{MAX_ELEMENTS, check_size};

use crate::cache::{Footprint, argument};
use crate::data::{Array, Identity, Ragged, Reuse, Shared};

/// A kind of primitive. Each kind is one block of rows of point indices, with its own attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A polygon of three or more corners, anticlockwise seen from the front.
    Face,
    /// Two or more points with a [`CurveForm`], a polyline by default. A closed one ends on its first point.
    Curve,
    /// A single point that is meant to be seen.
    Particle,
    /// Points with a [`PatchForm`]: a curved surface.
    Patch,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Face, Self::Curve, Self::Particle, Self::Patch];

    /// The fewest points that one can have.
    pub fn fewest_points(self) -> usize {
        match self {
            Self::Face => 3,
            Self::Curve => 2,
            Self::Particle => 1,
            Self::Patch => 0,
        }
    }

    /// The kind's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Face => "face",
            Self::Curve => "curve",
            Self::Particle => "particle",
            Self::Patch => "patch",
        }
    }
}

/// What an attribute has one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Domain {
    /// The whole mesh.
    Detail,
    /// Each primitive of a kind.
    Primitive(Kind),
    /// Each point.
    Point,
    /// Each use of a point by a primitive of a kind, also called a vertex.
    Corner(Kind),
    /// Four for each patch, at (0, 0), (1, 0), (0, 1) and (1, 1) of its parameters. A triangle uses three.
    PatchParameter,
}

impl Domain {
    /// Each face.
    pub const FACE: Self = Self::Primitive(Kind::Face);
    /// Each corner of each face.
    pub const FACE_CORNER: Self = Self::Corner(Kind::Face);
}

/// From the name that it is shown by.
impl std::str::FromStr for Domain {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        let per_kind = Kind::ALL.into_iter().flat_map(|kind| [Self::Primitive(kind), Self::Corner(kind)]);
        let domains = Vec::from_iter(
            [Self::Detail, Self::Point].into_iter().chain(per_kind).chain([Self::PatchParameter]),
        );
        let names = Vec::from_iter(domains.iter().map(Self::to_string));
        Ok(domains[crate::Value::from(name).choose(&Vec::from_iter(names.iter().map(String::as_str)))?])
    }
}

impl std::fmt::Display for Domain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Detail => formatter.write_str("detail"),
            Self::Primitive(kind) => formatter.write_str(kind.name()),
            Self::Point => formatter.write_str("point"),
            Self::Corner(kind) => write!(formatter, "{} corner", kind.name()),
            Self::PatchParameter => formatter.write_str("patch parameter"),
        }
    }
}

/// A set of immutable arrays. Cloning a mesh copies no data, and changing it copies only what changes.
///
/// ```
/// use k3d_core::prelude::*;
///
/// let triangle = Mesh::new([DVec3::ZERO, DVec3::X, DVec3::Y])
///     .with_faces(Faces::from_iter([[0, 1, 2]]))
///     .with_attribute(Domain::FACE, names::COLOR, Attribute::new([Color::WHITE]));
/// triangle.validate()?;
///
/// let raised = triangle.clone().with_points([DVec3::Z, DVec3::X, DVec3::Y]);
/// assert_eq!(Hint::between(&triangle, &raised), Hint::GEOMETRY);
/// # Ok::<(), k3d_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh(Shared<Parts>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Parts {
    points: Array<DVec3>,
    faces: Faces,
    curves: Ragged<u32>,
    particles: Ragged<u32>,
    patches: Ragged<u32>,
    attributes: BTreeMap<Domain, BTreeMap<String, Attribute>>,
}

impl Parts {
    fn block_mut(&mut self, kind: Kind) -> &mut Ragged<u32> {
        match kind {
            Kind::Face => &mut self.faces.0,
            Kind::Curve => &mut self.curves,
            Kind::Particle => &mut self.particles,
            Kind::Patch => &mut self.patches,
        }
    }
}

impl Mesh {
    /// A mesh of points alone.
    pub fn new(points: impl Into<Array<DVec3>>) -> Self {
        Self::default().with_points(points)
    }

    /// The points that all primitives share.
    pub fn points(&self) -> &Array<DVec3> {
        &self.0.points
    }

    /// Whether it has no point and no quadric.
    pub fn is_empty(&self) -> bool {
        self.0.points.is_empty() && self.0.patches.is_empty()
    }

    /// The faces.
    pub fn faces(&self) -> &Faces {
        &self.0.faces
    }

    /// The point indices of each primitive of a kind.
    pub fn primitives(&self, kind: Kind) -> &Ragged<u32> {
        match kind {
            Kind::Face => &self.0.faces,
            Kind::Curve => &self.0.curves,
            Kind::Particle => &self.0.particles,
            Kind::Patch => &self.0.patches,
        }
    }

    /// The number of elements in a domain.
    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Detail => 1,
            Domain::Primitive(kind) => self.primitives(kind).len(),
            Domain::Point => self.points().len(),
            Domain::Corner(kind) => self.primitives(kind).values().len(),
            Domain::PatchParameter => 4 * self.primitives(Kind::Patch).len(),
        }
    }

    /// The attribute stored on one domain. To read a value wherever it is stored, see [`Mesh::resolve`].
    pub fn attribute(&self, domain: Domain, name: &str) -> Option<&Attribute> {
        self.0.attributes.get(&domain)?.get(name)
    }

    /// Every attribute, by domain and then by name.
    pub fn attributes(&self) -> impl Iterator<Item = (Domain, &str, &Attribute)> {
        let domains = self.0.attributes.iter();
        domains
            .flat_map(|(&domain, named)| named.iter().map(move |(name, data)| (domain, name.as_str(), data)))
    }

    /// What all clones of this mesh have in common.
    pub fn identity(&self) -> &Identity {
        self.0.identity()
    }

    /// This mesh with other points.
    pub fn with_points(mut self, points: impl Into<Array<DVec3>>) -> Self {
        self.0.edit().points = points.into();
        self
    }

    /// This mesh with other faces. To keep their attributes in step, see [`Mesh::rebuilt`].
    pub fn with_faces(self, faces: Faces) -> Self {
        self.with_primitives(Kind::Face, faces.0)
    }

    /// This mesh with other primitives of one kind.
    pub fn with_primitives(mut self, kind: Kind, primitives: Ragged<u32>) -> Self {
        *self.0.edit().block_mut(kind) = primitives;
        self
    }

    /// This mesh with an attribute added or replaced.
    pub fn with_attribute(mut self, domain: Domain, name: &str, attribute: Attribute) -> Self {
        self.0.edit().attributes.entry(domain).or_default().insert(name.into(), attribute);
        self
    }

    /// This mesh with no attribute called `name` on any domain.
    pub fn without_attribute(self, name: &str) -> Self {
        self.without_attributes(|_, other| other == name)
    }

    /// This mesh without the attributes whose domain and name pass `test`.
    pub fn without_attributes(mut self, test: impl Fn(Domain, &str) -> bool) -> Self {
        if self.attributes().any(|(domain, name, _)| test(domain, name)) {
            self.0.edit().attributes.retain(|&domain, named| {
                named.retain(|name, _| !test(domain, name));
                !named.is_empty()
            });
        }
        self
    }
}

// An entry goes with the very mesh, so it must not hold that, though it may hold its arrays.
argument!(<'a> &'a Mesh, |mesh, key| key.identity(Some(mesh.identity())));

impl Footprint for Mesh {
    fn bytes(&self) -> usize {
        let blocks = Kind::ALL.into_iter().map(|kind| self.primitives(kind).bytes());
        self.points().bytes() + blocks.chain(self.attributes().map(|(.., data)| data.bytes())).sum::<usize>()
    }
}

impl Reuse for Mesh {
    fn reuse(&mut self, earlier: &Self) {
        let parts = self.0.edit();
        parts.points.reuse(earlier.points());
        for kind in Kind::ALL {
            parts.block_mut(kind).reuse(earlier.primitives(kind));
        }
        for (&domain, named) in &mut parts.attributes {
            for (name, attribute) in named {
                earlier.attribute(domain, name).into_iter().for_each(|earlier| attribute.reuse(earlier));
            }
        }
        if Hint::between(earlier, self).is_empty() {
            *self = earlier.clone();
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }
}
