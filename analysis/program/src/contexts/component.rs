//! The component is the set of classes under test. Only its fields have tuples, and only its lines are in chains.

use ducat_classfile::{Code, access, display};
use ducat_method::Class;
use ducat_method::members::is_followed;
use ducat_method::source_names::name_in_source;
use ducat_project::Selection;
use rustc_hash::FxHashMap;

use crate::points_to::{Declaration, Field, FieldId, MethodKind, Program, TypeId};

/// An index into [`ContextAnalysis::classes`](super::ContextAnalysis::classes).
pub type ComponentClassIndex = u32;

/// An index into [`ContextAnalysis::fields`](super::ContextAnalysis::fields).
pub type FieldIndex = u32;

#[derive(Debug, Clone)]
pub struct ComponentClass {
    /// With dots, as in `shop.Cart`.
    pub name: String,
    /// The names of its methods, by position in the class file. `None` for one that a compiler made up.
    pub methods: Vec<Option<String>>,
}

/// An instance field that can have tuples.
#[derive(Debug, Clone)]
pub struct ComponentField {
    pub class: ComponentClassIndex,
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ComponentMethod {
    pub class: ComponentClassIndex,
    /// The method's position in its class file.
    pub position: u16,
}

/// A source line in a method of the component. Chains are made of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodLine {
    pub class: ComponentClassIndex,
    /// The method's position in its class file.
    pub method: u16,
    pub line: u16,
}

impl ComponentClass {
    /// The name of the method that a [`MethodLine`] is in.
    pub fn method(&self, position: u16) -> &str {
        self.written_method(position).expect("only written methods have lines in chains")
    }

    /// The name of a method, unless a compiler made it up.
    pub(super) fn written_method(&self, position: u16) -> Option<&str> {
        self.methods.get(usize::from(position))?.as_deref()
    }
}

/// The source line of each instruction of a method that shows in chains.
pub(super) struct LineTable {
    method: ComponentMethod,
    by_label: Vec<u16>,
}

impl LineTable {
    pub fn line_at(&self, label: u16) -> MethodLine {
        let line = self.by_label[usize::from(label)];
        MethodLine { class: self.method.class, method: self.method.position, line }
    }
}

#[derive(Default)]
pub(super) struct Component {
    /// In order of name.
    pub classes: Vec<ComponentClass>,
    pub fields: Vec<ComponentField>,
    /// For each of `classes`, its type in the points-to analysis.
    pub types: Vec<TypeId>,
    class_indices: FxHashMap<TypeId, ComponentClassIndex>,
    field_indices: FxHashMap<FieldId, FieldIndex>,
}

impl Component {
    pub fn of(program: &mut Program, selection: &Selection) -> Self {
        let mut component = Self::default();
        for class in program.types.project_subtypes(TypeId::OBJECT).to_vec() {
            let name = program.types[class].name.dotted();
            if selection.has(&name) {
                component.add_class(program, class, name);
            }
        }
        component
    }

    /// A class whose file does not parse is left out.
    fn add_class(&mut self, program: &mut Program, id: TypeId, name: String) {
        let Some(file) = program.types[id].file else { return };
        let Ok(class) = Class::parse(file.bytes) else { return };
        let index = self.classes.len() as ComponentClassIndex;
        let mut methods = vec![None; file.methods.len()];
        for (position, _) in class.written_methods() {
            methods[position] = Some(name_in_source(&class, position));
        }
        for field in &file.fields {
            if !field.is(access::STATIC) && is_followed(&class, field) {
                let field_id = program.fields.intern(Field::Declared(id, field.name));
                self.field_indices.insert(field_id, self.fields.len() as FieldIndex);
                self.fields.push(ComponentField { class: index, name: display(field.name).into() });
            }
        }
        self.classes.push(ComponentClass { name, methods });
        self.types.push(id);
        self.class_indices.insert(id, index);
    }

    pub fn class(&self, class: ComponentClassIndex) -> &ComponentClass {
        &self.classes[class as usize]
    }

    pub fn field(&self, field: FieldIndex) -> &ComponentField {
        &self.fields[field as usize]
    }

    pub fn type_of(&self, class: ComponentClassIndex) -> TypeId {
        self.types[class as usize]
    }

    pub fn declaring_type(&self, field: FieldIndex) -> TypeId {
        self.type_of(self.field(field).class)
    }

    /// `None` for a field that has no tuples.
    pub fn index_of_field(&self, field: FieldId) -> Option<FieldIndex> {
        self.field_indices.get(&field).copied()
    }

    pub fn has_class(&self, class: TypeId) -> bool {
        self.class_indices.contains_key(&class)
    }

    /// Whether the component declares a method, be it one that a compiler made up.
    pub fn has_method(&self, method: MethodKind) -> bool {
        matches!(method, MethodKind::Code(code) if self.has_class(code.class))
    }

    /// Whether an object of this class is also one of a class of the component.
    pub fn has_supertype_of(&self, program: &Program, class: TypeId) -> bool {
        program.types[class].supertypes.iter().any(|&supertype| self.has_class(supertype))
    }

    /// `None` for a method that does not show in chains.
    pub fn line_table(&self, program: &Program, method: MethodKind) -> Option<LineTable> {
        let MethodKind::Code(declaration) = method else { return None };
        let class = *self.class_indices.get(&declaration.class)?;
        self.class(class).written_method(declaration.index)?;
        let method = ComponentMethod { class, position: declaration.index };
        Some(LineTable { method, by_label: code_of(program, declaration)?.lines() })
    }
}

/// `None` for a method that has no code, or whose code does not parse.
pub(super) fn code_of<'a>(program: &Program<'a>, declaration: Declaration) -> Option<Code<'a>> {
    Code::of(program.types[declaration.class].file?, program.member(declaration)).ok()?
}
