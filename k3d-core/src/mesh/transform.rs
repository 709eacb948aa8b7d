//! Moving a whole mesh, and turning primitives over.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{Attribute, Domain, Element, Kind, Mesh, NurbsPatch, Origins, PatchForm, Quadric, Site, names};
use crate::data::{Ragged, parallel};
use crate::geometry::normal_matrix;

impl Mesh {
    /// This mesh after `matrix`, with its normals and quadrics. A mirror image still faces outwards.
    pub fn transformed(&self, matrix: &DAffine3) -> Self {
        if *matrix == DAffine3::IDENTITY {
            return self.clone();
        }
        let turn = normal_matrix(matrix.matrix3);
        let mut moved =
            self.clone().with_points(parallel::map(self.points(), |&point| matrix.transform_point3(point)));
        if matrix.matrix3 != DAffine3::IDENTITY.matrix3 {
            for name in names::NORMALS {
                moved =
                    moved.with_values_mapped(name, |&normal: &DVec3| (turn * normal).normalize_or(normal));
            }
        }
        moved = moved.with_values_mapped(names::FORM, |form: &PatchForm| match form.quadric() {
            Some(quadric) => {
                PatchForm::Quadric(Arc::new(Quadric { matrix: *matrix * quadric.matrix, ..*quadric }))
            }
            None => form.clone(),
        });
        if matrix.matrix3.determinant() < 0.0 {
            moved.with_faces_reversed(|_| true).with_patches_reversed(|_| true)
        } else {
            moved
        }
    }

    /// This mesh with each value of one name and type replaced, on every domain.
    pub fn with_values_mapped<T: Element>(self, name: &str, map: impl Fn(&T) -> T + Sync) -> Self {
        self.clone().attributes().filter(|&(_, other, _)| other == name).fold(
            self,
            |mesh, (domain, _, attribute)| {
                let Some(values) = T::downcast(attribute.values()) else { return mesh };
                let values = parallel::tabulate(values.len(), |row| map(&values[row]));
                mesh.with_attribute(domain, name, attribute.with_values(values))
            },
        )
    }

    /// This mesh with the corners of some faces in reverse order. Stored normals stay as they are.
    pub fn with_faces_reversed(self, is_chosen: impl Fn(usize) -> bool + Sync) -> Self {
        let faces = self.faces().clone();
        // The edge that leaves a corner is the one that came to it.
        let sources = |shift: usize| {
            parallel::fill_rows(faces.offsets(), |face, row: &mut [u32]| {
                let (start, size, is_chosen) = (faces.offsets().start(face), row.len(), is_chosen(face));
                for (place, source) in row.iter_mut().enumerate() {
                    *source = (start + if is_chosen { (2 * size - 1 - shift - place) % size } else { place })
                        as u32;
                }
            })
        };
        let (corners, old) = (sources(0), self.clone());
        let reversed = self.with_faces(faces.with_corners(parallel::gather(faces.corners(), &corners)));
        let on_edges = old
            .attributes()
            .filter(|&(domain, name, _)| domain == Domain::FACE_CORNER && names::is_on_edges(name));
        on_edges.fold(
            reversed.with_carried(Domain::FACE_CORNER, || Origins::Copied(corners)),
            |mesh, (domain, name, edges)| {
                mesh.with_attribute(domain, name, edges.carried(&Origins::Copied(sources(1))))
            },
        )
    }

    /// This mesh with no stored normals.
    pub fn without_normals(self) -> Self {
        self.without_attributes(|_, name| names::NORMALS.contains(&name))
    }

    /// This mesh with each stored normal of a face replaced by `map(face, normal)`, or dropped.
    pub fn with_normals_mapped(self, map: impl Fn(usize, DVec3) -> Option<DVec3> + Sync) -> Self {
        let (old, faces) = (self.clone(), self.faces().clone());
        names::NORMALS.into_iter().filter(|_| !faces.is_empty()).fold(self, |mesh, name| {
            let Some(normals) = old.resolve::<DVec3>(Kind::Face, name).stored() else { return mesh };
            let mapped = parallel::tabulate(faces.corners().len(), |corner| {
                let site = Site::corner(&faces, corner);
                map(site.primitive?, *normals.get(site)?)
            });
            let shows_through = [Domain::Detail, Domain::FACE, Domain::Point, Domain::FACE_CORNER];
            let cleared =
                mesh.without_attributes(|domain, other| other == name && shows_through.contains(&domain));
            if mapped.iter().all(Option::is_none) {
                return cleared;
            }
            cleared.with_attribute(Domain::FACE_CORNER, name, Attribute::partial(mapped))
        })
    }

    /// This mesh with u running the other way in some patches, which turns them over. Quadrics stay.
    pub fn with_patches_reversed(self, is_chosen: impl Fn(usize) -> bool) -> Self {
        let patches = self.primitives(Kind::Patch).clone();
        if patches.is_empty() {
            return self;
        }
        let (mut corners, mut forms) = (Vec::from_iter(0..patches.values().len() as u32), Vec::new());
        let mut parameters = Vec::from_iter(0..4 * patches.len() as u32);
        for (patch, range) in patches.offsets().ranges().enumerate() {
            let form = self.patch_form(patch);
            match (form, &mut parameters[4 * patch..][..4]) {
                _ if !is_chosen(patch) || form.quadric().is_some() => {}
                (PatchForm::BezierTriangle(_), corners) => corners.swap(1, 2),
                (_, corners) => corners.chunks_mut(2).for_each(<[u32]>::reverse),
            }
            forms.push(if is_chosen(patch) { form.reverse_rows(&mut corners[range]) } else { form.clone() });
        }
        self.with_primitives(
            Kind::Patch,
            Ragged::new(patches.offsets().clone(), parallel::gather(patches.values(), &corners)),
        )
        .with_carried(Domain::Corner(Kind::Patch), || Origins::Copied(corners))
        .with_carried(Domain::PatchParameter, || Origins::Copied(parameters))
        .with_attribute(Domain::Primitive(Kind::Patch), names::FORM, Attribute::new(forms))
    }
}

impl PatchForm {
    /// Reverses each row of `controls`, and gives the form that makes the same surface of them.
    fn reverse_rows(&self, controls: &mut [u32]) -> Self {
        fn reverse<T>(mut rest: &mut [T], widths: impl Iterator<Item = usize>) {
            widths.map_while(|width| rest.split_off_mut(..width)).for_each(<[T]>::reverse);
        }

        match self {
            Self::Bilinear | Self::Bicubic => {
                reverse(controls, std::iter::repeat(controls.len().isqrt()));
                self.clone()
            }
            Self::BezierTriangle(weights) => {
                let mut weights = weights.to_vec();
                reverse(controls, 1..);
                reverse(&mut weights, 1..);
                Self::BezierTriangle(weights.into())
            }
            Self::Nurbs(patch) => {
                let (mut new, [start, end]) = (NurbsPatch::clone(patch), patch.knots[0].range());
                reverse(controls, std::iter::repeat(patch.knots[0].count()));
                reverse(&mut new.weights, std::iter::repeat(patch.knots[0].count()));
                new.knots[0] = patch.knots[0].reversed();
                new.trims
                    .iter_mut()
                    .flatten()
                    .flat_map(|curve| &mut curve.points)
                    .for_each(|point| point.x = start + end - point.x);
                Self::Nurbs(Arc::new(new))
            }
            Self::Quadric(_) => self.clone(),
        }
    }
}
