//! The report as one page, which needs no script and makes no request.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use posewright_core::{Cue, JointState, Report};

use super::{Track, charts};
use crate::text::escaped;
use crate::{RenderError, colours};

/// The most rows in the table of runs; the longest are kept.
const MOST_RUNS: usize = 500;
/// The curves of this many joints, the most repaired, start unfolded.
const OPEN_CURVES: usize = 4;

/// Writes a self-contained page: a summary, a joint-by-time map, the cues, the runs, and before-and-after curves.
pub fn report_html(report: &Report, title: &str, out: &mut dyn Write) -> Result<(), RenderError> {
    let mut out = BufWriter::new(out);
    head(&mut out, &escaped(title))?;
    summary(&mut out, report)?;
    if report.frame_count() > 0 {
        map(&mut out, report)?;
        cues(&mut out, report)?;
        runs(&mut out, report)?;
        curves(&mut out, report)?;
    }
    writeln!(out, "</main></body></html>")?;
    Ok(out.flush()?)
}

/// A coloured mark and its name.
fn key(name: &str) -> String {
    format!(r#"<span class="key {name}"></span>{name}"#)
}

fn head(out: &mut dyn Write, title: &str) -> io::Result<()> {
    writeln!(out, r#"<!doctype html><html lang="en"><head><meta charset="utf-8">"#)?;
    writeln!(
        out,
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#
    )?;
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(out, "<title>{title} · repair report</title><style>\n{}", include_str!("page.css"))?;
    for &state in JointState::ALL {
        let (name, [red, green, blue]) = (state.name(), colours::of_state(state));
        writeln!(out, ":root {{ --{name}: rgb({red} {green} {blue}); }} .{name} {{ --state: var(--{name}); }}")?;
    }
    writeln!(out, "</style></head><body><main><h1>{title}</h1>")
}

fn summary(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let (frames, joints) = (report.frame_count(), report.joints.len());
    let (seconds, rate) = (frames as f64 * report.frame_time, (100.0 / report.frame_time).round() / 100.0);
    write!(
        out,
        "<p>Posewright repair report · {seconds:.1} s · {frames} frames at {rate} a second · {joints} joints</p>"
    )?;
    write!(out, r#"<div class="shares">"#)?;
    for &state in JointState::ALL {
        let meaning = match state {
            JointState::Trusted => "kept from the sensor, at most smoothed",
            JointState::Undetected => "not seen by the sensor, and filled in",
            _ => "doubtful, so another position took its place",
        };
        let (name, share) = (state.name(), 100.0 * report.share(state));
        write!(out, r#"<div class="share {name}"><b>{share:.1}%</b>{name}<br><small>{meaning}</small></div>"#)?;
    }
    writeln!(out, "</div>")?;
    if !report.notes.is_empty() {
        let notes: String =
            report.notes.iter().map(|note| format!("<li>{}</li>", escaped(&note.to_string()))).collect();
        writeln!(out, "<section><h2>Notes</h2><ul>{notes}</ul></section>")?;
    }
    Ok(())
}

fn map(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let keys: Vec<String> = JointState::ALL.iter().map(|state| key(state.name())).collect();
    write!(out, "<section><h2>Joints over time</h2><p>Point at a stretch to see its cue. {}</p>", keys.join(" "))?;
    charts::map(out, report)?;
    writeln!(out, "</section>")
}

fn cues(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let count = |cue: Cue| report.verdicts.iter().filter(|verdict| verdict.cue == Some(cue)).count();
    let mut counts: Vec<_> = Cue::ALL.iter().map(|&cue| (cue, count(cue))).filter(|&(_, count)| count > 0).collect();
    if counts.is_empty() {
        return Ok(());
    }
    counts.sort_by_key(|&(_, count)| Reverse(count));
    write!(out, "<section><h2>Why joints were doubted</h2><table><tr><th>Cue<th>Meaning<th>Joint frames<th>Of all")?;
    for (cue, count) in counts {
        let share = 100.0 * count as f64 / report.verdicts.len() as f64;
        writeln!(out, "<tr><td>{}<td>{}<td>{count}<td>{share:.1}%", cue.name(), cue.meaning())?;
    }
    writeln!(out, "</table></section>")
}

fn runs(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let mut runs = report.runs();
    write!(out, "<section><h2>Repaired stretches</h2>")?;
    match runs.len() {
        0 => return writeln!(out, "<p>None: every joint was trusted throughout.</p></section>"),
        all if all > MOST_RUNS => {
            write!(out, "<p>The longest {MOST_RUNS} of {all}. A JSON report lists them all.</p>")?
        }
        all => write!(out, "<p>{all} in all. Frames count from 0.</p>")?,
    }
    runs.sort_by_key(|run| Reverse(run.frames.len()));
    runs.truncate(MOST_RUNS);
    runs.sort_by_key(|run| (run.frames.start, run.joint));
    write!(out, r#"<div class="scroll"><table><tr><th>Joint<th>State<th>Frames<th>Seconds<th>Cue"#)?;
    for run in runs {
        let (joint, first, last) = (run.joint, run.frames.start, run.frames.end - 1);
        let [start, end] = [first, last + 1].map(|frame| frame as f64 * report.frame_time);
        let cue = run.cue.map(|cue| format!("{}: {}", cue.name(), cue.meaning())).unwrap_or_default();
        write!(out, r##"<tr><td><a href="#{joint}">{joint}</a><td>{}"##, key(run.state.name()))?;
        writeln!(out, "<td>{first}–{last}<td>{start:.2}–{end:.2}<td>{cue}")?;
    }
    writeln!(out, "</table></div></section>")
}

fn curves(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write!(out, "<section><h2>Before and after</h2><p>The hips in the world; other joints from the repaired hips. ")?;
    write!(out, "Invented stretches are shaded. {} {}</p>", key("before"), key("after"))?;
    let count = |track: Track, state| track.verdicts().filter(|verdict| verdict.state == state).count();
    // Joints that the sensor never saw have no curve to compare with.
    let interest = |track: Track| {
        let trusted = count(track, JointState::Trusted);
        if count(track, JointState::Undetected) == report.frame_count() { 0 } else { report.frame_count() - trusted }
    };
    let mut ranked: Vec<_> = Track::all(report).map(|track| (Reverse(interest(track)), track.column)).collect();
    ranked.sort_unstable();
    ranked.truncate(OPEN_CURVES);
    for track in Track::all(report) {
        let is_open = ranked.iter().any(|&(interest, column)| column == track.column && interest.0 > 0);
        let shares =
            JointState::ALL.iter().map(|&state| (state.name(), count(track, state))).filter(|share| share.1 > 0);
        let percent = |(name, count)| format!("{:.1}% {name}", 100.0 * count as f64 / report.frame_count() as f64);
        let (name, shares) = (track.name(), shares.map(percent).collect::<Vec<_>>().join(", "));
        write!(
            out,
            "<details{}><summary>{name} <small>{shares}</small></summary>",
            if is_open { " open" } else { "" }
        )?;
        write!(out, r#"<div id="{name}">"#)?;
        charts::curves(out, track)?;
        writeln!(out, "</div></details>")?;
    }
    writeln!(out, "</section>")
}
