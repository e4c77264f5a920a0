//! Makes landmarks and expressions of what our own tracker sees.

use posewright::{Error, Frame, ReadOptions, Vec3};
use posewright_formats::LiveLayout;
use posewright_vision::{EXPRESSIONS, HAND_LANDMARKS, LANDMARKS, Neutral, Part, Sighting};

/// Each part's name, and its number of points.
const PARTS: [(&str, usize); 4] =
    [("pose", LANDMARKS), ("left_hand", HAND_LANDMARKS), ("right_hand", HAND_LANDMARKS), ("head", 3)];

/// Makes a frame of landmarks of the parts of each sighting.
#[derive(Debug, Clone, Default)]
pub struct Tracked {
    layout: Option<LiveLayout>,
    neutral: Neutral,
}

impl Tracked {
    /// In shares of the picture, with depths in metres. With no `parts`, nobody was seen.
    pub fn frame(&mut self, parts: &[Part]) -> Result<Frame, Error> {
        if parts.is_empty() {
            return Ok(Frame::default());
        }
        let (mut points, mut confidence) = (Vec::new(), Vec::new());
        for (name, count) in PARTS {
            let (own, end) =
                (parts.iter().filter(|part| part.name == name).flat_map(|part| &part.points), points.len() + count);
            points.extend(own.clone().map(|(image, world, _)| image.with_z(world.z)));
            confidence.extend(own.map(|point| point.2));
            points.resize(end, Vec3::NAN);
            confidence.resize(end, 0.0);
        }
        let layout = match &mut self.layout {
            Some(layout) => layout,
            slot => {
                let names =
                    PARTS.into_iter().flat_map(|(name, count)| (0..count).map(move |at| format!("{name}_{at}")));
                let mut options = ReadOptions::default();
                (options.layout, options.unit) = (Some("mediapipe".into()), Some(1.0));
                slot.insert(LiveLayout::new(&names.collect::<Vec<_>>(), &points, &options)?)
            }
        };
        Ok(layout.frame(&points, &confidence))
    }

    pub(crate) fn face(&mut self, sighting: Option<&Sighting>) -> Option<[f32; EXPRESSIONS.len()]> {
        let face = sighting?.face.as_deref()?;
        self.neutral.learn(face);
        Some(self.neutral.expressions(face))
    }
}
