//! Reading files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use posewright_core::{Clip, HumanoidMap, Remedy, Setting, Skeleton};
use posewright_formats::{FormatError, Loaded, Motion, ReadOptions};

use crate::Error;
use crate::track::{is_video, takes_of, track};

/// The largest file of settings, such as a map or keys.
const SETTINGS_BYTES: u64 = 16 << 20;

/// Reads a motion file, in the format that its extension names, or tracks a person in a video.
pub fn load(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded, Error> {
    if is_video(path.as_ref()) {
        return Ok(load_people(path, options, None, &|_| {})?.swap_remove(0));
    }
    let mut loaded = load_with(path.as_ref(), options, posewright_formats::read)?;
    loaded.character = loaded.character.map(|character| character.with_file(path.as_ref()));
    if let Motion::Clip(clip) = loaded.motion {
        loaded.motion = Motion::Clip(clip.with_character(loaded.character.clone())?);
    }
    Ok(loaded)
}

/// As [`load`], for a file in memory. Its `name` gives the format. No file is opened but those that `options` names.
pub fn load_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Loaded, Error> {
    load_with(Path::new(name), options, |name, options| posewright_formats::read_in_memory(name, bytes, options))
}

/// As [`load`], with points solved to a skeleton.
pub(crate) fn load_clip(path: &Path, options: &ReadOptions) -> Result<Clip, Error> {
    match load(path, options)?.motion {
        Motion::Clip(clip) => Ok(clip),
        Motion::Take(take) => Ok(posewright_repair::solve(&take, &Default::default())?.clip),
    }
}

fn load_with(
    path: &Path,
    options: &ReadOptions,
    read: impl FnOnce(&Path, &ReadOptions) -> Result<Loaded, FormatError>,
) -> Result<Loaded, Error> {
    let mut loaded = read(path, options).map_err(|error| Error::from(error).in_file(path))?;
    if let Some(map) = &options.humanoid_map {
        apply_humanoid_map(&mut loaded, map).map_err(|error| error.in_file(path))?;
    }
    if matches!(&loaded.motion, Motion::Clip(clip) if posewright_motion::check::opens_with_a_rest_pose(clip)) {
        loaded.notes.push(posewright_core::Note::warning(
            "the first frame is a rest pose and no part of the motion, so it pops; trim it off",
        ));
    }
    Ok(loaded)
}

/// The text of a file that a user typed, in any encoding that an editor saves.
pub fn read_settings(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SETTINGS_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::unreadable(path, error))?;
    if bytes.len() as u64 > SETTINGS_BYTES {
        let problem = format!("the file is over {} MB, so it holds no settings; check the path", SETTINGS_BYTES >> 20);
        return Err(Error::input(problem).in_file(path));
    }
    // A name that lost letters matches nothing, and is refused where it is used.
    Ok(posewright_formats::decode_text(&bytes).0.into_owned())
}

/// Reads several people of one file: those that `people` names, by id or by number from one, or everyone if it is
/// empty. With none, it is whom `options` choose. `progress` is told the share of a video that is tracked.
pub fn load_people(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    people: Option<&[String]>,
    progress: &dyn Fn(f32),
) -> Result<Vec<Loaded>, Error> {
    let path = path.as_ref();
    if is_video(path) {
        let tracks = track(path, options, &mut |share| {
            progress(share);
            true
        })?;
        return takes_of(&tracks, options, people).map_err(|error| error.in_file(path));
    }
    let Some(people) = people else { return Ok(vec![load(path, options)?]) };
    let everyone;
    let people = if people.is_empty() {
        let first = load(path, options)?;
        if first.people.len() < 2 {
            return Ok(vec![first]);
        }
        everyone = first.people;
        &everyone
    } else {
        people
    };
    let mut found: Vec<Loaded> = Vec::new();
    for person in people {
        let mut options = options.clone();
        options.person = Some(person.clone());
        let loaded = load(path, &options)?;
        if found.iter().all(|other| other.person != loaded.person) {
            found.push(loaded);
        }
    }
    Ok(found)
}

/// The humanoid map of `skeleton`, as a TOML file corrects it.
pub fn load_humanoid_map(path: impl AsRef<Path>, skeleton: &Skeleton) -> Result<HumanoidMap, Error> {
    let text = read_settings(path.as_ref())?;
    posewright_formats::read_humanoid_map(&text, skeleton).map_err(|error| Error::from(error).in_file(path))
}

fn apply_humanoid_map(loaded: &mut Loaded, path: &Path) -> Result<(), Error> {
    let Motion::Clip(clip) = &mut loaded.motion else {
        return Err(Error::usage("a humanoid map is for a skeleton, and points are named by a layout")
            .with(Remedy::Give(Setting::Layout)));
    };
    let map = load_humanoid_map(path, clip.skeleton())?;
    *clip = clip.clone().with_humanoid(&map);
    loaded.character = loaded.character.take().map(|character| character.with_humanoid(&map));
    Ok(())
}
