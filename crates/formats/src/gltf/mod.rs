//! glTF 2.0 and its dialects VRM and VRMA, in.
//!
//! The document stays JSON, so that whatever it holds can be written back. [`rig`] picks the nodes that are joints,
//! [`animation`] samples one clip on them, and [`meshes`] decodes the surfaces when they are first asked for.

mod accessor;
mod animation;
mod bind;
mod container;
mod curve;
pub(crate) mod extras;
mod image;
mod material;
mod meshes;
pub(crate) mod morphs;
mod nodes;
pub(crate) mod packed;
mod read;
mod resources;
mod rig;
mod scale;
mod source;
mod timing;
mod vrm;

pub(crate) use accessor::{Component, element_type};
pub(crate) use container::{list, push, whole};
pub(crate) use image::decode as decode_image;
pub(crate) use meshes::{Surface, inverse_binds, surfaces};
pub(crate) use read::{clip_names, read};
pub(crate) use resources::side_files;
pub(crate) use scale::{Baking, Trs};
pub(crate) use source::{GltfDocument, Vrm};
