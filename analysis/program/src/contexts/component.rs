//! The classes under test: which of their fields have tuples, and which of their methods show in chains.

use ducat_classfile::{Code, display, dotted};
use ducat_method::Class;
use ducat_method::members::is_followed;
use ducat_project::Selection;
use rustc_hash::FxHashMap;

use super::chains::MethodLine;
use crate::points_to::{Declaration, Field, FieldId, MethodKind, Program, TypeId};

/// An index into [`ContextAnalysis::fields`](super::ContextAnalysis::fields).
pub type FieldIndex = u32;

/// An index into [`ContextAnalysis::classes`](super::ContextAnalysis::classes).
pub type ComponentClassIndex = u32;

#[derive(Debug, Clone)]
pub struct ComponentClass {
    /// Dotted.
    pub name: String,
    /// Their names, by position in the class file. `None` for one that no person wrote.
    pub methods: Vec<Option<String>>,
}

#[derive(Debug, Clone)]
pub struct ComponentField {
    /// An index into [`ContextAnalysis::classes`](super::ContextAnalysis::classes).
    pub class: u32,
    pub name: String,
}

impl ComponentClass {
    /// One that a site is in.
    pub fn method(&self, position: u16) -> &str {
        self.methods[usize::from(position)].as_ref().expect("only written methods have sites")
    }
}

#[derive(Default)]
pub(super) struct Component {
    /// In order of name.
    pub classes: Vec<ComponentClass>,
    pub fields: Vec<ComponentField>,
    pub types: Vec<TypeId>,
    by_type: FxHashMap<TypeId, u32>,
    by_field: FxHashMap<FieldId, FieldIndex>,
}

/// The lines of a method that shows in chains.
pub(super) struct Lines {
    class: u32,
    method: u16,
    by_label: Vec<u16>,
}

impl Lines {
    pub fn site(&self, label: u16) -> MethodLine {
        MethodLine { class: self.class, method: self.method, line: self.by_label[usize::from(label)] }
    }
}

impl Component {
    pub fn of<'a>(program: &mut Program<'a>, selection: &Selection) -> Self {
        let mut component = Self::default();
        for id in program.types.project_subtypes(TypeId::OBJECT).to_vec() {
            let (name, Some(file)) = (dotted(program.types[id].name), program.types[id].file) else {
                continue;
            };
            let Some(class) = selection.has(&name).then(|| Class::parse(file.bytes).ok()).flatten() else {
                continue;
            };
            let index = component.classes.len() as u32;
            let mut methods = vec![None; file.methods.len()];
            for (position, member) in class.written_methods() {
                methods[position] = Some(display(member.name).into());
            }
            for (field, declared) in class.file.fields.iter().zip(&file.fields) {
                if !field.is(ducat_classfile::access::STATIC) && is_followed(&class, field) {
                    let field = program.fields.id(Field::Declared(id, declared.name));
                    component.by_field.insert(field, component.fields.len() as FieldIndex);
                    component
                        .fields
                        .push(ComponentField { class: index, name: display(declared.name).into() });
                }
            }
            component.classes.push(ComponentClass { name, methods });
            component.types.push(id);
            component.by_type.insert(id, index);
        }
        component
    }

    pub fn field(&self, field: FieldId) -> Option<FieldIndex> {
        self.by_field.get(&field).copied()
    }

    /// The class that declares a field.
    pub fn home_of(&self, field: FieldIndex) -> TypeId {
        self.types[self.fields[field as usize].class as usize]
    }

    pub fn has_class(&self, class: TypeId) -> bool {
        self.by_type.contains_key(&class)
    }

    /// Whether it is code of the component's, written or not.
    pub fn has(&self, kind: MethodKind) -> bool {
        matches!(kind, MethodKind::Code(code) if self.has_class(code.class))
    }

    pub fn lines(&self, program: &Program, kind: MethodKind) -> Option<Lines> {
        let MethodKind::Code(declaration @ Declaration { class, index: method }) = kind else { return None };
        let class = *self.by_type.get(&class)?;
        self.classes[class as usize].methods[usize::from(method)].as_ref()?;
        Some(Lines { class, method, by_label: code_of(program, declaration)?.lines() })
    }
}

pub(super) fn code_of<'a>(program: &Program<'a>, declaration: Declaration) -> Option<Code<'a>> {
    Code::of(program.types[declaration.class].file?, program.member(declaration)).ok()?
}
