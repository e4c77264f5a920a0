//! Frames from VMC.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use posewright::{Error, Note, Skeleton};
use serde_json::Map;

use super::job::Job;
use super::queue::{Newest, POLL};
use crate::VmcSender;
use crate::rig::SenderSkeleton;
use crate::vmc::{Gatherer, VmcFrame};

/// The datagrams of one frame come within this of each other.
const QUIET: Duration = Duration::from_millis(8);
/// How often the socket is asked while nothing comes.
const GLANCE: Duration = Duration::from_millis(1);
/// The most frames that wait for the pipeline: enough for a burst from Wi-Fi, which takes a millisecond to work off.
const WAITING_FRAMES: usize = 8;
/// The largest datagram that UDP carries.
const DATAGRAM_BYTES: usize = 1 << 16;

/// What is passed through would go round for ever.
pub(super) fn refuse_a_loop(socket: &UdpSocket, receivers: &[SocketAddr]) -> Result<(), Error> {
    let own = socket.local_addr().map_err(unheard)?;
    let is_own = |to: &&SocketAddr| {
        let is_here =
            to.ip() == own.ip() || to.ip().is_unspecified() || (own.ip().is_unspecified() && to.ip().is_loopback());
        is_here && to.port() == own.port()
    };
    receivers.iter().find(is_own).map_or(Ok(()), |to| {
        Err(Error::usage(format!("VMC would be sent to {to}, where it is also received; give two different ports")))
    })
}

pub(super) fn listen(
    job: &mut Job,
    socket: &UdpSocket,
    avatar: Option<&Skeleton>,
    receivers: &[SocketAddr],
) -> Result<(), Error> {
    if let Some(missing) = avatar.map(|avatar| avatar.humanoid().missing()).filter(|missing| !missing.is_empty()) {
        return Err(Error::input(format!(
            "the sender's avatar has no {}; give the VRM file that it shows",
            missing[0]
        )));
    }
    // On Windows, a read that times out can lose the datagram that comes at that moment.
    socket.set_nonblocking(true).map_err(unheard)?;
    let mut forwarders: Vec<_> = receivers.iter().map(|&to| VmcSender::new(to, None)).collect::<Result<_, _>>()?;
    let (frames, is_done, is_garbled) = (Newest::new(WAITING_FRAMES), AtomicBool::new(false), AtomicBool::new(false));
    job.rig = avatar.map(SenderSkeleton::of_avatar);
    let gatherer = Gatherer::new(job.pipeline.output().character.is_some());
    thread::scope(|scope| {
        let ear = scope.spawn(|| hear(socket, gatherer, &mut forwarders, &frames, &is_done, &is_garbled));
        while !ear.is_finished() && !job.is_over() {
            if let Some(frame) = frames.pop(POLL) {
                job.relayed = frame.relayed;
                job.pipeline.set_face(frame.face.iter().map(|(name, weight)| (&**name, *weight)));
                match job.step_bones(frame.time, &frame.bones) {
                    Ok(is_taken) => job.deliver(is_taken, &Map::new()),
                    Err(error) => job.reject(error),
                }
            }
            if is_garbled.load(Ordering::Relaxed) {
                job.tell_once(Note::warning("some packets are not sound VMC, and are left out"));
            }
        }
        is_done.store(true, Ordering::Relaxed);
        let (gatherer, skipped) =
            ear.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(unheard)?;
        job.summary.late += gatherer.late;
        job.summary.malformed += gatherer.malformed;
        job.summary.skipped += skipped;
        Ok(())
    })
}

/// Passes faces on as they come, so that they wait for no body. Gives the count of frames that were skipped.
fn hear(
    socket: &UdpSocket,
    mut gatherer: Gatherer,
    forwarders: &mut [VmcSender],
    frames: &Newest<VmcFrame>,
    is_done: &AtomicBool,
    is_garbled: &AtomicBool,
) -> io::Result<(Gatherer, u64)> {
    let (mut datagram, start, mut heard, mut skipped) = (vec![0; DATAGRAM_BYTES], Instant::now(), Instant::now(), 0);
    while !is_done.load(Ordering::Relaxed) {
        match socket.recv_from(&mut datagram).map_err(|error| (error.kind(), error)) {
            Ok((length, _)) => {
                heard = Instant::now();
                let others = gatherer.take(&datagram[..length], start.elapsed().as_secs_f64());
                forwarders.iter_mut().for_each(|forwarder| forwarder.forward(others.iter().copied()));
                is_garbled.store(gatherer.malformed > 0, Ordering::Relaxed);
            }
            Err((ErrorKind::WouldBlock, _)) if heard.elapsed() < QUIET => thread::sleep(GLANCE),
            Err((ErrorKind::WouldBlock, _)) => {
                gatherer.quiet();
                heard = Instant::now();
            }
            Err((ErrorKind::Interrupted | ErrorKind::ConnectionReset, _)) => {}
            Err((_, error)) => return Err(error),
        }
        for frame in gatherer.frames.drain(..) {
            skipped += u64::from(frames.push(frame).is_some());
        }
    }
    Ok((gatherer, skipped))
}

fn unheard(error: io::Error) -> Error {
    Error::input(format!("VMC cannot be received: {error}"))
}
