//! Input past a limit in docs/reference/files.md is refused before memory is set aside for it.

use posewright::{Size, Take, WarpKeys, Weights};
use posewright_core::Joint;
use posewright_sample::Action;

use super::*;

/// Far less than any of these inputs asks for, in bytes.
const MOST_MEMORY: u64 = 32 << 20;

#[track_caller]
fn assert_refused<T>(cause: &str, work: impl FnOnce() -> Result<T, Error>) {
    let mut message = None;
    let memory = allocation_counter::measure(|| message = work().err().map(|error| error.to_string()));
    assert!(message.as_ref().is_some_and(|message| message.contains(cause)), "{message:?}");
    assert!(memory.bytes_max < MOST_MEMORY, "{} bytes for {message:?}", memory.bytes_max);
}

fn npy(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

#[test]
fn declared_counts_are_not_believed() {
    let bvh = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0\n";
    let gltf = |count: u64, end: f32| {
        let text = format!(
            r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"name": "a"}}],
            "accessors": [{{"componentType": 5126, "type": "SCALAR", "count": {count}, "max": [{end:?}]}},
                {{"componentType": 5126, "type": "VEC3", "count": {count}}}],
            "animations": [{{"samplers": [{{"input": 0, "output": 1}}],
                "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "translation"}}}}]}}]}}"#
        );
        text.into_bytes()
    };
    let files = [
        ("a.bvh", bvh.replace("Frames: 1", "Frames: 4000000000").into_bytes()),
        ("a.bvh", bvh.replace("Frames: 1", "Frames: 999999").into_bytes()),
        ("a.bvh", bvh.replace("CHANNELS 1", "CHANNELS 4000000000").into_bytes()),
        ("a.skeleton", b"4000000000\n1\n".to_vec()),
        ("a.skeleton", b"1\n4000000000\n".to_vec()),
        ("a.npy", npy("(4000000000, 25, 3)")),
        ("a.npy", npy("(999999, 25, 3)")),
        ("a.npy", npy("(18446744073709551615, 18446744073709551615, 3)")),
        ("a.gltf", gltf(4_000_000_000, 1.0)),
    ];
    check_each(files.into_iter().enumerate().map(|(index, file)| (format!("{index}"), file)), |(name, file)| {
        assert_refused(name, || read(name, file));
    });
}

#[test]
fn an_archive_is_not_unpacked_past_its_array() {
    use std::io::Write;
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    archive.start_file("positions.npy", options).unwrap();
    archive.write_all(&npy("(400000000, 25, 3)")).unwrap();
    (0..48).for_each(|_| archive.write_all(&vec![0; 1 << 20]).unwrap());
    let file = archive.finish().unwrap().into_inner();
    assert_refused("limit", || read("a.npz", &file));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    const LEVELS: usize = 50_000;
    let joints = "JOINT a\n{\nOFFSET 0 1 0\n".repeat(LEVELS);
    assert_refused("limit", || read("a.bvh", format!("HIERARCHY\nROOT a\n{{\nOFFSET 0 0 0\n{joints}")));
    for name in ["a.json", "a.gltf"] {
        assert_refused(name, || read(name, "[".repeat(LEVELS)));
        assert_refused(name, || read(name, "{\"frames\":".repeat(LEVELS)));
    }
    let nodes: String = (1..2000).map(|child| format!("{{\"children\":[{child}]}},")).collect();
    let gltf = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{nodes}{{}}],"skins":[{{"joints":[1999]}}]}}"#);
    assert_refused("limit", || read("a.gltf", gltf));
    assert_refused("a.fbx", || read("a.fbx", format!("; FBX 7.4.0 project file\n{}", "A: {\n".repeat(LEVELS))));
    assert_refused("", || Ok(WarpKeys::from_toml(&format!("falloff = {}", "[".repeat(LEVELS)))?));
}

/// Ten seconds of a thousand joints, which reach the limit on samples long before that on frames.
fn crowd() -> Clip {
    let joint = |index| Joint::new(format!("j{index}"), (index > 0).then_some(0), Transform::from_translation(Vec3::Y));
    let skeleton = Skeleton::new((0..1000).map(joint).collect()).unwrap();
    Clip::new(skeleton.clone(), 1.0, skeleton.rest_local().repeat(11)).unwrap()
}

#[test]
fn a_rate_cannot_explode_the_frames() {
    let walk = Action::Walk.clip(1.0, 30.0);
    for (clip, fps) in [(&walk, 1e7), (&walk, 1e300), (&crowd(), 9e4)] {
        let (take, frame_time) = (clip.to_take(), 1.0 / fps);
        assert_refused("limit", || Ok(clip.resampled(frame_time)?));
        assert_refused("limit", || Ok(take.resampled(frame_time)?));
    }
}

#[test]
fn nor_can_a_factor_a_key_or_a_clock() {
    let walk = Action::Walk.clip(1.0, 30.0);
    assert_refused("", || posewright::scale(&walk, Size::Factor(1e12), &Default::default()));
    let keys = WarpKeys::from_toml("[[retime]]\nfrom = 0.5\nto = 1e6").unwrap();
    assert_refused("", || posewright::warp(&walk, &keys, &Default::default()));

    let take = walk.to_take();
    let mut times = take.times().to_vec();
    times[30] = 3e4;
    let points = (0..take.frame_count()).flat_map(|frame| take.positions(frame)).copied().collect();
    let leaping = Take::new(take.names().to_vec(), times, points).unwrap();
    assert_refused("clock leaps", || Ok(posewright_repair::solve(&leaping, &Default::default())?));

    let fast = Clip::new(walk.skeleton().clone(), 1e-6, walk.all_poses().to_vec()).unwrap();
    let (long, weights) = (Action::Walk.clip(2.0, 30.0), Weights::Fixed(vec![0.5, 0.5]));
    assert_refused("frames a second", || blend([&fast, &long], &weights));
}

#[test]
fn a_length_that_would_overflow_in_another_unit_is_refused() {
    let fbx = std::fs::read_to_string(fixture("arm.fbx")).unwrap();
    assert_refused("`Upper` has a value", || read("a.fbx", fbx.replace("\"A\",0,100,0", "\"A\",1e39,100,0")));
}
