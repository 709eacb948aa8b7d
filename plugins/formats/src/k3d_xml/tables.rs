//! The tables of arrays that a K-3D primitive is made of.

use std::collections::BTreeSet;
use std::ops::Range;

use k3d_core::data::NONE;
use k3d_core::glam::DVec4;
use k3d_core::prelude::*;
use rayon::prelude::*;

use super::xml::Element;
use crate::text::{Words, not, pieces, quoted};

fn numbers(array: &Element) -> Result<Vec<f64>> {
    let number = |word| {
        fast_float2::parse(word).map_err(|_| anyhow!("{}: {}", quoted(label(array)), not(word, "a number")))
    };
    let blank_after =
        |from| Some(from + array.text.as_bytes()[from..].iter().position(u8::is_ascii_whitespace)?);
    let read = |Words { text, offset }| text[offset..].split_whitespace().map(number).collect();
    let all: Vec<Result<Vec<f64>>> = pieces(&array.text, 0, blank_after).into_par_iter().map(read).collect();
    Ok(all.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

fn label(array: &Element) -> &str {
    if array.name == "array" { array.attribute("name") } else { &array.name }
}

/// Any weight but 0 means selected, and those between 0 and 1 are soft.
fn selection(weights: Vec<f64>) -> Attribute {
    Attribute::new(Array::from_iter(
        weights.into_iter().map(|weight| if (0.0..=1.0).contains(&weight) { weight } else { 1.0 }),
    ))
}

/// The arrays of `table` as attributes, under k3d's names for them.
fn attributes(table: Option<&Element>, unread: &mut BTreeSet<String>) -> Result<Vec<(String, Attribute)>> {
    let mut found = Vec::new();
    for array in table.into_iter().flat_map(|table| table.children("array")) {
        let (name, r#type) = (array.attribute("name"), array.attribute("type").trim_start_matches("k3d::"));
        let each = |width: usize| {
            let numbers = numbers(array)?;
            ensure!(
                numbers.len() % width == 0,
                "{} has {} numbers, and needs {width} for each value",
                quoted(name),
                numbers.len()
            );
            Ok(Vec::from_iter(numbers.chunks(width).map(|value| {
                DVec4::from_array(std::array::from_fn(|part| *value.get(part).unwrap_or(&1.0)))
            }))
            .into_iter())
        };
        let attribute = match r#type {
            "bool_t" => Attribute::new(Array::from_iter(each(1)?.map(|value| value.x != 0.0))),
            whole if whole.starts_with("int") || whole.starts_with("uint") => {
                Attribute::new(Array::from_iter(each(1)?.map(|value| value.x as i64)))
            }
            "double_t" | "float_t" => Attribute::new(Array::from_iter(each(1)?.map(|value| value.x))),
            "point2" | "vector2" => {
                Attribute::new(Array::from_iter(each(2)?.map(|value| dvec2(value.x, value.y))))
            }
            "point3" | "vector3" | "normal3" | "texture3" => {
                Attribute::new(Array::from_iter(each(3)?.map(DVec4::truncate)))
            }
            "point4" => Attribute::new(Array::from_iter(each(4)?)),
            "color" => Attribute::new(Array::from_iter(each(3)?.map(|value| Color::from(value.as_vec4())))),
            "imaterial*" => continue,
            _ => {
                unread.insert(name.into());
                continue;
            }
        };
        let name = match name {
            "Cs" => names::COLOR,
            "N" => names::NORMAL,
            "width" | "constantwidth" => names::DRAW_WIDTH,
            names::SELECTION => "k3d_selection",
            names::FORM => "k3d_form",
            other => other,
        };
        found.push((name.into(), attribute));
    }
    Ok(found)
}

/// The points, with their selection and attributes.
pub fn points(arrays: &Element, unread: &mut BTreeSet<String>) -> Result<Mesh> {
    let all = |name| arrays.child(name).map_or(Ok(Vec::new()), numbers);
    let coordinates = all("points")?;
    ensure!(coordinates.len() % 3 == 0, "`points` has {} numbers, and needs 3 for each", coordinates.len());
    let mesh = Mesh::new(Array::from_iter(coordinates.chunks(3).map(DVec3::from_slice)));
    let mut own = attributes(arrays.child("point_attributes"), unread)?;
    own.push((names::SELECTION.into(), selection(all("point_selection")?)));
    let mesh = own
        .into_iter()
        .filter(|(_, data)| !data.is_empty())
        .fold(mesh, |mesh, (name, data)| mesh.with_attribute(Domain::Point, &name, data));
    mesh.validate().map(|()| mesh)
}

/// One `primitive` element.
pub struct Primitive<'a> {
    element: &'a Element,
    pub points: &'a [DVec3],
    unread: &'a mut BTreeSet<String>,
}

impl<'a> Primitive<'a> {
    pub fn new(element: &'a Element, points: &'a [DVec3], unread: &'a mut BTreeSet<String>) -> Self {
        Self { element, points, unread }
    }

    fn table(&self, group: &'static str, name: &str) -> Option<&'a Element> {
        self.element.child(group)?.children("table").find(|table| table.attribute("type") == name)
    }

    /// The numbers of an array of its structure. One that is absent is empty.
    pub fn reals(&self, table: &str, name: &str) -> Result<Vec<f64>> {
        let mut arrays = self.table("structure", table).into_iter().flat_map(|table| table.children("array"));
        arrays.find(|array| array.attribute("name") == name).map_or(Ok(Vec::new()), numbers)
    }

    /// The same, where there must be `count`.
    pub fn column(&self, table: &str, name: &str, count: usize) -> Result<Vec<f64>> {
        let numbers = self.reals(table, name)?;
        ensure!(numbers.len() == count, "`{name}` has {} numbers, and needs {count}", numbers.len());
        Ok(numbers)
    }

    /// Whole numbers below `limit`.
    pub fn indices(&self, table: &str, name: &str, limit: usize) -> Result<Vec<u32>> {
        let index = |number: f64| {
            let is_index = f64::from(number as u32) == number && (number as usize) < limit.min(NONE as usize);
            is_index.then_some(number as u32).with_context(|| {
                format!("`{name}` holds {number}, which is not a whole number below {limit}")
            })
        };
        self.reals(table, name)?.into_iter().map(index).collect()
    }

    /// The runs that start at the rows in the array `firsts` and have these `sizes`, among `limit` rows.
    pub fn runs(
        &self,
        table: &str,
        firsts: &str,
        sizes: impl ExactSizeIterator<Item = usize>,
        limit: usize,
    ) -> Result<Vec<Range<usize>>> {
        let starts = self.indices(table, firsts, usize::MAX)?;
        ensure!(
            starts.len() == sizes.len(),
            "`{firsts}` has {} numbers, and needs {}",
            starts.len(),
            sizes.len()
        );
        let run = |(start, size): (u32, usize)| {
            if size == 0 { 0..0 } else { start as usize..(start as usize).saturating_add(size) }
        };
        let runs = Vec::from_iter(starts.into_iter().zip(sizes).map(run));
        ensure!(
            runs.iter().all(|run| run.end <= limit),
            "`{firsts}` starts a run that goes past the {limit} rows there are"
        );
        // Runs that share rows could make a small file a huge mesh.
        ensure!(runs.iter().map(Range::len).sum::<usize>() <= 16 * limit, "the runs of `{firsts}` overlap");
        Ok(runs)
    }

    pub fn counts(&self, table: &str, name: &str) -> Result<Vec<usize>> {
        Ok(self.indices(table, name, usize::MAX)?.into_iter().map(|count| count as usize).collect())
    }

    /// The attributes of a table, and its selection weights, which get the name `selected`.
    pub fn attributes(
        &mut self,
        table: &str,
        weights: &str,
        selected: &str,
    ) -> Result<Vec<(String, Attribute)>> {
        let mut found = attributes(self.table("attributes", table), self.unread)?;
        found.push((selected.into(), selection(self.reals(table, weights)?)));
        found.retain(|(_, attribute)| !attribute.is_empty());
        Ok(found)
    }

    /// The attributes of a table that has no selection.
    pub fn plain_attributes(&mut self, table: &str) -> Result<Vec<(String, Attribute)>> {
        attributes(self.table("attributes", table), self.unread)
            .map(|all| all.into_iter().filter(|(_, data)| !data.is_empty()).collect())
    }
}
