//! A clip as BVH text.

use std::io::{self, Write};

use fearless_simd::{Level, dispatch};
use glam::{Quat, Vec3};
use posewright_core::{Axis, Channels, Clip, RotationOrder, Transform, humanoid};

use super::euler::{EulerTracker, LANES};
use super::unit_mark;
use crate::joints;
use crate::text;
use crate::text::number::{push_fixed, push_four_decimals};

/// The order of Biovision's own files, for joints that bring none.
const USUAL_ORDER: RotationOrder = RotationOrder::Zxy;
/// The coarsest step between written lengths, in metres: about the rounding of a body's height in `f32`.
const LENGTH_STEP: f64 = 1.5e-7;
/// The same, as a share of the longest offset, for skeletons far smaller than a body.
const LENGTH_STEP_SHARE: f64 = 1e-6;

/// A joint that has channels.
struct JointChannels {
    joint: usize,
    order: RotationOrder,
    position: bool,
}

struct BvhWriter<'a> {
    clip: &'a Clip,
    /// Each joint's rest rotation in the world, if any is turned. A BVH has none, so they go into offsets and curves.
    rest_turns: Option<Vec<Quat>>,
    length_decimals: usize,
    text: Vec<u8>,
}

/// Writes `clip` in its own unit and axes, keeping each joint's rotation order and position channels.
pub fn write(clip: &Clip, out: &mut dyn Write) -> io::Result<()> {
    let skeleton = clip.skeleton();
    let turned = skeleton.joints().iter().any(|joint| joint.rest.rotation != Quat::IDENTITY);
    let rest_turns = turned.then(|| skeleton.rest_world().iter().map(|world| world.rotation).collect());
    let mut writer = BvhWriter { clip, rest_turns, length_decimals: length_decimals(clip), text: Vec::new() };

    let curves = writer.hierarchy()?;
    writeln!(writer.text, "MOTION\nFrames: {}\nFrame Time: {}", clip.frame_count(), clip.frame_time())?;
    dispatch!(Level::new(), _simd => writer.motion(&curves, out))?;
    out.write_all(&writer.text)
}

fn length_decimals(clip: &Clip) -> usize {
    let longest = clip.skeleton().joints().iter().map(|joint| joint.rest.translation.length()).fold(0.0, f32::max);
    let step = if longest > 0.0 { LENGTH_STEP.min(f64::from(longest) * LENGTH_STEP_SHARE) } else { LENGTH_STEP };
    ((f64::from(clip.file_space().metres_per_unit) / step).log10().ceil() as usize).clamp(1, 15)
}

/// A name that stays on its line and opens no block.
fn plain_name(name: &str) -> String {
    name.trim().replace(|char: char| char.is_control() || matches!(char, '{' | '}'), "_")
}

impl BvhWriter<'_> {
    /// Writes the joints depth first, and returns those with channels in that order.
    fn hierarchy(&mut self) -> io::Result<Vec<JointChannels>> {
        let skeleton = self.clip.skeleton();
        let (all, children, moves) = (skeleton.joints(), joints::children(skeleton), joints::moving(self.clip));
        let mut names: Vec<String> = all.iter().map(|joint| plain_name(&joint.name)).collect();
        joints::make_unique(&mut names, &|joint| all[joint].is_end);

        self.text.extend(b"HIERARCHY\n");
        let mut curves = Vec::new();
        // Each entry is a depth, and the joint to open there or none to close one.
        let mut pending: Vec<_> = joints::roots(skeleton).into_iter().rev().map(|root| (0, Some(root))).collect();
        while let Some((depth, next)) = pending.pop() {
            let indent = "\t".repeat(depth);
            let Some(index) = next else {
                writeln!(self.text, "{indent}}}")?;
                continue;
            };
            let joint = &all[index];
            let is_root = joint.parent.is_none();
            let is_site = joint.is_end && !is_root && children[index].is_empty() && !moves[index];
            // Readers disagree on whether position channels replace the offset or add to it. With zero, they agree.
            let is_new_root = is_root && joint.channels == Channels::default();
            match (is_site, is_root) {
                (true, _) => writeln!(self.text, "{indent}End Site")?,
                (_, true) => writeln!(self.text, "ROOT {}", names[index])?,
                _ => writeln!(self.text, "{indent}JOINT {}", names[index])?,
            }
            write!(self.text, "{indent}{{\n{indent}\tOFFSET ")?;
            let offset = if is_new_root { Vec3::ZERO } else { joint.rest.translation };
            if index == 0 && !humanoid::shows_its_unit(self.clip) {
                let space = self.clip.file_space();
                let [x, y, z] = space.export_point(offset).to_array();
                write!(self.text, "{} {y} {z} ", unit_mark::marked(x, space.metres_per_unit))?;
            } else {
                self.push_translation(index, offset);
            }
            self.text.pop();
            self.text.push(b'\n');
            if !is_site {
                let order = joint.channels.order.unwrap_or(USUAL_ORDER);
                let position = is_new_root || joint.channels.position || moves[index];
                let start = if position { "6 Xposition Yposition Zposition" } else { "3" };
                let [a, b, c] = order.axes().map(|axis| ['X', 'Y', 'Z'][axis]);
                writeln!(self.text, "{indent}\tCHANNELS {start} {a}rotation {b}rotation {c}rotation")?;
                curves.push(JointChannels { joint: index, order, position });
            }
            pending.push((depth, None));
            pending.extend(children[index].iter().rev().map(|&child| (depth + 1, Some(child))));
        }
        Ok(curves)
    }

    /// Writes the rows. It is inlined so that it is compiled for each set of vector instructions.
    #[inline(always)]
    fn motion(&mut self, curves: &[JointChannels], out: &mut dyn Write) -> io::Result<()> {
        let mut trackers = vec![EulerTracker::default(); curves.len().div_ceil(LANES)];
        let (mut angles, mut turned) = (vec![[0.0; 3]; trackers.len() * LANES], Vec::new());
        // The angles of a run stand together, with no position between them.
        let runs: Vec<&[JointChannels]> = curves.chunk_by(|_, next| !next.position).collect();
        for pose in self.clip.poses() {
            // Each stage takes the whole row, so that the processor can overlap the joints' long sums.
            if self.needs_turning() {
                turned.clear();
                turned.extend(pose.iter().enumerate().map(|(joint, &local)| self.with_file_rotation(joint, local)));
            }
            let in_file = if self.needs_turning() { &turned } else { pose };
            for (tracker, curves) in trackers.iter_mut().zip(curves.chunks(LANES)) {
                for (lane, curves) in curves.iter().enumerate() {
                    tracker.set(lane, curves.order, &in_file[curves.joint].rotation);
                }
            }
            for tracker in &mut trackers {
                tracker.advance();
            }
            for (tracker, angles) in trackers.iter().zip(angles.as_chunks_mut::<LANES>().0) {
                for (lane, angles) in angles.iter_mut().enumerate() {
                    *angles = tracker.angles(lane);
                }
            }
            let mut rest = angles.as_flattened();
            for run in &runs {
                if run[0].position {
                    self.push_translation(run[0].joint, pose[run[0].joint].translation);
                }
                // Three angles to four decimals of a degree stay within a micrometre over a long bone.
                push_four_decimals(&mut self.text, &rest[..3 * run.len()]);
                rest = &rest[3 * run.len()..];
            }
            text::end_row(&mut self.text, out)?;
        }
        Ok(())
    }

    /// The rest rotations in the world of the joint's parent and of the joint, unless the skeleton has none.
    #[inline]
    fn rest_turns(&self, joint: usize) -> Option<(Quat, Quat)> {
        let turns = self.rest_turns.as_ref()?;
        let parent = self.clip.skeleton().joints()[joint].parent;
        Some((parent.map_or(Quat::IDENTITY, |parent| turns[parent]), turns[joint]))
    }

    /// Whether the file's rotations differ from the clip's.
    fn needs_turning(&self) -> bool {
        self.rest_turns.is_some() || self.clip.file_space().up != Axis::Y
    }

    #[inline]
    fn with_file_rotation(&self, joint: usize, local: Transform) -> Transform {
        let turn = local.rotation;
        let unturned = self.rest_turns(joint).map_or(turn, |(parent, own)| parent * turn * own.conjugate());
        Transform::new(self.clip.file_space().export_rotation(unturned), local.translation)
    }

    fn push_translation(&mut self, joint: usize, local: Vec3) {
        let unturned = self.rest_turns(joint).map_or(local, |(parent, _)| parent * local);
        for value in self.clip.file_space().export_point(unturned).to_array() {
            push_fixed(&mut self.text, f64::from(value), self.length_decimals, b' ');
        }
    }
}
