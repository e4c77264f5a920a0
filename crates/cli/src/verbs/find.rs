//! `posewright find`.

use std::fs;
use std::path::{Path, PathBuf};

use posewright::internal::spare;
use posewright::project::{Cache, Run};
use posewright::step::{Find, Read, Step, Trim};
use posewright::{Clip, Error, Library, Note, ReadOptions};
use posewright_core::paths::has_extension;
use posewright_library::Hit;
use serde_json::json;

use crate::job::{Job, RESULT};
use crate::summary::Narrator;
use crate::terminal::Terminal;

/// Find an action in a motion library, at any speed, heading or body size
///
/// Hits come nearest first, and never overlap. A distance of 0 is the same motion.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  posewright find kick.bvh --library mine.pwl
  posewright find take.glb --start 4 --end 6.5 --library mine.pwl --top 5 -o kicks")]
pub struct Args {
    /// The action: a clip, or points, which are solved first
    query: PathBuf,
    /// The library to search, from `posewright library build`
    #[arg(long, value_name = "L.pwl")]
    library: PathBuf,
    #[command(flatten)]
    trim: Trim,
    #[command(flatten)]
    find: Find,
    /// Print the hits as JSON
    #[arg(long)]
    json: bool,
    /// Write each hit as a clip into this folder, which is made if need be
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// The format of those clips
    #[arg(long, default_value = "bvh", value_parser = ["bvh", "glb", "gltf", "vrma", "csv", "trc"], requires = "output")]
    format: String,
    /// Where the library's source files are, if they have moved; repeat it for more folders
    #[arg(long, value_name = "FOLDER", requires = "output")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    read: Read,
}

impl Args {
    pub fn run(&self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        if let Some(file) = self.output.as_ref().filter(|folder| folder.is_file()) {
            return Err(Error::usage("this is a file; name a folder for the hits").in_file(file));
        }
        let library = posewright::open_library(&self.library)?;
        // The search reads all of it anyway.
        library.verify()?;
        let options = self.find.options();
        let query = self.load_query(terminal)?;
        let hits = posewright::find(&library, &query, &options).map_err(|error| error.in_file(&self.query))?;
        let files = match &self.output {
            Some(folder) if !hits.is_empty() => self.write(&library, &hits, folder, overwrite, terminal)?,
            _ => Vec::new(),
        };
        if self.json {
            terminal.answer(format_args!("{:#}", as_json(&hits, &files)));
        } else if !hits.is_empty() {
            terminal.answer(as_table(&hits));
        }
        if hits.is_empty() {
            let advice = "trim the query to one action with --start and --end, or raise --within";
            terminal.notes(&self.library, &[Note::warning(format!("nothing is within {}; {advice}", options.within))]);
        }
        Ok(())
    }

    fn load_query(&self, terminal: &Terminal) -> Result<Clip, Error> {
        let mut job = Job::new(self.read.clone(), vec![Step::Solve(Default::default()), Step::Trim(self.trim.clone())]);
        job.project.sources[0].file.clone_from(&self.query);
        let (cache, narrator) = (Cache::default(), Narrator::new(terminal, false));
        Run::new(&job.project, Path::new(""), &cache, &narrator).person(Path::new(RESULT))?.clip().cloned()
    }

    /// Cuts every hit before it writes any, so a missing source leaves no half of a family behind.
    fn write(
        &self,
        library: &Library,
        hits: &[Hit],
        folder: &Path,
        overwrite: bool,
        terminal: &Terminal,
    ) -> Result<Vec<PathBuf>, Error> {
        let (mut inputs, mut clips) = (vec![self.query.clone()], Vec::new());
        for hit in hits {
            let source = posewright::locate_hit(hit, &self.sources)?;
            // The input flags describe the query, but a source that needed flags most likely needed those.
            let cut = |options: &ReadOptions| posewright::cut_hit(library, hit, &source, options);
            clips.push(cut(&ReadOptions::default()).or_else(|error| cut(&self.read.options()?).or(Err(error)))?);
            inputs.push(source);
        }
        let digits = hits.len().to_string().len().max(2);
        let name = |(index, (hit, source)): (usize, (&Hit, &PathBuf))| {
            let stem = source.file_stem().unwrap_or_default().to_string_lossy();
            let side = if hit.mirrored { "-mirrored" } else { "" };
            folder.join(format!("{:0digits$}-{stem}{side}.{}", index + 1, self.format))
        };
        let files: Vec<PathBuf> = hits.iter().zip(&inputs[1..]).enumerate().map(name).collect();
        files.iter().try_for_each(|file| spare(file, overwrite, || inputs.clone()))?;
        fs::create_dir_all(folder)
            .map_err(|cause| Error::usage(format!("cannot be made: {cause}; name another folder")).in_file(folder))?;
        clips.iter().zip(&files).try_for_each(|(clip, file)| posewright::save_clip(clip, file))?;
        terminal.remark(format_args!("{}: clips written: {}", folder.display(), files.len()));

        let mut present = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        if present.any(|path| has_extension(&path, &[&self.format]) && !files.contains(&path)) {
            terminal.notes(folder, &[Note::warning("it also holds clips that are not hits of this search")]);
        }
        Ok(files)
    }
}

fn as_json(hits: &[Hit], files: &[PathBuf]) -> serde_json::Value {
    let rounded = |number: f64| (number * 1e4).round() / 1e4;
    let row = |(index, hit): (usize, &Hit)| {
        let mut row = json!({
            "clip": hit.source,
            "start": rounded(hit.start),
            "end": rounded(hit.end),
            "mirrored": hit.mirrored,
            "distance": rounded(hit.distance.into()),
        });
        if let Some(file) = files.get(index) {
            row["file"] = file.to_string_lossy().into();
        }
        row
    };
    hits.iter().enumerate().map(row).collect()
}

fn as_table(hits: &[Hit]) -> String {
    let row = |(index, hit): (usize, &Hit)| {
        let Hit { source, start, end, distance, via, .. } = hit;
        let side = if hit.mirrored { "yes" } else { "no" };
        format!("{:>3}  {distance:>8.3}  {via:>3}  {start:>7.2}  {end:>7.2}  {side:<8}  {source}", index + 1)
    };
    let head = "  #  distance  via    start      end  mirrored  clip".to_owned();
    [head].into_iter().chain(hits.iter().enumerate().map(row)).collect::<Vec<_>>().join("\n")
}
