//! One pass over a library: all of it at a third of its rate, and then the best places at the full rate.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use rayon::prelude::*;

use super::features::{self, FrameFeatures};
use super::hit::{FindOptions, Hit};
use super::profile::MotionProfile;
use super::select::{SegmentMatch, TakenFrames};
use super::warping::{WarpPath, WarpQuery};
use crate::{ClipInfo, FRAME_TIME, Library};

/// The rough pass takes one frame in this many, which leaves seven in a running stride.
const STRIDE: usize = 3;
/// Frames by which a rough match may grow at either end.
const MARGIN: usize = 3 * STRIDE;
/// The rough pass ranks only roughly, so half as many places again as are wanted, and these more, get a close look.
const SPARE: usize = 6;
/// Of rough matches that end within this share of the query's length of each other, only the best is kept.
const CROWDED: f32 = 0.25;

pub(super) struct ActionSearch<'a> {
    library: &'a Library,
    options: &'a FindOptions,
    /// That of the user's query. Every hit must agree with it, however long the chain that leads there.
    profile: MotionProfile,
    clips: Vec<SearchedClip<'a>>,
}

struct SearchedClip<'a> {
    info: ClipInfo<'a>,
    recording: usize,
    rough: Vec<FrameFeatures>,
}

impl<'a> ActionSearch<'a> {
    pub fn new(library: &'a Library, options: &'a FindOptions, profile: MotionProfile) -> Self {
        let mut recordings = BTreeMap::new();
        let wanted = library.clips().filter(|info| options.mirrored || !info.mirrored).enumerate();
        let searched = |(index, info): (usize, ClipInfo<'a>)| {
            let recording = *recordings.entry((info.source, info.start_time.to_bits())).or_insert(index);
            SearchedClip { info, recording, rough: Vec::new() }
        };
        let mut clips: Vec<SearchedClip> = wanted.map(searched).collect();
        clips.par_iter_mut().for_each(|SearchedClip { info, rough, .. }| {
            *rough = features::describe(library.run(info.frames.clone()), 0..info.frames.len(), STRIDE);
        });
        Self { library, options, profile, clips }
    }

    /// Some frames of one of its clips.
    pub fn frames(&self, clip: usize, frames: Range<usize>) -> Vec<FrameFeatures> {
        features::describe(self.library.run(self.clips[clip].info.frames.clone()), frames, 1)
    }

    /// The best direct matches of `query`. They may overlap.
    pub fn matches(&self, query: &[FrameFeatures]) -> Vec<SegmentMatch> {
        let [rough, fine] = [STRIDE, 1].map(|stride| WarpQuery::new(&query.iter().step_by(stride).collect::<Vec<_>>()));
        let clips = (0..self.clips.len()).into_par_iter();
        let places: Vec<_> = clips.flat_map_iter(|clip| self.rough_matches(&rough, clip)).map(Reverse).collect();

        let wanted = self.options.top.saturating_add(self.options.top / 2 + SPARE);
        let (mut places, mut taken, mut best) = (BinaryHeap::from(places), TakenFrames::default(), Vec::new());
        while taken.count() < wanted
            && let Some(Reverse(place)) = places.pop()
        {
            // One that overlaps a better one is kept, as a close look may change their order.
            taken.take(&place);
            best.push(place);
        }
        let refined = best.into_par_iter().filter_map(|place| self.refine(&fine, &place));
        refined.filter(|found| found.link.sqrt() <= self.options.within && self.agrees(found)).collect()
    }

    fn agrees(&self, found: &SegmentMatch) -> bool {
        let first = self.clips[found.clip].info.frames.start;
        MotionProfile::of(self.library.run(first + found.frames.start..first + found.frames.end))
            .agrees_with(&self.profile)
    }

    fn rough_matches(&self, pattern: &WarpQuery, clip: usize) -> Vec<SegmentMatch> {
        let endings = pattern.endings(&self.clips[clip].rough);
        let reach = (pattern.rows() as f32 * CROWDED).ceil() as usize;
        let is_best_around = |&last: &usize| {
            let cost = endings[last].cost;
            cost.is_finite()
                && endings[..last].iter().rev().take(reach).all(|other| cost < other.cost)
                && endings[last + 1..].iter().take(reach).all(|other| cost <= other.cost)
        };
        let candidate = |last: usize| {
            let WarpPath { cost, first } = endings[last];
            self.candidate(clip, first as usize * STRIDE..last * STRIDE + 1, cost)
        };
        (0..endings.len()).filter(is_best_around).map(candidate).collect()
    }

    fn refine(&self, pattern: &WarpQuery, place: &SegmentMatch) -> Option<SegmentMatch> {
        let count = self.clips[place.clip].info.frames.len();
        let (start, end) = (place.frames.start.saturating_sub(MARGIN), (place.frames.end + MARGIN).min(count));
        let endings = pattern.endings(&self.frames(place.clip, start..end)).into_iter().enumerate();
        let (last, path) = endings.filter(|end| end.1.cost.is_finite()).min_by(|a, b| a.1.cost.total_cmp(&b.1.cost))?;
        Some(self.candidate(place.clip, start + path.first as usize..start + last + 1, path.cost))
    }

    fn candidate(&self, clip: usize, frames: Range<usize>, cost: f32) -> SegmentMatch {
        SegmentMatch { cost, link: cost, via: 0, clip, recording: self.clips[clip].recording, frames }
    }

    pub fn describe(&self, found: &SegmentMatch) -> Hit {
        let info = &self.clips[found.clip].info;
        let time = |frame: usize| info.start_time + frame as f64 * FRAME_TIME;
        Hit {
            source: info.source.into(),
            folder: self.library.folder().into(),
            start: time(found.frames.start),
            end: time(found.frames.end - 1),
            mirrored: info.mirrored,
            distance: found.cost.sqrt(),
            via: found.via,
        }
    }
}
