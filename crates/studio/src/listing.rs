//! The project as the page lists it.

use std::path::Path;
use std::sync::Arc;

use posewright::Error;
use posewright::project::{Chain, Project, Source};
use posewright::step::{Need, Step};

use crate::api::{CharacterInfo, DocumentInfo, Facts, Origin, OutputInfo};
use crate::problem::{Answer, Problem};
use crate::row;
use crate::store::Work;
use crate::studio::{Studio, digest, first, plain_name};

/// Reads `source`, unless it has been read as it now is.
pub fn facts(studio: &Studio, source: &Source) -> Result<Arc<Facts>, Error> {
    let project = Project { sources: vec![Source { name: "source".into(), ..source.clone() }], ..Project::default() };
    let key = format!("{:?} {}", source.read, project.file_versions("source".as_ref(), studio.store.folder()));
    studio.facts.get_or_make(key, || {
        let people = studio.run(&project).people("source".as_ref())?;
        let (read, mut facts) = (first(&people)?, Facts::default());
        if let Some(take) = read.take() {
            (facts.points, facts.frames, facts.seconds) = (true, take.frame_count(), take.duration());
            facts.humanoid = take.landmarks().iter().any(Option::is_some);
        } else {
            let clip = read.clip()?;
            (facts.frames, facts.seconds) = (clip.frame_count(), clip.duration());
            facts.humanoid = clip.skeleton().is_humanoid();
        }
        if let Some(character) = read.character() {
            (facts.skinned, facts.vrm) = (!character.is_bare(), character.is_vrm());
            facts.clips = character.clip_names().to_vec();
        }
        facts.video = read.origin.file.as_deref().is_some_and(posewright::internal::is_video);
        facts.people.clone_from(&read.origin.people);
        facts.notes = read.origin.notes.iter().map(Into::into).collect();
        Ok(facts)
    })
}

/// The source that the entry called `name` starts from, through any other clips.
pub fn root(project: &Project, name: &Path) -> Source {
    project.chain(name).map_or_else(|| project.source(name), |chain| root(project, &chain.from))
}

/// A file that cannot be read has no facts. Its take says why when it is shown.
fn root_facts(studio: &Studio, project: &Project, name: &Path) -> Facts {
    facts(studio, &root(project, name)).map_or_else(|_| Facts::default(), Arc::unwrap_or_clone)
}

fn id_of(studio: &Studio, project: &Project, chain: &Chain) -> String {
    if row::is_row(chain) {
        return digest((studio.store.path(), &chain.name));
    }
    let source = root(project, &chain.from);
    let file = studio.store.folder().join(&source.file).metadata().ok().map(|file| (file.len(), file.modified().ok()));
    digest((studio.store.path(), &chain.name, &chain.from, format!("{source:?}"), file))
}

pub fn revision_of(chain: &Chain) -> String {
    digest(format!("{:?}", row::shown(chain)))
}

fn inputs_of(studio: &Studio, project: &Project, name: &Path) -> String {
    let others = project.behind(name).into_iter().skip(1).map(|name| (project.chain(name), project.source(name)));
    digest((format!("{:?}", others.collect::<Vec<_>>()), project.file_versions(name, studio.store.folder())))
}

/// Stands for all that the result of `chain` depends on.
pub fn version_of(studio: &Studio, project: &Project, chain: &Chain) -> String {
    [id_of(studio, project, chain), revision_of(chain), inputs_of(studio, project, chain.name.as_ref())].join("-")
}

/// The place among the project's clips of the take with this id.
pub fn find(studio: &Studio, project: &Project, id: &str) -> Answer<usize> {
    let index = project.clips.iter().position(|chain| id_of(studio, project, chain) == id);
    index.ok_or_else(|| Problem::stale("that take is no longer in the project, or its file has changed"))
}

/// The file that an export adds to the project's outputs.
pub fn exported_file(clip: &str, extension: &str) -> String {
    format!("exports/{}.{extension}", plain_name(clip))
}

pub fn document(studio: &Studio, Work { project, extras }: &Work, chain: &Chain) -> DocumentInfo {
    let (name, source) = (Path::new(&chain.name), root(project, &chain.from));
    let closed = extras.closed.contains(&chain.name);
    let is_recording = extras.recordings.values().any(|recorded| recorded.clip == chain.name);
    let other = if extras.example.as_ref() == Some(&chain.name) { Origin::Example } else { Origin::File };
    // A take that the studio made of a file goes by that file's name.
    let is_namesake = chain.from.file_stem().is_some_and(|stem| chain.name.starts_with(&*stem.to_string_lossy()))
        && chain.from.extension().is_some()
        && !row::is_row(chain)
        && project.clips.iter().filter(|other| other.from == chain.from).count() == 1;
    let outputs = project.outputs.iter().filter(|output| output.from == name).map(|output| {
        let (file, extension) = (output.file.display().to_string(), output.file.extension().unwrap_or_default());
        let exported = Some(extension.display().to_string()).filter(|end| file == exported_file(&chain.name, end));
        OutputInfo { file, exported }
    });
    DocumentInfo {
        id: id_of(studio, project, chain),
        revision: revision_of(chain),
        inputs: inputs_of(studio, project, name),
        clip: chain.name.clone(),
        name: if is_namesake { plain_name(&chain.from.to_string_lossy()).into() } else { chain.name.clone() },
        origin: match chain.steps.first() {
            Some(Step::Sequence(_)) => Origin::Shot,
            Some(Step::Pack(_)) => Origin::Set,
            _ if is_recording => Origin::Recording,
            _ => other,
        },
        closed,
        path: studio.store.folder().join(&source.file).display().to_string(),
        read: source.read,
        uses: project.behind(name).iter().skip(1).map(|name| name.display().to_string()).collect(),
        steps: row::shown(chain),
        outputs: outputs.collect(),
        facts: match (closed, row::is_row(chain)) {
            (true, _) => Facts::default(),
            (_, true) => Facts { humanoid: root_facts(studio, project, name).humanoid, ..Facts::default() },
            _ => root_facts(studio, project, name),
        },
    }
}

/// The names of the characters that `steps` put motion on.
pub fn worn(steps: &[Step]) -> impl Iterator<Item = String> {
    let needs = steps.iter().flat_map(Step::needs).filter(|need| matches!(need, Need::Character(..)));
    needs.map(|need| need.name().display().to_string())
}

pub fn characters(studio: &Studio, Work { project, extras }: &Work) -> Vec<CharacterInfo> {
    let open = project.clips.iter().filter(|chain| !extras.closed.contains(&chain.name));
    let mut listed: Vec<CharacterInfo> = Vec::new();
    for id in extras.characters.iter().cloned().chain(open.flat_map(|chain| worn(&chain.steps))) {
        if listed.iter().all(|known| known.id != id) {
            let Facts { vrm, humanoid, .. } = root_facts(studio, project, id.as_ref());
            listed.push(CharacterInfo { name: plain_name(&id).into(), id, vrm, humanoid });
        }
    }
    listed
}
