use std::process::Command;

use posewright::{Motion, Take};

use crate::{Desk, shared_data};

/// Has ffmpeg make `name` of a video in the data folder.
fn film(desk: &Desk, source: &str, words: &str, name: &str) {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i"]).arg(shared_data().join(source)).args(words.split_whitespace());
    assert!(ffmpeg.args(["-preset", "ultrafast"]).arg(desk.path(name)).status().unwrap().success());
}

fn take(desk: &Desk, name: &str) -> Take {
    let Motion::Take(take) = posewright::load(desk.path(name), &Default::default()).unwrap().motion else { panic!() };
    take
}

/// For each frame, where across the picture the nose is.
fn noses(desk: &Desk, name: &str) -> Vec<Option<f64>> {
    desk.json(name)["frames"].as_array().unwrap().iter().map(|frame| frame["landmarks"][0][0]["x"].as_f64()).collect()
}

#[test]
fn what_cannot_be_tracked_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.write("dance.MP4", "");
    assert!(desk.refuse("repair dance.MP4 -o out.bvh", 1).contains("dance.MP4: the file is empty"));
    assert!(desk.refuse("track absent.mov -o out.json", 1).contains("check the path"));
    assert!(desk.refuse("track dance.MP4 -o out.csv", 2).contains(".json"));
    assert!(desk.refuse("track take.csv -o out.json", 2).contains("only a video"));
    desk.write("cut.mov", b"\0\0\0\x0cftypqt  \0\x10\0\0mdat and no more");
    assert!(desk.refuse("repair cut.mov -o out.bvh", 1).contains("cut short"));
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn a_video_its_saved_tracks_and_the_other_decoder_give_one_result() {
    let desk = Desk::new();
    film(&desk, "footage/lab-walk.mp4", "-s 360x640 -r 30", "walk.mp4");
    assert!(desk.run("track walk.mp4 --model lite -o walk.json").1.contains("the person is in"));
    desk.run("repair walk.mp4 --model lite -o video.bvh");
    desk.run("repair walk.json -o tracks.bvh");
    assert!(desk.bytes("video.bvh") == desk.bytes("tracks.bvh"));
    let mut alone = desk.command("track walk.mp4 --model lite -o alone.json");
    assert!(alone.env("POSEWRIGHT_FFMPEG", desk.path("absent")).status().unwrap().success());
    assert!(desk.bytes("alone.json") == desk.bytes("walk.json"));
    assert!(desk.refuse("repair walk.mp4 --model lite --person 2 -o out.bvh", 1).contains("shows one person"));
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn two_people_are_told_apart_and_known_again_after_they_leave() {
    let desk = Desk::new();
    // The picture goes dark for over a second, and comes back mirrored.
    let filters = "scale=360:640,fps=15,drawbox=t=fill:enable='between(t,2.9,4.1)',hflip=enable='gt(t,3)'";
    film(&desk, "footage/lab-squat.mp4", &format!("-t 5 -vf {filters}"), "again.mp4");
    assert!(!desk.run("track again.mp4 --model lite -o again.json").1.contains("people"));
    let seen = noses(&desk, "again.json");
    assert!(seen[..43].iter().chain(&seen[66..]).all(Option::is_some) && seen[45..60].iter().all(Option::is_none));

    film(&desk, "clips/two-people.mp4", "-t 5 -vf scale=1280:720,fps=15", "two.mp4");
    assert!(desk.run("track two.mp4 -o one.json").1.contains("2 people"));
    desk.run("track two.mp4 --person all -o each.json");
    assert!(desk.bytes("one.json") == desk.bytes("each-1.json"));
    let [stays, crosses] = ["each-1.json", "each-2.json"].map(|name| noses(&desk, name));
    assert!(stays.iter().all(|x| (0.3..0.5).contains(&x.unwrap())));
    assert!(crosses[0].is_none() && crosses[45].unwrap() > 0.55 && crosses[74].unwrap() < 0.35);
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn a_board_held_up_at_a_desk_is_not_taken_for_legs() {
    let desk = Desk::new();
    std::fs::copy(shared_data().join("clips/desk.mp4"), desk.path("desk.mp4")).unwrap();
    desk.run("repair desk.mp4 --body-only -o out.bvh");
    let clip = desk.clip("out.bvh");
    let lowest = clip.poses().map(|pose| pose[0].translation.y).fold(f32::MAX, f32::min);
    assert!(lowest > 0.8 * clip.pose(0)[0].translation.y, "the hips sink to {lowest} m");
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn furniture_is_nobody() {
    let desk = Desk::new();
    film(&desk, "clips/entering-one-by-one.mp4", "-t 5.5 -crf 10", "room.mp4");
    for model in ["lite", "full"] {
        assert!(desk.refuse(&format!("repair room.mp4 --model {model} -o out.bvh"), 1).contains("nobody was found"));
    }
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn a_project_tracks_its_video_once() {
    let desk = Desk::new();
    film(&desk, "footage/lab-walk.mp4", "-s 360x640 -r 30", "walk.mkv");
    let project = |strength| {
        format!(
            "version = 1\n[[source]]\nname = 'film'\nfile = 'walk.mkv'\nmodel = 'lite'\n\
             [[clip]]\nname = 'walk'\nfrom = 'film'\nstep = [{{ do = 'repair', strength = {strength} }}]\n\
             [[output]]\nfrom = 'walk'\nfile = 'walk.bvh'\n"
        )
    };
    desk.write("shot.toml", project(1.0));
    desk.run("run shot.toml");
    desk.write("shot.toml", project(0.5));
    // Nothing can decode the video now.
    assert!(desk.command("run shot.toml").env("POSEWRIGHT_FFMPEG", desk.path("absent")).status().unwrap().success());
    desk.run("repair walk.mkv --model lite --strength 0.5 -o direct.bvh");
    assert!(desk.bytes("walk.bvh") == desk.bytes("direct.bvh"));
}

#[test]
#[ignore = "needs the shared data and ffmpeg"]
fn a_camera_is_streamed_and_its_raw_points_keep_their_picture() {
    let desk = Desk::new();
    film(&desk, "footage/lab-squat.mp4", "-t 3 -s 360x640 -r 15", "camera.mp4");
    desk.run("stream --camera camera.mp4 --model lite -o live.bvh --raw raw.csv");
    assert!(desk.clip("live.bvh").duration() > 1.0);
    let raw = take(&desk, "raw.csv");
    assert_eq!((raw.measure(), raw.camera().size), (posewright_core::Measure::Tracked, Some([360, 640])));
    let absent = desk.path("no-camera");
    assert!(desk.refuse(&format!("stream --camera {}", absent.display()), 1).contains("gives no pictures"));
}
