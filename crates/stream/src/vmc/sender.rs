//! Sends poses and faces as VMC.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use posewright::{Error, Landmark, Transform};
use rosc::{OscMessage, OscPacket, OscType};

use super::names::FaceNames;
use super::{APPLY, BONE, BUNDLE, EXPRESSION, ROOT, Relayed, STATUS, TIME, reflected};
use crate::bones::BoneReader;
use crate::{BoneSpace, Output};

/// The largest datagram that we fill, in bytes. It crosses Ethernet and Wi-Fi whole.
const DATAGRAM_BYTES: usize = 1400;
/// The calibration state of a sender that is ready.
const CALIBRATED: i32 = 3;

/// Sends to one VMC receiver. It never waits, and does not mind whether anyone is listening.
#[derive(Debug)]
pub struct VmcSender {
    wire: Wire,
    space: Option<BoneSpace>,
    reader: Option<BoneReader>,
    face: FaceNames,
}

impl VmcSender {
    /// With no `space`, rotations are those of [`BoneSpace::usual_for`] the avatar.
    pub fn new(to: SocketAddr, space: Option<BoneSpace>) -> Result<Self, Error> {
        let failed = |error| Error::output(format!("VMC cannot be sent to {to}: {error}; check the address"));
        let from: IpAddr = match to.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(ip) if ip.is_loopback() => ip.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        if to.port() == 0 {
            return Err(Error::usage("VMC cannot be sent to port 0; give the receiver's port, such as 39539"));
        }
        let socket = UdpSocket::bind((from, 0)).map_err(failed)?;
        socket.set_nonblocking(true).map_err(failed)?;
        let message = OscPacket::Message(OscMessage { addr: String::new(), args: Vec::new() });
        let wire =
            Wire { socket, to, bundle: BUNDLE.to_vec(), message, name: String::new(), bytes: Vec::new(), unsent: 0 };
        Ok(Self { wire, space, reader: None, face: FaceNames::default() })
    }

    /// Sends the avatar's pose, or else the performer's, and the face. It allocates only when their parts change.
    pub fn send(&mut self, output: &Output) {
        self.send_some(output, |_| true, Relayed::default(), 1.0);
    }

    /// As [`Self::send`], leaving the other bones to the receiver. Positions are in a `unit` of so many metres.
    pub(crate) fn send_some(
        &mut self,
        output: &Output,
        is_sent: impl Fn(Landmark) -> bool,
        relayed: Relayed,
        unit: f32,
    ) {
        let space = self.space.unwrap_or_else(|| BoneSpace::usual_for(output.character));
        let bones = BoneReader::of(&mut self.reader, output, space).read(output.local);
        let sent = bones.iter().filter(|bone| is_sent(bone.0));
        let sent = sent.map(|&(bone, local)| (bone, Transform::new(local.rotation, local.translation / unit)));
        self.wire.pose(output.time, output.repaired.has_body(), relayed, sent);
        if !relayed.face {
            self.wire.face(self.face.of(output));
        }
    }

    /// Sends expressions' weights, and has the receiver apply them.
    pub fn send_face(&mut self, face: &[(String, f32)]) {
        self.wire.face(face);
    }

    /// Passes on encoded OSC messages, byte for byte and in order.
    pub fn forward<'a>(&mut self, messages: impl IntoIterator<Item = &'a [u8]>) {
        messages.into_iter().for_each(|message| self.wire.add_bytes(message));
        self.wire.flush();
    }

    /// How many datagrams the system would not take.
    pub fn unsent(&self) -> u64 {
        self.wire.unsent
    }
}

/// Packs messages into bundles. Its buffers are kept from one message to the next.
#[derive(Debug)]
struct Wire {
    socket: UdpSocket,
    to: SocketAddr,
    bundle: Vec<u8>,
    message: OscPacket,
    name: String,
    bytes: Vec<u8>,
    unsent: u64,
}

impl Wire {
    fn face(&mut self, face: &[(String, f32)]) {
        for (name, weight) in face {
            self.add(EXPRESSION, Some(name), [OscType::Float(*weight)]);
        }
        if !face.is_empty() {
            self.add(APPLY, None, []);
        }
        self.flush();
    }

    fn pose(
        &mut self,
        time: f64,
        is_tracking: bool,
        relayed: Relayed,
        bones: impl Iterator<Item = (Landmark, Transform)>,
    ) {
        let numbers = |local: Transform| {
            let local = reflected(local);
            local.translation.to_array().into_iter().chain(local.rotation.to_array()).map(OscType::Float)
        };
        if !relayed.status {
            self.add(STATUS, None, [1, CALIBRATED, 0, is_tracking.into()].map(OscType::Int));
        }
        self.add(TIME, None, [OscType::Float(time as f32)]);
        if !relayed.root {
            self.add(ROOT, Some("root"), numbers(Transform::IDENTITY));
        }
        for (landmark, local) in bones {
            self.add(BONE, Some(landmark.name()), numbers(local));
        }
        self.flush();
    }

    fn add(&mut self, address: &str, name: Option<&str>, numbers: impl IntoIterator<Item = OscType>) {
        let OscPacket::Message(message) = &mut self.message else { return };
        address.clone_into(&mut message.addr);
        if let Some(OscType::String(last)) = message.args.drain(..).next() {
            self.name = last;
        }
        if let Some(name) = name {
            name.clone_into(&mut self.name);
            message.args.push(OscType::String(std::mem::take(&mut self.name)));
        }
        message.args.extend(numbers);
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.clear();
        if rosc::encoder::encode_into(&self.message, &mut bytes).is_ok() {
            self.add_bytes(&bytes);
        }
        self.bytes = bytes;
    }

    fn add_bytes(&mut self, message: &[u8]) {
        let size = (message.len() as u32).to_be_bytes();
        if self.bundle.len() + size.len() + message.len() > DATAGRAM_BYTES {
            self.flush();
        }
        self.bundle.extend_from_slice(&size);
        self.bundle.extend_from_slice(message);
    }

    fn flush(&mut self) {
        if self.bundle.len() > BUNDLE.len() {
            self.unsent += u64::from(self.socket.send_to(&self.bundle, self.to).is_err());
            self.bundle.truncate(BUNDLE.len());
        }
    }
}
