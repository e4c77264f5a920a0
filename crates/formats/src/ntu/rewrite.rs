//! The same file again, with repaired positions and tracking states.

use std::ops::Range;

use glam::Vec3;
use posewright_core::JointState;

use super::scan::{JOINTS, Scanner};
use crate::recording::Replacement;
use crate::text::splice;
use crate::{ReadOptions, Restored, Result};

pub(crate) fn rewrite(text: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let recording = super::parse(text, options)?;
    let replacement = Replacement::new(&recording, options, restored)?;
    let line_end = if text.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let mut scanner = Scanner::new(text)?;
    let mut edits: Vec<(Range<usize>, String)> = vec![(scanner.count_span.clone(), recording.times.len().to_string())];
    let (mut out, mut index, mut at) = (Vec::with_capacity(text.len()), 0, 0);
    while let Some(frame) = scanner.frame()? {
        let id = &recording.people[replacement.person(index)].id;
        let position = |joint| replacement.position(index, joint);
        // The sensor's own words: 2 is tracked, and 1 inferred.
        let state = |joint| if replacement.state(index, joint) == JointState::Trusted { "2" } else { "1" };
        if let Some(body) = frame.bodies.iter().find(|body| body.id == id.as_bytes()) {
            for (joint, old) in body.joints.iter().enumerate() {
                if let Some(new) = position(joint) {
                    edits.extend([
                        (old.position_span.clone(), words(new)),
                        (old.state_span.clone(), state(joint).into()),
                    ]);
                }
            }
        } else if (0..JOINTS).any(|joint| position(joint).is_some()) {
            let mut lines = vec![String::new(), format!("{id} 0 0 0 0 0 0 0 0 2"), JOINTS.to_string()];
            lines.extend((0..JOINTS).map(|joint| {
                let (position, state) = position(joint).map_or((Vec3::ZERO, "0"), |new| (new, state(joint)));
                format!("{} 0 0 0 0 0 0 0 0 {state}", words(position))
            }));
            edits.push((frame.count_span, (frame.bodies.len() + 1).to_string()));
            edits.push((frame.end..frame.end, lines.join(line_end)));
        }
        splice(text, at..frame.end, edits.drain(..), &mut out);
        at = frame.end;
        index += 1;
    }
    out.extend(line_end.bytes());
    Ok(out)
}

fn words(position: Vec3) -> String {
    format!("{} {} {}", position.x, position.y, position.z)
}
