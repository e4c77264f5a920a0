//! Recordings, which are on the disk and in the project before the page hears of them.

use std::fs;
use std::path::{Path, PathBuf};

use posewright::Error;
use posewright::internal::write_durably;
use posewright::project::Source;
use posewright::step::{Read, Step, Trim};
use posewright_formats::Format;
use posewright_stream::save_recording;

use crate::problem::Answer;
use crate::store::{Recorded, Work};
use crate::studio::{Studio, digest, plain_name};
use crate::takes::{add_clip, add_source, steps_of, wear};

/// In bytes, which leaves room for a number and an extension.
const LONGEST_STEM: usize = 120;

/// What was made of a spool: points as CSV, or a puppet's GLB.
pub struct Performance<'a> {
    pub token: &'a str,
    pub name: &'a str,
    pub format: Format,
    pub bytes: Vec<u8>,
    pub character: Option<&'a str>,
    pub ending: Ending,
}

pub enum Ending {
    /// With the part to keep, if that is not all.
    Finished(Option<Trim>),
    /// The page may yet send the rest. It has the length of the spool.
    Interrupted(u64),
}

/// Makes a take of `performance`, or extends the one that was made when it was interrupted.
pub fn keep(studio: &Studio, performance: Performance) -> Answer<()> {
    studio.store.change(|work| {
        let earlier = work.extras.recordings.get(performance.token).cloned();
        let extended = earlier.map(|earlier| extend(studio, work, earlier, &performance)).transpose()?;
        let clip = extended.flatten().map_or_else(|| add(studio, work, &performance), Ok)?;
        let unfinished = match performance.ending {
            Ending::Interrupted(length) => Some((length, digest(&performance.bytes))),
            Ending::Finished(trim) => {
                let is_trimmed = |steps: &&mut Vec<Step>| steps.iter().any(|step| matches!(step, Step::Trim(_)));
                if let Some((trim, steps)) = trim.zip(steps_of(&mut work.project, &clip).filter(|s| !is_trimmed(s))) {
                    steps.insert(usize::from(matches!(steps.first(), Some(Step::Repair(_)))), Step::Trim(trim));
                }
                work.extras.closed.remove(&clip);
                None
            }
        };
        work.extras.recordings.insert(performance.token.into(), Recorded { clip, unfinished });
        Ok(())
    })
}

fn add(studio: &Studio, work: &mut Work, performance: &Performance) -> Result<String, Error> {
    let (file, is_points) = (save(studio, performance)?, matches!(performance.format, Format::Csv | Format::Json));
    let source = add_source(studio, work, Source { name: file.display().to_string(), file, read: Read::default() });
    let clip = add_clip(studio, work, &source, is_points);
    let character = performance.character.filter(|name| work.names().contains(Path::new(name)));
    if let Some((character, steps)) = character.zip(steps_of(&mut work.project, &clip)) {
        wear(steps, character);
    }
    Ok(clip)
}

/// Gives the clip's name, unless the user has taken it out of the project.
fn extend(
    studio: &Studio,
    work: &mut Work,
    earlier: Recorded,
    performance: &Performance,
) -> Result<Option<String>, Error> {
    let from = work.project.chain(earlier.clip.as_ref()).map(|chain| chain.from.clone());
    let Some(source) = work.project.sources.iter_mut().find(|source| from.as_deref() == Some(source.name.as_ref()))
    else {
        return Ok(None);
    };
    let path = studio.store.folder().join(&source.file);
    // Only the start of this very performance, as it was written here, gives way to the whole.
    if earlier.unfinished.is_some_and(|(_, made)| fs::read(&path).is_ok_and(|bytes| digest(&bytes) == made)) {
        write_durably(&path, |out| out.write_all(&performance.bytes))?;
    } else {
        source.file = save(studio, performance)?;
    }
    Ok(Some(earlier.clip))
}

/// Replaces no file. A recordings folder that cannot be written must not cost the performance.
fn save(studio: &Studio, Performance { name, format, bytes, .. }: &Performance) -> Result<PathBuf, Error> {
    let stem = plain_name(name).replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
    let stem = stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_matches('-');
    let name = format!("{}.{}", if stem.is_empty() { "recording" } else { stem }, format.extension());
    let save_in = |folder: &Path| fs::create_dir_all(folder).and_then(|()| save_recording(&folder.join(&name), bytes));
    let path = save_in(studio.recordings_folder()).or_else(|_| save_in(&studio.files_folder()));
    path.map(|path| studio.relative(&path)).map_err(|error| Error::output(format!("{name} cannot be written: {error}")))
}
