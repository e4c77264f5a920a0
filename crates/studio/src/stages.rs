//! A recipe's stages up to the warp, each cached under all that it depends on.

use std::sync::Arc;

use posewright::{
    Character, Clip, CurveKind, Landmark, Motion, Note, Quat, Registration, Report, ScaleOptions, Size, Skeleton,
    Weights,
};

use crate::document::{Avatar, Document};
use crate::figure::to_view;
use crate::memo::Memo;
use crate::recipe::{Recipe, Repair, Trim};
use crate::{Problem, Studio};

/// A spectrum is pooled down to this many entries, which is about a chart's width in pixels.
const MOST_AMPLITUDES: usize = 512;

#[derive(Default)]
pub struct Stages {
    bases: Memo<Base>,
    registrations: Memo<Registration>,
    mixes: Memo<Mix>,
    filtered: Memo<Clip>,
    bodies: Memo<Body>,
}

/// A whole document on a skeleton: repaired, solved, or as it came.
pub struct Base {
    pub clip: Clip,
    pub report: Option<Report>,
}

/// After the trim and the blend.
pub struct Mix {
    clip: Clip,
    /// The document seconds of the first frame, and from it to the last, before the blend.
    start: f64,
    seconds: f64,
    /// Hertz between the amplitudes.
    pub step: f64,
    /// Of all rotations together, in degrees.
    pub amplitudes: Vec<f32>,
    pub notes: Vec<Note>,
}

/// On the body that is shown.
pub struct Body {
    pub clip: Clip,
    /// At the size of the clip.
    pub character: Option<Character>,
    pub notes: Vec<Note>,
}

/// Everything before the warp.
pub struct Prepared {
    pub document: Arc<Document>,
    pub other: Option<Arc<Document>>,
    pub avatar: Option<Arc<Avatar>>,
    pub base: Arc<Base>,
    pub mix: Arc<Mix>,
    pub body: Arc<Body>,
    pub clock: Clock,
    /// From the body's space to the page's.
    pub view: Quat,
}

/// From the document's seconds and the performer's metres to the body's.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Clock {
    pub start: f64,
    pub rate: f64,
    pub size: f32,
}

impl Clock {
    pub fn to_body(self, seconds: f64) -> f64 {
        (seconds - self.start) * self.rate
    }

    pub fn to_document(self, seconds: f64) -> f64 {
        self.start + seconds / self.rate
    }
}

impl Stages {
    pub fn base(&self, document: &Document, repair: &Repair) -> Result<Arc<Base>, Problem> {
        self.bases.get_or_make(&base_key(document, repair), || {
            let repaired = match (&document.loaded.motion, repair.on) {
                (motion, true) => posewright::repair(motion, &repair.options()?),
                (Motion::Take(take), false) => posewright::solve(take, &Default::default()),
                (Motion::Clip(clip), false) => return Ok(Base { clip: clip.clone(), report: None }),
            };
            let repaired = repaired.map_err(|error| error.in_file(&document.source.name))?;
            Ok(Base { clip: repaired.clip, report: Some(repaired.report) })
        })
    }
}

fn base_key(document: &Document, repair: &Repair) -> String {
    format!("{} {:?}", document.id, repair.on.then_some(repair))
}

pub fn prepare(studio: &Studio, id: &str, recipe: &Recipe) -> Result<Prepared, Problem> {
    let (stages, document, blend) = (studio.stages(), studio.document(id)?, recipe.active_blend());
    let other = blend.map(|blend| studio.document(&blend.document)).transpose()?;
    let avatar = recipe.character.as_ref().map(|id| studio.avatar(id)).transpose()?;
    let base = stages.base(&document, &recipe.repair)?;

    let trim_key = format!("{} {:?}", base_key(&document, &recipe.repair), recipe.trim);
    let mix_key = format!("{trim_key} {blend:?}");
    let mix = stages.mixes.get_or_make(&mix_key, || {
        let (mut clip, start) = trimmed(&base.clip, recipe.trim)?;
        let (seconds, mut notes) = (clip.duration(), Vec::new());
        if let Some((blend, other)) = blend.zip(other.as_ref()) {
            let registration = stages.registrations.get_or_make(&format!("{trim_key} {}", other.id), || {
                let other = stages.base(other, &other.first_recipe().repair)?;
                Ok(posewright::register([&clip, &other.clip], &Default::default())?)
            })?;
            let weights = Weights::Fixed(vec![1.0 - blend.weight, blend.weight]);
            let blended = registration.blend(&weights, &Default::default()).map_err(Problem::unusable)?;
            (clip, notes) = (blended.clip, [registration.notes(), &blended.notes].concat());
        }
        let (step, amplitudes) = amplitudes(&clip);
        Ok(Mix { clip, start, seconds, step, amplitudes, notes })
    })?;

    let filter_key = format!("{mix_key} {:?}", recipe.gains);
    let body_key = format!("{filter_key} {:?} {} {:?}", recipe.age, recipe.childlike, recipe.character);
    let body = stages.bodies.get_or_make(&body_key, || {
        let filter = || Ok(posewright::filter(&mix.clip, &recipe.bands()?, &Default::default())?);
        let filtered = recipe.filters().then(|| stages.filtered.get_or_make(&filter_key, filter)).transpose()?;
        embodied(filtered.as_deref().unwrap_or(&mix.clip), &document, avatar.as_deref(), recipe)
    })?;

    let rate = Some(body.clip.duration() / mix.seconds).filter(|rate| rate.is_normal()).unwrap_or(1.0);
    let size = leg_length(body.clip.skeleton()).zip(leg_length(base.clip.skeleton())).map(|(new, old)| new / old);
    let clock = Clock { start: mix.start, rate, size: size.filter(|size| size.is_normal()).unwrap_or(1.0) };
    let view = to_view(body.clip.skeleton());
    Ok(Prepared { document, other, avatar, base, mix, body, clock, view })
}

/// The frames that are kept, and the document seconds of the first.
fn trimmed(clip: &Clip, trim: Option<Trim>) -> Result<(Clip, f64), Problem> {
    let Some(Trim { start, end }) = trim else { return Ok((clip.clone(), 0.0)) };
    let cut = |start, end| match posewright::trim(&Motion::Clip(clip.clone()), start, end)? {
        Motion::Clip(part) => Ok(part),
        Motion::Take(_) => Err(Problem::unusable("points must be solved before they are trimmed")),
    };
    let skipped = clip.frame_count() - cut(start, f64::INFINITY)?.frame_count();
    Ok((cut(start, end)?, skipped as f64 * clip.frame_time()))
}

/// The hertz between entries, and the highest wave in each. A clip too short for a spectrum has none.
fn amplitudes(clip: &Clip) -> (f64, Vec<f32>) {
    let Ok(spectrum) = posewright::spectrum(clip, &Default::default()) else { return (1.0, Vec::new()) };
    let mut squares = vec![0.0_f32; clip.frame_count() / 2 + 1];
    for curve in spectrum.curves.iter().filter(|curve| curve.kind == CurveKind::Rotation) {
        squares.iter_mut().zip(curve.amplitudes()).for_each(|(sum, height)| *sum += height * height);
    }
    let pool = squares.len().div_ceil(MOST_AMPLITUDES);
    let highest = |squares: &[f32]| squares.iter().copied().fold(0.0, f32::max).sqrt().to_degrees();
    (spectrum.frequency_step * pool as f64, squares.chunks(pool).map(highest).collect())
}

/// What `posewright retarget` or `posewright scale` would make of it.
fn embodied(clip: &Clip, document: &Document, avatar: Option<&Avatar>, recipe: &Recipe) -> Result<Body, Problem> {
    let character = avatar.map(|avatar| &avatar.character).or(document.loaded.character.as_ref());
    let (size, mut options) = (recipe.age.map(Size::Age), ScaleOptions::default());
    options.childlike = recipe.childlike;
    let scaled = match (avatar, recipe.scales()) {
        (None, false) => return Ok(Body { clip: clip.clone(), character: character.cloned(), notes: Vec::new() }),
        (Some(avatar), false) => {
            let moved = posewright::retarget(clip, &avatar.character, &Default::default())?;
            return Ok(Body { clip: moved.clip, character: character.cloned(), notes: moved.notes });
        }
        (Some(avatar), true) => posewright::scale_to(clip, &avatar.character, size, &options)?,
        (None, true) => {
            let skin = character.filter(|character| size.is_some() && !character.is_bare());
            options.performer_height = skin.and_then(posewright::standing_height);
            posewright::scale(clip, size.unwrap_or(Size::Factor(1.0)), &options)?
        }
    };
    let character = character.map(|character| posewright::scaled_character(character, &scaled)).transpose()?;
    Ok(Body { clip: scaled.clip, character, notes: scaled.notes })
}

fn leg_length(skeleton: &Skeleton) -> Option<f32> {
    let rest = skeleton.points(&skeleton.rest_world());
    let [hip, knee, ankle] =
        [Landmark::LeftUpperLeg, Landmark::LeftLowerLeg, Landmark::LeftFoot].map(|at| rest.get(at));
    Some(hip?.distance(knee?) + knee?.distance(ankle?))
}
