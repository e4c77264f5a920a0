//! Makes a dropped video a source of the project, and tracks it as the command line does.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use posewright::Error;
use posewright::project::{Project, Source, Watcher};
use posewright::step::{Model, Read};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::listing::document;
use crate::studio::{Studio, file_name, plain_name};
use crate::takes::{add_clip, add_source, steps_of, wear};
use crate::upload::new_folder;

/// What the page asks for, once it has sent the video.
#[derive(Deserialize)]
pub(super) struct Request {
    name: String,
    model: Option<Model>,
    /// What the project calls the character that the take is to go on.
    character: Option<String>,
}

/// Tells the page of the progress, until it has gone.
struct Listener<'a> {
    is_heard: &'a dyn Fn(f32) -> bool,
    has_gone: Cell<bool>,
}

impl Watcher for Listener<'_> {
    fn progress(&self, _: &'static str, share: f32) {
        self.has_gone.set(!(self.is_heard)(share));
    }

    fn is_stopped(&self) -> bool {
        self.has_gone.get()
    }
}

/// Moves `video` among the project's files, unless it gives no take, and gives the last message for the page.
pub(super) fn add(
    studio: &Studio,
    video: &Path,
    request: Request,
    is_heard: &dyn Fn(f32) -> bool,
) -> Result<Value, Error> {
    let unwritable = |error| Error::output(format!("The video cannot be stored with the project: {error}."));
    let name = file_name(plain_name(&request.name));
    let folder = new_folder(&studio.files_folder(), &name).map_err(unwritable)?;
    let (file, mut read) = (folder.join(&name), Read::default());
    read.model = request.model;
    let source = Source { name: "video".into(), file: studio.relative(&file), read };
    let track = || {
        fs::rename(video, &file).or_else(|_| fs::copy(video, &file).map(drop)).map_err(unwritable)?;
        let project = Project { sources: vec![source.clone()], ..Project::default() };
        let people =
            studio.watched_run(&project, &Listener { is_heard, has_gone: Cell::new(false) }).people("video".as_ref());
        // The page says which video it was.
        people.map_err(|error| Error::input(error.cause()))
    };
    track().inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
    let clip = studio.store.change(|work| {
        let source = add_source(studio, work, Source { name: plain_name(&request.name).into(), ..source });
        let clip = add_clip(studio, work, &source, true);
        let character = request.character.filter(|name| work.names().contains(Path::new(name)));
        if let Some((character, steps)) = character.zip(steps_of(&mut work.project, &clip)) {
            wear(steps, &character);
        }
        Ok(clip)
    })?;
    let work = studio.store.work();
    let chain =
        work.project.chain(clip.as_ref()).ok_or_else(|| Error::input("The take has been taken out of the project."))?;
    Ok(json!({ "type": "tracked", "document": document(studio, &work, chain) }))
}
