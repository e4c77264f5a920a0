//! What the page draws: what some steps make of a take, and what repair made of it.

use std::sync::Arc;

use posewright::Error;
use posewright::project::{Cache, Chain, Run};
use posewright::step::{Adjust, Made, Outcome, Step};
use posewright_core::{Clip, Cue, JointState, Landmark, Skeleton, face};
use posewright_edit::{Bands, CurveKind, KeyEntry, KeyKind, Warped};

use crate::api::{Amplitudes, Fault, Handle, InspectionHeader, JudgedJoint, ReachOutcome, ResultHeader};
use crate::export::extensions_for;
use crate::figure::{clip_numbers, figure, swells};
use crate::listing::find;
use crate::packet::Packet;
use crate::problem::{Answer, Problem};
use crate::studio::{Studio, first};
use crate::takes::check_names;

const HUMANOID_HANDLES: [Landmark; 6] =
    [Landmark::LeftHand, Landmark::RightHand, Landmark::LeftFoot, Landmark::RightFoot, Landmark::Hips, Landmark::Head];
/// On other skeletons.
const MOST_HANDLES: usize = 24;
/// A timeline has no room for more.
const MOST_FAULTS: usize = 300;
const NO_CUE: u8 = u8::MAX;
/// The page has a slider for each of this many octaves.
const BANDS: usize = 6;
/// A spectrum is pooled down to this many entries, which is about a chart's width in pixels.
const MOST_AMPLITUDES: usize = 512;

/// The input of each of `steps`, and then the result of the last, for the take with this id.
fn stages(studio: &Studio, id: &str, steps: &[Step]) -> Answer<Vec<Arc<Outcome>>> {
    check_names(studio, steps)?;
    let mut project = studio.store.work().project.clone();
    let index = find(studio, &project, id)?;
    project.clips[index].steps = steps.to_vec();
    project.check()?;
    // The many results of a drag would push the slow ones out of the cache.
    let (run, fleeting) = (studio.run(&project), Cache::default());
    let (quick, chain): (_, &Chain) =
        (Run::new(&project, studio.store.folder(), &fleeting, &()), &project.clips[index]);
    let (mut people, mut stages) = (run.start(chain)?, Vec::new());
    for (place, step) in steps.iter().enumerate() {
        people = if step.needs_clip() { run.solved(people)? } else { people };
        stages.push(first(&people)?.clone());
        let is_dragged = matches!(step, Step::Adjust(_)) && place + 1 == steps.len();
        people = if is_dragged { &quick } else { &run }.apply(step, people)?;
    }
    stages.push(first(&run.solved(people)?)?.clone());
    Ok(stages)
}

pub fn evaluate(studio: &Studio, id: &str, steps: &[Step]) -> Answer<Packet> {
    let stages = stages(studio, id, steps)?;
    let result = &stages[steps.len()];
    let (body, keys) = match (steps.last(), &result.made) {
        (Some(Step::Adjust(adjust)), Made::Warped(warped)) => (&stages[steps.len() - 1], Some((adjust, warped))),
        _ => (result, None),
    };
    let shapes = |step: &Step| matches!(step, Step::Filter(_) | Step::Scale(_) | Step::Retarget(_) | Step::Adjust(_));
    let unshaped = &stages[steps.iter().position(shapes).unwrap_or(steps.len())];
    let makes_clip = |step: &Step| matches!(step, Step::Repair(_) | Step::Solve(_) | Step::Perform(_));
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
    let spectrum = studio.views.get_or_make(format!("spectrum {}", unshaped.id()), || amplitudes(unshaped.clip()?))?;
    let (own_morphs, swells) = (body.character().map_or(&[][..], |character| character.morph_names()), swells(clip));
    let shown = |(name, weights)| face::counterparts(name, own_morphs).into_iter().map(move |morph| (morph, weights));
    let morphs: Vec<(usize, &[f32])> = clip.weights().flat_map(shown).collect();
    let findings = posewright::check(clip);
    let fault = |fault: &posewright::Fault| {
        let [start, end] = fault.seconds;
        Fault { kind: fault.kind.name().into(), text: format!("{} {}", fault.joint, fault.text), start, end }
    };
    let mut header = ResultHeader {
        verdict: findings.to_string(),
        faults: findings.faults.iter().take(MOST_FAULTS).map(fault).collect(),
        figure: figure(studio, unkeyed, body.character(), &body.id().to_string())?,
        frames: clip.frame_count(),
        frame_time: clip.frame_time(),
        notes: stages.iter().flat_map(|stage| &stage.notes).map(Into::into).collect(),
        spectrum: Amplitudes::clone(&spectrum),
        clock: body.clock,
        whole_clock: whole.clock,
        whole_seconds: whole.take().map_or_else(|| whole.clip().map(Clip::duration), |take| Ok(take.duration()))?,
        handles,
        morphs: morphs.iter().map(|&(morph, _)| own_morphs[morph].clone()).collect(),
        exports: extensions_for(result),
        ..ResultHeader::default()
    };
    if let Some((adjust, warped)) = keys {
        describe_keys(adjust, body, warped, &mut header)?;
    }
    Ok(Packet::new(header)
        .floats("poses", clip_numbers(clip, body.character(), view, &swells))
        .floats("swells", swells)
        .floats("weights", morphs.iter().flat_map(|morph| morph.1).copied())
        .floats("sourceTimes", times.iter().map(|&time| body.clock.to_source(time) as f32))
        .floats("anchors", anchors))
}

fn describe_keys(adjust: &Adjust, body: &Outcome, warped: &Warped, header: &mut ResultHeader) -> Answer<()> {
    let placed = adjust.placed(body)?;
    let reach = |place: usize| {
        let residual =
            warped.residuals.iter().find(|residual| residual.entry == KeyEntry::new(KeyKind::Reach, place))?;
        let time = warped.time_map.to_result(placed.keys.reach[place].time);
        Some(ReachOutcome { time, distance: residual.distance, met: residual.met })
    };
    header.reach = placed.reach.iter().map(|place| place.and_then(reach)).collect();
    header.retime = placed.retime.iter().map(|place| place.map(|place| placed.keys.retime[place].to)).collect();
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
        let handle = |&at: &Landmark| Some(Handle { name: at.name().into(), joint: humanoid.get(at)? });
        return HUMANOID_HANDLES.iter().filter_map(handle).collect();
    }
    let tips = (0..joints.len()).filter(|&joint| joint == 0 || skeleton.children(joint).next().is_none());
    tips.take(MOST_HANDLES).map(|joint| Handle { name: joints[joint].name.clone(), joint }).collect()
}

/// What the last repair among `steps` found.
pub fn inspect(studio: &Studio, id: &str, steps: &[Step]) -> Answer<Packet> {
    let repaired = stages(studio, id, steps)?.pop().and_then(|result| result.repair.clone());
    let repaired = repaired.ok_or_else(|| Problem::unusable("no step is a repair"))?;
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
