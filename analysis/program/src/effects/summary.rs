//! What a method does to the objects that it is given.

use ducat_classfile::Label;

/// A set of a method's parameters, its receiver first. Those from the 16th on share a bit.
pub(crate) type Parameters = u16;

/// A set of fields, by hashes of their names.
pub(crate) type Fields = u32;

pub(crate) const ALL_FIELDS: Fields = Fields::MAX;

pub(crate) fn parameter(position: usize) -> Parameters {
    1 << position.min(15)
}

pub(crate) fn field(name: &[u8]) -> Fields {
    1 << (name.iter().fold(0u32, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into())) % 31)
}

/// How a value may be linked to the parameters of the method that has it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Link {
    pub is: Parameters,
    /// It is reachable from these, through these of their fields.
    pub inside: Parameters,
    pub via: Fields,
    /// It is a new object, such as an iterator, that keeps these in these of its fields.
    pub holds: Parameters,
    pub held_in: Fields,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub reads: Parameters,
    /// Their own fields or elements may be written.
    pub writes: Parameters,
    /// What is reachable from them, through these of their fields, may be written.
    pub writes_inside: Parameters,
    pub via: Fields,
    /// For a constructor, the new object.
    pub result: Link,
}

/// Why a method may change a parameter.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Cause {
    Instruction(Label),
    /// It may run this node's method.
    Target(usize),
}

impl Link {
    pub fn parameter(position: usize) -> Self {
        Self { is: parameter(position), ..Self::default() }
    }

    pub fn holder_of(holds: Parameters, held_in: Fields) -> Self {
        if holds == 0 { Self::default() } else { Self { holds, held_in, ..Self::default() } }
    }

    pub fn parameters(self) -> Parameters {
        self.is | self.inside | self.holds
    }

    pub fn is_none(self) -> bool {
        self.parameters() == 0
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            is: self.is | other.is,
            inside: self.inside | other.inside,
            via: self.via | other.via,
            holds: self.holds | other.holds,
            held_in: self.held_in | other.held_in,
        }
    }

    /// That of what these fields of the value lead to.
    pub fn through(self, fields: Fields) -> Self {
        let held = if self.held_in & fields == 0 { 0 } else { self.holds };
        let via = [(self.is, fields), (self.inside, self.via), (held, ALL_FIELDS)];
        let via = via.iter().filter(|(parameters, _)| *parameters != 0).fold(0, |all, (_, via)| all | via);
        Self { inside: self.is | self.inside | held, via, ..Self::default() }
    }
}

impl Summary {
    /// It reads all that it is given, and changes nothing.
    pub const READS: Self = Self {
        reads: Parameters::MAX,
        writes: 0,
        writes_inside: 0,
        via: 0,
        result: Link { is: 0, inside: 0, via: 0, holds: 0, held_in: 0 },
    };

    pub fn changes(self) -> Parameters {
        self.writes | self.writes_inside
    }

    pub fn writing(self, writes: Parameters) -> Self {
        Self { writes: self.writes | writes, ..self }
    }

    pub fn writing_all_of(self, parameters: Parameters) -> Self {
        Self { writes_inside: self.writes_inside | parameters, via: ALL_FIELDS, ..self.writing(parameters) }
    }

    pub fn giving(self, result: Link) -> Self {
        Self { result, ..self }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            writes_inside: self.writes_inside | other.writes_inside,
            via: self.via | other.via,
            result: self.result.or(other.result),
        }
    }

    /// Notes a write to a field or an element of an object.
    pub fn write_to(&mut self, object: Link) {
        self.writes |= object.is;
        self.writes_inside |= object.inside;
        self.via |= object.via;
    }

    /// Notes a call, and gives its result.
    pub fn call(&mut self, callee: Self, arguments: &[Link]) -> Link {
        let mut result = Link::default();
        for (position, &argument) in arguments.iter().enumerate().filter(|(_, it)| !it.is_none()) {
            let among = |parameters: Parameters| {
                if parameters & parameter(position) == 0 { Link::default() } else { argument }
            };
            self.reads |= among(callee.reads).parameters();
            self.write_to(among(callee.writes));
            self.write_to(among(callee.writes_inside).through(callee.via));
            let Link { is, inside, via, holds, held_in } = callee.result;
            result = result
                .or(among(is))
                .or(among(inside).through(via))
                .or(Link::holder_of(among(holds).parameters(), held_in));
        }
        result
    }
}
