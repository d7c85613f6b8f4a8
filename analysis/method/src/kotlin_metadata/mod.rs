//! What `@kotlin.Metadata` says of a class's functions and properties: their names and types in the source.
//!
//! The annotation's `d1` has one byte in each character: a table that tells how to read the strings of `d2`, and
//! then the declarations. The table is skipped, since names and descriptors stand in `d2` as they are, a class as its
//! descriptor, and a built-in class such as `String` or `List` as an empty string.
//!
//! Metadata that is malformed reads as empty.

mod messages;

use ducat_classfile::{ClassFile, Element, Member, MemberRef, descriptor, display};
use prost::Message;

/// The values of the annotation's `k`.
const CLASS: i32 = 1;
const FILE: i32 = 2;
const FACADE: i32 = 4;
const PART: i32 = 5;

/// In the flags of a class or a function. Absent flags stand for `public`.
const VISIBILITY: u32 = 7 << 1;
const INTERNAL: u32 = 0;

/// The flags of a property.
const MODALITY: u32 = 3 << 4;
const ABSTRACT: u32 = 2 << 4;
const VAR: u32 = 1 << 8;
const LATEINIT: u32 = 1 << 12;
const DELEGATED: u32 = 1 << 15;

/// The projection of a type argument with `in`.
const IN: u32 = 0;

#[derive(Default)]
pub(crate) struct Metadata<'a> {
    functions: Vec<Function<'a>>,
    properties: Vec<Property<'a>>,
    /// Whether it is the facade of `@JvmMultifileClass` files, which only passes calls on.
    pub is_facade: bool,
    /// Whether it has the code of one such file.
    pub is_part: bool,
    pub is_internal: bool,
    /// Whether its members are at the top level of a file.
    pub is_file: bool,
}

pub(crate) struct Function<'a> {
    pub name: &'a [u8],
    jvm_name: &'a [u8],
    descriptor: Option<&'a [u8]>,
    /// An extension's receiver comes first, with an empty name.
    pub parameters: Vec<Parameter<'a>>,
    pub result: Type<'a>,
    pub is_internal: bool,
}

pub(crate) struct Parameter<'a> {
    pub name: &'a [u8],
    pub declared: Type<'a>,
}

pub(crate) struct Property<'a> {
    pub name: &'a [u8],
    pub field: Option<&'a [u8]>,
    /// Each accessor's name and descriptor.
    getter: Option<(&'a [u8], &'a [u8])>,
    setter: Option<(&'a [u8], &'a [u8])>,
    flags: u32,
    declared: Type<'a>,
}

#[derive(Default, Clone, Copy)]
pub(crate) struct Type<'a> {
    /// The descriptor of its class. A type parameter, a function type and a built-in class have none.
    pub class: Option<&'a [u8]>,
    pub excludes_null: bool,
    /// Whether it is a built-in collection or an array whose type arguments exclude `null`.
    pub holds_no_null: bool,
}

impl<'a> Metadata<'a> {
    pub fn of(file: &ClassFile<'a>) -> Self {
        Self::read(file).unwrap_or_default()
    }

    fn read(file: &ClassFile<'a>) -> Option<Self> {
        let mut kind = CLASS;
        let mut data = Vec::new();
        let mut strings = Vec::new();
        for (name, element) in file.annotation_elements(b"Lkotlin/Metadata;") {
            match (name, element) {
                (b"k", Element::Int(value)) => kind = value,
                (b"d1", Element::Strings(values)) => data = values,
                (b"d2", Element::Strings(values)) => strings = values,
                _ => {}
            }
        }
        let mut flags = None;
        let (functions, properties) = match kind {
            CLASS => {
                let class = messages::Class::decode(&declarations(&data)?[..]).ok()?;
                flags = class.flags;
                (class.functions, class.properties)
            }
            FILE | PART => {
                let package = messages::Package::decode(&declarations(&data)?[..]).ok()?;
                (package.functions, package.properties)
            }
            FACADE => return Some(Self { is_facade: true, ..Self::default() }),
            _ => return None,
        };
        let strings = Strings(strings);
        Some(Self {
            functions: functions.iter().filter_map(|function| strings.function(function)).collect(),
            properties: properties.iter().filter_map(|property| strings.property(property)).collect(),
            is_facade: false,
            is_part: kind == PART,
            is_file: kind != CLASS,
            is_internal: is_internal(flags),
        })
    }

    /// The functions that a method may stand for. Overloads that differ only in built-in types are not told apart.
    pub fn functions_of(&self, method: &Member) -> Vec<&Function<'a>> {
        let namesakes = || self.functions.iter().filter(|function| function.jvm_name == method.name);
        if let Some(exact) = namesakes().find(|function| function.descriptor == Some(method.descriptor)) {
            return vec![exact];
        }
        let types = descriptor::parameters(method.descriptor);
        let fits = |function: &&Function| {
            let is_alike = |(parameter, &on_jvm): (&Parameter, _)| {
                parameter.declared.class.is_none_or(|class| class == on_jvm)
            };
            function.descriptor.is_none()
                && function.parameters.len() == types.len()
                && function.parameters.iter().zip(&types).all(is_alike)
        };
        namesakes().filter(fits).collect()
    }

    pub fn is_lateinit(&self, field: &Member) -> bool {
        self.properties
            .iter()
            .any(|property| property.flags & LATEINIT != 0 && property.field == Some(field.name))
    }

    /// The type of the property that a member is the getter or the field of. A `lateinit` field starts as `null`.
    pub fn type_of_property(&self, member: &Member) -> Option<Type<'a>> {
        let is_field = !member.descriptor.starts_with(b"(");
        let has_member = |property: &&Property| {
            property.getter == Some((member.name, member.descriptor))
                || (is_field && property.field == Some(member.name) && property.flags & LATEINIT == 0)
        };
        Some(self.properties.iter().find(has_member)?.declared)
    }

    pub fn property_of(&self, accessor: MemberRef) -> Option<&Property<'a>> {
        self.properties.iter().find(|property| property.has_accessor(accessor))
    }

    /// The properties that keep a value, or are abstract and so may. Computed and delegated ones do not.
    pub fn stored_properties(&self) -> impl Iterator<Item = &Property<'a>> {
        self.properties.iter().filter(|property| {
            (property.field.is_some() || property.flags & MODALITY == ABSTRACT)
                && property.flags & DELEGATED == 0
        })
    }
}

impl Property<'_> {
    pub fn has_accessor(&self, method: MemberRef) -> bool {
        [self.getter, self.setter].contains(&Some((method.name, method.descriptor)))
    }

    pub fn is_var(&self) -> bool {
        self.flags & VAR != 0
    }
}

impl Type<'_> {
    /// Whether the JVM's value of this descriptor cannot be `null`. An unboxed value class may wrap `null`.
    pub fn excludes_null_as(self, descriptor: &[u8]) -> bool {
        self.excludes_null && self.class.is_none_or(|class| class == descriptor)
    }
}

fn is_internal(flags: Option<u32>) -> bool {
    flags.is_some_and(|flags| flags & VISIBILITY == INTERNAL)
}

/// The bytes of `d1` that follow its table.
fn declarations(data: &[&[u8]]) -> Option<Vec<u8>> {
    let text: String = data.iter().map(|part| display(part)).collect();
    let mut bytes: Vec<u8> = text.strip_prefix('\0')?.chars().map(|letter| letter as u8).collect();
    let mut rest = &bytes[..];
    let table_length = prost::decode_length_delimiter(&mut rest).ok()?;
    let start = bytes.len() - rest.get(table_length..)?.len();
    Some(bytes.split_off(start))
}

/// The strings of `d2`.
struct Strings<'a>(Vec<&'a [u8]>);

impl<'a> Strings<'a> {
    fn get(&self, index: u32) -> Option<&'a [u8]> {
        self.0.get(index as usize).copied()
    }

    fn function(&self, function: &messages::Function) -> Option<Function<'a>> {
        let signature = function.signature.as_ref();
        let mut parameters = Vec::new();
        if function.receiver.is_some() {
            parameters.push(Parameter { name: b"", declared: self.declared(&function.receiver) });
        }
        for parameter in &function.parameters {
            parameters.push(Parameter {
                name: self.get(parameter.name)?,
                declared: self.declared(&parameter.declared),
            });
        }
        Some(Function {
            name: self.get(function.name)?,
            jvm_name: self.get(signature.and_then(|signature| signature.name).unwrap_or(function.name))?,
            descriptor: signature.and_then(|signature| self.get(signature.descriptor?)),
            parameters,
            result: self.declared(&function.result),
            is_internal: is_internal(function.flags),
        })
    }

    fn property(&self, property: &messages::Property) -> Option<Property<'a>> {
        let members = property.members.as_ref()?;
        let accessor =
            |method: &messages::Signature| self.get(method.name?).zip(self.get(method.descriptor?));
        Some(Property {
            name: self.get(property.name)?,
            field: members.field.as_ref().and_then(|field| self.get(field.name.unwrap_or(property.name))),
            getter: members.getter.as_ref().and_then(accessor),
            setter: members.setter.as_ref().and_then(accessor),
            flags: property.flags,
            declared: self.declared(&property.declared),
        })
    }

    fn declared(&self, declared: &Option<messages::Type>) -> Type<'a> {
        let Some(declared) = declared else { return Type::default() };
        let Some(class) = declared.class.and_then(|class| self.get(class)) else { return Type::default() };
        let is_built_in = !class.starts_with(b"L") || class.starts_with(b"Lkotlin/Function");
        let excludes_null = |argument: &messages::TypeArgument| {
            argument.projection != Some(IN) && self.declared(&argument.declared).excludes_null
        };
        Type {
            holds_no_null: is_built_in
                && !declared.arguments.is_empty()
                && declared.arguments.iter().all(excludes_null),
            class: if is_built_in { None } else { Some(class) },
            excludes_null: !declared.is_nullable && declared.flexibility.is_none(),
        }
    }
}
