//! The [dependencies](crate::relations) of a class as its source shows them, with the compiler's copies merged.

use std::collections::BTreeMap;

use ducat_classfile::MemberRef;

use crate::items::copies::Copies;
use crate::items::{AnalysedMethod, Position};
use crate::relations::{Access, dependencies};
use crate::{Class, Flow};

/// An instruction of a class, as stored data names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstructionId {
    /// The method's position in the class file.
    pub method: usize,
    pub offset: u16,
}

#[derive(Debug)]
pub struct Statement<'a> {
    /// The position in the class file of the method that it counts for.
    pub method: usize,
    pub at: Position,
    pub access: Access,
    pub member: MemberRef<'a>,
    /// A `finally` block has several, and a field initialiser has one in each constructor.
    pub copies: Vec<InstructionId>,
}

/// The statements of a class, in order of method and offset. A method that cannot be analysed has none.
pub fn of<'a>(class: &'a Class<'a>) -> Vec<Statement<'a>> {
    let analyse = |(_, member)| Flow::of(class, member).ok().map(AnalysedMethod::without_items);
    let methods: Vec<_> = class.written_methods().filter_map(analyse).collect();
    let copies = Copies::of(&methods);
    let mut statements = BTreeMap::new();
    for (position, AnalysedMethod { index, flow, .. }) in methods.iter().enumerate() {
        for dependency in dependencies(flow).unwrap_or_default() {
            let first = copies.original(position, dependency.at);
            let statement = statements.entry(first).or_insert_with(|| {
                let method = &methods[first.method].flow.method;
                let at = Position { line: method.lines[first.label], offset: method.offset(first.label) };
                Statement {
                    method: method.index,
                    at,
                    access: dependency.access,
                    member: dependency.member,
                    copies: Vec::new(),
                }
            });
            statement
                .copies
                .push(InstructionId { method: *index, offset: flow.method.offset(dependency.at) });
        }
    }
    statements.into_values().collect()
}
