//! What can be chosen when a clip is written.

use glam::Vec3;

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
    /// Morph targets that the animation drives too.
    pub morphs: Vec<MorphTrack>,
    /// Joints that the animation scales too.
    pub scales: Vec<ScaleTrack>,
}

impl Default for GltfOptions {
    fn default() -> Self {
        Self { name: "Clip".into(), binary: true, keep_clips: false, morphs: Vec::new(), scales: Vec::new() }
    }
}

/// The weight of a morph target through a clip.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct MorphTrack {
    /// One of a character's morph names. It drives every target so named, and those of a VRM expression so named.
    pub name: String,
    /// One for each frame.
    pub weights: Vec<f32>,
    /// For meshes that are written anew: for each mesh, how far each vertex moves at weight 1, in metres. An empty or
    /// missing list leaves its mesh still. A glTF character has its own shapes, and these are not used.
    pub offsets: Vec<Vec<Vec3>>,
}

/// The scale of a joint through a clip. As always in glTF, it scales all that hangs from the joint.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct ScaleTrack {
    /// Its index in the clip's skeleton.
    pub joint: usize,
    /// One for each frame, along the joint's own axes. They multiply the scale that it has at rest.
    pub factors: Vec<Vec3>,
}
