//! What travels with a clip's poses, and how it follows them through an operation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;

use crate::{Contacts, Skeleton, Spans, face};

/// A frame is invented if at least this share of it comes from invented ones.
const INVENTED_SHARE: f32 = 0.25;
/// A scale that varies by less than this is an exporter's rounding, and no part of the motion.
const STEADY_SCALE: f32 = 1e-3;

/// What a curve drives.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Property {
    /// The weight of the morph target or VRM expression of this name.
    Weight(String),
    /// The factor by which a joint, and all that hangs from it, is larger than at rest.
    ///
    /// The clip's poses have the joints where this puts them, so it adds only the size of the skin.
    Scale {
        /// Its index in the skeleton.
        joint: usize,
        /// 0, 1 or 2 for the joint's own X, Y or Z.
        axis: usize,
    },
}

impl Property {
    /// Its value where no curve drives it.
    pub fn neutral(&self) -> f32 {
        match self {
            Self::Weight(_) => 0.0,
            Self::Scale { .. } => 1.0,
        }
    }
}

impl std::fmt::Display for Property {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Weight(name) => write!(f, "`{name}`"),
            Self::Scale { joint, axis } => write!(f, "the scale of joint {joint} along axis {axis}"),
        }
    }
}

/// For each property, one value for each frame.
pub type Curves = BTreeMap<Property, Arc<[f32]>>;

/// The curves that scale `joint` by these `factors`, or none if it keeps its size.
pub fn scale_curves(joint: usize, factors: &[Vec3]) -> Curves {
    let scales = factors.iter().any(|factor| !factor.abs_diff_eq(Vec3::ONE, STEADY_SCALE));
    let curve = |axis: usize| (Property::Scale { joint, axis }, factors.iter().map(|factor| factor[axis]).collect());
    (0..3).filter(|_| scales).map(curve).collect()
}

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Annotations {
    pub curves: Curves,
    pub contacts: Option<Contacts>,
    /// By joint. None is empty.
    pub invented: BTreeMap<usize, Spans>,
}

/// One source of a mix, and for each new frame the two of its own frames that go into it, with their weights.
pub(crate) struct Ingredient<'a> {
    pub annotations: &'a Annotations,
    pub taps: Vec<[(usize, f32); 2]>,
}

impl Annotations {
    /// The weighted sum of `sources`, in each of `frames`. The contacts are known if they are in every source.
    pub fn mix(sources: &[Ingredient], frames: usize) -> Self {
        let sum = |value: &dyn Fn(&Self, usize) -> f32| {
            let mut sums = vec![0.0; frames];
            for source in sources {
                for (sum, taps) in sums.iter_mut().zip(&source.taps) {
                    let used = taps.iter().filter(|&&(_, weight)| weight != 0.0);
                    *sum += used.map(|&(frame, weight)| weight * value(source.annotations, frame)).sum::<f32>();
                }
            }
            sums
        };
        let spans = |of: &dyn Fn(&Self) -> Option<&Spans>, least: f32| {
            let shares = sum(&|source, frame| f32::from(of(source).is_some_and(|spans| spans.contains(frame))));
            Spans::from_flags(shares.into_iter().map(|share| share >= least))
        };
        let all = || sources.iter().map(|source| source.annotations);

        let mut mixed = Self::default();
        for property in all().flat_map(|source| source.curves.keys()).collect::<BTreeSet<_>>() {
            let values = sum(&|source, frame| source.curves.get(property).map_or(property.neutral(), |of| of[frame]));
            mixed.curves.insert(property.clone(), values.into());
        }
        for &joint in all().flat_map(|source| source.invented.keys()).collect::<BTreeSet<_>>() {
            mixed.invented.insert(joint, spans(&|source| source.invented.get(&joint), INVENTED_SHARE));
        }
        mixed.invented.retain(|_, spans| !spans.is_empty());
        let planted =
            |foot: usize, part: usize| spans(&|source| Some(&source.contacts.as_ref()?.feet[foot][part]), 0.5);
        mixed.contacts = all().all(|source| source.contacts.is_some()).then(|| Contacts::from_fn(planted));
        mixed
    }

    /// Left and right exchanged. A weight keeps its name if the character has no such morph on the other side.
    pub fn mirrored(&self, partners: &[usize], morph_names: &[String]) -> Self {
        let partner = |joint: usize| partners.get(joint).copied().filter(|&at| at < partners.len()).unwrap_or(joint);
        let opposite = |property: &Property| match property {
            Property::Weight(name) => {
                let other = face::mirrored(name);
                let is_lone = morph_names.contains(name) && !morph_names.contains(&other);
                Property::Weight(if is_lone { name.clone() } else { other })
            }
            &Property::Scale { joint, axis } => Property::Scale { joint: partner(joint), axis },
        };
        let exchanged = |contacts: &Contacts| Contacts::from_fn(|foot, part| contacts.feet[1 - foot][part].clone());
        Self {
            curves: self.curves.iter().map(|(property, values)| (opposite(property), values.clone())).collect(),
            contacts: self.contacts.as_ref().map(exchanged),
            invented: self.invented.iter().map(|(&joint, spans)| (partner(joint), spans.clone())).collect(),
        }
    }

    /// For another skeleton, whose joints are matched as parts of a body or else by name.
    ///
    /// Its joints have other axes, so each scale becomes the even one of the same volume.
    pub fn moved(&self, from: &Skeleton, to: &Skeleton) -> Self {
        let counterpart = |joint: usize| match from.humanoid().landmark_of(joint).and_then(|at| to.humanoid().get(at)) {
            None => to.joints().iter().position(|other| other.name == from.joints()[joint].name),
            mapped => mapped,
        };
        let (mut curves, mut volumes) = (Curves::new(), BTreeMap::<usize, Vec<f32>>::new());
        for (property, values) in &self.curves {
            match *property {
                Property::Weight(_) => _ = curves.insert(property.clone(), values.clone()),
                Property::Scale { joint, .. } => {
                    let volume = volumes.entry(joint).or_insert_with(|| vec![1.0; values.len()]);
                    volume.iter_mut().zip(values.iter()).for_each(|(volume, factor)| *volume *= factor);
                }
            }
        }
        for (joint, volume) in volumes {
            let factors: Arc<[f32]> = volume.into_iter().map(|volume| volume.abs().min(f32::MAX).cbrt()).collect();
            let varies = factors.iter().any(|factor| (factor - factors[0]).abs() > STEADY_SCALE);
            if let Some(joint) = counterpart(joint).filter(|_| varies) {
                curves.extend((0..3).map(|axis| (Property::Scale { joint, axis }, factors.clone())));
            }
        }
        let invented = self.invented.iter().filter_map(|(&joint, spans)| Some((counterpart(joint)?, spans.clone())));
        Self { curves, contacts: self.contacts.clone(), invented: invented.collect() }
    }
}
