//! What the servers of Posewright share.
//!
//! [`Server::bind`] takes a port, on loopback unless [`ServerOptions`] says otherwise. [`Server::run`] then serves an
//! axum router until Ctrl-C. Every request first passes a guard that refuses a foreign `Host` or `Origin`, so that a
//! page from elsewhere cannot use the server, and every response gets security headers.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod guard;
mod interrupt;
mod server;

pub use interrupt::stop_flag;
pub use server::{STRICT_POLICY, Server, ServerOptions, WebError};

/// 128 bits from the system's generator, as 32 hexadecimal digits.
pub fn random_token() -> Result<String, WebError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| WebError::Start(std::io::Error::other(error.to_string())))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
