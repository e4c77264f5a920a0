//! Files that users type.

use std::sync::LazyLock;

use posewright::internal::load_bytes;
use posewright::{Character, Clip, Features, Puppet, ReadOptions, Rig, WarpKeys, extract_features};
use posewright_formats::{Format, decode_text, read_humanoid_map};
use posewright_puppet::{Control, read_tracks, write_features};

use crate::sound::{assert_finite, assert_repaired, assert_written_soundly, spells_non_number};
use crate::{WALK, motion, pick, scratch};

const POINTS: &[u8] = include_bytes!("../../crates/posewright/tests/properties/files/points.npy");
const NAMED_POINTS: &[u8] = include_bytes!("../../crates/posewright/tests/properties/files/long.csv");
/// A longer warp is slow with no fault.
const LONGEST_WARP_SECONDS: f64 = 5.0;

pub fn layout(bytes: &[u8]) {
    let mut options = ReadOptions::default();
    options.layout = Some(scratch("layout.toml", bytes).display().to_string());
    for (name, file) in [("a.npy", POINTS), ("a.csv", NAMED_POINTS)] {
        if let Ok(loaded) = load_bytes(name, file, &options) {
            motion::go_on(&loaded, file, &options);
        }
    }
}

pub fn humanoid_map(bytes: &[u8]) {
    let Ok(map) = read_humanoid_map(&decode_text(bytes).0, WALK.skeleton()) else { return };
    let poses = WALK.poses().take(4).flatten().copied().collect();
    let clip = Clip::new(WALK.skeleton().clone().with_humanoid(&map), WALK.frame_time(), poses).unwrap();
    assert_written_soundly(&clip, None, pick(bytes, &[Format::Vrma, Format::Glb]));
    if let Ok(retargeted) = posewright::retarget(&clip, &Character::of_clip(&WALK), &Default::default()) {
        assert_finite(&retargeted.clip);
    }
    posewright::repair(&posewright::Motion::Clip(clip), &Default::default()).iter().for_each(assert_repaired);
}

pub fn warp_keys(bytes: &[u8]) {
    let Ok(keys) = WarpKeys::from_toml(&decode_text(bytes).0) else { return };
    assert!(WarpKeys::from_toml(&keys.to_toml()).is_ok(), "the keys that were written are refused");
    if keys.retime.iter().any(|key| key.to.abs() > LONGEST_WARP_SECONDS) {
        return;
    }
    if let Ok(warped) = posewright::warp(&WALK, &keys, &Default::default()) {
        assert_finite(&warped.clip);
        assert!(warped.residuals.iter().all(|miss| miss.distance.is_finite() && miss.angle.is_finite()));
    }
}

pub fn rig(bytes: &[u8]) {
    static PUPPETS: LazyLock<Vec<Puppet>> =
        LazyLock::new(|| Puppet::BUILT_IN.iter().map(|name| Puppet::built_in(name).unwrap()).collect());
    let Ok(rig) = Rig::from_toml(&decode_text(bytes).0) else { return };
    let clips = vec![WALK.clone(); rig.clips().len()];
    let characters = PUPPETS.iter().map(|puppet| puppet.character().clone()).chain([Character::of_clip(&WALK)]);
    for puppet in characters.filter_map(|character| Puppet::new(character, rig.clone(), clips.clone()).ok()) {
        let mut performer = puppet.performer(&Default::default()).unwrap();
        for (frame, value) in [0.0, 1.0, -1.0, 0.3].into_iter().enumerate() {
            let mut features = Features::at(frame as f64 / 30.0);
            Control::all().for_each(|control| features.set(control, value, value));
            let pose = performer.step(&features, 1.0 / 30.0);
            assert!(pose.local.iter().all(|joint| joint.translation.is_finite() && joint.rotation.is_normalized()));
            assert!(pose.scales.iter().chain(&pose.morphs).all(|value| value.is_finite()));
        }
    }
}

pub fn tracks(bytes: &[u8]) {
    let Ok(tracks) = read_tracks(&String::from_utf8_lossy(bytes), &Default::default(), &mut Vec::new()) else { return };
    let Ok(extracted) = extract_features(&tracks, &Default::default()) else { return };
    let mut table = Vec::new();
    write_features(&extracted.features, &mut table).unwrap();
    assert!(!spells_non_number(&table), "a feature is not a number");
    let mut controls = extracted.features.iter().flat_map(|frame| Control::all().filter_map(|at| frame.normalised(at)));
    assert!(controls.all(f32::is_finite), "a control is not a number");
}

/// The manifest may name only its own folder's files, which are empty, so no study is drawn.
pub fn manifest(bytes: &[u8]) {
    if bytes.iter().any(|byte| b"/\\".contains(byte)) {
        return;
    }
    let output = scratch("a.bvh", b"").with_file_name("study.db");
    let _ = posewright_study::new_study(&scratch("manifest.csv", bytes), &output, &Default::default(), &|_| {});
    let _ = posewright_study::read_synonyms(output.with_file_name("manifest.csv"));
}
