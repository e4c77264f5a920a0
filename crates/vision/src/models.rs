//! MediaPipe's models, which `build.rs` fetched.

use crate::VisionError;
use crate::net::{Network, Subgraph};

macro_rules! fetched {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".tflite"))
    };
}

pub(crate) static DETECTOR: &[u8] = fetched!("detector");
pub(crate) static FACE: &[u8] = fetched!("face");
pub(crate) static HAND: &[u8] = fetched!("hand");
pub(crate) static RECROP: &[u8] = fetched!("recrop");
pub(crate) static PALM: &[u8] = fetched!("palm");
static LITE: &[u8] = fetched!("lite");
static FULL: &[u8] = fetched!("full");
static HEAVY: &[u8] = fetched!("heavy");
/// Why the models are empty, if they are.
const ABSENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/models.absence"));

/// Which of MediaPipe's landmark models to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Model {
    /// The fastest.
    Lite,
    /// The usual one.
    #[default]
    Full,
    /// The most accurate, and several times slower.
    Heavy,
}

impl Model {
    /// Every model.
    pub const ALL: [Self; 3] = [Self::Lite, Self::Full, Self::Heavy];

    /// What users call it.
    pub fn name(self) -> &'static str {
        ["lite", "full", "heavy"][self as usize]
    }

    pub(crate) fn bytes(self) -> &'static [u8] {
        [LITE, FULL, HEAVY][self as usize]
    }
}

/// Fails, with the cause, in a build that has no models.
pub fn check_models() -> Result<(), VisionError> {
    ABSENCE.is_empty().then_some(()).ok_or(VisionError::NoModels(ABSENCE))
}

/// The network between some `ends` of a model, whose outputs must have these `lengths`.
pub(crate) fn load(bytes: &[u8], ends: Subgraph, lengths: &[usize]) -> Result<Network, VisionError> {
    check_models()?;
    let network = Network::read(bytes, ends).filter(|network| network.output_lengths() == lengths);
    network.ok_or(VisionError::NoModels("the files that it was built with are not those of @mediapipe/holistic"))
}
