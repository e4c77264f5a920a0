//! Binary FBX 7.4, out: in centimetres with Y up and the front towards +Z, as Unity and Unreal expect it.

mod records;
mod skin;
mod take;

use std::io::{self, Write};

use glam::{DMat4, DQuat, DVec3, EulerRot, Vec3};
use posewright_core::humanoid::rest_heading;
use posewright_core::{Character, Landmark, Skeleton, Transform};

use self::records::{CREATION_TIME, FILE_ID, FbxScene, ROOT, Record, field, group, properties, property};
use crate::{Named, joints};

const CENTIMETRES: f64 = 100.0;
const CREATOR: &str = concat!("Posewright ", env!("CARGO_PKG_VERSION"));
/// Frames a second, by FBX's number for each. Any other is `CUSTOM_RATE`.
const RATES: [(f64, i32); 7] = [(120.0, 1), (100.0, 2), (60.0, 3), (50.0, 4), (30.0, 6), (25.0, 10), (24.0, 11)];
const CUSTOM_RATE: i32 = 14;
/// Blender welds a bone that rests on its parent's Y axis to that parent, and then ignores its travel. So a bone that
/// bears the body rests this many metres aside.
const OFF_AXIS: f32 = 1e-5;

/// A character's bones in the scene.
struct SceneRig<'a> {
    character: &'a Character,
    /// Brings a VRM 0, which faces -Z, to face +Z.
    turn: Transform,
    bones: Vec<i64>,
    /// Each bone's rest in its parent.
    rest: Vec<Transform>,
}

fn bears_body(skeleton: &Skeleton, joint: usize) -> bool {
    skeleton.humanoid().get(Landmark::Hips).is_some_and(|hips| skeleton.carries(joint, hips))
}

fn matrix(transform: Transform) -> Vec<f64> {
    let place = transform.translation.as_dvec3() * CENTIMETRES;
    DMat4::from_rotation_translation(transform.rotation.as_dquat().normalize(), place).to_cols_array().into()
}

/// Degrees about X, then Y, then Z: of the two ways to write them, and of all whole turns, the nearest to `before`.
fn degrees(rotation: DQuat, before: DVec3) -> DVec3 {
    let (z, y, x) = rotation.normalize().to_euler(EulerRot::ZYX);
    let angles = DVec3::new(x, y, z).map(f64::to_degrees);
    let near = |angles: DVec3| angles + ((before - angles) / 360.0).round() * 360.0;
    let [one, other] = [angles, angles * DVec3::new(1.0, -1.0, 1.0) + 180.0].map(near);
    if one.distance(before) <= other.distance(before) { one } else { other }
}

impl<'a> SceneRig<'a> {
    fn new(character: &'a Character, scene: &mut FbxScene) -> Self {
        let skeleton = character.skeleton();
        let heading = if character.is_vrm() { rest_heading(skeleton) } else { glam::Quat::IDENTITY };
        let mut rig = Self {
            character,
            turn: Transform::new(heading.conjugate(), Vec3::ZERO),
            bones: Vec::new(),
            rest: Vec::new(),
        };
        let mut names: Vec<String> = skeleton.joints().iter().map(|joint| joint.name.clone()).collect();
        joints::make_unique(&mut names, &|joint| skeleton.joints()[joint].is_end);
        for (index, (joint, name)) in skeleton.joints().iter().zip(&names).enumerate() {
            let mut rest = rig.local(index, joint.rest);
            if joint.parent.is_some() && bears_body(skeleton, index) {
                rest.translation.z += OFF_AXIS;
            }
            let angles = degrees(rest.rotation.as_dquat(), DVec3::ZERO);
            let bone = add_model(scene, name, "LimbNode", rest.translation.as_dvec3() * CENTIMETRES, angles);
            let kind =
                scene.add(["NodeAttribute", "NodeAttribute", "LimbNode"], name, vec![field("TypeFlags", "Skeleton")]);
            scene.connect(bone, joint.parent.map_or(ROOT, |parent| rig.bones[parent]));
            scene.connect(kind, bone);
            rig.bones.push(bone);
            rig.rest.push(rest);
        }
        rig
    }

    fn local(&self, joint: usize, local: Transform) -> Transform {
        if self.character.skeleton().joints()[joint].parent.is_none() { self.turn * local } else { local }
    }
}

fn add_model(scene: &mut FbxScene, name: &str, subclass: &'static str, place: DVec3, angles: DVec3) -> i64 {
    let triple = |name, value: DVec3| property([name, name, "", "A"], value.x).and(value.y).and(value.z);
    let properties = properties(vec![
        triple("Lcl Translation", place),
        triple("Lcl Rotation", angles),
        triple("Lcl Scaling", DVec3::ONE),
        // A child inherits scale as in a product of matrices.
        property(["InheritType", "enum", "", ""], 1),
        property(["DefaultAttributeIndex", "int", "Integer", ""], 0),
    ]);
    let children = vec![field("Version", 232), properties, field("Culling", "CullingOff")];
    scene.add(["Model", "Model", subclass], name, children)
}

/// Writes `character`, with its skin, materials and morphs, and a take for each of `clips`, which must have its joints.
///
/// With a `tolerance`, keys are dropped as long as no joint moves by more than those metres.
pub fn write(character: &Character, clips: &[Named], tolerance: Option<f32>, out: &mut dyn Write) -> io::Result<()> {
    if clips.is_empty() || !clips.iter().all(|clip| character.skeleton().has_same_joints(clip.1.skeleton())) {
        return Err(crate::glb::invalid("the clip is on another skeleton than the character's; retarget it first"));
    }
    let mut scene = FbxScene::default();
    let rig = SceneRig::new(character, &mut scene);
    let shapes = skin::add(&rig, &mut scene)?;
    let takes: Vec<Record> = clips.iter().map(|&clip| take::add(clip, &rig, &shapes, tolerance, &mut scene)).collect();

    let (name, first) = clips[0];
    let rate = first.frame_time().recip();
    let known = RATES.into_iter().find(|known| (known.0 / rate - 1.0).abs() < 1e-4);
    let whole = |name: &str, value: i32| property([name, "int", "Integer", ""], value);
    let number = |name, value: f64| property([name, "double", "Number", ""], value);
    let mut settings = Vec::new();
    for (name, axis) in [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)] {
        settings.push(whole(name, axis));
        settings.push(whole(&format!("{name}Sign"), 1));
    }
    settings.extend([
        number("UnitScaleFactor", 1.0),
        number("OriginalUnitScaleFactor", 1.0),
        property(["TimeMode", "enum", "", ""], known.map_or(CUSTOM_RATE, |known| known.1)),
        number("CustomFrameRate", rate),
        take::time("TimeSpanStart", 0.0),
        take::time("TimeSpanStop", first.duration()),
    ]);
    let date = vec![field("Version", 1000), field("Year", 1970), field("Month", 1), field("Day", 1)];
    let time = vec![field("Hour", 10), field("Minute", 0), field("Second", 0), field("Millisecond", 0)];
    let active = property(["ActiveAnimStackName", "KString", "", ""], name);
    let document = vec![properties(vec![active]), field("RootNode", ROOT)];
    let header = vec![
        field("FBXHeaderVersion", 1003),
        field("FBXVersion", 7400),
        field("EncryptionType", 0),
        group("CreationTimeStamp", date).with(time),
        field("Creator", CREATOR),
    ];
    let heading = vec![
        group("FBXHeaderExtension", header),
        field("FileId", FILE_ID.to_vec()),
        field("CreationTime", CREATION_TIME),
        field("Creator", CREATOR),
        group("GlobalSettings", vec![field("Version", 1000), properties(settings)]),
        group("Documents", vec![field("Count", 1), field("Document", 1_i64).and("Scene").and("Scene").with(document)]),
        group("References", Vec::new()),
    ];
    scene.write(heading, group("Takes", vec![field("Current", name)]).with(takes), out)
}
