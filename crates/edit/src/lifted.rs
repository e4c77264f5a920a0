//! Contacts that an edit has undone.

use posewright_core::stats::runs;
use posewright_core::{Clip, Contacts, Spans};

/// `clip`, without the contacts of each side and frame in which a foot `is_lifted` off its place.
pub(crate) fn without_contacts(clip: Clip, is_lifted: &dyn Fn(usize, usize) -> bool) -> Clip {
    let Some(known) = clip.contacts() else { return clip };
    let kept = Contacts::from_fn(|foot, part| {
        let stays = |frame: usize| known.feet[foot][part].contains(frame) && !is_lifted(foot, frame);
        Spans::from_iter(runs(clip.frame_count(), stays))
    });
    clip.with_contacts(Some(kept))
}
