//! A skeleton with a skin.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::{FileSpace, HumanoidMap, Mesh, Skeleton, face};

/// All that a character's file held, as its format keeps it, so that a clip can be written into it.
pub trait CharacterDocument: Any + Debug + Send + Sync {
    /// Decodes its surfaces.
    fn meshes(&self) -> Vec<Mesh>;
    /// Whether it has any, without decoding them.
    fn has_meshes(&self) -> bool;
    /// The names of its expressions, and then of its morph targets.
    fn morph_names(&self) -> Vec<String>;
    /// How many of those are expressions.
    fn expression_count(&self) -> usize;
    /// The morph targets that show a curve of each of these names, by name and with their shares of it.
    fn morphs_for(&self, curves: &[&str]) -> Vec<BTreeMap<String, f32>>;
    /// Whether it is a VRM avatar.
    fn is_vrm(&self) -> bool;
    /// Whether `other` is of its type, and equal.
    fn equals(&self, other: &dyn Any) -> bool;
}

/// A rigged figure, such as one from a glTF, VRM or FBX file, which motion can be put on.
#[derive(Debug, Clone)]
pub struct Character {
    skeleton: Skeleton,
    meshes: Arc<OnceLock<Vec<Mesh>>>,
    clip_names: Vec<String>,
    morph_names: Vec<String>,
    file_space: FileSpace,
    document: Option<Arc<dyn CharacterDocument>>,
    file: Option<PathBuf>,
    is_resized: bool,
}

impl Character {
    /// `meshes` are bound to the rest pose of `skeleton`, and may be none.
    pub fn new(skeleton: Skeleton, meshes: Vec<Mesh>) -> Self {
        Self {
            skeleton,
            morph_names: crate::mesh::morph_names(&meshes),
            meshes: Arc::new(meshes.into()),
            clip_names: Vec::new(),
            file_space: FileSpace::CENTIMETRES,
            document: None,
            file: None,
            is_resized: false,
        }
    }

    /// A character whose surfaces are in `document`.
    #[doc(hidden)]
    pub fn from_document(skeleton: Skeleton, document: impl CharacterDocument) -> Self {
        let (morph_names, bare) = (document.morph_names(), Self::new(skeleton, Vec::new()));
        Self { meshes: Arc::default(), morph_names, document: Some(Arc::new(document)), ..bare }
    }

    /// Its rest pose, in metres with Y up and every scale baked into the translations. It faces as it does in its file.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Its surfaces for previews, in the rest pose's world space. The first call decodes them and their textures.
    pub fn meshes(&self) -> &[Mesh] {
        self.meshes.get_or_init(|| self.document.as_ref().map(|document| document.meshes()).unwrap_or_default())
    }

    /// The names of the clips in its file.
    pub fn clip_names(&self) -> &[String] {
        &self.clip_names
    }

    /// The names of its expressions, if it is a VRM, and then of its morph targets.
    pub fn morph_names(&self) -> &[String] {
        &self.morph_names
    }

    /// The names of its expressions alone.
    pub fn expression_names(&self) -> &[String] {
        &self.morph_names[..self.document.as_ref().map_or(0, |document| document.expression_count())]
    }

    /// What `curves` make of its morph targets, by their names. A VRM's expressions are taken apart.
    pub fn morph_weights<'a>(
        &self,
        curves: impl IntoIterator<Item = (&'a str, &'a [f32])>,
    ) -> BTreeMap<String, Vec<f32>> {
        let (curves, own) = (curves.into_iter().collect::<Vec<_>>(), &self.morph_names);
        let names: Vec<&str> = curves.iter().map(|curve| curve.0).collect();
        let by_name =
            |name| face::counterparts(name, own).into_iter().map(|(at, share)| (own[at].clone(), share)).collect();
        let shares = self
            .document
            .as_ref()
            .map_or_else(|| names.iter().copied().map(by_name).collect(), |it| it.morphs_for(&names));
        let mut shares = shares.into_iter();
        face::summed(curves, |_| shares.next().into_iter().flatten().collect())
    }

    /// The unit and axes in which a clip on it is written, where the format leaves a choice.
    pub fn file_space(&self) -> FileSpace {
        self.file_space
    }

    /// The file that it was read from, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Its document, if it has one of this type.
    #[doc(hidden)]
    pub fn document<T: CharacterDocument>(&self) -> Option<&T> {
        (self.document.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Whether it is a skeleton with no surface. This decodes nothing.
    pub fn is_bare(&self) -> bool {
        self.document.as_ref().map_or_else(|| self.meshes().is_empty(), |document| !document.has_meshes())
    }

    /// Whether it has another size than in its file, whose clips then do not suit it.
    pub fn is_resized(&self) -> bool {
        self.is_resized
    }

    /// Whether it came from a glTF or VRM, all of which can be written again.
    pub fn is_gltf(&self) -> bool {
        self.document.is_some()
    }

    /// Whether it is a VRM avatar, 0.x or 1.0.
    pub fn is_vrm(&self) -> bool {
        self.document.as_ref().is_some_and(|document| document.is_vrm())
    }

    /// The same character under another humanoid map.
    pub fn with_humanoid(self, map: &HumanoidMap) -> Self {
        Self { skeleton: self.skeleton.with_humanoid(map), ..self }
    }

    /// The same character, whose clips are written in `file_space`.
    pub fn with_file_space(self, file_space: FileSpace) -> Self {
        Self { file_space, ..self }
    }

    /// The same character, as read from `file`.
    pub fn with_file(self, file: &Path) -> Self {
        Self { file: std::path::absolute(file).ok(), ..self }
    }

    /// The same character, from a file with these clips.
    #[doc(hidden)]
    pub fn with_clip_names(self, clip_names: Vec<String>) -> Self {
        Self { clip_names, ..self }
    }

    /// The same character, as a new size of `original`.
    #[doc(hidden)]
    pub fn resized_from(self, original: &Self) -> Self {
        let Self { clip_names, file_space, file, .. } = original.clone();
        Self { clip_names, file_space, file, is_resized: true, ..self }
    }
}

/// Where it was read from does not make it another character.
impl PartialEq for Character {
    fn eq(&self, other: &Self) -> bool {
        let has_same_surfaces = || match (&self.document, &other.document) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other) || own.equals(&**other),
            (None, None) => self.meshes == other.meshes,
            _ => false,
        };
        (&self.skeleton, &self.clip_names, self.file_space) == (&other.skeleton, &other.clip_names, other.file_space)
            && has_same_surfaces()
    }
}
