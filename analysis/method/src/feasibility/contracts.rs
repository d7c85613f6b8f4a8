//! What the specifications of the JDK and of Kotlin's library promise of a call.

use ducat_classfile::opcode::INVOKESTATIC;
use ducat_classfile::{MemberRef, descriptor};

use super::range::{Comparison, Range};
use super::shape::Shape;
use super::state::{Cause, Contradiction, Key, State, Value};
use super::texts::Relation;
use super::types::STRING;
use super::writes::Writes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Contract {
    /// Its result has nothing to do with its operands.
    Plain,
    NotNull,
    Throws,
    /// It throws if its first operand is `null`, and gives that back if it gives anything.
    RequireNotNull,
    IsNull(bool),
    Size,
    IsEmpty(bool),
    /// `charAt`.
    Element,
    /// An object with the length of the first operand.
    SameLength,
    /// An object whose length is the second operand.
    GivenLength,
    /// An object that cannot change, with this length.
    FixedLength(u8),
    /// An object that is no longer than the first operand.
    NoLonger,
    /// An array with all the elements of a collection.
    ToArray,
    Substring,
    /// The place of a character, or -1.
    IndexOfCharacter,
    /// The place of a string, which may be empty, or -1.
    IndexOfText,
    /// It is true only if the argument is no longer than the receiver. With an offset, it has no relation.
    HasPart(Option<Relation>),
    /// `contains`, whose argument may be any sequence of characters.
    Contains,
    /// It is true only if the argument is a string with the receiver's length.
    EqualsText,
    /// Kotlin's `==`, or `Objects.equals`.
    AreEqual,
    /// It leaves a collection with something in it.
    Add,
    /// It leaves a collection empty, as a constructor without elements does.
    Clear,
    Iterator,
    HasNext,
    Minimum,
    Maximum,
    NotNegative,
    /// The one of the [`CHARACTER_TESTS`] at this position.
    CharacterTest(u8),
    Box,
    Unbox,
}

/// Those that are meant for several threads are left out, since their size may change at any time.
const COLLECTIONS: [&str; 15] = [
    "ArrayDeque",
    "ArrayList",
    "Collection",
    "HashMap",
    "HashSet",
    "LinkedHashMap",
    "LinkedHashSet",
    "LinkedList",
    "List",
    "Map",
    "Set",
    "SortedMap",
    "SortedSet",
    "TreeMap",
    "TreeSet",
];

/// The answer of each depends only on its character.
const CHARACTER_TESTS: [&str; 14] = [
    "isAlphabetic",
    "isDigit",
    "isHighSurrogate",
    "isISOControl",
    "isJavaIdentifierPart",
    "isJavaIdentifierStart",
    "isLetter",
    "isLetterOrDigit",
    "isLowSurrogate",
    "isLowerCase",
    "isSpaceChar",
    "isSurrogate",
    "isUpperCase",
    "isWhitespace",
];

const BOXES: [&str; 8] = ["Boolean", "Byte", "Character", "Double", "Float", "Integer", "Long", "Short"];

impl Contract {
    /// The contract of a callee, and what it may write. A method of an interface may be the project's own.
    pub fn of(opcode: u8, callee: MemberRef) -> Option<(Self, Writes)> {
        let owner = std::str::from_utf8(callee.owner).ok()?;
        let name = std::str::from_utf8(callee.name).ok()?;
        let parameters = descriptor::parameters(callee.descriptor);
        let is_static = opcode == INVOKESTATIC;
        let contract = if let Some(class) = owner.strip_prefix("java/lang/") {
            return Self::of_language(class, name, &parameters, is_static);
        } else if let Some(class) = owner.strip_prefix("java/util/") {
            return Self::of_utilities(class, name, &parameters);
        } else {
            match (owner, name) {
                (_, "clone") if callee.owner.is_array() => Self::SameLength,
                ("kotlin/jvm/internal/Intrinsics", "areEqual")
                    if parameters == [b"Ljava/lang/Object;"; 2] =>
                {
                    return Some((Self::AreEqual, Writes::ALL));
                }
                ("kotlin/jvm/internal/Intrinsics", _)
                    if name.starts_with("check") && name.contains("NotNull") =>
                {
                    Self::RequireNotNull
                }
                ("kotlin/jvm/internal/Intrinsics", _) if name.starts_with("throw") => Self::Throws,
                ("kotlin/coroutines/jvm/internal/Boxing", _) => Self::Box,
                ("kotlin/collections/CollectionsKt", "emptyList")
                | ("kotlin/collections/SetsKt", "emptySet")
                | ("kotlin/collections/MapsKt", "emptyMap") => Self::FixedLength(0),
                ("kotlin/collections/CollectionsKt", "listOf") if parameters == [b"Ljava/lang/Object;"] => {
                    Self::FixedLength(1)
                }
                _ => return None,
            }
        };
        Some((contract, Writes::NONE))
    }

    fn of_language(class: &str, name: &str, parameters: &[&[u8]], is_static: bool) -> Option<(Self, Writes)> {
        // With any other argument, it may call the project's code.
        let is_plain = parameters.iter().all(|&of| matches!(of, [_] | [b'[', _] | b"Ljava/lang/String;"));
        let takes_text = parameters.first().is_some_and(|&first| first == b"Ljava/lang/String;");
        let is_box = BOXES.contains(&class);
        let contract = match (class, name) {
            ("String" | "StringBuilder", "length") => Self::Size,
            ("String" | "StringBuilder", "isEmpty") => Self::IsEmpty(true),
            ("String" | "StringBuilder", "charAt") => Self::Element,
            ("CharSequence", "length") => return Some((Self::Size, Writes::ALL_BUT_SIZES)),
            ("CharSequence", "isEmpty") => return Some((Self::IsEmpty(true), Writes::ALL_BUT_SIZES)),
            ("CharSequence", "charAt") => return Some((Self::Element, Writes::ALL_BUT_SIZES)),
            ("Iterable", "iterator") => return Some((Self::Iterator, Writes::ALL_BUT_SIZES)),
            ("String", "toCharArray" | "intern") => Self::SameLength,
            ("String", "trim" | "strip" | "stripLeading" | "stripTrailing") => Self::NoLonger,
            ("String", "substring") => Self::Substring,
            ("String", "indexOf" | "lastIndexOf") if takes_text => Self::IndexOfText,
            ("String", "indexOf" | "lastIndexOf") => Self::IndexOfCharacter,
            ("String", "startsWith") => {
                Self::HasPart((parameters.len() == 1).then_some(Relation::StartsWith))
            }
            ("String", "endsWith") => Self::HasPart(Some(Relation::EndsWith)),
            ("String", "contains") => return Some((Self::Contains, Writes::ALL)),
            ("String", "equals") => Self::EqualsText,
            ("String", "format" | "formatted" | "join" | "replace" | "toLowerCase" | "toUpperCase")
                if !is_plain =>
            {
                return Some((Self::NotNull, Writes::ALL));
            }
            ("String" | "StringBuilder", _) if is_plain => return Some((Self::NotNull, Writes::SIZES)),
            ("StringBuilder", _) => return Some((Self::NotNull, Writes::ALL)),
            ("Math", "min") if matches!(parameters[..], [b"I" | b"J", _]) => Self::Minimum,
            ("Math", "max") if matches!(parameters[..], [b"I" | b"J", _]) => Self::Maximum,
            ("Character", _) if let Some(test) = CHARACTER_TESTS.iter().position(|&test| test == name) => {
                Self::CharacterTest(test as u8)
            }
            (_, "valueOf") if is_box && matches!(parameters[..], [[_]]) => Self::Box,
            ("Integer", "intValue")
            | ("Long", "longValue")
            | ("Boolean", "booleanValue")
            | ("Character", "charValue") => Self::Unbox,
            (_, "toString" | "valueOf") if is_box && is_plain => Self::NotNull,
            ("Math" | "StrictMath", _) => Self::Plain,
            _ if is_box && is_plain && (!is_static || !name.starts_with("get")) => {
                return Some((Self::Plain, Writes::SIZES));
            }
            ("System", "arraycopy") => return Some((Self::Plain, Writes::SIZES)),
            ("Object" | "Enum" | "Record" | "Number", "<init>") => Self::Plain,
            ("Object", "getClass") => Self::NotNull,
            ("Enum", "ordinal") => Self::NotNegative,
            _ => return None,
        };
        Some((contract, Writes::NONE))
    }

    fn of_utilities(class: &str, name: &str, parameters: &[&[u8]]) -> Option<(Self, Writes)> {
        let are_objects = parameters.iter().all(|&of| of == b"Ljava/lang/Object;");
        let count = parameters.len() as u8;
        let contract = match (class, name) {
            ("Objects", "requireNonNull") => Self::RequireNotNull,
            ("Objects", "isNull" | "nonNull") => Self::IsNull(name == "isNull"),
            ("Objects", "equals") => return Some((Self::AreEqual, Writes::ALL)),
            ("Arrays", "copyOf") => Self::GivenLength,
            ("Arrays", "asList") => Self::SameLength,
            ("Arrays", "copyOfRange") => Self::NotNull,
            ("Collections", "emptyList" | "emptySet" | "emptyMap") | ("Optional", "empty") => {
                Self::FixedLength(0)
            }
            ("Collections", "singletonList" | "singleton" | "singletonMap") | ("Optional", "of") => {
                Self::FixedLength(1)
            }
            ("Collections", _) if name.starts_with("unmodifiable") => Self::NotNull,
            ("List", "of") if are_objects => Self::FixedLength(count),
            ("List" | "Set" | "Map", "of" | "copyOf") => return Some((Self::NotNull, Writes::ALL)),
            ("Optional", "isPresent" | "isEmpty") => Self::IsEmpty(name == "isEmpty"),
            ("Optional", "get" | "orElseThrow" | "ofNullable") => Self::NotNull,
            ("Iterator" | "ListIterator", "hasNext") => return Some((Self::HasNext, Writes::ALL_BUT_SIZES)),
            (
                "ArrayList" | "HashMap" | "HashSet" | "LinkedHashMap" | "LinkedHashSet" | "ArrayDeque",
                "<init>",
            ) if parameters.iter().all(|of| of.len() == 1) => Self::Clear,
            _ if COLLECTIONS.contains(&class) => {
                let contract = match name {
                    "add" | "addFirst" | "addLast" | "push" | "put" => return Some((Self::Add, Writes::ALL)),
                    "clear" => return Some((Self::Clear, Writes::ALL)),
                    "size" => Self::Size,
                    "isEmpty" => Self::IsEmpty(true),
                    "iterator" => Self::Iterator,
                    "toArray" => Self::ToArray,
                    _ => return None,
                };
                return Some((contract, Writes::ALL_BUT_SIZES));
            }
            _ => return None,
        };
        Some((contract, Writes::NONE))
    }

    /// Whether each of its two answers tells something of its operands.
    pub fn is_predicate(self) -> bool {
        matches!(
            self,
            Self::IsNull(_)
                | Self::IsEmpty(_)
                | Self::HasPart(_)
                | Self::Contains
                | Self::EqualsText
                | Self::AreEqual
                | Self::HasNext
        )
    }

    /// What it asks of its two operands, if those are strings.
    pub fn relation(self) -> Option<Relation> {
        match self {
            Self::HasPart(relation) => relation,
            Self::Contains => Some(Relation::Contains),
            Self::EqualsText | Self::AreEqual => Some(Relation::Equals),
            _ => None,
        }
    }

    /// Learns what it means that a predicate gave this answer.
    pub fn assume(
        self,
        state: &mut State,
        operands: &[Value],
        answer: bool,
        cause: Cause,
    ) -> Result<(), Contradiction> {
        let (&[first, ..], &[.., last]) = (operands, operands) else { return Ok(()) };
        let zero_if = |is_zero| if is_zero { Comparison::EQUAL } else { Comparison::EQUAL.not() };
        match self {
            Self::IsNull(when) => state.assume(first, zero_if(answer == when), Value::ZERO, cause),
            Self::IsEmpty(when) => {
                let size = state.size_of(first);
                state.assume(size, zero_if(answer == when), Value::ZERO, cause)
            }
            Self::HasNext => match state.property(Key::Size, first) {
                Some(left) => state.assume(left, zero_if(!answer), Value::ZERO, cause),
                None => Ok(()),
            },
            Self::HasPart(_) if answer && operands.len() > 1 => {
                state.narrow(operands[1], Range::NOT_NULL, cause)?;
                let [whole, part] = [first, operands[1]].map(|text| state.length_of(text));
                state.assume_difference(part, whole, 0, cause)
            }
            Self::EqualsText if answer => {
                state.constrain(last, Shape { class: Some(*STRING), ..Shape::OBJECT }, cause)?;
                let [one, other] = [first, last].map(|text| state.length_of(text));
                state.assume(one, Comparison::EQUAL, other, cause)
            }
            Self::EqualsText => state.assume(first, Comparison::EQUAL.not(), last, cause),
            // An `equals` of the project's may say anything, but none is asked of `null`.
            Self::AreEqual if state.range(first) == Range::ZERO => {
                state.assume(last, zero_if(answer), Value::ZERO, cause)
            }
            Self::AreEqual if answer && !state.range(last).has(0) => {
                state.narrow(first, Range::NOT_NULL, cause)
            }
            _ => Ok(()),
        }
    }

    /// The result of a call that returns. `declared` is what its type allows.
    pub fn result(
        self,
        state: &mut State,
        operands: &[Value],
        declared: Shape,
        cause: Cause,
    ) -> Result<Value, Contradiction> {
        let first = operands.first().copied().unwrap_or(Value::ZERO);
        let second = operands.get(1).copied().unwrap_or(Value::ZERO);
        let with_length = |state: &mut State, length| {
            let object = state.fresh(declared.not_null(), cause);
            state.set_property(Key::Length, object, length);
            object
        };
        Ok(match self {
            Self::Throws => return Err(Contradiction(cause)),
            Self::NotNull if declared.range == Range::REFERENCE => state.fresh(declared.not_null(), cause),
            Self::RequireNotNull => {
                state.narrow(first, Range::NOT_NULL, cause)?;
                first.untraced()
            }
            Self::Size => state.size_of(first),
            Self::Element => {
                let size = state.size_of(first);
                state.assume_index(second, size, cause)?;
                state.property_of_both(Key::Letter, [first, second]).unwrap_or_else(|| {
                    let letter = state.fresh(declared, Cause::Unknown);
                    if state.class(first) == Some(*STRING) {
                        state.set_property_of_both(Key::Letter, [first, second], letter);
                    }
                    letter
                })
            }
            Self::SameLength => {
                state.narrow(first, Range::NOT_NULL, cause)?;
                let length = state.length_of(first);
                with_length(state, length)
            }
            Self::GivenLength => {
                state.narrow(second, Range::LENGTH, cause)?;
                with_length(state, second)
            }
            Self::FixedLength(length) => state
                .fresh(Shape { length: Some(Range::exactly(length.into())), ..declared.not_null() }, cause),
            Self::NoLonger | Self::ToArray => {
                let length = state.fresh(Shape::of(Range::LENGTH), cause);
                let size = state.size_of(first);
                let [shorter, longer] = if self == Self::NoLonger { [length, size] } else { [size, length] };
                state.assume_difference(shorter, longer, 0, cause)?;
                with_length(state, length)
            }
            Self::Substring => {
                let whole = state.length_of(first);
                let end = operands.get(2).copied().unwrap_or(whole);
                state.narrow(second, Range::LENGTH, cause)?;
                state.assume_difference(second, end, 0, cause)?;
                state.assume_difference(end, whole, 0, cause)?;
                let length = state.difference(end, second, Range::INT, cause)?;
                with_length(state, length)
            }
            Self::IndexOfCharacter | Self::IndexOfText => {
                let length = state.length_of(first);
                let index = state.fresh(Shape::of(Range::from_to(-1, i32::MAX.into())), cause);
                state.assume_difference(
                    index,
                    length,
                    if self == Self::IndexOfText { 0 } else { -1 },
                    cause,
                )?;
                index
            }
            Self::Add | Self::Clear => {
                let size = if self == Self::Add { Range::from_to(1, i32::MAX.into()) } else { Range::ZERO };
                state.ask(Key::Size, first, Shape::of(size), cause);
                state.fresh(declared, Cause::Unknown)
            }
            Self::Iterator => {
                let iterator = state.fresh(declared, Cause::Unknown);
                if let Some(size) = state.property(Key::Length, first).or(state.property(Key::Size, first)) {
                    state.set_property(Key::Size, iterator, size);
                }
                iterator
            }
            Self::Minimum | Self::Maximum => {
                let last = operands.last().copied().unwrap_or(first);
                extreme(state, self == Self::Maximum, [first, last], cause)?
            }
            Self::NotNegative => state.fresh(Shape::of(Range::LENGTH), cause),
            Self::CharacterTest(test) => state.ask(Key::CharacterTest(test), first, declared, Cause::Unknown),
            Self::Box => {
                let object = state.fresh(declared.not_null(), cause);
                state.set_property(Key::Unboxed, object, first);
                object
            }
            Self::Unbox => state.ask(Key::Unboxed, first, declared, Cause::Unknown),
            _ => state.fresh(declared, Cause::Unknown),
        })
    }
}

fn extreme(
    state: &mut State,
    is_maximum: bool,
    both: [Value; 2],
    cause: Cause,
) -> Result<Value, Contradiction> {
    let [one, other] = both.map(|value| state.range(value));
    let pick = if is_maximum { i64::max } else { i64::min };
    let result =
        state.fresh(Shape::of(Range::from_to(pick(one.low, other.low), pick(one.high, other.high))), cause);
    for operand in both {
        let [less, more] = if is_maximum { [operand, result] } else { [result, operand] };
        state.assume_difference(less, more, 0, cause)?;
    }
    Ok(result)
}

impl State {
    pub(super) fn length_of(&mut self, object: Value) -> Value {
        self.ask(Key::Length, object, Shape::of(Range::LENGTH), Cause::Unknown)
    }

    /// The key under which the size of an object is kept, which for a string never changes.
    pub(super) fn size_key(&self, object: Value) -> Key {
        let is_fixed = self.class(object) == Some(*STRING) || self.property(Key::Length, object).is_some();
        if is_fixed { Key::Length } else { Key::Size }
    }

    fn size_of(&mut self, object: Value) -> Value {
        self.ask(self.size_key(object), object, Shape::of(Range::LENGTH), Cause::Unknown)
    }

    pub(super) fn assume_index(
        &mut self,
        index: Value,
        length: Value,
        cause: Cause,
    ) -> Result<(), Contradiction> {
        self.narrow(index, Range::LENGTH, cause)?;
        self.assume_difference(index, length, -1, cause)
    }
}
