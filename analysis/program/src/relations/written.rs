//! What a class's source shows of it, as far as the diagram needs that.

use std::sync::Arc;

use ducat_classfile::{ClassFile, ClassName, ClassNameBuf, Code};
use ducat_method::{Class, statements};
use rustc_hash::{FxHashMap, FxHashSet};

use super::diagram::EdgeStatement;
use crate::points_to::TypeId;

pub(super) struct WrittenClass {
    pub id: TypeId,
    /// Dotted.
    pub name: String,
    /// The positions of the methods that a person wrote.
    pub methods: FxHashSet<u16>,
    /// By the position of the method and the offset, for each copy that the compiler made.
    statements: FxHashMap<(u16, u16), Arc<EdgeStatement>>,
    /// The classes that it names for no visible reason. That is all that javac leaves of a constant that it copied.
    pub only_named: Vec<ClassNameBuf>,
}

impl WrittenClass {
    /// `None` for a class that only its compiler knows of, and for `package-info` and `module-info`.
    pub fn of(id: TypeId, bytes: &[u8]) -> Option<Self> {
        let class = Class::parse(bytes).ok()?;
        let methods: FxHashSet<_> = class.written_methods().map(|(position, _)| position as u16).collect();
        if (methods.is_empty() && class.file.is_synthetic()) || class.file.name.ends_with(b"-info") {
            return None;
        }
        let mut by_instruction = FxHashMap::default();
        for statement in statements::of(&class) {
            let shared = Arc::new(EdgeStatement::of(&class, &statement));
            for copy in &statement.copies {
                by_instruction.insert((copy.method as u16, copy.offset), shared.clone());
            }
        }
        let name = class.file.name.dotted();
        Some(Self { id, name, methods, statements: by_instruction, only_named: only_named(&class.file) })
    }

    /// The statement that an instruction belongs to, unless the compiler added it.
    pub fn statement_at(&self, method: u16, offset: u16) -> Option<&Arc<EdgeStatement>> {
        self.statements.get(&(method, offset))
    }
}

fn only_named(file: &ClassFile) -> Vec<ClassNameBuf> {
    let mut used: FxHashSet<_> = file.supertypes().map(ClassName::as_bytes).collect();
    for code in file.methods.iter().filter_map(|method| Code::of(file, method).ok().flatten()) {
        for index in code.instructions.iter().filter_map(|instruction| instruction.constant_index()) {
            if let Ok(class) = file.pool.class_name(index) {
                used.insert(class);
            } else if let Ok(member) = file.pool.member(index) {
                used.insert(member.owner);
            }
        }
    }
    // The table of nested classes names the others of the same file, and those around each class that is used.
    let is_explained = |name: &[u8]| {
        top_level(name) == top_level(file.name) || used.iter().any(|class| is_same_or_nested_in(class, name))
    };
    let names = file.pool.iter().filter_map(|(index, _)| file.pool.class_name(index).ok());
    names.filter(|name| !is_explained(name)).map(|name| ClassName::new(name).to_owned()).collect()
}

fn top_level(class: &[u8]) -> &[u8] {
    class.split(|&byte| byte == b'$').next().unwrap_or(class)
}

fn is_same_or_nested_in(class: &[u8], outer: &[u8]) -> bool {
    matches!(class.strip_prefix(outer), Some([] | [b'$', ..]))
}
