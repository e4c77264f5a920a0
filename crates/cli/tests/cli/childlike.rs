//! `scale --childlike`.

use posewright_sample::Action;

use crate::Desk;

fn desk_with_a_wave() -> Desk {
    let desk = Desk::new();
    desk.save("wave.bvh", &Action::Wave.clip(4.0, 30.0));
    desk
}

#[test]
fn zero_is_plain_scaling_and_a_seed_repeats() {
    let desk = desk_with_a_wave();
    let [plain, zero, first, again, other] =
        ["", "--childlike 0", "--childlike 1", "--childlike 1 --seed 0", "--childlike 1 --seed 9"].map(|flags| {
            desk.run(&format!("scale wave.bvh --age 7 {flags} -o child.bvh"));
            desk.clip("child.bvh")
        });
    assert!(plain == zero && first == again && first != other);
    assert!(first.duration() < 0.95 * plain.duration());
    assert_eq!(first.skeleton(), plain.skeleton());
}

#[test]
fn points_and_characters_take_the_manner_too() {
    let desk = desk_with_a_wave();
    desk.run("convert wave.bvh -o figure.glb");
    for words in ["take.csv --height 1.2", "wave.bvh --to figure.glb"] {
        desk.run(&format!("scale {words} -o plain.bvh"));
        desk.run(&format!("scale {words} --childlike 0.7 -o child.bvh"));
        assert!(desk.clip("plain.bvh") != desk.clip("child.bvh"), "{words}");
    }
}

#[test]
fn flags_that_make_no_sense_are_bad_usage() {
    let desk = desk_with_a_wave();
    for (flags, hint) in [
        ("--childlike 1.5", "from 0 to 1"),
        ("--childlike NaN", "from 0 to 1"),
        ("--seed 3", "--childlike"),
        ("--childlike 1 --length-only", "--length-only"),
    ] {
        assert!(desk.refuse(&format!("scale wave.bvh --age 7 {flags} -o child.bvh"), 2).contains(hint), "{flags}");
    }
}
