//! Names origins for probes and for stored data. Stored runs have these hashes, so they must stay as they are.

use ducat_classfile::{Constant, Label};
use ducat_data::Tag;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::model::{Start, name_hash, signature_hash};
use crate::Method;

/// Gives the origins of one method their tags. They outlast edits to other methods, so that the tests which `select`
/// skips keep their pairs.
#[derive(Debug, Clone, Copy)]
pub struct Tags(u64);

impl Tags {
    pub fn of(method: &Method) -> Self {
        let name =
            name_hash(method.class.file.name) ^ signature_hash(method.member.name, method.member.descriptor);
        let opcodes: Vec<u8> = method.instructions().iter().map(|instruction| instruction.opcode).collect();
        Self(xxh3_64_with_seed(&opcodes, name))
    }

    pub fn of_source(self, method: &Method, start: Start) -> Tag {
        let (kind, place, operand) = match start {
            Start::Parameter(position) => (0, position.into(), 0),
            Start::Instruction(at) | Start::Counter(at) => (1, at, operand_hash(method, at)),
            Start::Caught(at) => (2, at, 0),
            Start::Condition(at) => (3, at, 0),
        };
        let key = [kind, place as u64, operand].map(u64::to_le_bytes);
        Tag::from_hash(xxh3_64_with_seed(key.as_flattened(), self.0))
    }
}

/// Stands for the constant or the member of an instruction, wherever the class has that in its pool.
fn operand_hash(method: &Method, at: Label) -> u64 {
    let instruction = &method.instructions()[at];
    let pool = &method.class.file.pool;
    match instruction.constant_index().map(|index| pool.get(index)) {
        None => instruction.small_int().unwrap_or(0) as u64,
        Some(Constant::Integer(number)) => number as u64,
        Some(Constant::Float(bits)) => bits.into(),
        Some(Constant::Long(bits) | Constant::Double(bits)) => bits,
        Some(Constant::String(text) | Constant::Class(text)) => pool.utf8(text).map_or(0, name_hash),
        Some(_) => method.member_at(at).map_or(0, |member| signature_hash(member.name, member.descriptor)),
    }
}

#[test]
fn a_tag_outlasts_edits_to_other_methods_but_not_to_its_own_constant() {
    let tag_of_first_instruction = |members: &str| {
        let compiled = ducat_testing::compile(&[("Sign.java", &format!("class Sign {{ {members} }}"))]);
        let class = crate::Class::parse(compiled.class("Sign")).unwrap();
        let member = class.file.method(b"text", b"()Ljava/lang/String;").unwrap();
        let method = Method::decode(&class, member).unwrap();
        Tags::of(&method).of_source(&method, Start::Instruction(0))
    };
    let first = tag_of_first_instruction(r#"String text() { return "in"; }"#);
    assert_eq!(
        first,
        tag_of_first_instruction(r#"String other() { return "up"; } String text() { return "in"; }"#)
    );
    assert_ne!(first, tag_of_first_instruction(r#"String text() { return "out"; }"#));
}
