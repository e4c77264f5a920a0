//! Files of motion.

use posewright::internal::load_bytes;
use posewright::{Character, Clip, Motion, ReadOptions, RepairOptions, Take, repair};
use posewright_core::JointState;
use posewright_formats::{Format, Loaded, Restored, points, rewrite};

use crate::pick;
use crate::sound::{WRITABLE, assert_finite, assert_repaired, assert_written_soundly};

/// Longer motion is only read, since the rest would be slow with no fault. In joints times frames.
const MOST_SAMPLES: usize = 20_000;
const MOST_REPAIRED_FRAMES: f64 = 40.0;
/// What parts an ASF from its AMC in one input.
const ACCLAIM_MARK: u8 = 0x0c;

pub fn bvh(bytes: &[u8]) {
    read("a.bvh", bytes);
}

pub fn table(bytes: &[u8]) {
    read("a.csv", bytes);
}

pub fn json(bytes: &[u8]) {
    read("a.json", bytes);
}

/// What goes with a take: a face, cameras' places, a path over the floor, or the take's frames as a folder.
pub fn aside(bytes: &[u8]) {
    if let Ok(face) = posewright_formats::read_face(bytes, &mut Vec::new()) {
        assert!(face.times.is_sorted() && face.weights.values().all(|weights| weights.len() == face.times.len()));
    }
    let text = posewright_formats::decode_text(bytes).0;
    _ = (posewright_formats::read_calibration(&text), points::read_floor_path(&text));
    let files = ["0.json", "1.json"].map(|name| crate::scratch(name, bytes));
    _ = files[0].parent().map(|folder| posewright::load(folder, &ReadOptions::default()));
}

pub fn ntu(bytes: &[u8]) {
    read("a.skeleton", bytes);
}

pub fn numpy(bytes: &[u8]) {
    read(if bytes.starts_with(b"PK") { "a.npz" } else { "a.npy" }, bytes);
}

pub fn trc(bytes: &[u8]) {
    read("a.trc", bytes);
}

pub fn c3d(bytes: &[u8]) {
    read("a.c3d", bytes);
}

pub fn fbx(bytes: &[u8]) {
    read("a.fbx", bytes);
}

pub fn acclaim(bytes: &[u8]) {
    match bytes.iter().position(|&byte| byte == ACCLAIM_MARK) {
        Some(mark) => {
            let (skeleton, mut options) =
                (tempfile::NamedTempFile::with_suffix(".asf").unwrap(), ReadOptions::default());
            std::fs::write(&skeleton, &bytes[..mark]).unwrap();
            options.skeleton = Some(skeleton.path().into());
            if let Ok(loaded) = load_bytes("a.amc", &bytes[mark + 1..], &options) {
                go_on(&loaded, &bytes[mark + 1..], &options);
            }
        }
        None => read("a.asf", bytes),
    }
}

/// A GLB is read as it is or, mostly, with its lengths put right, so that a change to its JSON gets past them.
pub fn gltf(bytes: &[u8]) {
    if !bytes.starts_with(b"glTF") {
        return read("a.gltf", bytes);
    }
    let sealed = pick(bytes, &[false, true, true, true, true]).then(|| with_true_lengths(bytes)).flatten();
    read(pick(bytes, &["a.glb", "a.vrm", "a.vrma"]), sealed.as_deref().unwrap_or(bytes));
}

fn with_true_lengths(glb: &[u8]) -> Option<Vec<u8>> {
    let chunk = |tag: &[u8], body: &[u8], padding: u8| {
        let mut body = body.to_vec();
        body.resize(body.len().next_multiple_of(4), padding);
        [&(body.len() as u32).to_le_bytes(), tag, &body].concat()
    };
    let tag = glb.windows(4).position(|word| word == b"BIN\0")?;
    let chunks = [chunk(b"JSON", glb.get(20..tag - 4)?, b' '), chunk(b"BIN\0", &glb[tag + 4..], 0)].concat();
    Some([&glb[..8], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat())
}

fn read(name: &str, bytes: &[u8]) {
    if let Ok(loaded) = load_bytes(name, bytes, &ReadOptions::default()) {
        go_on(&loaded, bytes, &ReadOptions::default());
    }
}

pub(crate) fn go_on(loaded: &Loaded, bytes: &[u8], options: &ReadOptions) {
    let frames = match &loaded.motion {
        Motion::Clip(clip) if clip.frame_count() * clip.skeleton().joint_count() <= MOST_SAMPLES => {
            write_clip(clip, loaded.character.as_ref(), bytes);
            clip.frame_count() as f64
        }
        Motion::Take(take) if take.frame_count() * take.names().len() <= MOST_SAMPLES => {
            write_take(take, loaded.format, bytes, options);
            take.duration() / take.usual_frame_time()
        }
        _ => return,
    };
    // Repair costs as much as hundreds of readings.
    if frames <= MOST_REPAIRED_FRAMES && crc32fast::hash(bytes) >> 27 == 0 {
        let mut options = RepairOptions::default();
        options.live = pick(bytes, &[false, true]);
        repair(&loaded.motion, &options).iter().for_each(assert_repaired);
    }
}

fn write_clip(clip: &Clip, character: Option<&Character>, bytes: &[u8]) {
    assert_finite(clip);
    for mesh in character.map(Character::meshes).unwrap_or_default() {
        assert!(mesh.positions.iter().chain(&mesh.normals).all(|point| point.is_finite()), "a vertex is not finite");
        assert!(mesh.weights.iter().flatten().all(|weight| weight.is_finite()), "a weight is not finite");
        assert!(mesh.triangles.iter().flatten().all(|&corner| (corner as usize) < mesh.positions.len()));
        assert!(mesh.joints.iter().flatten().all(|&joint| usize::from(joint) < clip.skeleton().joint_count()));
    }
    let formats = [&WRITABLE[..], &[Format::Vrma, Format::Vrm]].concat();
    assert_written_soundly(clip, character, pick(bytes, &formats));
}

fn write_take(take: &Take, format: Format, bytes: &[u8], options: &ReadOptions) {
    assert!(take.duration().is_finite(), "the duration is not finite");
    let confidence = (0..take.frame_count()).filter_map(|frame| take.confidence(frame)).flatten();
    assert!(confidence.copied().all(|value| value.is_nan() || (0.0..=1.0).contains(&value)), "no confidence");
    points::write(take, &mut Vec::new()).unwrap();
    let state = pick(bytes, JointState::ALL);
    let restored = Restored { take: take.clone(), states: vec![state; take.frame_count() * take.names().len()] };
    // Some forms have no room for a repair, and say so.
    let _ = rewrite(bytes, format, options, &restored, &mut Vec::new());
}
