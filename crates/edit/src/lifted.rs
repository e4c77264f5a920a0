//! Contacts that an edit has undone.

use posewright_core::{Clip, Contacts, Spans};

/// `clip`, with its contacts left out wherever the left foot or the right one was `lifted` off its place.
pub(crate) fn without_contacts(clip: Clip, lifted: &[Spans; 2]) -> Clip {
    let Some(known) = clip.contacts().filter(|_| !lifted.iter().all(Spans::is_empty)) else { return clip };
    let kept = Contacts::from_fn(|foot, part| {
        let stays = |frame: usize| known.feet[foot][part].contains(frame) && !lifted[foot].contains(frame);
        Spans::from_flags((0..clip.frame_count()).map(stays))
    });
    clip.with_contacts(Some(kept))
}
