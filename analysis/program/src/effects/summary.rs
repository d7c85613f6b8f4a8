//! What a method does to the objects that it is given.

use super::sets::{Fields, Parameters};

/// How a value may be related to the parameters of the method that has it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Aliasing {
    /// The value may be one of these.
    pub is: Parameters,
    /// It may be reachable from these, by a path that starts with one of the fields `via`.
    pub inside: Parameters,
    pub via: Fields,
    /// It may be a new object, such as an iterator, that keeps these in its fields `held_in`.
    pub holds: Parameters,
    pub held_in: Fields,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub reads: Parameters,
    /// The method may write the fields or elements of these.
    pub writes: Parameters,
    /// It may write what is reachable from these, by a path that starts with one of the fields `via`.
    pub writes_inside: Parameters,
    pub via: Fields,
    /// What it returns or, for a constructor, the new object.
    pub result: Aliasing,
}

impl Aliasing {
    /// The value has nothing to do with any parameter.
    pub const NONE: Self = Self {
        is: Parameters::NONE,
        inside: Parameters::NONE,
        via: Fields::NONE,
        holds: Parameters::NONE,
        held_in: Fields::NONE,
    };

    pub fn parameter(position: usize) -> Self {
        Self { is: Parameters::at(position), ..Self::NONE }
    }

    /// Anything that is reachable from a parameter.
    pub fn inside_parameter(position: usize) -> Self {
        Self::parameter(position).load(Fields::ALL)
    }

    pub fn holder_of(holds: Parameters, held_in: Fields) -> Self {
        if holds.is_empty() { Self::NONE } else { Self { holds, held_in, ..Self::NONE } }
    }

    /// The parameters that the value is related to in any way.
    pub fn parameters(self) -> Parameters {
        self.is | self.inside | self.holds
    }

    pub fn is_none(self) -> bool {
        self.parameters().is_empty()
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            is: self.is | other.is,
            inside: self.inside | other.inside,
            via: self.via | other.via,
            holds: self.holds | other.holds,
            held_in: self.held_in | other.held_in,
        }
    }

    /// The aliasing of what is loaded from one of these fields of the value.
    pub fn load(self, fields: Fields) -> Self {
        let mut loaded = Self::NONE;
        if !self.is.is_empty() {
            loaded.inside |= self.is;
            loaded.via |= fields;
        }
        if !self.inside.is_empty() {
            loaded.inside |= self.inside;
            loaded.via |= self.via;
        }
        if !self.holds.is_empty() && self.held_in.overlaps(fields) {
            loaded.inside |= self.holds;
            loaded.via = Fields::ALL;
        }
        loaded
    }
}

impl Summary {
    /// The method reads all that it is given, and changes nothing.
    pub const READS: Self = Self {
        reads: Parameters::ALL,
        writes: Parameters::NONE,
        writes_inside: Parameters::NONE,
        via: Fields::NONE,
        result: Aliasing::NONE,
    };

    /// The parameters that the method may write, or write inside.
    pub fn changes(self) -> Parameters {
        self.writes | self.writes_inside
    }

    pub fn writing(self, parameters: Parameters) -> Self {
        Self { writes: self.writes | parameters, ..self }
    }

    /// Adds writes to some parameters and to all that is reachable from them.
    pub fn writing_all_of(self, parameters: Parameters) -> Self {
        Self { writes_inside: self.writes_inside | parameters, via: Fields::ALL, ..self.writing(parameters) }
    }

    pub fn returning(self, result: Aliasing) -> Self {
        Self { result, ..self }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            writes_inside: self.writes_inside | other.writes_inside,
            via: self.via | other.via,
            result: self.result.join(other.result),
        }
    }

    /// Adds a read of a field or an element of an object.
    pub fn add_read(&mut self, object: Aliasing) {
        self.reads |= object.parameters();
    }

    /// Adds a write to a field or an element of an object.
    pub fn add_write(&mut self, object: Aliasing) {
        self.writes |= object.is;
        self.writes_inside |= object.inside;
        self.via |= object.via;
    }

    /// Adds what a callee does to its arguments, and returns the aliasing of its result.
    pub fn add_call(&mut self, callee: Self, arguments: &[Aliasing]) -> Aliasing {
        let mut result = Aliasing::NONE;
        for (position, &argument) in arguments.iter().enumerate() {
            if argument.is_none() {
                continue;
            }
            let is_among = |parameters: Parameters| parameters.overlaps(Parameters::at(position));
            if is_among(callee.reads) {
                self.add_read(argument);
            }
            if is_among(callee.writes) {
                self.add_write(argument);
            }
            if is_among(callee.writes_inside) {
                self.add_write(argument.load(callee.via));
            }
            if is_among(callee.result.is) {
                result = result.join(argument);
            }
            if is_among(callee.result.inside) {
                result = result.join(argument.load(callee.result.via));
            }
            if is_among(callee.result.holds) {
                result = result.join(Aliasing::holder_of(argument.parameters(), callee.result.held_in));
            }
        }
        result
    }
}
