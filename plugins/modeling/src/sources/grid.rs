use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{centred, sheet, table};

/// Makes a flat sheet of quads, centred on the origin.
#[derive(Node)]
pub struct PolyGrid {
    /// The number of quads across.
    #[prop(default = 5, min = 1)]
    pub columns: u32,
    /// The number of quads down.
    #[prop(default = 5, min = 1)]
    pub rows: u32,
    /// The size across.
    #[prop(default = 10.0)]
    pub width: f64,
    /// The size down.
    #[prop(default = 10.0)]
    pub height: f64,
    /// The direction that it faces.
    pub orientation: Orientation,
}

/// A direction along an axis.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Orientation {
    #[choice("+x")]
    PlusX,
    #[choice("-x")]
    MinusX,
    #[choice("+y")]
    PlusY,
    #[choice("-y")]
    MinusY,
    #[default]
    #[choice("+z")]
    PlusZ,
    #[choice("-z")]
    MinusZ,
}

impl Evaluate for PolyGrid {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let Self { columns, rows, width, height, orientation } = *self;
        check_size((f64::from(rows) + 1.0) * (f64::from(columns) + 1.0), "points")?;
        let (across, up) = match orientation {
            Orientation::PlusX => (DVec3::NEG_Y, DVec3::Z),
            Orientation::MinusX => (DVec3::Y, DVec3::Z),
            Orientation::PlusY => (DVec3::X, DVec3::Z),
            Orientation::MinusY => (DVec3::NEG_X, DVec3::Z),
            Orientation::PlusZ => (DVec3::NEG_X, DVec3::Y),
            Orientation::MinusZ => (DVec3::X, DVec3::Y),
        };
        let points = table(rows + 1, columns + 1, |r, c| {
            centred(c, columns) * width * across - centred(r, rows) * height * up
        });
        let quads = sheet(rows, columns, |r, c| r * (columns + 1) + c);
        Ok(Mesh::new(points).with_faces(Ragged::uniform(quads).into()))
    }
}
