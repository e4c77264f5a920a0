//! Libraries and priors. Their checksums are put right, or no change would get past them.

use std::sync::LazyLock;

use posewright::{Library, Motion, RepairOptions, Take, Vec3};
use posewright_library::Query;
use posewright_prior::Prior;
use posewright_repair::Method;

use crate::sound::assert_repaired;
use crate::{WALK, scratch};

/// A few frames, in some of which a hand is lost.
static FAULTY: LazyLock<Motion> = LazyLock::new(|| {
    let mut frames = posewright_sample::sense(&WALK, 0.005, 1);
    frames.truncate(6);
    frames[2..4].iter_mut().for_each(|frame| frame.set(posewright::Landmark::LeftHand, Vec3::NAN, 0.0));
    Motion::Take(Take::from_frames(&frames, WALK.frame_time()).unwrap())
});

pub fn library(bytes: &[u8]) {
    let Ok(library) = Library::open(&scratch("a.pwl", &with_true_sums(bytes))) else { return };
    for frame in [0, library.pose_count() - 1] {
        let _ = (library.clip_of(frame), library.root(frame));
        let query = Query { target: library.posture(frame), weights: std::array::from_fn(|_| 1.0) };
        let mut matches = Vec::new();
        library.nearest_k(&query, 3, Some(frame), &mut matches);
        assert!(matches.iter().all(|found| found.frame < library.pose_count() && found.cost.is_finite()));
    }
    for hit in posewright::find(&library, &WALK, &Default::default()).unwrap_or_default() {
        assert!(hit.start.is_finite() && hit.end.is_finite() && hit.distance.is_finite(), "{hit:?}");
    }
    let mut options = RepairOptions::default();
    (options.library, options.method) = (Some(library), crate::pick(bytes, &[Method::Nearest, Method::Motion]));
    posewright::repair(&FAULTY, &options).iter().for_each(assert_repaired);
}

/// docs/dev/formats.md gives the layout of the table of sections.
fn with_true_sums(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    for row in file.get_mut(16..).unwrap_or_default().chunks_exact_mut(24).take(7) {
        let [start, length] = [8, 16].map(|at| u64::from_le_bytes(row[at..at + 8].try_into().unwrap()) as usize);
        if let Some(section) = bytes.get(start..start.saturating_add(length)) {
            row[4..8].copy_from_slice(&crc32fast::hash(section).to_le_bytes());
        }
    }
    file
}

/// A prior is a megabyte long, so the input is also read as changes to the built-in one: a place, a count and a weight.
pub fn prior(bytes: &[u8]) {
    static BUILT_IN: LazyLock<Vec<u8>> = LazyLock::new(|| Prior::built_in().to_bytes());
    const HEADER_BYTES: usize = 16;
    let _ = Prior::from_bytes(bytes);
    let mut file = BUILT_IN.clone();
    let (header, body) = file.split_at_mut(HEADER_BYTES);
    let weights = body.as_chunks_mut::<2>().0;
    for &[a, b, c, count, low, high] in bytes.as_chunks().0 {
        let start = u32::from_le_bytes([a, b, c, 0]) as usize % weights.len();
        weights[start..].iter_mut().take(usize::from(count).pow(2)).for_each(|weight| *weight = [low, high]);
    }
    header[HEADER_BYTES - 4..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    let Ok(prior) = Prior::from_bytes(&file) else { return };
    let mut options = RepairOptions::default();
    (options.prior, options.live) = (prior, crate::pick(bytes, &[false, true]));
    posewright::repair(&FAULTY, &options).iter().for_each(assert_repaired);
}
