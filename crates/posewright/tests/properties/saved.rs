//! A file means the same however a spreadsheet or a script saved it.

use std::fs;

use posewright_puppet::HandTracks;

use super::*;

fn hand(name: &str, bytes: impl AsRef<[u8]>) -> Result<HandTracks, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let loaded = posewright::load_hand(folder.path().join(name), &Default::default(), |_| {});
    loaded.map(|hand| hand.tracks).map_err(|error| error.to_string())
}

#[test]
fn fingertip_tracks() {
    let text = fs::read_to_string(fixture("tracks.csv")).unwrap();
    let (plain, (headings, rows)) = (hand("a.csv", &text).unwrap(), text.split_once('\n').unwrap());
    let titled = format!("Take 1, left hand\r\n\r\n{}", text.replace('\n', "\r\n"));
    let forms = [
        format!("sep=;\n{headings}\n{}", rows.replace(',', ";").replace('.', ","))
            .replace(headings, &headings.replace(',', ";")),
        format!("{headings}\n[s],px,px,px,px,px,px\n{rows}  \n,,,,,,\n"),
        titled.clone(),
    ];
    for form in forms {
        assert_eq!(hand("a.csv", &form).as_ref(), Ok(&plain), "{form}");
    }
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(hand("a.csv", wide), Ok(plain));
    assert_eq!(hand("a.csv", format!("{text}1,#N/A,None,1,2,3,4")), hand("a.csv", format!("{text}1,,,1,2,3,4")));
    assert!(hand("a.csv", format!("{titled}1,x,0,1,2,3,4")).unwrap_err().contains("line 16: `x` under thumb.x"));
}

#[test]
fn hand_landmarks_with_pythons_nan() {
    let text = fs::read_to_string(fixture("hand.jsonl")).unwrap();
    let lost = |word| hand("a.jsonl", text.replacen("\"x\": 0.5", &format!("\"x\": {word}"), 1)).unwrap();
    assert_eq!(lost("NaN"), lost("null"));
}

#[test]
fn a_joint_spelled_in_two_ways_is_pointed_out() {
    let text = fs::read_to_string(fixture("long.csv")).unwrap();
    let warns = |text: &str| format!("{:?}", read("a.csv", text).unwrap().notes).contains("`HIPS` and `Hips`");
    assert!(warns(&text.replacen("Hips", "HIPS", 1)) && !warns(&text));
}
