//! A layout, and the TOML that describes one.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use posewright_core::{Landmark, limits};
use serde::Deserialize;
use toml::Spanned;

use super::names::{key, same_name};
use crate::text::{line_at, quoted};
use crate::{FormatError, FormatErrorKind, Result};

const VERSION: u32 = 1;
/// Weights may miss a sum of one by this much, as thirds do when they are written in decimals.
const WEIGHT_TOLERANCE: f32 = 0.011;

/// What one sensor or marker set calls the places on a body.
#[derive(Debug, Clone, Default)]
pub(super) struct Layout {
    /// What a user calls it.
    pub name: String,
    /// What its maker calls it.
    pub title: String,
    aliases: Vec<String>,
    /// Each point's name and landmark. Of several points at one landmark, the first that a file has is used.
    pub points: Vec<(String, Option<Landmark>)>,
    /// The point for the key of each name and alias.
    pub by_key: HashMap<String, usize>,
    /// The orders in which unnamed points may come: for each place, the point there, if it is used.
    pub orders: Vec<Vec<Option<usize>>>,
    pub rules: Vec<Rule<Term>>,
    /// Whether its points are markers on the skin, which a lab may have put on in part or added to.
    pub has_markers: bool,
}

/// What a rule takes a position from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Term {
    Point(usize),
    Landmark(Landmark),
}

/// One way to derive a landmark.
#[derive(Debug, Clone)]
pub(super) struct Rule<S> {
    pub landmark: Landmark,
    pub weights: Vec<(S, f32)>,
    /// Three points that give a normal, two that give a length, and how many such lengths to move along the normal.
    pub offset: Option<([S; 5], f32)>,
    /// Three points on each of the two bones that meet here. Their motion refines the place.
    pub pivot: Option<[S; 6]>,
}

type Name = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Spanned<u32>,
    name: String,
    title: Option<String>,
    based_on: Option<Name>,
    #[serde(default)]
    markers: bool,
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(default)]
    ordered: bool,
    #[serde(default)]
    orders: Vec<Vec<Spanned<Run>>>,
    points: Vec<PointEntry>,
    #[serde(default)]
    derive: Vec<RuleEntry>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a point, a range such as \"a..b\", or a number of unused points")]
enum Run {
    Points(String),
    Unused(u16),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PointEntry {
    name: Name,
    landmark: Option<Name>,
    #[serde(default)]
    aliases: Vec<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    landmark: Name,
    from: Spanned<BTreeMap<String, f32>>,
    offset: Option<Spanned<OffsetEntry>>,
    pivot: Option<[[String; 3]; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OffsetEntry {
    normal: [String; 3],
    span: [String; 2],
    by: f32,
}

/// The bytes at fault, and why.
type Fault = (Range<usize>, String);

impl Layout {
    /// `origin` names the text in errors. It may be based on one of the `others`.
    pub fn parse(text: &str, origin: &str, others: &[Self]) -> Result<Self> {
        let file = toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), error.message().into()));
        file.and_then(|file| Self::from_file(file, others)).map_err(|(span, cause)| {
            let cause = format!("the layout {origin}, line {}: {cause}", line_at(text.as_bytes(), span.start));
            FormatError::new(FormatErrorKind::Options, cause, "correct that line, as docs/reference/files.md describes")
        })
    }

    /// The layout whose points are the landmarks themselves.
    pub fn own(name: &str) -> Self {
        Self {
            name: name.into(),
            title: "Posewright".into(),
            points: Landmark::ALL.iter().map(|&landmark| (landmark.to_string(), Some(landmark))).collect(),
            by_key: Landmark::ALL.iter().map(|landmark| (key(landmark.name()), landmark.index())).collect(),
            ..Self::default()
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        [&self.name, &self.title].into_iter().chain(&self.aliases).any(|own| same_name(own, name))
    }

    fn from_file(file: File, others: &[Self]) -> Result<Self, Fault> {
        if *file.version.get_ref() != VERSION {
            return Err((file.version.span(), format!("only version {VERSION} can be read")));
        }
        if !(1..=limits::JOINTS).contains(&file.points.len()) {
            return Err((0..0, format!("a layout has from 1 to {} points", limits::JOINTS)));
        }
        let mut base = Self::default();
        if let Some(name) = &file.based_on {
            let found = others.iter().find(|other| other.is_called(name.get_ref())).cloned();
            base = found.ok_or_else(|| (name.span(), format!("{} is no built-in layout", quoted(name.get_ref()))))?;
        }
        let title = file.title.unwrap_or(file.name.clone());
        let mut layout = Self { name: file.name, title, aliases: file.aliases, ..base };
        layout.has_markers |= file.markers;
        let (inherited, mut order) = (layout.points.len(), Vec::new());
        for point in &file.points {
            let known = layout.by_key.get(&key(point.name.get_ref())).copied().filter(|&index| index < inherited);
            let index = known.unwrap_or(layout.points.len());
            if known.is_none() {
                layout.points.push((point.name.get_ref().clone(), None));
            }
            for name in std::iter::once(&point.name).chain(&point.aliases) {
                if layout.by_key.insert(key(name.get_ref()), index).is_some_and(|other| other != index) {
                    return Err((name.span(), format!("{} already names another point", quoted(name.get_ref()))));
                }
            }
            if let Some(name) = point.landmark.as_ref().filter(|name| !name.get_ref().is_empty()) {
                layout.points[index].1 = Some(landmark(name)?);
            }
            order.push(Some(index));
        }
        layout.orders.extend(file.ordered.then_some(order));
        for runs in &file.orders {
            layout.orders.push(layout.order(runs)?);
        }
        for entry in &file.derive {
            layout.rules.push(layout.rule(entry)?);
        }
        Ok(layout)
    }

    fn point(&self, name: &str, span: Range<usize>) -> Result<usize, Fault> {
        self.by_key.get(&key(name)).copied().ok_or_else(|| (span, format!("{} is not among the points", quoted(name))))
    }

    fn order(&self, runs: &[Spanned<Run>]) -> Result<Vec<Option<usize>>, Fault> {
        let mut order = Vec::new();
        for run in runs {
            match run.get_ref() {
                Run::Unused(count) => order.resize(order.len() + usize::from(*count), None),
                Run::Points(range) => {
                    let (first, last) = range.split_once("..").unwrap_or((range, range));
                    let points = self.point(first, run.span())?..=self.point(last, run.span())?;
                    if points.is_empty() || order.iter().flatten().any(|point| points.contains(point)) {
                        return Err((run.span(), format!("{} runs backwards or repeats a point", quoted(range))));
                    }
                    order.extend(points.map(Some));
                }
            }
            if order.len() > limits::JOINTS {
                return Err((run.span(), format!("an order has at most {} points", limits::JOINTS)));
            }
        }
        Ok(order)
    }

    fn rule(&self, entry: &RuleEntry) -> Result<Rule<Term>, Fault> {
        // A landmark in its exact spelling comes first, as `LeftHand` may also be a spelling of a point.
        let source = |name: &str, span: Range<usize>| {
            let is_point = self.points.iter().any(|(own, _)| own == name);
            match Landmark::from_name(name).filter(|landmark| landmark.name() == name && !is_point) {
                Some(landmark) => Ok(Term::Landmark(landmark)),
                None => self.point(name, span).map(Term::Point),
            }
        };
        let (from, span) = (entry.from.get_ref(), entry.from.span());
        let sum: f32 = from.values().sum();
        if !sum.is_finite() || (sum - 1.0).abs() > WEIGHT_TOLERANCE {
            return Err((span, format!("the weights add up to {sum}, not to 1")));
        }
        let weights = from.iter().map(|(name, weight)| Ok((source(name, span.clone())?, weight / sum)));
        let offset = entry.offset.as_ref().map(|offset| {
            let OffsetEntry { normal: [a, b, c], span: [d, e], by } = offset.get_ref();
            if !by.is_finite() {
                return Err((offset.span(), "`by` is not a usable number".into()));
            }
            let [a, b, c, d, e] = [a, b, c, d, e].map(|name| source(name, offset.span()));
            Ok(([a?, b?, c?, d?, e?], *by))
        });
        let weights = weights.collect::<Result<_, Fault>>()?;
        let pivot = entry.pivot.as_ref().map(|[[a, b, c], [d, e, f]]| {
            let [a, b, c, d, e, f] = [a, b, c, d, e, f].map(|name| source(name, span.clone()));
            Ok::<_, Fault>([a?, b?, c?, d?, e?, f?])
        });
        Ok(Rule {
            landmark: landmark(&entry.landmark)?,
            weights,
            offset: offset.transpose()?,
            pivot: pivot.transpose()?,
        })
    }
}

fn landmark(name: &Name) -> Result<Landmark, Fault> {
    let unknown = || format!("{} is not a landmark, such as `LeftLowerArm` for the elbow", quoted(name.get_ref()));
    Landmark::from_name(name.get_ref()).ok_or_else(|| (name.span(), unknown()))
}
