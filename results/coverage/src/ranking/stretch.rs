//! The part of a value's way that lies in one method, and the conditions that a run must meet there.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};
use ducat_method::flow::{Definition, Liveness, UseIndex};
use ducat_witness::LoopOutcome;
use fixedbitset::FixedBitSet;

use super::callers::MethodId;
use super::influence::Influence;
use super::inputs::Inputs;
use super::steering::{Methods, Reach};

/// A use in a loop that more definitions reach belongs to a state machine.
const MOST_RIVALS: usize = 3;

pub(super) struct Stretch<'i, 'a> {
    pub influence: &'i Influence<'a>,
    /// `None` on entry.
    pub start: Option<Label>,
    pub end: Label,
    pub methods: &'i Methods<'a>,
    pub id: MethodId,
}

impl Stretch<'_, '_> {
    /// Whether a test can choose some inputs: by calling the method, or a public one that hands them on.
    pub fn is_steered_by(&self, inputs: Inputs, setting: Option<MemberRef>) -> bool {
        self.methods.callers.is_callable(self.id)
            || matches!(self.methods.reach(self.id, inputs, setting), Reach::Steered(_))
    }

    /// The instructions that may give an operand at its end.
    pub fn producers(&self, operand: usize) -> &[Label] {
        self.influence.operands(self.end).get(operand).map_or(&[], |producers| producers)
    }

    /// The decisions that lead to its end, once a run has got to its start.
    pub fn gate(&self) -> impl Iterator<Item = usize> {
        self.influence.guards(self.end).difference(self.influence.guards(self.start.unwrap_or(0)))
    }

    /// What decides that its start runs, that its end does, and that each of the `rivals` between them does not.
    pub fn conditions(&self, rivals: &[Label]) -> Vec<Inputs> {
        let Self { influence, start, end, .. } = *self;
        let start = start.unwrap_or(0);
        let mut conditions = vec![influence.leading_to(start, end), influence.deciding(self.gate())];
        let mut known = influence.guards(start) | influence.guards(end);
        for &rival in rivals {
            conditions.push(influence.deciding(influence.guards(rival).difference(&known)));
            known.union_with(influence.guards(rival));
        }
        conditions
    }

    /// Whether all its [conditions](Self::conditions) are about `null`.
    pub fn only_asks_for_null(&self, rivals: &[Label]) -> bool {
        let Self { influence, start, end, .. } = *self;
        let mut guards = influence.guards(start.unwrap_or(0)) ^ influence.guards(end);
        for &rival in rivals {
            guards.extend(influence.guards(rival).difference(influence.guards(end)));
        }
        let is_null_test = |guard: usize| {
            matches!(influence.opcode(influence.flow.decisions.raw[guard].at), IFNULL | IFNONNULL)
        };
        !guards.is_clear() && guards.ones().all(is_null_test)
    }

    /// Whether one of the `rivals` runs unless some loop is empty, such as the inner one of two.
    pub fn must_skip_loop_of(&self, rivals: &[Label]) -> bool {
        let Self { influence, start, end, .. } = *self;
        let known = influence.guards(start.unwrap_or(0)) | influence.guards(end);
        rivals.iter().any(|&rival| {
            let mut own = influence.guards(rival).difference(&known).peekable();
            rival < end && own.peek().is_some() && own.all(|guard| influence.is_loop_test(guard))
        })
    }

    /// The later instructions that can put another value in the place of its own, which one of `producers` gives.
    pub fn rivals(&self, producers: &[Label]) -> Vec<Label> {
        let influence = self.influence;

        let mut rivals = Vec::new();
        let mut unvisited = producers.to_vec();
        while let Some(at) = unvisited.pop() {
            if Some(at) > self.start && !rivals.contains(&at) {
                rivals.push(at);
                unvisited.extend(influence.feeders(at));
            }
        }
        rivals.sort_unstable();
        rivals
    }

    /// The last setting that leads to its start, if only settings do, and not by being `null`.
    pub fn choosing_setting(&self) -> Option<MemberRef<'_>> {
        let influence = self.influence;
        let guards = influence.guards(self.start.unwrap_or(self.end));
        let setting_at = |guard: usize| {
            let at = influence.flow.decisions.raw[guard].at;
            influence.setting_of(at).filter(|_| !matches!(influence.opcode(at), IFNULL | IFNONNULL))
        };
        guards.ones().map(setting_at).collect::<Option<Vec<_>>>()?.pop()
    }

    /// Whether no argument has a say in it, but a field that the code computes. Such fields often move together.
    pub fn rests_on_state(&self) -> bool {
        let influence = self.influence;
        let guards = influence.guards(self.start.unwrap_or(0)) | influence.guards(self.end);
        let is_computed =
            |guard: usize| influence.setting_of(influence.flow.decisions.raw[guard].at).is_none();
        !influence.deciding(guards.ones()).has_parameter() && guards.ones().any(is_computed)
    }

    /// Whether it returns what is no constant, and only types and `null` choose that. Such a method hides how a value is
    /// kept, and its callers cannot tell the ways apart.
    pub fn only_unwraps(&self) -> bool {
        let Self { influence, start, end, .. } = *self;
        let mut decisions = influence.flow.decisions.iter();
        influence.flow.method.instructions()[end].is_return()
            && !start.is_some_and(|at| influence.is_literal(at))
            && decisions.len() > 0
            && decisions.all(|decision| influence.asks_for_type_or_null(decision.at))
    }

    /// Whether a round of a loop leaves the value for a later round, or for after the loop. The conditions at the two ends
    /// are then about different elements, even if they look at the same input.
    pub fn outlasts_round(&self) -> bool {
        let Self { influence, start: Some(start), end, .. } = *self else { return false };
        let flow = &influence.flow;
        let loops = influence.loops();
        let Some(body) = loops.bodies().iter().rfind(|body| body.contains(&start)) else { return false };
        // Whether the round can get from the start to some instruction, or else has to end first.
        let mut seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
        let mut unvisited = vec![start];
        while let Some(at) = unvisited.pop() {
            if !seen.put(flow.graph.index_at(at).index()) {
                let edges = flow.onward(flow.graph.block_at(at));
                unvisited.extend(edges.filter(|edge| edge.to > edge.from).map(|edge| edge.to));
            }
        }
        let ends_round = seen[flow.graph.index_at(*body.end()).index()];
        // What every round assigns is only new to the code after the loop.
        let is_in_every_round = influence.guards(start).is_subset(influence.guards(*body.end()));
        let rivals = flow.use_at(end).map_or(0, |read| flow.uses[read].reaching.len());
        ends_round
            && !seen[flow.graph.index_at(end).index()]
            && !(is_in_every_round && body.contains(&end))
            && rivals <= MOST_RIVALS
            && !influence.only_steps(start, end)
    }

    /// Whether the value must pass a test of its type to get to the read at its end.
    pub fn asks_for_its_type(&self) -> bool {
        let Self { influence, end, .. } = *self;
        let flow = &influence.flow;
        let variable = |at: Label| flow.use_at(at).map(|read| flow.uses[read].variable);
        let tests =
            influence.guards(end).ones().flat_map(|guard| influence.feeders(flow.decisions.raw[guard].at));
        let mut tested =
            tests.filter(|&&at| influence.opcode(at) == INSTANCEOF).flat_map(|&at| influence.feeders(at));
        tested.any(|&at| variable(at) == variable(end))
    }

    /// Whether it starts at a parameter, and ends where that is only stored or passed on as an `operand`.
    pub fn only_hands_on(&self, operand: usize) -> bool {
        let instruction = &self.influence.flow.method.instructions()[self.end];
        let is_receiver = operand == 0 && !matches!(instruction.opcode, INVOKESTATIC | INVOKEDYNAMIC);
        let takes_it = instruction.is_call() || matches!(instruction.opcode, PUTFIELD | AASTORE);
        self.start.is_none() && takes_it && !is_receiver
    }

    /// Whether it ends in an early `return`, which only tests for `null` or emptiness guard.
    pub fn is_answer_to_empty_input(&self) -> bool {
        let Self { influence, end, .. } = *self;
        let method = &influence.flow.method;
        let mut returns = method.labels().filter(|&at| method.instructions()[at].is_return());
        let measures = |&at: &Label| {
            let callee = method.member_at(at).map_or(&b""[..], |callee| callee.name);
            influence.opcode(at) == ARRAYLENGTH
                || matches!(callee, b"length" | b"size")
                || callee.ends_with(b"Empty")
                || callee.ends_with(b"Blank")
        };
        let asks_for_emptiness = |guard: usize| {
            let at = influence.flow.decisions.raw[guard].at;
            matches!(influence.opcode(at), IFNULL | IFNONNULL)
                || (matches!(influence.opcode(at), IFEQ | IFNE) && influence.feeders(at).iter().any(measures))
        };
        let guards = influence.guards(end);
        returns.next() == Some(end)
            && returns.next().is_some()
            && influence.deciding(guards.ones()).has_only_parameters()
            && guards.ones().all(asks_for_emptiness)
    }

    pub fn needs_empty_loop(&self) -> bool {
        let Some(start) = self.start else { return false };
        let stores = self.influence.consumers[start].iter();
        let mut definitions =
            stores.flat_map(|&store| self.influence.flow.definitions_in(&(store..store + 1)));
        definitions.any(|definition| needs_empty_loop(self.influence, definition, self.end))
    }
}

impl Influence<'_> {
    /// `guard` is the position of a decision.
    pub fn is_loop_test(&self, guard: usize) -> bool {
        let decision = &self.flow.decisions.raw[guard];
        self.loops().outcome(&self.flow, decision, &decision.arms[0]).is_some()
    }

    /// Whether a store only moves a counter or a cursor on, as `i++` and `node = node.next()` do.
    pub fn only_steps(&self, store: Label, read: Label) -> bool {
        let flow = &self.flow;
        let Some(variable) = flow.use_at(read).map(|read| flow.uses[read].variable) else { return false };
        let is_parameter = |read: UseIndex| {
            flow.uses[read].reaching.iter().all(|&write| flow.definitions[write].at.is_none())
        };
        let mut reads_itself = self.opcode(store) == IINC;
        let mut unvisited: Vec<_> = self.operands(store).last().into_iter().flatten().copied().collect();
        let mut seen = Vec::new();
        while let Some(at) = unvisited.pop() {
            match flow.use_at(at) {
                Some(other) if flow.uses[other].variable == variable => reads_itself = true,
                Some(other) if self.opcode(store) == ASTORE && is_parameter(other) => {}
                Some(_) => return false,
                None if seen.contains(&at) => {}
                None => unvisited.extend(self.operands(at).iter().flatten()),
            }
            seen.push(at);
        }
        reads_itself
    }

    /// Whether a store adds to the variable of a read, or takes from it. The order of such rounds changes no sum.
    pub fn accumulates(&self, store: Label, read: Label) -> bool {
        let variable = |at: Label| self.flow.use_at(at).map(|read| self.flow.uses[read].variable);
        self.operands(store).last().into_iter().flatten().any(|&sum| {
            matches!(self.opcode(sum), IADD..=DSUB)
                && self.feeders(sum).iter().any(|&operand| variable(operand) == variable(read))
        })
    }

    /// Whether a store takes the builder of a text back from a call that got it, as in `out = item.appendTo(out)`.
    pub fn takes_builder_back(&self, store: Label, read: Label) -> bool {
        let variable = |at: Label| self.flow.use_at(at).map(|read| self.flow.uses[read].variable);
        let builders = [")Ljava/lang/StringBuilder;", ")Ljava/lang/StringBuffer;", ")Ljava/lang/Appendable;"];
        self.operands(store).last().into_iter().flatten().any(|&call| {
            let result = self.flow.method.member_at(call).map_or(&b""[..], |callee| callee.descriptor);
            builders.iter().any(|builder| result.ends_with(builder.as_bytes()))
                && self.feeders(call).iter().any(|&operand| variable(operand) == variable(read))
        })
    }

    /// Whether a store takes a constant.
    pub fn is_constant(&self, store: Label) -> bool {
        let is_constant = |&at: &Label| matches!(self.opcode(at), ACONST_NULL..=LDC2_W | GETSTATIC);
        self.opcode(store) != IINC && matches!(self.feeders(store), [only] if is_constant(only))
    }
}

/// Whether every way from a definition to an instruction leaves some loop before its first round.
pub(super) fn needs_empty_loop(influence: &Influence, definition: &Definition, goal: Label) -> bool {
    let flow = &influence.flow;
    let loops = influence.loops();
    let start = definition.at.unwrap_or(0);
    let mut exits = Vec::new();
    for decision in flow.decisions.iter().filter(|decision| (start..goal).contains(&decision.at)) {
        let leaves = |arm| loops.outcome(flow, decision, arm) == Some(LoopOutcome::Leave);
        let Some(exit) = decision.arms.iter().position(leaves) else { continue };
        let test = flow.graph.index_at(decision.at);
        let before_test = Liveness::of(flow).leading_to(&[test], Some(definition.location));
        if !before_test[flow.graph.index_at(decision.arms[1 - exit].target).index()] {
            exits.extend(&decision.arms[exit].edges);
        }
    }
    if exits.is_empty() {
        return false;
    }
    let mut seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
    let mut unvisited = vec![definition.at.map_or(0, |at| at + 1).min(goal)];
    while let Some(at) = unvisited.pop() {
        let block = flow.graph.block_at(at);
        if (at..block.labels.end).contains(&goal) {
            return false;
        }
        if !seen.put(flow.graph.index_at(at).index())
            && !flow.defines(&(at..block.labels.end), definition.location)
        {
            unvisited.extend(flow.onward(block).filter(|edge| !exits.contains(edge)).map(|edge| edge.to));
        }
    }
    true
}
