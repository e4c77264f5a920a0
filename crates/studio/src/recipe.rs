//! An edit, as plain data. `web/src/api.ts` describes each field.

use std::ops::RangeInclusive;

use posewright::{Bands, Landmark, RepairOptions, Selection, Size};
use serde::{Deserialize, Serialize};

use crate::Problem;

const VERSION: u32 = 1;
const BANDS: usize = 6;
/// The most marks, and the most keys of each kind.
const MOST_ENTRIES: usize = 1000;
/// The times that the command line takes, in seconds.
const TIMES: RangeInclusive<f64> = 0.0..=1e7;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    pub repair: Repair,
    pub trim: Option<Trim>,
    pub blend: Option<Blend>,
    pub gains: Vec<f64>,
    pub age: Option<f32>,
    pub childlike: f32,
    pub character: Option<String>,
    pub warp: Warp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Repair {
    pub on: bool,
    pub strength: f32,
    pub marks: Vec<Mark>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub good: bool,
    #[serde(default)]
    pub joints: Vec<String>,
    pub start: f64,
    pub end: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trim {
    pub start: f64,
    pub end: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    pub document: String,
    pub weight: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Warp {
    pub reach: Vec<Reach>,
    pub retime: Vec<Retime>,
    pub falloff: f64,
    pub plant_feet: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    pub joint: String,
    pub time: f64,
    pub until: Option<f64>,
    pub offset: [f32; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retime {
    pub from: f64,
    pub to: f64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            version: VERSION,
            repair: Repair::default(),
            trim: None,
            blend: None,
            gains: vec![1.0; BANDS],
            age: None,
            childlike: 0.0,
            character: None,
            warp: Warp::default(),
        }
    }
}

impl Default for Repair {
    fn default() -> Self {
        Self { on: false, strength: 1.0, marks: Vec::new() }
    }
}

impl Default for Warp {
    fn default() -> Self {
        Self { reach: Vec::new(), retime: Vec::new(), falloff: 1.0, plant_feet: true }
    }
}

impl Recipe {
    pub fn parse(text: &[u8]) -> Result<Self, Problem> {
        let unreadable = |error| Problem::malformed(format!("this is not a recipe: {error}"));
        let value: serde_json::Value = serde_json::from_slice(text).map_err(unreadable)?;
        // The version is judged first, because a later one may have fields that this one lacks.
        if let Some(version) = value.get("version").filter(|version| **version != VERSION) {
            let message = format!("the recipe is of version {version}, and this release reads {VERSION}; update it");
            return Err(Problem::unusable(message));
        }
        let recipe: Self = serde_json::from_value(value).map_err(unreadable)?;
        recipe.check().map(|()| recipe)
    }

    fn check(&self) -> Result<(), Problem> {
        self.repair.options()?;
        self.bands()?;
        self.trim.map_or(Ok(()), |trim| check_span("the trim", trim.start, trim.end))?;
        self.blend.iter().try_for_each(|blend| within("the blend's weight", blend.weight.into(), 0.0..=1.0))?;
        self.age.map_or(Ok(()), |age| Size::Age(age).check()).map_err(Problem::unusable)?;
        within("the amount of childlike manner", self.childlike.into(), 0.0..=1.0)?;
        within("the falloff in seconds", self.warp.falloff, TIMES)?;
        within("the number of keys", self.warp.reach.len().max(self.warp.retime.len()) as f64, entries())
    }

    pub fn bands(&self) -> Result<Bands, Problem> {
        Bands::octaves(self.gains.clone()).map_err(Problem::unusable)
    }

    /// The blend, unless it takes nothing from the other document.
    pub fn active_blend(&self) -> Option<&Blend> {
        self.blend.as_ref().filter(|blend| blend.weight > 0.0)
    }

    pub fn filters(&self) -> bool {
        self.gains.iter().any(|&gain| gain != 1.0)
    }

    pub fn scales(&self) -> bool {
        self.age.is_some() || self.childlike > 0.0
    }
}

impl Repair {
    pub fn parse(text: &[u8]) -> Result<Self, Problem> {
        serde_json::from_slice(text)
            .map_err(|error| Problem::malformed(format!("these are no repair settings: {error}")))
    }

    pub fn options(&self) -> Result<RepairOptions, Problem> {
        within("the strength", self.strength.into(), 0.0..=2.0)?;
        within("the number of marks", self.marks.len() as f64, entries())?;
        let mut options = RepairOptions::default();
        options.strength = self.strength;
        for mark in &self.marks {
            check_span("a mark", mark.start, mark.end)?;
            let joint = |name: &String| {
                Landmark::from_name(name)
                    .ok_or_else(|| Problem::unusable(format!("a mark names `{name}`, which is no humanoid joint")))
            };
            let joints = mark.joints.iter().map(joint).collect::<Result<_, _>>()?;
            let list = if mark.good { &mut options.protect } else { &mut options.force };
            list.push(Selection::new(joints, mark.start..=mark.end));
        }
        Ok(options)
    }
}

fn entries() -> RangeInclusive<f64> {
    0.0..=MOST_ENTRIES as f64
}

fn check_span(what: &str, start: f64, end: f64) -> Result<(), Problem> {
    within(&format!("the start of {what}"), start, TIMES)?;
    within(&format!("the end of {what}"), end, start..=*TIMES.end())
}

fn within(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), Problem> {
    let problem =
        || Problem::unusable(format!("{what} must be from {} to {}, not {value}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(problem)
}
