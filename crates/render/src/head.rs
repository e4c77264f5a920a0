//! What every page that we write starts with.

/// The open `<head>` of a page that needs no script and makes no request, with the styles that all share.
#[derive(Debug, askama::Template)]
#[template(path = "head.html")]
pub struct PageHead<'a> {
    /// What the page is about, such as a file's name.
    pub title: &'a str,
    /// What sort of page it is.
    pub kind: &'a str,
}
