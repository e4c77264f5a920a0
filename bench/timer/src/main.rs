//! The Rust half of `bench/run.py`: `posewright-timer CLIP.bvh FOLDER PASSES [JOB]`.
//!
//! Prints each job's least processor time in seconds, and leaves its results in the folder to be checked.

use std::error::Error;
use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;

use cpu_time::ThreadTime;
use posewright_core::{Clip, Frame, Take};
use posewright_formats::{Format, Motion, ReadOptions, bvh, read_bytes};
use posewright_repair::{SolveOptions, solve};

/// The command line's allocator. The peer's reader gets it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn read(text: &[u8]) -> Outcome<Clip> {
    match read_bytes(text, Format::Bvh, &ReadOptions::default())?.motion {
        Motion::Clip(clip) => Ok(clip),
        Motion::Take(_) => Err("the file holds no skeleton".into()),
    }
}

fn read_with_peer(text: &[u8]) -> Outcome<bvh_anim::Bvh> {
    Ok(bvh_anim::from_bytes(text)?)
}

fn solved(take: &Take) -> Outcome<Clip> {
    let mut options = SolveOptions::default();
    options.fingers = Some(false);
    Ok(solve(take, &options)?.clip)
}

/// Runs `job` and frees its result.
fn run<T>(job: Outcome<T>) -> Outcome<()> {
    job.map(|result| drop(black_box(result)))
}

/// Every joint's place in every frame, in the file's own unit and axes.
fn save_positions(clip: &Clip, path: &Path) -> Outcome<()> {
    let take = clip.to_take();
    let points = (0..clip.frame_count()).flat_map(|frame| take.positions(frame));
    let numbers = points.flat_map(|&point| clip.file_space().export_point(point).to_array());
    Ok(fs::write(path, numbers.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())?)
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, folder, passes, only @ ..] = &arguments[..] else {
        return Err("usage: posewright-timer CLIP.bvh FOLDER PASSES [JOB]".into());
    };
    let (text, folder) = (fs::read(path)?, Path::new(folder));
    let clip = read(&text)?;
    // Both solvers are given the points of one skeleton: the humanoid that ours makes of the clip.
    let humanoid = solved(&Take::from_frames(&clip.points().map(Frame::new).collect::<Vec<_>>(), clip.frame_time())?)?;
    bvh::write(&humanoid, &mut File::create(folder.join("humanoid.bvh"))?)?;
    let (take, written) = (humanoid.to_take(), folder.join("ours.bvh"));
    if read_with_peer(&text)?.num_frames() != clip.frame_count() {
        return Err("the two readers disagree on the number of frames".into());
    }
    save_positions(&clip, &folder.join("positions.f32"))?;

    let jobs: [(&str, &dyn Fn() -> Outcome<()>); 5] = [
        ("peer_read", &|| run(read_with_peer(&text))),
        ("read", &|| run(read(&text))),
        ("write", &|| Ok(bvh::write(&clip, &mut File::create_new(&written)?)?)),
        ("forward", &|| run(Ok(clip.to_take()))),
        ("solve", &|| run(solved(&take))),
    ];
    for (name, job) in jobs.iter().filter(|(name, _)| only.iter().all(|wanted| wanted == name)) {
        let mut least = f64::INFINITY;
        for _ in 0..passes.parse()? {
            if *name == "write" && written.exists() {
                fs::remove_file(&written)?;
            }
            let start = ThreadTime::try_now()?;
            job()?;
            least = least.min(start.try_elapsed()?.as_secs_f64());
        }
        println!("{name} {least}");
    }
    Ok(())
}
