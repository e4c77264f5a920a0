//! The records of a binary FBX, and its scene of objects and connections.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};

use fbxcel::low::FbxVersion;
use fbxcel::low::v7400::{ArrayAttributeEncoding, AttributeValue as Attribute};
use fbxcel::writer::v7400::binary::{FbxFooter, Result, Writer};

/// Autodesk's reader holds a file's id, its time and its footer against each other. These three are known to agree.
pub const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
pub const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();
/// Longer arrays than this are deflated.
const SHORT: usize = 256;

pub struct Record {
    name: &'static str,
    values: Vec<Attribute>,
    children: Vec<Record>,
}

/// A record of one value.
#[inline(never)]
pub fn field(name: &'static str, value: impl Into<Attribute>) -> Record {
    group(name, Vec::new()).and(value)
}

/// A record that only holds others.
pub fn group(name: &'static str, children: Vec<Record>) -> Record {
    Record { name, values: Vec::new(), children }
}

/// An entry of a list of properties: its name, its two types and its flags, and then its value.
#[inline(never)]
pub fn property(heading: [&str; 4], value: impl Into<Attribute>) -> Record {
    Record { name: "P", values: heading.map(Attribute::from).into(), children: Vec::new() }.and(value)
}

pub fn properties(entries: Vec<Record>) -> Record {
    group("Properties70", entries)
}

impl Record {
    /// With one more value.
    pub fn and(mut self, value: impl Into<Attribute>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn with(mut self, mut children: Vec<Self>) -> Self {
        self.children.append(&mut children);
        self
    }

    fn write(self, writer: &mut Writer<Cursor<Vec<u8>>>) -> Result<()> {
        let mut out = writer.new_node(self.name)?;
        let packing = |length: usize| (length > SHORT).then_some(ArrayAttributeEncoding::Zlib);
        for value in self.values {
            match value {
                Attribute::Bool(value) => out.append_bool(value),
                Attribute::I16(value) => out.append_i16(value),
                Attribute::I32(value) => out.append_i32(value),
                Attribute::I64(value) => out.append_i64(value),
                Attribute::F32(value) => out.append_f32(value),
                Attribute::F64(value) => out.append_f64(value),
                Attribute::ArrBool(values) => out.append_arr_bool_from_iter(None, values),
                Attribute::ArrI32(values) => out.append_arr_i32_from_iter(packing(values.len()), values),
                // Keys hardly shrink, and there are many.
                Attribute::ArrI64(values) => out.append_arr_i64_from_iter(None, values),
                Attribute::ArrF32(values) => out.append_arr_f32_from_iter(None, values),
                Attribute::ArrF64(values) => out.append_arr_f64_from_iter(packing(values.len()), values),
                Attribute::String(text) => out.append_string_direct(&text),
                Attribute::Binary(bytes) => out.append_binary_direct(&bytes),
            }?;
        }
        self.children.into_iter().try_for_each(|child| child.write(writer))?;
        writer.close_node()
    }
}

/// The id of the scene's own root.
pub const ROOT: i64 = 0;

#[derive(Default)]
pub struct FbxScene {
    objects: Vec<Record>,
    connections: Vec<Record>,
}

impl FbxScene {
    /// Adds an object, of a kind, a class and a subclass such as `["Model", "Model", "LimbNode"]`, and gives its id.
    pub fn add(&mut self, [kind, class, subclass]: [&'static str; 3], name: &str, children: Vec<Record>) -> i64 {
        // Two control codes part the name from the class, so the name may hold none.
        let (id, name) =
            (1000 + self.objects.len() as i64, format!("{}\0\u{1}{class}", name.replace(char::is_control, " ")));
        self.objects.push(field(kind, id).and(name).and(subclass).with(children));
        id
    }

    pub fn connect(&mut self, child: i64, parent: i64) {
        self.connections.push(field("C", "OO").and(child).and(parent));
    }

    pub fn drive(&mut self, child: i64, parent: i64, property: &str) {
        self.connections.push(field("C", "OP").and(child).and(parent).and(property));
    }

    /// Writes the whole file, with these `records` before the scene's own and one `after` them.
    pub fn write(self, mut records: Vec<Record>, after: Record, out: &mut dyn Write) -> io::Result<()> {
        let mut counts = BTreeMap::<&str, i32>::new();
        for kind in self.objects.iter().map(|object| object.name).chain(["GlobalSettings"]) {
            *counts.entry(kind).or_default() += 1;
        }
        let mut definitions = vec![field("Version", 100), field("Count", counts.values().sum::<i32>())];
        for (kind, count) in counts {
            definitions.push(field("ObjectType", kind).with(vec![field("Count", count)]));
        }
        records.push(group("Definitions", definitions));
        records.extend([group("Objects", self.objects), group("Connections", self.connections), after]);
        let written = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4).and_then(|mut writer| {
            records.into_iter().try_for_each(|record| record.write(&mut writer))?;
            writer.finalize(&FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() })
        });
        out.write_all(written.map_err(|error| io::Error::other(error.to_string()))?.get_ref())
    }
}
