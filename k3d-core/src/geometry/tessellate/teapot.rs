//! Martin Newell's teapot of 1975, from its outlines: z is up, and the spout points along +x.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, dvec2, dvec3};

/// Cubic outlines as radius and height, each going down the outside: rim, body, base and lid.
const TURNED: [[[f64; 2]; 4]; 6] = [
    [[1.4, 2.4], [1.3375, 2.53125], [1.4375, 2.53125], [1.5, 2.4]],
    [[1.5, 2.4], [1.75, 1.875], [2.0, 1.35], [2.0, 0.9]],
    [[2.0, 0.9], [2.0, 0.45], [1.5, 0.225], [1.5, 0.15]],
    [[1.5, 0.15], [1.5, 0.075], [1.425, 0.0], [0.0, 0.0]],
    [[0.0, 3.15], [0.8, 3.15], [0.0, 2.85], [0.2, 2.7]],
    [[0.2, 2.7], [0.4, 2.55], [1.3, 2.55], [1.3, 2.4]],
];

/// Sections of the handle and of the spout: x and z on one side, on the other, and the bulge in y between.
const TUBES: [[[f64; 5]; 7]; 2] = [
    [
        [-1.6, 2.025, -1.5, 2.25, 0.3],
        [-2.3, 2.025, -2.5, 2.25, 0.3],
        [-2.7, 2.025, -3.0, 2.25, 0.3],
        [-2.7, 1.8, -3.0, 1.8, 0.3],
        [-2.7, 1.575, -3.0, 1.35, 0.3],
        [-2.5, 1.125, -2.65, 0.9375, 0.3],
        [-2.0, 0.9, -1.9, 0.6, 0.3],
    ],
    [
        [1.7, 1.425, 1.7, 0.6, 0.66],
        [2.6, 1.425, 3.1, 0.825, 0.66],
        [2.3, 2.1, 2.4, 2.025, 0.25],
        [2.7, 2.4, 3.3, 2.4, 0.25],
        [2.8, 2.475, 3.525, 2.49375, 0.25],
        [2.9, 2.475, 3.45, 2.5125, 0.15],
        [2.8, 2.4, 3.2, 2.4, 0.15],
    ],
];

/// The control points of its 32 bicubic patches, which face outwards.
pub static PATCHES: LazyLock<Vec<[DVec3; 16]>> = LazyLock::new(|| {
    const QUARTER: [DVec2; 4] = [dvec2(1.0, 0.0), dvec2(1.0, -0.56), dvec2(0.56, -1.0), dvec2(0.0, -1.0)];
    let turned = TURNED.iter().flat_map(|outline| {
        [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|start| {
            std::array::from_fn(|place| {
                let [radius, z] = outline[place / 4];
                (radius * start.rotate(QUARTER[place % 4])).extend(z)
            })
        })
    });
    let halves = TUBES.iter().flat_map(|tube| [&tube[..4], &tube[3..]]).flat_map(|sections| {
        [-1.0, 1.0].map(|side| {
            std::array::from_fn(|place| {
                let ([x0, z0, x1, z1, y], across) = (sections[place / 4], place % 4);
                let row = [
                    dvec3(x0, 0.0, z0),
                    dvec3(x0, side * y, z0),
                    dvec3(x1, side * y, z1),
                    dvec3(x1, 0.0, z1),
                ];
                row[if side < 0.0 { across } else { 3 - across }]
            })
        })
    });
    turned.chain(halves).collect()
});
