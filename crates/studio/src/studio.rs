//! The studio's state, which every route shares.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use posewright::{Character, Error, Loaded, Motion, Note, ReadOptions};
use serde_json::{Value, json};

use crate::document::{Avatar, Document, Origin, Place, Source, plain_name};
use crate::figure::Skins;
use crate::recipe::Recipe;
use crate::stages::Stages;
use crate::{Problem, export, upload};

/// The most bytes of uploaded files that are held at once.
const MOST_HELD: usize = 1 << 30;
const EXAMPLE_NAME: &str = "jumping-jacks.csv";

/// Documents, characters and cached work. A clone shares them.
#[derive(Clone)]
pub struct Studio(Arc<Shared>);

struct Shared {
    shelf: Mutex<Shelf>,
    stages: Stages,
    skins: Skins,
    recordings: PathBuf,
}

#[derive(Default)]
struct Shelf {
    documents: Vec<(Arc<Document>, Recipe)>,
    avatars: Vec<Arc<Avatar>>,
    current: Option<String>,
    /// Ids are never used twice, so cached work needs no clearing.
    last_id: u64,
}

/// What a file gave, as the page is told it.
pub(crate) struct Added {
    pub document: Option<Value>,
    pub character: Option<Value>,
}

impl Studio {
    /// An empty studio. The folder for `recordings` is made when the first one comes.
    pub fn new(recordings: impl AsRef<Path>) -> Self {
        let recordings = absolute(recordings.as_ref());
        Self(Arc::new(Shared {
            shelf: Mutex::default(),
            stages: Stages::default(),
            skins: Skins::default(),
            recordings,
        }))
    }

    /// Where recordings are written.
    pub fn recordings_folder(&self) -> &Path {
        &self.0.recordings
    }

    /// Reads a file that the user named, and gives what was guessed about it.
    pub fn open(&self, path: &Path, options: &ReadOptions) -> Result<Vec<Note>, Error> {
        let loaded = posewright::load(path, options)?;
        let (name, notes) = (plain_name(&path.to_string_lossy()), loaded.notes.clone());
        let (place, options) = (Place::Disk(absolute(path)), options.clone());
        self.add(Source { name, origin: Origin::File, place, options, size: 0 }, loaded);
        Ok(notes)
    }

    /// Opens the example take if no motion is open, and puts humanoids with no skin on the last lone character.
    pub fn furnish(&self) -> Result<(), Error> {
        if self.shelf().documents.is_empty() {
            let (mut bytes, options) = (Vec::new(), ReadOptions::default());
            posewright_formats::points::write(&posewright_sample::example_take(), &mut bytes).map_err(Error::input)?;
            let loaded = posewright::load_bytes(EXAMPLE_NAME, &bytes, &[], &options)?;
            let (name, place) = (EXAMPLE_NAME.into(), Place::Memory(bytes.into()));
            self.add(Source { name, origin: Origin::Example, place, options, size: 0 }, loaded);
        }
        let Shelf { documents, avatars, .. } = &mut *self.shelf();
        let is_humanoid = |skeleton: &posewright::Skeleton| skeleton.humanoid().missing().is_empty();
        let lone = avatars.iter().rfind(|avatar| {
            is_humanoid(avatar.character.skeleton())
                && documents.iter().all(|(document, _)| !Arc::ptr_eq(&document.source, &avatar.source))
        });
        for (document, recipe) in documents {
            let suits = !matches!(&document.loaded.motion, Motion::Clip(clip) if !is_humanoid(clip.skeleton()));
            if suits && document.loaded.character.as_ref().is_none_or(Character::is_bare) {
                recipe.character = lone.map(|avatar| avatar.id.clone());
            }
        }
        Ok(())
    }

    /// The character with this id.
    pub fn character(&self, id: &str) -> Result<Character, Problem> {
        Ok(self.avatar(id)?.character.clone())
    }

    pub(crate) fn stages(&self) -> &Stages {
        &self.0.stages
    }

    pub(crate) fn skins(&self) -> &Skins {
        &self.0.skins
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A skin makes a character, and motion a document. A skin that stands still makes no document.
    pub(crate) fn add(&self, source: Source, loaded: Loaded) -> Added {
        let (source, mut shelf) = (Arc::new(source), self.shelf());
        shelf.last_id += 1;
        let (number, mut added) = (shelf.last_id, Added { document: None, character: None });
        let is_recording = source.origin == Origin::Recording;
        if let Some(character) = loaded.character.as_ref().filter(|character| !character.is_bare() && !is_recording) {
            let avatar = Avatar { id: format!("c{number}"), source: source.clone(), character: character.clone() };
            added.character = Some(avatar.describe());
            shelf.avatars.push(Arc::new(avatar));
        }
        if added.character.is_none() || matches!(&loaded.motion, Motion::Clip(clip) if clip.frame_count() > 1) {
            let document = Document { id: format!("d{number}"), source, loaded };
            let recipe = document.first_recipe();
            (added.document, shelf.current) = (Some(document.describe(&recipe)), Some(document.id.clone()));
            shelf.documents.push((Arc::new(document), recipe));
        }
        added
    }

    pub(crate) fn check_room(&self, bytes: usize) -> Result<(), Problem> {
        let shelf = self.shelf();
        let documents = shelf.documents.iter().map(|(document, _)| &document.source);
        let mut sources: Vec<&Arc<Source>> = documents.chain(shelf.avatars.iter().map(|one| &one.source)).collect();
        sources.sort_by_key(|source| Arc::as_ptr(source));
        sources.dedup_by_key(|source| Arc::as_ptr(source));
        if sources.iter().map(|source| source.size).sum::<usize>() + bytes > MOST_HELD {
            let message = format!("the studio holds at most {} MB of uploads; close some first", MOST_HELD >> 20);
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        Ok(())
    }

    pub(crate) fn document(&self, id: &str) -> Result<Arc<Document>, Problem> {
        let shelf = self.shelf();
        Ok(shelf.documents[shelf.document_index(id)?].0.clone())
    }

    pub(crate) fn avatar(&self, id: &str) -> Result<Arc<Avatar>, Problem> {
        let found = self.shelf().avatars.iter().find(|avatar| avatar.id == id).cloned();
        found.ok_or_else(|| Problem::missing("that character is not open; drop its file on the page again"))
    }

    pub(crate) fn keep_recipe(&self, id: &str, recipe: Recipe) -> Result<(), Problem> {
        let mut shelf = self.shelf();
        let index = shelf.document_index(id)?;
        (shelf.documents[index].1, shelf.current) = (recipe, Some(id.to_owned()));
        Ok(())
    }

    /// Stored recipes stop blending with it.
    pub(crate) fn close_document(&self, id: &str) -> Result<(), Problem> {
        let mut shelf = self.shelf();
        let index = shelf.document_index(id)?;
        shelf.documents.remove(index);
        for (_, recipe) in &mut shelf.documents {
            recipe.blend.take_if(|blend| blend.document == id);
        }
        if shelf.current.as_deref() == Some(id) {
            shelf.current = shelf.documents.last().map(|(document, _)| document.id.clone());
        }
        Ok(())
    }

    /// Stored recipes stop using it.
    pub(crate) fn close_character(&self, id: &str) -> Result<(), Problem> {
        self.avatar(id)?;
        let mut shelf = self.shelf();
        shelf.avatars.retain(|avatar| avatar.id != id);
        for (_, recipe) in &mut shelf.documents {
            recipe.character.take_if(|character| character == id);
        }
        Ok(())
    }

    pub(crate) fn describe(&self) -> Value {
        let shelf = self.shelf();
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "documents": shelf.documents.iter().map(|(document, recipe)| document.describe(recipe)).collect::<Value>(),
            "characters": shelf.avatars.iter().map(|avatar| avatar.describe()).collect::<Value>(),
            "current": shelf.current,
            "reads": upload::extensions(),
            "writes": export::describe_formats(),
            "uploadLimit": upload::LIMIT,
            "recordingsFolder": self.recordings_folder().display().to_string(),
        })
    }
}

impl Shelf {
    fn document_index(&self, id: &str) -> Result<usize, Problem> {
        let index = self.documents.iter().position(|(document, _)| document.id == id);
        index.ok_or_else(|| Problem::missing("that document is not open; reload the page"))
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
