//! Forward kinematics of four frames at once, one to each lane of a vector.
//!
//! The sums are in the order of glam's for one [`Transform`], so that the two round alike.

use glam::{Mat4, Vec3, Vec4};

use crate::{Skeleton, Transform};

const LANES: usize = 4;

/// One joint in four frames: the X, Y, Z and W of its rotation, and the X, Y and Z of its translation.
#[derive(Clone, Copy, Default)]
struct Abreast {
    rotation: [Vec4; 4],
    translation: [Vec4; 3],
}

#[inline(always)]
fn transposed([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let turned = Mat4::from_cols(a, b, c, d).transpose();
    [turned.x_axis, turned.y_axis, turned.z_axis, turned.w_axis]
}

impl Abreast {
    #[inline(always)]
    fn new([a, b, c, d]: [&Transform; LANES]) -> Self {
        let rotation = transposed([a.rotation.into(), b.rotation.into(), c.rotation.into(), d.rotation.into()]);
        let along =
            |axis| Vec4::new(a.translation[axis], b.translation[axis], c.translation[axis], d.translation[axis]);
        Self { rotation, translation: [along(0), along(1), along(2)] }
    }

    #[inline(always)]
    fn times(&self, child: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d], [p, q, r]) = (self.rotation, child.rotation, child.translation);
        let rotation = [
            (w * a + x * d) + (y * c - z * b),
            (w * b - x * c) + (y * d + z * a),
            (w * c + x * b) + (z * d - y * a),
            (w * d - x * a) - (y * b + z * c),
        ];
        let (kept, along, across) = (w * w - (x * x + y * y + z * z), (p * x + q * y + r * z) * 2.0, w * 2.0);
        let translation = [
            p * kept + x * along + (y * r - z * q) * across + self.translation[0],
            q * kept + y * along + (z * p - x * r) * across + self.translation[1],
            r * kept + z * along + (x * q - y * p) * across + self.translation[2],
        ];
        Self { rotation, translation }
    }
}

/// The world positions of the `kept` joints, frame after frame. `poses` are local to the parents.
pub(crate) fn world_positions(skeleton: &Skeleton, poses: &[Transform], kept: &[usize]) -> Vec<Vec3> {
    let count = skeleton.joint_count();
    let mut needed = vec![false; count];
    kept.iter().for_each(|&joint| needed[joint] = true);
    let mut steps = Vec::new();
    for (index, joint) in skeleton.joints().iter().enumerate().rev() {
        if needed[index] {
            steps.push((index, joint.parent));
            needed[joint.parent.unwrap_or(index)] = true;
        }
    }

    let mut world = vec![Abreast::default(); count];
    let (mut rows, mut positions) = (vec![Vec3::ZERO; LANES * kept.len()], Vec::new());
    positions.reserve_exact(poses.len() / count * kept.len());
    for batch in poses.chunks(LANES * count) {
        // The last frame fills any lanes that are left over.
        let frames = batch.len() / count;
        let [a, b, c, d] = std::array::from_fn(|lane| &batch[lane.min(frames - 1) * count..][..count]);
        for &(joint, parent) in steps.iter().rev() {
            let local = Abreast::new([&a[joint], &b[joint], &c[joint], &d[joint]]);
            world[joint] = match parent {
                Some(parent) => world[parent].times(local),
                None => local,
            };
        }
        for (lane, row) in rows.chunks_exact_mut(kept.len().max(1)).enumerate().take(LANES) {
            for (position, &joint) in row.iter_mut().zip(kept) {
                let [x, y, z] = &world[joint].translation;
                *position = Vec3::new(x[lane], y[lane], z[lane]);
            }
        }
        positions.extend_from_slice(&rows[..frames * kept.len()]);
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Joint, rotation};

    #[test]
    fn any_number_of_frames_matches_one_at_a_time() {
        let parents = [None, Some(0), Some(1), Some(2), Some(1), None, Some(5)];
        let skeleton = Skeleton::new(parents.map(|parent| Joint::new("", parent, Transform::IDENTITY)).into()).unwrap();
        let wave = |at: usize| Vec3::from([1.0, 2.3, 3.7].map(|pace| (pace * at as f32).sin()));
        for frames in 1..10 {
            let local = |at| Transform::new(rotation::exp(wave(at)), wave(at + 100));
            let poses: Vec<Transform> = (0..frames * parents.len()).map(local).collect();
            let (kept, mut world) = ([0, 3, 6], skeleton.rest_local());
            let positions = world_positions(&skeleton, &poses, &kept);
            assert_eq!(positions.len(), frames * kept.len());
            for (pose, row) in poses.chunks(parents.len()).zip(positions.chunks(kept.len())) {
                skeleton.to_world(pose, &mut world);
                assert!(kept.iter().zip(row).all(|(&joint, at)| at.abs_diff_eq(world[joint].translation, 1e-5)));
            }
        }
    }
}
