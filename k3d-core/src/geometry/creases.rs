//! Semi-sharp creases in subdivision (DeRose, Kass and Truong, "Subdivision surfaces in character animation").

use glam::DVec3;

/// From here on a crease never softens.
const FOR_EVER: f64 = 10.0;

/// The sharpness one level on.
pub fn softened(sharpness: f64) -> f64 {
    if sharpness >= FOR_EVER { sharpness } else { (sharpness - 1.0).max(0.0) }
}

/// Where a point goes that would otherwise go to `smooth`. `edges` are its sharp ones, each with its other end.
pub fn sharpened(point: DVec3, sharpness: f64, edges: &[(f64, DVec3)], smooth: DVec3) -> DVec3 {
    let by_rule = |level: fn(f64) -> f64| {
        let mut ends = edges.iter().filter(|&&(sharpness, _)| level(sharpness) > 0.0).map(|&(_, end)| end);
        match (level(sharpness) > 0.0, ends.next(), ends.next(), ends.next()) {
            (true, ..) | (.., Some(_)) => point,
            (_, Some(one), Some(other), _) => 0.75 * point + 0.125 * (one + other),
            _ => smooth,
        }
    };
    // Between its rule now and its rule at the next level, by the mean of what runs out.
    let all = edges.iter().map(|&(sharpness, _)| sharpness).chain([sharpness]);
    let ending = all.filter(|&sharpness| sharpness > 0.0 && softened(sharpness) == 0.0);
    let (count, sum) = ending.fold((0.0, 0.0), |(count, sum), sharpness| (count + 1.0, sum + sharpness));
    by_rule(softened).lerp(by_rule(|sharpness| sharpness), if count > 0.0 { sum / count } else { 1.0 })
}
