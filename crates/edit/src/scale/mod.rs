//! Dynamic scaling: the same performance by a smaller or a larger body, under the same gravity.
//!
//! Lengths go by L and time by its root (`uniform`, `laws`). For a body of other proportions (`growth`,
//! `proportions`) L is the ratio of the legs, which carry it. The scaled motion is then retargeted to that body, and
//! its hands (`hands`) and its centre of mass (`mass`, `flight`) are put right.

mod flight;
mod growth;
mod hands;
mod laws;
mod mass;
mod proportions;
mod uniform;

use std::ops::{Range, RangeInclusive};

use posewright_core::{Clip, Mesh, Note, Setting, Skeleton};

use self::growth::BodySegment;
pub use self::growth::Sex;
pub use self::laws::{Quantity, ScalingLaws};
pub use self::mass::centre_of_mass;
pub(crate) use self::uniform::time as slowed;
use crate::retarget::Measurements;
use crate::{EditError, RetargetOptions, retarget};

/// The factors that lengths can be scaled by. Past them, a clip is a few frames or many hours long.
const FACTORS: RangeInclusive<f32> = 0.001..=1000.0;
/// The heights that a body can have, in metres.
const HEIGHTS: RangeInclusive<f32> = 0.01..=1000.0;

/// The size that a body is to have.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// So many times its own.
    Factor(f32),
    /// So many metres from the soles to the crown.
    Height(f32),
    /// The median height at so many years, from 2 to 20, with that age's proportions and masses.
    Age(f32),
}

/// How motion is scaled.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ScaleOptions {
    /// Leaves time alone. This is the first stage by itself, in which a small body floats and a large one drops.
    pub length_only: bool,
    /// Which growth chart an age is read from. With none, the height is midway between the two.
    pub sex: Option<Sex>,
    /// The performer's height in the clip's metres. With none, it is measured on the skeleton.
    pub performer_height: Option<f32>,
    /// The performer's age in years. With none, an adult's.
    pub performer_age: Option<f32>,
    /// How the motion is put on a body of other proportions.
    pub retarget: RetargetOptions,
    /// How much of a child's manner a humanoid is given, from 0 for none to 1 for that of children of five to nine.
    pub childlike: f32,
    /// Chooses how the childlike repetitions and steps differ. The same seed gives the same motion.
    pub seed: u64,
}

/// Motion at its new size.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scaled {
    /// At the source's frame rate.
    pub clip: Clip,
    /// The laws for the factor by which travel was scaled.
    pub laws: ScalingLaws,
    /// The new body's height in metres, if it is known.
    pub height: Option<f32>,
    /// For each joint of the clip, how many times larger its bone has become.
    pub bone_factors: Vec<f32>,
    /// The frames in which the centre of mass was put on a parabola. A body of the same shape needs none.
    pub flights: Vec<Range<usize>>,
    /// What was guessed, or could not be carried over.
    pub notes: Vec<Note>,
}

impl Size {
    /// Refuses a size that no body can be given.
    pub fn check(self) -> Result<(), EditError> {
        match self {
            Self::Factor(factor) => within("the factor", factor, FACTORS),
            Self::Height(height) => within("the height in metres", height, HEIGHTS),
            Self::Age(age) => within("the age in years, for the growth table,", age, growth::AGES),
        }
    }

    /// The factor that gives this size to a body of `height` metres.
    fn factor(self, height: Option<f32>, sex: Option<Sex>) -> Result<f32, EditError> {
        let wanted = match self {
            Self::Factor(factor) => return Ok(factor),
            Self::Height(height) => height,
            Self::Age(age) => growth::stature(age, sex),
        };
        Ok(wanted / height.ok_or(EditError::NoHeight)?)
    }
}

impl ScaleOptions {
    /// Refuses values that no performer has.
    pub fn check(&self) -> Result<(), EditError> {
        within("the amount of childlike manner", self.childlike, 0.0..=1.0)?;
        self.performer_height.map_or(Ok(()), |height| within("the performer's height in metres", height, HEIGHTS))?;
        self.performer_age.map_or(Ok(()), |age| within("the performer's age in years", age, 2.0..=120.0))
    }

    fn source_age(&self) -> f32 {
        self.performer_age.unwrap_or(growth::ADULT)
    }
}

fn within(what: &str, value: f32, range: RangeInclusive<f32>) -> Result<(), EditError> {
    let problem = || EditError::Size(format!("{what} must be from {} to {}, not {value}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(problem)
}

/// Scales a clip and its own skeleton about the origin. A factor suits any skeleton; an age needs a humanoid.
pub fn scale(clip: &Clip, size: Size, options: &ScaleOptions) -> Result<Scaled, EditError> {
    size.check()?;
    options.check()?;
    let measured = Measurements::of_clip(clip);
    let height = options.performer_height.or(measured.height());
    let mut scaled = match size {
        Size::Age(age) => to_age(clip, &measured, age, options)?,
        _ => same_shape(clip, size.factor(height, options.sex)?, options)?,
    };
    scaled.height = height.map(|height| size.factor(Some(height), options.sex).unwrap_or(1.0) * height);
    if let (Some(height), None, Size::Height(_) | Size::Age(_)) = (height, options.performer_height, size) {
        scaled.notes.insert(0, Note::guess(format!("the performer is {height:.2} m tall"), Setting::PerformerHeight));
    }
    with_manner(scaled, options)
}

/// Scales a clip to `target` and puts it on it. The `skin` may be empty.
///
/// The target keeps its proportions, and its size too unless another is given. Its masses are those of the given age,
/// or else of the age at which a child is as tall.
pub fn scale_to(
    clip: &Clip,
    target: &Skeleton,
    skin: &[Mesh],
    size: Option<Size>,
    options: &ScaleOptions,
) -> Result<Scaled, EditError> {
    size.map_or(Ok(()), Size::check)?;
    options.check()?;
    // This says best what either rig lacks.
    crate::Retargeter::new(clip.skeleton(), target, &[], &options.retarget)?;
    let own_height = standing_height(target, skin);
    let factor = size.map_or(Ok(1.0), |size| size.factor(own_height, options.sex))?;
    let height = own_height.map(|height| height * factor);
    let age = match size {
        Some(Size::Age(age)) => age,
        _ => height.map_or(growth::ADULT, |height| growth::age_of(height, options.sex)),
    };
    let mut skin = skin.to_vec();
    skin.iter_mut().flat_map(|mesh| &mut mesh.positions).for_each(|position| *position *= factor);
    let body = NewBody { skeleton: &uniform::skeleton(target, factor)?, skin: &skin, age, is_own_rig: false };
    let scaled = other_shape(clip, &Measurements::of_clip(clip), &body, options)?;
    with_manner(Scaled { height, bone_factors: vec![factor; target.joint_count()], ..scaled }, options)
}

/// Adds a child's manner. That moves the limbs in the air, so the centre of mass is put back on its parabolas.
fn with_manner(scaled: Scaled, options: &ScaleOptions) -> Result<Scaled, EditError> {
    if options.childlike == 0.0 {
        return Ok(scaled);
    }
    let (manner, skeleton) =
        (|clip: &Clip| crate::manner::childlike(clip, options.childlike, options.seed), scaled.clip.skeleton());
    // A rig whose feet or hands hang loose from its limbs gets the manner on a plain one.
    let clip = manner(&scaled.clip).or_else(|refusal| {
        let onto =
            |clip: &Clip, rig: &Skeleton| retarget(clip, rig, &[], &RetargetOptions::default()).map(|it| it.clip);
        let plain =
            crate::retarget::plain_rig(skeleton).and_then(|rig| onto(&scaled.clip, &rig)).and_then(|it| manner(&it));
        onto(&plain.map_err(|_| refusal)?, skeleton).map(|clip| clip.with_file_space(scaled.clip.file_space()))
    })?;
    let age = scaled.height.map_or(growth::ADULT, |height| growth::age_of(height, options.sex));
    let flights =
        if options.length_only { Vec::new() } else { flight::find(&clip, &Measurements::of_clip(&clip), age) };
    let clip = flight::follow(&clip, &flights, age)?;
    Ok(Scaled { clip, flights: flights.into_iter().map(|flight| flight.frames).collect(), ..scaled })
}

/// A humanoid's height in metres, standing straight. The `skin`, which may be empty, shows its soles and its crown.
pub fn standing_height(skeleton: &Skeleton, skin: &[Mesh]) -> Option<f32> {
    Measurements::of_rig(skeleton, skin).height()
}

fn same_shape(clip: &Clip, factor: f32, options: &ScaleOptions) -> Result<Scaled, EditError> {
    if !FACTORS.contains(&factor) {
        return Err(EditError::UnlikelyFactor(factor));
    }
    let laws = ScalingLaws::geometric(factor.into())?;
    let resized = uniform::lengths(clip, factor)?;
    let clip = if options.length_only { resized } else { uniform::time(&resized, laws.factor(Quantity::Time))? };
    let bone_factors = vec![factor; clip.skeleton().joint_count()];
    Ok(Scaled { clip, laws, height: None, bone_factors, flights: Vec::new(), notes: Vec::new() })
}

fn to_age(clip: &Clip, measured: &Measurements, age: f32, options: &ScaleOptions) -> Result<Scaled, EditError> {
    let skeleton = clip.skeleton();
    let shape = proportions::factors(skeleton, options.source_age(), age);
    let reshaped = proportions::reshape(skeleton, &shape)?;
    let [before, after] = [skeleton, &reshaped].map(|rig| Measurements::of_rig(rig, &[]).neck());
    let (Some(before), Some(after), Some(height), Some(_)) =
        (before, after, options.performer_height.or(measured.height()), measured.leg())
    else {
        return Err(EditError::SourceNotHumanoid(skeleton.humanoid().missing()));
    };
    // The performer's own build is kept, so the table's ratios change the height a little.
    let head = (height - before).max(0.0);
    let new_head = head * BodySegment::Head.length_share(age) / BodySegment::Head.length_share(options.source_age());
    let height = height * (after + new_head) / (before + head);
    let factor = growth::stature(age, options.sex) / height;
    let body = NewBody { skeleton: &uniform::skeleton(&reshaped, factor)?, skin: &[], age, is_own_rig: true };
    let scaled = other_shape(clip, measured, &body, options)?;
    Ok(Scaled { bone_factors: shape.into_iter().map(|share| share * factor).collect(), ..scaled })
}

/// A body of other proportions than the performer's, at its final size.
struct NewBody<'a> {
    skeleton: &'a Skeleton,
    skin: &'a [Mesh],
    /// In years.
    age: f32,
    /// Whether it has the performer's own joints.
    is_own_rig: bool,
}

fn other_shape(
    clip: &Clip,
    measured: &Measurements,
    body: &NewBody,
    options: &ScaleOptions,
) -> Result<Scaled, EditError> {
    let new_measured = Measurements::of_rig(body.skeleton, body.skin);
    let (Some(old_leg), Some(leg)) = (measured.leg(), new_measured.leg()) else {
        return Err(EditError::NoLegs);
    };
    let scaled = same_shape(clip, leg / old_leg, options)?;
    let (source, measured) = (&scaled.clip, Measurements::of_clip(&scaled.clip));
    let retargeted = retarget(source, body.skeleton, body.skin, &options.retarget)?;
    let (mut moved, mut notes) = (retargeted.clip, retargeted.notes);
    let mut spaces = [measured.space(), new_measured.space()];
    if body.is_own_rig {
        moved = proportions::restore(source, &moved, spaces[0].translation.y)?;
        spaces[1] = spaces[0];
        // The rig keeps its own joints and its own floor, so nothing was left behind.
        notes.clear();
    }
    if !options.retarget.in_place {
        moved = hands::keep_down(source, &moved, spaces, leg)?;
    }
    let flights = if options.length_only { Vec::new() } else { flight::find(source, &measured, options.source_age()) };
    let clip = flight::follow(&moved, &flights, body.age)?;
    let flights = flights.into_iter().map(|flight| flight.frames).collect();
    Ok(Scaled { clip, flights, notes, ..scaled })
}
