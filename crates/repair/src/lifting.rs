//! Takes and streams that a camera saw. The method is in `posewright_lift`.

use posewright_core::{Camera, Frame, Take, Transform, Vec3, Viewpoint};
use posewright_lift::{LiftOptions, Lifted};

use crate::table::Draft;
use crate::{SolveOptions, Travel};

impl SolveOptions {
    /// With what `take` states of its numbers and its camera, where these options do not.
    pub fn for_take(&self, take: &Take) -> Self {
        let measure = take.view_measure().or(self.measure);
        let stated = if self.aspect.is_some() { Camera { size: None, ..take.camera() } } else { take.camera() };
        let camera = self.camera.or(stated);
        Self { measure, camera, aspect: self.aspect.or_else(|| take.picture_aspect()), ..self.clone() }
    }

    /// None unless the points are a picture's.
    pub(crate) fn lifting(&self) -> Option<LiftOptions> {
        self.measure.is_pictured().then_some(LiftOptions {
            measure: self.measure,
            camera: self.camera,
            aspect: self.aspect,
            is_mirrored: self.mirrored,
            up: self.up,
            height: self.height,
            is_steady: match self.travel {
                Travel::Auto => None,
                Travel::Feet => Some(false),
                Travel::None => Some(true),
            },
        })
    }
}

impl Draft {
    /// Reports what lifting has already replaced. Its points are believed all the same, as nothing better is known.
    pub fn note_lifting(&mut self, lifted: Option<&Lifted>) {
        for (joint, cue) in lifted.iter().flat_map(|lifted| lifted.invented()) {
            self.overrides[joint].get_or_insert(cue);
        }
    }
}

pub(crate) fn frame_of(lifted: Option<&Lifted>) -> Frame {
    lifted.map_or_else(Frame::default, |lifted| lifted.frame)
}

/// One for each frame. A frame with nobody in it has the one before it, or else the first.
pub(crate) fn viewpoints(seen: impl Iterator<Item = Option<Viewpoint>> + Clone) -> Vec<Viewpoint> {
    let Some(mut last) = seen.clone().flatten().next() else { return Vec::new() };
    let hold = |viewpoint: Option<Viewpoint>| {
        last = viewpoint.unwrap_or(last);
        last
    };
    seen.map(hold).collect()
}

/// The shift along the floor that puts someone's camera where that of the `first` of the people is.
pub(crate) fn beside(first: &[Viewpoint], own: &[Viewpoint]) -> Transform {
    let apart: Vec3 = first.iter().zip(own).map(|(a, b)| a.camera.translation - b.camera.translation).sum();
    Transform::from_translation(apart.with_y(0.0) / first.len().min(own.len()).max(1) as f32)
}
