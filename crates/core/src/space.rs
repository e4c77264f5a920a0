//! The unit and axes of a file, kept so that a clip is written back as it came.

use std::f32::consts::{FRAC_PI_2, PI};
use std::fmt;
use std::str::FromStr;

use glam::{Quat, Vec3};

/// One direction along a coordinate axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    #[default]
    Y,
    Z,
    NegX,
    NegY,
    NegZ,
}

impl Axis {
    /// The six directions.
    pub const ALL: [Self; 6] = [Self::X, Self::Y, Self::Z, Self::NegX, Self::NegY, Self::NegZ];

    /// Its unit vector.
    pub fn vector(self) -> Vec3 {
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z][self as usize]
    }

    /// The axis closest to `direction`.
    pub fn nearest(direction: Vec3) -> Self {
        let closer = |best: Self, axis: Self| {
            if axis.vector().dot(direction) > best.vector().dot(direction) { axis } else { best }
        };
        Self::ALL.into_iter().fold(Self::Y, closer)
    }

    /// The quarter or half turn that takes this axis to +Y. From +Z it is Blender's: -Y becomes +Z.
    pub fn to_y_up(self) -> Quat {
        match self {
            Self::Y => Quat::IDENTITY,
            Self::NegY => Quat::from_rotation_x(PI),
            Self::Z => Quat::from_rotation_x(-FRAC_PI_2),
            Self::NegZ => Quat::from_rotation_x(FRAC_PI_2),
            Self::X => Quat::from_rotation_z(FRAC_PI_2),
            Self::NegX => Quat::from_rotation_z(-FRAC_PI_2),
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["x", "y", "z", "-x", "-y", "-z"][*self as usize])
    }
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |axis: &Self| axis.to_string().eq_ignore_ascii_case(text.trim_start_matches('+'));
        Self::ALL.into_iter().find(named).ok_or_else(|| format!("`{text}` is not one of x, y, z, -x, -y, -z"))
    }
}

/// How a file's numbers relate to metres with Y up.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct FileSpace {
    /// The length of the file's unit, in metres.
    pub metres_per_unit: f32,
    /// The file's axis that points up.
    pub up: Axis,
}

impl FileSpace {
    /// Our own space.
    pub const METRES: Self = Self::new(1.0, Axis::Y);
    /// The space of a BVH made from points.
    pub const CENTIMETRES: Self = Self::new(0.01, Axis::Y);

    /// A space with this unit and up axis.
    pub const fn new(metres_per_unit: f32, up: Axis) -> Self {
        Self { metres_per_unit, up }
    }

    /// A position or an offset of the file's, in our space.
    #[inline]
    pub fn import_point(self, point: Vec3) -> Vec3 {
        self.import_axes(point) * self.metres_per_unit
    }

    /// A position or an offset of ours, in the file's space.
    #[inline]
    pub fn export_point(self, point: Vec3) -> Vec3 {
        self.export_axes(point) / self.metres_per_unit
    }

    /// A rotation of the file's, in our space.
    #[inline]
    pub fn import_rotation(self, rotation: Quat) -> Quat {
        Quat::from_vec4(self.import_axes(rotation.xyz()).extend(rotation.w))
    }

    /// A rotation of ours, in the file's space.
    #[inline]
    pub fn export_rotation(self, rotation: Quat) -> Quat {
        Quat::from_vec4(self.export_axes(rotation.xyz()).extend(rotation.w))
    }

    // `Axis::to_y_up` as an exchange of components, which rounds nothing.
    #[inline]
    fn import_axes(self, v: Vec3) -> Vec3 {
        match self.up {
            Axis::Y => v,
            Axis::NegY => Vec3::new(v.x, -v.y, -v.z),
            Axis::Z => Vec3::new(v.x, v.z, -v.y),
            Axis::NegZ => Vec3::new(v.x, -v.z, v.y),
            Axis::X => Vec3::new(-v.y, v.x, v.z),
            Axis::NegX => Vec3::new(v.y, -v.x, v.z),
        }
    }

    #[inline]
    fn export_axes(self, v: Vec3) -> Vec3 {
        let inverse = [Axis::NegX, Axis::Y, Axis::NegZ, Axis::X, Axis::NegY, Axis::Z][self.up as usize];
        Self::new(1.0, inverse).import_axes(v)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_up_axis_lands_on_y_and_comes_back() {
        let (point, turn) = (Vec3::new(1.0, 2.0, 3.0), Quat::from_scaled_axis(Vec3::new(0.3, -0.5, 0.9)));
        for up in Axis::ALL {
            let space = FileSpace::new(0.5, up);
            assert_eq!(space.import_point(up.vector()), Vec3::Y * 0.5);
            assert_eq!(space.export_point(space.import_point(point)), point);
            assert!(space.import_point(point).abs_diff_eq(up.to_y_up() * point * 0.5, 1e-5));
            let turned = space.import_rotation(turn) * space.import_point(point);
            assert!(turned.abs_diff_eq(space.import_point(turn * point), 1e-5));
            assert_eq!(up.to_string().parse(), Ok(up));
        }
    }
}
