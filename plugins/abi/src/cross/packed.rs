//! Attribute values that C cannot read in place, as rows of words. [`K3dPacking`](crate::c::K3dPacking) gives
//! their layouts.

use std::sync::Arc;

use k3d_core::geometry::Knots;
use k3d_core::glam::UVec2;
use k3d_core::mesh::{CurveForm, NurbsPatch, PatchForm, Quadric, QuadricShape, Spline, Texture, TrimCurve};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use super::{Element, Side};

const TOO_SHORT: &str = "a value ends too soon";

pub(super) trait Packed: Sized + Send + Sync + 'static {
    type Word: Element;

    fn pack(&self) -> Vec<Self::Word>;

    fn unpack<S: Side>(words: &[Self::Word]) -> Result<Self>;
}

impl Packed for String {
    type Word = u8;

    fn pack(&self) -> Vec<u8> {
        self.as_bytes().into()
    }

    fn unpack<S: Side>(bytes: &[u8]) -> Result<Self> {
        Ok(str::from_utf8(bytes)?.into())
    }
}

impl Packed for Vec<i64> {
    type Word = i64;

    fn pack(&self) -> Self {
        self.clone()
    }

    fn unpack<S: Side>(indices: &[i64]) -> Result<Self> {
        Ok(indices.into())
    }
}

impl Packed for Image {
    type Word = u8;

    fn pack(&self) -> Vec<u8> {
        [bytemuck::bytes_of(&self.size), self.pixels.as_flattened()].concat()
    }

    fn unpack<S: Side>(bytes: &[u8]) -> Result<Self> {
        let (size, pixels) = bytes.split_at_checked(size_of::<UVec2>()).context(TOO_SHORT)?;
        let (size, pixels) = (bytemuck::pod_read_unaligned::<UVec2>(size), pixels.as_chunks().0);
        ensure!(size.as_u64vec2().element_product() == pixels.len() as u64, "its pixels do not fit its size");
        Ok(Self { size, pixels: pixels.to_vec().into() })
    }
}

impl Packed for Texture {
    type Word = u8;

    fn pack(&self) -> Vec<u8> {
        [&[self.is_opaque.into()], &self.bytes[..]].concat()
    }

    fn unpack<S: Side>(bytes: &[u8]) -> Result<Self> {
        let (&is_opaque, bytes) = bytes.split_first().context(TOO_SHORT)?;
        Ok(Self { bytes: bytes.to_vec().into(), is_opaque: is_opaque != 0, decoder: S::decode })
    }
}

impl Packed for CurveForm {
    type Word = f64;

    fn pack(&self) -> Vec<f64> {
        match self {
            Self::Linear => vec![0.0],
            Self::Cubic => vec![1.0],
            Self::Nurbs(spline) => [vec![2.0], pack_spline(spline)].concat(),
        }
    }

    fn unpack<S: Side>(reals: &[f64]) -> Result<Self> {
        let mut reals = Reals(reals);
        Ok(match reals.one()? {
            0.0 => Self::Linear,
            1.0 => Self::Cubic,
            2.0 => Self::Nurbs(Arc::new(reals.spline()?)),
            other => bail!("{other} is no form of curve"),
        })
    }
}

impl Packed for PatchForm {
    type Word = f64;

    fn pack(&self) -> Vec<f64> {
        let trim = |curve: &TrimCurve| {
            [pack_list(&curve.points, |point| point.to_array()), pack_spline(&curve.spline)].concat()
        };
        match self {
            Self::Bilinear => vec![0.0],
            Self::Bicubic => vec![1.0],
            Self::BezierTriangle(weights) => [vec![2.0], pack_reals(weights)].concat(),
            Self::Nurbs(patch) => {
                let ([u, v], trims) =
                    (&patch.knots, pack_list(&patch.trims, |curves| pack_list(curves, trim)));
                [vec![3.0], pack_knots(u), pack_knots(v), pack_reals(&patch.weights), trims].concat()
            }
            Self::Quadric(quadric) => {
                [&[4.0, quadric.sweep][..], &quadric.matrix.to_cols_array(), &pack_shape(quadric.shape)]
                    .concat()
            }
        }
    }

    fn unpack<S: Side>(reals: &[f64]) -> Result<Self> {
        let mut reals = Reals(reals);
        let trim = |reals: &mut Reals| {
            Ok(TrimCurve {
                points: reals.list(|reals| reals.some().map(DVec2::from))?,
                spline: reals.spline()?,
            })
        };
        Ok(match reals.one()? {
            0.0 => Self::Bilinear,
            1.0 => Self::Bicubic,
            2.0 => Self::BezierTriangle(reals.list(Reals::one)?.into()),
            3.0 => Self::Nurbs(Arc::new(NurbsPatch {
                knots: [reals.knots()?, reals.knots()?],
                weights: reals.list(Reals::one)?,
                trims: reals.list(|reals| reals.list(trim))?,
            })),
            4.0 => Self::Quadric(Arc::new(Quadric {
                sweep: reals.one()?,
                matrix: DAffine3::from_cols_array(&reals.some()?),
                shape: unpack_shape(reals.0)?,
            })),
            other => bail!("{other} is no form of patch"),
        })
    }
}

fn pack_list<T, Words: IntoIterator<Item = f64>>(items: &[T], pack: impl Fn(&T) -> Words) -> Vec<f64> {
    std::iter::once(items.len() as f64).chain(items.iter().flat_map(pack)).collect()
}

fn pack_reals(reals: &[f64]) -> Vec<f64> {
    pack_list(reals, |&real| [real])
}

fn pack_knots(knots: &Knots) -> Vec<f64> {
    [&[knots.order() as f64][..], &pack_reals(knots.values()), &knots.range()].concat()
}

fn pack_spline(spline: &Spline) -> Vec<f64> {
    [pack_knots(&spline.knots), pack_reals(&spline.weights)].concat()
}

fn pack_shape(shape: QuadricShape) -> Vec<f64> {
    use QuadricShape::*;
    match shape {
        Sphere { radius, heights: [low, high] } => vec![0.0, radius, low, high],
        Cylinder { radius, heights: [low, high] } => vec![1.0, radius, low, high],
        Cone { radius, height } => vec![2.0, radius, height],
        Disk { radius, height } => vec![3.0, radius, height],
        Torus { major_radius, minor_radius, angles: [from, to] } => {
            vec![4.0, major_radius, minor_radius, from, to]
        }
        Paraboloid { radius, heights: [low, high] } => vec![5.0, radius, low, high],
        Hyperboloid { ends: [from, to] } => vec![6.0, from.x, from.y, from.z, to.x, to.y, to.z],
        Teapot => vec![7.0],
    }
}

fn unpack_shape(reals: &[f64]) -> Result<QuadricShape> {
    use QuadricShape::*;
    Ok(match *reals {
        [0.0, radius, low, high] => Sphere { radius, heights: [low, high] },
        [1.0, radius, low, high] => Cylinder { radius, heights: [low, high] },
        [2.0, radius, height] => Cone { radius, height },
        [3.0, radius, height] => Disk { radius, height },
        [4.0, major_radius, minor_radius, from, to] => {
            Torus { major_radius, minor_radius, angles: [from, to] }
        }
        [5.0, radius, low, high] => Paraboloid { radius, heights: [low, high] },
        [6.0, a, b, c, x, y, z] => Hyperboloid { ends: [dvec3(a, b, c), dvec3(x, y, z)] },
        [7.0] => Teapot,
        _ => bail!("{reals:?} is no quadric"),
    })
}

/// What is left of a row.
struct Reals<'a>(&'a [f64]);

impl Reals<'_> {
    fn some<const N: usize>(&mut self) -> Result<[f64; N]> {
        Ok(self.0.split_off(..N).context(TOO_SHORT)?.try_into()?)
    }

    fn one(&mut self) -> Result<f64> {
        self.some().map(|[real]| real)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.one()? as usize).map(|_| item(self)).collect()
    }

    fn knots(&mut self) -> Result<Knots> {
        Knots::new(self.one()? as usize, self.list(Self::one)?)?.limited(self.some()?)
    }

    fn spline(&mut self) -> Result<Spline> {
        Ok(Spline { knots: self.knots()?, weights: self.list(Self::one)? })
    }
}
