//! What studio clips are short of, though people do it before a webcam all the time: they raise a limb, bend over,
//! and hold still. Without it the networks take a held pose for a fault, and lower any arm that they cannot see.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Posture, Segment, rotation};

use super::random::Random;

/// For each frame, a value that rests at one `key` after another and moves smoothly between them.
fn keyed(frames: usize, random: &mut Random, mut key: impl FnMut(&mut Random) -> Vec3) -> Vec<Vec3> {
    let (pace, lead) = (random.magnitude(9.0, 30.0), random.below(40));
    let (mut values, mut keys) = (Vec::new(), [key(random), key(random)]);
    while values.len() < lead + frames {
        let hold = if random.chance(0.3) { 0 } else { random.run(28.0, 0.7) };
        let travel = (pace * random.between(0.8, 1.4)) as usize;
        values.extend(std::iter::repeat_n(keys[0], hold));
        values.extend((1..=travel).map(|step| keys[0].lerp(keys[1], smoothstep(0.0, travel as f32, step as f32))));
        // Exercises go back to where they came from.
        keys = [keys[1], if random.chance(0.4) { keys[0] } else { key(random) }];
    }
    values.drain(lead..lead + frames).collect()
}

/// How fast the clip plays in each frame, from 0 to 1.
pub(super) fn pauses(frames: usize, random: &mut Random) -> Vec<f32> {
    let pausing = random.chance(0.25);
    let speeds = keyed(frames, random, |random| Vec3::X * if pausing && random.chance(0.5) { 0.03 } else { 1.0 });
    speeds.into_iter().map(|speed| speed.x).collect()
}

/// The turn that raises a hanging left arm to somewhere that it can point.
fn raised_arm(random: &mut Random) -> Vec3 {
    let bearing = random.between(-0.7, 2.1);
    let towards = Vec3::new(bearing.cos(), 0.0, bearing.sin());
    Vec3::NEG_Y.cross(towards)
        * if random.chance(0.3) { 0.0 } else { random.between(0.7, if bearing < 0.0 { 1.7 } else { 3.3 }) }
}

/// Lays deliberate poses over a performance. The `arms` are always posed if asked for, and else now and then.
pub(super) fn pose(postures: &mut [Posture], arms: bool, random: &mut Random) {
    let frames = postures.len();
    if !arms && random.chance(0.06) {
        return tumble(postures, random);
    }
    if random.chance(0.07) {
        let lifts = keyed(frames, random, |random| raised_arm(random) * 0.45);
        turn(postures, Segment::of(Limb::LEGS[random.below(2)]), &lifts, false);
    }
    if random.chance(0.1) {
        Limb::ARMS.into_iter().for_each(|arm| strike(postures, arm, random));
    }
    if !(arms || random.chance(0.22)) {
        return;
    }
    let moves = |random: &mut Random| {
        let bends = keyed(frames, random, |random| {
            Vec3::NEG_X * if random.chance(0.5) { 0.0 } else { random.between(0.3, 1.7) }
        });
        let twists = keyed(frames, random, |random| Vec3::Y * random.between(-1.0, 1.0));
        [bends, twists, keyed(frames, random, raised_arm)]
    };
    let left = moves(random);
    let right = if random.chance(0.45) { left.clone() } else { moves(random) };
    for (arm, [bends, twists, raises]) in Limb::ARMS.into_iter().zip([left, right]) {
        let (segments, mirrored) = (Segment::of(arm), arm == Limb::RightArm);
        turn(postures, &segments[1..], &bends, mirrored);
        turn(postures, segments, &twists, mirrored);
        turn(postures, segments, &raises, mirrored);
    }
    if random.chance(0.5) {
        let leans = keyed(frames, random, |random| random.vector() * Vec3::new(0.25, 0.6, 0.35));
        turn(postures, &Segment::ALL[Segment::Trunk as usize..=Segment::RightForearm as usize], &leans, false);
    }
}

/// Cartwheels and somersaults: whole turns about a level axis, with the limbs flung out.
fn tumble(postures: &mut [Posture], random: &mut Random) {
    let axis = if random.chance(0.6) { Vec3::Z } else { Vec3::X } * if random.chance(0.5) { 1.0 } else { -1.0 };
    let (lasts, every) = (random.between(24.0, 60.0), random.between(65.0, 110.0));
    let (lead, fling) = (random.between(0.0, every), random.between(0.3, 1.0));
    for (frame, posture) in postures.iter_mut().enumerate() {
        let (since, torso) = ((frame as f32 + lead) % every - 8.0, posture.torso().unwrap_or_default());
        let out = fling * (smoothstep(-8.0, 0.2 * lasts, since) - smoothstep(0.75 * lasts, lasts.max(56.0), since));
        for limb in Limb::ALL {
            let angle = out * limb.side().sign() * if limb.is_leg() { 0.9 } else { 2.7 };
            Segment::of(limb).iter().for_each(|&segment| {
                posture[segment] = Quat::from_axis_angle(torso * Vec3::Z, angle) * posture[segment]
            });
        }
        *posture =
            posture.rotated(Quat::from_axis_angle(torso * axis, std::f32::consts::TAU * smoothstep(0.0, lasts, since)));
    }
}

/// Punches, quicker than any in the clips: from a guard to a straight arm in a few frames, and back.
fn strike(postures: &mut [Posture], arm: Limb, random: &mut Random) {
    let side = Vec3::new(arm.side().sign(), 1.0, 1.0);
    let guard =
        [Vec3::new(0.2, -0.9, 0.3), Vec3::new(-0.25, 0.7, 0.6)].map(|line| (line + random.vector() * 0.2) * side);
    let (mut start, mut aim, mut timing) = (-(random.below(20) as f32), Vec3::Z, [0.0; 4]);
    for (frame, posture) in postures.iter_mut().enumerate() {
        if frame as f32 >= start + timing.iter().sum::<f32>() {
            start += timing.iter().sum::<f32>();
            aim = (Vec3::Z + random.vector() * 0.3) * side;
            timing = [
                random.between(3.0, 7.0),
                random.between(0.0, 4.0),
                random.between(4.0, 11.0),
                random.between(3.0, 40.0),
            ];
        }
        let (since, [out, held, back, _]) = (frame as f32 - start, timing);
        let reach = smoothstep(0.0, out, since) - smoothstep(out + held, out + held + back, since);
        let torso = posture.torso().unwrap_or_default();
        for (&segment, guard) in Segment::of(arm).iter().zip(guard) {
            // A tenth of the clip's own motion keeps the arm alive.
            posture[segment] = (torso * guard.lerp(aim, reach) + posture[segment] * 0.1).normalize_or(posture[segment]);
        }
    }
}

/// Turns `segments` by each frame's rotation vector, which is in the torso's frame.
fn turn(postures: &mut [Posture], segments: &[Segment], turns: &[Vec3], mirrored: bool) {
    for (posture, &turn) in postures.iter_mut().zip(turns) {
        let torso: Quat = posture.torso().unwrap_or_default();
        let rotation = rotation::exp(torso * if mirrored { turn * Vec3::new(1.0, -1.0, -1.0) } else { turn });
        segments.iter().for_each(|&segment| posture[segment] = rotation * posture[segment]);
    }
}
