//! Rows of unequal length, stored end to end.

use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

use super::{Array, Reuse, parallel};

/// Where each row starts and ends. Rows that are all of one size, as in a quad mesh, need no array.
#[derive(Clone, Debug, Default)]
pub struct Offsets {
    rows: usize,
    /// The size of every row, where `starts` is empty.
    size: usize,
    starts: Array<u32>,
    /// The row of every [`STRIDE`]th element, once a row has been looked for. `None` where `starts` is empty,
    /// which is quicker to ask.
    signposts: Option<Arc<OnceLock<Vec<u32>>>>,
}

const STRIDE: usize = 4;

impl PartialEq for Offsets {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.size, &self.starts) == (other.rows, other.size, &other.starts)
    }
}

impl Offsets {
    /// `rows` rows of `size` elements each.
    pub fn uniform(rows: usize, size: usize) -> Self {
        Self { rows, size: if rows == 0 { 0 } else { size }, starts: Array::default(), signposts: None }
    }

    /// Rows of the given sizes.
    ///
    /// # Panics
    /// If they add up to more than `u32::MAX`.
    pub fn from_sizes(sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut sizes = sizes.into_iter().peekable();
        let size = sizes.peek().copied().unwrap_or(0);
        let alike = std::iter::from_fn(|| sizes.next_if_eq(&size)).count();
        let narrow = |end: usize| u32::try_from(end).expect("indices are 32 bits wide");
        let mut end = narrow(alike * size) as usize;
        if sizes.peek().is_none() {
            return Self::uniform(alike, size);
        }
        let ends = sizes.map(|size| {
            end += size;
            narrow(end)
        });
        Self::from_starts((0..=alike).map(|row| (row * size) as u32).chain(ends).collect())
    }

    /// The rows that [`starts`](Self::starts) describes, unless it does not rise from 0.
    pub fn with_starts(starts: Array<u32>, cache: &crate::Cache) -> Option<Self> {
        (starts.first() == Some(&0) && cache.get(<[u32]>::is_sorted, (&starts,))).then(|| Self {
            rows: starts.len() - 1,
            size: 0,
            starts,
            signposts: Some(Arc::default()),
        })
    }

    /// `starts` rises from 0 and ends with the total.
    fn from_starts(starts: Vec<u32>) -> Self {
        let (rows, size) = (starts.len() - 1, starts.get(1).copied().unwrap_or(0));
        if starts.windows(2).all(|row| row[1] - row[0] == size) {
            return Self::uniform(rows, size as usize);
        }
        Self { rows, size: 0, starts: starts.into(), signposts: Some(Arc::default()) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The number of elements in all rows.
    pub fn total(&self) -> usize {
        self.start(self.rows)
    }

    /// The size of the rows, if they are all of one size.
    #[inline]
    pub fn uniform_size(&self) -> Option<usize> {
        self.signposts.is_none().then_some(self.size)
    }

    /// The number of elements before `row`.
    #[inline]
    pub fn start(&self, row: usize) -> usize {
        self.uniform_size().map_or_else(|| self.starts[row] as usize, |size| row * size)
    }

    /// The elements of `row`.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.start(row)..self.start(row + 1)
    }

    /// The elements of each row.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.rows).map(|row| self.range(row))
    }

    /// The row that `element` is in.
    #[inline]
    pub fn row_of(&self, element: usize) -> usize {
        let Some(signposts) = &self.signposts else {
            // Dividing by a constant is quicker.
            return match self.size {
                3 => element / 3,
                4 => element / 4,
                size => element / size,
            };
        };
        let (starts, signposts) = (&self.starts[..], signposts.get_or_init(|| self.signposts()));
        let mut row = signposts[element / STRIDE] as usize;
        while starts[row + 1] as usize <= element {
            row += 1;
        }
        row
    }

    #[cold]
    fn signposts(&self) -> Vec<u32> {
        let mut signposts = Vec::with_capacity(self.total().div_ceil(STRIDE));
        for (&end, row) in self.starts[1..].iter().zip(0..) {
            signposts.resize((end as usize).div_ceil(STRIDE), row);
        }
        signposts
    }

    /// The row of each element in turn.
    pub fn element_rows(&self) -> impl Iterator<Item = u32> + Clone {
        self.ranges().enumerate().flat_map(|(row, range)| range.map(move |_| row as u32))
    }

    /// Where each row starts, and then the total. It is empty if the rows are all of one size.
    pub fn starts(&self) -> &Array<u32> {
        &self.starts
    }
}

impl Reuse for Offsets {
    fn reuse(&mut self, earlier: &Self) {
        if self == earlier {
            *self = earlier.clone();
        }
    }

    fn is(&self, other: &Self) -> bool {
        (self.rows, self.size) == (other.rows, other.size) && self.starts.is(&other.starts)
    }
}

/// Rows of values: the corners of each face, the faces around each point.
///
/// ```
/// let rows: k3d_core::Ragged<u32> = [vec![4, 5], vec![6]].into_iter().collect();
/// assert_eq!(rows[1], [6]);
/// assert_eq!(rows.values()[..], [4, 5, 6]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ragged<T> {
    offsets: Offsets,
    values: Array<T>,
}

impl<T> Ragged<T> {
    /// Cuts `values` into rows.
    ///
    /// # Panics
    /// If `offsets` does not cover exactly `values`.
    pub fn new(offsets: Offsets, values: impl Into<Array<T>>) -> Self {
        let values = values.into();
        assert_eq!(offsets.total(), values.len(), "the rows must cover the values");
        Self { offsets, values }
    }

    /// Rows that all have `N` values.
    pub fn uniform<const N: usize>(rows: Vec<[T; N]>) -> Self {
        Self::new(Offsets::uniform(rows.len(), N), rows.into_flattened())
    }

    /// Where the rows lie in [`values`](Self::values).
    pub fn offsets(&self) -> &Offsets {
        &self.offsets
    }

    /// All rows, end to end.
    pub fn values(&self) -> &Array<T> {
        &self.values
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// Each row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        let values = &self.values[..];
        self.offsets.ranges().map(|range| &values[range])
    }

    /// One result per row, computed in parallel.
    pub fn par_map<U: Send>(&self, map: impl Fn(&[T]) -> U + Sync) -> Array<U>
    where
        T: Send + Sync,
    {
        let (offsets, values) = (&self.offsets, &self.values[..]);
        match offsets.uniform_size() {
            // A length that is known unrolls what `map` does with the commonest faces.
            Some(3) => map_chunks::<3, _, _>(values, map),
            Some(4) => map_chunks::<4, _, _>(values, map),
            _ => parallel::tabulate(self.len(), |row| map(&values[offsets.range(row)])),
        }
        .into()
    }
}

fn map_chunks<const SIZE: usize, T: Sync, U: Send>(values: &[T], map: impl Fn(&[T]) -> U + Sync) -> Vec<U> {
    let rows = values.as_chunks::<SIZE>().0;
    parallel::tabulate(rows.len(), |row| map(&rows[row]))
}

impl<T: Copy + Default> Ragged<T> {
    /// Sorts `(row, value)` pairs into `rows` rows, keeping their order within each: count, sum, fill.
    pub fn group(rows: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counting two places ahead lets the fill move each start into its final place.
        let mut starts = vec![0u32; rows + 2];
        pairs.clone().for_each(|(row, _)| starts[row as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut values = vec![T::default(); total as usize];
        pairs.for_each(|(row, value)| {
            let next = &mut starts[row as usize + 1];
            values[*next as usize] = value;
            *next += 1;
        });
        starts.pop();
        Self::new(Offsets::from_starts(starts), values)
    }
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self::new(Offsets::default(), Array::default())
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.values[self.offsets.range(row)]
    }
}

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut values = Vec::new();
        let offsets = Offsets::from_sizes(rows.into_iter().map(|row| {
            let start = values.len();
            values.extend(row);
            values.len() - start
        }));
        Self::new(offsets, values)
    }
}

impl<T: PartialEq> Reuse for Ragged<T> {
    fn reuse(&mut self, earlier: &Self) {
        self.offsets.reuse(&earlier.offsets);
        self.values.reuse(&earlier.values);
    }

    fn is(&self, other: &Self) -> bool {
        self.offsets.is(&other.offsets) && self.values.is(&other.values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_equals_filtering_row_by_row() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let rows = random.u32(1..9);
            let pairs: Vec<_> = (0..random.u32(0..30)).map(|value| (random.u32(0..rows), value)).collect();

            let grouped = Ragged::group(rows as usize, pairs.iter().copied());

            let in_row = |row| pairs.iter().filter(move |pair| pair.0 == row).map(|pair| pair.1);
            assert_eq!(grouped, (0..rows).map(in_row).collect());
            for (element, row) in grouped.offsets().element_rows().enumerate() {
                assert_eq!(grouped.offsets().row_of(element), row as usize);
            }
        }
    }

    #[test]
    fn rows_of_one_size_store_no_offsets() {
        assert_eq!(Offsets::from_sizes([4, 4, 4]), Offsets::uniform(3, 4));
        assert_eq!(Offsets::from_sizes([4, 3, 4]).uniform_size(), None);
    }
}
