//! From a table's columns to attributes.

use k3d_core::glam::DVec4;
use k3d_core::prelude::*;

use super::header::Scalar;
use super::table::{Column, Table};
use super::{AXES, CORNER_UVS, SPELLINGS};

/// The columns of a table that have not been read yet.
pub struct Columns<'a> {
    left: Vec<Column<'a>>,
    count: usize,
}

impl<'a> Columns<'a> {
    pub fn of(table: &'a Table<'a>) -> Self {
        Self { left: table.columns().collect(), count: table.element.count }
    }

    /// Takes out the columns with these names, if it has them all.
    pub fn take(&mut self, names: &[impl AsRef<str>], are_lists: bool) -> Option<Vec<Column<'a>>> {
        let is = |column: &Column, name: &str| {
            column.property.name.eq_ignore_ascii_case(name) && column.is_list() == are_lists
        };
        let found =
            names.iter().map(|name| self.left.iter().find(|column| is(column, name.as_ref())).copied());
        let found = found.collect::<Option<Vec<_>>>()?;
        self.left.retain(|column| !found.iter().any(|taken| std::ptr::eq(taken.property, column.property)));
        Some(found)
    }

    /// Gives `mesh` all that is left, on `domain`, and gives the names of the columns that fit no attribute.
    pub fn finish(mut self, mut mesh: Mesh, domain: Domain) -> Result<(Mesh, Vec<String>)> {
        for (name, spelling) in SPELLINGS {
            if let Some(parts) =
                mesh.attribute(domain, name).is_none().then(|| self.take(spelling, false)).flatten()
            {
                let attribute =
                    typed(name, parts.len(), parts[0].property.scalar, self.count, |row, part| {
                        parts[part].get(row)
                    });
                mesh = mesh.with_attribute(domain, name, attribute);
            }
        }
        let mut skipped = Vec::new();
        while let Some(&first) = self.left.first() {
            let stem =
                first.property.name.strip_suffix(AXES[0]).filter(|stem| !stem.is_empty() && !first.is_list());
            let vector = stem.and_then(|stem| {
                let spelling = AXES.map(|axis| format!("{stem}{axis}"));
                Some((stem, (2..=4).rev().find_map(|width| self.take(&spelling[..width], false))?))
            });
            let (name, parts) = vector.unwrap_or_else(|| (&first.property.name, vec![self.left.remove(0)]));
            let found = match first.is_list() {
                true => list(name, first, domain, &mesh)?,
                false => Some((
                    domain,
                    name,
                    typed(name, parts.len(), first.property.scalar, self.count, |row, part| {
                        parts[part].get(row)
                    }),
                )),
            };
            match found.filter(|&(domain, name, _)| mesh.attribute(domain, name).is_none()) {
                // k3d's own weights have a range that a file's need not keep to.
                Some((domain, names::SELECTION, attribute)) => {
                    mesh = mesh.with_attribute(domain, "ply_selection", attribute)
                }
                Some((domain, name, attribute)) => mesh = mesh.with_attribute(domain, name, attribute),
                None => skipped.push(first.property.name.clone()),
            }
        }
        Ok((mesh, skipped))
    }
}

/// `count` values of `width` numbers each.
fn typed(
    name: &str,
    width: usize,
    scalar: Scalar,
    count: usize,
    number: impl Fn(usize, usize) -> f64 + Sync,
) -> Attribute {
    let vector = |row| {
        DVec4::from_array(std::array::from_fn(|part| if part < width { number(row, part) } else { 0.0 }))
    };
    match width {
        3 | 4 if name == names::COLOR => {
            let is_above_one = || (0..count).any(|row| vector(row).max_element() >= 2.0);
            let full = match scalar {
                Scalar::U16 if (0..count).any(|row| vector(row).max_element() > 255.0) => 65_535.0,
                _ if scalar.is_whole() || is_above_one() => 255.0,
                _ => 1.0,
            };
            // Some programs write an alpha that they never set.
            let has_alpha = (0..count).any(|row| vector(row).w > 0.0);
            let color = |row| Color::from((vector(row) / full).clamp(DVec4::ZERO, DVec4::ONE).as_vec4());
            Attribute::new(parallel::tabulate(count, |row| {
                if has_alpha { color(row) } else { color(row).with_alpha(1.0) }
            }))
        }
        1 if scalar.is_whole() => Attribute::new(parallel::tabulate(count, |row| number(row, 0) as i64)),
        1 => Attribute::new(parallel::tabulate(count, |row| number(row, 0))),
        2 => Attribute::new(parallel::tabulate(count, |row| vector(row).truncate().truncate())),
        3 => Attribute::new(parallel::tabulate(count, |row| vector(row).truncate())),
        _ => Attribute::new(parallel::tabulate(count, vector)),
    }
}

/// A list of reals on a face is a value for each corner, if it is as long as that. Otherwise it is one value.
fn list<'a>(
    name: &'a str,
    column: Column,
    domain: Domain,
    mesh: &Mesh,
) -> Result<Option<(Domain, &'a str, Attribute)>> {
    let (lists, scalar) = (column.lists(|number| number)?, column.property.scalar);
    if scalar.is_whole() {
        return Ok(Some((
            domain,
            name,
            Attribute::new(lists.par_map(|list| Vec::from_iter(list.iter().map(|&item| item as i64)))),
        )));
    }
    let of_width = |name, width: usize| {
        typed(name, width, scalar, lists.values().len() / width, |row, part| {
            lists.values()[row * width + part]
        })
    };
    let sizes = || lists.rows().zip(mesh.faces().rows()).map(|(list, face)| (list.len(), face.len()));
    let fits = |width: &usize| sizes().all(|(items, corners)| items == width * corners || items == 0);
    Ok(match (1..=4).find(|width| domain == Domain::FACE && fits(width)) {
        Some(width) => {
            let (name, mut next) =
                (if name.eq_ignore_ascii_case(CORNER_UVS) { names::UV } else { name }, 0..);
            let has_values = sizes().flat_map(|(items, corners)| std::iter::repeat_n(items > 0, corners));
            let rows = has_values
                .map(|has_value| has_value.then(|| next.next()).flatten().unwrap_or(k3d_core::data::NONE));
            Some((
                Domain::FACE_CORNER,
                name,
                of_width(name, width).carried(&k3d_core::mesh::Origins::Copied(rows.collect())),
            ))
        }
        None => lists
            .offsets()
            .uniform_size()
            .filter(|width| (1..=4).contains(width))
            .map(|width| (domain, name, of_width(name, width))),
    })
}
