//! How long a warp of a one-minute clip takes. Dragging a key needs it within a frame of the screen, 16.7 ms.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use posewright_edit::{WarpKeys, warp};
use posewright_sample::Action;

/// The studio's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 31;

const RETIME: &str = "retime = [{from = 20, to = 22}, {from = 40, to = 39}]\n";
const CROUCH: &str = "offset = [{time = 30, joint = 'Hips', translation = [0, -10, 0], falloff = inf}]\n";
const POSE: &str = "pose = [{time = 10, at = 11.5}]\nscale = [{time = 45, joint = 'Chest', rotation = 2}]\n";
const REACH: &str = "reach = [{time = 30, joint = 'RightHand', position = [-25, 115, 25]}]\n";
const HOLD: &str = "reach = [{time = 30, until = 32, joint = 'RightHand', position = [-25, 115, 25]}]\n";
const LONG_HOLD: &str = "reach = [{time = 0, until = 60, joint = 'RightHand', position = [-25, 115, 25]}]\n";

fn main() {
    let cases = [
        ("one reach", REACH.to_owned()),
        ("retime", RETIME.to_owned()),
        ("a hand held for 2 s", HOLD.to_owned()),
        ("hips lowered throughout", CROUCH.to_owned()),
        ("every kind of key", [RETIME, CROUCH, POSE, HOLD].concat()),
        ("a hand held throughout", LONG_HOLD.to_owned()),
    ];
    for fps in [30.0, 120.0] {
        let clip = Action::Squat.clip(60.0, fps);
        for (name, text) in &cases {
            let keys = WarpKeys::from_toml(text).expect("the keys are valid");
            let run = |_| {
                let start = Instant::now();
                black_box(warp(black_box(&clip), &keys, &BTreeMap::new()).expect("the keys suit the clip"));
                start.elapsed()
            };
            let mut times: Vec<_> = (0..RUNS).map(run).collect();
            times.sort();
            println!("{name:<26}{fps:>4} fps {:>8.2} ms", times[RUNS / 2].as_secs_f64() * 1e3);
        }
    }
}
