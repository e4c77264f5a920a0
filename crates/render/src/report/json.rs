//! The report as JSON.

use std::io::{self, BufWriter, Write};

use glam::Vec3;
use posewright_core::{Cue, Fault, Findings, JointState, Note, Report, Run, Setting};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::column::JointColumn;
use crate::RenderError;

/// Raised when a field changes its meaning or goes away.
const VERSION: u32 = 1;

/// An array that is made as it is written, so that a long take is never held twice.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct ReportJson<'a, R, J> {
    version: u32,
    title: &'a str,
    frame_time: f64,
    frame_count: usize,
    shares: Map<String, Value>,
    cues: Map<String, Value>,
    notes: Vec<Value>,
    check: Value,
    views: Vec<Value>,
    runs: R,
    joints: J,
}

#[derive(Serialize)]
struct JointJson {
    name: &'static str,
    state: Vec<&'static str>,
    confidence: Vec<f64>,
    cue: Vec<Option<&'static str>>,
    before: Vec<Option<[f64; 3]>>,
    after: Vec<Option<[f64; 3]>>,
}

/// Five decimals: a hundredth of a millimetre, or of a millisecond.
fn rounded(value: impl Into<f64>) -> f64 {
    (value.into() * 1e5).round() / 1e5
}

fn note(note: &Note) -> Value {
    if !note.is_guess {
        return json!({ "text": note.worded(&Setting::flag), "flag": null });
    }
    let flags: Vec<String> = note.remedies.iter().map(|remedy| remedy.setting().flag()).collect();
    json!({ "text": note.text, "flag": flags.join(" or ") })
}

fn view(view: &posewright_core::ViewFit) -> Value {
    let camera = view.viewpoint.camera;
    json!({
        "name": view.name(),
        "offset": rounded(view.offset),
        "by_sound": view.is_heard,
        "mirrored": view.is_mirrored(),
        "position": camera.translation.to_array().map(rounded),
        "rotation": camera.rotation.to_array().map(rounded),
        "fov": rounded(view.fov()),
        "size": view.size,
        "error": rounded(view.error),
        "share": rounded(view.share),
    })
}

/// A clip's verdict and faults, whose fields docs/reference/repair.md lists.
pub fn findings_json(findings: &Findings) -> Value {
    let fault = |Fault { kind, joint, seconds, severity, text, .. }: &Fault| {
        let [start, end] = seconds.map(rounded);
        json!({ "kind": kind.name(), "joint": joint, "start": start, "end": end, "severity": rounded(*severity), "text": text })
    };
    let faults: Vec<Value> = findings.faults.iter().map(fault).collect();
    json!({ "verdict": findings.verdict(), "score": rounded(findings.score()), "seconds": rounded(findings.seconds), "faults": faults })
}

/// Writes the whole report as one JSON object, whose fields docs/reference/repair.md lists.
pub fn report_json(report: &Report, title: &str, out: &mut dyn Write) -> Result<(), RenderError> {
    let run = |run: &Run| {
        json!({
            "joint": run.joint.name(),
            "state": run.state.name(),
            "cue": run.cue.map(Cue::name),
            "first_frame": run.frames.start,
            "last_frame": run.frames.end - 1,
            "start": rounded(run.frames.start as f64 * report.frame_time),
            "end": rounded(run.frames.end as f64 * report.frame_time),
        })
    };
    let joint = |column: JointColumn| {
        let positions = |all: &[Vec3]| {
            let points = (0..report.frame_count()).map(|frame| column.position(all, frame));
            points.map(|point| point.is_finite().then(|| point.to_array().map(rounded))).collect()
        };
        JointJson {
            name: column.name(),
            state: column.verdicts().map(|verdict| verdict.state.name()).collect(),
            confidence: column.verdicts().map(|verdict| rounded(verdict.confidence)).collect(),
            cue: column.verdicts().map(|verdict| verdict.cue.map(Cue::name)).collect(),
            before: positions(&report.before),
            after: positions(&report.after),
        }
    };
    let runs = report.runs();
    let document = ReportJson {
        version: VERSION,
        title,
        frame_time: report.frame_time,
        frame_count: report.frame_count(),
        shares: JointState::ALL
            .iter()
            .map(|&state| (state.name().into(), rounded(report.share(state)).into()))
            .collect(),
        cues: Cue::ALL.iter().map(|cue| (cue.name().into(), cue.meaning().into())).collect(),
        notes: report.notes.iter().map(note).collect(),
        check: report.findings.get().map_or(Value::Null, findings_json),
        views: report.views.iter().map(view).collect(),
        runs: Streamed(|| runs.iter().map(run)),
        joints: Streamed(|| JointColumn::all(report).map(joint)),
    };
    let mut out = BufWriter::new(out);
    serde_json::to_writer(&mut out, &document).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
