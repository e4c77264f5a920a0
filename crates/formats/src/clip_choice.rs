//! Which clip to read from a file that can hold several.

use posewright_core::{Note, Remedy, Setting, suggest};

use crate::{FormatError, FormatErrorKind, ReadOptions, Result};

/// The index of the clip that `options` asks for, or else the `usual` one. A file with no clips gives none.
///
/// A name comes before a number, which counts from one. Letter case and a prefix such as `Armature|` may be left out.
pub(crate) fn choose(
    usual: usize,
    names: &[String],
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<usize>> {
    let Some(wanted) = options.clip.as_deref() else {
        match names {
            [] => notes.push(Note::warning("the file has no animation, so its rest pose is read as one frame")),
            [_] => {}
            _ => {
                notes.push(Note::guess(format!("of {} clips, `{}` is read", names.len(), names[usual]), Setting::Clip))
            }
        }
        return Ok((!names.is_empty()).then_some(usual));
    };
    let exact = names.iter().position(|name| name == wanted);
    let numbered = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names.len());
    let loose = || {
        let fits = |name: &str| name.to_lowercase() == wanted.to_lowercase();
        let mut found =
            (0..names.len()).filter(|&clip| fits(&names[clip]) || names[clip].rsplit('|').take(1).any(fits));
        found.next().filter(|_| found.next().is_none())
    };
    exact.or_else(numbered).or_else(loose).map(Some).ok_or_else(|| unknown(wanted, names))
}

fn unknown(wanted: &str, names: &[String]) -> FormatError {
    if names.is_empty() {
        let cause = format!("there is no clip `{wanted}`, as the file has no animation");
        return FormatError::setting(cause, Remedy::LeaveOut(Setting::Clip));
    }
    let listed: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    let cause = format!("there is no clip `{wanted}` among {}", listed.join(", "));
    match suggest::nearest(wanted, names.iter().map(String::as_str)) {
        Some(nearest) => FormatError::new(FormatErrorKind::Options, cause, format!("did you mean `{nearest}`?")),
        None => {
            FormatError::setting(format!("{cause}, or the numbers 1 to {}", names.len()), Remedy::Check(Setting::Clip))
        }
    }
}
