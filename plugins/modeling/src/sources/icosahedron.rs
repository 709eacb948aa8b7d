use k3d_core::prelude::*;

/// Makes a solid of twenty equal triangles.
#[derive(Node)]
pub struct PolyIcosahedron {
    /// From the centre to each point.
    #[prop(default = 5.0)]
    pub radius: f64,
}

#[rustfmt::skip]
const FACES: [[u32; 3]; 20] = [
    [1, 4, 0], [4, 9, 0], [4, 5, 9], [8, 5, 4], [1, 8, 4], [1, 10, 8], [10, 3, 8], [8, 3, 5], [3, 2, 5], [3, 7, 2],
    [3, 10, 7], [10, 6, 7], [6, 11, 7], [6, 0, 11], [6, 1, 0], [10, 1, 6], [11, 0, 9], [2, 11, 9], [5, 2, 9], [11, 2, 7],
];

impl Evaluate for PolyIcosahedron {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let [a, b] = (self.radius * dvec2(1.0, std::f64::consts::GOLDEN_RATIO).normalize()).to_array();
        // Three golden rectangles, at right angles.
        let rectangles = [
            [[-a, 0.0, b], [a, 0.0, b], [-a, 0.0, -b], [a, 0.0, -b]],
            [[0.0, b, a], [0.0, b, -a], [0.0, -b, a], [0.0, -b, -a]],
            [[b, a, 0.0], [-b, a, 0.0], [b, -a, 0.0], [-b, -a, 0.0]],
        ];
        let points = Array::from_iter(rectangles.into_iter().flatten().map(DVec3::from));
        Ok(Mesh::new(points).with_faces(Faces::from_iter(FACES)))
    }
}
