//! The classes that the JVM has described, and what can be called on them.

use std::rc::Rc;

use ducat_classfile::innermost_name;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};

define_index_type! {
    /// A class, an array type or a primitive type. The first ids are fixed: the primitives, their boxes, and then
    /// the constants of this type.
    pub struct TypeId = u32;
}

define_index_type! {
    pub struct OperationId = u32;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

/// What reflection tells of a class.
#[derive(Debug, Default)]
pub struct Description {
    /// Why the class cannot be loaded. All else is then empty.
    pub problem: Option<String>,
    /// The name that source code uses, as in `java.util.Map.Entry`.
    pub canonical_name: String,
    /// Whether a test in the package of the explored class can name it.
    pub is_accessible: bool,
    pub is_public: bool,
    pub is_jdk: bool,
    pub is_enum: bool,
    pub is_interface: bool,
    pub is_deprecated: bool,
    /// Whether `new` cannot make one, or only on an outer object.
    pub lacks_plain_new: bool,
    pub is_generic: bool,
    pub is_final: bool,
    pub is_kotlin: bool,
    /// The class itself, its superclasses, and then their interfaces.
    pub ancestors: Vec<TypeId>,
    /// Present if a lambda can have this type.
    pub function: Option<Function>,
    pub operations: Vec<OperationId>,
}

/// The one abstract method of a functional interface.
#[derive(Debug, Clone, Copy)]
pub struct Function {
    pub parameter_count: usize,
    pub result: TypeId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OperationKind {
    Constructor,
    Static,
    Instance,
    /// The read of a static final field.
    Constant,
    /// The write of a field that a framework would fill. It takes the object and the value, and gives the object.
    Injection,
}

/// The type of a parameter with its type arguments, each erased. `List<Set<T>>` is `List` with the argument `Set`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OperandType {
    pub class: TypeId,
    pub arguments: Vec<TypeId>,
}

/// A constructor, a method, a constant or an injected field.
#[derive(Debug)]
pub struct Operation {
    /// The class that it is called on, which may inherit it.
    pub owner: TypeId,
    /// Its position among the owner's operations, by which the JVM finds it again.
    pub position: usize,
    pub kind: OperationKind,
    pub name: String,
    pub descriptor: String,
    pub declarer: TypeId,
    pub result: TypeId,
    /// The result with the owner's type arguments filled in.
    pub declared_result: OperandType,
    pub is_accessible: bool,
    pub is_public: bool,
    /// Whether `Object` has a method of this signature.
    pub is_of_object: bool,
    pub is_varargs: bool,
    pub is_deprecated: bool,
    /// Whether it is a suspending function of Kotlin's. Its operands and its result are then those of the source.
    pub suspends: bool,
    /// Whether the method itself has a checked exception.
    pub declares_exception: bool,
    /// What a caller has to declare: `Exception` or `Throwable`.
    pub throws: Option<String>,
    /// The receiver, if there is one, and then the parameters.
    pub operands: Vec<OperandType>,
}

pub struct Types {
    /// The subclasses of `Error` that calls have thrown.
    pub errors: FxHashSet<TypeId>,
    names: IndexVec<TypeId, Rc<str>>,
    ids: FxHashMap<Rc<str>, TypeId>,
    descriptions: FxHashMap<TypeId, Rc<Description>>,
    operations: IndexVec<OperationId, Rc<Operation>>,
}

/// The types with fixed ids, in their order.
const FIXED_NAMES: [&str; 20] = [
    "boolean",
    "byte",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "java.lang.Boolean",
    "java.lang.Byte",
    "java.lang.Character",
    "java.lang.Short",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Float",
    "java.lang.Double",
    "void",
    "java.lang.Object",
    "java.lang.String",
    "java.lang.Class",
];

impl Primitive {
    const ALL: [Self; 8] = [
        Self::Boolean,
        Self::Byte,
        Self::Char,
        Self::Short,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
    ];

    pub fn descriptor(self) -> u8 {
        b"ZBCSIJFD"[self as usize]
    }

    pub fn class(self) -> TypeId {
        TypeId::new(self as usize)
    }

    pub fn boxed(self) -> TypeId {
        self.class() + Self::ALL.len()
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

impl TypeId {
    pub const VOID: Self = Self::from_raw_unchecked(16);
    pub const OBJECT: Self = Self::from_raw_unchecked(17);
    pub const STRING: Self = Self::from_raw_unchecked(18);
    pub const CLASS: Self = Self::from_raw_unchecked(19);

    pub fn primitive(self) -> Option<Primitive> {
        Primitive::ALL.get(self.index()).copied()
    }

    pub fn is_primitive(self) -> bool {
        self.primitive().is_some()
    }

    /// The primitive type that this type is or boxes.
    pub fn unboxed(self) -> Option<Primitive> {
        (self < Self::VOID).then(|| Primitive::ALL[self.index() % Primitive::ALL.len()])
    }

    /// The box of a primitive type, and any other type as it is.
    pub fn boxed(self) -> Self {
        self.primitive().map_or(self, Primitive::boxed)
    }
}

impl From<TypeId> for OperandType {
    fn from(class: TypeId) -> Self {
        Self { class, arguments: Vec::new() }
    }
}

impl Operation {
    /// The position of the first parameter among the operands.
    pub fn first_parameter(&self) -> usize {
        usize::from(matches!(self.kind, OperationKind::Instance | OperationKind::Injection))
    }

    /// Kotlin puts a hyphen into the name of a function that has a value class, to keep Java from calling it.
    pub fn is_mangled(&self) -> bool {
        self.name.contains('-')
    }

    pub fn name_in_source(&self) -> &str {
        self.name.split('-').next().unwrap_or_default()
    }

    /// Whether a test calls it through a [wrapper](crate::helpers::wrapper).
    pub fn needs_wrapper(&self) -> bool {
        self.suspends || self.is_mangled()
    }

    /// The operands without the receiver.
    pub fn parameters(&self) -> &[OperandType] {
        &self.operands[self.first_parameter()..]
    }
}

impl Types {
    pub fn new() -> Self {
        let mut types = Self {
            errors: FxHashSet::default(),
            names: IndexVec::new(),
            ids: FxHashMap::default(),
            descriptions: FxHashMap::default(),
            operations: IndexVec::new(),
        };
        for name in FIXED_NAMES {
            types.id(name);
        }
        types
    }

    /// Takes a binary name, with `[]` for an array.
    pub fn id(&mut self, name: &str) -> TypeId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        // So that `element_of` always finds it.
        if let Some(element) = name.strip_suffix("[]") {
            self.id(element);
        }
        let id = self.names.push(name.into());
        self.ids.insert(self.names[id].clone(), id);
        id
    }

    /// Whether a class has been described, and is on the class path.
    pub fn has(&self, name: &str) -> bool {
        self.ids.get(name).and_then(|&id| self.description(id)).is_some_and(|class| class.problem.is_none())
    }

    pub fn array_of(&mut self, element: TypeId) -> TypeId {
        self.id(&format!("{}[]", self.name(element)))
    }

    pub fn name(&self, id: TypeId) -> &str {
        &self.names[id]
    }

    pub fn simple_name(&self, id: TypeId) -> &str {
        innermost_name(self.name(id))
    }

    /// `None` for a type that is no array.
    pub fn element_of(&self, array: TypeId) -> Option<TypeId> {
        self.ids.get(self.name(array).strip_suffix("[]")?).copied()
    }

    /// `None` for a class that has not been described yet.
    pub fn description(&self, id: TypeId) -> Option<&Rc<Description>> {
        self.descriptions.get(&id)
    }

    pub fn add_description(&mut self, id: TypeId, description: Description) -> Rc<Description> {
        self.descriptions.entry(id).or_insert(description.into()).clone()
    }

    pub fn add_operation(&mut self, operation: Operation) -> OperationId {
        self.operations.push(operation.into())
    }

    /// Whether a value of one type can be assigned to the other, as far as the first has been described.
    pub fn fits(&self, class: TypeId, wanted: TypeId) -> bool {
        if class == wanted {
            return true;
        }
        if class.is_primitive() {
            return self.fits(class.boxed(), wanted);
        }
        if let (Some(element), Some(wanted)) = (self.element_of(class), self.element_of(wanted)) {
            return !element.is_primitive() && self.fits(element, wanted);
        }
        wanted == TypeId::OBJECT
            || self.description(class).is_some_and(|class| class.ancestors.contains(&wanted))
    }

    /// As in `new Cart(int)` or `Cart.add(Item)`.
    pub fn signature(&self, id: OperationId) -> String {
        let operation = &self[id];
        let owner = self.simple_name(operation.owner);
        let parameters = operation.parameters().iter().map(|parameter| self.simple_name(parameter.class));
        let parameters = Vec::from_iter(parameters).join(", ");
        match operation.kind {
            OperationKind::Constructor => format!("new {owner}({parameters})"),
            _ => format!("{owner}.{}({parameters})", operation.name_in_source()),
        }
    }
}

impl std::ops::Index<OperationId> for Types {
    type Output = Rc<Operation>;

    fn index(&self, id: OperationId) -> &Rc<Operation> {
        &self.operations[id]
    }
}
