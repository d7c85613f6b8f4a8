//! What selection needs to know of a class.

use std::collections::BTreeMap;
use std::time::SystemTime;

use ducat_classfile::{Canonical, ClassFile, Code, Member, Result, access, display, dotted, package_of};
use ducat_project::FoundClass;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// All names are dotted. Where modules or releases have several classes of one name, it stands for them all.
#[derive(Default)]
pub struct Class {
    pub name: String,
    pub files: Vec<FoundClass>,
    /// Of the oldest file.
    pub modified: Option<SystemTime>,
    /// The name of its source file.
    pub source: Option<String>,
    pub may_be_test: bool,
    pub access: u16,
    pub is_local: bool,
    pub superclass: String,
    pub supertypes: Vec<String>,
    pub annotations: Vec<String>,
    /// The classes in all its annotations and in those of its members, values included.
    pub annotation_types: Vec<String>,
    pub field_types: Vec<String>,
    pub declarations: u64,
    pub constants: BTreeMap<String, u64>,
    /// By name and descriptor.
    pub methods: BTreeMap<String, Method>,
}

#[derive(Default)]
pub struct Method {
    pub code: u64,
    pub access: u16,
    pub annotations: Vec<String>,
}

pub fn key_of(name: &[u8], descriptor: &[u8]) -> String {
    format!("{}{}", display(name), display(descriptor))
}

pub fn name_in(key: &str) -> &str {
    key.split_once('(').map_or(key, |it| it.0)
}

/// The classes in a descriptor or a generic signature, and perhaps some names that are none.
pub fn classes_in(descriptor: &[u8]) -> impl Iterator<Item = String> {
    let parts = descriptor.split(|byte| b";<".contains(byte));
    parts.filter_map(|part| Some(dotted(&part[part.iter().position(|&byte| byte == b'L')? + 1..])))
}

impl Class {
    /// Adds one more file of this name.
    pub fn add(&mut self, file: &ClassFile) -> Result<()> {
        let mut form = Canonical::of(file);
        let annotations = |attributes| file.annotations(attributes).into_iter().flat_map(classes_in);
        let declarations = form.declarations()?;
        // All that a module descriptor says is in attributes of its own.
        let declared = if file.super_name.is_empty() { file.bytes } else { &declarations.bytes };
        self.declarations = self.declarations.wrapping_add(xxh3_64(declared));
        self.annotation_types.extend(declarations.annotation_types.into_iter().flat_map(classes_in));
        self.annotation_types.sort();
        self.annotation_types.dedup();
        self.annotations.extend(annotations(&file.attributes));
        self.source = file.source_file().map(|name| display(name).into());
        self.access = file.access;
        self.is_local = file.attribute("EnclosingMethod").is_some();
        self.superclass = dotted(file.super_name);
        self.supertypes.extend([&file.super_name].into_iter().chain(&file.interfaces).map(|it| dotted(it)));
        for field in &file.fields {
            self.field_types
                .extend(classes_in(file.signature(&field.attributes).unwrap_or(field.descriptor)));
            if let Some(value) = form.inlined_value(field)? {
                let known = self.constants.entry(display(field.name).into()).or_default();
                *known = known.wrapping_add(xxh3_64(value));
            }
        }
        for method in &file.methods {
            let known = self.methods.entry(key_of(method.name, method.descriptor)).or_default();
            known.code = known.code.wrapping_add(code_hash(file, method, &mut form)?);
            known.access = method.access;
            known.annotations.extend(annotations(&method.attributes));
        }
        Ok(())
    }

    /// Of its declarations and all its code.
    pub fn hash(&self) -> u64 {
        let hashes = self.methods.iter().map(|(key, method)| xxh3_64_with_seed(key.as_bytes(), method.code));
        hashes.fold(self.declarations, u64::wrapping_add)
    }

    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    pub fn is_enum(&self) -> bool {
        self.is(access::ENUM)
    }

    pub fn package(&self) -> &str {
        package_of(&self.name)
    }
}

fn code_hash<'a>(file: &ClassFile<'a>, method: &Member<'a>, form: &mut Canonical) -> Result<u64> {
    Code::of(file, method)?.map_or(Ok(1), |code| form.code(&code).map(xxh3_64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_classes_in_descriptors_and_signatures() {
        let found = |text: &str| classes_in(text.as_bytes()).collect::<Vec<_>>();
        assert_eq!(found("(I[La/List;J)Lb/L;"), ["a.List", "b.L"]);
        assert_eq!(found("Ljava/util/Map<La/Key;+La/Value;>;"), ["java.util.Map", "a.Key", "a.Value"]);
    }
}
