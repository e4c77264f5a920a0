//! What the page draws: what some steps make of a take, and what repair made of it.

use std::sync::Arc;

use posewright::Error;
use posewright::step::{Adjust, Made, Outcome, Step};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Cue, JointState, Skeleton, face};
use posewright_edit::{Bands, CurveKind, KeyEntry, KeyKind, Warped};
use posewright_formats::Motion;

use crate::api::{Amplitudes, Fault, Handle, InspectionHeader, JudgedJoint, ReachOutcome, ResultHeader};
use crate::export::extensions_for;
use crate::figure::{clip_numbers, figure, swells};
use crate::packet::Packet;
use crate::problem::{Answer, Problem};
use crate::stages::Stages;
use crate::studio::Studio;

/// The joints of a humanoid that can be dragged or turned, and those that can only be turned.
const MOVED: [Landmark; 6] = [LeftHand, RightHand, LeftFoot, RightFoot, Hips, Head];
const TURNED: [Landmark; 9] = [
    Chest,
    LeftUpperArm,
    RightUpperArm,
    LeftLowerArm,
    RightLowerArm,
    LeftUpperLeg,
    RightUpperLeg,
    LeftLowerLeg,
    RightLowerLeg,
];
/// On other skeletons.
const MOST_HANDLES: usize = 24;
/// A timeline has no room for more.
const MOST_FAULTS: usize = 300;
const NO_CUE: u8 = u8::MAX;
/// The page has a slider for each of this many octaves.
const BANDS: usize = 6;
/// A spectrum is pooled down to this many entries, which is about a chart's width in pixels.
const MOST_AMPLITUDES: usize = 512;

/// What the page asks of a result.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// During a drag: it is not checked for faults, and has no spectrum.
    draft: bool,
    /// Which clip of a set.
    member: usize,
}

pub fn evaluate(studio: &Studio, id: &str, steps: Vec<Step>, wanted: &Wanted) -> Answer<Packet> {
    let all = Stages::of(studio, id, steps)?;
    let (steps, mut stages, exports) = (&all.steps, all.outcomes.clone(), extensions_for(all.result()));
    if let Made::Set(set) = &all.result().made {
        let clip =
            set.clips[wanted.member.min(set.clips.len() - 1)].1.clone().with_character(Some(set.character.clone()));
        let mut member = Outcome::new(Made::Motion(Motion::Clip(clip.map_err(Error::from)?)), Default::default());
        member.notes.clone_from(&all.result().notes);
        stages[steps.len()] = Arc::new(member);
    }
    let result = &stages[steps.len()];
    let (body, keys) = match (steps.last(), &result.made) {
        (Some(Step::Adjust(adjust)), Made::Warped(warped)) if !Arc::ptr_eq(result, &stages[steps.len() - 1]) => {
            (&stages[steps.len() - 1], Some((adjust, warped)))
        }
        _ => (result, None),
    };
    let shapes = |step: &Step| matches!(step, Step::Filter(_) | Step::Scale(_) | Step::Retarget(_) | Step::Adjust(_));
    let unshaped = &stages[steps.iter().position(shapes).unwrap_or(steps.len())];
    let makes_clip = |step: &Step| {
        matches!(step, Step::Repair(_) | Step::Solve(_) | Step::Perform(_) | Step::Sequence(_) | Step::Pack(_))
    };
    let whole = &stages[steps.iter().rposition(makes_clip).map_or(0, |place| place + 1)];

    let (clip, unkeyed) = (result.clip()?, body.clip()?);
    let (skeleton, view) = (unkeyed.skeleton(), Adjust::axes(unkeyed.skeleton()));
    let times = (0..clip.frame_count()).map(|frame| frame as f64 * clip.frame_time());
    let times: Vec<f64> = times.map(|time| keys.map_or(time, |(_, warped)| warped.time_map.to_source(time))).collect();
    let (handles, mut anchors) = (handles(skeleton), Vec::new());
    let (mut local, mut world) = (skeleton.rest_local(), skeleton.rest_local());
    for &time in &times {
        unkeyed.sample(time, &mut local);
        skeleton.to_world(&local, &mut world);
        anchors.extend(handles.iter().flat_map(|handle| (view * world[handle.joint].translation).to_array()));
    }
    let spectrum = || studio.views.get_or_make(format!("spectrum {}", unshaped.id()), || amplitudes(unshaped.clip()?));
    let (own_morphs, swells) = (body.character().map_or(&[][..], |character| character.morph_names()), swells(clip));
    let morphs = face::summed(clip.weights(), |name| face::counterparts(name, own_morphs));
    let findings = (!wanted.draft).then(|| posewright::check(clip));
    let fault = |fault: &posewright::Fault| {
        let [start, end] = fault.seconds;
        let landmark = skeleton.find(&fault.joint).and_then(|joint| skeleton.humanoid().landmark_of(joint));
        let joint = landmark.map_or(&*fault.joint, |it| it.name()).into();
        Fault { kind: fault.kind.name().into(), joint, text: fault.text.clone(), start, end }
    };
    let mut header = ResultHeader {
        verdict: findings.as_ref().map(ToString::to_string).unwrap_or_default(),
        faults: findings.iter().flat_map(|it| &it.faults).take(MOST_FAULTS).map(fault).collect(),
        figure: figure(studio, unkeyed, body.character(), &body.id().to_string())?,
        frames: clip.frame_count(),
        frame_time: clip.frame_time(),
        notes: stages.iter().flat_map(|stage| &stage.notes).map(Into::into).collect(),
        spectrum: if wanted.draft { Amplitudes::default() } else { Amplitudes::clone(&*spectrum()?) },
        failures: all.failures.clone(),
        clock: body.clock,
        whole_clock: whole.clock,
        whole_seconds: whole.take().map_or_else(|| whole.clip().map(Clip::duration), |take| Ok(take.duration()))?,
        handles,
        morphs: morphs.keys().map(|&morph| own_morphs[morph].clone()).collect(),
        exports,
        ..ResultHeader::default()
    };
    header.retimed_start = body.clock.start;
    all.lay_out(studio, &mut header);
    if let Some((adjust, warped)) = keys {
        describe_keys(adjust, body, warped, &mut header)?;
    }
    Ok(Packet::new(header)
        .floats("poses", clip_numbers(clip, body.character(), view, &swells))
        .floats("swells", swells)
        .floats("weights", morphs.values().flatten().copied())
        .floats("sourceTimes", times.iter().map(|&time| body.clock.to_source(time) as f32))
        .floats("anchors", anchors))
}

fn describe_keys(adjust: &Adjust, body: &Outcome, warped: &Warped, header: &mut ResultHeader) -> Answer<()> {
    let placed = adjust.placed(body)?;
    let reach = |(time, key): (f64, Option<usize>)| {
        let left =
            warped.residuals.iter().find(|left| Some(left.entry) == key.map(|key| KeyEntry::new(KeyKind::Reach, key)));
        let (distance, met) = left.map_or((0.0, true), |left| (left.distance, left.met));
        ReachOutcome { time: warped.time_map.to_result(time), distance, met }
    };
    header.reach = placed.reach.iter().map(|key| key.map(reach)).collect();
    header.retime = placed.retime.iter().map(|time| time.map(|time| warped.time_map.to_result(time))).collect();
    header.retimed_start = placed.start;
    Ok(())
}

/// The highest wave in each entry. A clip too short for a spectrum has none.
fn amplitudes(clip: &Clip) -> Result<Amplitudes, Error> {
    let edges = Bands::octaves(vec![1.0; BANDS]).map_err(Error::usage)?.edges().to_vec();
    let Ok(spectrum) = posewright_edit::spectrum(clip, &Default::default()) else {
        return Ok(Amplitudes { step: 1.0, edges, amplitudes: Vec::new() });
    };
    let mut squares = vec![0.0_f32; clip.frame_count() / 2 + 1];
    for curve in spectrum.curves.iter().filter(|curve| curve.kind == CurveKind::Rotation) {
        squares.iter_mut().zip(curve.amplitudes()).for_each(|(sum, height)| *sum += height * height);
    }
    let pool = squares.len().div_ceil(MOST_AMPLITUDES);
    let highest = |squares: &[f32]| squares.iter().copied().fold(0.0, f32::max).sqrt().to_degrees();
    let amplitudes = squares.chunks(pool).map(highest).collect();
    Ok(Amplitudes { step: spectrum.frequency_step * pool as f64, edges, amplitudes })
}

/// A humanoid's handles go by their humanoid names, so that keys carry over to another character.
fn handles(skeleton: &Skeleton) -> Vec<Handle> {
    let (humanoid, joints) = (skeleton.humanoid(), skeleton.joints());
    if humanoid.missing().is_empty() {
        let handle = |&at: &Landmark| {
            Some(Handle { name: at.name().into(), joint: humanoid.get(at)?, moves: MOVED.contains(&at) })
        };
        return MOVED.iter().chain(&TURNED).filter_map(handle).collect();
    }
    let tips = (0..joints.len()).filter(|&joint| joint == 0 || skeleton.children(joint).next().is_none());
    tips.take(MOST_HANDLES).map(|joint| Handle { name: joints[joint].name.clone(), joint, moves: true }).collect()
}

/// What the last repair among `steps` found.
pub fn inspect(studio: &Studio, id: &str, steps: Vec<Step>) -> Answer<Packet> {
    let repaired = Stages::of(studio, id, steps)?;
    let why = || repaired.failures.last().map_or("no step is a repair", |failure| &failure.note.text);
    let repaired = repaired.result().repair.clone().ok_or_else(|| Problem::unusable(why()))?;
    let (report, view) = (&repaired.report, Adjust::axes(repaired.clip.skeleton()));
    let joint = |&joint: &Landmark| {
        let mut above = joint.ancestors().filter(|&above| above != joint);
        let parent = above.find_map(|above| report.joints.iter().position(|&judged| judged == above));
        JudgedJoint { name: joint.name().into(), parent }
    };
    let header = InspectionHeader {
        frames: report.frame_count(),
        frame_time: report.frame_time,
        joints: report.joints.iter().map(joint).collect(),
        views: report.views.iter().map(|view| format!("{:+.2} s, {:.0} px off", view.offset, view.error)).collect(),
        reasons: Cue::ALL.iter().map(|cue| cue.meaning().into()).collect(),
    };
    let state = |state| JointState::ALL.iter().position(|&known| known == state).unwrap_or_default() as u8;
    let cue = |cue| Cue::ALL.iter().position(|&known| Some(known) == cue).map_or(NO_CUE, |index| index as u8);
    let frames = report.after.chunks(report.joints.len().max(1)).zip(&repaired.viewpoints);
    let pictured = frames.flat_map(|(points, seen_from)| points.iter().map(|&point| seen_from.project(point)));
    Ok(Packet::new(header)
        .floats("pictured", pictured.flat_map(|place| if place.z > 0.0 { [place.x, place.y] } else { [f32::NAN; 2] }))
        .floats("before", report.before.iter().flat_map(|&point| (view * point).to_array()))
        .floats("after", report.after.iter().flat_map(|&point| (view * point).to_array()))
        .floats("confidence", report.verdicts.iter().map(|verdict| verdict.confidence))
        .bytes("states", report.verdicts.iter().map(|verdict| state(verdict.state)))
        .bytes("cues", report.verdicts.iter().map(|verdict| cue(verdict.cue))))
}
