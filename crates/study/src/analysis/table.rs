//! A table of figures, as CSV and as HTML.

use posewright_formats::points::text_cell;
use posewright_render::escaped;

/// The page gives smaller p-values as a bound, and CSV files give smaller numbers with an exponent.
const SMALL: f64 = 0.001;

/// CSV has every digit. The variants differ in how the page rounds them.
#[derive(Debug, Clone)]
pub enum Value {
    Text(String),
    Count(usize),
    Number(Option<f64>),
    Share(Option<f64>),
    P(Option<f64>),
}

pub fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// "= 0.012" or "< 0.001".
pub fn p_phrase(p: f64) -> String {
    if p < SMALL { format!("< {SMALL}") } else { format!("= {p:.3}") }
}

impl Value {
    fn csv(&self) -> String {
        match *self {
            Self::Text(ref text) => text_cell(text),
            Self::Count(count) => count.to_string(),
            Self::Number(number) | Self::Share(number) | Self::P(number) => match number {
                Some(number) if number != 0.0 && number.abs() < SMALL => format!("{number:e}"),
                Some(number) => number.to_string(),
                None => String::new(),
            },
        }
    }

    fn html(&self, alpha: f64) -> String {
        match *self {
            Self::Text(ref text) => format!(r#"<td class="text"><bdi>{}</bdi>"#, escaped(text)),
            Self::Count(count) => format!("<td>{count}"),
            Self::Number(Some(number)) => format!("<td>{number:.3}"),
            Self::Share(Some(share)) => format!("<td>{}", percent(share)),
            Self::P(Some(p)) => {
                let class = if p < alpha { r#" class="significant""# } else { "" };
                format!("<td{class}>{}", escaped(p_phrase(p).trim_start_matches("= ")))
            }
            _ => "<td>–".into(),
        }
    }
}

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<Vec<Value>>,
}

impl Table {
    /// `columns` is the first line of the CSV file.
    pub fn new(name: &'static str, columns: &'static str, rows: impl Iterator<Item = Vec<Value>>) -> Self {
        Self { name, columns: columns.split(',').collect(), rows: rows.collect() }
    }

    /// A table that has no column `simulated` gains one, so that no row travels without it.
    pub fn csv(&self, simulated: bool) -> String {
        let (heading, mark) = match (self.columns.contains(&"simulated"), simulated) {
            (true, _) => ("", ""),
            (false, true) => (",simulated", ",1"),
            (false, false) => (",simulated", ",0"),
        };
        // Without the byte-order mark, Excel reads UTF-8 in the system's code page.
        let mut csv = format!("\u{feff}{}{heading}\n", self.columns.join(","));
        for row in &self.rows {
            csv += &format!("{}{mark}\n", row.iter().map(Value::csv).collect::<Vec<_>>().join(","));
        }
        csv
    }

    /// The rows whose named columns hold the given texts, under the headings in `shown`, by column.
    pub fn html(&self, only: &[(&str, &str)], shown: &[(&str, &str)], alpha: f64) -> String {
        let at = |name: &str| self.columns.iter().position(|&column| column == name);
        let holds = |row: &[Value], &(column, wanted): &(&str, &str)| {
            at(column).is_some_and(|column| matches!(&row[column], Value::Text(text) if text == wanted))
        };
        let rows: Vec<_> = self.rows.iter().filter(|row| only.iter().all(|wanted| holds(row, wanted))).collect();
        let Some(first) = rows.first() else { return r#"<p class="none">None.</p>"#.into() };
        let shown: Vec<_> = shown.iter().filter_map(|&(column, heading)| Some((at(column)?, heading))).collect();
        let mut html = String::from(r#"<div class="scroll"><table><tr>"#);
        for &(column, heading) in &shown {
            let class = if matches!(first[column], Value::Text(_)) { r#" class="text""# } else { "" };
            html += &format!("<th{class}>{heading}");
        }
        for row in rows {
            html += "\n<tr>";
            html.extend(shown.iter().map(|&(column, _)| row[column].html(alpha)));
        }
        html + "</table></div>\n"
    }
}
