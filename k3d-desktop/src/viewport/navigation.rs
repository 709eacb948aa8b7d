//! Moving a camera as a hand on a mouse means it.

use std::f64::consts::PI;

use k3d_core::Camera;
use k3d_core::prelude::*;

/// Turns about `pivot` like a turntable: sideways about the up axis, and over the top no farther.
pub fn orbit(camera: Camera, pivot: DVec3, drag: DVec2) -> Camera {
    const RADIANS_PER_PIXEL: f64 = 0.007;
    const NEAR_POLE: f64 = 1e-3;

    let (up, offset) = (camera.up.normalize(), camera.eye - camera.target);
    let from_top = offset.angle_between(up);
    let tilt = (from_top - drag.y * RADIANS_PER_PIXEL).clamp(NEAR_POLE, PI - NEAR_POLE) - from_top;
    let turn = DQuat::from_axis_angle(up, -drag.x * RADIANS_PER_PIXEL)
        * DQuat::from_axis_angle(camera.axes().x_axis, tilt);
    Camera {
        eye: pivot + turn * (camera.eye - pivot),
        target: pivot + turn * (camera.target - pivot),
        ..camera
    }
}

/// The same picture, with the target as deep as `point`, so that a pan or a zoom holds on to that.
pub fn focus(camera: Camera, point: DVec3) -> Camera {
    let back = camera.axes().z_axis;
    let focused = Camera { target: camera.eye - back * (camera.eye - point).dot(back), ..camera };
    if camera.orthographic || focused.check().is_err() { camera } else { focused }
}

/// Moves, without turning, until `bounds` fills much of a picture whose width is `aspect` heights.
pub fn frame(camera: Camera, bounds: Bounds, aspect: f64) -> Camera {
    const MARGIN: f64 = 1.2;
    let slopes = dvec2(aspect, 1.0) * camera.slope() / MARGIN;
    let to_fit = |corner: DVec3| {
        let seen = camera.axes().transpose() * (corner - bounds.centre());
        (seen.truncate().abs() / slopes).max_element() + seen.z
    };
    // The floor keeps the eye outside, also for a rod seen end on.
    let distance = bounds.corners().map(to_fit).into_iter().fold(0.6 * bounds.size().length(), f64::max);
    let distance = if distance > 0.0 { distance } else { camera.distance() };
    let framed =
        Camera { eye: bounds.centre() + camera.axes().z_axis * distance, target: bounds.centre(), ..camera };
    if framed.check().is_ok() { framed } else { camera }
}

/// Slides sideways, so that what is as far as the target follows the cursor.
pub fn pan(camera: Camera, drag: DVec2, picture_height: f64) -> Camera {
    let pixel = 2.0 * camera.slope() * camera.distance() / picture_height;
    let step = camera.axes() * dvec3(-drag.x, drag.y, 0.0) * pixel;
    Camera { eye: camera.eye + step, target: camera.target + step, ..camera }
}

/// Makes the picture `factor` times larger, about the point `offset` pixels from its middle.
pub fn zoom(camera: Camera, factor: f64, offset: DVec2, picture_height: f64) -> Camera {
    let centred = pan(camera, -offset, picture_height);
    // With parallel rays, walking closer would only cut into the scene, so the view narrows instead.
    let closer = match camera.orthographic {
        true => Camera { fov: 2.0 * (camera.slope() / factor).atan(), ..centred },
        false => Camera { eye: centred.target.lerp(centred.eye, factor.recip()), ..centred },
    };
    let is_resolvable = closer.distance() > 1e-12 * closer.target.length() && closer.check().is_ok();
    if is_resolvable { pan(closer, offset, picture_height) } else { camera }
}

/// Switches between perspective and parallel rays, keeping the size of what is at the target.
pub fn toggle_projection(camera: Camera, usual_fov: f64) -> Camera {
    let distance = camera.distance() * camera.slope() / (usual_fov / 2.0).tan();
    Camera {
        eye: camera.target + camera.axes().z_axis * distance,
        fov: usual_fov,
        orthographic: !camera.orthographic,
        ..camera
    }
}

#[cfg(test)]
mod tests {
    use k3d_core::glam::uvec2;
    use k3d_core::scene::Viewpoint;

    use super::*;

    fn on_screen(camera: Camera, point: DVec3) -> DVec2 {
        Viewpoint::new(camera, uvec2(800, 600)).unwrap().project(point).truncate()
    }

    #[test]
    fn the_scene_follows_a_pan_and_the_cursor_holds_still_in_a_zoom() {
        for orthographic in [false, true] {
            let (camera, offset) = (Camera { orthographic, ..Camera::default() }, dvec2(120.0, -50.0));
            let panned = pan(camera, offset, 600.0);
            assert_close!(on_screen(panned, DVec3::ZERO), dvec2(520.0, 250.0));

            let (zoomed, beside) = (zoom(panned, 2.0, offset, 600.0), camera.axes().x_axis);
            assert_close!(on_screen(zoomed, DVec3::ZERO), dvec2(520.0, 250.0));
            assert_close!(on_screen(zoomed, beside).x - 520.0, 2.0 * (on_screen(panned, beside).x - 520.0));
            assert_close!(
                on_screen(toggle_projection(zoomed, camera.fov), beside),
                on_screen(zoomed, beside)
            );
        }
    }

    #[test]
    fn the_pivot_of_an_orbit_stays_under_the_cursor() {
        let (camera, pivot) = (Camera::default(), dvec3(3.0, -4.0, 2.0));
        let turned = orbit(focus(camera, pivot), pivot, dvec2(80.0, -30.0));
        assert_close!(on_screen(turned, pivot), on_screen(camera, pivot));
    }

    #[test]
    fn an_orbit_keeps_its_distance_and_stops_at_the_pole() {
        let camera = Camera::default();
        let over = orbit(camera, camera.target, dvec2(300.0, 5000.0));
        assert_close!(over.distance(), camera.distance());
        assert_close!(over.eye.normalize(), DVec3::Z, 2e-3);
    }
}
