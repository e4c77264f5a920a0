//! `posewright blend`.

use std::path::PathBuf;

use posewright::{
    BlendGoal, BlendOptions, BlendOutcome, Clip, EditError, Error, FileSpace, RegisterOptions, Registration, Vec3,
    Weights,
};
use serde_json::{Value, json};

use crate::clips::{OutputFlags, Performance};
use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

/// Mix clips of one action, by weights or to meet a goal
///
/// The clips are matched in time and on the floor first. With no weights and no goal, each has an equal share.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  posewright blend slow.bvh brisk.bvh --weights 0.3,0.7 -o walk.bvh
  posewright blend walk.bvh limp.bvh --key 20%:1,0 --key 80%:0,1 -o tiring.bvh
  posewright blend walks/*.bvh --speed 1.4 --turn -30 -o veer.bvh
  posewright blend reaches/*.bvh --reach RightHand=-20,150,45 -o reach.bvh")]
pub struct Args {
    /// The clips. The result has the first one's skeleton, rate and unit
    #[arg(required = true, num_args = 2..)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    /// One weight for each clip; only their ratios matter
    #[arg(long, value_name = "W,W", allow_hyphen_values = true, value_parser = numbers, conflicts_with_all = ["key", "goal"])]
    weights: Option<Numbers>,
    /// The weights at one time, in seconds of the result or as a percentage of the action; repeat it
    #[arg(long, value_name = "TIME:W,W", allow_hyphen_values = true, value_parser = key, conflicts_with = "goal")]
    key: Vec<Key>,
    #[command(flatten)]
    goals: GoalFlags,
    /// Match the clips from end to end [default: where they show the same part of the action]
    #[arg(long)]
    whole: bool,
    /// How many times faster one clip may run than another [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    slope_limit: Option<u8>,
    /// Start at the first clip's place and heading [default: a blend of them, unless there is a goal]
    #[arg(long)]
    start_at_first: bool,
    /// Leave the feet as blending puts them
    #[arg(long)]
    free_feet: bool,
    /// Print the weights, the matched spans and how near each goal came, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: InputFlags,
}

#[derive(Debug, clap::Args)]
#[group(id = "goal", multiple = true)]
struct GoalFlags {
    /// Bring a joint to a place, in the first file's unit and axes, when it is furthest out or at a time in that file
    #[arg(long, value_name = "JOINT=X,Y,Z[@SECONDS]", value_parser = reach)]
    reach: Vec<Reach>,
    /// Travel at this mean speed, in metres a second
    #[arg(long, value_name = "M/S", value_parser = |text: &str| flags::number_in(text, 0.0..=1000.0))]
    speed: Option<f64>,
    /// Turn this far to the left; to the right if negative
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = |text: &str| flags::number_in(text, -36000.0..=36000.0))]
    turn: Option<f64>,
}

#[derive(Debug, Clone)]
struct Numbers(Vec<f32>);

#[derive(Debug, Clone)]
struct Key {
    time: f64,
    is_share: bool,
    weights: Vec<f32>,
}

#[derive(Debug, Clone)]
struct Reach {
    joint: String,
    position: Vec3,
    time: Option<f64>,
}

fn numbers(text: &str) -> Result<Numbers, String> {
    let number = |(index, entry): (usize, &str)| {
        let number = entry.trim().parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| format!("entry {}, `{entry}`, is not a number", index + 1))
    };
    text.split(',').enumerate().map(number).collect::<Result<_, _>>().map(Numbers)
}

fn key(text: &str) -> Result<Key, String> {
    let (time, weights) = text.split_once(':').ok_or("give a time and its weights, such as 1.5:0,1 or 50%:0,1")?;
    let (number, is_share) = time.strip_suffix('%').map_or((time, false), |number| (number, true));
    let time: f64 = number.trim().parse().map_err(|_| format!("`{time}` is not a time, such as 1.5 or 50%"))?;
    Ok(Key { time: if is_share { time / 100.0 } else { time }, is_share, weights: numbers(weights)?.0 })
}

fn reach(text: &str) -> Result<Reach, String> {
    let (joint, place) = text.rsplit_once('=').ok_or("give a joint and its place, such as RightHand=-20,150,45")?;
    let (place, time) = place.split_once('@').map_or((place, None), |(place, time)| (place, Some(time)));
    let position: [f32; 3] = numbers(place)?.0.try_into().map_err(|_| "a place is three numbers, X,Y,Z")?;
    Ok(Reach { joint: joint.into(), position: position.into(), time: time.map(flags::seconds).transpose()? })
}

impl GoalFlags {
    fn goals(&self, space: FileSpace) -> Vec<BlendGoal> {
        let reaches = self.reach.iter().map(|reach| BlendGoal::Reach {
            joint: reach.joint.clone(),
            position: space.import_point(reach.position),
            time: reach.time,
        });
        let speed = self.speed.map(|speed| BlendGoal::Speed(speed as f32));
        reaches.chain(speed).chain(self.turn.map(|turn| BlendGoal::Turn(turn.to_radians() as f32))).collect()
    }
}

impl Args {
    fn weights(&self) -> Result<Weights, Error> {
        let keys = self.key.iter().map(|key| (key.time, key.weights.clone())).collect();
        let weights = match (self.key.first(), &self.weights) {
            (Some(first), _) => {
                if let Some(key) = self.key.iter().position(|key| key.is_share != first.is_share) {
                    let problem = "mixes seconds with percentages; give every key in the same way";
                    return Err(EditError::from(posewright::BlendError::KeyTime { key, problem }).into());
                }
                if first.is_share { Weights::Spread(keys) } else { Weights::Timed(keys) }
            }
            (None, Some(Numbers(weights))) => Weights::Fixed(weights.clone()),
            (None, None) => Weights::Fixed(vec![1.0; self.inputs.len()]),
        };
        weights.check(self.inputs.len()).map_err(EditError::from)?;
        Ok(weights)
    }

    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let weights = self.weights()?;
        let load = |path: &PathBuf| Performance::load(path, &self.read, terminal);
        let sources = self.inputs.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let (mut matching, mut options) = (RegisterOptions::default(), BlendOptions::default());
        matching.slope_limit = self.slope_limit.map_or(matching.slope_limit, usize::from);
        (matching.whole, options.start_at_first, options.free_feet) = (self.whole, self.start_at_first, self.free_feet);
        let registration = Registration::new(sources.iter().map(|source| &source.clip), &matching)
            .map_err(|error| blame(error, &self.inputs))?;
        terminal.notes(&self.output.output, registration.notes());

        let space = sources[0].clip.file_space();
        let goals = self.goals.goals(space);
        let (clip, notes, shares, outcomes) = if goals.is_empty() {
            let blend = registration.blend(&weights, &options)?;
            let shares = if let Weights::Fixed(shares) = weights { Some(shares) } else { None };
            (blend.clip, blend.notes, shares, Vec::new())
        } else {
            let solved = registration.solve(&goals, &options).map_err(|error| blame(error, &self.inputs))?;
            (solved.clip, solved.notes, Some(solved.weights), solved.outcomes)
        };
        self.output.save(&clip, sources[0].character.as_ref())?;
        self.report(&clip, &registration, shares.as_deref(), &outcomes, terminal);
        terminal.notes(&self.output.output, &notes);
        Ok(())
    }

    fn report(
        &self,
        clip: &Clip,
        registration: &Registration,
        weights: Option<&[f32]>,
        outcomes: &[BlendOutcome],
        terminal: &Terminal,
    ) {
        let (spans, distances, mut clips) = (registration.spans(), registration.distances(), Vec::new());
        for (index, (path, span)) in self.inputs.iter().zip(spans).enumerate() {
            let weight = weights.map(|weights| weights[index] / weights.iter().sum::<f32>());
            let share = weight.map(|weight| format!("weight {weight:.3}, ")).unwrap_or_default();
            terminal.remark(format_args!(
                "{}: {share}matched from {:.2} to {:.2} s",
                path.display(),
                span.start,
                span.end
            ));
            let (path, distance) = (path.to_string_lossy(), distances[index]);
            clips.push(
                json!({"clip": path, "weight": weight, "start": span.start, "end": span.end, "distance": distance}),
            );
        }
        let (lines, goals): (Vec<_>, Vec<_>) =
            outcomes.iter().filter_map(|outcome| describe(outcome, clip.file_space())).unzip();
        if self.json {
            terminal.answer(format_args!("{:#}", json!({"duration": clip.duration(), "clips": clips, "goals": goals})));
        } else {
            lines.iter().for_each(|line| terminal.answer(line));
        }
    }
}

/// An outcome as a line of text and as JSON, in the units in which its goal was typed.
fn describe(outcome: &BlendOutcome, space: FileSpace) -> Option<(String, Value)> {
    let (miss, met) = (outcome.miss, outcome.met);
    Some(match outcome.achieved {
        BlendGoal::Reach { ref joint, position, time } => {
            let ([x, y, z], time) = (space.export_point(position).to_array(), time.unwrap_or_default());
            (
                format!("{joint} is at {x:.3},{y:.3},{z:.3} at {time:.2} s, {:.1} cm from its goal", miss * 100.0),
                json!({"goal": "reach", "joint": joint, "achieved": [x, y, z], "time": time, "miss": miss, "met": met}),
            )
        }
        BlendGoal::Speed(speed) => (
            format!("the speed is {speed:.3} m/s, {miss:.3} from its goal"),
            json!({"goal": "speed", "achieved": speed, "miss": miss, "met": met}),
        ),
        BlendGoal::Turn(turn) => {
            let [turn, miss] = [turn, miss].map(f32::to_degrees);
            (
                format!("the turn is {turn:.1} degrees, {miss:.1} from its goal"),
                json!({"goal": "turn", "achieved": turn, "miss": miss, "met": met}),
            )
        }
        _ => return None,
    })
}

/// Names the file, among these `inputs`, that an error is about.
fn blame(error: EditError, inputs: &[PathBuf]) -> Error {
    let clip = match &error {
        EditError::Blend(error) => error.clip(),
        EditError::UnknownJoint { .. } => Some(0),
        _ => None,
    };
    match clip.and_then(|clip| inputs.get(clip)) {
        Some(path) => Error::from(error).in_file(path),
        None => error.into(),
    }
}
