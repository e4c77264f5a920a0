//! A layout laid over the points of one file.

use glam::Vec3;
use posewright_core::{Landmark, Limb, Note, Remedy, Setting};

use super::table::{Layout, Rule, Term};
use crate::joints;
use crate::text::listed;

/// Which of a file's points are which landmarks, and how to derive the others.
#[derive(Debug, Clone)]
pub(crate) struct Binding {
    /// The layout's name.
    pub name: String,
    pub title: String,
    /// For each of the file's points, then each derived one, its landmark.
    pub landmarks: Vec<Option<Landmark>>,
    /// For each of the file's points, the layout's own.
    pub matches: Vec<Option<usize>>,
    /// Pairs of points that stand for the same landmark.
    pub(super) twins: Vec<(usize, usize)>,
    /// For each derived point, its alternatives.
    derived: Vec<Vec<Rule<usize>>>,
    has_markers: bool,
}

impl Binding {
    /// `keys` holds the keys of each of the file's names, the fullest first.
    pub(super) fn by_name(layout: &Layout, keys: &[Vec<String>]) -> Self {
        let find = |keys: &Vec<String>| keys.iter().find_map(|key| layout.by_key.get(key).copied());
        Self::new(layout, keys.iter().map(find).collect())
    }

    pub(super) fn new(layout: &Layout, mut matches: Vec<Option<usize>>) -> Self {
        let mut in_file = vec![None; layout.points.len()];
        for (point, matched) in matches.iter_mut().enumerate() {
            *matched = matched.filter(|&own| *in_file[own].get_or_insert(point) == point);
        }
        let (mut landmarks, mut twins, mut derived) = (vec![None; matches.len()], Vec::new(), Vec::new());
        let place = |landmarks: &[Option<Landmark>], landmark| landmarks.iter().position(|&own| own == Some(landmark));
        for (point, landmark) in in_file.iter().zip(&layout.points).filter_map(|(point, own)| point.zip(own.1)) {
            match place(&landmarks, landmark) {
                Some(first) => twins.push((first, point)),
                None => landmarks[point] = Some(landmark),
            }
        }
        for landmark in layout.rules.iter().map(|rule| rule.landmark) {
            if place(&landmarks, landmark).is_some() {
                continue;
            }
            let find = |source| match source {
                Term::Point(own) => in_file[own],
                Term::Landmark(landmark) => place(&landmarks, landmark),
            };
            let rules = layout.rules.iter().filter(|rule| rule.landmark == landmark);
            let rules: Vec<Rule<usize>> = rules.filter_map(|rule| rule.bound(find)).collect();
            match rules.as_slice() {
                [] => {}
                [Rule { weights, offset: None, .. }] if weights.len() == 1 && landmarks[weights[0].0].is_none() => {
                    landmarks[weights[0].0] = Some(landmark);
                }
                _ => {
                    landmarks.push(Some(landmark));
                    derived.push(rules);
                }
            }
        }
        let Layout { name, title, has_markers, .. } = layout;
        Self { name: name.clone(), title: title.clone(), landmarks, matches, twins, derived, has_markers: *has_markers }
    }

    /// For a marker set: which of the file's markers place no joint, and which parts of the body have too few.
    pub fn coverage(&self, in_file: &[String]) -> Vec<Note> {
        let mut is_used: Vec<bool> = self.landmarks.iter().map(Option::is_some).collect();
        for rule in self.derived.iter().flatten() {
            let offset = rule.offset.iter().flat_map(|offset| offset.0);
            let sources = rule.weights.iter().map(|weight| weight.0).chain(offset);
            sources.chain(rule.pivot.into_iter().flatten()).for_each(|point| is_used[point] = true);
        }
        let unused: Vec<&String> = in_file.iter().zip(is_used).filter(|it| !it.1).map(|it| it.0).collect();
        let has = |joint: &Landmark| self.find(*joint).is_some();
        let limbs = Limb::ALL.into_iter().zip(["left arm", "right arm", "left leg", "right leg"]);
        let mut bare: Vec<&str> = limbs.filter(|it| !it.0.joints()[..3].iter().all(has)).map(|it| it.1).collect();
        bare.extend((![Landmark::Head, Landmark::HeadTop, Landmark::LeftEar].iter().any(has)).then_some("head"));

        let mut notes = Vec::new();
        if self.has_markers && !unused.is_empty() {
            notes.push(Note::guess(format!("these markers place no joint: {}", listed(&unused)), Setting::Layout));
        }
        if self.has_markers && !bare.is_empty() {
            let text = format!("too few known markers are on the {}, whose motion is invented", bare.join(", "));
            notes.push(Note::warning(text).with(Remedy::Give(Setting::Layout)));
        }
        notes
    }

    /// How many of the file's points the layout knows.
    pub(super) fn known(&self) -> usize {
        self.matches.iter().flatten().count()
    }

    /// The point that is `landmark`, derived ones included.
    pub fn find(&self, landmark: Landmark) -> Option<usize> {
        self.landmarks.iter().position(|&own| own == Some(landmark))
    }

    /// The take's names: a landmark's where there is one, or else the file's.
    pub fn names(&self, in_file: &[String]) -> Vec<String> {
        let name = |(point, landmark): (usize, &Option<Landmark>)| match landmark {
            Some(landmark) => landmark.to_string(),
            None => match Landmark::from_name(&in_file[point]) {
                // Under its own name it would pass for the landmark, which the layout says that it is not.
                Some(namesake) if self.matches[point].is_some() || self.find(namesake).is_some() => {
                    format!("{}_point", in_file[point])
                }
                _ => in_file[point].clone(),
            },
        };
        let mut names: Vec<String> = self.landmarks.iter().enumerate().map(name).collect();
        joints::make_unique(&mut names, &|point| self.landmarks[point].is_none());
        names
    }

    /// Adds the derived points after each frame's own. Each is as sure as the least sure of those that it sums.
    pub fn derive(&self, positions: &mut Vec<Vec3>, confidence: &mut Option<Vec<f32>>) {
        if self.derived.is_empty() {
            return;
        }
        let (width, full) = (self.matches.len(), self.landmarks.len());
        let mut all = Vec::with_capacity(positions.len() / width * full);
        let (mut sure, mut row) = (Vec::new(), vec![1.0; full]);
        for (frame, own) in positions.chunks_exact(width).enumerate() {
            all.extend_from_slice(own);
            all.resize((frame + 1) * full, Vec3::NAN);
            if let Some(values) = confidence {
                row[..width].copy_from_slice(&values[frame * width..][..width]);
            }
            self.derive_in_place(&mut all[frame * full..], &mut row);
            if confidence.is_some() {
                sure.extend_from_slice(&row);
            }
        }
        self.refine_pivots(&mut all);
        *positions = all;
        if let Some(confidence) = confidence {
            *confidence = sure;
        }
    }

    /// Moves each joint that only a pivot's rule places, and then places again what is derived after it.
    fn refine_pivots(&self, all: &mut [Vec3]) {
        let (width, full) = (self.matches.len(), self.landmarks.len());
        for (point, rules) in (width..).zip(&self.derived) {
            let Some(clusters) = rules[0].pivot else { continue };
            super::pivot::refine(all, full, point, clusters);
            for frame in all.chunks_exact_mut(full) {
                for (later, rules) in (width..).zip(&self.derived).skip(point + 1 - width) {
                    frame[later] =
                        rules.iter().map(|rule| rule.place(frame)).find(|at| at.is_finite()).unwrap_or(Vec3::NAN);
                }
            }
        }
    }

    /// As [`Self::derive`], for one frame whose slices have room for the derived points.
    pub fn derive_in_place(&self, positions: &mut [Vec3], sure: &mut [f32]) {
        for (point, rules) in (self.matches.len()..).zip(&self.derived) {
            let found = rules.iter().map(|rule| (rule, rule.place(positions))).find(|(_, at)| at.is_finite());
            positions[point] = found.map_or(Vec3::NAN, |(_, at)| at);
            sure[point] = found.map_or(0.0, |(rule, _)| rule.weights.iter().map(|w| sure[w.0]).fold(1.0, f32::min));
        }
    }
}

impl Rule<Term> {
    /// The rule on a file's points, if it has them all.
    fn bound(&self, find: impl Fn(Term) -> Option<usize>) -> Option<Rule<usize>> {
        let weights =
            self.weights.iter().map(|&(source, weight)| Some((find(source)?, weight))).collect::<Option<_>>()?;
        let offset = match self.offset {
            Some(([a, b, c, d, e], by)) => Some(([find(a)?, find(b)?, find(c)?, find(d)?, find(e)?], by)),
            None => None,
        };
        let pivot = match self.pivot {
            Some([a, b, c, d, e, f]) => Some([find(a)?, find(b)?, find(c)?, find(d)?, find(e)?, find(f)?]),
            None => None,
        };
        Some(Rule { landmark: self.landmark, weights, offset, pivot })
    }
}

impl Rule<usize> {
    /// Not finite if a point is missing, or the three of the normal lie in a line.
    fn place(&self, points: &[Vec3]) -> Vec3 {
        let sum: Vec3 = self.weights.iter().map(|&(point, weight)| points[point] * weight).sum();
        let Some((sources, by)) = self.offset else { return sum };
        let [a, b, c, from, to] = sources.map(|point| points[point]);
        sum + (b - a).cross(c - a).normalize_or(Vec3::NAN) * (by * from.distance(to))
    }
}
