use std::collections::BTreeMap;

use k3d_core::Value;
use k3d_core::node::{AnyValue, Property, Type, suggestion};
use k3d_core::prelude::*;

/// A value that passes through keys as time goes by.
///
/// Numbers, vectors and colours blend. Any other value holds until the next key.
#[derive(Node)]
pub struct Keyframes {
    /// Each is `[time, value]`, or a table of `time`, `value`, and optionally `interpolation` or `handles`
    /// for the way to the next key. Handles are `[x1, y1, x2, y2]`, in parts of that way's time and change.
    pub keys: Vec<Key>,
    /// The way between keys that name none.
    pub interpolation: Interpolation,
    /// What happens before the first key and after the last.
    pub outside: Repeat,
    /// The time in seconds. With none, it is the document's.
    pub time: Option<f64>,
}

/// How a value gets from one key to the next.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds, and then jumps.
    Step,
    /// At a steady rate.
    #[default]
    Linear,
    /// Smoothly through the keys, without overshooting any.
    Bezier,
}

/// What a track does outside its keys.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeat {
    /// It keeps the nearest key's value.
    #[default]
    Hold,
    /// It starts again.
    Loop,
    /// It runs back and forth.
    Mirror,
}

/// One key of [`Keyframes`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Key {
    /// In seconds.
    pub time: f64,
    /// The value at that time.
    pub value: Value,
    /// The way to the next key.
    pub interpolation: Option<Interpolation>,
    /// The inner control points of a Bezier curve from (0, 0) at this key to (1, 1) at the next.
    pub handles: Option<[f64; 4]>,
}

impl Property for Key {
    const TYPE: Type = Type::Any;

    fn from_value(value: &Value) -> Result<Self> {
        const FIELDS: [&str; 4] = ["time", "value", "interpolation", "handles"];
        let fields = match value {
            Value::List(pair) if pair.len() == 2 => {
                FIELDS.into_iter().map(String::from).zip(pair.iter().cloned()).collect()
            }
            _ => BTreeMap::from_value(value).context("a key is [time, value] or a table")?,
        };
        if let Some(name) = fields.keys().find(|name| !FIELDS.contains(&name.as_str())) {
            bail!("a key has no `{name}`{}", suggestion(name, FIELDS));
        }
        let [time, value, interpolation, handles] =
            FIELDS.map(|name| fields.get(name).cloned().unwrap_or_default());
        let key = Self {
            time: time.read_as("time")?,
            value,
            interpolation: interpolation.read_as("interpolation")?,
            handles: handles.read_as("handles")?,
        };
        ensure!(key.value != Value::Nil, "a key needs a `value`");
        let runs_forward =
            key.handles.is_none_or(|[x1, _, x2, _]| [x1, x2].iter().all(|x| (0.0..=1.0).contains(x)));
        ensure!(runs_forward, "handles: x1 and x2 must be from 0 to 1");
        Ok(key)
    }

    fn into_value(self) -> Value {
        let fields = [
            ("time", self.time.into()),
            ("value", self.value),
            ("interpolation", self.interpolation.into()),
            ("handles", self.handles.into()),
        ];
        Value::table(fields.into_iter().filter(|(_, value)| *value != Value::Nil))
    }
}

impl Key {
    /// Its numbers, if it can blend.
    fn numbers(&self) -> Option<Vec<f64>> {
        match &self.value {
            Value::List(items) => items.iter().map(Value::number).collect(),
            Value::Text(_) => Vec::from_value(&Color::from_value(&self.value).ok()?.into()).ok(),
            other => other.number().map(|number| vec![number]),
        }
    }
}

impl Evaluate for Keyframes {
    type Output = AnyValue;

    fn evaluate(&self, cx: &Context) -> Result<AnyValue> {
        let mut keys = Vec::from_iter(&self.keys);
        keys.sort_by(|one, other| one.time.total_cmp(&other.time));
        let (Some(first), Some(last)) = (keys.first(), keys.last()) else { bail!("it has no keys") };
        if let Some([twin, _]) = keys.array_windows().find(|[one, next]| one.time == next.time) {
            bail!("two keys are at {} seconds", twin.time);
        }
        let time = self.outside.within(self.time.unwrap_or_else(|| cx.time()), first.time, last.time);
        let place = keys.partition_point(|key| key.time <= time).saturating_sub(1);
        self.between(&keys, place, time).map(AnyValue)
    }
}

impl Keyframes {
    /// The value at `time`, which is from `keys[place]` up to the next.
    fn between(&self, keys: &[&Key], place: usize, time: f64) -> Result<Value> {
        let key = keys[place];
        let implied = if key.handles.is_some() { Interpolation::Bezier } else { self.interpolation };
        let interpolation = key.interpolation.unwrap_or(implied);
        let next = keys.get(place + 1).filter(|_| interpolation != Interpolation::Step && time > key.time);
        let (Some(next), Some(from), Some(to)) = (next, key.numbers(), next.and_then(|next| next.numbers()))
        else {
            return Ok(key.value.clone());
        };
        let (lengths, span) = ([from.len(), to.len()], next.time - key.time);
        // A colour may leave its alpha out.
        let is_color = matches!(lengths, [3, 4] | [4, 3]);
        ensure!(
            from.len() == to.len() || is_color,
            "the keys at {} and {} seconds have {} and {} numbers",
            key.time,
            next.time,
            from.len(),
            to.len()
        );
        let along = (time - key.time) / span;
        let part = |part: usize| {
            let [from, to] = [&from, &to].map(|numbers| *numbers.get(part).unwrap_or(&1.0));
            match (interpolation, key.handles) {
                (Interpolation::Bezier, Some(handles)) => from + (to - from) * ease(handles, along),
                (Interpolation::Bezier, None) => {
                    let [leaving, arriving] =
                        [place, place + 1].map(|place| slope(keys, place, part) * span / 3.0);
                    bezier([from, from + leaving, to - arriving, to], along)
                }
                _ => from + (to - from) * along,
            }
        };
        Ok(if key.value.number().is_some() {
            part(0).into()
        } else {
            Value::list((0..from.len().max(to.len())).map(part))
        })
    }
}

impl Repeat {
    fn within(self, time: f64, start: f64, end: f64) -> f64 {
        let span = end - start;
        match self {
            Self::Loop if span > 0.0 => start + (time - start).rem_euclid(span),
            Self::Mirror if span > 0.0 => end - ((time - start).rem_euclid(2.0 * span) - span).abs(),
            _ => time.clamp(start, end),
        }
    }
}

fn bezier([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let u = 1.0 - t;
    // As offsets from the start, equal points give exactly that point.
    a + 3.0 * u * t * (u * (b - a) + t * (c - a)) + t * t * t * (d - a)
}

/// The height of the curve where its x is `along`. x only grows, so bisection finds that.
fn ease([x1, y1, x2, y2]: [f64; 4], along: f64) -> f64 {
    let refine = |t: f64, step: i32| t + 0.5f64.powi(step).copysign(along - bezier([0.0, x1, x2, 1.0], t));
    bezier([0.0, y1, y2, 1.0], (2..54).fold(0.5, refine))
}

/// The rate at which one part passes a key: level at the ends and at a turn, and otherwise from neighbour
/// to neighbour, limited so that it cannot overshoot (Fritsch and Carlson, 1980).
fn slope(keys: &[&Key], place: usize, part: usize) -> f64 {
    let point =
        |place: usize| keys.get(place).and_then(|key| Some(dvec2(key.time, *key.numbers()?.get(part)?)));
    let (Some(before), Some(here), Some(after)) =
        (point(place.wrapping_sub(1)), point(place), point(place + 1))
    else {
        return 0.0;
    };
    let [arriving, leaving, across] =
        [here - before, after - here, after - before].map(|step| step.y / step.x);
    if arriving * leaving <= 0.0 {
        0.0
    } else {
        across.abs().min(3.0 * arriving.abs().min(leaving.abs())).copysign(across)
    }
}
