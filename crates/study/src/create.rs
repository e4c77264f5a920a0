//! From clips to a study's file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use posewright::internal::OutputKind;
use posewright::{Clip, Error, Landmark, Motion, Note, ReadOptions, Remedy, Setting, Take};
use posewright_core::{stats, suggest};
use posewright_repair::SolveOptions;
use rayon::prelude::*;

use crate::design::distinct;
use crate::drawing::{self, Drawing};
use crate::sources::{self, ClipFiles};
use crate::{ActorType, Age, Design, Look, store};

const CHILD_NAMES: [&str; 4] = ["child", "children", "kid", "kids"];
const ADULT_NAMES: [&str; 2] = ["adult", "adults"];
/// Types whose mean durations differ by more than this factor could be told apart by a clock.
const TELLING_DURATION: f32 = 1.25;
/// The limits of [`NewOptions::seconds`].
const SECONDS: std::ops::RangeInclusive<f64> = 0.5..=120.0;

/// How a study is made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewOptions {
    /// How the stimuli are drawn.
    pub look: Look,
    /// Keeps this many actors of each type: the first by name who do every action.
    pub actors: Option<usize>,
    /// Keeps only these actions, if any are named.
    pub actions: Vec<String>,
    /// Makes the study though its design is not balanced.
    pub allow_unbalanced: bool,
    /// The type that holds real children, where its name does not say so.
    pub child_type: Option<String>,
    /// The type that holds real adults, where its name does not say so.
    pub adult_type: Option<String>,
    /// Participants pick the action from a list, instead of typing it.
    pub lists_actions: bool,
    /// Plain text for the first screen, such as a consent statement.
    pub introduction: String,
    /// The most of each clip that is shown, from its start.
    pub seconds: f64,
    /// How far round from each body's front the viewer stands, in radians.
    pub azimuth: f32,
    /// How the clips are read.
    pub read: ReadOptions,
}

impl Default for NewOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            actors: None,
            actions: Vec::new(),
            allow_unbalanced: false,
            child_type: None,
            adult_type: None,
            lists_actions: false,
            introduction: String::new(),
            seconds: 10.0,
            azimuth: 20_f32.to_radians(),
            read: ReadOptions::default(),
        }
    }
}

/// A study that was just made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewStudy {
    /// What it shows.
    pub design: Design,
    /// What was guessed or left out, and what could bias it.
    pub notes: Vec<Note>,
}

/// Makes a study at `output` from a folder or a manifest, telling `progress` the share of the clips that are read.
pub fn new_study(
    input: &Path,
    output: &Path,
    options: &NewOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<NewStudy, Error> {
    if !SECONDS.contains(&options.seconds) || !options.azimuth.is_finite() || options.actors == Some(0) {
        return Err(Error::usage("show at least one actor, for 0.5 to 120 seconds, from a finite angle"));
    }
    posewright::internal::check_output(output, OutputKind::OwnForm)?;
    store::check_replaceable(output)?;
    let mut notes = Vec::new();
    let sources = sources::find(input, &mut notes)?;
    let design = choose(&sources, options, &mut notes)?;
    let files: Vec<&PathBuf> = design.cells.iter().map(|cell| &sources[cell]).collect();
    let drawings = draw_all(&files, options, progress, &mut notes)?;
    notes.extend(duration_warning(&design, &drawings));

    let view = drawings.iter().map(|drawing| drawing.view).fold(1.0, f32::max);
    let folder = if input.is_dir() { input } else { input.parent().unwrap_or(input) };
    let names = files.iter().map(|file| file.strip_prefix(folder).unwrap_or(file).display().to_string());
    let stimuli = names.zip(drawings.into_iter().map(|drawing| drawing.bytes)).collect();
    let contents = store::StudyContents { design: &design, introduction: &options.introduction, view, stimuli };
    store::create(output, &contents)?;
    Ok(NewStudy { design, notes })
}

fn unbalanced(gaps: &[String]) -> Error {
    let error =
        Error::input(format!("the design is not balanced:\n  {}\nit needs every clip; add those", gaps.join("\n  ")));
    [Setting::Actors, Setting::Actions, Setting::AllowUnbalanced].into_iter().map(Remedy::Give).fold(error, Error::with)
}

fn check_known(what: &str, name: &str, known: &[&str]) -> Result<(), Error> {
    if known.contains(&name) {
        return Ok(());
    }
    let hint = suggest::nearest(name, known.iter().copied())
        .map_or_else(|| format!("choose from {}", known.join(", ")), |near| format!("did you mean {near}?"));
    Err(Error::usage(format!("no {what} is called {name}; {hint}")))
}

/// The design of those sources that the options keep.
fn choose(sources: &ClipFiles, options: &NewOptions, notes: &mut Vec<Note>) -> Result<Design, Error> {
    let mut design = Design {
        actor_types: actor_types(sources, options, notes)?,
        cells: sources.keys().cloned().collect(),
        look: options.look,
        lists_actions: options.lists_actions,
    };
    options.actions.iter().try_for_each(|action| check_known("action", action, &design.actions()))?;
    design.cells.retain(|cell| options.actions.is_empty() || options.actions.contains(&cell.action));
    if let Some(wanted) = options.actors {
        let (all, mut short) = (design.clone(), Vec::new());
        for ActorType { name, .. } in &all.actor_types {
            let mut actors = all.actors(name);
            actors.sort_by_cached_key(|actor| all.missing_actions(name, actor).len());
            if actors.len() < wanted {
                short.push(format!("{name} has {} actors, not {wanted}", actors.len()));
            } else if actors.len() > wanted {
                actors.truncate(wanted);
                notes.push(Note::warning(format!(
                    "the actors of {name} are {}; a manifest can choose others",
                    actors.join(", ")
                )));
            }
            design.cells.retain(|cell| cell.actor_type != *name || actors.contains(&cell.actor.as_str()));
        }
        if !short.is_empty() && !options.allow_unbalanced {
            return Err(unbalanced(&short));
        }
    }
    let imbalances = design.imbalances();
    if !imbalances.is_empty() && !options.allow_unbalanced {
        return Err(unbalanced(&imbalances));
    }
    notes.extend(imbalances.iter().map(|imbalance| Note::warning(format!("the design is not balanced: {imbalance}"))));
    design.actor_types.retain(|kind| design.cells.iter().any(|cell| cell.actor_type == kind.name));
    Ok(design)
}

fn actor_types(sources: &ClipFiles, options: &NewOptions, notes: &mut Vec<Note>) -> Result<Vec<ActorType>, Error> {
    let names = distinct(sources.keys().map(|cell| &cell.actor_type));
    let given = [options.child_type.as_deref(), options.adult_type.as_deref()];
    given.iter().flatten().try_for_each(|name| check_known("actor type", name, &names))?;
    if given[0].is_some() && given[0] == given[1] {
        return Err(Error::usage("one type cannot be both children and adults").with(Remedy::Check(Setting::AdultType)));
    }
    let mut types: Vec<ActorType> = names.iter().map(|&name| ActorType { name: name.into(), truth: None }).collect();
    let ages = [(Age::Child, &CHILD_NAMES[..], Setting::ChildType), (Age::Adult, &ADULT_NAMES[..], Setting::AdultType)];
    for ((age, usual, setting), named) in ages.into_iter().zip(given) {
        let fits = |name: &str| match named {
            Some(named) => named == name,
            None => usual.contains(&name.to_lowercase().as_str()) && !given.contains(&Some(name)),
        };
        types.iter_mut().filter(|kind| fits(&kind.name)).for_each(|kind| kind.truth = Some(age));
        if !names.iter().any(|name| fits(name)) {
            let text = format!("no type is called {}, so accuracy cannot be judged on it", usual[0]);
            notes.push(Note::warning(text).with(Remedy::Give(setting)));
        }
    }
    Ok(types)
}

/// The outcomes in order, so that the first bad file is the one that is named on any number of threads.
fn each<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> Result<U, Error> + Sync + Send) -> Result<Vec<U>, Error> {
    items.par_iter().map(work).collect::<Vec<_>>().into_iter().collect()
}

fn draw_all(
    files: &[&PathBuf],
    options: &NewOptions,
    progress: &(dyn Fn(f32) + Sync),
    notes: &mut Vec<Note>,
) -> Result<Vec<Drawing>, Error> {
    let done = AtomicUsize::new(0);
    let clips = each(files, |&file| {
        let loaded = posewright::load(file, &options.read)?;
        let mut solve = SolveOptions::default();
        solve.up = options.read.up;
        let clip = match loaded.motion {
            Motion::Clip(clip) => clip,
            Motion::Take(take) => {
                posewright_repair::solve(&take, &solve).map_err(|error| Error::from(error).in_file(file))?.clip
            }
        };
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / files.len() as f32);
        Ok((file, clip, loaded.notes))
    })?;
    let mut said = HashSet::new();
    for (file, _, found) in &clips {
        let fresh = found.iter().filter(|note| said.insert(note.text.clone()));
        notes.extend(fresh.map(|note| {
            let mut note = note.clone();
            note.text = format!("in {}, {}", file.display(), note.text);
            note
        }));
    }
    let cut = clips.iter().filter(|(_, clip, _)| clip.duration() > options.seconds).count();
    if cut > 0 {
        let text = format!("{cut} of the clips are cut to their first {} s", options.seconds);
        notes.push(Note::guess(text, Setting::Seconds));
    }

    let rig = |clip: &Clip| (clip.skeleton().joint_count(), clip.skeleton().humanoid().iter().collect::<Vec<_>>());
    let rigs_differ = clips.windows(2).any(|pair| rig(&pair[0].1) != rig(&pair[1].1));
    if rigs_differ {
        notes.push(Note::warning(
            "the clips are on different rigs, which may place their joints differently; if a rig goes with a type, \
             retarget all to one character first",
        ));
    }
    each(&clips, |(file, clip, _)| {
        let needs_common_rig = rigs_differ && options.look == Look::Mannequin;
        let common = needs_common_rig.then(|| on_common_rig(clip)).transpose().map_err(|error| error.in_file(file))?;
        drawing::draw(common.as_ref().unwrap_or(clip), options.look, options.seconds, options.azimuth)
            .map_err(|error| error.in_file(file))
    })
}

/// The mannequin has a part for each finger and spine joint, so a rig would show in it.
fn on_common_rig(clip: &Clip) -> Result<Clip, Error> {
    let joints =
        Vec::from_iter(Landmark::BODY.iter().filter(|&&joint| clip.skeleton().humanoid().get(joint).is_some()));
    let names = joints.iter().map(|joint| joint.name().to_owned()).collect();
    let times = (0..clip.frame_count()).map(|frame| frame as f64 * clip.frame_time()).collect();
    let positions = clip.points().flat_map(|points| joints.iter().map(move |&&joint| points[joint])).collect();
    Ok(posewright_repair::solve(&Take::new(names, times, positions)?, &SolveOptions::default())?.clip)
}

fn duration_warning(design: &Design, drawings: &[Drawing]) -> Option<Note> {
    let mean = |name: &String| {
        let own = design.cells.iter().zip(drawings).filter(|(cell, _)| cell.actor_type == *name);
        stats::mean(own.map(|(_, drawing)| drawing.seconds as f32))
    };
    let means = design.actor_types.iter().filter_map(|kind| Some((mean(&kind.name)?, &kind.name)));
    let (least, short) = means.clone().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let (most, long) = means.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (most > least * TELLING_DURATION).then(|| {
        Note::warning(format!(
            "clips of {short} last {least:.1} s on average and those of {long} {most:.1} s, which viewers may \
             notice"
        ))
        .with(Remedy::Give(Setting::Seconds))
    })
}
