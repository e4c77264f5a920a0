//! Users' text in a page or a drawing.

/// `text` as the content or an attribute of an HTML or SVG element. Control characters, which XML forbids, are replaced.
pub fn escaped(text: &str) -> String {
    let text = text.replace(|letter: char| letter.is_control() && !letter.is_whitespace(), "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
