//! A clip as the page draws it: one unit tall, on the floor, facing one way, with no name of any kind.
//!
//! A drawing is little-endian 32-bit floats, and is stored in the study's file, so its layout is part of version 1:
//! - the numbers of frames, bones and meshes;
//! - for each mesh: its numbers of vertices and triangles, its colour, its texture's width and height; for each vertex
//!   a position, a normal, texture coordinates, four bones and their weights; the triangles; the pixels, as 0xRRGGBB;
//! - each bone's position at rest;
//! - frame after frame, each bone's position and, if there are meshes, its turn from rest as a quaternion.

use posewright::{Error, Remedy, ScaleOptions, Setting, Size};
use posewright_core::{Clip, Landmark, Limb, Mesh, Points, Posture, Quat, Transform, Vec3, stats};

use crate::Look;

/// Frames a second of every drawing, so that a source's own rate does not show.
const FPS: f64 = 30.0;
/// From the ankles to the head joint of a tall adult, in metres.
const ADULT_LENGTH: f32 = 1.55;
/// Feet are on the floor in at least this share of the frames.
const GROUNDED_SHARE: f32 = 0.2;
/// How far a body may wander from the middle before the view follows it, in body heights.
const LEASH: f32 = 0.3;
/// The view follows the hips' mean place over this many frames each way.
const FOLLOW_FRAMES: usize = 15;
/// How far the fingers and the crown may reach past the outermost light, in body heights.
const MARGIN: f32 = 0.12;
/// The mannequin's soles are found from one frame in this many.
const SOLE_STRIDE: usize = 4;

fn incomplete() -> Error {
    Error::input("a stimulus needs a head, and arms and legs of three joints each").with(Remedy::Give(Setting::Map))
}

fn no_size() -> Error {
    Error::input("the body is of no likely size; check the skeleton").with(Remedy::Give(Setting::Unit))
}

pub struct Drawing {
    pub bytes: Vec<u8>,
    /// The side of the square, standing on the floor, that it fits in, in body heights.
    pub view: f32,
    pub seconds: f64,
}

/// The same fifteen places on any rig: the head, the middles of the shoulders and hips, and three on each limb.
fn lights(points: &Points) -> Vec<Vec3> {
    let trunk = [points[Landmark::Head], points.middle(Landmark::LeftUpperArm), points.middle(Landmark::LeftUpperLeg)];
    let limbs = Limb::ALL.into_iter().flat_map(|limb| limb.joints().into_iter().take(3));
    trunk.into_iter().chain(limbs.map(|joint| points[joint])).collect()
}

/// From the ankles to the head joint along the body, which a crouch hardly changes.
fn length(points: &Points) -> f32 {
    let leg = |limb: Limb| {
        let [hip, knee, ankle, _] = limb.joints().map(|joint| points[joint]);
        hip.distance(knee) + knee.distance(ankle)
    };
    let shoulders = points.middle(Landmark::LeftUpperArm);
    let trunk = shoulders.distance(points.middle(Landmark::LeftUpperLeg)) + shoulders.distance(points[Landmark::Head]);
    trunk + Limb::LEGS.map(leg).iter().sum::<f32>() / 2.0
}

fn usual_low(heights: impl Iterator<Item = f32>) -> f32 {
    stats::quantile(&mut heights.collect::<Vec<_>>(), GROUNDED_SHARE).unwrap_or_default()
}

/// Each vertex, with the joint that moves it most.
fn vertices(meshes: &[Mesh]) -> impl Iterator<Item = (Vec3, usize)> {
    meshes.iter().flat_map(|mesh| {
        mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights).map(|((&position, joints), weights)| {
            let most = (0..4).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or_default();
            (position, usize::from(joints[most]))
        })
    })
}

/// The height of the mannequin's soles when it stands, and how far its head reaches from the head joint.
fn soles_and_crown(clip: &Clip, meshes: &[Mesh], poses: &[Vec<Transform>]) -> (f32, f32) {
    let (rest, head) = (clip.skeleton().rest_world(), clip.skeleton().humanoid().get(Landmark::Head));
    let local: Vec<_> = vertices(meshes).map(|(at, joint)| (rest[joint].inverse().apply(at), joint)).collect();
    let lowest =
        |pose: &Vec<Transform>| local.iter().map(|&(at, joint)| pose[joint].apply(at).y).fold(f32::MAX, f32::min);
    let crown = local.iter().filter(|&&(_, joint)| Some(joint) == head).map(|(at, _)| at.length()).fold(0.0, f32::max);
    (usual_low(poses.iter().step_by(SOLE_STRIDE).map(lowest)), crown)
}

/// For each frame, the place on the floor that is in the middle of the view.
fn middles(frames: &[Points], leash: f32) -> Vec<Vec3> {
    let mean = |frames: &[Points]| {
        frames.iter().map(|points| points.middle(Landmark::LeftUpperLeg).with_y(0.0)).sum::<Vec3>()
            / frames.len() as f32
    };
    let centre = mean(frames);
    let middle = |frame: usize| {
        let reach = FOLLOW_FRAMES.min(frame).min(frames.len() - 1 - frame);
        let place = mean(&frames[frame - reach..=frame + reach]);
        place - (place - centre).clamp_length_max(leash)
    };
    (0..frames.len()).map(middle).collect()
}

/// The mannequin gives a small body a child's large head, which would tell the actor's real size.
fn at_adult_size(clip: &Clip) -> Result<Clip, Error> {
    let own = stats::median_of(clip.points().map(|points| length(&points))).ok_or_else(incomplete)?;
    let mut options = ScaleOptions::default();
    options.length_only = true;
    Ok(posewright::scale(clip, Size::Factor(ADULT_LENGTH / own), &options).map_err(|_| no_size())?.clip)
}

/// Draws the first `seconds`, from `azimuth` radians round from the body's front.
pub fn draw(clip: &Clip, look: Look, seconds: f64, azimuth: f32) -> Result<Drawing, Error> {
    let resized = (look == Look::Mannequin).then(|| at_adult_size(clip)).transpose()?;
    let clip = resized.as_ref().unwrap_or(clip);
    let (skeleton, seconds) = (clip.skeleton(), seconds.min(clip.duration()));
    let pose = |frame: usize| {
        let (mut local, mut world) = (skeleton.rest_local(), skeleton.rest_local());
        clip.sample(frame as f64 / FPS, &mut local);
        skeleton.to_world(&local, &mut world);
        world
    };
    let poses: Vec<Vec<Transform>> = (0..=(seconds * FPS).round() as usize).map(pose).collect();
    let frames: Vec<Points> = poses.iter().map(|world| skeleton.points(world)).collect();
    if poses.len() < 2 {
        return Err(Error::input("this is one pose and no motion; give a longer clip"));
    }
    if !frames.iter().flat_map(lights).all(Vec3::is_finite) {
        return Err(incomplete());
    }

    let lower_ankle = |points: &Points| points[Landmark::LeftFoot].y.min(points[Landmark::RightFoot].y);
    let ankles = usual_low(frames.iter().map(lower_ankle));
    let meshes = if look == Look::Mannequin { posewright_render::mannequin_for(clip) } else { Vec::new() };
    let (floor, crown) = if meshes.is_empty() { (ankles, 0.0) } else { soles_and_crown(clip, &meshes, &poses) };
    let height = stats::median_of(frames.iter().map(length)).unwrap_or_default() + crown + (ankles - floor).max(0.0);
    if !height.is_normal() {
        return Err(no_size());
    }
    let headings = frames.iter().filter_map(|points| Posture::of(points).heading());
    let facing: Vec3 = headings.map(|heading| Quat::from_rotation_y(heading) * Vec3::Z).sum();
    let turn = Quat::from_rotation_y(-facing.x.atan2(facing.z) - azimuth);

    let rest = skeleton.rest_world();
    // Where a rig rests would tell which program or session it came from.
    let origin = skeleton.points(&rest).middle(Landmark::LeftUpperLeg);
    let at_rest = |at: Vec3| (at - origin) / height;
    let rest_places = match meshes[..] {
        [] => vec![Vec3::ZERO; lights(&frames[0]).len()],
        _ => rest.iter().map(|joint| at_rest(joint.translation)).collect(),
    };
    let mut numbers = [frames.len(), rest_places.len(), meshes.len()].map(|count| count as f32).to_vec();
    meshes.iter().for_each(|mesh| write_mesh(mesh, at_rest, &mut numbers));
    numbers.extend(rest_places.iter().flat_map(Vec3::to_array));
    let mut view = 1.0_f32;
    for ((points, pose), middle) in frames.iter().zip(&poses).zip(middles(&frames, LEASH * height)) {
        let place = |at: Vec3| turn * (at - middle.with_y(floor)) / height;
        let lights: Vec<Vec3> = lights(points).into_iter().map(place).collect();
        view = lights.iter().fold(view, |view, at| view.max(at.y + MARGIN).max(2.0 * (at.x.abs() + MARGIN)));
        if meshes.is_empty() {
            numbers.extend(lights.iter().flat_map(Vec3::to_array));
            continue;
        }
        for (posed, rest) in pose.iter().zip(&rest) {
            numbers.extend(place(posed.translation).to_array());
            numbers.extend((turn * posed.rotation * rest.rotation.inverse()).to_array());
        }
    }
    Ok(Drawing { bytes: numbers.into_iter().flat_map(f32::to_le_bytes).collect(), view, seconds })
}

fn write_mesh(mesh: &Mesh, place: impl Fn(Vec3) -> Vec3, numbers: &mut Vec<f32>) {
    let texture = mesh.material.texture.as_ref();
    let (size, pixels) =
        texture.map_or(([1, 1], &[[255; 3]][..]), |image| ([image.width, image.height], &image.pixels));
    numbers.extend([mesh.positions.len() as f32, mesh.triangles.len() as f32]);
    numbers.extend(mesh.material.colour);
    numbers.extend(size.map(|pixels| pixels as f32));
    for (vertex, position) in mesh.positions.iter().enumerate() {
        numbers.extend(place(*position).to_array());
        numbers.extend(mesh.normals[vertex].to_array());
        numbers.extend(mesh.uvs[vertex].to_array());
        numbers.extend(mesh.joints[vertex].map(f32::from));
        numbers.extend(mesh.weights[vertex]);
    }
    numbers.extend(mesh.triangles.as_flattened().iter().map(|&vertex| vertex as f32));
    numbers.extend(pixels.iter().map(|&[red, green, blue]| u32::from_be_bytes([0, red, green, blue]) as f32));
}
