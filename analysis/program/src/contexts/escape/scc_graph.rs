//! The escape graph of one SCC, with the statements and the callees that it was built from.

use std::ops::Range;

use ducat_classfile::Code;
use ducat_classfile::opcode::ATHROW;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashSet;

use super::graph::{EscapeGraph, NodeId, NodeRole, PointerId};
use super::order::{Order, Position};
use super::prefixes::Prefixes;
use super::summary::{Summary, SummaryNodeId};
use crate::contexts::call_graph::{Procedure, ProcedureId};
use crate::contexts::chain_sets::Prefix;
use crate::contexts::component::code_of;
use crate::contexts::inputs::Inputs;
use crate::points_to::{Field, MethodKind, StatementId, Var};

define_index_type! {
    pub struct MemberId = u32;
}

define_index_type! {
    pub struct AppliedSummaryId = u32;
}

pub struct SccGraph<'g, 'a> {
    pub inputs: &'g Inputs<'g, 'a>,
    pub graph: EscapeGraph<'g, 'a>,
    /// In order of procedure.
    pub members: IndexVec<MemberId, Member<'g, 'a>>,
    pub callees: IndexVec<AppliedSummaryId, AppliedSummary<'g>>,
    /// Present if the SCC is one method that does not call itself. Only then is the order of its statements known.
    pub code: Option<Code<'a>>,
}

/// A procedure of the SCC.
pub struct Member<'g, 'a> {
    pub id: ProcedureId,
    pub procedure: &'g Procedure<'a>,
    pub pointers: IndexVec<Var, PointerId>,
    /// The node of each parameter. `None` for one that is not followed.
    pub parameters: Vec<Option<NodeId>>,
    pub prefixes: Prefixes,
    pub positions: Positions,
}

/// How the statements of a member get their [`Position`]s.
#[derive(Clone, Copy)]
pub enum Positions {
    /// They have the labels of their instructions.
    Labels,
    /// Its statements, and then its field accesses, are numbered from this position on.
    From(Position),
}

/// The summary of a callee, applied at one call statement.
pub struct AppliedSummary<'g> {
    pub summary: &'g Summary,
    pub at: Position,
    pub prefix: Prefix,
    /// For each node of the summary, the pointer that holds what it stands for at this call.
    pub pointers: IndexVec<SummaryNodeId, PointerId>,
}

impl Member<'_, '_> {
    pub fn position_of(&self, statement: StatementId) -> Position {
        match self.positions {
            Positions::Labels => Position::of_label(self.procedure.label(statement)),
            Positions::From(first) => first + statement.index(),
        }
    }

    /// `number` counts the field accesses of the member's body.
    pub fn position_of_access(&self, number: usize) -> Position {
        let body = &self.procedure.body;
        match self.positions {
            Positions::Labels => Position::of_label(body.accesses[number].at),
            Positions::From(first) => first + body.statements.len() + number,
        }
    }

    /// The positions that the member takes up. Empty if it has labels.
    fn numbered_positions(&self) -> Range<usize> {
        let Positions::From(first) = self.positions else { return 0..0 };
        let body = &self.procedure.body;
        first.index()..first.index() + body.statements.len() + body.accesses.len()
    }
}

impl<'g, 'a> SccGraph<'g, 'a> {
    /// `None` for a procedure of another SCC.
    pub fn member(&self, procedure: ProcedureId) -> Option<&Member<'g, 'a>> {
        let found = self.members.binary_search_by_key(&procedure, |member| member.id);
        found.ok().map(|id| &self.members[id])
    }

    /// The nodes that a member can return.
    pub fn results_of(&self, member: &Member) -> &[NodeId] {
        self.graph.points_to(member.pointers[Var::RESULT])
    }

    /// How many positions the members take up, if they have no labels.
    pub(super) fn position_count(&self) -> usize {
        self.members.last().map_or(0, |member| member.numbered_positions().end)
    }

    fn is_recursive(&self) -> bool {
        self.members.first().is_some_and(|member| member.procedure.scc.is_recursive)
    }

    pub fn order(&self) -> Order {
        if let Some(code) = &self.code {
            let throwing = self.callees.iter().filter(|callee| callee.summary.throws);
            let throwing: FxHashSet<_> = throwing.map(|callee| callee.at).collect();
            return Order::of_code(code, |at| throwing.contains(&at));
        }
        let mut runs_once = FixedBitSet::with_capacity(self.position_count());
        for member in &self.members {
            if member.procedure.is_straight_line_model() && !self.is_recursive() {
                runs_once.insert_range(member.numbered_positions());
            }
        }
        Order::Any { runs_once }
    }

    /// Whether a `throw` of its own or of a callee can end a call of the SCC.
    pub(super) fn throws(&self) -> bool {
        let has_throw = |member: &Member| {
            let MethodKind::Code(declaration) = member.procedure.kind else { return false };
            code_of(self.inputs.program(), declaration)
                .is_some_and(|code| code.instructions.iter().any(|instruction| instruction.opcode == ATHROW))
        };
        self.callees.iter().any(|callee| callee.summary.throws) || self.members.iter().any(has_throw)
    }

    /// Whether a node is one object throughout a call of the SCC. Only then does a store to it kill the earlier ones.
    pub(super) fn is_one_object(&self, id: NodeId, order: &mut Order) -> bool {
        let node = &self.graph.nodes[id];
        if node.is_many || self.is_recursive() {
            return false;
        }
        match node.role {
            NodeRole::Inside(creation) => !order.can_repeat(creation.at),
            NodeRole::Shared => false,
            NodeRole::Parameter(_) => !node.is_merged,
            NodeRole::Load { base, field } => {
                // The other kinds of field, such as the elements of an array, hold many objects at once.
                let is_declared = matches!(self.inputs.program().fields[field], Field::Declared(..));
                !node.is_merged && is_declared && self.is_one_object(base, order)
            }
        }
    }

    /// Whether the SCC is a constructor, and the node its `this`.
    pub(super) fn is_under_construction(&self, node: NodeId) -> bool {
        let Some(member) = self.members.first() else { return false };
        let MethodKind::Code(declaration) = member.procedure.kind else { return false };
        self.code.is_some()
            && self.inputs.program().member(declaration).name == b"<init>"
            && member.parameters[0] == Some(node)
    }
}
