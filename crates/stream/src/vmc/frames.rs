//! Gathers VMC messages into frames. The protocol marks no frame's start or end.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use posewright::Landmark::{LeftThumbIntermediate, LeftThumbProximal, RightThumbIntermediate, RightThumbProximal};
use posewright_core::limits;

use super::{Relayed, VmcMessage, decode_vmc};
use crate::rig::{BoneSet, Bones};
use crate::timeline::{LATEST, MOST_LATE};

/// How many timed datagrams are remembered, to know one that comes again.
const REMEMBERED: usize = 32;
/// Frames that arrive together are this many seconds apart.
const SHORTEST_STEP: f64 = 1e-4;

/// A frame, in which bones that did not come are as they last were.
#[derive(Debug, Clone)]
pub(crate) struct VmcFrame {
    /// Seconds since the first frame.
    pub time: f64,
    pub bones: Bones,
    pub face: Vec<(String, f32)>,
    pub relayed: Relayed,
}

/// A frame ends when every bone known has come, a bone comes again, the sender's clock moves on, or the line is quiet.
#[derive(Debug, Default)]
pub(crate) struct Gatherer {
    bones: Bones,
    face: Vec<(String, f32)>,
    relayed: Relayed,
    /// Whether the receivers show another avatar than the sender's, which they must then not be told to load.
    has_own_avatar: bool,
    has_metacarpals: bool,
    /// The bones that have come since the last frame, and those that had ever come by then.
    fresh: BoneSet,
    known: BoneSet,
    /// The sender's clock, and whether it has moved since the last frame.
    clock: Option<f32>,
    has_ticked: bool,
    /// When the latest bone arrived.
    arrived: f64,
    /// Of the last frame: our time, when it arrived, and the sender's time if it had one of its own.
    last: Option<(f64, f64, Option<f32>)>,
    recent: VecDeque<u64>,
    late_in_a_row: u32,
    /// Set by a late or repeated time, since the untimed datagrams that follow it are the rest of that frame.
    is_stale: bool,
    /// The frames that are complete, for the caller to take.
    pub frames: Vec<VmcFrame>,
    pub late: u64,
    pub malformed: u64,
}

impl Gatherer {
    pub fn new(has_own_avatar: bool) -> Self {
        Self { has_own_avatar, relayed: Relayed { face: true, ..Relayed::default() }, ..Self::default() }
    }

    /// Takes a datagram that arrived at `now` seconds, and gives the messages to pass on.
    pub fn take<'a>(&mut self, datagram: &'a [u8], now: f64) -> Vec<&'a [u8]> {
        let mut others = Vec::new();
        let Ok(messages) = decode_vmc(datagram) else {
            self.malformed += 1;
            return others;
        };
        let time =
            messages.iter().find_map(|message| if let VmcMessage::Time(time) = message { Some(*time) } else { None });
        if let Some(time) = time {
            let has_bones = messages.iter().any(|message| matches!(message, VmcMessage::Bone(..)));
            self.is_stale = self.is_late(time, datagram, has_bones);
            if self.is_stale {
                self.late += 1;
                return others;
            }
        }
        self.has_metacarpals |= messages.iter().any(|message| matches!(message, VmcMessage::Metacarpal(..)));
        for message in messages {
            let message = match message {
                VmcMessage::Bone(LeftThumbProximal, local) if self.has_metacarpals => {
                    VmcMessage::Bone(LeftThumbIntermediate, local)
                }
                VmcMessage::Bone(RightThumbProximal, local) if self.has_metacarpals => {
                    VmcMessage::Bone(RightThumbIntermediate, local)
                }
                other => other,
            };
            match message {
                VmcMessage::Bone(..) | VmcMessage::Metacarpal(..) | VmcMessage::Root(..) if self.is_stale => {}
                VmcMessage::Bone(bone, local) | VmcMessage::Metacarpal(bone, local) => {
                    if self.fresh.has(bone) {
                        self.end_frame();
                    }
                    self.fresh.add(bone);
                    self.bones.set(bone, local.rotation, Some(local.translation));
                    self.arrived = now;
                }
                VmcMessage::Root(root, bytes) => {
                    (self.bones.root, self.relayed.root) = (root, true);
                    others.push(bytes);
                }
                VmcMessage::Status(bytes) => {
                    self.relayed.status = true;
                    others.push(bytes);
                }
                VmcMessage::Time(time) if self.clock != Some(time) => {
                    self.end_frame();
                    (self.clock, self.has_ticked) = (Some(time), true);
                }
                VmcMessage::Time(_) => {}
                VmcMessage::Avatar(_) if self.has_own_avatar => {}
                VmcMessage::Expression(name, weight, bytes) => {
                    match self.face.iter().position(|(known, _)| *known == name) {
                        Some(index) => self.face[index].1 = weight,
                        None if self.face.len() < limits::EXPRESSIONS => self.face.push((name, weight)),
                        None => {}
                    }
                    others.push(bytes);
                }
                VmcMessage::Other(bytes) | VmcMessage::Avatar(bytes) => others.push(bytes),
                VmcMessage::Malformed => self.malformed += 1,
            }
        }
        if self.fresh == self.known {
            self.end_frame();
        }
        others
    }

    /// Says that nothing has come for longer than the datagrams of one frame take.
    pub fn quiet(&mut self) {
        self.is_stale = false;
        self.end_frame();
    }

    fn is_late(&mut self, time: f32, datagram: &[u8], has_bones: bool) -> bool {
        let mut hasher = DefaultHasher::new();
        datagram.hash(&mut hasher);
        let (hash, behind) = (hasher.finish(), self.clock.map_or(0.0, |clock| f64::from(clock - time)));
        let is_old = behind > 0.0 && behind <= LATEST;
        // A time alone may repeat because its clock is coarse.
        let is_repeat = has_bones && behind == 0.0 && self.recent.contains(&hash);
        self.recent.truncate(REMEMBERED - 1);
        self.recent.push_front(hash);
        self.late_in_a_row = if is_old || is_repeat { self.late_in_a_row.saturating_add(1) } else { 0 };
        (1..=MOST_LATE).contains(&self.late_in_a_row)
    }

    /// Frames are timed by the sender's clock where it ticks for each, and otherwise by their arrival.
    fn end_frame(&mut self) {
        if std::mem::take(&mut self.fresh) == BoneSet::default() {
            return;
        }
        let own = self.clock.filter(|_| self.has_ticked);
        let time = self.last.map_or(0.0, |(time, arrived, last_own)| {
            let by_clock = own.zip(last_own).map(|(own, last)| f64::from(own - last));
            let step = by_clock.filter(|step| *step > 0.0 && *step <= LATEST).unwrap_or(self.arrived - arrived);
            time + step.max(SHORTEST_STEP)
        });
        (self.last, self.has_ticked, self.known) = (Some((time, self.arrived, own)), false, self.bones.present());
        self.frames.push(VmcFrame { time, bones: self.bones.clone(), face: self.face.clone(), relayed: self.relayed });
    }
}
