//! One animated property between its keys.

use std::rc::Rc;

use glam::{Quat, Vec4};

use super::nodes::unit_rotation;
use super::scale::Trs;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TargetPath {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

pub(super) struct Curve {
    pub path: TargetPath,
    pub interpolation: Interpolation,
    /// In seconds: at least one, and never falling. Curves often share them.
    pub times: Rc<[f32]>,
    /// One for each key, or for a spline three: the tangent in, the value and the tangent out.
    pub values: Vec<Vec4>,
}

impl Curve {
    /// Sets the property as it is at `time`. A key within `slack` seconds counts as reached, and is taken as it is.
    ///
    /// A rotation of no length becomes NaN, which no clip accepts.
    pub fn apply(&self, time: f64, slack: f64, node: &mut Trs) {
        let value = self.at(time, slack);
        match self.path {
            TargetPath::Translation => node.translation = value.truncate(),
            TargetPath::Rotation => node.rotation = rotation(value),
            TargetPath::Scale => node.scale = value.truncate(),
            TargetPath::Weights => {}
        }
    }

    /// Whether straight lines between its keys are all there is to it.
    pub fn is_straight(&self) -> bool {
        self.interpolation == Interpolation::Linear || self.values.iter().all(|&value| value == self.values[0])
    }

    /// Its value at `time`. A weight is the first of the four numbers.
    pub fn at(&self, time: f64, slack: f64) -> Vec4 {
        let next = self.times.partition_point(|&key| f64::from(key) <= time + slack);
        let key = next.saturating_sub(1);
        let since = time - f64::from(self.times[key]);
        if since <= slack || next == self.times.len() {
            return self.value(key);
        }
        let (from, to, span) = (self.value(key), self.value(next), self.times[next] - self.times[key]);
        let share = since as f32 / span;
        match (self.interpolation, self.path) {
            (Interpolation::Step, _) => from,
            (Interpolation::Linear, TargetPath::Rotation) => rotation(from).slerp(rotation(to), share).into(),
            (Interpolation::Linear, _) => from.lerp(to, share),
            (Interpolation::CubicSpline, _) => {
                let (leaving, arriving, rest) = (self.values[3 * key + 2], self.values[3 * next], 1.0 - share);
                from.lerp(to, share * share * (3.0 - 2.0 * share))
                    + span * share * rest * (leaving * rest - arriving * share)
            }
        }
    }

    fn value(&self, key: usize) -> Vec4 {
        self.values[if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key }]
    }
}

fn rotation(value: Vec4) -> Quat {
    unit_rotation(value).unwrap_or(Quat::NAN)
}
