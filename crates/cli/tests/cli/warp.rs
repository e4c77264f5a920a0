//! `posewright warp`.

use posewright::Vec3;
use posewright_sample::Action;

use crate::Desk;

#[test]
fn keys_are_met_and_their_residuals_told() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("edit")).unwrap();
    desk.save("stand.bvh", &Action::Stand.clip(3.0, 30.0));
    desk.save("edit/wave.glb", &Action::Wave.clip(2.0, 30.0));
    desk.write(
        "edit/keys.toml",
        "[[retime]]\nfrom = 1.0\nto = 2.0\n\
         [[pose]]\ntime = 1.0\nclip = 'wave.glb'\nat = 1.5\njoints = ['RightUpperArm']\n\
         [[reach]]\ntime = 1.0\njoint = 'LeftHand'\nposition = [20, 130, 35]\n\
         [[reach]]\ntime = 3.0\njoint = 'LeftHand'\nposition = [20, 130, 300]\n",
    );
    let (_, said) = desk.run("warp stand.bvh --keys edit/keys.toml -o out.bvh");
    assert!(said.contains("at 2.00 s: met, 0.0 mm off") && said.contains("[[reach]] 2 is out of reach"), "{said}");
    let clip = desk.clip("out.bvh");
    let at = |joint: &str| clip.world_pose(60)[clip.skeleton().find(joint).unwrap()].translation;
    assert_eq!(clip.frame_count(), 121);
    assert!(at("LeftHand").distance(Vec3::new(0.2, 1.3, 0.35)) < 1e-3 && at("RightHand").y > 1.4);

    let (answer, _) = desk.run("warp stand.bvh --keys edit/keys.toml -o out.glb --json");
    let keys = &serde_json::from_str::<serde_json::Value>(&answer).unwrap()["keys"];
    assert_eq!(keys[3]["entry"], serde_json::json!({ "kind": "reach", "index": 1 }));
    assert!(keys[3]["out_of_reach"] == true && keys[2]["met"] == true);
}

#[test]
fn a_bad_key_names_its_file_and_entry_and_writes_nothing() {
    let desk = Desk::new();
    desk.save("stand.bvh", &Action::Stand.clip(1.0, 30.0));
    for (keys, expected) in [
        ("[[reach]]\ntime = 1\njoint = 'RightHnad'", "keys.toml: [[reach]] 1: the clip has no joint"),
        ("[[pose]]\ntime = 1\nclip = 'gone.bvh'", "keys.toml: [[pose]] 1: gone.bvh"),
        ("[[retime]]\nfrom = 1\nto = 'late'", "keys.toml: line 3: [[retime]] 1"),
    ] {
        desk.write("keys.toml", keys);
        let message = desk.refuse("warp stand.bvh --keys keys.toml -o out.bvh", 1);
        assert!(message.contains(expected) && !desk.path("out.bvh").exists(), "{message}");
    }
}

#[test]
fn a_file_without_keys_is_pointed_out() {
    let desk = Desk::new();
    desk.save("stand.bvh", &Action::Stand.clip(1.0, 30.0));
    desk.write("keys.toml", "# [[retime]]\n");
    let (_, said) = desk.run("warp stand.bvh --keys keys.toml -o out.bvh");
    assert!(said.contains("the file has no key"), "{said}");
}
