//! The last stage: the page's keys, which belong to the document, become warp keys on the body that is shown.

use posewright::{Clip, Falloff, FileSpace, ReachKey, RetimeKey, Transform, Vec3, WarpKeys, Warped};

use crate::Problem;
use crate::recipe::Warp;
use crate::stages::Prepared;

/// The keys that lie within the trim, in the body's seconds and metres.
pub struct Placed {
    /// Each with its index in the recipe.
    pub reach: Vec<(usize, Goal)>,
    pub retime: Vec<(usize, RetimeKey)>,
    falloff: f64,
    plant_feet: bool,
}

pub struct Goal {
    joint: String,
    pub time: f64,
    until: Option<f64>,
    /// In the body's world, which is its file's.
    pub position: Vec3,
}

impl Placed {
    pub fn new(prepared: &Prepared, warp: &Warp) -> Result<Self, Problem> {
        let (clip, clock) = (&prepared.body.clip, prepared.clock);
        let (slack, end) = (0.5 * clip.frame_time(), clip.duration());
        let within = |time: f64| (-slack..=end + slack).contains(&time).then(|| time.clamp(0.0, end));
        let (mut reach, mut retime, mut sampler) = (Vec::new(), Vec::new(), Sampler::new(clip));
        for (index, key) in warp.reach.iter().enumerate() {
            let Some(time) = within(clock.to_body(key.time)) else { continue };
            let joint = clip.skeleton().find(&key.joint).ok_or_else(|| {
                Problem::unusable(format!("a key moves `{}`, which this body lacks; remove that key", key.joint))
            })?;
            let offset = prepared.view.conjugate() * Vec3::from(key.offset) * clock.size;
            let position = sampler.world(time)[joint].translation + offset;
            let until = key.until.map(|until| clock.to_body(until).clamp(time, end));
            reach.push((index, Goal { joint: key.joint.clone(), time, until, position }));
        }
        for (index, key) in warp.retime.iter().enumerate() {
            // The first frame cannot move, and nothing can come before it.
            let (from, to) = (within(clock.to_body(key.from)), clock.to_body(key.to));
            retime.extend(from.filter(|&from| from.min(to) > slack).map(|from| (index, RetimeKey::new(from, to))));
        }
        Ok(Self { reach, retime, falloff: warp.falloff, plant_feet: warp.plant_feet })
    }

    pub fn is_empty(&self) -> bool {
        self.reach.is_empty() && self.retime.is_empty()
    }

    /// As they would be typed for a file in this `space`.
    pub fn typed(&self, space: FileSpace) -> WarpKeys {
        let reach = |(_, goal): &(usize, Goal)| {
            let mut key = ReachKey::new(goal.time, &goal.joint, space.export_point(goal.position).as_dvec3().into());
            key.until = goal.until;
            key
        };
        let mut keys = WarpKeys::default();
        (keys.falloff, keys.plant_feet) = (Falloff::even(self.falloff), self.plant_feet);
        keys.reach = self.reach.iter().map(reach).collect();
        keys.retime = self.retime.iter().map(|(_, key)| key.clone()).collect();
        keys
    }

    pub fn warp(&self, clip: &Clip) -> Result<Warped, Problem> {
        Ok(posewright::warp(clip, &self.typed(clip.file_space()), &Default::default())?)
    }
}

/// World poses of a clip at any time.
pub struct Sampler<'a> {
    clip: &'a Clip,
    local: Vec<Transform>,
    world: Vec<Transform>,
}

impl<'a> Sampler<'a> {
    pub fn new(clip: &'a Clip) -> Self {
        Self { clip, local: clip.pose(0).to_vec(), world: clip.pose(0).to_vec() }
    }

    pub fn world(&mut self, time: f64) -> &[Transform] {
        self.clip.sample(time, &mut self.local);
        self.clip.skeleton().to_world(&self.local, &mut self.world);
        &self.world
    }
}
