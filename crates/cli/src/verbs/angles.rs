//! `posewright angles`.

use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use posewright::internal::{self, OutputKind};
use posewright::project::Freshness;
use posewright::step::{Read, Solve};
use posewright::{Error, Motion, RepairOptions};
use posewright_core::paths::has_extension;

use crate::batch::{self, FileWork, Input};
use crate::flags;
use crate::terminal::Terminal;

/// How a table of ranges starts.
const RANGES: &[u8] = b"file,seconds,invented,";

/// Each heading and its cell.
type Row = Vec<(String, String)>;

/// Give anatomical joint angles by the ISB's conventions, or many takes' ranges of motion and gait
///
/// Points are repaired first, and each sample is marked measured or invented. A clip is measured as it is.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  posewright angles walk.c3d -o walk.mot
  posewright angles takes -o ranges.csv
  posewright angles takes -o angles/{}.csv")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A .csv or OpenSim's .mot. For many inputs, a .csv gets a row for each, and a folder or pattern a file for each
    #[arg(short, long)]
    output: PathBuf,
    /// How readily points are doubted and smoothed: 0 only fills what is missing, 2 is heavy
    #[arg(long, value_name = "0..2", default_value_t = 1.0)]
    strength: f32,
    #[command(flatten)]
    solve: Solve,
    #[command(flatten)]
    read: Read,
    /// For a table of ranges, each file's row.
    #[arg(skip)]
    rows: Option<Mutex<Vec<Row>>>,
}

impl Args {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        if has_extension(&self.output, &["csv"])
            && self.input.is_many()
            && !self.output.to_string_lossy().contains("{}")
        {
            internal::check_output(&self.output, OutputKind::Table)?;
            let mut start = [0; RANGES.len()];
            let is_earlier = std::fs::File::open(&self.output).and_then(|mut it| it.read_exact(&mut start)).is_ok();
            internal::spare(&self.output, overwrite || (is_earlier && start == RANGES), || self.input.files())?;
            self.rows = Some(Mutex::default());
        }
        let done = batch::run(&self.input, &self, overwrite, terminal);
        let mut rows = self.rows.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        if !rows.is_empty() {
            rows.sort();
            internal::write_whole(&self.output, |out| internal::write_ranges(&rows, out))?;
        }
        done
    }
}

impl FileWork for Args {
    fn outputs(&self) -> Vec<(&Path, &'static str)> {
        if self.rows.is_some() { Vec::new() } else { vec![(&self.output, "csv")] }
    }

    fn can_read(&self, path: &Path) -> bool {
        batch::is_motion_name(path) || posewright_vision::has_video_name(path)
    }

    fn work(
        &self,
        file: &Path,
        outputs: &[PathBuf],
        _: Freshness,
        overwrite: bool,
        terminal: &Terminal,
    ) -> Result<bool, Error> {
        let motion = flags::load(file, &self.read, terminal)?.motion;
        let angles = match &motion {
            Motion::Clip(clip) => internal::angles(clip, None),
            Motion::Take(take) => {
                let mut options = RepairOptions::default();
                (options.solve, options.strength) = (self.solve.options(&self.read)?, self.strength);
                let repaired = posewright::repair(&motion, &options).map_err(|error| error.in_file(file))?;
                terminal.notes(file, &repaired.report.notes);
                internal::angles(&repaired.clip, Some(take))
            }
        };
        let angles = angles.map_err(|error| error.in_file(file))?;
        for output in outputs {
            internal::spare(output, overwrite, || [vec![file.into()], internal::side_files(file)].concat())?;
            _ = output.parent().filter(|_| terminal.is_held()).map(std::fs::create_dir_all);
            internal::save_angles(&angles, output)?;
        }
        if let Some(rows) = &self.rows {
            rows.lock().unwrap_or_else(PoisonError::into_inner).push(internal::range_row(file, &angles));
        }
        if let Some(gait) = angles.gait {
            let (cadence, stride, speed) = (gait.cadence, gait.stride, gait.speed);
            terminal.remark(format_args!("{cadence:.0} steps a minute, a stride of {stride:.2} m, {speed:.2} m/s"));
        }
        Ok(true)
    }
}
