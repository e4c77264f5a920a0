//! Text as spreadsheets and scripts save it, for the small readers outside the formats' crate.

/// The most lines of titles and comments above a table's headings.
const MOST_TITLES: usize = 200;

/// Where a table's headings start, in bytes, and what parts its cells.
///
/// They are on the first line that a tab, a semicolon or a comma splits into cells which `are_headings` accepts.
pub fn find_headings(text: &str, are_headings: impl Fn(&[&str]) -> bool) -> Option<(usize, u8)> {
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']).take(2 * MOST_TITLES) {
        let parts = |&mark: &u8| {
            let cells: Vec<&str> = line.split(char::from(mark)).map(|cell| cell.trim().trim_matches('"')).collect();
            cells.len() > 1 && are_headings(&cells)
        };
        if let Some(mark) = b"\t;,".iter().copied().find(parts) {
            return Some((start, mark));
        }
        start += line.len();
    }
    None
}

/// The line, counted from one, of the first text from byte `offset` on. Lines end in LF, CR LF or CR.
pub fn line_from(text: &str, offset: usize) -> usize {
    let text = text.as_bytes();
    let end = (offset..text.len()).find(|&at| !b"\r\n".contains(&text[at])).unwrap_or(text.len());
    line_at(text, end)
}

/// The line of byte `offset`, counted from one.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line = |&at: &usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    1 + (0..offset.min(text.len())).filter(ends_line).count()
}

/// JSON with `null` for each bare `NaN` and `Infinity`, which Python writes.
pub fn without_non_numbers(mut rest: &[u8]) -> Vec<u8> {
    let (mut out, mut is_quoted) = (Vec::with_capacity(rest.len()), false);
    while let Some(&first) = rest.first() {
        let word =
            ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !is_quoted && rest.starts_with(word.as_bytes()));
        let length = word.map_or(if is_quoted && first == b'\\' { rest.len().min(2) } else { 1 }, str::len);
        out.extend_from_slice(if word.is_some() { b"null" } else { &rest[..length] });
        is_quoted ^= first == b'"';
        rest = &rest[length..];
    }
    out
}
