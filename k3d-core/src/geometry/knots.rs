//! B-spline bases (Piegl and Tiller, *The NURBS Book*, chapter 2).

use anyhow::{Result, ensure};

/// The highest order of a curve or patch. Order is degree plus one.
pub const MAX_ORDER: usize = 32;

/// The basis of a curve, or of one direction of a patch.
#[derive(Clone, Debug, PartialEq)]
pub struct Knots {
    order: usize,
    values: Vec<f64>,
    range: [f64; 2],
}

/// A stretch of a parameter over which the basis is one polynomial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The first control point that acts on it.
    pub first: usize,
    /// Its ends.
    pub range: [f64; 2],
}

impl Span {
    /// The parameter `along` the way through it. It is exact at both ends.
    #[inline]
    pub fn at(&self, along: f64) -> f64 {
        self.range[0] * (1.0 - along) + self.range[1] * along
    }
}

impl Knots {
    /// There must be `order` more `values` than control points, and they may not fall.
    pub fn new(order: usize, values: Vec<f64>) -> Result<Self> {
        ensure!((2..=MAX_ORDER).contains(&order), "the order is {order}, and must be from 2 to {MAX_ORDER}");
        ensure!(
            values.len() >= 2 * order,
            "order {order} needs {} knots or more, and there are {}",
            2 * order,
            values.len()
        );
        ensure!(
            values.is_sorted() && (values[values.len() - 1] - values[0]).is_finite(),
            "knots must be finite and may not fall"
        );
        let range = [values[order - 1], values[values.len() - order]];
        ensure!(range[0] < range[1], "the knots leave no range to draw");
        Ok(Self { order, values, range })
    }

    /// Bezier spans between `breaks`, which share their end points.
    pub fn bezier(order: usize, breaks: &[f64]) -> Result<Self> {
        let inner =
            breaks.iter().flat_map(|&value| std::iter::repeat_n(value, order.clamp(1, MAX_ORDER) - 1));
        Self::new(
            order,
            breaks.first().copied().into_iter().chain(inner).chain(breaks.last().copied()).collect(),
        )
    }

    /// Whole numbers from 0, with both ends repeated, so that `count` points are met at the first and last.
    pub fn clamped(order: usize, count: usize) -> Result<Self> {
        ensure!(count >= order, "order {order} needs {order} points or more, and there are {count}");
        Self::new(
            order,
            (0..count + order).map(|knot| (knot.clamp(order.max(1) - 1, count) + 1 - order) as f64).collect(),
        )
    }

    /// Only the part from `start` to `end`.
    pub fn limited(self, [start, end]: [f64; 2]) -> Result<Self> {
        let range = [start.max(self.range[0]), end.min(self.range[1])];
        ensure!(range[0] < range[1], "the range {start} to {end} is outside the knots");
        Ok(Self { range, ..self })
    }

    /// The same basis for the control points in reverse order.
    pub fn reversed(&self) -> Self {
        let mirror = |value: f64| self.range[0] + self.range[1] - value;
        Self { values: self.values.iter().rev().copied().map(mirror).collect(), ..*self }
    }

    /// The degree plus one.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The knots.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The part of the parameter that is drawn.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// The number of control points.
    pub fn count(&self) -> usize {
        self.values.len() - self.order
    }

    /// Its spans, in order.
    pub fn spans(&self) -> impl Iterator<Item = Span> + Clone {
        let span = |first: usize| {
            let [start, end] = [first + self.order - 1, first + self.order].map(|knot| self.values[knot]);
            Span { first, range: [start.max(self.range[0]), end.min(self.range[1])] }
        };
        (0..=self.count() - self.order).map(span).filter(|span| span.range[0] < span.range[1])
    }

    /// The value and the derivative at `t` of the function of each control point that acts on `span`.
    #[inline]
    pub fn basis<'a>(&self, span: &Span, t: f64, room: &'a mut [[f64; 2]; MAX_ORDER]) -> &'a [[f64; 2]] {
        let (knots, last) = (&self.values[span.first..], self.order - 1);
        room[0] = [1.0, 0.0];
        // Each function of one degree splits between two of the next.
        for degree in 1..=last {
            let mut carried = [0.0; 2];
            for place in 0..degree {
                let (low, high) = (knots[last + 1 + place - degree], knots[last + 1 + place]);
                let share = room[place][0] / (high - low);
                room[place] = [carried[0] + (high - t) * share, carried[1] - degree as f64 * share];
                carried = [(t - low) * share, degree as f64 * share];
            }
            room[degree] = carried;
        }
        &room[..self.order]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assert_close;

    #[test]
    fn any_basis_sums_to_one_and_gives_the_parameter_from_grevilles_points() -> Result<()> {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let order = random.usize(2..7);
            let mut values =
                Vec::from_iter((0..2 * order + random.usize(0..6)).map(|_| f64::from(random.u8(0..20))));
            values.sort_by(f64::total_cmp);
            let Ok(knots) = Knots::new(order, values) else { continue };
            for span in knots.spans() {
                let (t, mut room) = (span.at(random.f64()), [[0.0; 2]; MAX_ORDER]);
                let greville = |point: usize| {
                    knots.values[point + 1..point + order].iter().sum::<f64>() / (order - 1) as f64
                };
                let terms = knots.basis(&span, t, &mut room).iter().zip(span.first..);
                assert_close!(terms.clone().map(|([value, _], _)| value).sum::<f64>(), 1.0);
                assert_close!(
                    terms.clone().map(|([value, _], point)| value * greville(point)).sum::<f64>(),
                    t
                );
                assert_close!(terms.map(|([_, slope], point)| slope * greville(point)).sum::<f64>(), 1.0);
            }
        }
        assert_eq!(Knots::clamped(3, 4)?.values(), [0.0, 0.0, 0.0, 1.0, 2.0, 2.0, 2.0]);
        Ok(())
    }
}
