//! Finds the limbs, tails and necks of a skeleton from its shape.

use glam::Vec3;

use super::bones::RestPose;

/// A branch shorter than this share of the skeleton, such as an ear or a finger, does not split a chain.
const SHORTEST_BRANCH: f32 = 0.15;
/// Two chains mirror each other if their ends do to within this share of the skeleton.
const MIRROR_TOLERANCE: f32 = 0.03;

/// An unbranched run of joints out to one of a figure's extremities.
#[derive(Debug, Clone)]
pub(super) struct Extremity {
    pub joints: Vec<usize>,
    /// In metres, with all that hangs from it.
    pub length: f32,
    /// Its first and last joints' places, for a character that faces +Z.
    pub ends: [Vec3; 2],
}

impl Extremity {
    pub fn first(&self) -> usize {
        self.joints[0]
    }

    pub fn last(&self) -> usize {
        self.joints[self.joints.len() - 1]
    }

    fn mirrors(&self, other: &Self, middle: f32, size: f32) -> bool {
        let near = |(a, b): (&Vec3, Vec3)| a.with_x(2.0 * middle - a.x).distance(b) < MIRROR_TOLERANCE * size;
        self.ends.iter().zip(other.ends).all(near)
    }
}

/// The chains, longest first, each alone or with its mirror image. `skinned` says which joints move any surface.
pub(super) fn chains(bones: &RestPose, skinned: &[bool]) -> Vec<Vec<Extremity>> {
    let (skeleton, joints) = (bones.skeleton, bones.skeleton.joints());
    let offset = |joint: usize| joints[joint].rest.translation.length();
    let (mut reach, mut carries) = (vec![0.0_f32; joints.len()], skinned.to_vec());
    for joint in (0..joints.len()).rev() {
        if let Some(parent) = joints[joint].parent {
            reach[parent] = reach[parent].max(reach[joint] + offset(joint));
            carries[parent] |= carries[joint];
        }
    }
    let (mut found, mut starts) = (Vec::new(), skeleton.roots().collect::<Vec<_>>());
    while let Some(mut joint) = starts.pop() {
        let mut run = Vec::new();
        let is_extremity = loop {
            run.push(joint);
            let children: Vec<usize> = skeleton.children(joint).filter(|&child| carries[child]).collect();
            let is_long = |child: &usize| reach[*child] + offset(*child) >= SHORTEST_BRANCH * bones.size;
            let long: Vec<usize> = children.iter().copied().filter(is_long).collect();
            match (&children[..], &long[..]) {
                (&[only], _) | (_, &[only]) => joint = only,
                (_, []) => break true,
                _ => {
                    starts.extend(long.iter().rev());
                    break false;
                }
            }
        };
        let run: Vec<usize> = run.into_iter().skip_while(|&joint| !skinned[joint]).collect();
        if let (true, Some(&first), Some(&last)) = (is_extremity, run.first(), run.last()) {
            let ends = [first, last].map(|joint| bones.heading.inverse() * bones.place(joint));
            found.push(Extremity { joints: run, length: reach[first], ends });
        }
    }
    found.sort_by(|a, b| b.length.total_cmp(&a.length));
    let middle = (bones.heading.inverse() * bones.place(0)).x;
    let mut groups: Vec<Vec<Extremity>> = Vec::new();
    for chain in found {
        match groups.iter_mut().find(|group| group.len() == 1 && group[0].mirrors(&chain, middle, bones.size)) {
            Some(group) => group.push(chain),
            None => groups.push(vec![chain]),
        }
    }
    groups
}
