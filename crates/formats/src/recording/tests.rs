use std::ops::Range;

use posewright_core::JointState;
use posewright_sample::Action;

use super::*;
use crate::layout::tests::{take_of, unnamed};

const WIDTH: usize = 25;

/// Someone `aside` metres to the side, who is all zeros outside `frames`.
fn person(id: &str, action: Action, aside: f32, frames: Range<usize>) -> Person {
    let all = unnamed("kinect2", 0, action).people.remove(0).positions.into_iter().enumerate();
    let place = |(at, point)| if frames.contains(&(at / WIDTH)) { point + Vec3::X * aside } else { Vec3::ZERO };
    Person { id: id.into(), positions: all.map(place).collect(), ..Person::default() }
}

fn scene(people: Vec<Person>) -> Recording {
    Recording { people, ..unnamed("kinect2", 0, Action::Stand) }
}

fn load(recording: &Recording, person: Option<&str>) -> Result<Loaded> {
    interpret(recording.clone(), Format::Csv, &ReadOptions { person: person.map(String::from), ..Default::default() })
}

#[test]
fn the_actor_is_chosen_zeros_are_missing_and_timing_is_kept() {
    let mut chair = person("chair", Action::Stand, 2.0, 10..61);
    for at in 11 * WIDTH..chair.positions.len() {
        chair.positions[at] = chair.positions[10 * WIDTH + at % WIDTH] + 0.01 * ((at * at % 997) as f32).sin();
    }
    let mut actor = person("72057594037931101", Action::Wave, 0.0, 10..61);
    actor.positions[30 * WIDTH..32 * WIDTH].fill(Vec3::ZERO);
    let recording = scene(vec![chair, actor.clone(), person("passer", Action::Walk, -3.0, 40..52)]);
    let loaded = load(&recording, None).unwrap();
    assert_eq!((loaded.person.as_ref(), loaded.people.len()), (Some(&actor.id), 3));
    let take = take_of(&loaded);
    assert_eq!(take.times(), recording.times);
    let empty = (0..61).filter(|&frame| take.positions(frame).iter().all(|point| point.is_nan()));
    assert!(empty.eq((0..10).chain(30..32)));
    assert_eq!(take.positions(20), &actor.positions[20 * WIDTH..][..WIDTH]);

    for wanted in ["passer", "3"] {
        assert_eq!(load(&recording, Some(wanted)).unwrap().person.unwrap(), "passer");
    }
    assert!(load(&recording, Some("4")).unwrap_err().cause().contains("`chair`, `72057594037931101`, `passer`"));
}

#[test]
fn a_lost_person_is_joined_to_their_new_id_and_not_to_a_stranger() {
    let found_at = |aside| scene(vec![person("a", Action::Wave, 0.0, 0..25), person("b", Action::Wave, aside, 30..61)]);
    assert_eq!(load(&found_at(2.5), None).unwrap().people, ["a", "b"]);
    let recording = found_at(0.1);
    let loaded = load(&recording, None).unwrap();
    assert_eq!(loaded.people, ["a"]);
    assert_eq!(take_of(&loaded).positions(40), &recording.people[1].positions[40 * WIDTH..][..WIDTH]);
    let restored = Restored { take: take_of(&loaded).clone(), states: vec![JointState::Trusted; 61 * WIDTH] };
    let replacement = Replacement::new(&recording, &ReadOptions::default(), &restored).unwrap();
    assert_eq!([replacement.person(24), replacement.person(30)], [0, 1]);
}

#[test]
fn states_and_percentages_become_shares() {
    for mut values in [[0.0, 1.0, 2.0], [0.0, 1.0, 3.0], [0.0, 50.0, 100.0], [-0.1, 0.5, f32::NAN]] {
        confidence::scale(&mut values, &[Vec3::ONE; 3], &mut Vec::new());
        assert_eq!(values, [0.0, 0.5, 1.0]);
    }
}
