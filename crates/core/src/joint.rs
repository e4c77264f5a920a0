//! One joint of a skeleton, and how its file wrote it.

use std::fmt;
use std::str::FromStr;

use crate::Transform;

/// The order in which Euler rotations are multiplied, left to right, as a BVH lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum RotationOrder {
    Xyz,
    Xzy,
    Yxz,
    Yzx,
    Zxy,
    Zyx,
}

impl RotationOrder {
    /// The six orders.
    pub const ALL: [Self; 6] = [Self::Xyz, Self::Xzy, Self::Yxz, Self::Yzx, Self::Zxy, Self::Zyx];

    /// Its axes, with 0 for X, 1 for Y and 2 for Z.
    pub const fn axes(self) -> [usize; 3] {
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]][self as usize]
    }
}

impl fmt::Display for RotationOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"][*self as usize])
    }
}

impl FromStr for RotationOrder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |order: &Self| order.to_string().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| format!("`{text}` is not an order of X, Y and Z, such as ZXY"))
    }
}

/// The curves that a joint had in its file, in that file's axes, kept so that it is written back alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Channels {
    /// The order of its rotation curves. With none, a writer chooses.
    pub order: Option<RotationOrder>,
    /// Whether it had position curves. A writer also adds them to any joint that moves.
    pub position: bool,
}

/// One joint of a skeleton.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Its name, as the user's file spells it.
    pub name: String,
    /// The index of its parent, which comes earlier. A root has none.
    pub parent: Option<usize>,
    /// Its rest pose, local to the parent.
    pub rest: Transform,
    /// Whether it only marks where its parent's bone ends, as a BVH's `End Site` does.
    pub is_end: bool,
    /// The curves that it had in its file.
    pub channels: Channels,
}

impl Joint {
    /// An ordinary joint.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, is_end: false, channels: Channels::default() }
    }

    /// The end of the bone of joint `parent`, named `<parent_name>_End`.
    pub fn end(parent_name: &str, parent: usize, offset: glam::Vec3) -> Self {
        let joint = Self::new(format!("{parent_name}_End"), Some(parent), Transform::from_translation(offset));
        Self { is_end: true, ..joint }
    }
}
