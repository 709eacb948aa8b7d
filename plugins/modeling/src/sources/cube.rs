use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{centred, sheet, table};

/// Makes a box of quads, centred on the origin.
#[derive(Node)]
pub struct PolyCube {
    /// The number of quads along x.
    #[prop(default = 1, min = 1)]
    pub columns: u32,
    /// The number of quads along y.
    #[prop(default = 1, min = 1)]
    pub rows: u32,
    /// The number of quads along z.
    #[prop(default = 1, min = 1)]
    pub slices: u32,
    /// The size along x.
    #[prop(default = 5.0)]
    pub width: f64,
    /// The size along y.
    #[prop(default = 5.0)]
    pub height: f64,
    /// The size along z.
    #[prop(default = 5.0)]
    pub depth: f64,
}

/// Places on the box are counted in steps from its (-x, +y, +z) corner: a column, a row and a slice.
impl PolyCube {
    fn position(&self, column: u32, row: u32, slice: u32) -> DVec3 {
        let unit =
            dvec3(centred(column, self.columns), -centred(row, self.rows), -centred(slice, self.slices));
        unit * dvec3(self.width, self.height, self.depth)
    }

    /// The column and row of a step round the rim, which runs towards +x, -y, -x and +y.
    fn rim_place(&self, step: u32) -> (u32, u32) {
        let half = self.columns + self.rows;
        let (column, row) = ((step % half).min(self.columns), (step % half).saturating_sub(self.columns));
        if step < half { (column, row) } else { (self.columns - column, self.rows - row) }
    }

    /// The inverse of `rim_place`, or `None` inside the rim.
    fn rim_step(&self, column: u32, row: u32) -> Option<u32> {
        if row == 0 || column == self.columns {
            Some(column + row)
        } else {
            (row == self.rows || column == 0).then(|| 2 * (self.columns + self.rows) - column - row)
        }
    }
}

impl Evaluate for PolyCube {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let Self { columns, rows, slices, .. } = *self;
        let [x, y, z] = [columns, rows, slices].map(f64::from);
        check_size(2.0 * (x * y + y * z + z * x), "faces")?;

        let rim = 2 * (columns + rows);
        let mut points = table(slices + 1, rim, |slice, step| {
            let (column, row) = self.rim_place(step);
            self.position(column, row, slice)
        });
        let mut quads = sheet(slices, rim, |slice, step| slice * rim + step % rim);
        for slice in [0, slices] {
            // The top's columns run towards -x, so that it faces up.
            let column = |c| if slice == 0 { columns - c } else { c };
            let first = points.len() as u32;
            points.extend(table(rows - 1, columns - 1, |r, c| self.position(column(c + 1), r + 1, slice)));
            quads.extend(sheet(rows, columns, |r, c| match self.rim_step(column(c), r) {
                Some(step) => slice * rim + step,
                None => first + (r - 1) * (columns - 1) + c - 1,
            }));
        }
        Ok(Mesh::new(points).with_faces(Ragged::uniform(quads).into()))
    }
}
