//! Writes one line.

use std::fmt::Write;

use posewright::{Landmark, Transform};
use posewright_core::JointState;
use serde_json::{Map, Value};

use crate::bones::BoneReader;
use crate::text::{self, VERSION};
use crate::{BoneSpace, Output};

#[derive(Debug, Default)]
pub(crate) struct LineWriter {
    reader: Option<BoneReader>,
    line: String,
}

impl LineWriter {
    /// The frame, with its line end.
    pub fn line(&mut self, output: &Output, others: &Map<String, Value>) -> &str {
        let line = &mut self.line;
        let bones = BoneReader::of(&mut self.reader, output, BoneSpace::Normalised).read(output.local);
        text::open_line(line, output.time);
        let _ = write!(line, ",\"version\":{VERSION}");

        let mut world = [Transform::IDENTITY; Landmark::ALL.len()];
        let mut is_placed = [false; Landmark::ALL.len()];
        for &(bone, local) in bones {
            let carrier = bone.ancestors().find(|above| is_placed[above.index()]);
            world[bone.index()] = carrier.map_or(output.root * local, |carrier| world[carrier.index()] * local);
            is_placed[bone.index()] = true;
        }
        text::key(line, "hips");
        text::numbers(line, world[Landmark::Hips.index()].translation.to_array());
        let turn = |bone: Landmark, local: &Transform| {
            if bone == Landmark::Hips { world[bone.index()].rotation } else { local.rotation }
        };
        section(line, "rotations", bones.iter().map(|(bone, local)| (*bone, turn(*bone, local).to_array())));
        let below_hips = bones.iter().filter(|(bone, _)| *bone != Landmark::Hips);
        section(line, "offsets", below_hips.map(|(bone, local)| (*bone, local.translation.to_array())));
        section(line, "points", bones.iter().map(|(bone, _)| (*bone, world[bone.index()].translation.to_array())));

        line.push_str(",\"states\":{");
        for &joint in Landmark::BODY {
            let state = output.repaired.verdict(joint).state;
            if state != JointState::Trusted {
                text::key(line, joint.name());
                let _ = write!(line, "\"{}\"", state.name());
            }
        }
        line.push('}');
        text::face(line, output.face);
        for (key, value) in others {
            let _ = write!(line, ",{}:{value}", Value::from(key.as_str()));
        }
        line.push_str("}\n");
        line
    }
}

fn section<const N: usize>(line: &mut String, name: &str, entries: impl Iterator<Item = (Landmark, [f32; N])>) {
    text::key(line, name);
    line.push('{');
    for (bone, numbers) in entries {
        text::key(line, bone.name());
        text::numbers(line, numbers);
    }
    line.push('}');
}
