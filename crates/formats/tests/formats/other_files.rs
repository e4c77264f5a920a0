//! Sound files of another sort, told from takes that cannot be read.

use super::*;

fn kind(name: &str, bytes: &[u8]) -> FormatErrorKind {
    posewright_formats::read_in_memory(name.as_ref(), bytes, &ReadOptions::default()).expect_err(name).kind()
}

fn rows(header: &str, row: impl Fn(usize) -> String) -> String {
    (0..200).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

#[test]
fn notes_indexes_settings_and_our_own_results_are_not_motion() {
    let points = format!("{:?}", vec![[0.1, 0.2, 0.3]; 20]);
    let joints = vec![format!(r#"{{"name":"Hips","before":{points}}}"#); 19].join(",");
    for (name, text) in [
        ("README.txt", "Takes from the lab".into()),
        (
            "README.txt",
            "The columns are\nHips.x, Hips.y, Hips.z\nand so on, in \"metres.\nAsk Ann about the rest.\n".into(),
        ),
        ("INDEX.tsv", rows("clip\tframes\tdescription", |n| format!("01_{n}\t{}\twalk, then turn", 300 + n))),
        ("people.csv", rows("file,age,height,mass,seconds", |n| format!("take{n}.bvh,{},1.{n},6{n}.5,3.{n}", n % 40))),
        ("a.states.csv", rows("time,0 Hips,1", |n| format!("{}.5,trusted,replaced", n))),
        ("features.csv", rows("time,x,y,roll,thumb", |n| format!("{n}.5,1.5,2.5,3.5,4.5"))),
        ("config.json", r#"{"fps": 30, "frames": 120, "size": [640, 480], "model": "full"}"#.into()),
        ("report.json", format!(r#"{{"frame_count":20,"shares":{{}},"cues":{{}},"joints":[{joints}]}}"#)),
        ("chair.gltf", r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "Chair"}]}"#.into()),
    ] {
        assert_eq!(kind(name, text.as_bytes()), FormatErrorKind::NotMotion, "{name}");
    }
}

#[test]
fn empty_garbled_and_unrecognised_takes_are_failures() {
    let noise: Vec<u8> = (0..4000_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    for extension in Format::ALL.iter().map(|format| format.extension()).chain(["txt"]) {
        for bytes in [&b""[..], b" \n", &[0; 512], &noise, b"0.1,0.2,0.3", b"time,Hips.x,Hips.y,Hips.z\n"] {
            let found = kind(&format!("take.{extension}"), bytes);
            assert!(![FormatErrorKind::NotMotion, FormatErrorKind::Unsupported].contains(&found), "{extension}");
        }
    }
    for (name, text) in [
        ("take.bvh", "Takes from the lab".into()),
        ("take.csv", "<html>Not Found</html>".into()),
        ("take.csv", rows("a,b,c,d,e", |n| format!("{n},0.{n},1.{n},2.{n},3.{n}"))),
        ("take.txt", rows("Recorded in the lab", |n| format!("{n} knee 0.{n} 1.{n}"))),
        ("take.json", "[]".into()),
        ("take.json", r#"{"fps": 30, "frames": []}"#.into()),
        ("take.json", r#"[{"frame": 0, "landmarks": null}, {"frame": 1, "landmarks": null}]"#.into()),
        ("take.json", format!(r#"{{"knee": {{"u": {:?}}}}}"#, (0..400).map(|n| n as f32 / 7.0).collect::<Vec<_>>())),
    ] {
        assert_ne!(kind(name, text.as_bytes()), FormatErrorKind::NotMotion, "{text}");
    }
}
