//! The [sites](crate::relations) of a class as its source shows them, with the compiler's copies merged.

use std::collections::BTreeMap;

use ducat_classfile::MemberRef;

use crate::relations::{Access, sites};
use crate::requirements::copies::Copies;
use crate::requirements::{Analysed, Position};
use crate::{Class, Flow};

/// An instruction of one of the class's methods.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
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
    pub copies: Vec<Instance>,
}

/// In order of method and offset. A method that cannot be analysed has none.
pub fn of<'a>(class: &'a Class<'a>) -> Vec<Statement<'a>> {
    let analyse = |(_, member)| Flow::of(class, member).ok().map(Analysed::aside);
    let methods: Vec<_> = class.written_methods().filter_map(analyse).collect();
    let copies = Copies::of(&methods);
    let mut statements = BTreeMap::new();
    for (position, Analysed { index, flow, .. }) in methods.iter().enumerate() {
        for site in sites(flow).unwrap_or_default() {
            let first = copies.original(position, site.at);
            let statement = statements.entry(first).or_insert_with(|| {
                let method = &methods[first.method].flow.method;
                let at = Position { line: method.lines[first.label], offset: method.offset(first.label) };
                Statement {
                    method: method.index,
                    at,
                    access: site.access,
                    member: site.member,
                    copies: Vec::new(),
                }
            });
            statement.copies.push(Instance { method: *index, offset: flow.method.offset(site.at) });
        }
    }
    statements.into_values().collect()
}
