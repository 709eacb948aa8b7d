//! Reading the table that `poly` is given. A fault is named by its path, as in `prim[2].pref[3]`.

use std::ops::Range;

use k3d_core::node::suggestion;
use k3d_core::prelude::*;

use super::primitive::{Order, Style, type_called};
use crate::columns::{Columns, Located, Reader, Sort, each_number, here, keep};
use crate::raw::{Raw, RawTable};

/// A checked table, in its own coordinates. Indices count from 0.
#[derive(Clone, Default)]
pub struct Object {
    pub points: Vec<DVec3>,
    /// The most numbers in a `p`.
    pub dimensions: usize,
    /// The point of each vertex.
    pub vertices: Vec<u32>,
    pub prims: Vec<Prim>,
    pub references: Vec<u32>,
    pub on_points: Columns,
    pub on_vertices: Columns,
    pub on_prims: Columns,
    pub detail: Columns,
    pub warning: Option<String>,
}

#[derive(Clone)]
pub struct Prim {
    pub order: Order,
    pub style: Style,
    /// Whether its references are to vertices, and not to points.
    pub has_vertices: bool,
    pub references: Range<usize>,
}

impl Object {
    pub fn read(table: RawTable, reader: &mut Reader) -> Result<Self> {
        type Part = fn(&mut Object, RawTable, &mut Reader) -> Located<()>;
        let parts: [(&str, bool, Part); 4] = [
            ("point", true, Self::read_points),
            ("vertex", false, Self::read_vertices),
            ("prim", true, Self::read_prims),
            ("detail", false, Self::read_detail),
        ];
        let mut object = Self::default();
        for (name, is_needed, read) in parts {
            table.field(name, |part| match (part, || misspelling(table, name)) {
                (Raw::Table(part), _) => {
                    read(&mut object, part, reader).map_err(|fault| anyhow!("{name}{fault}"))
                }
                (Raw::Nil, hint) if is_needed => {
                    bail!("the table has no `{name}`{}", hint().unwrap_or_default())
                }
                (Raw::Nil, hint) => {
                    let warning = hint().map(|hint| format!("the table has no `{name}`{hint}"));
                    object.warning = object.warning.take().or(warning);
                    Ok(())
                }
                _ => bail!("{name}: expected a table, found {part}"),
            })?;
        }
        Ok(object)
    }

    fn read_points(&mut self, list: RawTable, reader: &mut Reader) -> Located<()> {
        if is_flat(list) {
            self.points =
                list.field("p", |p| flat_points(p, reader)).map_err(|fault| format!(".p{fault}"))?;
            self.dimensions = 3;
            return flat_columns(list, "p", self.points.len(), &mut self.on_points, reader);
        }
        reader.budget.spend::<DVec3>(list.len()).map_err(here)?;
        self.points.reserve(list.len());
        each_record(list, |element, point| {
            each_field(point, |name, value| match name {
                b"p" => self.add_point(value, reader),
                _ => reader.attribute(&mut self.on_points, name, element, value),
            })?;
            if self.points.len() > element as usize {
                Ok(())
            } else {
                Err(here("it has no `p`, as in {p = {1, 2, 3}}"))
            }
        })
    }

    #[inline]
    fn add_point(&mut self, p: Raw, reader: &mut Reader) -> Located<()> {
        let (point, dimensions) = reader.position(p)?;
        self.dimensions = self.dimensions.max(dimensions);
        self.points.push(point);
        Ok(())
    }

    fn read_vertices(&mut self, list: RawTable, reader: &mut Reader) -> Located<()> {
        let count = self.points.len();
        if is_flat(list) {
            let read =
                list.field("pref", |pref| references(pref, "point", count, &mut self.vertices, reader));
            read.map_err(|fault| format!(".pref{fault}"))?;
            return flat_columns(list, "pref", self.vertices.len(), &mut self.on_vertices, reader);
        }
        each_record(list, |element, vertex| {
            let first_new = self.points.len() as u32;
            each_field(vertex, |name, value| match name {
                b"pref" => references(value, "point", count, &mut self.vertices, reader),
                b"p" => self.add_point(value, reader),
                _ => reader.attribute(&mut self.on_vertices, name, element, value),
            })?;
            let [ref mut point] = self.vertices[element as usize..] else {
                return Err(here("it needs a `pref` that is one point's number"));
            };
            // A vertex's own `p` wins, like any attribute. It becomes a point with the other's attributes.
            if self.points.len() > first_new as usize {
                for (_, column) in &mut self.on_points.0 {
                    let value = column.get(*point).map(<[f64]>::to_vec);
                    value
                        .map_or(Ok(()), |value| column.push(first_new, &value, reader.budget))
                        .map_err(here)?;
                }
                *point = first_new;
            }
            Ok(())
        })
    }

    fn read_prims(&mut self, list: RawTable, reader: &mut Reader) -> Located<()> {
        reader.budget.spend::<Prim>(list.len()).map_err(here)?;
        each_record(list, |element, prim| {
            let (start, mut r#type, mut lists, mut has_vertices) = (self.references.len(), None, 0, false);
            each_field(prim, |name, value| match (name, value) {
                (b"type", Raw::Text(name)) => {
                    type_called(name).map(|found| r#type = Some(found)).map_err(here)
                }
                (b"type", _) => {
                    Err(here(format_args!("expected a name such as \"triangles\", found {value}")))
                }
                (b"pref" | b"vref", _) => {
                    (lists, has_vertices) = (lists + 1, name == b"vref");
                    let (what, count) = if has_vertices {
                        ("vertex", self.vertices.len())
                    } else {
                        ("point", self.points.len())
                    };
                    references(value, what, count, &mut self.references, reader)
                }
                _ => reader.attribute(&mut self.on_prims, name, element, value),
            })?;
            let (order, style) = r#type.ok_or_else(|| here("it has no `type`"))?;
            if lists != 1 {
                return Err(here("it needs either `pref` or `vref`"));
            }
            let references = start..self.references.len();
            if let (left @ 1.., None) = (order.left_over(references.len()), &self.warning) {
                let (place, count) = (element + 1, references.len());
                self.warning =
                    Some(format!("prim[{place}]: {left} of its {count} points are too few to draw"));
            }
            self.prims.push(Prim { order, style, has_vertices, references });
            Ok(())
        })
    }

    fn read_detail(&mut self, detail: RawTable, reader: &mut Reader) -> Located<()> {
        each_field(detail, |name, value| reader.attribute(&mut self.detail, name, 0, value))
    }
}

/// The end of a message that `name` is missing, if the table has a key that is nearly that.
fn misspelling(table: RawTable, name: &str) -> Option<String> {
    let near = |key: Raw, _: Raw| match key {
        Raw::Text(key @ [_, _, _, ..]) if key.len() < 12 && ![&b"point"[..], b"prim"].contains(&key) => {
            let key = String::from_utf8_lossy(key);
            if suggestion(&key, [name]).is_empty() { Ok(()) } else { Err(format!(", but it has `{key}`")) }
        }
        _ => Ok(()),
    };
    table.entries(near).err()
}

/// Visits each item of a list of tables.
#[inline]
fn each_record(list: RawTable, mut visit: impl FnMut(u32, RawTable) -> Located<()>) -> Located<()> {
    let mut visit = |place: usize, item: Raw| {
        let outcome = match item {
            Raw::Table(record) => visit(place as u32 - 1, record),
            _ => Err(here(format_args!("expected a table, found {item}"))),
        };
        outcome.map_err(|fault| format!("[{place}]{fault}"))
    };
    // `#` says nothing of what lies at 0 or beyond a gap, so all keys are looked at. Most come in order.
    let (length, mut next) = (list.len(), 1);
    list.entries(|key, item| match key {
        Raw::Number(place) if place == next as f64 && next <= length => {
            next += 1;
            visit(next - 1, item)
        }
        Raw::Number(place) if place >= 1.0 && place <= length as f64 => Ok(()),
        _ => Err(format!("[{key}]: a list counts from 1 with no gaps, and this one has {length} items")),
    })?;
    (next..=length).try_for_each(|place| list.item(place, |item| visit(place, item)))
}

#[inline]
fn each_field(record: RawTable, mut visit: impl FnMut(&[u8], Raw) -> Located<()>) -> Located<()> {
    record.entries(|key, value| match key {
        Raw::Text(name) => visit(name, value)
            .map_err(|fault| format!(".{}{fault}", String::from_utf8_lossy(&name[..name.len().min(40)]))),
        _ => Err(here(format_args!(
            "its values need names, as in {{p = {{1, 2, 3}}}}, and one is under {key}"
        ))),
    })
}

/// Adds one reference or a list of them to `all`, counted from 0.
fn references(value: Raw, what: &str, count: usize, all: &mut Vec<u32>, reader: &mut Reader) -> Located<()> {
    let index = |number: f64| match number as u32 {
        whole if whole as f64 == number && (1..=count).contains(&(whole as usize)) => Ok(whole - 1),
        _ => {
            let (plural, hint) =
                (if what == "vertex" { "vertices" } else { "points" }, "; they count from 1");
            Err(here(format_args!(
                "{what} {number} does not exist ({count} {plural}){}",
                if number == 0.0 { hint } else { "" }
            )))
        }
    };
    match value {
        Raw::Number(number) => {
            reader.budget.spend::<u32>(1).map_err(here).and(index(number)).map(|index| all.push(index))
        }
        Raw::Table(list) => {
            reader.budget.spend::<u32>(list.len()).map_err(here)?;
            all.reserve(list.len());
            each_number(list, |number| index(number).map(|index| all.push(index)))
        }
        _ => Err(here(format_args!("expected a list of numbers, found {value}"))),
    }
}

/// Whether it has one list for each attribute, and not one table for each element.
fn is_flat(list: RawTable) -> bool {
    list.len() == 0 && list.entries(|key, _| if let Raw::Text(_) = key { Err(()) } else { Ok(()) }).is_err()
}

fn flat_points(p: Raw, reader: &mut Reader) -> Located<Vec<DVec3>> {
    let Raw::Table(list) = p else { return Err(here(format_args!("expected a list of numbers, found {p}"))) };
    reader.budget.spend::<f64>(list.len()).map_err(here)?;
    if list.len() % 3 != 0 {
        return Err(here(format_args!("expected 3 numbers for each point, found {}", list.len())));
    }
    let mut numbers = Vec::with_capacity(list.len());
    each_number(list, |number| {
        numbers.push(number);
        Ok(())
    })?;
    if let Some(place) = parallel::position(&numbers, |number| !number.is_finite()) {
        return Err(format!("[{}]{}", place + 1, here(format_args!("{} is not finite", numbers[place]))));
    }
    Ok(bytemuck::cast_vec(numbers))
}

/// Reads all lists but the one called `main`, each of which has 1 to 4 numbers, or one value, for each element.
fn flat_columns(
    lists: RawTable,
    main: &str,
    count: usize,
    columns: &mut Columns,
    reader: &mut Reader,
) -> Located<()> {
    each_field(lists, |name, value| match value {
        _ if name == main.as_bytes() => Ok(()),
        _ if name == b"p" => Err(here("a vertex can have a position of its own only as a table of its own")),
        Raw::Table(list) if list.len() == count => (0..count).try_for_each(|element| {
            let read = list.item(element + 1, |item| reader.attribute(columns, name, element as u32, item));
            read.map_err(|fault| format!("[{}]{fault}", element + 1))
        }),
        Raw::Table(list) if (2..=4).any(|width| list.len() == width * count) => {
            let numbers = reader.numbers(list)?.to_vec();
            let mut values = numbers.chunks(numbers.len() / count).zip(0..);
            values
                .try_for_each(|(value, element)| {
                    keep(columns, name, element, Sort::Numbers, value, reader.budget)
                })
                .map_err(here)
        }
        _ => Err(here(format_args!("expected 1 to 4 numbers for each of {count}, found {value}"))),
    })
}
