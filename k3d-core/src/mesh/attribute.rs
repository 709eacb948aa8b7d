//! Typed values on the elements of a domain.

use std::borrow::Borrow;
use std::ops::{Add, Div, Mul};

use glam::{DVec2, DVec3, DVec4, Vec4};

use super::{CurveForm, Origins, PatchForm, Texture};
use crate::Color;
use crate::cache::{Footprint, argument};
use crate::data::{Array, NONE, Reuse, parallel};
use crate::paint::Image;

/// A type that attributes can hold.
pub trait Element: Clone + Default + PartialEq + Send + Sync + 'static {
    /// Hides the type of an array.
    fn erase(values: Array<Self>) -> Values;

    /// The array inside `values`, if it is of this type.
    fn downcast(values: &Values) -> Option<&Array<Self>>;

    /// A value that stands for all of `values`: their weighted mean, or the heaviest if they have none.
    fn blend<'a>(values: impl Iterator<Item = (&'a Self, f64)>) -> Option<Self>;
}

fn heaviest<'a, T: Clone + 'a>(values: impl Iterator<Item = (&'a T, f64)>) -> Option<T> {
    values.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(value, _)| value.clone())
}

fn mean<T>(values: impl Iterator<Item = (impl Borrow<T>, f64)>) -> Option<T>
where
    T: Copy + Add<Output = T> + Mul<f64, Output = T> + Div<f64, Output = T>,
{
    let terms = values.map(|(value, weight)| (*value.borrow() * weight, weight));
    let (sum, total) = terms.reduce(|(sum, total), (term, weight)| (sum + term, total + weight))?;
    (total > 0.0).then(|| sum / total)
}

fn mean_color<'a>(colors: impl Iterator<Item = (&'a Color, f64)>) -> Option<Color> {
    mean::<DVec4>(colors.map(|(&color, weight)| (Vec4::from(color).as_dvec4(), weight)))
        .map(|mean| mean.as_vec4().into())
}

macro_rules! elements {
    ($($variant:ident($type:ty) $name:literal $blend:ident,)+) => {
        /// An array of any type that attributes can hold.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Values {
            $(#[doc = concat!("Values of type ", $name, ".")] $variant(Array<$type>),)+
        }

        $(impl Element for $type {
            fn erase(values: Array<Self>) -> Values {
                Values::$variant(values)
            }

            fn downcast(values: &Values) -> Option<&Array<Self>> {
                if let Values::$variant(values) = values { Some(values) } else { None }
            }

            fn blend<'a>(values: impl Iterator<Item = (&'a Self, f64)>) -> Option<Self> {
                $blend(values)
            }
        })+

        impl Values {
            /// The name of the type.
            pub fn type_name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)+ }
            }

            pub(super) fn len(&self) -> usize {
                match self { $(Self::$variant(values) => values.len(),)+ }
            }
        }

        impl Footprint for Attribute {
            fn bytes(&self) -> usize {
                let inside = match &self.values {
                    Values::Text(texts) => texts.iter().map(String::len).sum(),
                    Values::Indices(lists) => lists.iter().map(|list| size_of_val(&list[..])).sum(),
                    _ => 0,
                };
                inside + self.rows.bytes() + match &self.values { $(Values::$variant(values) => values.bytes(),)+ }
            }
        }

        impl Reuse for Values {
            fn reuse(&mut self, earlier: &Self) {
                if self == earlier {
                    *self = earlier.clone();
                }
            }

            fn is(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$variant(this), Self::$variant(other)) => this.is(other),)+
                    _ => false,
                }
            }
        }

        impl Attribute {
            /// This attribute on new elements, each made from some of the present ones.
            pub fn carried(&self, origins: &Origins) -> Self {
                match &self.values { $(Values::$variant(values) => self.carry(values, origins),)+ }
            }

            /// Whether two elements have equal values, or both none.
            pub fn are_alike(&self, one: usize, other: usize) -> bool {
                match (self.row(one), self.row(other), &self.values) {
                    $((Some(one), Some(other), Values::$variant(values)) => one == other || values[one] == values[other],)+
                    (one, other, _) => one == other,
                }
            }

            /// The elements of all `parts`, each given with their count, in the type of the first that there is.
            pub fn concat(parts: &[(Option<&Self>, usize)]) -> Option<Self> {
                Some(match parts.iter().find_map(|(part, _)| *part)?.values {
                    $(Values::$variant(_) => Self::join::<$type>(parts),)+
                })
            }
        }

        argument!(<'a> &'a Attribute, |attribute, key| {
            match &attribute.values { $(Values::$variant(values) => values.describe(key),)+ }
            attribute.rows.as_ref().describe(key)
        });
    };
}

elements! {
    Boolean(bool) "boolean" heaviest,
    Integer(i64) "integer" heaviest,
    Real(f64) "real" mean,
    Vec2(DVec2) "vec2" mean,
    Vec3(DVec3) "vec3" mean,
    Vec4(DVec4) "vec4" mean,
    Color(Color) "color" mean_color,
    Text(String) "text" heaviest,
    Indices(Vec<i64>) "indices" heaviest,
    Image(Image) "image" heaviest,
    Texture(Texture) "texture" heaviest,
    CurveForm(CurveForm) "curve form" heaviest,
    PatchForm(PatchForm) "patch form" heaviest,
}

impl Values {
    /// How many numbers each value is, if it is up to four.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Boolean(_) | Self::Integer(_) | Self::Real(_) => Some(1),
            Self::Vec2(_) => Some(2),
            Self::Vec3(_) => Some(3),
            Self::Vec4(_) | Self::Color(_) => Some(4),
            _ => None,
        }
    }

    /// The numbers of one value, with zeros after its [`width`](Self::width).
    #[inline]
    pub fn numbers(&self, row: usize) -> DVec4 {
        match self {
            Self::Boolean(flags) => DVec4::ZERO.with_x(flags[row].into()),
            Self::Integer(numbers) => DVec4::ZERO.with_x(numbers[row] as f64),
            Self::Real(numbers) => DVec4::ZERO.with_x(numbers[row]),
            Self::Vec2(vectors) => vectors[row].extend(0.0).extend(0.0),
            Self::Vec3(vectors) => vectors[row].extend(0.0),
            Self::Vec4(vectors) => vectors[row],
            Self::Color(colors) => Vec4::from(colors[row]).as_dvec4(),
            _ => DVec4::ZERO,
        }
    }
}

/// Values for the elements of one domain.
///
/// An indexed attribute stores each value once and gives each element a row among them, or none. That is
/// how elements share a material or a UV, and how an attribute covers only some elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    values: Values,
    rows: Option<Array<u32>>,
}

impl Attribute {
    /// One value for each element.
    pub fn new<T: Element>(values: impl Into<Array<T>>) -> Self {
        Self { values: T::erase(values.into()), rows: None }
    }

    /// Element `i` has `values[rows[i]]`, or no value where that row is [`NONE`].
    pub fn indexed<T: Element>(values: impl Into<Array<T>>, rows: impl Into<Array<u32>>) -> Self {
        Self { rows: Some(rows.into()), ..Self::new(values) }
    }

    /// From what [`values`](Self::values) and [`rows`](Self::rows) give.
    pub fn from_parts(values: Values, rows: Option<Array<u32>>) -> Self {
        Self { values, rows }
    }

    /// The number of elements, with a value or not.
    pub fn len(&self) -> usize {
        self.rows.as_ref().map_or(self.values.len(), |rows| rows.len())
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The stored values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The row of each element, if the attribute is indexed.
    pub fn rows(&self) -> Option<&Array<u32>> {
        self.rows.as_ref()
    }

    /// The row of one element among the values, if it has a value.
    #[inline]
    pub fn row(&self, element: usize) -> Option<usize> {
        match &self.rows {
            Some(rows) => (rows[element] != NONE).then_some(rows[element] as usize),
            None => Some(element),
        }
    }

    /// The value of one element, if it has one and that is a `T`.
    #[inline]
    pub fn get<T: Element>(&self, element: usize) -> Option<&T> {
        Some(&T::downcast(&self.values)?[self.row(element)?])
    }

    /// An attribute that covers the elements that have `Some` value.
    pub fn partial<T: Element>(values: Vec<Option<T>>) -> Self {
        let mut next = 0..;
        let rows: Array<u32> =
            values.iter().map(|value| value.as_ref().and_then(|_| next.next()).unwrap_or(NONE)).collect();
        let values: Array<T> = values.into_iter().flatten().collect();
        if values.len() == rows.len() { Self::new(values) } else { Self::indexed(values, rows) }
    }

    /// The same elements and rows, on other values.
    pub fn with_values<T: Element>(&self, values: impl Into<Array<T>>) -> Self {
        Self { rows: self.rows.clone(), ..Self::new(values) }
    }

    fn join<T: Element>(parts: &[(Option<&Self>, usize)]) -> Self {
        let (mut values, mut rows, mut starts) = (Vec::new(), Vec::new(), rustc_hash::FxHashMap::default());
        for &(part, count) in parts {
            let Some((part, own)) = part.and_then(|part| Some((part, T::downcast(&part.values)?))) else {
                rows.resize(rows.len() + count, NONE);
                continue;
            };
            // Copies of one mesh share their values.
            let start =
                *starts.entry(own.identity().map(|identity| identity.number())).or_insert_with(|| {
                    values.extend_from_slice(own);
                    values.len() - own.len()
                });
            rows.extend((0..count).map(|element| part.row(element).map_or(NONE, |row| (start + row) as u32)));
        }
        Self::compact(values, rows)
    }

    /// As [`Attribute::indexed`], but with no rows if each element has its own value, in order.
    pub fn compact<T: Element>(values: Vec<T>, rows: Vec<u32>) -> Self {
        let is_plain = values.len() == rows.len() && rows.iter().zip(0..).all(|(&row, place)| row == place);
        if is_plain { Self::new(values) } else { Self::indexed(values, rows) }
    }

    fn carry<T: Element>(&self, values: &Array<T>, origins: &Origins) -> Self {
        let weighed = |source: u32, weight: f64| Some((&values[self.row(source as usize)?], weight));
        match origins {
            Origins::Copied(sources) => {
                let row = |source: u32| if source == NONE { None } else { self.row(source as usize) };
                let rows =
                    parallel::tabulate(sources.len(), |new| row(sources[new]).map_or(NONE, |row| row as u32));
                Self::indexed(values.clone(), rows)
            }
            Origins::Blended(sources) => Self::partial(parallel::tabulate(sources.len(), |new| {
                T::blend(sources[new].iter().filter_map(|&source| weighed(source, 1.0)))
            })),
            Origins::Weighted(sources) => Self::partial(parallel::tabulate(sources.len(), |new| {
                T::blend(sources[new].iter().filter_map(|&(source, weight)| weighed(source, weight)))
            })),
            Origins::Chained(steps) => self.carried(&steps[0]).carried(&steps[1]),
        }
    }
}

impl Reuse for Attribute {
    fn reuse(&mut self, earlier: &Self) {
        self.values.reuse(&earlier.values);
        self.rows.reuse(&earlier.rows);
    }

    fn is(&self, other: &Self) -> bool {
        self.values.is(&other.values) && self.rows.is(&other.rows)
    }
}
