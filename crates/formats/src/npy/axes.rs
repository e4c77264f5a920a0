//! Which axes of an array are people, frames, points and coordinates.

use posewright_core::{Note, stats};

use super::array::{Array, Dimension};
use crate::layout::is_known_count;
use crate::{FormatError, Result};

/// An axis is time if numbers change this many times less along it than from point to point.
const SMOOTHER: f32 = 2.0;
/// Steps are measured on this many indices of each axis.
const PROBED: usize = 64;

const SINGLE: Dimension = Dimension { size: 1, stride: 0 };

#[derive(Debug, Clone, Copy)]
pub(super) struct Axes {
    pub people: Dimension,
    pub frames: Dimension,
    pub points: Dimension,
    /// x, y, z and perhaps a confidence.
    pub parts: Dimension,
}

impl Axes {
    pub fn index(&self, person: usize, frame: usize, point: usize, part: usize) -> usize {
        person * self.people.stride + frame * self.frames.stride + point * self.points.stride + part * self.parts.stride
    }

    /// Whether it has the shape in which text-to-motion models give their samples.
    pub fn is_generated(array: &Array) -> bool {
        matches!(array.shape[..], [_, points, 3, frames] if is_known_count(points) && frames > 4)
    }

    /// Goes by the shape alone, and takes frames to come before points.
    pub fn of(array: &Array) -> Result<Self> {
        let mut all = array.axes.clone();
        while all.len() > 4 && all[0].size == 1 {
            all.remove(0);
        }
        let is_parts = |axis: Dimension| matches!(axis.size, 3 | 4);
        let (people, frames, points, parts) = match all[..] {
            _ if array.shape.contains(&0) => return Err(refuse(array, "is empty")),
            [points, parts] if is_parts(parts) && is_known_count(points.size) => (SINGLE, SINGLE, points, parts),
            [frames, row] => {
                let known = |size: &usize| row.size % size == 0 && is_known_count(row.size / size);
                let size = [3, 4, 2].into_iter().find(known).or((row.size % 3 == 0).then_some(3));
                let size = size.ok_or_else(|| refuse(array, "does not hold three numbers for each point"))?;
                let points = Dimension { size: row.size / size, stride: row.stride * size };
                (SINGLE, frames, points, Dimension { size, ..row })
            }
            [frames, points, parts] if parts.size <= 4 => (SINGLE, frames, points, parts),
            [frames, parts, points] | [parts, frames, points] if is_parts(parts) => (SINGLE, frames, points, parts),
            [parts, frames, points, people] if parts.size == 3 && people.size <= 2 => (people, frames, points, parts),
            [people, points, parts, frames] if Self::is_generated(array) => (people, frames, points, parts),
            [a, b, points, parts] if a.size <= b.size => (a, b, points, parts),
            [frames, people, points, parts] => (people, frames, points, parts),
            _ => return Err(refuse(array, "is not points over time")),
        };
        match parts.size {
            2..=4 => Ok(Self { people, frames, points, parts }),
            _ => Err(refuse(array, "does not hold three numbers for each point")),
        }
    }

    /// Exchanges frames and points where the numbers show that time runs along the later axis.
    pub fn settled(self, array: &Array, file: &[u8], notes: &mut Vec<Note>) -> Result<Self> {
        if array.shape.len() != 3 {
            return Ok(self);
        }
        let spread = |axis: Dimension| (0..axis.size - 1).step_by(axis.size.div_ceil(PROBED));
        let step = |along: Dimension| {
            let starts = spread(self.frames).flat_map(|frame| spread(self.points).map(move |point| (frame, point)));
            let steps = starts.filter_map(|(frame, point)| {
                let x = |index: usize| array.get(file, index).filter(|x| x.is_finite() && *x != 0.0);
                let index = self.index(0, frame, point, 0);
                Some((x(index)? - x(index + along.stride)?).abs() as f32)
            });
            stats::median_of(steps)
        };
        let (first, second) = (step(self.frames), step(self.points));
        let is_smoother = |a: Option<f32>, b: Option<f32>| a.zip(b).is_some_and(|(a, b)| a * SMOOTHER < b);
        let is_usual = array.shape[2] <= 4;
        // The points of a face lie closer together than a body moves in a frame, so a known count is believed.
        let is_plain = is_known_count(self.points.size) && (is_usual || !is_known_count(self.frames.size));
        if !is_plain && is_smoother(second, first) {
            let (points, frames) = (self.frames, self.points);
            notes.push(Note::warning(format!("the array is read as {} points by {} frames", points.size, frames.size)));
            Ok(Self { frames, points, ..self })
        } else if is_plain || is_usual || is_smoother(first, second) {
            Ok(self)
        } else {
            Err(refuse(array, "does not show which axis is time"))
        }
    }
}

fn refuse(array: &Array, reason: &str) -> FormatError {
    let shape: Vec<String> = array.shape.iter().take(8).map(usize::to_string).collect();
    let cause = format!("the array of shape ({}) {reason}", shape.join(", "));
    FormatError::malformed(cause, "save points in the shape (frames, points, 3)")
}
