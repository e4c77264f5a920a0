//! A path on the floor, as a table with a point in each row.

use super::rows::{Row, Sheet};
use super::value::{self, CellValue};
use crate::text::{content, quoted};
use crate::{FormatError, Result};

const FORM: &str = "give each point a row of x,z in metres";

/// The X and Z of each row. A row is `x,z` or `x,y,z`, unless a heading says which columns they are.
pub fn read_floor_path(text: &str) -> Result<Vec<[f64; 2]>> {
    let sheet = Sheet::new(content(text)?);
    let (mut row, mut points, mut named, mut width) = (Row::default(), Vec::new(), None, None);
    while sheet.advance(&mut row)? {
        let cells: Vec<&[u8]> = (0..sheet.filled_width(&row)).map(|column| sheet.cell(&row, column)).collect();
        let fault = |cause: String| FormatError::malformed(cause, FORM).at(sheet.text, row.span.start);
        let number = |cell: &[u8]| match value::read(cell, if cell.contains(&b',') { b',' } else { b'.' }) {
            CellValue::Number(number) if number.abs() < 1e6 => Ok(number),
            _ => Err(fault(format!("{} is no number of metres", quoted(cell)))),
        };
        if points.is_empty() && cells.iter().all(|cell| number(cell).is_err()) {
            let is_of = |axis: u8, cell: &[u8]| {
                cell.split(|byte| !byte.is_ascii_alphabetic()).any(|word| word.eq_ignore_ascii_case(&[axis]))
            };
            let column = |axis: u8| cells.iter().position(|cell| is_of(axis, cell));
            named = column(b'x').zip(column(b'z')).or(named);
        } else if !(row.is_comment || cells.is_empty()) {
            let (x, z) = match (named, *width.get_or_insert(cells.len())) {
                (_, first) if first != cells.len() => {
                    return Err(fault(format!("the row has {} cells, and the first has {first}", cells.len())));
                }
                (Some((x, z)), _) => (x, z),
                (None, width @ (2 | 3)) => (0, width - 1),
                (None, width) => return Err(fault(format!("the row has {width} cells, and no heading names x and z"))),
            };
            points.push([number(sheet.cell(&row, x))?, number(sheet.cell(&row, z))?]);
        }
    }
    if points.len() < 2 {
        return Err(FormatError::malformed("a path needs two points or more", FORM));
    }
    Ok(points)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_reads_alike_however_it_was_saved() {
        let saved = [
            "0,0\n1.5,-2.25\n",
            "x,z\r\n0,0\r\n1.5,-2.25\r\n,\r\n",
            "sep=;\nX (m);Z (m)\n0;0\n1,5;-2,25",
            "# x y z\n0 1 0\n1.5 1 -2.25",
            "n\tz\tx\n1\t0\t0\n2\t-2.25\t1.5",
            "\"0\",\"0\"\n\"1,5\",\"-2,25\"",
        ];
        for text in saved {
            assert_eq!(read_floor_path(text).unwrap(), [[0.0, 0.0], [1.5, -2.25]], "{text}");
        }
        for (text, line) in [("0,0\n1,far", Some(2)), ("0,0\n1,5,2", Some(2)), ("0,0,1,1", Some(1)), ("x,z\n0,0", None)]
        {
            assert_eq!(read_floor_path(text).unwrap_err().line(), line, "{text}");
        }
    }
}
