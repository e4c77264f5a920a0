//! What the command line adds to a project.

use std::path::{Path, PathBuf};

use posewright::Error;
use posewright::project::{Project, Source};
use posewright::step::Read;
use posewright_core::Note;

use crate::api::Added;
use crate::listing::{facts, root};
use crate::store::Work;
use crate::studio::{Studio, first};
use crate::takes::{add_source, list, steps_of, wear};
use crate::upload::copy_in;

const EXAMPLE_NAME: &str = "jumping-jacks.csv";

/// What the project already calls the file of `source`. With no options given, it may be read in any way.
fn known_as(project: &Project, source: &Source) -> Option<String> {
    let names = project.sources.iter().map(|known| Path::new(&known.name));
    let mut names = names.chain(project.clips.iter().map(|chain| chain.from.as_path()));
    let is_same =
        |known: Source| known.file == source.file && (known.read == source.read || source.read == Read::default());
    names
        .find(|name| project.chain(name).is_none() && is_same(project.source(name)))
        .map(|name| name.display().to_string())
}

impl Studio {
    /// Lists `files` among the takes and characters, unless they are there already, and gives what was guessed of each.
    ///
    /// Humanoid takes with no skin go on the last character that has no motion.
    pub fn furnish(&self, files: &[PathBuf], read: &Read) -> Result<Vec<Vec<Note>>, Error> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let mut read = read.clone();
        for file in [&mut read.skeleton, &mut read.map].into_iter().flatten() {
            *file = self.relative(file);
        }
        if let Some(layout) = read.layout.as_mut().filter(|layout| Path::new(layout).extension().is_some()) {
            *layout = self.relative(layout.as_ref()).display().to_string();
        }
        let source =
            |file: &PathBuf| Source { name: file.display().to_string(), file: self.relative(file), read: read.clone() };
        let sources: Vec<Source> = files.iter().map(source).collect();
        let all_facts = sources.iter().map(|source| facts(self, source)).collect::<Result<Vec<_>, _>>()?;
        let (mut added, mut names) = (Added::default(), Vec::new());
        self.store.change(|work| {
            for (source, facts) in sources.into_iter().zip(all_facts) {
                let name = known_as(&work.project, &source).unwrap_or_else(|| add_source(self, work, source));
                list(self, work, &name, &facts, &mut added);
                names.push(name);
            }
            let latest = work.project.clips.iter().rfind(|chain| !work.extras.closed.contains(&chain.name));
            let wearers =
                latest.filter(|_| added.clips.is_empty()).map_or(added.clips.clone(), |chain| vec![chain.name.clone()]);
            self.dress(work, &wearers, &added.characters);
            Ok(())
        })?;
        self.store.forget_history();
        _ = added.clips.pop().map(|clip| self.current.set(clip));
        let work = self.store.work();
        let notes = |name: &String| Ok(first(&self.run(&work.project).people(name.as_ref())?)?.origin.notes.clone());
        names.iter().map(notes).collect()
    }

    /// Adds the example take, and gives its name.
    pub fn add_example(&self) -> Result<Added, Error> {
        let (mut bytes, mut added) = (Vec::new(), Added::default());
        posewright_formats::points::write(&posewright_sample::example_take(), &mut bytes).map_err(Error::output)?;
        let (source, facts) = copy_in(self, (EXAMPLE_NAME, &bytes), &[], &Read::default())?;
        self.store.change(|work| {
            let name = add_source(self, work, source);
            list(self, work, &name, &facts, &mut added);
            work.extras.example = added.clips.last().cloned();
            self.dress(work, &added.clips, &work.extras.characters.clone());
            Ok(())
        })?;
        Ok(added)
    }

    /// Puts those of `clips` that are humanoid and have no skin on the last of `characters` that is one with no motion.
    pub(crate) fn dress(&self, Work { project, .. }: &mut Work, clips: &[String], characters: &[String]) {
        let about = |project: &Project, name: &String| facts(self, &root(project, name.as_ref())).ok();
        let is_avatar = |name: &&String| about(project, name).is_some_and(|facts| facts.humanoid && facts.frames <= 1);
        let Some(avatar) = characters.iter().rfind(is_avatar) else { return };
        for clip in clips {
            let suits = about(project, clip).is_some_and(|facts| facts.humanoid && !facts.skinned);
            if let Some(steps) = steps_of(project, clip).filter(|_| suits) {
                wear(steps, avatar);
            }
        }
    }
}
