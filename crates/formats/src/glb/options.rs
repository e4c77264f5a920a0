//! What can be chosen when a clip is written.

/// How a clip is written as glTF.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GltfOptions {
    /// What the animation is called. If a kept clip has that name, it gets a suffix.
    pub name: String,
    /// Whether to write GLB, or else text with its buffer as a data URI.
    pub binary: bool,
    /// Whether a character's own clips stay, before the new one.
    pub keep_clips: bool,
    /// Keys are dropped as long as no joint moves by more than this, in metres.
    pub tolerance: Option<f32>,
}

impl Default for GltfOptions {
    fn default() -> Self {
        Self { name: "Clip".into(), binary: true, keep_clips: false, tolerance: None }
    }
}
