//! A skeleton with a skin.

use std::sync::{Arc, OnceLock};

use posewright_core::{HumanoidMap, Mesh, Skeleton};

use crate::gltf::Source;

/// A rigged figure from a glTF, VRM or FBX file, which motion can be put on.
#[derive(Debug, Clone)]
pub struct Character {
    skeleton: Skeleton,
    meshes: Arc<OnceLock<Vec<Mesh>>>,
    clip_names: Vec<String>,
    source: Option<Arc<Source>>,
}

impl Character {
    /// Its rest pose, in metres with Y up and every scale baked into the translations. It faces as it does in its file.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Its surfaces for previews, in the rest pose's world space. The first call decodes them and their textures.
    pub fn meshes(&self) -> &[Mesh] {
        self.meshes.get_or_init(Vec::new)
    }

    /// The names of the clips in its file.
    pub fn clip_names(&self) -> &[String] {
        &self.clip_names
    }

    /// The same character under another humanoid map.
    pub fn with_humanoid(self, map: &HumanoidMap) -> Self {
        Self { skeleton: self.skeleton.with_humanoid(map), ..self }
    }

    pub(crate) fn from_parts(skeleton: Skeleton, meshes: Vec<Mesh>, clip_names: Vec<String>) -> Self {
        Self { skeleton, meshes: Arc::new(meshes.into()), clip_names, source: None }
    }

    pub(crate) fn from_source(skeleton: Skeleton, source: Source, clip_names: Vec<String>) -> Self {
        Self { skeleton, meshes: Arc::default(), clip_names, source: Some(Arc::new(source)) }
    }

    /// The glTF document that it was read from.
    pub(crate) fn source(&self) -> Option<&Source> {
        self.source.as_deref()
    }
}

impl PartialEq for Character {
    fn eq(&self, other: &Self) -> bool {
        (&self.skeleton, &self.clip_names, &self.source) == (&other.skeleton, &other.clip_names, &other.source)
            && (self.source.is_some() || self.meshes == other.meshes)
    }
}
