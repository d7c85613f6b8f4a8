//! Gives the definitions and uses of one method their tokens.

use std::collections::BTreeSet;

use ducat_coverage::{ClassReport, MethodReport};
use ducat_method::Flow;
use ducat_method::flow::VariableIndex;
use ducat_method::items::{Definition, Position};
use rustc_hash::FxHashMap;

use super::SourceText;
use super::mentions::Access;

pub(crate) struct Anchors<'s> {
    source: &'s SourceText,
    class: &'s ClassReport,
    method: &'s MethodReport,
    /// The method's name in its header.
    header: Option<usize>,
    /// The offsets of the accesses to each variable on each line. They come in the order of their tokens.
    offsets: FxHashMap<(&'s str, u16, Access), BTreeSet<u16>>,
    /// By a variable and the offset of a change to its object: the load whose token stands for that.
    changes: FxHashMap<(&'s str, u16), Position>,
}

impl<'s> Anchors<'s> {
    pub fn new(
        source: &'s SourceText,
        flow: &'s Flow,
        class: &'s ClassReport,
        method: &'s MethodReport,
    ) -> Self {
        let name = |variable: VariableIndex| flow.variables[variable].name.as_str();
        let offset = |at| flow.method.offset(flow.first_copy(at));
        let mut offsets = FxHashMap::<_, BTreeSet<_>>::default();
        let mut add_access = |variable, at, access| {
            if flow.is_own(at) {
                offsets
                    .entry((name(variable), flow.method.lines[at], access))
                    .or_default()
                    .insert(offset(at));
            }
        };
        let mut changes = FxHashMap::default();
        for definition in &flow.definitions {
            let (Some(variable), Some(at)) = (definition.variable, definition.at) else { continue };
            if let Some(load) = definition.through {
                // The source of a change, as in `items.add(x)`, only reads the variable.
                add_access(variable, load, Access::Read);
                let position = Position { line: flow.method.lines[load], offset: offset(load) };
                changes.insert((name(variable), offset(at)), position);
            } else {
                add_access(variable, at, Access::Write);
            }
        }
        for read in &flow.uses {
            add_access(read.variable, read.at, Access::Read);
        }
        // Class scope also has reads of other objects' fields, which are no variables of the flow.
        for pair in method.pairs().filter(|pair| class.site_of(pair.definition).is_some()) {
            let key = (class.definitions[pair.definition].variable.as_str(), pair.at.line, Access::Read);
            offsets.entry(key).or_default().insert(pair.at.offset);
        }
        let header = source.header(&method.name, method.line.into());
        Self { source, class, method, header, offsets, changes }
    }

    pub fn header_line(&self) -> Option<u16> {
        self.source.line_of(self.header?).try_into().ok()
    }

    /// The token of a definition. On entry, that is a parameter's declaration, and the method's name for anything else.
    pub fn definition(&self, Definition { variable, at, .. }: &Definition) -> Option<usize> {
        match (at, self.header) {
            (Some(at), _) if let Some(&load) = self.changes.get(&(variable.as_str(), at.offset)) => {
                self.read(variable, load)
            }
            (Some(at), _) => self.access(variable, *at, Access::Write),
            (None, _) if variable.contains('.') => self.header,
            (None, Some(header)) => self.source.parameter(variable, header).or(self.header),
            (None, None) => self.source.lambda_parameter(variable, self.method.line.into()),
        }
    }

    pub fn read(&self, variable: &str, at: Position) -> Option<usize> {
        let aligned = self.class.alignment().read(self.method.index, at);
        aligned
            .and_then(|place| self.source.token_in(place))
            .or_else(|| self.access(variable, at, Access::Read))
            // Flow scope also has uses of a call's result.
            .or_else(|| self.source.expression(Some(variable).filter(|call| call.ends_with("()"))?, at.line))
    }

    /// The token of the first write on a line.
    pub fn write_on(&self, variable: &str, line: u16) -> Option<usize> {
        self.source.access(variable, line.into(), Access::Write, 0)
    }

    fn access(&self, variable: &str, at: Position, access: Access) -> Option<usize> {
        let rank = self
            .offsets
            .get(&(variable, at.line, access))
            .map_or(0, |offsets| offsets.range(..at.offset).count());
        self.source.access(variable, at.line.into(), access, rank)
    }
}
