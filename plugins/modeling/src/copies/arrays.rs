//! Copies in rows, grids and blocks.

use k3d_core::prelude::*;

use super::Layout;
use super::merge::copied;

/// Makes one mesh of a row of copies.
#[derive(Node)]
pub struct MeshArray1D {
    pub input_mesh: Mesh,
    /// Where they go, as from a `TranslateArray1D` or a `RotateArray1D`.
    pub layout: Layout,
    /// The number of copies.
    #[prop(default = 5)]
    pub count: u32,
}

impl Evaluate for MeshArray1D {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        array(&self.input_mesh, &self.layout, [self.count, 1, 1], cx)
    }
}

/// Makes one mesh of a grid of copies.
#[derive(Node)]
pub struct MeshArray2D {
    pub input_mesh: Mesh,
    /// Where they go, as from a `TranslateArray2D` or a `RotateArray2D`.
    pub layout: Layout,
    /// The number of values of the first index.
    #[prop(default = 5)]
    pub count1: u32,
    /// The number of values of the second index.
    #[prop(default = 5)]
    pub count2: u32,
}

impl Evaluate for MeshArray2D {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        array(&self.input_mesh, &self.layout, [self.count1, self.count2, 1], cx)
    }
}

/// Makes one mesh of a block of copies.
#[derive(Node)]
pub struct MeshArray3D {
    pub input_mesh: Mesh,
    /// Where they go, as from a `TranslateArray3D` or a `RotateArray3D`.
    pub layout: Layout,
    /// The number of values of the first index.
    #[prop(default = 5)]
    pub count1: u32,
    /// The number of values of the second index.
    #[prop(default = 5)]
    pub count2: u32,
    /// The number of values of the third index.
    #[prop(default = 5)]
    pub count3: u32,
}

impl Evaluate for MeshArray3D {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        array(&self.input_mesh, &self.layout, [self.count1, self.count2, self.count3], cx)
    }
}

fn array(mesh: &Mesh, layout: &Layout, counts: [u32; 3], cx: &Context) -> Result<Mesh> {
    if layout.is_empty() {
        cx.warn("there is no `layout`, so there are no copies");
        return Ok(Mesh::default());
    }
    let [_, rows, columns] = counts.map(|count| count as usize);
    copied(mesh, counts.map(f64::from).iter().product(), |copy| {
        let index = [copy / columns / rows, copy / columns % rows, copy % columns];
        layout
            .iter()
            .flat_map(|steps| steps.iter().zip(index))
            .fold(DAffine3::IDENTITY, |matrix, (&step, count)| matrix * power(step, count))
    })
}

/// By squaring, so that rounding does not pile up along a row.
fn power(step: DAffine3, count: usize) -> DAffine3 {
    match count {
        0 => DAffine3::IDENTITY,
        _ if count.is_multiple_of(2) => power(step * step, count / 2),
        _ => step * power(step, count - 1),
    }
}
