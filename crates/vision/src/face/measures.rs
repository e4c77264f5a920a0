//! What is measured on a face's mesh, in the head's own axes.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::mesh::{MESH, MeshPoints};

/// A length on the face, in spans of the eyes' outer corners, which are about 9 cm. Pairs have the person's left first.
#[derive(Debug, Clone, Copy)]
pub(super) enum FaceLength {
    /// Between the lids.
    Eye = 0,
    /// Of the brow's inner end, and of its middle and outer end, above the eye's corners.
    InnerBrow = 2,
    OuterBrow = 4,
    /// Of the mouth's corner above the foot of the nose.
    Corner = 6,
    /// Of the irises from the middle of the eyes, leftwards and upwards.
    GazeLeft = 8,
    GazeUp,
    /// Between the lips.
    Lips,
    /// From the foot of the nose down to the chin.
    Chin,
    /// Between the mouth's corners.
    Width,
}

pub(super) const MEASURES: usize = FaceLength::Width as usize + 1;

/// One face in one frame.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Face {
    /// From the head's axes (x to its left, y up, z ahead) to those of [`crate::Sighting::world`].
    pub rotation: Quat,
    pub(super) measures: [f32; MEASURES],
}

impl Face {
    /// `points` are in pixels, with z away from the camera.
    pub(super) fn of(points: &MeshPoints) -> Option<Self> {
        let mean = |of: &[usize]| of.iter().map(|&at| points[at]).sum::<Vec3>() / of.len() as f32;
        let left = (mean(&[263, 356, 454]) - mean(&[33, 127, 234])).try_normalize()?;
        // The forehead and the upper jaw move with no expression. The line between them leans back by a tenth.
        let front = (mean(&[10, 151]) - mean(&[98, 327, 2])).reject_from_normalized(left).try_normalize()?;
        let up = Quat::from_axis_angle(left, 0.1) * front;
        let (axes, span) = (Mat3::from_cols(left, up, left.cross(up)), points[33].distance(points[263]));
        let way = |from: &[usize], to: &[usize]| axes.transpose() * (mean(to) - mean(from)) / span;
        let gaze = way(&[33, 133, 263, 362], &[MESH, MESH + 1]);
        let measures = [
            way(&[373, 374, 380], &[387, 386, 385]).y,
            way(&[144, 145, 153], &[160, 159, 158]).y,
            way(&[263, 362], &[285, 336, 295]).y,
            way(&[33, 133], &[55, 107, 65]).y,
            way(&[263, 362], &[283, 293, 334]).y,
            way(&[33, 133], &[53, 63, 105]).y,
            way(&[98, 327, 2], &[291, 306]).y,
            way(&[98, 327, 2], &[61, 76]).y,
            gaze.x,
            gaze.y,
            way(&[87, 14, 317], &[82, 13, 312]).y,
            way(&[152, 175, 199, 17], &[98, 327, 2]).y,
            way(&[61], &[291]).x,
        ];
        let face = Self { rotation: Quat::from_mat3(&axes).normalize(), measures };
        // Past about 65 degrees from the camera, half of the mesh is a guess.
        (measures.iter().all(|measure| measure.is_finite()) && face.squareness() > 0.4).then_some(face)
    }

    /// The cosine of its turn from the camera.
    pub(super) fn squareness(&self) -> f32 {
        -(self.rotation * Vec3::Z).z
    }
}
