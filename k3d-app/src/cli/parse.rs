//! The small languages of option values.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use k3d_core::glam::{DVec3, IVec2, UVec2};
use k3d_core::node::Property;
use k3d_core::scene::PixelRect;
use k3d_core::{Color, Value};

type Parsed<T> = Result<T, String>;

fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char], example: &str) -> Parsed<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|number| number.trim().parse().ok()).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("expected something like {example}"))
}

pub fn finite(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "expected a finite number".into())
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    let seconds = Duration::try_from_secs_f64(finite(text)?).ok();
    seconds.filter(|seconds| !seconds.is_zero()).ok_or_else(|| "expected more than 0".into())
}

pub fn positive(text: &str) -> Parsed<f64> {
    Some(finite(text)?).filter(|&number| number > 0.0).ok_or_else(|| "expected more than 0".into())
}

pub fn frames(text: &str) -> Parsed<RangeInclusive<u32>> {
    let [first, last] = numbers(text, &['-'], "0-119")
        .or_else(|error| text.parse().map(|only| [only; 2]).map_err(|_| error))?;
    (first <= last).then_some(first..=last).ok_or_else(|| "the last frame comes before the first".into())
}

pub fn vector(text: &str) -> Parsed<DVec3> {
    let vector = DVec3::from(numbers(text, &[','], "1,-2.5,0")?);
    vector.is_finite().then_some(vector).ok_or_else(|| "expected finite numbers".into())
}

pub fn size(text: &str) -> Parsed<UVec2> {
    let size = UVec2::from(numbers(text, &['x', 'X'], "1280x720")?);
    (size.min_element() > 0).then_some(size).ok_or_else(|| "a picture is at least 1x1".into())
}

pub fn pixel(text: &str) -> Parsed<IVec2> {
    numbers(text, &[','], "640,360").map(IVec2::from)
}

pub fn rect(text: &str) -> Parsed<PixelRect> {
    let [x0, y0, x1, y1] = numbers(text, &[','], "100,100,400,300")?;
    Ok(PixelRect::spanning(IVec2::new(x0, y0), IVec2::new(x1, y1)))
}

pub fn degrees_of_view(text: &str) -> Parsed<f64> {
    let degrees = finite(text)?;
    (degrees > 0.0 && degrees < 180.0)
        .then(|| degrees.to_radians())
        .ok_or_else(|| "expected more than 0 and less than 180".into())
}

pub fn color(text: &str) -> Parsed<Color> {
    let value = if text.starts_with('#') {
        text.into()
    } else {
        numbers::<f64, 3>(text, &[','], "1,0.5,0 or #ff8000")?.into()
    };
    Color::from_value(&value).map_err(|error| error.to_string())
}

pub fn choice<T: Property>(text: &str) -> Parsed<T> {
    T::from_value(&Value::from(text)).map_err(|error| error.to_string())
}
