//! Reads one datagram.

use posewright::{Error, Landmark, Transform, Vec3};
use rosc::{OscPacket, OscType};

use super::{AVATAR, BONE, BUNDLE, EXPRESSION, ROOT, STATUS, TIME, reflected};
use crate::rig::FARTHEST;
use crate::text::unit_rotation;

/// Senders nest bundles once or twice.
const DEEPEST_BUNDLE: usize = 16;
/// The longest message that is parsed, in bytes. It bounds the nesting of OSC arrays; a bone takes under 100.
const LONGEST_MESSAGE: usize = 1024;
const BUNDLE_TAG: &[u8] = BUNDLE.split_at(8).0;

/// One message of a VMC datagram. Transforms are in our own axes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum VmcMessage<'a> {
    /// A humanoid bone, local to its parent.
    Bone(Landmark, Transform),
    /// The root of a thumb under VRM 1's name. That sender's `ThumbProximal` is the bone after it.
    Metacarpal(Landmark, Transform),
    /// Where the avatar's origin is, and the message's own bytes.
    Root(Transform, &'a [u8]),
    /// The sender's clock, in seconds.
    Time(f32),
    /// The bytes that give the sender's state.
    Status(&'a [u8]),
    /// The bytes that name the sender's avatar.
    Avatar(&'a [u8]),
    /// An expression's name and weight, and the message's own bytes.
    Expression(String, f32, &'a [u8]),
    /// The bytes of a message that we do not act on.
    Other(&'a [u8]),
    /// A known message whose arguments are too few, of the wrong type or not finite.
    Malformed,
}

/// The messages of a datagram, in order, with its bundles opened. One whose framing is broken is an error as a whole.
pub fn decode_vmc(datagram: &[u8]) -> Result<Vec<VmcMessage<'_>>, Error> {
    let mut messages = Vec::new();
    let opened = open(datagram, 0, &mut messages);
    opened.map_err(|cause| Error::input(format!("a packet {cause}; check that what sends to this port speaks VMC")))?;
    Ok(messages)
}

/// Bundles are opened here and not by `rosc`, which recurses without limit and does not keep a message's bytes.
fn open<'a>(packet: &'a [u8], depth: usize, messages: &mut Vec<VmcMessage<'a>>) -> Result<(), &'static str> {
    const CUT_SHORT: &str = "is cut short";
    if !packet.starts_with(BUNDLE_TAG) {
        let end = packet.iter().position(|&byte| byte == 0);
        let end = end.filter(|_| packet.starts_with(b"/") && packet.len().is_multiple_of(4)).ok_or("is not OSC")?;
        messages.push(message(&packet[..end], packet).unwrap_or(VmcMessage::Malformed));
        return Ok(());
    }
    if depth == DEEPEST_BUNDLE {
        return Err("nests its bundles too deeply");
    }
    let mut rest = packet.get(BUNDLE.len()..).ok_or(CUT_SHORT)?;
    while !rest.is_empty() {
        let (size, after) = rest.split_first_chunk().ok_or(CUT_SHORT)?;
        let (element, after) = after.split_at_checked(u32::from_be_bytes(*size) as usize).ok_or(CUT_SHORT)?;
        open(element, depth + 1, messages)?;
        rest = after;
    }
    Ok(())
}

fn message<'a>(address: &[u8], bytes: &'a [u8]) -> Option<VmcMessage<'a>> {
    let arguments = || match rosc::decoder::decode_udp(Some(bytes).filter(|_| bytes.len() <= LONGEST_MESSAGE)?) {
        Ok((_, OscPacket::Message(message))) => Some(message.args),
        _ => None,
    };
    Some(match std::str::from_utf8(address).ok()? {
        STATUS => VmcMessage::Status(bytes),
        address if AVATAR.contains(&address) => VmcMessage::Avatar(bytes),
        TIME => VmcMessage::Time(number(arguments()?.first()?)?),
        ROOT => VmcMessage::Root(transform(arguments()?.get(1..)?)?, bytes),
        BONE => {
            let arguments = arguments()?;
            let [OscType::String(name), numbers @ ..] = arguments.as_slice() else { return None };
            let local = transform(numbers)?;
            match Landmark::from_name(&name.replace("Metacarpal", "Proximal")).filter(|landmark| landmark.is_joint()) {
                Some(bone) if name.ends_with("Metacarpal") => VmcMessage::Metacarpal(bone, local),
                Some(bone) => VmcMessage::Bone(bone, local),
                None => VmcMessage::Other(bytes),
            }
        }
        EXPRESSION => match arguments()?.as_slice() {
            [OscType::String(name), weight, ..] => VmcMessage::Expression(name.clone(), number(weight)?, bytes),
            _ => return None,
        },
        _ => VmcMessage::Other(bytes),
    })
}

/// Scripts send whole numbers as integers, and some libraries send doubles.
fn number(argument: &OscType) -> Option<f32> {
    let value = match *argument {
        OscType::Float(value) => value,
        OscType::Double(value) => value as f32,
        OscType::Int(value) => value as f32,
        OscType::Long(value) => value as f32,
        _ => return None,
    };
    value.is_finite().then_some(value)
}

fn transform(arguments: &[OscType]) -> Option<Transform> {
    let at = |index: usize| number(arguments.get(index)?);
    let place = Vec3::new(at(0)?, at(1)?, at(2)?);
    let rotation = unit_rotation([at(3)?, at(4)?, at(5)?, at(6)?])?;
    (place.length() < FARTHEST).then(|| reflected(Transform::new(rotation, place)))
}
