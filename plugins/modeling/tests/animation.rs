//! Time and keyframes.

use k3d_core::Value;
use k3d_core::node::Property;
use k3d_core::prelude::*;
use k3d_modeling::{Interpolation, Key, Keyframes, Repeat};

fn track(interpolation: Interpolation, keys: &[[f64; 2]]) -> Keyframes {
    let key = |&[time, value]: &[f64; 2]| Key { time, value: value.into(), ..Default::default() };
    Keyframes { keys: keys.iter().map(key).collect(), interpolation, ..Default::default() }
}

fn at<T: Property>(track: &mut Keyframes, time: f64) -> T {
    track.time = Some(time);
    T::from_value(&track.evaluate(&Context::default()).unwrap().0).unwrap()
}

#[test]
fn each_interpolation_and_repeat_gives_its_formula() {
    let keys = [[3.0, 10.0], [1.0, 2.0]];
    // With level ends, a Bezier is 3t² - 2t³.
    for (way, quarter) in
        [(Interpolation::Step, 2.0), (Interpolation::Linear, 4.0), (Interpolation::Bezier, 3.25)]
    {
        let mut track = track(way, &keys);
        assert_eq!(
            [0.0, 1.0, 1.5, 3.0, 9.0].map(|time| at::<f64>(&mut track, time)),
            [2.0, 2.0, quarter, 10.0, 10.0]
        );
    }
    for (repeat, expected) in [(Repeat::Loop, [8.0, 4.0]), (Repeat::Mirror, [4.0, 8.0])] {
        let mut track = Keyframes { outside: repeat, ..track(Interpolation::Linear, &keys) };
        assert_eq!([0.5, 3.5].map(|time| at::<f64>(&mut track, time)), expected);
    }
}

#[test]
fn handles_shape_the_way_to_the_next_key() {
    let mut track = track(Interpolation::Step, &[[0.0, 0.0], [2.0, 8.0]]);
    // x is then t³ and y is 1 - (1 - t)³.
    track.keys[0].handles = Some([0.0, 1.0, 0.0, 1.0]);
    assert_close!(at::<f64>(&mut track, 2.0 * 0.125), 7.0);
}

#[test]
fn a_bezier_track_is_smooth_at_its_keys_and_never_overshoots() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..100 {
        let keys =
            Vec::from_iter((0..6).map(|key| [f64::from(key) + 0.8 * random.f64(), random.f64().powi(3)]));
        let mut track = track(Interpolation::Bezier, &keys);
        for &[[start, from], [end, to]] in keys.array_windows() {
            let between: f64 = at(&mut track, start + random.f64() * (end - start));
            assert!(between >= from.min(to) - 1e-12 && between <= from.max(to) + 1e-12);
            let [before, after] =
                [-1e-6, 1e-6].map(|step| (at::<f64>(&mut track, start + step) - from) / step);
            assert_close!(before, after, 1e-3);
        }
    }
}

#[test]
fn vectors_and_colours_blend_and_other_values_hold() -> Result<()> {
    let between = |from: Value, to: Value| {
        let keys = Vec::from_value(&Value::list([
            Value::list([0.into(), from]),
            Value::table([("time", 4.into()), ("value", to)]),
        ]))?;
        Keyframes { keys, time: Some(1.0), ..Default::default() }
            .evaluate(&Context::default())
            .map(|value| value.0)
    };
    assert_eq!(between([0, 4, 8].into(), [4, 4, 0].into())?, dvec3(1.0, 4.0, 6.0).into());
    assert_eq!(between("#ff0000".into(), [0, 0, 1, 0].into())?, [0.75, 0.0, 0.25, 0.75].into());
    assert_eq!(between(true.into(), false.into())?, true.into());
    assert!(
        between(1.into(), [1, 2].into()).is_err_and(|error| error.to_string().contains("1 and 2 numbers"))
    );
    Ok(())
}
