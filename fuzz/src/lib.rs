//! The bodies of the fuzz targets. Each takes any bytes, and panics only where Posewright is at fault.
//!
//! A target goes on past parsing where that is cheap: it writes what was read, or runs it through the operation that
//! the file is for. `sound` says what must then hold.

mod live;
mod motion;
mod mutate;
mod settings;
#[path = "../../crates/posewright/tests/properties/sound.rs"]
mod sound;
mod stores;

use std::path::PathBuf;
use std::sync::LazyLock;

pub use live::{lines, socket, spool, vmc};
pub use motion::{acclaim, aside, bvh, c3d, fbx, gltf, json, ntu, numpy, table, trc};
pub use mutate::mutate;
use posewright::Clip;
use posewright_sample::Action;
pub use settings::{humanoid_map, layout, manifest, rig, tracks, warp_keys};
pub use stores::{library, prior};

/// Makes a fuzz target of one of this crate's functions.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $crate::$name(bytes));
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(bytes, size, most, seed)
        });
    };
}

static WALK: LazyLock<Clip> = LazyLock::new(|| Action::Walk.clip(1.0, 15.0));

/// A file in a folder of this process's own, for the readers that take a path.
fn scratch(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("posewright-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

/// One of `choices`, picked by the input itself, so that a seed is an ordinary file and a failure repeats.
fn pick<T: Copy>(bytes: &[u8], choices: &[T]) -> T {
    choices[crc32fast::hash(bytes) as usize % choices.len()]
}
