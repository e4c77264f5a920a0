//! Our half of the search benchmark. `bench/search.py` runs it, and then times faiss on the vectors that it leaves.
//!
//! Arguments: a folder of library clips, a folder of query clips, a folder for the results, and the number of copies.

use std::error::Error;
use std::f32::consts::TAU;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use posewright_core::{Clip, Landmark, Limb, Points, Posture, Segment, Transform, Vec3, rotation};
use posewright_formats::{Motion, ReadOptions};
use posewright_library::{FRAME_TIME, Library, LibraryBuilder, Query};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Frames taken from each query clip.
const QUERIES_PER_CLIP: usize = 60;
/// Sensor noise on each axis of each joint, in metres, and how much of it carries to the next frame. A Kinect's errors
/// are slow: their autocorrelation is about 0.7 at five frames.
const NOISE: f32 = 0.02;
const NOISE_MEMORY: f32 = 0.93;
/// A copy turns each joint by a fixed amount and by a slow wave, each this many radians on every axis.
const VARIATION: f32 = 0.05;
/// Each query counts at its fastest of several passes, which leaves out other programs' turns on the core.
const PASSES: usize = 3;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [clips, takes, out, copies] = &arguments[..] else {
        eprintln!("bench/search.py runs this benchmark");
        return Ok(());
    };
    let (out, mut random) = (Path::new(out), Pcg64::seed_from_u64(1));
    let streams: Vec<Posture> = read_folder(takes)?.iter().flat_map(|take| sensed(take, &mut random)).collect();
    let library = build(&read_folder(clips)?, copies.parse()?, &out.join("library.pwl"), &mut random)?;
    write_postures(&out.join("library.f32"), (0..library.pose_count()).map(|frame| library.posture(frame)))?;
    write_postures(&out.join("queries.f32"), streams.iter().copied())?;

    let uniform = [1.0; Segment::COUNT];
    let no_arm = Segment::ALL.map(|segment| f32::from(!Segment::of(Limb::LeftArm).contains(&segment)));
    for (name, weights) in [("uniform", uniform), ("no_arm", no_arm)] {
        let mut queries: Vec<Query> = streams.iter().map(|&target| Query { target, weights }).collect();
        let answer = |query, hint| library.nearest(query, hint).map_or(u32::MAX, |found| found.frame as u32);
        let answers: Vec<u8> = queries.iter().flat_map(|query| answer(query, None).to_le_bytes()).collect();
        fs::write(out.join(format!("{name}.u32")), answers)?;

        let mut last = None;
        let streaming = time(&queries, |query| last = library.nearest(query, last).map(|found| found.frame));
        // Shuffled, so that one query does not warm the cache for the next.
        queries.shuffle(&mut random);
        let cold = time(&queries, |query| _ = black_box(library.nearest(query, None)));
        let mut matches = Vec::new();
        let sixteen = time(&queries, |query| library.nearest_k(query, 16, None, black_box(&mut matches)));
        println!("{name}_streaming {streaming}\n{name}_cold {cold}\n{name}_sixteen {sixteen}");
    }
    Ok(())
}

fn read_folder(folder: &str) -> Outcome<Vec<Clip>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "bvh"));
    paths.sort();
    paths.iter().map(|path| read_clip(path)).collect()
}

fn read_clip(path: &Path) -> Outcome<Clip> {
    match posewright_formats::read(path, &ReadOptions::default())?.motion {
        Motion::Clip(clip) => Ok(clip),
        _ => Err(format!("{} holds no skeleton", path.display()).into()),
    }
}

/// The clips and their variations, written to `path` and opened from there.
fn build(clips: &[Clip], copies: usize, path: &Path, random: &mut Pcg64) -> Outcome<Library> {
    let mut builder = LibraryBuilder::new();
    for copy in 0..copies {
        for clip in clips {
            builder.add_clip("clip", &if copy == 0 { clip.clone() } else { varied(clip, random)? })?;
        }
    }
    let start = Instant::now();
    let library = builder.build()?;
    println!("build {}", start.elapsed().as_secs_f64());
    library.write(&mut fs::File::create(path)?)?;
    let start = Instant::now();
    let library = Library::open(path)?;
    println!("open {}", start.elapsed().as_secs_f64());
    Ok(library)
}

fn normal(random: &mut Pcg64) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.sample(StandardNormal)))
}

/// The clip at another speed, with every joint held and moved a little differently.
fn varied(clip: &Clip, random: &mut Pcg64) -> Outcome<Clip> {
    let habit = |_| (normal(random), normal(random), random.random_range(0.1..0.7), random.random_range(0.0..TAU));
    let habits: Vec<(Vec3, Vec3, f32, f32)> = (0..clip.skeleton().joint_count()).map(habit).collect();
    let mut poses = Vec::new();
    for (frame, pose) in clip.poses().enumerate() {
        let seconds = (frame as f64 * clip.frame_time()) as f32;
        poses.extend(pose.iter().zip(&habits).map(|(local, &(offset, swing, hertz, phase))| {
            let turn = rotation::exp((offset + swing * (TAU * hertz * seconds + phase).sin()) * VARIATION);
            Transform { rotation: (local.rotation * turn).normalize(), ..*local }
        }));
    }
    Ok(Clip::new(clip.skeleton().clone(), clip.frame_time() * random.random_range(0.8..1.25), poses)?)
}

/// The middle of a take as a depth camera would report it.
fn sensed(take: &Clip, random: &mut Pcg64) -> Vec<Posture> {
    let take = take.resampled(FRAME_TIME).expect("a take is short enough to resample");
    let mut errors: Vec<Vec3> = Landmark::BODY.iter().map(|_| normal(random)).collect();
    let sense = |mut points: Points| {
        for (&landmark, error) in Landmark::BODY.iter().zip(&mut errors) {
            *error = *error * NOISE_MEMORY + normal(random) * (1.0 - NOISE_MEMORY * NOISE_MEMORY).sqrt();
            points[landmark] += *error * NOISE;
        }
        let mut posture = Posture::of(&points);
        posture.complete().then(|| posture.facing_forward()).flatten().map(|(posture, _)| posture)
    };
    let first = (take.frame_count().saturating_sub(QUERIES_PER_CLIP) / 2).max(1);
    take.points().skip(first).take(QUERIES_PER_CLIP).filter_map(sense).collect()
}

fn write_postures(path: &Path, postures: impl Iterator<Item = Posture>) -> Outcome<()> {
    let values = postures.flat_map(|posture| posture.0).flat_map(|direction| direction.to_array());
    Ok(fs::write(path, values.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())?)
}

/// Mean seconds for one query.
fn time(queries: &[Query], mut search: impl FnMut(&Query)) -> f64 {
    let mut fastest = vec![f64::INFINITY; queries.len()];
    for _ in 0..PASSES {
        for (query, fastest) in queries.iter().zip(&mut fastest) {
            let start = Instant::now();
            search(query);
            *fastest = fastest.min(start.elapsed().as_secs_f64());
        }
    }
    fastest.iter().sum::<f64>() / queries.len() as f64
}
