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
    /// A project with no take gets the example. Humanoid takes with no skin go on the last character that has no motion.
    pub fn furnish(&self, files: &[PathBuf], read: &Read) -> Result<Vec<Vec<Note>>, Error> {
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
            let mut avatar = None;
            for (source, facts) in sources.into_iter().zip(all_facts) {
                let name = known_as(&work.project, &source).unwrap_or_else(|| add_source(self, work, source));
                list(self, work, &name, &facts, &mut added);
                avatar = (facts.skinned && facts.humanoid && facts.frames <= 1).then(|| name.clone()).or(avatar);
                names.push(name);
            }
            if work.project.clips.is_empty() {
                self.add_example(work, &mut added)?;
            }
            if let Some(avatar) = avatar {
                self.dress(work, &added.clips, &avatar);
            }
            Ok(())
        })?;
        _ = added.clips.pop().map(|clip| self.current.set(clip));
        let work = self.store.work();
        let notes = |name: &String| Ok(first(&self.run(&work.project).people(name.as_ref())?)?.origin.notes.clone());
        names.iter().map(notes).collect()
    }

    fn add_example(&self, work: &mut Work, added: &mut Added) -> Result<(), Error> {
        let mut bytes = Vec::new();
        posewright_formats::points::write(&posewright_sample::example_take(), &mut bytes).map_err(Error::output)?;
        let (source, facts) = copy_in(self, (EXAMPLE_NAME, &bytes), &[], &Read::default())?;
        let name = add_source(self, work, source);
        list(self, work, &name, &facts, added);
        work.extras.example = added.clips.last().cloned();
        Ok(())
    }

    /// With no `clips`, it is the latest open take that goes on `avatar`.
    fn dress(&self, Work { project, extras }: &mut Work, clips: &[String], avatar: &str) {
        let latest = project.clips.iter().rfind(|chain| clips.is_empty() && !extras.closed.contains(&chain.name));
        for clip in clips.iter().cloned().chain(latest.map(|chain| chain.name.clone())) {
            let suits = facts(self, &root(project, clip.as_ref())).is_ok_and(|facts| facts.humanoid && !facts.skinned);
            if let Some(steps) = steps_of(project, &clip).filter(|_| suits) {
                wear(steps, avatar);
            }
        }
    }
}
