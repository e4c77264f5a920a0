//! Inverse kinematics for a limb of two bones.

use glam::Vec3;

/// Where a limb's hinge and end lie after reaching for a goal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reach {
    /// The elbow or knee.
    pub middle: Vec3,
    /// The wrist or ankle: the goal, or the nearest place to it that the limb can get to.
    pub end: Vec3,
    /// Whether the goal was within reach.
    pub reached: bool,
}

/// Places two bones of these `lengths` from `root` to `goal`, with the hinge on the side that `pole` points to.
///
/// A goal at the root leaves the limb folded, and a pole along the limb bends it to an arbitrary side.
pub fn two_bone(root: Vec3, lengths: [f32; 2], goal: Vec3, pole: Vec3) -> Reach {
    let [upper, lower] = lengths;
    let (axis, wanted) = ((goal - root).normalize_or(Vec3::NEG_Y), root.distance(goal));
    let span = wanted.min(upper + lower).max((upper - lower).abs()).max(1e-6);
    let along = (upper * upper - lower * lower + span * span) / (2.0 * span);
    let side = pole.reject_from_normalized(axis).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector());
    Reach {
        middle: root + axis * along + side * (upper * upper - along * along).max(0.0).sqrt(),
        end: root + axis * span,
        reached: (span - wanted).abs() < 1e-5,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bones_keep_their_lengths_at_every_singularity() {
        for (goal, pole, reached) in [
            (Vec3::new(0.1, -0.5, 0.0), Vec3::Z, true),
            (Vec3::NEG_Y * 2.0, Vec3::Z, false),
            (Vec3::ZERO, Vec3::Z, false),
            (Vec3::NEG_Y * 0.5, Vec3::Y, true),
        ] {
            let reach = two_bone(Vec3::ZERO, [0.4, 0.3], goal, pole);
            assert!(
                (reach.middle.length() - 0.4).abs() < 1e-5 && (reach.middle.distance(reach.end) - 0.3).abs() < 1e-5
            );
            assert_eq!((reach.reached, reach.end.abs_diff_eq(goal, 1e-5)), (reached, reached));
        }
        assert!(two_bone(Vec3::ZERO, [0.4, 0.3], Vec3::NEG_Y * 0.5, Vec3::Z).middle.z > 0.1);
    }
}
