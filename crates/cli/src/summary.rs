//! What is said of each result.

use std::cell::RefCell;
use std::path::Path;

use posewright::project::{Content, Output, Watcher, Written};
use posewright::step::{Blended, Made, Outcome};
use posewright::{BlendGoal, FaultKind, Quantity, Report};
use posewright_core::{FileSpace, JointState};
use posewright_edit::{BlendOutcome, KeyKind, KeyResidual, Scaled, Warped};
use serde_json::{Value, json};

use crate::terminal::{Progress, Terminal};

/// `check` lists any more unusable stretches than this.
const MOST_STRETCHES: usize = 5;

/// Tells the user of a run's work as it is done.
pub struct Narrator<'a> {
    terminal: &'a Terminal,
    json: bool,
    bar: RefCell<Option<Progress>>,
}

impl<'a> Narrator<'a> {
    pub fn new(terminal: &'a Terminal, json: bool) -> Self {
        Self { terminal, json, bar: RefCell::default() }
    }
}

impl Watcher for Narrator<'_> {
    fn progress(&self, doing: &'static str, share: f32) {
        self.bar.borrow_mut().get_or_insert_with(|| self.terminal.bar(doing)).set(share);
    }

    fn made(&self, outcome: &Outcome) {
        self.bar.take();
        self.terminal.notes(outcome.origin.file.as_deref().unwrap_or(Path::new("")), &outcome.notes);
    }

    fn wrote(&self, output: &Output, outcome: &Outcome, written: &Written) {
        self.bar.take();
        let Some((file, beside)) = written.files.split_first() else { return };
        beside.iter().for_each(|states| self.terminal.remark(format_args!("{}: each joint's state", states.display())));
        if matches!(output.what, Content::Result | Content::OwnForm) {
            self.describe(outcome, file);
        } else if let Some(take) = outcome.take().filter(|_| output.what == Content::Tracks) {
            let frames = take.frame_count();
            let seen = (0..frames).filter(|&frame| take.positions(frame).iter().any(|point| point.is_finite())).count();
            self.terminal.remark(format_args!("{}: the person is in {seen} of {frames} frames", file.display()));
        }
        self.terminal.notes(file, &written.notes);
    }
}

impl Narrator<'_> {
    fn describe(&self, outcome: &Outcome, file: &Path) {
        let (terminal, file) = (self.terminal, file.display());
        if let Some(repaired) = outcome.repair.as_ref().filter(|_| outcome.is_repaired()) {
            let findings = match (&outcome.made, outcome.clip()) {
                (Made::Repaired(_), _) | (_, Err(_)) => repaired.findings().clone(),
                (_, Ok(clip)) => posewright::check(clip),
            };
            for view in &repaired.report.views {
                let (name, at, mirrored) = (
                    view.name(),
                    view.viewpoint.camera.translation,
                    if view.is_mirrored() { ", mirrored" } else { "" },
                );
                terminal.remark(format_args!(
                    "{name}: starts at {:.3} s, stands at {:.2}, {:.2}, {:.2} m, sees {:.0} degrees{mirrored}; used for {:.0}% of the take, {:.1} pixels off",
                    view.offset, at.x, at.y, at.z, view.fov(), 100.0 * view.share, view.error,
                ));
            }
            terminal.remark(format_args!("{file}: {}; {findings}", shares(&repaired.report)));
            for fault in findings.faults.iter().filter(|fault| fault.kind == FaultKind::Unusable).take(MOST_STRETCHES) {
                let [start, end] = fault.seconds;
                terminal.remark(format_args!("unusable from {start:.1} to {end:.1} s, where calm motion stands in"));
            }
            terminal.keep_findings(findings);
        }
        match &outcome.made {
            Made::Scaled(scaled) => terminal.remark(scaling(scaled)),
            Made::Warped(warped) => self.describe_warp(warped),
            Made::Blended(blended) => self.describe_blend(blended),
            Made::Joined(joined) => terminal.remark(format_args!(
                "the fade starts at {:.2} s, between poses {:.1} cm apart (--leave {:.3} --enter {:.3} --fade {:.3})",
                joined.start,
                joined.distance * 100.0,
                joined.leave,
                joined.enter,
                joined.fade,
            )),
            Made::Shot(shot) => {
                for (number, posewright_edit::Join { leave, enter, start, fade, is_bridge, .. }) in (1..).zip(&shot.joins) {
                    let kind = if *is_bridge { "a bridge" } else { "a fade" };
                    terminal.remark(format_args!("{kind} at {start:.2} s (--join {number}:leave={leave:.3},enter={enter:.3},fade={fade:.3})"));
                }
            }
            Made::Set(set) => {
                for (name, clip) in &set.clips {
                    terminal.remark(format_args!("{name}: {:.2} s{}", clip.duration(), if clip.is_loop() { ", a loop" } else { "" }));
                }
            }
            Made::Looped(cycle) => terminal.remark(format_args!(
                "the cycle starts at {:.2} s, lasts {:.2} s, travels {:.2} m and turns {:.0} degrees; its ends were {:.1} cm apart",
                cycle.start,
                cycle.period,
                cycle.travel.length(),
                cycle.turn.to_degrees(),
                cycle.distance * 100.0,
            )),
            Made::Spectrum(spectrum) => {
                let period = spectrum.dominant_period.map(|seconds| format!("; dominant period {seconds:.3} s"));
                terminal.remark(format_args!("{file}: {} curves move{}", spectrum.curves.len(), period.unwrap_or_default()));
            }
            _ => {}
        }
        for other in if let Made::Looped(cycle) = &outcome.made { &cycle.candidates[..] } else { &[] } {
            let (length, start, period, apart) = (other.length, other.start, other.period, other.distance * 100.0);
            terminal.remark(format_args!(
                "--length {length} gives {period:.2} s from {start:.2} s, with ends {apart:.1} cm apart"
            ));
        }
    }

    fn describe_warp(&self, warped: &Warped) {
        if self.json {
            let report = json!({ "version": 1, "keys": warped.residuals, "foot_slip": warped.foot_slip });
            self.terminal.answer(format_args!("{report:#}"));
        } else {
            warped.residuals.iter().for_each(|left| self.terminal.remark(residual(left)));
        }
    }

    fn describe_blend(&self, Blended { clip, registration, weights, goals, files, .. }: &Blended) {
        let (spans, distances, mut clips) = (registration.spans(), registration.distances(), Vec::new());
        for (index, (file, span)) in files.iter().zip(spans).enumerate() {
            let file = file.as_deref().map(Path::to_string_lossy).unwrap_or_default();
            let weight = weights.as_ref().map(|weights| weights[index] / weights.iter().sum::<f32>());
            let share = weight.map(|weight| format!("weight {weight:.3}, ")).unwrap_or_default();
            let (start, end, distance) = (span.start, span.end, distances[index]);
            self.terminal.remark(format_args!("{file}: {share}matched from {start:.2} to {end:.2} s"));
            clips.push(json!({"clip": file, "weight": weight, "start": start, "end": end, "distance": distance}));
        }
        let (lines, goals): (Vec<_>, Vec<_>) = goals.iter().filter_map(|met| goal(met, clip.file_space())).unzip();
        if self.json {
            self.terminal
                .answer(format_args!("{:#}", json!({"duration": clip.duration(), "clips": clips, "goals": goals})));
        } else {
            lines.iter().for_each(|line| self.terminal.answer(line));
        }
    }
}

fn shares(report: &Report) -> String {
    let shares = JointState::ALL.iter().map(|&state| format!("{:.1}% {}", 100.0 * report.share(state), state.name()));
    format!("{} frames; joints {}", report.frame_count(), shares.collect::<Vec<_>>().join(", "))
}

fn scaling(scaled: &Scaled) -> String {
    let height = scaled.height.map(|height| format!("{height:.2} m tall, ")).unwrap_or_default();
    let flights = match scaled.flights.len() {
        0 => String::new(),
        1 => ", 1 flight on a parabola".into(),
        count => format!(", {count} flights on parabolas"),
    };
    let (travel, seconds) = (scaled.laws.factor(Quantity::Length), scaled.clip.duration());
    format!("{height}travel times {travel:.3}, lasting {seconds:.2} s{flights}")
}

fn residual(residual: &KeyResidual) -> String {
    let verdict = match (residual.met, residual.out_of_reach) {
        (true, _) => "met",
        (false, true) => "out of reach",
        (false, false) => "missed",
    };
    let (millimetres, degrees) = (residual.distance * 1e3, residual.angle.to_degrees());
    let left = match residual.entry.kind {
        KeyKind::Retime => String::new(),
        KeyKind::Reach => format!(", {millimetres:.1} mm off"),
        _ => format!(", {millimetres:.1} mm and {degrees:.1} degrees off"),
    };
    format!("{:<14} at {:.2} s: {verdict}{left}", residual.entry, residual.time)
}

/// An outcome as a line of text and as JSON, in the units in which its goal was typed.
fn goal(outcome: &BlendOutcome, space: FileSpace) -> Option<(String, Value)> {
    let (miss, met) = (outcome.miss, outcome.met);
    Some(match outcome.achieved {
        BlendGoal::Reach { ref joint, position, time } => {
            let ([x, y, z], time) = (space.export_point(position).to_array(), time.unwrap_or_default());
            (
                format!("{joint} is at {x:.3},{y:.3},{z:.3} at {time:.2} s, {:.1} cm from its goal", miss * 100.0),
                json!({"goal": "reach", "joint": joint, "achieved": [x, y, z], "time": time, "miss": miss, "met": met}),
            )
        }
        BlendGoal::Speed(speed) => (
            format!("the speed is {speed:.3} m/s, {miss:.3} from its goal"),
            json!({"goal": "speed", "achieved": speed, "miss": miss, "met": met}),
        ),
        BlendGoal::Turn(turn) => {
            let [turn, miss] = [turn, miss].map(f32::to_degrees);
            (
                format!("the turn is {turn:.1} degrees, {miss:.1} from its goal"),
                json!({"goal": "turn", "achieved": turn, "miss": miss, "met": met}),
            )
        }
        _ => return None,
    })
}
