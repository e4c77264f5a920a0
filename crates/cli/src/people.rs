//! What `repair` and `convert` share: who is read, where they are put, and the name of each one's files.

use std::path::{Path, PathBuf};

use posewright::{Error, Handedness, Loaded, Motion, SolveOptions, Take, Travel};

use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Hand {
    /// As in glTF and Blender
    Right,
    /// As in Unity
    Left,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Way {
    /// From the feet if the hips never move
    Auto,
    /// From the feet, as for a treadmill
    Feet,
    /// As the sensor has it
    None,
}

/// How points are put in the world.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Points")]
pub struct PointFlags {
    /// Who to read: ids, numbers from 1, or all. Several get a file each, in one space [default: the one who moves]
    #[arg(long, value_name = "WHO", value_delimiter = ',')]
    person: Vec<String>,
    /// Leave points in the sensor's axes and place, not level, on the floor and facing +Z
    #[arg(long)]
    keep_space: bool,
    /// The handedness of the sensor's axes [default: from the body]
    #[arg(long, value_enum)]
    handedness: Option<Hand>,
    /// The picture's shape, for normalised landmarks, such as 16:9 [default: from the bones' lengths]
    #[arg(long, value_name = "W:H", value_parser = aspect)]
    aspect: Option<f32>,
    /// Scale the performer to this height
    #[arg(long, value_name = "METRES", value_parser = |text: &str| flags::number_in(text, 0.3..=3.0))]
    height: Option<f64>,
    /// Where the body's way over the floor comes from
    #[arg(long, value_enum, default_value_t = Way::Auto)]
    travel: Way,
    /// Leave the fingers out of the skeleton, even if there are finger points
    #[arg(long)]
    no_fingers: bool,
}

fn aspect(text: &str) -> Result<f32, String> {
    let (width, height) = text.split_once([':', 'x']).unwrap_or((text, "1"));
    let ratio = flags::number_in(width, 1e-3..=1e6)? / flags::number_in(height, 1e-3..=1e6)?;
    if (0.1..=10.0).contains(&ratio) { Ok(ratio as f32) } else { Err("give a shape such as 16:9 or 1080x1920".into()) }
}

impl PointFlags {
    pub fn solve_options(&self, input: &InputFlags) -> SolveOptions {
        let mut options = input.solve_options();
        (options.keep_space, options.aspect) = (self.keep_space, self.aspect);
        (options.height, options.fingers) = (self.height.map(|height| height as f32), self.no_fingers.then_some(false));
        options.handedness = self.handedness.map(|hand| match hand {
            Hand::Right => Handedness::Right,
            Hand::Left => Handedness::Left,
        });
        options.travel = match self.travel {
            Way::Auto => Travel::Auto,
            Way::Feet => Travel::Feet,
            Way::None => Travel::None,
        };
        options
    }

    /// Reads the people asked for, at `fps` if that is given, and prints what was guessed about the file.
    pub fn load(
        &self,
        path: &Path,
        input: &InputFlags,
        fps: Option<f64>,
        terminal: &Terminal,
    ) -> Result<Vec<Loaded>, Error> {
        let options = input.read_options();
        let mut people = match self.person.as_slice() {
            [] => vec![posewright::load(path, &options)?],
            [all] if all == "all" => posewright::load_people(path, &options, &[])?,
            named => posewright::load_people(path, &options, named)?,
        };
        people.iter().take(1).for_each(|loaded| terminal.notes(path, &loaded.notes));
        for (loaded, fps) in people.iter_mut().filter_map(|loaded| Some((loaded, fps?))) {
            loaded.motion = posewright::resample(&loaded.motion, fps).map_err(|error| error.in_file(path))?;
        }
        Ok(people)
    }
}

/// The takes of several people; none if there is only one, or the file holds a clip.
pub fn several_takes(people: &[Loaded]) -> Option<Vec<Take>> {
    let take = |loaded: &Loaded| if let Motion::Take(take) = &loaded.motion { Some(take.clone()) } else { None };
    (people.len() > 1).then(|| people.iter().map(take).collect()).flatten()
}

/// `path`, with the person's number in the file before its extension if there are several.
pub fn path_for(path: &Path, person: &Loaded, people: &[Loaded]) -> PathBuf {
    let number = person.people.iter().position(|id| Some(id) == person.person.as_ref()).filter(|_| people.len() > 1);
    number.map_or(path.to_owned(), |index| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{}.", index + 1));
        name.push(path.extension().unwrap_or_default());
        path.with_file_name(name)
    })
}
