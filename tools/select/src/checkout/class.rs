//! What selection needs to know of a class.

use std::collections::BTreeMap;
use std::time::SystemTime;

use ducat_classfile::{Canonical, ClassFile, ClassName, Code, Result, access, display, package_of};
use ducat_project::FoundClass;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The hash of the code of a method that has none.
const NO_CODE: u64 = 1;

/// All names are dotted. Where modules or releases have several classes of one name, it stands for them all, and each
/// hash is the sum of theirs. No hash depends on line numbers or on the order of the constant pool.
#[derive(Default)]
pub struct Class {
    pub name: String,
    pub files: Vec<FoundClass>,
    /// When the oldest of its files was written.
    pub modified: Option<SystemTime>,
    /// The name of its source file.
    pub source: Option<String>,
    /// Whether it is outside the folders of the main code.
    pub may_be_test: bool,
    pub access: u16,
    /// Whether it is declared in a method.
    pub is_local: bool,
    pub superclass: String,
    /// The direct superclass and interfaces.
    pub supertypes: Vec<String>,
    pub annotations: Vec<String>,
    /// The classes in all its annotations and in those of its members, values included.
    pub annotation_types: Vec<String>,
    pub field_types: Vec<String>,
    /// A hash of its supertypes, members and annotations.
    pub declarations: u64,
    /// A hash of each value that the compiler copies into other classes, by the name of its field.
    pub constants: BTreeMap<String, u64>,
    /// By [key](method_key).
    pub methods: BTreeMap<String, Method>,
}

#[derive(Default)]
pub struct Method {
    /// A hash of its code.
    pub code: u64,
    pub access: u16,
    pub annotations: Vec<String>,
}

/// A method's name and descriptor, as in `add(I)V`.
pub fn method_key(name: &[u8], descriptor: &[u8]) -> String {
    format!("{}{}", display(name), display(descriptor))
}

/// The name in a [`method_key`].
pub fn method_name(key: &str) -> &str {
    key.split_once('(').map_or(key, |(name, _)| name)
}

/// The classes in a descriptor or a generic signature, and perhaps some names that are none.
pub fn classes_in(descriptor: &[u8]) -> impl Iterator<Item = String> {
    descriptor.split(|byte| b";<".contains(byte)).filter_map(|part| {
        let start = part.iter().position(|&byte| byte == b'L')? + 1;
        Some(ClassName::new(&part[start..]).dotted())
    })
}

impl Class {
    /// Adds one more file of this name.
    pub fn add(&mut self, file: &ClassFile) -> Result<()> {
        let mut form = Canonical::of(file);
        let annotations = |attributes| file.annotations(attributes).into_iter().flat_map(classes_in);
        let declarations = form.declarations()?;
        // All that a module descriptor says is in attributes of its own.
        let declared = if file.superclass().is_none() { file.bytes } else { &declarations.bytes };
        self.declarations = self.declarations.wrapping_add(xxh3_64(declared));
        self.annotation_types.extend(declarations.annotation_types.into_iter().flat_map(classes_in));
        self.annotation_types.sort();
        self.annotation_types.dedup();
        self.annotations.extend(annotations(&file.attributes));
        self.source = file.source_file().map(|name| display(name).into());
        self.access = file.access;
        self.is_local = file.attribute("EnclosingMethod").is_some();
        self.superclass = file.superclass().map(ClassName::dotted).unwrap_or_default();
        self.supertypes.extend(file.supertypes().map(ClassName::dotted));
        for field in &file.fields {
            self.field_types
                .extend(classes_in(file.signature(&field.attributes).unwrap_or(field.descriptor)));
            if let Some(value) = form.inlined_value(field)? {
                let known = self.constants.entry(display(field.name).into()).or_default();
                *known = known.wrapping_add(xxh3_64(value));
            }
        }
        for method in &file.methods {
            let known = self.methods.entry(method_key(method.name, method.descriptor)).or_default();
            let code = match Code::of(file, method)? {
                Some(code) => xxh3_64(form.code(&code)?),
                None => NO_CODE,
            };
            known.code = known.code.wrapping_add(code);
            known.access = method.access;
            known.annotations.extend(annotations(&method.attributes));
        }
        Ok(())
    }

    /// A hash of its declarations and all its code.
    pub fn hash(&self) -> u64 {
        let hashes = self.methods.iter().map(|(key, method)| xxh3_64_with_seed(key.as_bytes(), method.code));
        hashes.fold(self.declarations, u64::wrapping_add)
    }

    /// Whether it has any of these access flags.
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    pub fn is_enum(&self) -> bool {
        self.is(access::ENUM)
    }

    pub fn package(&self) -> &str {
        package_of(&self.name)
    }

    pub fn has_supertype(&self, name: &str) -> bool {
        self.supertypes.iter().any(|supertype| supertype == name)
    }

    pub fn method_names(&self) -> impl Iterator<Item = &str> {
        self.methods.keys().map(|key| method_name(key))
    }

    pub fn constant_names(&self) -> impl Iterator<Item = &str> {
        self.constants.keys().map(String::as_str)
    }
}

impl Method {
    /// Whether it has any of these access flags.
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }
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
