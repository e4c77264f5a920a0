//! Files from the page. Each is copied into a new folder, with its companions, so that it can refer to nothing else.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use posewright::Error;
use posewright::internal::write_durably;
use posewright::project::Source;
use posewright::step::Read;
use posewright_formats::Format;
use serde::Deserialize;
use serde_json::Value;

use crate::api::{Added, Facts};
use crate::listing::facts;
use crate::packet;
use crate::problem::{Answer, Problem};
use crate::studio::{Studio, file_name, plain_name};
use crate::takes::{add_source, check_read, list};

/// The most bytes in one upload.
pub const LIMIT: usize = 256 << 20;
const MOST_FILES: usize = 256;

/// A file's name and its bytes.
type Dropped<'a> = (&'a str, &'a [u8]);

#[derive(Deserialize)]
struct Header {
    /// Each one's name and size.
    files: Vec<(String, usize)>,
    read: Read,
}

pub fn receive(studio: &Studio, body: &[u8]) -> Answer<Added> {
    let (header, mut rest) = packet::split(body)?;
    let Header { files, read } = serde_json::from_slice(header)
        .map_err(|error| Problem::malformed(format!("the upload's list of files cannot be read: {error}")))?;
    if !(1..=MOST_FILES).contains(&files.len()) {
        return Err(Problem::malformed(format!("send from 1 to {MOST_FILES} files at a time")));
    }
    if files.iter().try_fold(0_usize, |sum, file| sum.checked_add(file.1)) != Some(rest.len()) {
        return Err(Problem::malformed("the upload is not as long as its list says; send it again"));
    }
    check_read(studio, &read)?;
    let files: Vec<Dropped> =
        files.iter().map(|(name, size)| (plain_name(name), rest.split_off(..*size).unwrap_or_default())).collect();
    let (companions, mains): (Vec<Dropped>, Vec<Dropped>) = files.iter().partition(|file| is_companion(file.0, &files));

    let (mut added, mut sources) = (Added::default(), Vec::new());
    for main in mains {
        match copy_in(studio, main, &companions, &read) {
            Err(error) => added.problems.push((&error).into()),
            Ok(source) => sources.push(source),
        }
    }
    if !sources.is_empty() {
        studio.store.change(|work| {
            let is_first = work.project.clips.iter().all(|chain| work.extras.closed.contains(&chain.name));
            for (source, facts) in sources {
                let name = add_source(studio, work, source);
                list(studio, work, &name, &facts, &mut added);
            }
            let waiting = if is_first { &work.extras.characters } else { &added.characters }.clone();
            studio.dress(work, &added.clips, &waiting);
            Ok(())
        })?;
    }
    Ok(added)
}

/// Whether the file is there for another's sake: an AMC's skeleton, or a glTF's buffer or texture.
fn is_companion(name: &str, files: &[Dropped]) -> bool {
    let has = |wanted| files.iter().any(|file| Format::of_path(Path::new(file.0)) == Some(wanted));
    match Format::of_path(Path::new(name)) {
        Some(Format::Asf) => has(Format::Amc),
        Some(_) => false,
        None => has(Format::Gltf) || has(Format::Glb),
    }
}

/// Stores a file with those of `companions` that it needs, and reads it. One that cannot be read is not kept.
pub fn copy_in(
    studio: &Studio,
    main: Dropped,
    companions: &[Dropped],
    read: &Read,
) -> Result<(Source, Arc<Facts>), Error> {
    let (name, home) = (file_name(main.0), studio.files_folder());
    let format = Format::of_path(name.as_ref());
    if posewright_vision::has_video_name(name.as_ref()) {
        return Err(Error::input("a video is opened under Capture").in_file(main.0));
    }
    if format.is_none() {
        // For its refusal, which lists the formats. On the disk, a video under another name would be tracked.
        posewright::internal::load_bytes(main.0, main.1, &Default::default())?;
    }
    let unwritable = |error| Error::output(format!("cannot be written: {error}; keep the project in another folder"));
    let folder = new_folder(&home, &name).map_err(|error| unwritable(error).in_file(&home))?;
    let write = |place: &Path, bytes: &[u8]| {
        let path = folder.join(place);
        fs::create_dir_all(path.parent().unwrap_or(&folder)).map_err(unwritable)?;
        write_durably(&path, |out| out.write_all(bytes))
    };
    let store = || {
        write(name.as_ref(), main.1)?;
        let references = if companions.is_empty() { Vec::new() } else { references(main.1) };
        for &(companion, bytes) in companions {
            if (format, Format::of_path(companion.as_ref())) == (Some(Format::Amc), Some(Format::Asf)) {
                write(file_name(companion).as_ref(), bytes)?;
            }
            let mut places = references.iter().filter(|place| place.file_name() == Some(companion.as_ref()));
            places.try_for_each(|place| write(place, bytes))?;
        }
        let source = Source { name: main.0.into(), file: studio.relative(&folder.join(&name)), read: read.clone() };
        facts(studio, &source).map(|facts| (source, facts))
    };
    store().inspect_err(|_| drop(fs::remove_dir_all(&folder)))
}

/// The places below its own folder in which a glTF or a GLB looks for its buffers and textures.
fn references(bytes: &[u8]) -> Vec<PathBuf> {
    const GLB_HEADER: usize = 20;
    let text = if bytes.starts_with(b"glTF") { bytes.get(GLB_HEADER..).unwrap_or_default() } else { bytes };
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let json = Value::deserialize(&mut serde_json::Deserializer::from_slice(text)).unwrap_or_default();
    let items = ["buffers", "images"].into_iter().filter_map(|kind| json[kind].as_array()).flatten();
    let uris = items.filter_map(|item| item["uri"].as_str()).filter(|uri| !uri.starts_with("data:"));
    // Some exporters do not escape a `%` in a name.
    let places = uris.flat_map(|uri| [percent_decode_str(uri).decode_utf8_lossy(), uri.into()]);
    let is_below =
        |place: &PathBuf| place.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    places.map(|place| PathBuf::from(place.replace('\\', "/"))).filter(is_below).collect()
}

/// Makes the first of `walk`, `walk-2` and so on that does not exist, for a file such as `walk.bvh`.
pub fn new_folder(home: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(home)?;
    let stem = name.split('.').map(str::trim).find(|part| !part.is_empty()).unwrap_or("file");
    let (mut folder, mut number) = (home.join(stem), 1);
    loop {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| folder),
        }
        folder = home.join(format!("{stem}-{number}"));
    }
}
