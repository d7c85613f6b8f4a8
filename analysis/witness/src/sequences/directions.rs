//! Words the moves of a journey as steps.

use std::sync::Arc;

use ducat_method::members::Base;
use ducat_method::members::outline::Part;
use ducat_method::{Class, Flow};
use ducat_program::units::MemberId;
use rustc_hash::FxHashMap;

use super::Atlas;
use super::journey::Visit;
use super::walk::Move;
use crate::paths::{Roads, Step, StepKind, throwing_step};

/// All that can be told of one method. It borrows nothing, so no class has to stay parsed.
#[derive(Default)]
struct Signposts {
    /// By block and exit.
    turns: FxHashMap<(usize, usize), Step>,
    /// By offset.
    throws: FxHashMap<u16, Step>,
    lines_of_calls: FxHashMap<u16, u16>,
    /// The names of the parameters, by their definitions.
    parameters: FxHashMap<usize, String>,
}

pub(super) struct Directions<'a> {
    atlas: Atlas<'a>,
    known: FxHashMap<MemberId, Signposts>,
}

impl<'a> Directions<'a> {
    pub fn new(atlas: Atlas<'a>) -> Self {
        Self { atlas, known: FxHashMap::default() }
    }

    /// `reader` is the class of the use. Moves in generated code are not told.
    pub fn tell(&mut self, moves: &[Move], reader: usize) -> Vec<Step> {
        moves.iter().filter_map(|&it| self.step(it, reader)).collect()
    }

    /// The parameter that a call gets the object as, if it does.
    pub fn parameter(&mut self, visit: Visit) -> Option<String> {
        let Base::Held(definition) = visit.base else { return None };
        self.of(visit.entry).parameters.get(&definition).cloned()
    }

    fn step(&mut self, made: Move, reader: usize) -> Option<Step> {
        let atlas = self.atlas;
        let (method, step) = match made {
            Move::Turn { method, block, exit } => {
                (method, self.of(method).turns.get(&(block, exit))?.clone())
            }
            Move::Throw { method, offset } => (method, self.of(method).throws.get(&offset)?.clone()),
            Move::Call { method, offset, callee } => {
                let callee = atlas.program.original_of(callee).unwrap_or(callee);
                let body = atlas.program.method(callee);
                // The weaver's calls have no line of their own.
                let is_woven = body.is_moved || body.part == Part::Advice;
                match self.of(method).lines_of_calls.get(&offset).filter(|_| !is_woven) {
                    _ if super::names::line_of(atlas.program, callee).is_none() => return None,
                    Some(&line) => {
                        let sentence = format!(
                            "call {} at {line}",
                            super::names::call_name(atlas.program, callee, Some(method.class))
                        );
                        (method, Step::new(StepKind::Call, line, sentence))
                    }
                    None => return self.step(Move::Enter(callee), reader),
                }
            }
            Move::Enter(method) => {
                let verb = match atlas.program.method(method) {
                    body if body.part == Part::Advice => "run",
                    body if body.is_moved && body.part == Part::Member => "proceed to",
                    _ => "call",
                };
                let step = Step::new(
                    StepKind::Call,
                    super::names::line_of(atlas.program, method)?,
                    format!("{verb} {}", super::names::call_name(atlas.program, method, Some(reader))),
                );
                return Some(Step {
                    source: atlas.other_source(method.class, reader).map(Arc::from),
                    ..step
                });
            }
        };
        Some(atlas.placed(step, method.class, reader))
    }

    fn of(&mut self, method: MemberId) -> &Signposts {
        let atlas = self.atlas;
        self.known.entry(method).or_insert_with(|| {
            let class = atlas
                .program
                .method(method)
                .shown
                .as_ref()
                .and_then(|_| Class::parse(atlas.bytes_of(method.class)).ok());
            let flow =
                class.as_ref().and_then(|class| Flow::of(class, &class.file.methods[method.index]).ok());
            flow.as_ref().map(Signposts::of).unwrap_or_default()
        })
    }
}

impl Signposts {
    fn of(flow: &Flow) -> Self {
        let roads = Roads::of(flow);
        let mut all = Self::default();
        let on_entry = flow.definitions.iter().take_while(|it| it.at.is_none()).enumerate();
        all.parameters.extend(
            on_entry
                .filter_map(|(index, it)| Some((index, flow.variables[it.variable?].name.clone())))
                .filter(|(_, name)| !name.contains('.')),
        );
        for (index, block) in flow.graph.blocks.iter().enumerate().filter(|(_, block)| block.reachable) {
            let exits = flow.graph.exits(block).iter().enumerate();
            all.turns.extend(exits.filter_map(|(exit, &edge)| Some(((index, exit), roads.turn(edge)?))));
            for at in block.labels.clone() {
                let offset = flow.method.offset(at);
                all.throws.extend(throwing_step(flow, at).map(|step| (offset, step)));
                if flow.method.instructions()[at].is_call() && flow.method.lines[at] != 0 {
                    all.lines_of_calls.insert(offset, flow.method.lines[at]);
                }
            }
        }
        all
    }
}

impl Atlas<'_> {
    /// A step of one class, as it is told beside another. If their files differ, it names its own.
    pub(super) fn placed(&self, step: Step, class: usize, reader: usize) -> Step {
        let Some(source) = self.other_source(class, reader) else { return step };
        let sentence =
            format!("{} in {}", step.sentence, source.rsplit(['/', '\\']).next().unwrap_or(&source)).into();
        Step { sentence, source: Some(source.into()), ..step }
    }
}
