//! Which layout a file's points follow: by their names, or else by their number and the body's shape.

use std::cmp::Reverse;

use posewright_core::{Note, Remedy, Setting, humanoid, sort};

use super::shape::{self, BodyFit, PointSample};
use super::table::Layout;
use super::{Binding, OWN, built_in, names};
use crate::text::quoted;
use crate::{FormatError, Result};

/// The largest misfit of a person. Noisy Kinect takes reach 0.35, and a wrong layout starts near 0.7.
const WORST_MISFIT: f32 = 0.5;
/// The same for points in a picture, which the image's unknown aspect stretches and whose unseen legs are made up.
const WORST_IMAGE_MISFIT: f32 = 1.0;
/// Layouts whose misfits are closer than this are not told apart.
const CLEAR_LEAD: f32 = 0.1;
/// A layout's later order must fit better by this much to displace an earlier, more usual one.
const ORDER_LEAD: f32 = 0.02;
/// Names that give this many of the limbs' joints are a body, whatever else the file has.
const FEWEST_LIMB_JOINTS: usize = 6;

/// A layout in the order that suits the points best.
struct Candidate {
    binding: Binding,
    shape: Option<BodyFit>,
    is_human: bool,
}

impl Candidate {
    fn new(binding: Binding, sample: &PointSample) -> Self {
        let shape = shape::measure(sample, &binding);
        let worst =
            if sample.pictured(&binding).is_some() || sample.is_flat() { WORST_IMAGE_MISFIT } else { WORST_MISFIT };
        Self { is_human: shape.is_some_and(|shape| shape.misfit <= worst), binding, shape }
    }

    fn misfit(&self) -> f32 {
        self.shape.map_or(f32::INFINITY, |shape| shape.misfit)
    }

    /// `numbers` holds each point's place in the order. With gaps in them, any order that is long enough may do.
    fn by_order(layout: &Layout, numbers: &[usize], sample: &PointSample) -> Option<Self> {
        let last = *numbers.iter().max()?;
        let suits = |length: usize| if last < numbers.len() { length == numbers.len() } else { length > last };
        let bind = |order: &Vec<Option<usize>>| Binding::new(layout, numbers.iter().map(|&at| order[at]).collect());
        let cost = |fit: &Self| fit.misfit() + fit.shape.map_or(0.0, |shape| shape.apart);
        let fits = layout.orders.iter().filter(|order| suits(order.len())).map(|order| Self::new(bind(order), sample));
        fits.reduce(|best, fit| if cost(&fit) + ORDER_LEAD < cost(&best) { fit } else { best })
    }

    fn accept(self, notes: &mut Vec<Note>) -> Binding {
        if self.shape.is_some() && !self.is_human {
            let title = &self.binding.title;
            let text = format!("read as {title}, the points do not have a person's proportions; check their names");
            notes.push(Note::warning(text).with(Remedy::Give(Setting::Layout)));
        }
        self.binding
    }
}

/// The layouts with an order for these points, the best first.
fn by_shape(numbers: &[usize], sample: &PointSample) -> Vec<Candidate> {
    let mut fits: Vec<Candidate> =
        built_in().iter().filter_map(|layout| Candidate::by_order(layout, numbers, sample)).collect();
    sort::by(&mut fits, |a, b| a.misfit().total_cmp(&b.misfit()));
    fits
}

fn limb_joints(binding: &Binding) -> usize {
    humanoid::REQUIRED.iter().filter(|joint| joint.side().is_some() && binding.find(**joint).is_some()).count()
}

fn is_recognised(binding: &Binding) -> bool {
    limb_joints(binding) >= FEWEST_LIMB_JOINTS || 2 * binding.known() > binding.matches.len()
}

/// The layout that was asked for does not exist, or does not fit.
pub(crate) fn no_such(cause: String) -> FormatError {
    let known = built_in().iter().map(|layout| layout.name.clone()).chain(["a .toml file".into()]);
    FormatError::setting(cause, Remedy::LeaveOut(Setting::Layout))
        .with(Remedy::Choose(Setting::Layout, known.collect()))
}

/// Lays `layout`, which the user or the container named, over the points.
pub(super) fn named(layout: &Layout, names: &[String], sample: &PointSample, notes: &mut Vec<Note>) -> Result<Binding> {
    let (binding, title, count) = (Binding::by_name(layout, &names::keys(names)), &layout.title, names.len());
    if layout.name == OWN || is_recognised(&binding) || 2 * binding.known() > layout.points.len() {
        return Ok(Candidate::new(binding, sample).accept(notes));
    }
    let numbers = names::numbers(names).unwrap_or_else(|| (0..count).collect());
    let Some(fit) = Candidate::by_order(layout, &numbers, sample) else {
        let mut counts: Vec<usize> = layout.orders.iter().map(Vec::len).collect();
        counts.sort_unstable();
        counts.dedup();
        let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
        let mut cause = format!("the points do not have {title} names, such as {}", quoted(&layout.points[0].0));
        if !counts.is_empty() {
            cause += &format!(", and there are {count} of them, not {}", counts.join(" or "));
        }
        return Err(no_such(cause));
    };
    if fit.shape.is_some()
        && !fit.is_human
        && let Some(other) = by_shape(&numbers, sample).into_iter().find(|other| other.is_human)
    {
        let cause = format!("the points have a person's shape as {} joints, and not as {title}", other.binding.title);
        return Err(FormatError::setting(cause, Remedy::LeaveOut(Setting::Layout))
            .with(Remedy::Choose(Setting::Layout, vec![other.binding.name])));
    }
    Ok(fit.accept(notes))
}

/// Works the layout out. Points that are no known body keep their names.
pub(super) fn guess(names: &[String], sample: &PointSample, notes: &mut Vec<Note>) -> Result<Binding> {
    let keys = names::keys(names);
    let candidates = built_in().iter().map(|layout| (Binding::by_name(layout, &keys), layout));
    // Among equals, our own names win, then the layout that gives most landmarks, then the smallest.
    let best = candidates.filter(|(binding, _)| is_recognised(binding)).min_by_key(|(binding, layout)| {
        let landmarks = binding.landmarks.iter().flatten().count();
        (Reverse((limb_joints(binding), binding.known(), layout.name == OWN, landmarks)), layout.points.len())
    });
    if let Some((binding, _)) = best {
        if binding.name != OWN {
            notes.push(Note::guess(format!("the layout is taken to be {}", binding.title), Setting::Layout));
        }
        return Ok(Candidate::new(binding, sample).accept(notes));
    }

    let count = names.len();
    let mut fits = names::numbers(names).map_or_else(Vec::new, |numbers| by_shape(&numbers, sample));
    let listed = |fits: &[Candidate]| fits.iter().map(|fit| fit.binding.name.clone()).collect::<Vec<_>>();
    if fits.iter().any(|fit| fit.is_human) {
        fits.retain(|fit| fit.is_human);
        let lead = fits[0].misfit() + CLEAR_LEAD;
        fits.retain(|fit| fit.misfit() < lead);
        if fits.len() > 1 {
            let cause = format!("the {count} points have no names, and their shape does not settle the layout");
            return Err(FormatError::setting(cause, Remedy::Choose(Setting::Layout, listed(&fits))));
        }
        let binding = fits.swap_remove(0).binding;
        let text = format!("by their shape, the {count} unnamed points are read as {} joints", binding.title);
        notes.push(Note::guess(text, Setting::Layout));
        return Ok(binding);
    }
    if !fits.is_empty() {
        let listed = listed(&fits).join(" or ");
        let text = format!("the {count} unnamed points have no person's shape as {listed}, so they stay plain points");
        notes.push(Note::guess(text, Setting::Layout));
    }
    Ok(Binding::new(&built_in()[0], vec![None; count]))
}
