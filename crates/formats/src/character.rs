//! A skeleton with a skin.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use posewright_core::{Clip, FileSpace, HumanoidMap, Mesh, Skeleton};

use crate::gltf::{Source, Vrm};

/// A rigged figure from a glTF, VRM or FBX file, which motion can be put on.
#[derive(Debug, Clone)]
pub struct Character {
    skeleton: Skeleton,
    meshes: Arc<OnceLock<Vec<Mesh>>>,
    clip_names: Vec<String>,
    morph_names: Vec<String>,
    file_space: FileSpace,
    source: Option<Arc<Source>>,
    file: Option<PathBuf>,
    is_resized: bool,
}

impl Character {
    /// The bare skeleton of `clip`, which keeps the clip's unit and axes.
    pub fn of_clip(clip: &Clip) -> Self {
        Self { file_space: clip.file_space(), ..Self::from_parts(clip.skeleton().clone(), Vec::new(), Vec::new()) }
    }

    /// Its rest pose, in metres with Y up and every scale baked into the translations. It faces as it does in its file.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Its surfaces for previews, in the rest pose's world space. The first call decodes them and their textures.
    pub fn meshes(&self) -> &[Mesh] {
        self.meshes.get_or_init(|| self.source().map(crate::gltf::decode_meshes).unwrap_or_default())
    }

    /// The names of the clips in its file.
    pub fn clip_names(&self) -> &[String] {
        &self.clip_names
    }

    /// The names of its expressions, if it is a VRM, and then of its morph targets.
    pub fn morph_names(&self) -> &[String] {
        &self.morph_names
    }

    /// The unit and axes in which a clip on it is written, where the format leaves a choice.
    pub fn file_space(&self) -> FileSpace {
        self.file_space
    }

    /// Whether it is a skeleton with no surface. This decodes nothing.
    pub fn is_bare(&self) -> bool {
        match &self.source {
            Some(source) => !source.has_meshes(),
            None => self.meshes().is_empty(),
        }
    }

    /// The file that it was read from, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The same character, as read from `file`.
    pub fn with_file(self, file: &Path) -> Self {
        Self { file: std::path::absolute(file).ok(), ..self }
    }

    /// Whether it has another size than in its file, whose clips then do not suit it.
    pub fn is_resized(&self) -> bool {
        self.is_resized
    }

    /// The same character, as a new size of `original`.
    pub(crate) fn resized_from(self, original: &Self) -> Self {
        Self { file: original.file.clone(), is_resized: true, ..self }
    }

    /// Whether it came from a glTF or VRM, all of which can be written again.
    pub fn is_gltf(&self) -> bool {
        self.source.is_some()
    }

    /// Whether it is a VRM avatar, 0.x or 1.0.
    pub fn is_vrm(&self) -> bool {
        self.source().is_some_and(|source| matches!(source.vrm, Some(Vrm::V0 | Vrm::V1)))
    }

    /// The same character under another humanoid map.
    pub fn with_humanoid(self, map: &HumanoidMap) -> Self {
        Self { skeleton: self.skeleton.with_humanoid(map), ..self }
    }

    pub(crate) fn from_parts(skeleton: Skeleton, meshes: Vec<Mesh>, clip_names: Vec<String>) -> Self {
        let (meshes, file_space) = (Arc::new(meshes.into()), FileSpace::CENTIMETRES);
        Self {
            skeleton,
            meshes,
            clip_names,
            morph_names: Vec::new(),
            file_space,
            source: None,
            file: None,
            is_resized: false,
        }
    }

    pub(crate) fn from_source(skeleton: Skeleton, source: Source, clip_names: Vec<String>) -> Self {
        let source = Some(Arc::new(source));
        Self { meshes: Arc::default(), source, ..Self::from_parts(skeleton, Vec::new(), clip_names) }
    }

    pub(crate) fn with_morph_names(self, morph_names: Vec<String>) -> Self {
        Self { morph_names, ..self }
    }

    pub(crate) fn with_file_space(self, file_space: FileSpace) -> Self {
        Self { file_space, ..self }
    }

    /// The glTF document that it was read from.
    pub(crate) fn source(&self) -> Option<&Source> {
        self.source.as_deref()
    }
}

/// A character that was made in code. `meshes` are bound to the rest pose of `skeleton`.
pub fn made_character(skeleton: Skeleton, meshes: Vec<Mesh>, morph_names: Vec<String>) -> Character {
    Character::from_parts(skeleton, meshes, Vec::new()).with_morph_names(morph_names)
}

impl PartialEq for Character {
    fn eq(&self, other: &Self) -> bool {
        (&self.skeleton, &self.clip_names, &self.source) == (&other.skeleton, &other.clip_names, &other.source)
            && (&self.morph_names, self.file_space) == (&other.morph_names, other.file_space)
            && (self.source.is_some() || self.meshes == other.meshes)
    }
}
