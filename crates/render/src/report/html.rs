//! The report as one page, which needs no script and makes no request.

use std::cmp::Reverse;
use std::io::{BufWriter, Write};
use std::ops::Range;

use askama::Template;
use posewright_core::{Cue, JointState, Report, Run, Setting};

use super::charts::{self, Lane, StateBand};
use super::column::JointColumn;
use super::plan::{self, FloorPlan};
use crate::{PageHead, RenderError, colours};

/// The most rows in the table of runs; the longest are kept.
const MOST_RUNS: usize = 500;
/// The curves of this many joints, the most repaired, start unfolded.
const OPEN_CURVES: usize = 4;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    head: PageHead<'a>,
    report: &'a Report,
    ticks: Vec<(f64, String)>,
    joints: Vec<JointCharts>,
    /// With the number of joint frames, the commonest first.
    cues: Vec<(Cue, usize)>,
    runs: Vec<Run>,
    run_count: usize,
    plan: FloorPlan,
}

struct JointCharts {
    name: &'static str,
    shares: Vec<String>,
    is_open: bool,
    stretches: Vec<StateBand>,
    lanes: [Lane; 3],
}

/// Writes a self-contained page: a summary, a joint-by-time map, the cues, the runs, and before-and-after curves.
pub fn report_html(report: &Report, title: &str, out: &mut dyn Write) -> Result<(), RenderError> {
    let count = |cue: Cue| report.verdicts.iter().filter(|verdict| verdict.cue == Some(cue)).count();
    let mut cues: Vec<_> = Cue::ALL.iter().map(|&cue| (cue, count(cue))).filter(|&(_, count)| count > 0).collect();
    cues.sort_by_key(|&(_, count)| Reverse(count));

    let mut runs = report.runs();
    let run_count = runs.len();
    runs.sort_by_key(|run| Reverse(run.frames.len()));
    runs.truncate(MOST_RUNS);
    runs.sort_unstable_by_key(|run| (run.frames.start, run.joint));

    let (head, mut out) = (PageHead { title, kind: "repair report" }, BufWriter::new(out));
    let (ticks, joints, plan) = (charts::ticks(report), joints(report), FloorPlan::of(report));
    ReportPage { head, report, ticks, joints, cues, runs, run_count, plan }.write_into(&mut out)?;
    Ok(out.flush()?)
}

fn joints(report: &Report) -> Vec<JointCharts> {
    let frames = report.frame_count();
    let count = |joint: JointColumn, state| joint.verdicts().filter(|verdict| verdict.state == state).count();
    // Joints that the sensor never saw have no curve to compare with.
    let mut repaired: Vec<(usize, usize)> = JointColumn::all(report)
        .filter(|&joint| count(joint, JointState::Undetected) < frames)
        .map(|joint| (count(joint, JointState::Trusted), joint.index))
        .filter(|&(trusted, _)| trusted < frames)
        .collect();
    repaired.sort_unstable();
    repaired.truncate(OPEN_CURVES);
    let charts = |joint: JointColumn| {
        let counts = JointState::ALL.iter().map(|&state| (state.name(), count(joint, state))).filter(|one| one.1 > 0);
        JointCharts {
            name: joint.name(),
            shares: counts.map(|(state, count)| format!("{} {state}", percent(count, frames))).collect(),
            is_open: repaired.iter().any(|&(_, index)| index == joint.index),
            stretches: charts::stretches(joint),
            lanes: charts::lanes(joint),
        }
    };
    JointColumn::all(report).map(charts).collect()
}

fn percent(count: usize, of: usize) -> String {
    format!("{:.1}%", 100.0 * count as f64 / of as f64)
}

impl ReportPage<'_> {
    fn seconds(&self, frames: usize) -> String {
        format!("{:.2}", frames as f64 * self.report.frame_time)
    }

    fn span(&self, frames: &Range<usize>) -> String {
        format!("{}–{}", self.seconds(frames.start), self.seconds(frames.end))
    }
}
