//! The time from landmarks in to pose out, and the memory of an hour's stream. Prints `name value`.
//!
//! An argument that is a file names the avatar. With none, the sample body is the avatar.

use std::error::Error;
use std::net::UdpSocket;
use std::path::PathBuf;
use std::time::Instant;

use posewright::{Character, Frame, Landmark, Vec3};
use posewright_sample::Action;
use posewright_stream::{Pipeline, PipelineOptions, VmcSender};

const MINUTE: usize = 30 * 60;

/// MediaPipe's world landmarks, with the right arm lost or far off for a fifth of the time.
fn landmarks(index: usize, frame: &Frame) -> [Vec3; 33] {
    use Landmark::*;
    let (mut list, centre) = ([Vec3::NAN; 33], frame.points.middle(LeftUpperLeg));
    let lefts = [(11, LeftUpperArm), (13, LeftLowerArm), (15, LeftHand), (23, LeftUpperLeg), (25, LeftLowerLeg)];
    for (point, left) in lefts.into_iter().chain([(27, LeftFoot), (31, LeftToes)]) {
        (list[point], list[point + 1]) = (frame.points[left], frame.points[left.mirrored()]);
    }
    list[0] = frame.points[Head] + Vec3::new(0.0, 0.03, 0.1);
    if index % 60 >= 48 {
        let fault = if index % 120 < 60 { Vec3::NAN } else { Vec3::new(0.2, 0.25, -0.15) };
        (list[14], list[16]) = (list[14] + fault, list[16] + fault);
    }
    list.map(|point| (point - centre) * Vec3::new(1.0, -1.0, -1.0))
}

fn main() -> Result<(), Box<dyn Error>> {
    let actions = [Action::Wave, Action::JumpingJacks, Action::Squat, Action::Punch, Action::Walk];
    let frames = actions.into_iter().flat_map(|action| posewright_sample::sense(&action.clip(12.0, 30.0), 0.006, 1));
    let frames: Vec<[Vec3; 33]> = frames.enumerate().map(|(index, frame)| landmarks(index, &frame)).collect();
    let mut options = PipelineOptions::default();
    options.read.layout = Some("mediapipe".into());
    options.character = Some(match std::env::args_os().skip(1).map(PathBuf::from).find(|path| path.is_file()) {
        Some(path) => posewright::load_character(path, &Default::default())?,
        None => Character::of_clip(&Action::Stand.clip(0.1, 30.0)),
    });
    let (mut pipeline, receiver) = (Pipeline::new(&options)?, UdpSocket::bind("127.0.0.1:0")?);
    let mut sender = VmcSender::new(receiver.local_addr()?, None)?;

    let [mut posed, mut sent] = [(); 2].map(|()| Vec::with_capacity(60 * MINUTE));
    let mut stream = frames.iter().cycle().enumerate();
    let mut play = |minutes: usize| {
        allocation_counter::measure(|| {
            for (index, points) in stream.by_ref().take(minutes * MINUTE) {
                let start = Instant::now();
                let Ok(Some(output)) = pipeline.step_points(index as f64 / 30.0, &[], points, &[0.9; 33]) else {
                    panic!("frame {index} was refused");
                };
                posed.push(start.elapsed().as_secs_f64());
                sender.send(&output);
                sent.push(start.elapsed().as_secs_f64());
            }
        })
    };
    let (first, rest) = (play(1), play(59));
    println!("first_minute_peak_bytes {}", first.bytes_max);
    println!("later_allocations {}", rest.count_total);
    println!("later_growth_bytes {}", rest.bytes_current);
    for (name, mut seconds) in [("pose", posed), ("vmc", sent)] {
        seconds.sort_by(f64::total_cmp);
        for (figure, percent) in [("median", 50), ("p99", 99), ("worst", 100)] {
            println!("{name}_{figure}_ms {:.3}", seconds[(seconds.len() - 1) * percent / 100] * 1e3);
        }
    }
    Ok(())
}
