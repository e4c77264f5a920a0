//! `scale` and `laws`.

use posewright::{Landmark, Vec3};
use posewright_sample::Action;

use crate::Desk;

fn desk_with_a_jump() -> Desk {
    let desk = Desk::new();
    desk.save("jump.bvh", &Action::Jump.clip(2.0, 30.0));
    desk
}

/// The lowest and the highest point of a character's skin at rest.
fn skin_heights(desk: &Desk, name: &str) -> (f32, f32) {
    let character = posewright::load_character(desk.path(name), &Default::default()).unwrap();
    let heights = character.meshes().iter().flat_map(|mesh| &mesh.positions).map(|position| position.y);
    heights.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), height| (low.min(height), high.max(height)))
}

fn heads(desk: &Desk, name: &str) -> Vec<Vec3> {
    desk.clip(name).points().map(|at| at[Landmark::Head]).collect()
}

#[test]
fn a_factor_shortens_the_clip_unless_lengths_alone_are_scaled() {
    let desk = desk_with_a_jump();
    assert!(desk.run("scale jump.bvh --factor 0.64 -o small.bvh").1.contains("travel times 0.640, lasting 1.60 s"));
    desk.run("scale jump.bvh --factor 0.64 --length-only -o slow.bvh");
    let [adult, small, slow] = ["jump.bvh", "small.bvh", "slow.bvh"].map(|name| heads(&desk, name));
    assert_eq!((small.len(), slow.len()), (49, 61));
    assert!(small[28].distance(adult[35] * 0.64) < 1e-4 && slow[35].distance(adult[35] * 0.64) < 1e-4);
}

#[test]
fn a_giant_in_a_bvh_comes_with_its_unit() {
    let desk = desk_with_a_jump();
    desk.run("scale jump.bvh --height 12 -o giant.bvh");
    assert_eq!(desk.clip("giant.bvh").file_space().metres_per_unit, 0.01);
}

#[test]
fn a_child_of_any_age_is_read_back_at_its_size_in_any_unit() {
    let desk = desk_with_a_jump();
    for (unit, metres) in [("cm", 0.01), ("m", 1.0), ("in", 0.0254), ("0.056444", 0.056_444)] {
        desk.run(&format!("convert jump.bvh --end 0.2 --out-unit {unit} -o adult.bvh"));
        for age in [2, 3, 4, 6, 9, 13, 20] {
            desk.run(&format!("scale adult.bvh --age {age} -o child-{age}-{unit}.bvh"));
            assert_eq!(desk.clip(&format!("child-{age}-{unit}.bvh")).file_space().metres_per_unit, metres, "{age}");
        }
    }
}

#[test]
fn a_skin_is_resized_with_its_skeleton() {
    let desk = desk_with_a_jump();
    desk.run("convert jump.bvh -o adult.glb");
    let (soles, crown) = skin_heights(&desk, "adult.glb");
    for (flag, height) in [("--factor 0.7", 0.7 * (crown - soles)), ("--age 7", 1.216)] {
        desk.run(&format!("scale adult.glb {flag} -o out.glb"));
        desk.run(&format!("scale jump.bvh {flag} -o out.bvh"));
        let (soles, crown) = skin_heights(&desk, "out.glb");
        assert!((crown - soles - height).abs() < 0.02, "{flag}: {soles} {crown}");
        let (skinned, bare) = (heads(&desk, "out.glb"), heads(&desk, "out.bvh"));
        assert!(skinned.len() == bare.len() && skinned.iter().zip(bare).all(|(a, b)| a.distance(b) < 2e-3), "{flag}");
    }
}

#[test]
fn a_character_gives_the_size_or_takes_one() {
    let desk = desk_with_a_jump();
    desk.run("scale take.csv --age 6 -o child.glb");
    desk.run("scale jump.bvh --to child.glb -o out.glb");
    assert_eq!(skin_heights(&desk, "out.glb"), skin_heights(&desk, "child.glb"));
    assert!((46..=51).contains(&desk.clip("out.glb").frame_count()));
    desk.run("scale jump.bvh --to child.glb --height 3 -o big.glb");
    let (soles, crown) = skin_heights(&desk, "big.glb");
    assert!((crown - soles - 3.0).abs() < 0.01, "{soles} {crown}");
}

#[test]
fn unusable_sizes_are_bad_usage() {
    let desk = desk_with_a_jump();
    assert!(desk.refuse("scale jump.bvh --age 40 -o x.bvh", 2).contains("from 2 to 20"));
    for flags in ["", "--factor -1", "--height nan", "--factor 2 --age 7"] {
        desk.refuse(&format!("scale jump.bvh {flags} -o x.glb"), 2);
    }
    desk.run("convert jump.bvh -o figure.glb");
    assert!(desk.refuse("scale figure.glb --factor 2 --keep-clips -o x.glb", 2).contains("leave out --keep-clips"));
    desk.refuse("laws --mass 0", 2);
}

#[test]
fn the_laws_are_printed_with_their_factors() {
    let (table, _) = Desk::new().run("laws --factor 4 --mass 10");
    let row = |name: &str| {
        let line = table.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(table.lines().count(), 17);
    assert_eq!(row("damping"), "damping N s/m L^(5/2) M L^(-1/2) 5.0000");
    assert_eq!(row("torque"), "torque N m L^4 I L^-1 40.0000");
}
