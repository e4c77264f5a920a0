//! The changes that the page makes to a project.

use std::path::{Path, PathBuf};

use posewright::project::{Chain, Project, Source};
use posewright::step::{Need, Read, Retarget, Step};

use crate::api::{Added, Facts, Revised};
use crate::listing::{facts, find, revision_of, root, worn};
use crate::problem::{Answer, Problem};
use crate::row;
use crate::store::Work;
use crate::studio::{Studio, plain_name};

/// The first of `walk.bvh`, `walk-2.bvh` and so on that neither is nor was the name of anything in the project.
fn free_name(studio: &Studio, work: &Work, stem: &str, ending: &str) -> String {
    let taken = work.names();
    let mut names =
        (1..).map(|number| if number == 1 { format!("{stem}{ending}") } else { format!("{stem}-{number}{ending}") });
    names.find(|name| !taken.contains(Path::new(name)) && !studio.store.knows(name.as_ref())).unwrap_or_default()
}

fn stem_and_ending(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').unwrap_or(name.len()))
}

/// Adds `source` under a name like its own, and gives that name.
pub fn add_source(studio: &Studio, work: &mut Work, source: Source) -> String {
    let label = plain_name(&source.name).replace(char::is_control, "_");
    let (stem, ending) = stem_and_ending(&label);
    let name = free_name(studio, work, stem, ending);
    work.project.sources.push(Source { name: name.clone(), ..source });
    name
}

/// Adds a clip of the source called `from`, and gives its name. Points are repaired, and a clip is left alone.
pub fn add_clip(studio: &Studio, work: &mut Work, from: &str, is_points: bool) -> String {
    let name = free_name(studio, work, stem_and_ending(from).0, "");
    let steps = is_points.then(|| Step::Repair(Box::default())).into_iter().collect();
    work.project.clips.push(Chain { name: name.clone(), from: from.into(), steps });
    name
}

/// A skin makes the source called `name` a character, and motion a take. A skin that stands still makes no take.
pub fn list(studio: &Studio, work: &mut Work, name: &str, facts: &Facts, added: &mut Added) {
    if facts.skinned {
        added.characters.push(name.into());
        keep_listed(work, [name.into()]);
    }
    if !facts.skinned || facts.frames > 1 {
        let known =
            work.project.clips.iter().find(|chain| chain.from == Path::new(name)).map(|chain| chain.name.clone());
        let clip = known.unwrap_or_else(|| add_clip(studio, work, name, facts.points));
        work.extras.closed.remove(&clip);
        added.clips.push(clip);
    }
}

fn keep_listed(work: &mut Work, characters: impl IntoIterator<Item = String>) {
    for name in characters {
        if !work.extras.characters.contains(&name) {
            work.extras.characters.push(name);
        }
    }
}

/// The steps of the clip called `name`.
pub fn steps_of<'a>(project: &'a mut Project, name: &str) -> Option<&'a mut Vec<Step>> {
    project.clips.iter_mut().find(|chain| chain.name == name).map(|chain| &mut chain.steps)
}

/// Puts a take on `character`, in place of the one that it was on.
pub fn wear(steps: &mut Vec<Step>, character: &str) {
    if let Some(Step::Pack(set)) = steps.first_mut() {
        (set.to, set.to_map) = (Some(character.into()), None);
        return;
    }
    let mut target = Retarget::default();
    target.to = Some(PathBuf::from(character));
    let present = steps.iter_mut().rev().find_map(|step| match step {
        Step::Retarget(target) => Some(target),
        Step::Scale(scale) => Some(&mut scale.target),
        _ => None,
    });
    match present {
        Some(present) if present.to == target.to => {}
        Some(present) => (present.to, present.to_map) = (target.to, None),
        None => {
            let keys = steps.iter().rev().take_while(|step| matches!(step, Step::Adjust(_) | Step::Loop(_))).count();
            steps.insert(steps.len() - keys, Step::Retarget(target));
        }
    }
}

/// Refuses steps from the page that name anything outside the project.
pub fn check_names(studio: &Studio, steps: &[Step]) -> Answer<()> {
    for need in steps.iter().flat_map(Step::needs) {
        studio.check_known(need.name())?;
        if let Need::Character(_, Some(map)) = need {
            studio.check_known(map)?;
        }
    }
    Ok(())
}

/// As [`check_names`], for the way in which a file is read.
pub fn check_read(studio: &Studio, read: &Read) -> Answer<()> {
    let layouts = posewright_formats::layout_names();
    let is_built_in = |layout: &String| layouts.iter().any(|known| known.eq_ignore_ascii_case(layout));
    if read.layout.as_ref().is_some_and(|layout| !is_built_in(layout) && !studio.store.knows(layout.as_ref())) {
        return Err(Problem::unusable(format!("the layout must be one of {}", layouts.join(", "))));
    }
    Ok([&read.skeleton, &read.map].into_iter().flatten().try_for_each(|file| studio.check_known(file))?)
}

/// Replaces a take's steps, unless they have changed since the page saw them, and gives their new revision.
pub fn revise(studio: &Studio, id: &str, Revised { revision, steps, gesture }: Revised) -> Answer<String> {
    studio.store.change_in(gesture.as_deref(), |work| {
        let index = find(studio, &work.project, id)?;
        let chain = &mut work.project.clips[index];
        if revision != revision_of(chain) {
            return Err(Problem::stale("this take has been changed elsewhere"));
        }
        check_names(studio, &steps)?;
        // A slip that is in the file already must not stand in the way of other edits.
        let new = row::with_steps(chain, steps)?;
        new.steps.iter().filter(|step| !chain.steps.contains(step)).try_for_each(Step::check)?;
        let (before, revision) = (std::mem::replace(chain, new).steps, revision_of(chain));
        let taken_off: Vec<String> = worn(&before).filter(|name| worn(&chain.steps).all(|now| now != *name)).collect();
        keep_listed(work, taken_off);
        Ok(revision)
    })
}

/// Adds a shot or a set.
pub fn compose(studio: &Studio, steps: Vec<Step>) -> Answer<Added> {
    check_names(studio, &steps)?;
    let stem = match steps.first() {
        Some(Step::Sequence(_)) => "shot",
        Some(Step::Pack(_)) => "set",
        _ => return Err(Problem::malformed("the first step must join clips or pack them")),
    };
    studio.store.change(|work| {
        let blank = Chain { name: free_name(studio, work, stem, ""), from: PathBuf::new(), steps: Vec::new() };
        let chain = row::with_steps(&blank, steps)?;
        chain.steps.iter().try_for_each(Step::check)?;
        work.project.clips.push(chain);
        Ok(Added { clips: vec![blank.name], ..Added::default() })
    })
}

/// A closed take stays in the project, with its steps and its files.
pub fn set_closed(studio: &Studio, id: &str, closed: bool) -> Answer<()> {
    studio.store.change(|Work { project, extras }| {
        let name = &project.clips[find(studio, project, id)?].name;
        _ = if closed { extras.closed.insert(name.clone()) } else { extras.closed.remove(name) };
        Ok(())
    })
}

/// Makes another take of a take's file, read in another way.
pub fn read_again(studio: &Studio, id: &str, read: Read) -> Answer<Added> {
    check_read(studio, &read)?;
    let project = &studio.store.work().project;
    let mut source = Source { read, ..root(project, &project.clips[find(studio, project, id)?].from) };
    if Path::new(&source.name).extension().is_none() {
        source.name = source.file.display().to_string();
    }
    let is_points = facts(studio, &source)?.points;
    studio.store.change(|work| {
        let name = add_source(studio, work, source);
        Ok(Added { clips: vec![add_clip(studio, work, &name, is_points)], ..Added::default() })
    })
}
