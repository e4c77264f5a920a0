//! What every container of points parses into, and how that becomes a take.

mod arrays;
mod confidence;
mod depth;
mod live;
mod people;
mod restore;
#[cfg(test)]
mod tests;
mod zeros;

use glam::Vec3;
use posewright_core::{Camera, Measure, Note, Take, Weights};

pub use arrays::read_arrays;
pub use live::LiveLayout;
pub(crate) use restore::Replacement;
pub use restore::Restored;

use crate::layout::{self, PointSample};
use crate::{Format, FormatError, Loaded, Motion, ReadOptions, Result, joints};

/// Points as a file holds them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recording {
    /// As the file spells them. An unnamed point is named by its index: `0`, `1` and so on.
    pub names: Vec<String>,
    /// Seconds, one for each frame, never falling.
    pub times: Vec<f64>,
    /// At least one, in order of first appearance.
    pub people: Vec<Person>,
    /// Where the file states it.
    pub metres_per_unit: Option<f32>,
    /// The layout's name, where the container settles it.
    pub layout_hint: Option<&'static str>,
    pub camera: Camera,
    /// The file states that its points are [`Measure::Tracked`].
    pub is_tracked: bool,
    /// Of the only person, where the file has expressions.
    pub face: Weights,
    pub notes: Vec<Note>,
}

/// One tracked body.
#[derive(Debug, Clone, Default)]
pub(crate) struct Person {
    pub id: String,
    /// One for each name, frame after frame, in the file's own numbers. NaN where missing or the person is absent.
    pub positions: Vec<Vec3>,
    /// Laid out as the positions are, in the file's own numbers: shares, tracking states or percent. NaN if unstated.
    pub confidence: Option<Vec<f32>>,
    /// Where the file has positions in metres and also places in a picture: those places, laid out alike.
    pub picture: Option<Vec<Vec3>>,
}

impl Person {
    /// With this many `samples`, all of them missing.
    pub fn absent(id: String, samples: usize, has_confidence: bool) -> Self {
        let confidence = has_confidence.then(|| vec![f32::NAN; samples]);
        Self { id, positions: vec![Vec3::NAN; samples], confidence, picture: None }
    }
}

impl Recording {
    /// The unit that the user or else the file states.
    fn stated_unit(&self, options: &ReadOptions) -> Option<f32> {
        options.unit.or(self.metres_per_unit)
    }

    fn choose(&self, options: &ReadOptions) -> Result<people::Choice> {
        if self.names.is_empty() || self.times.is_empty() || self.people.is_empty() {
            return Err(nobody());
        }
        people::choose(self, options.person.as_deref())
    }
}

fn nobody() -> FormatError {
    let cause = "every point is empty or zero in every frame";
    FormatError::malformed(cause, "record again with the body in the sensor's view")
}

/// Makes a take with the recording's frames and times. Its points are the recording's, then any derived landmarks.
pub(crate) fn interpret(recording: Recording, format: Format, options: &ReadOptions) -> Result<Loaded> {
    let (mut choice, unit) = (recording.choose(options)?, recording.stated_unit(options));
    let Recording { names, times, people, layout_hint, camera, is_tracked, face, mut notes, .. } = recording;
    let width = names.len();
    let Person { mut positions, mut confidence, picture, .. } = choice.gather(people, width);
    notes.append(&mut choice.notes);

    let flat = depth::flatten(&mut positions, &mut confidence, width, &mut notes)?;
    let sample = PointSample::new(&positions, width);
    let binding = layout::bind(&names, &sample, options.layout.as_deref().or(layout_hint), &mut notes)?;
    notes.extend(binding.coverage(&names));
    let names = binding.names(&names);
    joints::check_size(names.len(), times.len())?;

    let lost = zeros::mark_lost(&names[..width], &mut positions);
    if !positions.iter().any(|point| point.is_finite()) {
        return Err(nobody());
    }
    if lost > 0 {
        notes.push(Note::warning(format!("{lost} of {} positions are 0, 0, 0, and count as missing", positions.len())));
    }
    if let Some(confidence) = &mut confidence {
        confidence::scale(confidence, &positions, &mut notes);
    }
    let measure = if let Some(flat) = flat {
        flat
    } else if is_tracked {
        Measure::Tracked
    } else if let Some(unit) = unit {
        positions.iter_mut().for_each(|point| *point *= unit);
        Measure::Metres
    } else {
        depth::pictured(&sample, &binding, &mut notes)
    };
    if measure == Measure::Pixels {
        positions.iter_mut().filter(|point| point.is_finite()).for_each(|point| point.z = 0.0);
    }
    binding.derive(&mut positions, &mut confidence);

    let mut take = Take::new(names, times, positions)?;
    take = take.with_measure(measure).with_camera(camera).with_face(face)?;
    let is_image = |picture: &Vec<Vec3>| PointSample::new(picture, width).pictured(&binding) == Some(Measure::Image);
    if let Some(mut picture) = picture.filter(|picture| !measure.is_pictured() && is_image(picture)) {
        binding.derive(&mut picture, &mut None);
        take = take.with_picture(picture.into_iter().map(Vec3::truncate).collect())?;
    }
    if let Some(confidence) = confidence {
        take = take.with_confidence(confidence)?;
    }
    let (motion, layout) = (Motion::Take(take), Some(binding.name));
    Ok(Loaded { motion, notes, format, layout, people: choice.people, person: Some(choice.id), character: None })
}
