//! The page's types, which are generated from the server's.

use std::collections::BTreeMap;
use std::{env, fs};

use posewright_studio::api::{Added, InspectionHeader, ProjectInfo, ResultHeader, Session};
use ts_rs::{Config, TS, TypeVisitor};

const HEADING: &str =
    "// Generated from crates/studio/src/api.rs and the steps, which document each field. See docs/dev/development.md.";

/// Each type's declaration, by its name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new().with_large_int("number");
        if T::output_path().is_none() {
            return;
        }
        let declaration = T::decl(&config);
        let code: String =
            declaration.split("/**").map(|part| part.split_once("*/").map_or(part, |parts| parts.1)).collect();
        let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
        match self.0.insert(T::ident(&config), code.clone()) {
            Some(earlier) => assert_eq!(earlier, code, "two types have one name"),
            None => T::visit_dependencies(self),
        }
    }
}

#[test]
fn the_pages_types_are_current() {
    let mut all = Declarations::default();
    <(Session, Added, ProjectInfo, ResultHeader, InspectionHeader)>::visit_generics(&mut all);
    let text = all.0.values().fold(format!("{HEADING}\n"), |text, code| format!("{text}export {code}\n"));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/web/src/types.ts");
    if env::var_os("POSEWRIGHT_WRITE_TYPES").is_some() {
        fs::write(path, &text).unwrap();
    }
    let written = fs::read_to_string(path).unwrap();
    assert!(written.lines().eq(text.lines()), "run this test with POSEWRIGHT_WRITE_TYPES=1");
}
