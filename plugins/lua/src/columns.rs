//! Attributes as a script gives them: element by element, with their types known only at the end.

use std::sync::Arc;

use k3d_core::data::NONE;
use k3d_core::glam::DVec4;
use k3d_core::mesh::Element;
use k3d_core::node::Property;
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use rustc_hash::FxHashMap;

use crate::ledger::Budget;
use crate::raw::{Raw, RawTable};

/// The ID of the `INPUT` texture. `PARAM0` to `PARAM9` follow it.
pub const INPUT: f64 = -1.0;
pub const TEXTURE_COUNT: usize = 11;

/// A failure within a value. Its text follows the path of the value, as in `[2]: expected a number`.
pub type Located<T> = Result<T, String>;

pub fn here(cause: impl std::fmt::Display) -> String {
    format!(": {cause}")
}

/// What a column's numbers stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Numbers,
    Flag,
    /// A place among the [`Texts`].
    Text,
    Texture,
}

/// The type that all values of an attribute have in common.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub sort: Sort,
    /// The most numbers in a value.
    pub width: usize,
}

impl Shape {
    pub fn widen(&mut self, other: Self) -> Result<()> {
        let name = |sort| match sort {
            Sort::Numbers | Sort::Texture => "numbers",
            Sort::Flag => "true or false",
            Sort::Text => "text",
        };
        ensure!(
            self.sort == other.sort,
            "it is {} here, and {} elsewhere",
            name(other.sort),
            name(self.sort)
        );
        self.width = self.width.max(other.width);
        Ok(())
    }
}

/// Each different text, once.
#[derive(Default)]
pub struct Texts {
    places: FxHashMap<Arc<str>, usize>,
    all: Vec<Arc<str>>,
    bytes: usize,
}

impl Texts {
    pub fn place(&mut self, text: &str, budget: &mut Budget) -> Result<f64> {
        if let Some(&place) = self.places.get(text) {
            return Ok(place as f64);
        }
        budget.spend::<u8>(text.len() + 64)?;
        self.bytes += text.len() + 64;
        let text = Arc::<str>::from(text);
        self.places.insert(text.clone(), self.all.len());
        self.all.push(text);
        Ok((self.all.len() - 1) as f64)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn get(&self, place: f64) -> &str {
        &self.all[place as usize]
    }
}

/// The values of one attribute on some elements of one domain.
#[derive(Clone)]
pub struct Column {
    pub shape: Shape,
    /// The element of each row.
    elements: Vec<u32>,
    /// Where each row ends among the numbers.
    ends: Vec<u32>,
    numbers: Vec<f64>,
}

impl Column {
    pub fn new(sort: Sort) -> Self {
        Self { shape: Shape { sort, width: 0 }, elements: Vec::new(), ends: Vec::new(), numbers: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.numbers
            [row.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[row] as usize]
    }

    /// The value of `element`, if elements were given in order.
    pub fn get(&self, element: u32) -> Option<&[f64]> {
        self.elements.binary_search(&element).ok().map(|row| self.row(row))
    }

    #[inline]
    pub fn push(&mut self, element: u32, value: &[f64], budget: &mut Budget) -> Result<()> {
        budget.spend::<f64>(value.len() + 2)?;
        self.numbers.extend_from_slice(value);
        self.elements.push(element);
        self.ends.push(self.numbers.len().try_into()?);
        self.shape.width = self.shape.width.max(value.len());
        Ok(())
    }

    /// Adds the rows of `other`, whose elements count from `first`.
    pub fn append(&mut self, mut other: Self, first: u32, budget: &mut Budget) -> Result<()> {
        budget.spend::<f64>(other.numbers.len() + other.len())?;
        let before = self.numbers.len() as u32;
        u32::try_from(self.numbers.len() + other.numbers.len())?;
        other.elements.iter_mut().for_each(|element| *element += first);
        other.ends.iter_mut().for_each(|end| *end += before);
        join(&mut self.elements, other.elements);
        join(&mut self.ends, other.ends);
        join(&mut self.numbers, other.numbers);
        self.shape.widen(other.shape)
    }

    pub fn edit_rows(&mut self, edit: impl Fn(&mut [f64])) {
        let mut start = 0;
        for &end in &self.ends {
            edit(&mut self.numbers[std::mem::replace(&mut start, end as usize)..end as usize]);
        }
    }

    /// The row of each of `count` elements, or [`NONE`].
    pub fn rows_of(&self, count: usize) -> Vec<u32> {
        let mut rows = vec![NONE; count];
        self.elements.iter().zip(0..).for_each(|(&element, row)| rows[element as usize] = row);
        rows
    }
}

/// Adds `more` to `all`. Most scripts draw one large object, which then needs no copy.
pub fn join<T>(all: &mut Vec<T>, mut more: Vec<T>) {
    if all.is_empty() { *all = more } else { all.append(&mut more) }
}

/// The attributes of one domain, by name.
#[derive(Clone, Default)]
pub struct Columns(pub Vec<(Arc<str>, Column)>);

impl Columns {
    pub const MOST: usize = 256;

    pub fn get(&self, name: &str) -> Option<&Column> {
        self.0.iter().find(|(other, _)| &**other == name).map(|(_, column)| column)
    }

    /// The column called `name`, which is added if there is none.
    #[inline]
    pub fn named(&mut self, name: &[u8], sort: Sort) -> Result<&mut Column> {
        let place = self.0.iter().position(|(other, _)| other.as_bytes() == name).unwrap_or(self.0.len());
        if place == self.0.len() {
            ensure!(place < Self::MOST, "there may be {} different attributes", Self::MOST);
            ensure!(name.len() <= 255, "an attribute's name may have 255 bytes");
            self.0.push((str::from_utf8(name).context("its name is not UTF-8")?.into(), Column::new(sort)));
        }
        let column = &mut self.0[place].1;
        column.shape.widen(Shape { sort, width: 0 }).map(|()| column)
    }
}

/// Visits the items of `list`, which must all be numbers.
#[inline]
pub fn each_number(list: RawTable, mut visit: impl FnMut(f64) -> Located<()>) -> Located<()> {
    list.numbers(|number| visit(number.ok_or(None)?).map_err(Some)).map_err(|(place, fault)| {
        let not_a_number = || list.item(place, |item| here(format_args!("expected a number, found {item}")));
        format!("[{place}]{}", fault.unwrap_or_else(not_a_number))
    })
}

/// Reads Lua values into columns.
pub struct Reader<'a> {
    pub texts: &'a mut Texts,
    pub budget: &'a mut Budget,
    scratch: Vec<f64>,
}

impl<'a> Reader<'a> {
    pub fn new(texts: &'a mut Texts, budget: &'a mut Budget) -> Self {
        Self { texts, budget, scratch: Vec::new() }
    }

    /// The items of `list`, which must all be numbers.
    #[inline]
    pub fn numbers(&mut self, list: RawTable) -> Located<&[f64]> {
        self.budget.spend::<f64>(list.len().saturating_sub(self.scratch.capacity())).map_err(here)?;
        self.scratch.clear();
        each_number(list, |number| {
            self.scratch.push(number);
            Ok(())
        })?;
        Ok(&self.scratch)
    }

    /// A point, and how many numbers it was given as.
    #[inline]
    pub fn position(&mut self, p: Raw) -> Located<(DVec3, usize)> {
        let numbers = if let Raw::Table(list) = p { self.numbers(list)? } else { &[] };
        let point = match *numbers {
            [x, y] => dvec3(x, y, 0.0),
            [x, y, z] => dvec3(x, y, z),
            _ => return Err(here(format_args!("expected 2 or 3 numbers, found {p}"))),
        };
        if point.is_finite() {
            Ok((point, numbers.len()))
        } else {
            Err(here(format_args!("{point} is not finite")))
        }
    }

    /// Gives `element` a value in the column called `name`.
    pub fn attribute(&mut self, columns: &mut Columns, name: &[u8], element: u32, value: Raw) -> Located<()> {
        let mut one = |number| {
            self.scratch.clear();
            self.scratch.push(number);
        };
        let sort = match value {
            Raw::Number(number) => {
                one(number);
                Sort::Numbers
            }
            Raw::Boolean(flag) => {
                one(flag.into());
                Sort::Flag
            }
            Raw::Text(text) if name == names::COLOR.as_bytes() => {
                let color = Color::from_value(&(&*String::from_utf8_lossy(text)).into()).map_err(here)?;
                self.scratch = color.to_array()[..if color.a == 1.0 { 3 } else { 4 }]
                    .iter()
                    .map(|&part| part.into())
                    .collect();
                Sort::Numbers
            }
            Raw::Text(text) => {
                one(self.texts.place(&String::from_utf8_lossy(text), self.budget).map_err(here)?);
                Sort::Text
            }
            Raw::Table(list) if list.len() == 0 && list.entries(|_, _| Err(())).is_err() => {
                return Err(here("expected a list of numbers, found a table of named values"));
            }
            Raw::Table(list) => self.numbers(list).map(|_| Sort::Numbers)?,
            _ => return Err(here(format_args!("an attribute cannot hold {value}"))),
        };
        keep(columns, name, element, sort, &self.scratch, self.budget).map_err(here)
    }
}

/// Checks a value against what its name says of it, and adds it to its column.
#[inline]
pub fn keep(
    columns: &mut Columns,
    name: &[u8],
    element: u32,
    mut sort: Sort,
    value: &[f64],
    budget: &mut Budget,
) -> Result<()> {
    if name.ends_with(b"_tex") && sort == Sort::Numbers {
        let is_id = matches!(*value, [id] if id.fract() == 0.0 && (0.0..TEXTURE_COUNT as f64).contains(&(id - INPUT)));
        ensure!(is_id, "expected a texture: INPUT, or PARAM0 to PARAM9");
        sort = Sort::Texture;
    } else if name == names::COLOR.as_bytes() {
        ensure!(
            sort == Sort::Numbers && (1..=4).contains(&value.len()),
            "expected a grey, or 3 or 4 numbers"
        );
    } else if name == names::FRAG.as_bytes() {
        ensure!(sort == Sort::Text, "expected GLSL text");
    }
    ensure!(value.len() <= 4 || are_whole(value), "a list of more than 4 numbers must hold whole ones");
    columns.named(name, sort)?.push(element, value, budget)
}

fn are_whole(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.fract() == 0.0)
}

/// What turns columns into attributes.
pub struct Finisher<'a> {
    pub texts: &'a Texts,
    /// By ID, from [`INPUT`].
    pub image: &'a dyn Fn(usize) -> Result<Image>,
}

impl Finisher<'_> {
    /// An attribute in which element `i` has `rows[i]`, counted through the rows of all `columns`.
    pub fn attribute(
        &self,
        name: &str,
        shape: Shape,
        columns: &[&Column],
        rows: Vec<u32>,
    ) -> Result<Attribute> {
        let values = || columns.iter().flat_map(|column| (0..column.len()).map(|row| column.row(row)));
        let vector =
            |value: &[f64]| DVec4::from_array(std::array::from_fn(|part| *value.get(part).unwrap_or(&0.0)));
        Ok(match (shape.sort, shape.width) {
            (Sort::Flag, _) => direct(values().map(|value| value[0] != 0.0), rows),
            (Sort::Text, _) => shared(values(), rows, |place| Ok(self.texts.get(place).to_owned()))?,
            (Sort::Texture, _) => shared(values(), rows, |id| (self.image)((id - INPUT) as usize))?,
            _ if name == names::COLOR => direct(values().map(color), rows),
            (_, 1) => direct(values().map(|value| vector(value).x), rows),
            (_, 2) => direct(values().map(|value| vector(value).truncate().truncate()), rows),
            (_, 3) => direct(values().map(|value| vector(value).truncate()), rows),
            (_, 4) => direct(values().map(vector), rows),
            _ => {
                ensure!(
                    values().all(are_whole),
                    "`{name}` is an index group in one place, and has fractions in another"
                );
                direct(values().map(|value| Vec::from_iter(value.iter().map(|&index| index as i64))), rows)
            }
        })
    }
}

/// From a grey or red, green and blue, either with an optional alpha.
pub fn color(value: &[f64]) -> Color {
    let (rgb, alpha) = match *value {
        [r, g, b, ..] => (dvec3(r, g, b), value.get(3)),
        _ => (DVec3::splat(value[0]), value.get(1)),
    };
    rgb.extend(alpha.map_or(1.0, |alpha| alpha.clamp(0.0, 1.0))).as_vec4().into()
}

fn direct<T: Element>(values: impl Iterator<Item = T>, rows: Vec<u32>) -> Attribute {
    Attribute::compact(values.collect(), rows)
}

/// Stores each different value once.
fn shared<'a, T: Element>(
    ids: impl Iterator<Item = &'a [f64]>,
    rows: Vec<u32>,
    value: impl Fn(f64) -> Result<T>,
) -> Result<Attribute> {
    let (mut places, mut different) = (FxHashMap::default(), Vec::new());
    let place = |id: &[f64]| {
        *places.entry(id[0] as i64).or_insert_with(|| {
            different.push(id[0]);
            different.len() as u32 - 1
        })
    };
    let places = Vec::from_iter(ids.map(place));
    let rows = Array::from_iter(rows.into_iter().map(|row| *places.get(row as usize).unwrap_or(&NONE)));
    Ok(Attribute::indexed(different.into_iter().map(value).collect::<Result<Vec<_>>>()?, rows))
}
