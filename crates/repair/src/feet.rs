//! Keeps planted feet still and all feet out of the floor. The method is in `posewright_motion::contact`.

use posewright_core::stats::smoothstep;
use posewright_core::{Cue, Landmark, Limb, Skeleton, Transform};
use posewright_motion::contact::{self, FootContacts, LivePlanter, Settings, Trust};

use posewright_motion::hull::{Clearance, Hull, REGIONS};

use crate::body::Proportions;
use crate::table::Draft;

/// Live, a correction is taken back over this many seconds before protection begins.
const LETTING_GO: f32 = 0.3;

/// How far under a floor at zero a joint may be, in metres.
const SUNK: f32 = 0.005;

/// A leg counts as invented when its ankle is. Sensors doubt toes all the time, under ankles that they see well.
fn trust(draft: &Draft) -> [Trust; 2] {
    Limb::LEGS.map(|leg| {
        let joints @ [_, _, ankle, _] = leg.joints();
        if draft.protects_any(&joints) {
            Trust::Protected
        } else if draft.trusts(ankle) && !matches!(draft.overrides[ankle], Some(Cue::Missing | Cue::SensorFlag)) {
            Trust::Seen
        } else {
            Trust::Invented
        }
    })
}

/// Lowering the hips would move every joint, so it is not done where any is protected.
fn settings(drafts: &[Draft], body: &Proportions, dt: f32, strength: f32) -> Settings {
    let mut settings = Settings::new(dt, body.size, strength);
    settings.lower_hips = !drafts.iter().any(|draft| draft.protects_any(Landmark::BODY));
    settings
}

/// Plants the feet of a whole clip: local transforms of `skeleton`, frame after frame, one frame for each draft.
pub(crate) fn plant(
    skeleton: &Skeleton,
    poses: &mut [Transform],
    drafts: &[Draft],
    body: &Proportions,
    dt: f32,
    strength: f32,
) -> Vec<FootContacts> {
    contact::plant(skeleton, poses, |frame| trust(&drafts[frame]), &settings(drafts, body, dt, strength))
}

/// Keeps all of a solved body out of a floor that lies at zero.
#[derive(Debug, Clone)]
pub(crate) struct FloorClamp(Option<Clearance>);

impl FloorClamp {
    pub fn new(skeleton: &Skeleton, strength: f32) -> Self {
        Self(Clearance::new(skeleton, Hull::new(skeleton, &[])).filter(|_| strength > 0.0))
    }

    pub fn clear(&mut self, local: &mut [Transform], draft: &Draft) {
        if let Some(clearance) = self.0.as_mut().filter(|_| !draft.protects_any(Landmark::BODY)) {
            clearance.lift(local, [-SUNK; REGIONS]);
        }
    }
}

/// Plants the feet of a stream.
#[derive(Debug, Clone)]
pub(crate) struct LiveFeet {
    planter: Option<LivePlanter>,
    /// For each of the skeleton's joints, the leg that it belongs to.
    legs: Vec<Option<Limb>>,
    unplanted: Vec<Transform>,
    dt: f32,
    strength: f32,
}

impl LiveFeet {
    /// Only the hierarchy and humanoid map of `skeleton` hold for good: bone lengths come with each pose.
    pub fn new(skeleton: &Skeleton, dt: f32, strength: f32) -> Self {
        let leg_of = |joint: usize| {
            let carries = |hip: usize| skeleton.carries(hip, joint);
            Limb::LEGS.into_iter().find(|leg| skeleton.humanoid().get(leg.joints()[0]).is_some_and(carries))
        };
        let legs = (0..skeleton.joint_count()).map(leg_of).collect();
        Self { planter: LivePlanter::new(skeleton), legs, unplanted: skeleton.rest_local(), dt, strength }
    }

    /// `until_protected` gives the seconds until one of some joints is protected.
    pub fn step(
        &mut self,
        local: &mut [Transform],
        draft: &Draft,
        body: &Proportions,
        until_protected: impl Fn(&[Landmark]) -> f32,
    ) -> FootContacts {
        let Some(planter) = &mut self.planter else { return FootContacts::default() };
        self.unplanted.copy_from_slice(local);
        let contacts =
            planter.step(local, trust(draft), &settings(std::slice::from_ref(draft), body, self.dt, self.strength));
        if until_protected(Landmark::BODY) < LETTING_GO {
            for ((local, unplanted), leg) in local.iter_mut().zip(&self.unplanted).zip(&self.legs) {
                let wait = leg.map_or_else(|| until_protected(Landmark::BODY), |leg| until_protected(&leg.joints()));
                *local = unplanted.lerp(*local, smoothstep(0.0, LETTING_GO, wait));
            }
        }
        contacts
    }
}
