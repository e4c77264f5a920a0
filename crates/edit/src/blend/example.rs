//! A clip, with what is worked out about it once.

use glam::Vec3;
use posewright_core::stats::quantile;
use posewright_core::{Clip, Contacts, Note};

use super::armature::Armature;
use super::cloud::Clouds;
use super::conform::conform;
use super::curves::frames;
use super::supports::ContactDepths;
use crate::EditError;

/// The floor is where the lowest joint stays under for this share of the time.
const FLOOR_SHARE: f32 = 0.1;
/// The floor at one moment is found from this many seconds to either side, which outlasts a jump.
const FLOOR_TIME: f64 = 1.0;
/// Feet that stand at heights this far apart, in an adult's metres, have climbed. The lowest stairs rise 0.12.
const STAIR: f32 = 0.11;

#[derive(Debug, Clone)]
pub(super) struct Example {
    pub clip: Clip,
    pub contacts: ContactDepths,
    pub clouds: Clouds,
    /// The height of the whole clip's floor.
    pub floor: f32,
    /// Whether it stands at several heights, as on stairs.
    pub has_levels: bool,
    /// The height of the lowest joint in each frame.
    lowest: Vec<f32>,
}

impl Example {
    /// The clips on the first one's skeleton, and that skeleton.
    pub fn all(clips: &[&Clip], notes: &mut Vec<Note>) -> Result<(Armature, Vec<Self>), EditError> {
        let clips = conform(clips, notes)?;
        let rig = Armature::new(&clips);
        // What one clip knows of its contacts would be lost in a mix with another that knows nothing.
        let legs = rig.feet.legs.as_ref().filter(|_| clips.iter().any(|clip| clip.contacts().is_some()));
        let source = |clip: Clip| {
            let contacts = legs.map(|legs| Contacts::from_weights(&legs.contacts(&clip)));
            Self::new(&rig, if contacts.is_some() { clip.with_contacts(contacts) } else { clip })
        };
        let sources = clips.into_iter().map(source).collect();
        Ok((rig, sources))
    }

    fn new(rig: &Armature, clip: Clip) -> Self {
        let mut world = rig.skeleton.rest_local();
        let mut places = Vec::with_capacity(rig.compared.len() * clip.frame_count());
        for local in clip.poses() {
            rig.skeleton.to_world(local, &mut world);
            places.extend(rig.compared.iter().map(|&(joint, _)| world[joint].translation));
        }
        let lowest_of = |places: &[Vec3]| places.iter().map(|place| place.y).fold(f32::MAX, f32::min);
        // A thing that stands on nothing, such as a bird or a hand, has no floor to be brought to.
        let lowest: Vec<f32> = if rig.feet.is_empty() {
            vec![0.0; clip.frame_count()]
        } else {
            places.chunks_exact(rig.compared.len()).map(lowest_of).collect()
        };
        let floor = quantile(&mut lowest.clone(), FLOOR_SHARE).unwrap_or(0.0);
        let contacts = rig.feet.contacts(&clip, rig.size);
        let stands = |&frame: &usize| (0..contacts.len()).any(|point| contacts.firmness(point, frame as f64) > 0.5);
        let mut levels: Vec<f32> = (0..lowest.len()).filter(stands).map(|frame| lowest[frame]).collect();
        let [low, high] = [FLOOR_SHARE, 1.0 - FLOOR_SHARE].map(|share| quantile(&mut levels, share).unwrap_or(0.0));
        let has_levels = high - low > STAIR * rig.size;
        let floors = if has_levels { lowest.clone() } else { vec![floor; lowest.len()] };
        let clouds = Clouds::new(rig, &places, &contacts, &floors, clip.frame_time());
        Self { clouds, clip, contacts, floor, has_levels, lowest }
    }

    /// The last frame.
    pub fn last(&self) -> usize {
        self.clip.frame_count() - 1
    }

    /// The height of the floor about one frame, which on stairs is not the whole clip's.
    pub fn floor_at(&self, frame: usize) -> f32 {
        let reach = frames(FLOOR_TIME, self.clip.frame_time()).min(self.last());
        let mut about = self.lowest[frame.saturating_sub(reach)..=(frame + reach).min(self.last())].to_vec();
        quantile(&mut about, FLOOR_SHARE).unwrap_or(self.floor)
    }
}
