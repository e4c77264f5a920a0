//! A clip of the project as a file.

use std::path::Path;

use posewright::project::{Output, is_result};
use posewright::step::{Made, Outcome};
use posewright_core::Landmark;

use crate::api::ExportFormat;
use crate::listing::{exported_file, find, version_of};
use crate::problem::{Answer, Problem};
use crate::studio::{Studio, file_name};

const FORMATS: [(&str, &str); 9] = [
    ("glb", "Character and motion, for Blender, Godot and the web"),
    ("fbx", "Character and motion, for Unity, Unreal and Maya"),
    ("mp4", "A video to share"),
    ("bvh", "Skeleton and motion, for any animation program"),
    ("vrma", "Humanoid motion that plays on any VRM avatar"),
    ("vrm", "Your VRM avatar, with the motion in it"),
    ("gltf", "The same as GLB, in one text file"),
    ("csv", "Each joint's position in each frame, in metres"),
    ("trc", "The joints as markers, for OpenSim"),
];

pub fn formats() -> Vec<ExportFormat> {
    FORMATS.map(|(extension, text)| ExportFormat { extension: extension.into(), description: text.into() }).into()
}

pub fn extensions_for(outcome: &Outcome) -> Vec<String> {
    let suits = |&extension: &&str| match (extension, &outcome.made) {
        ("vrm", Made::Set(set)) => set.character.is_vrm(),
        (_, Made::Set(_)) => ["glb", "fbx", "gltf"].contains(&extension),
        ("vrm", _) => outcome.character().is_some_and(|character| character.is_vrm()),
        ("vrma", _) => outcome.clip().is_ok_and(|clip| clip.skeleton().humanoid().get(Landmark::Hips).is_some()),
        _ => true,
    };
    FORMATS.iter().map(|entry| entry.0).filter(suits).map(Into::into).collect()
}

fn output(from: &str, file: &Path) -> Output {
    Output { from: from.into(), file: file.into(), what: Default::default(), write: Default::default() }
}

/// What an output called `file` would hold of the clip or source with that file's stem for its name.
///
/// With a `version`, it is refused unless the clip is still as the page saw it.
pub fn write(studio: &Studio, file: &str, version: Option<&str>) -> Answer<Vec<u8>> {
    let (name, work) = (file.rsplit_once('.').map_or(file, |parts| parts.0), studio.store.refresh()?);
    let chain = work.project.chain(name.as_ref());
    if version.is_some() && version != chain.map(|chain| version_of(studio, &work.project, chain)).as_deref() {
        return Err(Problem::stale("this take has changed elsewhere, so it was not exported; look at it again first"));
    }
    if chain.is_none() && work.project.sources.iter().all(|source| source.name != name) {
        return Err(Problem::missing(format!("the project has no clip called `{name}`")));
    }
    let run = studio.run(&work.project);
    if run.people(name.as_ref())?.len() > 1 {
        return Err(Problem::unusable("this is several people, who get a file each; read one of them again"));
    }
    let folder = tempfile::tempdir().map_err(Problem::unusable)?;
    let path = folder.path().join(file_name(file));
    run.export(&output(name, &path))?;
    std::fs::read(path).map_err(Problem::unusable)
}

/// Adds an export to the project's outputs, so that a run of the project writes it too, or takes it out.
pub fn set_output(studio: &Studio, id: &str, extension: &str, wanted: bool) -> Answer<()> {
    if FORMATS.iter().all(|entry| entry.0 != extension) {
        return Err(Problem::missing(format!("`{extension}` is not written")));
    }
    studio.store.change(|work| {
        let project = &mut work.project;
        let name = &project.clips[find(studio, project, id)?].name;
        let new = output(name, exported_file(name, extension).as_ref());
        let path = studio.store.folder().join(&new.file);
        match (project.outputs.iter().position(|output| output.file == new.file), wanted) {
            (Some(index), false) if project.outputs[index].from == new.from => drop(project.outputs.remove(index)),
            (None, true) if path.exists() && !is_result(&path) => {
                let file = new.file.display();
                return Err(Problem::unusable(format!(
                    "it is not among the project's outputs, as {file} is in the way"
                )));
            }
            (None, true) => project.outputs.push(new),
            _ => {}
        }
        Ok(())
    })
}
