//! What statements refer to: methods, fields, and the messages of virtual calls.

use ducat_classfile::Member;
use index_vec::define_index_type;

use super::types::TypeId;

define_index_type! { pub struct MethodId = u32; }
define_index_type! { pub struct FieldId = u32; }
define_index_type! { pub struct MessageId = u32; }

/// A method of a class file, by its position there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Declaration {
    pub class: TypeId,
    pub index: u16,
}

/// What a method of the analysis stands for. All but `Code` are models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MethodKind<'a> {
    Code(Declaration),
    /// Runs the static initialiser of a class, and those that go before it.
    Initialiser(TypeId),
    /// The one method of a lambda's type.
    Lambda(TypeId),
    /// What the signature of a modelled method says that it does.
    Summary {
        of: Declaration,
        receiver: ReceiverClass,
    },
    /// What modelled code may call on an analysed object that it was given as one of its own classes.
    Callbacks {
        object: TypeId,
        given_as: TypeId,
    },
    /// A method of `Object` on a container, which calls the same on what it holds.
    Contents(TypeId, ObjectMethod),
    /// The answer to a query about a subject, which may be [`Query::UNKNOWN`].
    Reflection(TypeId, Query),
    /// A method whose code cannot be seen. `receiver` is the type of its receiver, if it keeps that.
    Unseen {
        descriptor: &'a [u8],
        receiver: Option<TypeId>,
    },
    /// A call on each held object of a type.
    HeldCall(TypeId, MessageId),
    /// Writes its parameter to a field of each held object of a type, and returns what that field has.
    HeldField(TypeId, FieldId),
    /// Does with every held object what a caller may.
    Callers,
    /// Does with one object of a type what a caller may.
    Use(TypeId),
    Entry(TypeId, EntryKind),
}

/// The kind of class whose object a modelled method runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ReceiverClass {
    /// Also for a static method.
    Modelled,
    /// One that inherits the method, which may call what that class overrides.
    Analysed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EntryKind {
    Main,
    /// Whatever the class exposes is used. A test class exposes its tests.
    Api,
}

/// A field of an object, or a global. All but the first two belong to models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Field<'a> {
    /// By its declaring class and its name.
    Declared(TypeId, &'a [u8]),
    /// All the elements of an array.
    Element,
    /// All that an object holds in a slot.
    Slot(Slot),
    /// The part of a slot that was put in from outside. Only that goes from a view back to its container.
    Added(Slot),
    /// The objects that were looked up in a container.
    Sought,
    /// The classes whose objects a large library's mapper or query makes when it is used.
    Mapped,
    /// The value that a lambda captured at this position.
    Captured(u8),
    /// What modelled code was given under no type variable: as a field of a container, or all of it as a global.
    Kept,
    /// A global for the plain `Object`s that a modelled class and its subclasses were given.
    KeptBy(TypeId),
    /// A global for the objects that unseen code holds.
    Held,
}

/// Where an object keeps the values of a modelled class's type variable, such as the `T` of `Iterable`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot {
    pub class: TypeId,
    /// The position among the class's type variables.
    pub variable: u8,
}

/// What a virtual call asks of its receiver. With the receiver's type, it decides which method runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Message<'a> {
    Method {
        owner: TypeId,
        name: &'a [u8],
        descriptor: &'a [u8],
    },
    /// A constructor, a private method or a superclass's method. Its target is fixed, but its context is not.
    Exact {
        owner: TypeId,
        method: MethodId,
        descriptor: &'a [u8],
    },
    /// Modelled code gets the object as this class.
    Give(TypeId),
    /// A caller of the analysed code gets the object.
    Use,
    Query(Query),
}

impl<'a> Message<'a> {
    /// The type that its receivers are declared to have.
    pub fn owner(self) -> TypeId {
        match self {
            Self::Method { owner, .. } | Self::Exact { owner, .. } | Self::Give(owner) => owner,
            Self::Use | Self::Query(_) => TypeId::OBJECT,
        }
    }

    pub fn descriptor(self) -> &'a [u8] {
        match self {
            Self::Method { descriptor, .. } | Self::Exact { descriptor, .. } => descriptor,
            Self::Give(_) | Self::Use | Self::Query(_) => b"()V",
        }
    }
}

/// A reflective operation. Its *subject* is the name, class or member that it is asked of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// Asks any object for its class.
    GetClass,
    /// Asks a name for the class that has it.
    ForName,
    /// Asks a name for the member that has it, in this class if that is known.
    Named(Option<TypeId>, MemberKind),
    /// Asks a class for the member whose name is the argument.
    Lookup(MemberKind),
    /// Asks a class for its constructors.
    Constructor,
    /// Asks the class of an enum for its constants.
    Constants,
    /// Asks a class for its constants, or else for a test double such as a mock.
    Doubles,
    /// Asks a class for an object that a library has filled in, as a mapper of JSON or of rows does.
    Bean,
    /// Asks a class for what `ServiceLoader` finds.
    Providers,
    /// Asks a class, or a constructor with arguments, for a new object.
    NewInstance,
    /// Asks the result of an unknown `newInstance` for the objects that pass a cast to this type.
    Cast(TypeId),
    /// Asks a method to run, with a receiver and arguments.
    Invoke,
    /// Asks a field for its value in an object, and perhaps sets it.
    Access,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MemberKind {
    Method,
    Field,
}

impl Query {
    /// The subject of a query whose name or class is not known.
    pub const UNKNOWN: TypeId = TypeId::OBJECT;

    /// Whether its calls must be kept apart, so that the arguments of one do not come out of another.
    pub fn passes_objects_on(self) -> bool {
        matches!(self, Self::Lookup(_) | Self::NewInstance | Self::Invoke | Self::Access)
    }
}

impl MethodKind<'_> {
    /// Whether it creates, calls or accesses something whose name is not known.
    pub fn is_unresolved_reflection(self) -> bool {
        matches!(self, Self::Reflection(Query::UNKNOWN, Query::NewInstance | Query::Invoke | Query::Access))
    }
}

/// The methods that the JDK calls on any object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ObjectMethod {
    ToString,
    HashCode,
    Equals,
}

impl ObjectMethod {
    pub fn named(name: &[u8]) -> Option<Self> {
        [Self::ToString, Self::HashCode, Self::Equals].into_iter().find(|method| method.name() == name)
    }

    /// The one that a member declares or overrides.
    pub fn of(member: &Member) -> Option<Self> {
        Self::named(member.name).filter(|method| method.descriptor() == member.descriptor)
    }

    pub fn message(self) -> Message<'static> {
        Message::Method { owner: TypeId::OBJECT, name: self.name(), descriptor: self.descriptor() }
    }

    fn name(self) -> &'static [u8] {
        match self {
            Self::ToString => b"toString",
            Self::HashCode => b"hashCode",
            Self::Equals => b"equals",
        }
    }

    fn descriptor(self) -> &'static [u8] {
        match self {
            Self::ToString => b"()Ljava/lang/String;",
            Self::HashCode => b"()I",
            Self::Equals => b"(Ljava/lang/Object;)Z",
        }
    }
}
