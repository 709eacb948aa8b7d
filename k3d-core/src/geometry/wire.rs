//! A mesh as lines with normals, and those in groups that face alike, for displays that draw only lines.

use anyhow::Result;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Random, Tolerance};
use crate::cache::{Cache, Footprint, Key};
use crate::data::{Array, Ragged, Reuse, Shared, parallel};
use crate::mesh::{Kind, Mesh};

/// Each edge of a mesh's faces and each segment of its curves, once.
pub struct Wire {
    /// The points.
    pub points: Array<DVec3>,
    /// The two points of each line. The edges come first, in their own order.
    pub ends: Array<u32>,
    /// The unit normal of each line: between those of its faces, or else away from the mesh's middle.
    pub normals: Vec<Vec3>,
    /// The curve of each line after the edges.
    pub curves: Vec<u32>,
    /// Whether patches or splines were tessellated, so that the lines stand for no components of the mesh.
    pub is_derived: bool,
}

/// Lines that face about the same way.
pub struct NormalCluster {
    /// Their mean direction.
    pub normal: DVec3,
    /// Their mean place.
    pub centre: DVec3,
    /// The lines, in rising order.
    pub lines: Array<u32>,
}

impl Cache {
    /// The lines of a mesh.
    pub fn wire(&self, mesh: &Mesh) -> Result<Shared<Wire>> {
        self.try_get_or_build(&Key::new::<Wire>().with(mesh), || Wire::of(mesh, self).map(Shared::new))
    }

    /// The lines in at most `count` clusters.
    pub fn normal_clusters(&self, wire: &Shared<Wire>, count: u32, seed: u32) -> Shared<Vec<NormalCluster>> {
        self.get(Wire::clusters, (wire, count as usize, seed))
    }
}

impl Wire {
    fn of(original: &Mesh, cache: &Cache) -> Result<Self> {
        let mesh = original.tessellated(Tolerance::WIRE)?;
        let (edges, curves, points) = (cache.edges(&mesh), mesh.primitives(Kind::Curve), mesh.points());
        let segments = curves.rows().flat_map(|curve| curve.array_windows::<2>());
        let ends: Array<u32> = edges.pairs().iter().chain(segments).flatten().copied().collect();

        let (mut normals, of_faces) = (vec![Vec3::ZERO; ends.len() / 2], cache.face_normals(&mesh));
        for (&edge, face) in edges.of_corners().iter().zip(mesh.faces().offsets().element_rows()) {
            normals[edge as usize] += of_faces[face as usize];
        }
        let middle = cache.bounds(&mesh).centre();
        normals.par_iter_mut().zip(ends.as_chunks().0).for_each(|(normal, &[a, b])| {
            let outward = || {
                (points[a as usize].midpoint(points[b as usize]) - middle).normalize_or(DVec3::Z).as_vec3()
            };
            *normal = if normal.length() > 1e-4 { normal.normalize() } else { outward() };
        });
        let curves = curves
            .rows()
            .zip(0..)
            .flat_map(|(points, curve)| points[1..].iter().map(move |_| curve))
            .collect();
        Ok(Self { points: points.clone(), ends, normals, curves, is_derived: !mesh.is(original) })
    }

    /// The two points of each line.
    pub fn pairs(&self) -> &[[u32; 2]] {
        self.ends.as_chunks().0
    }

    fn clusters(&self, count: usize, seed: u32) -> Shared<Vec<NormalCluster>> {
        let means = k_means(&self.normals, count, seed);
        let chosen = parallel::map(&self.normals, |&normal| nearest(&means, normal) as u32);
        let members = Ragged::group(means.len(), chosen.into_iter().zip(0u32..));
        let cluster = |(lines, mean): (&[u32], &Vec3)| {
            let ends = lines.iter().flat_map(|&line| self.pairs()[line as usize]);
            let normals = lines.iter().map(|&line| self.normals[line as usize].as_dvec3());
            NormalCluster {
                normal: normals.sum::<DVec3>().normalize_or(mean.as_dvec3()),
                centre: ends.map(|point| self.points[point as usize]).sum::<DVec3>()
                    / (2 * lines.len()) as f64,
                lines: lines.iter().copied().collect(),
            }
        };
        Shared::new(members.rows().zip(&means).filter(|(lines, _)| !lines.is_empty()).map(cluster).collect())
    }
}

fn nearest(means: &[Vec3], normal: Vec3) -> usize {
    let likeness = means.iter().map(|mean| mean.dot(normal)).enumerate();
    likeness.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Lloyd's algorithm on the sphere, started as in Arthur and Vassilvitskii's "k-means++".
fn k_means(all: &[Vec3], count: usize, seed: u32) -> Vec<Vec3> {
    const ROUNDS: usize = 20;

    // A sample finds the means as well as all would.
    let (mut random, wanted) = (Random::new(seed, 0), (8 * count).max(8192));
    let mut draw = |_| all[(random.real() * all.len() as f64) as usize];
    let sample = if all.len() <= wanted { all.to_vec() } else { (0..wanted).map(&mut draw).collect() };

    let (mut means, mut gaps) = (Vec::new(), vec![4.0f32; sample.len()]);
    while means.len() < count && gaps.iter().any(|&gap| gap > 1e-10) {
        let totals = gaps.iter().scan(0.0, |total, &gap| {
            *total += f64::from(gap);
            Some(*total)
        });
        let mean = sample[random.weighted(&Vec::from_iter(totals))];
        gaps.iter_mut().zip(&sample).for_each(|(gap, normal)| *gap = gap.min(normal.distance_squared(mean)));
        means.push(mean);
    }
    for _ in 0..ROUNDS {
        let mut sums = vec![Vec3::ZERO; means.len()];
        let chosen = parallel::map(&sample, |&normal| nearest(&means, normal));
        chosen.into_iter().zip(&sample).for_each(|(mean, &normal)| sums[mean] += normal);
        means.iter_mut().zip(sums).for_each(|(mean, sum)| *mean = sum.normalize_or(*mean));
    }
    means
}

impl Footprint for Wire {
    fn bytes(&self) -> usize {
        self.ends.bytes() + size_of_val(&self.normals[..]) + size_of_val(&self.curves[..])
    }
}

impl Footprint for NormalCluster {
    fn bytes(&self) -> usize {
        self.lines.bytes()
    }
}
