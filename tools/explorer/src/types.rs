//! The classes that the explorer has described, and what can be called on them.

use std::rc::Rc;

use ducat_classfile::innermost_name;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OperationId(pub u32);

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

#[derive(Debug, Default)]
pub struct Description {
    /// Why it cannot be loaded. All else is then empty.
    pub problem: Option<String>,
    /// As source code has it.
    pub canonical_name: String,
    /// From the package of the class that is explored.
    pub is_accessible: bool,
    pub is_public: bool,
    pub is_jdk: bool,
    pub is_enum: bool,
    /// Whether `new` cannot make one, or only on an outer object.
    pub lacks_plain_new: bool,
    pub is_generic: bool,
    /// Itself, its superclasses, and then their interfaces.
    pub lineage: Vec<TypeId>,
    /// If a lambda can be one: how many parameters that has, and what it returns.
    pub function: Option<(usize, TypeId)>,
    pub operations: Vec<OperationId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Constructor,
    Static,
    Instance,
    Constant,
}

/// A type with its type arguments, all erased.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub class: TypeId,
    pub arguments: Vec<TypeId>,
}

#[derive(Debug)]
pub struct Operation {
    /// The class that it is called on, which may inherit it.
    pub owner: TypeId,
    /// Among the owner's.
    pub position: usize,
    pub kind: Kind,
    pub name: String,
    pub descriptor: String,
    pub declarer: TypeId,
    pub result: TypeId,
    pub is_accessible: bool,
    pub is_public: bool,
    /// Whether `Object` has it too.
    pub is_of_object: bool,
    pub is_varargs: bool,
    /// What a caller has to declare: `Exception` or `Throwable`.
    pub throws: Option<String>,
    /// An instance method's receiver is the first.
    pub operands: Vec<Slot>,
}

pub struct Types {
    /// The subclasses of `Error` that calls have thrown.
    pub errors: FxHashSet<TypeId>,
    names: Vec<Rc<str>>,
    ids: FxHashMap<Rc<str>, TypeId>,
    descriptions: FxHashMap<TypeId, Rc<Description>>,
    operations: Vec<Rc<Operation>>,
}

const PRIMITIVES: [(Primitive, u8, &str, &str); 8] = [
    (Primitive::Boolean, b'Z', "boolean", "java.lang.Boolean"),
    (Primitive::Byte, b'B', "byte", "java.lang.Byte"),
    (Primitive::Char, b'C', "char", "java.lang.Character"),
    (Primitive::Short, b'S', "short", "java.lang.Short"),
    (Primitive::Int, b'I', "int", "java.lang.Integer"),
    (Primitive::Long, b'J', "long", "java.lang.Long"),
    (Primitive::Float, b'F', "float", "java.lang.Float"),
    (Primitive::Double, b'D', "double", "java.lang.Double"),
];

impl Primitive {
    pub fn descriptor(self) -> u8 {
        PRIMITIVES[self as usize].1
    }

    pub fn class(self) -> TypeId {
        TypeId(self as u32)
    }

    pub fn boxed(self) -> TypeId {
        TypeId(self as u32 + 8)
    }

    pub fn is_real(self) -> bool {
        self >= Self::Float
    }
}

impl TypeId {
    pub const VOID: Self = Self(16);
    pub const OBJECT: Self = Self(17);
    pub const STRING: Self = Self(18);
    pub const CLASS: Self = Self(19);

    pub fn primitive(self) -> Option<Primitive> {
        PRIMITIVES.get(self.0 as usize).map(|it| it.0)
    }

    /// The primitive that it is or boxes.
    pub fn unboxed(self) -> Option<Primitive> {
        (self.0 < 16).then(|| PRIMITIVES[self.0 as usize % 8].0)
    }
}

impl From<TypeId> for Slot {
    fn from(class: TypeId) -> Self {
        Self { class, arguments: Vec::new() }
    }
}

impl Operation {
    /// Without the receiver.
    pub fn parameters(&self) -> &[Slot] {
        &self.operands[usize::from(self.kind == Kind::Instance)..]
    }
}

impl Types {
    pub fn new() -> Self {
        let (names, ids, descriptions, operations) = Default::default();
        let mut types = Self { errors: FxHashSet::default(), names, ids, descriptions, operations };
        let primitives = PRIMITIVES.map(|it| it.2).into_iter().chain(PRIMITIVES.map(|it| it.3));
        let others = ["void", "java.lang.Object", "java.lang.String", "java.lang.Class"];
        primitives.chain(others).for_each(|name| _ = types.id(name));
        types
    }

    /// By a binary name, with `[]` for an array.
    pub fn id(&mut self, name: &str) -> TypeId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        // So that `element_of` always finds it.
        name.strip_suffix("[]").map(|element| self.id(element));
        self.names.push(name.into());
        *self.ids.entry(name.into()).or_insert(TypeId(self.names.len() as u32 - 1))
    }

    pub fn name(&self, id: TypeId) -> &str {
        &self.names[id.0 as usize]
    }

    pub fn simple_name(&self, id: TypeId) -> &str {
        innermost_name(self.name(id))
    }

    pub fn element_of(&self, array: TypeId) -> Option<TypeId> {
        self.ids.get(self.name(array).strip_suffix("[]")?).copied()
    }

    pub fn description(&self, id: TypeId) -> Option<&Rc<Description>> {
        self.descriptions.get(&id)
    }

    pub fn add_description(&mut self, id: TypeId, description: Description) -> Rc<Description> {
        self.descriptions.entry(id).or_insert(description.into()).clone()
    }

    pub fn add_operation(&mut self, operation: Operation) -> OperationId {
        self.operations.push(operation.into());
        OperationId(self.operations.len() as u32 - 1)
    }

    /// Whether a value of one type can be assigned to the other, as far as the first has been described.
    pub fn fits(&self, class: TypeId, wanted: TypeId) -> bool {
        match (class.primitive(), self.element_of(class).zip(self.element_of(wanted))) {
            _ if class == wanted => true,
            (Some(primitive), _) => self.fits(primitive.boxed(), wanted),
            (_, Some((element, other))) => element.primitive().is_none() && self.fits(element, other),
            _ => {
                wanted == TypeId::OBJECT
                    || self.description(class).is_some_and(|it| it.lineage.contains(&wanted))
            }
        }
    }

    /// As in `new Cart(int)` or `Cart.add(Item)`.
    pub fn signature(&self, id: OperationId) -> String {
        let operation = &self[id];
        let owner = self.simple_name(self[id].owner);
        let parameters =
            Vec::from_iter(operation.parameters().iter().map(|it| self.simple_name(it.class))).join(", ");
        match operation.kind {
            Kind::Constructor => format!("new {owner}({parameters})"),
            _ => format!("{owner}.{}({parameters})", operation.name),
        }
    }
}

impl std::ops::Index<OperationId> for Types {
    type Output = Rc<Operation>;

    fn index(&self, id: OperationId) -> &Rc<Operation> {
        &self.operations[id.0 as usize]
    }
}
