//! Cameras that show a world well.

use glam::{DVec2, DVec3};
use holoscript_runtime::World;
use holoscript_scene::{NodeId, Role, Setting, Value};
use holoscript_traits::weather::{Weather, coming_strikes};
use holoscript_weather::{Clock, Front};

use crate::Camera;
use crate::extent::{Extent, bounds, extents};
use crate::frame::{grounds, weather_node};

/// The share of the picture, at each edge, that what is framed keeps out of.
const MARGIN: f64 = 0.06;
/// A world this many metres across is a landscape, and is seen together with its storm.
const LANDSCAPE: f64 = 500.0;

/// What a picture should hold. Floors count only if there is nothing else. What has fallen below them
/// does not count, nor do the few things that lie far from all the rest, such as a backdrop.
fn subject(world: &World, around: Option<NodeId>) -> Vec<Extent> {
    let mut extents = extents(world);
    extents.retain(|extent| {
        around.is_none_or(|around| world.scene().ancestors(extent.node).any(|node| node == around))
    });
    let floor = extents
        .iter()
        .filter(|extent| extent.is_floor)
        .map(|extent| extent.pose.position.y)
        .reduce(f64::min);
    let counts = |extent: &Extent| {
        !extent.is_floor
            && floor.is_none_or(|floor| extent.pose.position.y + extent.pose.scale.length() > floor)
    };
    if extents.iter().any(counts) {
        extents.retain(counts);
    }
    if extents.len() >= 12 && grounds(world).next().is_none() {
        let middle =
            extents.iter().map(|extent| extent.pose.position).sum::<DVec3>() / extents.len() as f64;
        let reach = |extent: &Extent| {
            extent.pose.position.distance(middle) + extent.pose.scale.length() / 2.0
        };
        extents.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
        let most = 2.0 * reach(&extents[extents.len() * 3 / 4]);
        extents.retain(|extent| reach(extent) <= most);
    }
    extents
}

/// The share of some things, out of a sample, whose middles no other hides from `eye`.
fn share_in_sight(extents: &[Extent], eye: DVec3) -> f64 {
    let sample: Vec<_> = extents.iter().step_by(extents.len().div_ceil(200).max(1)).collect();
    let is_in_sight = |seen: &&&Extent| {
        let (ray, distance) = (seen.pose.position - eye).normalize_and_length();
        let hides = |other: &&Extent| {
            other.node != seen.node && other.hit(eye, ray).is_some_and(|hit| hit < distance)
        };
        !sample.iter().any(hides)
    };
    sample.iter().filter(is_in_sight).count() as f64 / sample.len().max(1) as f64
}

/// The corners of some things, or with none, those of a little room around a node or the origin.
fn corners(world: &World, extents: &[Extent], around: Option<NodeId>) -> Vec<DVec3> {
    let corners: Vec<_> =
        extents.iter().flat_map(Extent::corners).filter(|corner| corner.is_finite()).collect();
    let centre = around.map_or(DVec3::Y, |node| world.pose(node).position);
    if corners.is_empty() { vec![centre - 1.0, centre + 1.0] } else { corners }
}

/// The nearest camera that looks along `forward` at `target`, with every point in the picture.
fn fit(points: &[DVec3], target: DVec3, forward: DVec3, aspect: f64) -> Camera {
    let camera = Camera::new(target - forward, target);
    let (axes, spread) = (camera.axes(), camera.spread(aspect) * (1.0 - 2.0 * MARGIN));
    let distances = points.iter().map(|&point| {
        let [right, up, depth] = axes.map(|axis| axis.dot(point - target));
        (DVec2::new(right, up).abs() / spread).max_element() - depth
    });
    Camera::new(target - axes[2] * distances.fold(0.5, f64::max), target)
}

/// The camera that a `camera` node describes, if it has been given a place.
fn written_camera(world: &World, centre: DVec3) -> Option<Camera> {
    let (id, node) = world
        .nodes()
        .find(|(id, node)| node.role == Role::Camera && world.pose(*id).position != DVec3::ZERO)?;
    let (pose, key) =
        (world.pose(id), |names: &[&str]| names.iter().find_map(|name| node.properties.find(name)));
    let named = |value: &Value| Some(world.pose(world.find(value.as_text()?)?).position);
    let ahead = (node.transform.rotation != DVec3::ZERO).then(|| {
        pose.position + pose.orientation * DVec3::NEG_Z * pose.position.distance(centre).max(1.0)
    });
    let target = key(&["look_at", "target"])
        .and_then(|value| DVec3::from_value(value).or_else(|| named(value)))
        .filter(|target| target.is_finite());
    let mut camera = Camera::new(pose.position, target.or(ahead).unwrap_or(centre));
    camera.field_of_view = key(&["fov", "field_of_view"])
        .and_then(Value::as_number)
        .filter(|fov| (1.0..=150.0).contains(fov))
        .unwrap_or(camera.field_of_view);
    Some(camera)
}

/// The front that is crossing the outermost scope, and that scope's origin.
fn front(world: &World) -> Option<(Front, DVec3)> {
    world.read(weather_node(world)?, |weather: &Weather| {
        Some((weather.moment().front?, weather.origin()))
    })
}

/// A camera for a picture of this width over height: on one node and what is inside it, or else the
/// world's own `camera`, or else on everything.
pub fn frame_world(world: &World, around: Option<NodeId>, aspect: f64) -> Camera {
    let extents = subject(world, around);
    let mut points = corners(world, &extents, around);
    let [low, high] = bounds(points.iter().copied()).unwrap_or_default();
    let (centre, size) = ((low + high) / 2.0, high - low);
    if around.is_none() {
        if let Some(camera) = written_camera(world, centre) {
            return camera;
        }
        if let Some((front, origin)) = front(world).filter(|_| size.max_element() > LANDSCAPE) {
            return frame_storm(world, &front, origin, None, aspect);
        }
        // Some room around small things, so that they are seen in their place.
        let room = (1.0 - size / 2.0).max(DVec3::ZERO).min(DVec3::splat(0.6));
        points.extend([low - room, high + room]);
    }
    // Low enough to keep the sky in the picture, unless walls would then hide what is behind them.
    let lowest = if size.y * 4.0 < size.x.max(size.z) { 0.24 } else { 0.17 };
    let target = centre + DVec3::Y * 0.04 * size.length();
    let cameras =
        [lowest, 0.5, 0.85].map(|dip| fit(&points, target, DVec3::new(-0.35, -dip, -1.0), aspect));
    let shares = cameras.map(|camera| share_in_sight(&extents, camera.eye));
    let enough = 0.85 * shares.into_iter().fold(0.0, f64::max);
    let mut camera = cameras[shares.iter().position(|&share| share >= enough).unwrap_or(0)];
    let under = weather_node(world)
        .map_or(f64::MIN, |node| world.surface_at(node, camera.eye.x, camera.eye.z));
    camera.eye.y = if under > 0.0 { camera.eye.y.max(under + 0.5) } else { camera.eye.y };
    camera
}

/// When the next ground bolt of the sky that is drawn is brightest, and where it ends.
pub fn next_strike(world: &World) -> Option<(Clock, DVec3)> {
    let strike = coming_strikes(world, weather_node(world)?).next()?;
    Some((strike.brightest_at(), strike.position.into()))
}

/// A camera on the ground bolt that ends at `foot`, with the world under its front.
pub fn frame_strike(world: &World, foot: DVec3, aspect: f64) -> Camera {
    match front(world) {
        Some((front, origin)) => frame_storm(world, &front, origin, Some(foot), aspect),
        None => frame_world(world, None, aspect),
    }
}

/// Stands outside the front, below its base, on the side that the world is on.
fn frame_storm(
    world: &World,
    front: &Front,
    origin: DVec3,
    foot: Option<DVec3>,
    aspect: f64,
) -> Camera {
    let (local, placed) = (
        |point: DVec3| DVec3::from(front.to_local((point - origin).into())),
        |point: DVec3| origin + DVec3::from(front.to_world(point.into())),
    );
    let [low, high] =
        bounds(corners(world, &subject(world, None), None).into_iter()).unwrap_or_default();
    let (centre, radius) = (
        local((low + high) / 2.0).with_y(0.0),
        ((high - low).max_element() / 2.0).min(front.length / 2.0),
    );
    let bolt = foot.map_or(centre.with_z(0.0), local);
    let side = if centre.z > -front.depth / 2.0 { 1.0 } else { -1.0 };
    let across = (centre.x + bolt.x) / 2.0;
    let wanted = [
        bolt,
        bolt.with_y(front.base),
        centre - DVec3::X * radius,
        centre + DVec3::X * radius,
        centre + DVec3::Z * side * radius,
        DVec3::new(across, 0.8 * front.top, 0.0),
    ];

    let is_in_sight = |eye: DVec3| {
        let (Some(foot), Some(node)) = (foot, weather_node(world)) else { return true };
        let mut along =
            (1..60).map(|step| (foot + 8.0 * DVec3::Y).lerp(eye, f64::from(step) / 60.0));
        along.all(|point| point.y > world.surface_at(node, point.x, point.z))
    };
    let standing = |height: f64, shift: f64| {
        let cameras = (0..60).map(|step| {
            let eye = DVec3::new(
                across + shift * radius,
                height * front.base,
                side * (front.depth / 2.0 + 2200.0) * 1.04f64.powi(step),
            );
            let target = DVec3::new(across, eye.y + 0.175 * eye.z.abs(), 0.0);
            Camera { field_of_view: 47.0, ..Camera::new(placed(eye), placed(target)) }
        });
        let holds = |camera: &Camera, point: &DVec3| {
            camera
                .project(placed(*point), aspect)
                .is_some_and(|place| (place - 0.5).abs().max_element() < 0.5 - MARGIN)
        };
        cameras
            .clone()
            .find(|camera| wanted.iter().all(|point| holds(camera, point)))
            .or_else(|| cameras.clone().next_back())
    };
    let stands = [0.0, -1.5, 1.5, -3.0, 3.0]
        .into_iter()
        .flat_map(|shift| [0.42, 0.8].map(|height| (height, shift)));
    let mut cameras = stands.filter_map(|(height, shift)| standing(height, shift));
    cameras
        .clone()
        .find(|camera| is_in_sight(camera.eye))
        .or_else(|| cameras.next())
        .unwrap_or(Camera::new(placed(DVec3::Z), origin))
}
