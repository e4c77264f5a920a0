//! A face: its mesh, what is measured on that, and the expressions that the measures show.

mod expressions;
mod measures;
mod mesh;

pub use expressions::{EXPRESSIONS, Neutral};
pub use measures::Face;
pub(crate) use mesh::{FaceMesh, FaceSpaces};
