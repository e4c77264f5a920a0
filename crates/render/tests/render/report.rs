use posewright_core::{Cue, Landmark, Note, Report, Vec3, Verdict};
use posewright_render::{report_html, report_json};
use posewright_sample::Action;
use serde_json::{Value, json};

use crate::faulty_report;

fn page(report: &Report, title: &str) -> String {
    let mut bytes = Vec::new();
    report_html(report, title, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn the_json_holds_the_runs_and_every_sample() {
    let mut bytes = Vec::new();
    report_json(&faulty_report(&Action::Wave.clip(3.0, 10.0)), "a \"take\"", &mut bytes).unwrap();
    let report: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!((&report["version"], &report["title"]), (&json!(1), &json!("a \"take\"")));
    let run = json!({"joint": "LeftHand", "state": "replaced", "cue": "collision",
        "first_frame": 10, "last_frame": 19, "start": 1.0, "end": 2.0});
    assert_eq!(report["runs"][0], run);
    let foot = &report["joints"][Landmark::RightFoot.index()];
    assert_eq!((&foot["state"][15], &foot["cue"][15]), (&json!("undetected"), &json!("missing")));
    assert!(foot["before"][15].is_null() && foot["after"][15].is_array() && foot["cue"][14].is_null());
    assert_eq!(foot["confidence"].as_array().unwrap().len(), 31);
}

#[test]
fn the_page_names_each_cue_and_keeps_text_as_text() {
    let mut report = faulty_report(&Action::Wave.clip(3.0, 10.0));
    report.notes.push(Note::warning("<img src=x>"));
    let page = page(&report, "<script>&");
    assert!(page.contains("&#60;script&#62;&#38;") && page.contains("&#60;img src=x&#62;"));
    assert!(page.contains("LeftHand, 1.00–2.00 s: replaced, as it was inside another part of the body"));
    assert!(page.contains("<td>15–24<td>1.50–2.50<td>missing"));
    for unwanted in ["<script", "<img", "://", "NaN"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn a_flickering_hour_makes_a_bounded_page() {
    let mut report = Report::new(Landmark::BODY[..3].to_vec(), 1.0 / 30.0);
    assert!(page(&report, "").contains("0 frames"));
    for sample in 0..3 * 108_000_usize {
        let cue = Cue::ALL[sample / 700 % Cue::ALL.len()];
        report.verdicts.push(if sample % 7 < 3 { Verdict::replaced(0.0, cue) } else { Verdict::trusted(1.0) });
        report.after.push(Vec3::splat((sample as f32).sin()));
    }
    report.before = report.after.clone();
    let page = page(&report, "");
    assert!(page.len() < 500_000, "{} bytes for three joints", page.len());
    assert!(page.contains("The longest 500 of") && page.contains("60 min"));
}
