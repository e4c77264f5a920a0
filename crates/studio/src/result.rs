//! What the page draws: a recipe's result, and what repair made of a document.

use posewright::{Cue, JointState, KeyEntry, KeyKind, Landmark, Quat, Skeleton, Warped};
use serde_json::{Value, json};

use crate::document::describe_notes;
use crate::figure::{clip_numbers, to_view};
use crate::keys::{Placed, Sampler};
use crate::packet::Packet;
use crate::recipe::{Recipe, Repair};
use crate::stages::prepare;
use crate::{Problem, Studio, export};

const HUMANOID_HANDLES: [Landmark; 6] =
    [Landmark::LeftHand, Landmark::RightHand, Landmark::LeftFoot, Landmark::RightFoot, Landmark::Hips, Landmark::Head];
/// On other skeletons.
const MOST_HANDLES: usize = 24;
const NO_CUE: u8 = u8::MAX;

pub fn evaluate(studio: &Studio, id: &str, recipe: &Recipe) -> Result<Packet, Problem> {
    let prepared = prepare(studio, id, recipe)?;
    let (body, mix, placed) = (&prepared.body, &prepared.mix, Placed::new(&prepared, &recipe.warp)?);
    let warped = placed.warp(&body.clip)?;
    let (clip, character) = (&warped.clip, body.character.as_ref());
    let owner = prepared.avatar.as_ref().map_or(&prepared.document.id, |avatar| &avatar.id);

    let times: Vec<f64> =
        (0..clip.frame_count()).map(|frame| warped.time_map.to_source(frame as f64 * clip.frame_time())).collect();
    let (handles, mut sampler, mut anchors) = (handles(clip.skeleton()), Sampler::new(&body.clip), Vec::new());
    for &time in &times {
        let world = sampler.world(time);
        anchors.extend(handles.iter().flat_map(|&(_, joint)| (prepared.view * world[joint].translation).to_array()));
    }
    let mut retime = vec![None; recipe.warp.retime.len()];
    placed.retime.iter().for_each(|(index, key)| retime[*index] = Some(key.to));
    let repair_notes = prepared.base.report.iter().flat_map(|report| &report.notes);
    let header = json!({
        "figure": studio.figure(&body.clip, character.map(|character| (owner.as_str(), character)))?,
        "frames": clip.frame_count(),
        "frameTime": clip.frame_time(),
        "notes": describe_notes(repair_notes.chain(&mix.notes).chain(&body.notes).chain(&warped.notes)),
        "reach": reach_outcomes(&placed, &warped, prepared.view, recipe.warp.reach.len()),
        "retime": retime,
        "spectrum": { "step": mix.step, "amplitudes": mix.amplitudes, "edges": recipe.bands()?.edges() },
        "clock": prepared.clock,
        "handles": handles.iter().map(|(name, joint)| json!({ "name": name, "joint": joint })).collect::<Value>(),
        "exports": export::extensions_for(body),
    });
    Ok(Packet::new(header)
        .floats("poses", clip_numbers(clip, character, prepared.view))
        .floats("sourceTimes", times.iter().map(|&time| prepared.clock.to_document(time) as f32))
        .floats("anchors", anchors))
}

fn reach_outcomes(placed: &Placed, warped: &Warped, view: Quat, count: usize) -> Vec<Value> {
    let mut outcomes = vec![Value::Null; count];
    for (place, (index, goal)) in placed.reach.iter().enumerate() {
        let entry = KeyEntry::new(KeyKind::Reach, place);
        let Some(residual) = warped.residuals.iter().find(|residual| residual.entry == entry) else { continue };
        outcomes[*index] = json!({
            "time": warped.time_map.to_result(goal.time),
            "position": (view * goal.position).to_array(),
            "distance": residual.distance,
            "met": residual.met,
            "outOfReach": residual.out_of_reach,
        });
    }
    outcomes
}

/// A humanoid's handles go by their humanoid names, so that keys carry over to another character.
fn handles(skeleton: &Skeleton) -> Vec<(&str, usize)> {
    let (humanoid, joints) = (skeleton.humanoid(), skeleton.joints());
    if humanoid.missing().is_empty() {
        return HUMANOID_HANDLES.iter().filter_map(|&at| Some((at.name(), humanoid.get(at)?))).collect();
    }
    let is_handle = |&joint: &usize| joint == 0 || skeleton.children(joint).next().is_none();
    (0..joints.len()).filter(is_handle).take(MOST_HANDLES).map(|joint| (joints[joint].name.as_str(), joint)).collect()
}

pub fn inspect(studio: &Studio, id: &str, repair: Repair) -> Result<Packet, Problem> {
    let base = studio.stages().base(&*studio.document(id)?, &Repair { on: true, ..repair })?;
    let report = base.report.as_ref().ok_or_else(|| Problem::unusable("repair gave no report on this document"))?;
    let joint = |&joint: &Landmark| {
        let mut above = joint.ancestors().filter(|&above| above != joint);
        let parent = above.find_map(|above| report.joints.iter().position(|&judged| judged == above));
        json!({ "name": joint.name(), "parent": parent })
    };
    let header = json!({
        "frames": report.frame_count(),
        "frameTime": report.frame_time,
        "joints": report.joints.iter().map(joint).collect::<Value>(),
        "reasons": Cue::ALL.iter().map(|cue| cue.meaning()).collect::<Value>(),
    });
    let view = to_view(base.clip.skeleton());
    let state = |state| JointState::ALL.iter().position(|&known| known == state).unwrap_or_default() as u8;
    let cue = |cue| Cue::ALL.iter().position(|&known| Some(known) == cue).map_or(NO_CUE, |index| index as u8);
    Ok(Packet::new(header)
        .floats("before", report.before.iter().flat_map(|&point| (view * point).to_array()))
        .floats("after", report.after.iter().flat_map(|&point| (view * point).to_array()))
        .floats("confidence", report.verdicts.iter().map(|verdict| verdict.confidence))
        .bytes("states", report.verdicts.iter().map(|verdict| state(verdict.state)))
        .bytes("cues", report.verdicts.iter().map(|verdict| cue(verdict.cue))))
}
