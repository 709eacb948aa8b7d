//! Trigonometry for inner loops.

use std::f64::consts::FRAC_2_PI;

/// The sine and cosine of `angle`, within 1e-15 up to a million radians.
///
/// Unlike the standard library's, it has no branch or call, so a loop around it vectorises, and it gives
/// the same bits on every platform.
#[inline(always)]
pub fn sin_cos(angle: f64) -> (f64, f64) {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
    // π/2 in two parts, the first short enough to multiply exactly (Cody and Waite's reduction).
    const QUARTER: [f64; 2] = [1.570_796_326_734_125_6, 6.077_100_506_506_192e-11];
    const SIN: [f64; 9] = taylor_terms(1.0);
    const COS: [f64; 9] = taylor_terms(0.0);

    let rounded = angle * FRAC_2_PI + ROUND;
    let (quarters, quadrant) = (rounded - ROUND, rounded.to_bits());
    let rest = angle - quarters * QUARTER[0] - quarters * QUARTER[1];
    let (sin, cos) = (rest * polynomial(SIN, rest * rest), polynomial(COS, rest * rest));

    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    let half_turned = |value: f64| f64::from_bits(value.to_bits() ^ ((quadrant & 2) << 62));
    (half_turned(sin), half_turned(cos))
}

/// `±1/n!` for `n = first, first + 2, ...`, with alternating signs.
const fn taylor_terms<const N: usize>(first: f64) -> [f64; N] {
    let (mut terms, mut place) = ([1.0; N], 1);
    while place < N {
        let n = first + 2.0 * place as f64;
        terms[place] = -terms[place - 1] / (n * (n - 1.0));
        place += 1;
    }
    terms
}

/// Estrin's scheme, whose steps wait for each other half as long as Horner's. The largest term comes last.
#[inline(always)]
fn polynomial([constant, a, b, c, d, e, f, g, h]: [f64; 9], x: f64) -> f64 {
    let square = x * x;
    let cubic = |[a, b, c, d]: [f64; 4]| (a + b * x) + (c + d * x) * square;
    constant + x * (cubic([a, b, c, d]) + cubic([e, f, g, h]) * (square * square))
}

#[cfg(test)]
mod tests {
    use crate::assert_close;

    #[test]
    fn it_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let angle = (2.0 * random.f64() - 1.0) * 10f64.powi(random.i32(-3..=6));
            let (sin, cos) = super::sin_cos(angle);
            assert_close!(sin, angle.sin(), 1e-15);
            assert_close!(cos, angle.cos(), 1e-15);
        }
    }
}
