//! The target's skin in the T-pose, and what it says of the body's shape.

use glam::Vec3;
use posewright_core::{Landmark, Limb, Mesh, Transform, stats};

use super::body::MeasuredRig;

#[derive(Debug, Clone, Copy)]
struct SkinPoint {
    /// In the T-pose.
    place: Vec3,
    /// The nearest mapped joint at or above the joint that moves it most.
    part: Option<Landmark>,
}

/// Points on the surface of a body.
#[derive(Debug)]
pub(super) struct Skin {
    points: Vec<SkinPoint>,
    /// For each joint, whether it is the chief mover of any point.
    pub bears: Vec<bool>,
}

impl Skin {
    pub fn new(body: &MeasuredRig, meshes: &[Mesh]) -> Self {
        let rest = body.skeleton.rest_world();
        let moves: Vec<Transform> =
            body.t_pose.iter().zip(&rest).map(|(&posed, rest)| posed * rest.inverse()).collect();
        let mut parts: Vec<Option<Landmark>> = Vec::with_capacity(rest.len());
        for (index, joint) in body.skeleton.joints().iter().enumerate() {
            parts.push(body.skeleton.humanoid().landmark_of(index).or_else(|| parts[joint.parent?]));
        }
        let mut skin = Self { points: Vec::new(), bears: vec![false; rest.len()] };
        for mesh in meshes {
            let mut vertex = |(&position, (joints, weights)): (&Vec3, (&[u16; 4], &[f32; 4]))| {
                let influences = joints.iter().map(|&joint| usize::from(joint)).zip(weights.iter().copied());
                let (dominant, _) = influences.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;
                let place: Vec3 =
                    influences.map(|(at, weight)| Some(moves.get(at)?.apply(position) * weight)).sum::<Option<_>>()?;
                skin.bears[dominant] = true;
                place.is_finite().then_some(SkinPoint { place, part: parts[dominant] })
            };
            let bound = mesh.positions.iter().zip(mesh.joints.iter().zip(&mesh.weights));
            let vertices: Vec<Option<SkinPoint>> = bound.map(&mut vertex).collect();
            // A boxy model has no vertex along most of its side.
            let centre = |corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|corner| vertices.get(corner as usize).copied().flatten());
                Some(SkinPoint { place: (a?.place + b?.place + c?.place) / 3.0, ..a? })
            };
            skin.points.extend(mesh.triangles.iter().filter_map(centre).chain(vertices.iter().flatten().copied()));
        }
        skin
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The points of these parts of the body, in the T-pose.
    pub fn of<'a>(&'a self, parts: &'a [Landmark]) -> impl Iterator<Item = Vec3> + 'a {
        self.points.iter().filter(|point| point.part.is_some_and(|part| parts.contains(&part))).map(|point| point.place)
    }

    /// Tells `body` where its soles are, and where arms with no hands end.
    pub fn measure(&self, body: &mut MeasuredRig) {
        let lowest = self.of(Limb::LEGS.map(Limb::joints).as_flattened()).map(|point| point.y).reduce(f32::min);
        // A skin that stops above the ankles, as a placeholder's may, has no soles.
        let ankle = body.place(Landmark::LeftFoot).map_or(f32::INFINITY, |ankle| ankle.y);
        let slack = body.length(Limb::LeftLeg).unwrap_or(0.0) * 0.05;
        body.soles = lowest.filter(|&soles| soles < ankle + slack).unwrap_or(body.soles);
        for arm in Limb::ARMS {
            body.stumps[arm as usize] = self.stump(body, arm);
        }
    }

    fn stump(&self, body: &MeasuredRig, arm: Limb) -> Option<Vec3> {
        let [upper, lower, hand, _] = arm.joints();
        let last = [lower, upper].into_iter().find(|&part| body.joint(part).is_some() && body.joint(hand).is_none())?;
        let start = body.place(last)?;
        let along = self.of(&[last]).map(|point| point - start).sum::<Vec3>().try_normalize()?;
        Some(start + along * self.of(&[last]).map(|point| (point - start).dot(along)).reduce(f32::max)?)
    }

    /// The usual distance of an arm's surface from its line.
    pub fn thickness(&self, body: &MeasuredRig, arm: Limb) -> Option<f32> {
        let start = body.place(arm.joints()[0])?;
        let along = (body.end(arm)? - start).try_normalize()?;
        stats::median_of(
            self.of(&arm.joints()[..2]).map(|point| (point - start).reject_from_normalized(along).length()),
        )
    }
}
