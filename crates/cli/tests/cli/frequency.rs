//! `spectrum` and `filter`.

use posewright::Landmark;
use posewright_sample::Action;

use crate::Desk;

#[test]
fn a_spectrum_gives_the_period_and_keeps_names_as_text() {
    let desk = Desk::new();
    desk.save("clip.bvh", &Action::JumpingJacks.clip(5.0, 30.0));
    desk.write("clip.bvh", desk.text("clip.bvh").replace("JOINT LeftLowerLeg", "JOINT =1+<b>"));
    assert!(desk.run("spectrum clip.bvh -o waves.csv").1.contains("dominant period 1.1"));
    assert!(desk.text("waves.csv").contains("\n\"'=1+<b>\",rotation,x,deg,0.000000,"));
    desk.run("spectrum clip.bvh -o waves.svg");
    assert!(desk.text("waves.svg").contains(">=1+&#60;b&#62; rotation<"));
}

#[test]
fn a_low_pass_calms_a_shaky_take() {
    let desk = Desk::new();
    desk.run("convert take.csv -o raw.bvh");
    desk.run("filter take.csv --lowpass 3 -o calm.bvh");
    let [raw, calm] = ["raw.bvh", "calm.bvh"].map(|name| {
        let head: Vec<_> = desk.clip(name).points().map(|at| at[Landmark::Head]).collect();
        head.windows(3).map(|at| (at[0] + at[2] - 2.0 * at[1]).length()).sum::<f32>()
    });
    assert!(calm < 0.5 * raw, "{calm} {raw}");
    assert!(desk.refuse("filter raw.bvh --gains 1,2 --edges 1,2 -o x.bvh", 2).contains("3 bands"));
    desk.refuse("filter raw.bvh -o x.bvh", 2);
}
