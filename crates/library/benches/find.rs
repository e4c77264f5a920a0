//! The time and memory of finding an action in a library, and in one ten times as large, on one thread.
//!
//! Arguments: a folder of clips and a query. With none, procedural clips stand in.

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use posewright_core::Clip;
use posewright_formats::{Motion, ReadOptions};
use posewright_library::{FindOptions, Library, LibraryBuilder, find};
use posewright_sample::Action;

type Outcome<T> = Result<T, Box<dyn Error>>;

const COPIES: usize = 10;
/// A search counts at its fastest of several passes, which leaves out other programs' turns on the core.
const PASSES: usize = 3;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (clips, query) = match &arguments[..] {
        [folder, query] => (read_folder(folder)?, read(Path::new(query)).ok_or("the query is not a clip")?),
        [] => (Action::ALL.map(|action| action.clip(240.0, 30.0)).to_vec(), Action::Jump.clip(2.4, 30.0)),
        _ => return Err("give a folder of clips and a query, or nothing".into()),
    };
    // Allocations are counted for one thread, so all the work must be on it.
    let thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!(
        "| Poses | Matches followed | Milliseconds | Peak MB | ns a pose | Bytes a pose |\n|--:|--:|--:|--:|--:|--:|"
    );
    for copies in [1, COPIES] {
        let library = build(&clips, copies)?;
        for follow in [0, FindOptions::default().follow] {
            let mut options = FindOptions::default();
            options.follow = follow;
            find(&library, &query, &options)?;
            let search = || drop(black_box(find(&library, &query, &options)));
            let pass = |_| {
                let start = Instant::now();
                search();
                start.elapsed().as_secs_f64()
            };
            let seconds = thread.install(|| (0..PASSES).map(pass).fold(f64::INFINITY, f64::min));
            let bytes = thread.install(|| allocation_counter::measure(search).bytes_max) as f64;
            let poses = library.pose_count() as f64;
            let (millis, megabytes, nanos, each) = (seconds * 1e3, bytes / 1e6, seconds * 1e9 / poses, bytes / poses);
            println!("| {poses} | {follow} | {millis:.0} | {megabytes:.1} | {nanos:.0} | {each:.0} |");
        }
    }
    Ok(())
}

/// Each copy plays at its own speed, from 0.9 to 1.1, so that no two are the same.
fn build(clips: &[Clip], copies: usize) -> Outcome<Library> {
    let mut builder = LibraryBuilder::new();
    for (index, clip) in clips.iter().enumerate() {
        let points: Vec<_> = clip.points().collect();
        for copy in 0..copies {
            let stretch = 0.9 + 0.2 * (copy as f64 + 0.5) / copies as f64;
            builder.add_points(&format!("{index}-{copy}"), &points, clip.frame_time() * stretch)?;
        }
    }
    Ok(builder.build()?)
}

fn read_folder(folder: &str) -> Outcome<Vec<Clip>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    Ok(paths.iter().filter_map(|path| read(path)).collect())
}

fn read(path: &Path) -> Option<Clip> {
    match posewright_formats::read(path, &ReadOptions::default()).ok()?.motion {
        Motion::Clip(clip) => Some(clip),
        _ => None,
    }
}
