//! Version 1 of the encodings of motion, characters and reports. Names stand for enums, whose order may change.

use posewright::{
    Axis, Character, Clip, Cue, FileSpace, Joint, JointState, Landmark, Measure, Note, Repaired, Report, RotationOrder,
    Skeleton, Take, Transform, Vec3, Verdict,
};
use posewright_core::{Material, Mesh, Morph, Texture};
use posewright_formats::{CharacterParts, DocumentParts};

use super::codec::{Stored, pull, put_all, stored_as, stored_fields};
use crate::model::{MEASURES, measure_name};
use crate::notes;

fn named<T: Copy>(all: &[T], name_of: fn(T) -> &'static str, name: &str) -> Option<T> {
    all.iter().copied().find(|&value| name_of(value) == name)
}

stored_as!(Axis, String, |axis| axis.to_string(), |name| name.parse().ok());
stored_as!(RotationOrder, String, |order| order.to_string(), |name| name.parse().ok());
stored_as!(Landmark, String, |landmark| landmark.name().into(), |name| Landmark::from_name(&name));
stored_as!(JointState, String, |state| state.name().into(), |name| named(JointState::ALL, JointState::name, &name));
stored_as!(Cue, String, |cue| cue.name().into(), |name| named(Cue::ALL, Cue::name, &name));
stored_as!(Measure, String, |measure| measure_name(*measure).into(), |name| named(&MEASURES, measure_name, &name));
stored_as!(
    Note,
    (String, Option<String>),
    |note| (
        note.text.clone(),
        note.is_guess.then(|| note.remedies.iter().map(|one| one.setting().flag()).collect::<Vec<_>>().join(" or "))
    ),
    |(text, flags)| notes::assemble(notes::note_of_flags(text, flags))
);
stored_as!(FileSpace, (f32, Axis), |space| (space.metres_per_unit, space.up), |(unit, up)| Some(Self::new(unit, up)));
stored_as!(Character, CharacterParts, |character| character.into(), |parts| Some(parts.assemble()));

stored_fields!(Transform: rotation, translation);
stored_fields!(Texture: width, height, pixels);
stored_fields!(Material: name, colour, texture);
stored_fields!(Mesh: positions, normals, uvs, joints, weights, triangles, material, morphs);
stored_fields!(Morph: name, offsets);
stored_fields!(DocumentParts: json, buffers, images, other_chunks, nodes, rest, parents, unit, vrm);
stored_fields!(CharacterParts: skeleton, clip_names, file_space, meshes, document);

stored_as!(
    Joint,
    (String, Option<usize>, Transform, bool, Option<RotationOrder>, bool),
    |joint| (joint.name.clone(), joint.parent, joint.rest, joint.is_end, joint.channels.order, joint.channels.position),
    |(name, parent, rest, is_end, order, position)| {
        let mut joint = Self::new(name, parent, rest);
        (joint.is_end, joint.channels.order, joint.channels.position) = (is_end, order, position);
        Some(joint)
    }
);

stored_as!(
    Skeleton,
    (Vec<Joint>, Vec<(Landmark, usize)>),
    |skeleton| (skeleton.joints().to_vec(), skeleton.humanoid().iter().collect()),
    |(joints, map)| Some(Self::new(joints).ok()?.with_humanoid(&map.into_iter().collect()))
);

stored_as!(
    Clip,
    (Skeleton, f64, FileSpace, Vec<Transform>),
    |clip| (clip.skeleton().clone(), clip.frame_time(), clip.file_space(), clip.poses().flatten().copied().collect()),
    |(skeleton, frame_time, space, poses)| Some(Self::new(skeleton, frame_time, poses).ok()?.with_file_space(space))
);

stored_as!(
    Take,
    (Vec<String>, Vec<f64>, Vec<Vec3>, Vec<f32>, Measure),
    |take| {
        let positions = (0..take.frame_count()).flat_map(|frame| take.positions(frame)).copied().collect();
        let confidence =
            (0..take.frame_count()).filter_map(|frame| take.confidence(frame)).flatten().copied().collect();
        (take.names().to_vec(), take.times().to_vec(), positions, confidence, take.measure())
    },
    |(names, times, positions, confidence, measure)| {
        let take = Self::new(names, times, positions).ok()?.with_measure(measure);
        if confidence.is_empty() { Some(take) } else { take.with_confidence(confidence).ok() }
    }
);

impl Stored for Report {
    fn put(&self, out: &mut Vec<u8>) {
        (self.frame_time, self.joints.clone(), self.notes.clone()).put(out);
        self.before.put(out);
        self.after.put(out);
        // Each verdict holds places in these two lists, not two names.
        put_all(JointState::ALL, out);
        put_all(Cue::ALL, out);
        self.verdicts.len().put(out);
        for verdict in &self.verdicts {
            let state = JointState::ALL.iter().take_while(|&&state| state != verdict.state).count();
            let cue = Cue::ALL.iter().take_while(|&&cue| Some(cue) != verdict.cue).count();
            (state as u8, cue as u8, verdict.confidence).put(out);
        }
    }

    fn pull(input: &mut &[u8]) -> Option<Self> {
        let (frame_time, joints, notes) = pull(input)?;
        let mut report = Self::new(joints, frame_time);
        (report.notes, report.before, report.after) = (notes, pull(input)?, pull(input)?);
        let (states, cues): (Vec<JointState>, Vec<Cue>) = pull(input)?;
        for (state, cue, confidence) in Vec::<(u8, u8, f32)>::pull(input)? {
            let mut verdict = Verdict::trusted(confidence);
            (verdict.state, verdict.cue) = (*states.get(usize::from(state))?, cues.get(usize::from(cue)).copied());
            report.verdicts.push(verdict);
        }
        Some(report)
    }
}

impl Stored for Repaired {
    fn put(&self, out: &mut Vec<u8>) {
        self.clip.put(out);
        self.report.put(out);
        self.streamed.put(out);
        self.placement_parts().put(out);
    }

    fn pull(input: &mut &[u8]) -> Option<Self> {
        Some(Self::from_parts(pull(input)?, pull(input)?, pull(input)?, &Vec::pull(input)?))
    }
}
