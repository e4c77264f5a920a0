//! Changing a TOML file only where its meaning changes, so that the user's comments and layout stay.

use serde_json::{Map, Value};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, TomlError};
use toml_parser::lexer::TokenKind;

/// The keys that get headings. Any other value is written in line.
const HEADED: [&str; 7] = ["source", "clip", "step", "output", "studio", "recordings", "rigs"];

/// `text`, which says what the table `old` does, made to say what `new` does.
///
/// The comments of what is taken out move to the end.
pub fn rewrite(text: &str, old: &Value, new: &Value) -> Result<String, TomlError> {
    let mut document: DocumentMut = text.parse()?;
    update_table(document.as_table_mut(), old, new, true);
    let written = document.to_string();
    let kept = comments(&written);
    let homeless = comments(text).into_iter().filter(|comment| !kept.contains(comment));
    Ok(homeless.fold(written.clone(), |all, comment| format!("{all}\n{comment}\n")))
}

fn comments(text: &str) -> Vec<&str> {
    let comments = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    comments.map(|token| &text[token.span().start()..token.span().end()]).collect()
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flat_map(Map::iter)
}

/// A table that is written in line cannot hold headings.
fn update_table(table: &mut dyn TableLike, old: &Value, new: &Value, has_heading: bool) {
    for (key, _) in entries(old).filter(|(key, _)| new.get(key).is_none()) {
        table.remove(key);
    }
    for (key, value) in entries(new).filter(|&(key, value)| old[key] != *value) {
        let is_headed = has_heading && HEADED.contains(&key.as_str());
        match (table.get_mut(key), value) {
            (Some(Item::Table(inner)), Value::Object(_)) => update_table(inner, &old[key], value, true),
            (Some(Item::ArrayOfTables(tables)), Value::Array(list)) => {
                update_list(tables, old[key].as_array().map_or(&[], Vec::as_slice), list);
            }
            (Some(Item::Value(toml_edit::Value::InlineTable(inner))), Value::Object(_)) => {
                update_table(inner, &old[key], value, false);
            }
            (Some(Item::Value(written)), _) => {
                let decor = written.decor().clone();
                *written = in_line(value);
                *written.decor_mut() = decor;
            }
            (_, Value::Object(_)) if is_headed => drop(table.insert(key, Item::Table(headed(value)))),
            (_, Value::Array(list)) if is_headed && list.iter().all(Value::is_object) => {
                table.insert(key, Item::ArrayOfTables(list.iter().map(headed).collect()));
            }
            _ => drop(table.insert(key, Item::Value(in_line(value)))),
        }
    }
}

/// Each new entry takes the text of the next old one that equals it, or else that has its name or is its kind of step.
fn update_list(tables: &mut ArrayOfTables, old: &[Value], new: &[Value]) {
    let written: Vec<Table> = tables.iter().cloned().collect();
    let mut next = 0;
    tables.clear();
    for (index, entry) in new.iter().enumerate() {
        let is_akin = |before: &Value| ["name", "do", "from"].iter().all(|key| before[key] == entry[key]);
        let rest = || next..old.len().min(written.len());
        let changed = || rest().find(|&at| is_akin(&old[at]) && !new[index..].contains(&old[at]));
        let found = rest().find(|&at| old[at] == *entry).or_else(changed);
        let mut table = found.map_or_else(Table::new, |at| written[at].clone());
        update_table(&mut table, found.map_or(&Value::Null, |at| &old[at]), entry, true);
        tables.push(table);
        next = found.map_or(next, |at| at + 1);
    }
}

fn headed(value: &Value) -> Table {
    let mut table = Table::new();
    update_table(&mut table, &Value::Null, value, true);
    table
}

fn in_line(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Into::into),
        Value::String(text) => text.into(),
        Value::Array(items) => {
            let mut array: toml_edit::Array = items.iter().map(in_line).collect();
            if items.iter().any(Value::is_object) {
                array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                array.set_trailing_comma(true);
                array.set_trailing("\n");
            }
            array.into()
        }
        _ => entries(value).map(|(key, value)| (key.as_str(), in_line(value))).collect(),
    }
}
