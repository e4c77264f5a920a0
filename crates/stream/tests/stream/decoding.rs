//! Packets and lines, sound and not.

use posewright::{Landmark, Quat, Transform, Vec3};
use posewright_stream::{LineBody, VmcMessage, decode_line, decode_vmc};
use rosc::{OscMessage, OscPacket, OscType};

pub fn message(address: &str, name: Option<&str>, numbers: &[f32]) -> Vec<u8> {
    let args = name.map(OscType::from).into_iter().chain(numbers.iter().map(|&number| number.into())).collect();
    rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args })).unwrap()
}

pub fn bundle(elements: &[Vec<u8>]) -> Vec<u8> {
    let sized = elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes(), &element[..]].concat());
    b"#bundle\0\0\0\0\0\0\0\0\x01".iter().copied().chain(sized).collect()
}

fn head(numbers: &[f32]) -> Vec<u8> {
    message("/VMC/Ext/Bone/Pos", Some("Head"), numbers)
}

#[test]
fn a_bone_comes_in_our_axes_and_surplus_arguments_are_ignored() {
    let packet = bundle(&[bundle(&[head(&[1.0, 2.0, 3.0, 0.5, 0.5, 0.5, 0.5, 9.0])])]);
    let local = Transform::new(Quat::from_xyzw(0.5, -0.5, -0.5, 0.5), Vec3::new(-1.0, 2.0, 3.0));
    assert_eq!(decode_vmc(&packet).unwrap(), [VmcMessage::Bone(Landmark::Head, local)]);
}

#[test]
fn a_bad_message_spoils_no_other() {
    let other = message("/VMC/Ext/Cam", Some("Camera"), &[1.0]);
    let bad =
        [&[0.0; 6][..], &[0.0; 7], &[f32::NAN, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], &[1e30, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]];
    for numbers in bad {
        let packet = bundle(&[head(numbers), other.clone()]);
        assert_eq!(decode_vmc(&packet).unwrap(), [VmcMessage::Malformed, VmcMessage::Other(&other)]);
    }
}

#[test]
fn deep_nesting_and_every_cut_are_refused() {
    let bone = head(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    let deep = (0..3000).fold(bone.clone(), |inner, _| bundle(&[inner]));
    assert!(decode_vmc(&deep).unwrap_err().to_string().contains("too deeply"));
    let arrays = [&b"/VMC/Ext/T\0\0,"[..], &[b'['; 30_000], &[b']'; 30_000], &[0; 3]].concat();
    assert_eq!(decode_vmc(&arrays).unwrap(), [VmcMessage::Malformed]);
    let whole = bundle(&[bone]);
    assert!((0..whole.len()).all(|cut| decode_vmc(&whole[..cut]).map_or(true, |messages| messages.is_empty())));
    assert!(decode_line("[".repeat(100_000).as_bytes()).is_err());
}

#[test]
fn points_come_as_lists_or_objects_with_pythons_nan() {
    let text = br#"{"version":1,"time":2,"NaN":"\"NaN","points":{"a":[1,2,3,0.5],"b":{"x":4,"y":5,"z":6,"visibility":0.25},"c":[NaN,0,-Infinity],"d":null}}"#;
    let line = decode_line(text).unwrap();
    let Some(LineBody::Points { names, positions, confidence }) = line.body else { panic!() };
    assert_eq!((line.time, names.concat(), &confidence[..2]), (Some(2.0), "abcd".into(), &[0.5, 0.25][..]));
    assert_eq!(positions[..2], [Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0)]);
    assert!(positions[2..].iter().all(|point| point.is_nan()));
    assert_eq!(line.others["NaN"], "\"NaN");
}

#[test]
fn a_bad_line_says_what_is_wrong() {
    for (line, cause) in [
        (r#"{"points":[[1,2]]}"#, "point 1 is not"),
        (r#"{"rotations":{"Head":[0,0,0,0]}}"#, "unit quaternion"),
        (r#"{"rotations":{"Tail":[0,0,0,1]}}"#, "no humanoid bone"),
        (r#"{"time":"now","points":[]}"#, "give seconds"),
        (r#"{"version":2,"points":[]}"#, "update"),
        (r#"{"joints":[]}"#, "no `points`"),
        (r#"{"points":["#, "not JSON"),
    ] {
        let refusal = decode_line(line.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{line}: {refusal}");
    }
}
