//! The search against brute force, on every instruction set that this machine has.

use std::array;

use posewright_core::Posture;
use proptest::prelude::{ProptestConfig, any, prop_assert_eq, prop_oneof, proptest};
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::entry::Piece;
use crate::record::encode_posture;
use crate::{Entry, Library, LibraryBuilder};

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best];
    levels.push(Level::baseline());
    #[cfg(target_arch = "x86_64")]
    levels.extend([best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)].into_iter().flatten());
    levels
}

fn nudged(posture: &Posture, by: f32, random: &mut Pcg64) -> Posture {
    Posture(posture.0.map(|direction| direction + Vec3::from_array(array::from_fn(|_| random.random_range(-by..by)))))
}

/// A random walk that often stands still. Its smaller steps are finer than the index's grid.
fn wandering_library(frames: usize, random: &mut Pcg64) -> Library {
    let (mut posture, step) = (Posture::STANDING, [0.001, 0.02, 0.2, 2.0][random.random_range(0..4)]);
    let next = |_| {
        if random.random_bool(0.7) {
            posture = Posture(nudged(&posture, step, random).0.map(|direction| direction.normalize_or(Vec3::X)));
        }
        encode_posture(&posture)
    };
    let piece = Piece { start_time: 0.0, postures: (0..frames).map(next).collect(), roots: vec![[0; _]; frames] };
    let mut builder = LibraryBuilder::new();
    builder.push(Entry { source: "walk".into(), leg_length: 1.0, pieces: vec![piece] });
    builder.build().unwrap()
}

fn random_query(library: &Library, random: &mut Pcg64) -> Query {
    let mut target = library.posture(random.random_range(0..library.pose_count()));
    if let Some(&by) = [0.003, 0.1, 1.0, 30.0, 1e25].get(random.random_range(0..6)) {
        target = nudged(&target, by, random);
    }
    let ignored = [0.0, 0.3, 0.85][random.random_range(0..3)];
    let scale = [1.0, 1.0, 1.0, 1e-42, 1e36][random.random_range(0..5)];
    let mut weights = array::from_fn(|_| scale * 10.0_f32.powf(random.random_range(-2.0..2.0)));
    for (weight, direction) in weights.iter_mut().zip(&mut target.0).skip(1) {
        if random.random_bool(ignored) {
            (*weight, *direction) = (0.0, Vec3::NAN);
        }
    }
    Query { target, weights }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_search_agrees_with_brute_force(
        frames in prop_oneof![1..20_usize, 120..136_usize, 2040..2056_usize, 1..3000_usize],
        seed in any::<u64>(),
    ) {
        let mut random = Pcg64::seed_from_u64(seed);
        let library = wandering_library(frames, &mut random);
        let mut found = Vec::new();
        for _ in 0..8 {
            let query = random_query(&library, &mut random);
            let ranked = |frame| Match { frame, cost: cost(&query, &library.posture(frame)) };
            let mut all: Vec<Match> = (0..library.pose_count()).map(ranked).collect();
            all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let hint = [None, Some(usize::MAX), Some(random.random_range(0..all.len()))][random.random_range(0..3)];
            prop_assert_eq!(library.nearest(&query, hint), Some(all[0]));

            let k = random.random_range(0..40);
            all.truncate(k);
            library.nearest_k(&query, k, hint, &mut found);
            prop_assert_eq!(&found, &all);
            for level in levels() {
                prop_assert_eq!(run(level, &library.index(), &query, hint, &mut found), all.len());
                prop_assert_eq!(&found, &all);
            }
        }
    }
}

#[test]
fn cost_is_weighted_squared_distance_over_the_usable_segments() {
    let mut query = Query { target: Posture([Vec3::new(0.0, 3.0, 0.0); _]), weights: [0.0; _] };
    query.weights[..6].copy_from_slice(&[2.0, 0.5, -1.0, f32::NAN, f32::INFINITY, 1.0]);
    query.target.0[5] = Vec3::NAN;
    assert_eq!(cost(&query, &Posture::STANDING), 2.0 * 10.0 + 0.5 * 4.0);
}

#[test]
fn a_query_that_ignores_everything_finds_nothing() {
    let library = wandering_library(5, &mut Pcg64::seed_from_u64(1));
    assert_eq!(library.nearest(&Query { target: Posture::STANDING, weights: [0.0; _] }, Some(1)), None);
}
