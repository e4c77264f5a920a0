//! Notes as Python keeps them, and its own words for their remedies.

use posewright::{Note, Remedy, Setting};
use pyo3::prelude::*;

/// A note's text, whether it is a guess, and each remedy's kind, setting and values. Pickles hold these.
pub type NoteParts = (String, bool, Vec<(String, String, Vec<String>)>);

pub fn parts(notes: &[Note]) -> Vec<NoteParts> {
    let remedy = |remedy: &Remedy| {
        let (kind, values) = match remedy {
            Remedy::Choose(_, values) => ("choose", values.clone()),
            Remedy::Check(_) => ("check", Vec::new()),
            Remedy::Raise(_) => ("raise", Vec::new()),
            Remedy::LeaveOut(_) => ("leave out", Vec::new()),
            _ => ("give", Vec::new()),
        };
        (kind.into(), remedy.setting().name().into(), values)
    };
    notes.iter().map(|note| (note.text.clone(), note.is_guess, note.remedies.iter().map(remedy).collect())).collect()
}

pub fn assemble((text, is_guess, remedies): NoteParts) -> Option<Note> {
    let mut note = Note::warning(text);
    note.is_guess = is_guess;
    for (kind, name, values) in remedies {
        let setting = *Setting::ALL.iter().find(|setting| setting.name() == name)?;
        note.remedies.push(match kind.as_str() {
            "choose" => Remedy::Choose(setting, values),
            "check" => Remedy::Check(setting),
            "raise" => Remedy::Raise(setting),
            "leave out" => Remedy::LeaveOut(setting),
            _ => Remedy::Give(setting),
        });
    }
    Some(note)
}

/// Version 1 of the pickles kept a note as its text and, for a guess, its flags.
#[pyfunction]
pub fn note_of_flags(text: String, flags: Option<String>) -> NoteParts {
    let is_named =
        |setting: &&Setting| flags.iter().flat_map(|flags| flags.split(" or ")).any(|flag| flag == setting.flag());
    let remedies =
        Setting::ALL.iter().filter(is_named).map(|setting| ("give".into(), setting.name().into(), Vec::new()));
    let remedies = remedies.collect();
    (text, flags.is_some(), remedies)
}

/// The keyword or the method that stands for `setting`.
fn keyword(setting: Setting) -> &'static str {
    match setting {
        Setting::InputFps => "fps",
        Setting::Fps => "resample()",
        Setting::Map | Setting::ToMap => "humanoid_map",
        Setting::Sources => "folders",
        Setting::OwnForm => "save_in_own_form()",
        other => other.name(),
    }
}

/// As an error names it. A rate that is wrong was given as `fps`, whichever function took it.
pub fn quoted(setting: Setting) -> String {
    format!("`{}`", if setting == Setting::Fps { "fps" } else { keyword(setting) })
}

/// A guess's text and the keywords that override it, or a warning's text with its remedies.
#[pyfunction]
pub fn word_note(parts: NoteParts) -> (String, Vec<&'static str>) {
    match assemble(parts.clone()) {
        Some(note) if note.is_guess => (note.text, note.remedies.iter().map(|one| keyword(one.setting())).collect()),
        Some(note) => (note.worded(&quoted), Vec::new()),
        None => (parts.0, Vec::new()),
    }
}
