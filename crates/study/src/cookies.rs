//! The cookies that keep participants' places.
//!
//! A browser has one cookie for each `?participant=` link that it has opened, and one for the bare address, so people
//! who share a computer each keep their own place.

use axum::http::{HeaderMap, HeaderName, header};
use sha2::{Digest, Sha256};

const NAME: &str = "posewright-study";
/// How long a participant can come back, in seconds: 90 days.
const AGE: u32 = 90 * 86_400;
/// Hexadecimal digits in a token.
const TOKEN_LENGTH: usize = 32;

/// The secret in a cookie. It is given out before its holder joins, so joining twice makes one participant.
#[derive(Debug, Clone)]
pub struct Token(pub String);

impl Token {
    /// The token that a request has for the link with this label, or for the bare address if that is empty.
    pub fn of(request: &HeaderMap, label: &str) -> Option<Self> {
        let (name, lines) = (cookie_name(label), request.get_all(header::COOKIE).iter());
        lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';')).find_map(|cookie| {
            let token = str::from_utf8(cookie).ok()?.trim().strip_prefix(&name)?.strip_prefix('=')?;
            (token.len() == TOKEN_LENGTH && token.bytes().all(|digit| digit.is_ascii_hexdigit()))
                .then(|| Self(token.into()))
        })
    }

    /// The header that gives it to a browser, for the link with this label.
    pub fn cookie(&self, label: &str) -> (HeaderName, String) {
        (header::SET_COOKIE, format!("{}={}; Max-Age={AGE}; HttpOnly; SameSite=Strict", cookie_name(label), self.0))
    }

    /// What the study's file holds. A token is 128 random bits, so it needs no salt.
    pub fn hash(&self) -> String {
        format!("{:x}", Sha256::digest(&self.0))
    }
}

/// A label may be any text, which a cookie's name may not.
fn cookie_name(label: &str) -> String {
    if label.is_empty() { NAME.into() } else { format!("{NAME}-{:.16x}", Sha256::digest(label)) }
}
