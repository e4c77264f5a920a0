//! A clip as BVH text.

use std::io::{self, Write};

use glam::{Quat, Vec3};
use posewright_core::{Channels, Clip, RotationOrder};

use super::euler;
use crate::joints;
use crate::text::{self, number::push_fixed};

/// The order of Biovision's own files, for joints that bring none.
const USUAL_ORDER: RotationOrder = RotationOrder::Zxy;
/// Three angles rounded to this many decimals of a degree stay within a micrometre over a long bone.
const ANGLE_DECIMALS: usize = 4;
/// The coarsest step between written lengths, in metres: about the rounding of a body's height in `f32`.
const LENGTH_STEP: f64 = 1.5e-7;
/// The same, as a share of the longest offset, for skeletons far smaller than a body.
const LENGTH_STEP_SHARE: f64 = 1e-6;

/// A joint that has channels.
struct Curves {
    joint: usize,
    order: RotationOrder,
    position: bool,
    /// The angles last written, in degrees.
    angles: [f64; 3],
}

struct Writer<'a> {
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
    let mut writer = Writer { clip, rest_turns, length_decimals: length_decimals(clip), text: Vec::new() };

    let mut curves = writer.hierarchy()?;
    writeln!(writer.text, "MOTION\nFrames: {}\nFrame Time: {}", clip.frame_count(), clip.frame_time())?;
    for pose in clip.poses() {
        // Angles first and text after, so that the processor can overlap the joints' long sums.
        for curves in &mut curves {
            let rotation = writer.file_rotation(curves.joint, pose[curves.joint].rotation);
            curves.angles = euler::nearest(curves.order, rotation, curves.angles);
        }
        for curves in &curves {
            if curves.position {
                writer.push_translation(curves.joint, pose[curves.joint].translation);
            }
            for angle in curves.angles {
                push_fixed(&mut writer.text, angle, ANGLE_DECIMALS, b' ');
            }
        }
        text::end_row(&mut writer.text, out)?;
    }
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

impl Writer<'_> {
    /// Writes the joints depth first, and returns those with channels in that order.
    fn hierarchy(&mut self) -> io::Result<Vec<Curves>> {
        let skeleton = self.clip.skeleton();
        let (all, children, moves) = (skeleton.joints(), joints::children(skeleton), joints::moving(self.clip));
        let mut names: Vec<String> = all.iter().map(|joint| plain_name(&joint.name)).collect();
        joints::make_unique(&mut names, |joint| all[joint].is_end);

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
            self.push_translation(index, if is_new_root { Vec3::ZERO } else { joint.rest.translation });
            self.text.pop();
            self.text.push(b'\n');
            if !is_site {
                let order = joint.channels.order.unwrap_or(USUAL_ORDER);
                let position = is_new_root || joint.channels.position || moves[index];
                let start = if position { "6 Xposition Yposition Zposition" } else { "3" };
                let [a, b, c] = order.axes().map(|axis| ['X', 'Y', 'Z'][axis]);
                writeln!(self.text, "{indent}\tCHANNELS {start} {a}rotation {b}rotation {c}rotation")?;
                curves.push(Curves { joint: index, order, position, angles: [0.0; 3] });
            }
            pending.push((depth, None));
            pending.extend(children[index].iter().rev().map(|&child| (depth + 1, Some(child))));
        }
        Ok(curves)
    }

    /// The rest rotations in the world of the joint's parent and of the joint, unless the skeleton has none.
    #[inline]
    fn rest_turns(&self, joint: usize) -> Option<(Quat, Quat)> {
        let turns = self.rest_turns.as_ref()?;
        let parent = self.clip.skeleton().joints()[joint].parent;
        Some((parent.map_or(Quat::IDENTITY, |parent| turns[parent]), turns[joint]))
    }

    #[inline]
    fn file_rotation(&self, joint: usize, local: Quat) -> Quat {
        let unturned = self.rest_turns(joint).map_or(local, |(parent, own)| parent * local * own.conjugate());
        self.clip.file_space().export_rotation(unturned)
    }

    fn push_translation(&mut self, joint: usize, local: Vec3) {
        let unturned = self.rest_turns(joint).map_or(local, |(parent, _)| parent * local);
        for value in self.clip.file_space().export_point(unturned).to_array() {
            push_fixed(&mut self.text, f64::from(value), self.length_decimals, b' ');
        }
    }
}
