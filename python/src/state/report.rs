//! The stored form of a repair.

use posewright::{Clip, Landmark, Repaired, Report, Take};
use posewright_core::{Cue, JointState, Verdict, Viewpoint};
use serde::{Deserialize, Serialize};

use super::Stored;
use super::motion::{Carried, Pose, each, pose, transform};
use crate::notes::{self, NoteParts};

#[derive(Serialize, Deserialize)]
pub struct First {
    clip: <Clip as Stored>::First,
    frame_time: f64,
    joints: Vec<String>,
    /// Each note's text, and a guess's flags. Version 2 leaves this empty.
    notes: Vec<(String, Option<String>)>,
    before: Vec<[f32; 3]>,
    after: Vec<[f32; 3]>,
    states: Vec<String>,
    cues: Vec<String>,
    /// Places in those two lists, and a confidence.
    verdicts: Vec<(u8, u8, f32)>,
    streamed: Option<<Take as Stored>::First>,
    /// The flag is not read.
    placements: Vec<([f32; 3], Pose, bool)>,
}

fn all_named<T: Copy>(names: &[String], all: &[T], name_of: fn(T) -> &'static str) -> Option<Vec<T>> {
    names.iter().map(|name| all.iter().copied().find(|&value| name_of(value) == name)).collect()
}

impl Stored for Repaired {
    type First = First;
    type Added = (Carried, Vec<NoteParts>, Vec<(Pose, [f32; 2], [f32; 2], [f32; 3])>);

    fn store(&self) -> (First, Self::Added) {
        let ((clip, carried), report) = (self.clip.store(), &self.report);
        let verdict = |verdict: &Verdict| {
            let (state, cue) = crate::repair::places(verdict);
            (state, cue, verdict.confidence)
        };
        let placements = self.placement_parts().into_iter();
        let first = First {
            clip,
            frame_time: report.frame_time,
            joints: report.joints.iter().map(|joint| joint.name().into()).collect(),
            notes: Vec::new(),
            before: each(&report.before),
            after: each(&report.after),
            states: JointState::ALL.iter().map(|state| state.name().into()).collect(),
            cues: Cue::ALL.iter().map(|cue| cue.name().into()).collect(),
            verdicts: report.verdicts.iter().map(verdict).collect(),
            streamed: self.streamed.as_ref().map(|take| take.store().0),
            placements: placements.map(|(scale, place)| (scale.into(), pose(&place), false)).collect(),
        };
        let viewpoint = |it: &Viewpoint| (pose(&it.camera), it.span.into(), it.extent.into(), it.hips.into());
        (first, (carried, notes::parts(&report.notes), self.viewpoints.iter().map(viewpoint).collect()))
    }

    fn restore(first: First, (carried, notes, viewpoints): Self::Added) -> Option<Self> {
        let mut report = Report::new(all_named(&first.joints, Landmark::ALL, Landmark::name)?, first.frame_time);
        let early_notes = first.notes.into_iter().map(|(text, flags)| notes::note_of_flags(text, flags));
        report.notes = early_notes.chain(notes).map(notes::assemble).collect::<Option<_>>()?;
        report.before = each(&first.before);
        report.after = each(&first.after);
        let states = all_named(&first.states, JointState::ALL, JointState::name)?;
        let cues = all_named(&first.cues, Cue::ALL, Cue::name)?;
        for (state, cue, confidence) in first.verdicts {
            let mut verdict = Verdict::trusted(confidence);
            verdict.state = *states.get(usize::from(state))?;
            verdict.cue = cues.get(usize::from(cue)).copied();
            report.verdicts.push(verdict);
        }
        let streamed = first.streamed.map_or(Some(None), |take| Take::restore(take, Default::default()).map(Some))?;
        let placement = |(scale, place, _): ([f32; 3], Pose, bool)| (scale.into(), transform(place));
        let placements: Vec<_> = first.placements.into_iter().map(placement).collect();
        let mut repaired = Self::from_parts(Clip::restore(first.clip, carried)?, report, streamed, &placements);
        repaired.viewpoints.extend(viewpoints.into_iter().map(|(camera, span, extent, hips)| Viewpoint {
            camera: transform(camera),
            span: span.into(),
            extent: extent.into(),
            hips: hips.into(),
        }));
        Some(repaired)
    }
}
