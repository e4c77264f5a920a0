//! What Posewright has learned of human motion and of sensors' faults.
//!
//! A [`Prior`] holds the weights of three small networks and no frames. The detector reads a limb's recent motion and
//! says how likely each joint is to be wrong: [`Prior::doubts`] for a whole take, [`LiveDetector`] for a stream. The
//! two fillers, for arms and for legs, read a [`Track`] and say where an unknown limb points: [`Prior::guess`].
//! [`fit`] learns all three from clean clips, which it corrupts with simulated faults.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod detector;
mod file;
mod filler;
mod net;
mod train;

use std::sync::{Arc, LazyLock};

pub use detector::{Build, LiveDetector};
pub use file::PriorError;
pub use filler::{Guess, Step, Track};
pub use train::{Corpus, FitOptions, fit};

/// The networks see 30 frames a second. Faster input is read at a stride.
const TICK: f32 = 1.0 / 30.0;

/// Fitted parameters that say how people move and how sensors fail. Cheap to clone.
#[derive(Clone, PartialEq)]
pub struct Prior(Arc<Weights>);

#[derive(Clone, PartialEq)]
struct Weights {
    detector: Vec<f32>,
    /// For arms, then for legs.
    fillers: [Vec<f32>; 2],
}

impl Prior {
    /// The one inside the program, fitted on the CMU and ACCAD motion capture collections.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Prior> = LazyLock::new(|| {
            Prior::from_bytes(include_bytes!("../built-in.pwp")).expect("the built-in prior is checked by a test")
        });
        BUILT_IN.clone()
    }
}

impl Default for Prior {
    fn default() -> Self {
        Self::built_in()
    }
}

impl std::fmt::Debug for Prior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prior").finish_non_exhaustive()
    }
}
