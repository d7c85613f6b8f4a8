//! Words the actions of a witness as steps. Outlines have no names or lines, so each method is analysed again.

use std::sync::Arc;

use ducat_method::Flow;
use ducat_method::flow::DefinitionIndex;
use ducat_method::members::Base;
use ducat_method::members::outline::Part;
use ducat_program::units::MemberId;
use rustc_hash::FxHashMap;

use super::names::{Declaration, call_name, first_line, other_source_path};
use crate::paths::{WeightedGraph, throwing_step};
use crate::sequences::input::Codebase;
use crate::sequences::subpath::Action;
use crate::sequences::unit_search::TestCall;
use crate::steps::{Step, StepKind};

pub(in crate::sequences) struct StepWriter<'a> {
    codebase: &'a dyn Codebase,
    methods: FxHashMap<MemberId, MethodWording>,
}

/// All that can be told of one method. It borrows nothing, so no class has to stay parsed.
#[derive(Default)]
struct MethodWording {
    /// The step that takes a branch, by its block and the position of its exit.
    branches: FxHashMap<(usize, usize), Step>,
    /// The step that makes an instruction throw, by its offset.
    throws: FxHashMap<u16, Step>,
    /// The line of each call, by its offset.
    lines_of_calls: FxHashMap<u16, u16>,
    /// The name of each parameter, by its definition on entry.
    parameters: FxHashMap<DefinitionIndex, String>,
}

impl<'a> StepWriter<'a> {
    pub fn new(codebase: &'a dyn Codebase) -> Self {
        Self { codebase, methods: FxHashMap::default() }
    }

    /// The steps of some actions, as they are told beside the class of the use. Those in generated code are left out.
    pub fn steps(&mut self, actions: &[Action], reading_class: usize) -> Vec<Step> {
        actions.iter().filter_map(|&action| self.step(action, reading_class)).collect()
    }

    /// The name of the parameter as which a call gets the followed object, if it does.
    pub fn parameter_with_object(&mut self, call: TestCall) -> Option<String> {
        let Base::Held(definition) = call.base else { return None };
        self.wording(call.method).parameters.get(&definition).cloned()
    }

    /// Makes a step of `class` name its file, if that is not the file of the use.
    pub fn with_file(&self, step: Step, class: usize, reading_class: usize) -> Step {
        let Some(path) = other_source_path(self.codebase, class, reading_class) else { return step };
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or(&path);
        let sentence = format!("{} in {file_name}", step.sentence).into();
        Step { sentence, source: Some(path.into()), ..step }
    }

    fn step(&mut self, action: Action, reading_class: usize) -> Option<Step> {
        match action {
            Action::Branch { method, block, exit } => {
                let step = self.wording(method).branches.get(&(block, exit))?.clone();
                Some(self.with_file(step, method.class, reading_class))
            }
            Action::Throw { method, offset } => {
                let step = self.wording(method).throws.get(&offset)?.clone();
                Some(self.with_file(step, method.class, reading_class))
            }
            Action::Call { method, offset, callee } => self.call_step(method, offset, callee, reading_class),
            Action::Enter(method) => self.entry_step(method, reading_class),
        }
    }

    /// The step that gets to a call. It is told at the call's line, or at the callee if the call has none.
    fn call_step(
        &mut self,
        caller: MemberId,
        offset: u16,
        callee: MemberId,
        reading_class: usize,
    ) -> Option<Step> {
        let program = self.codebase.program();
        let callee = program.original_of(callee).unwrap_or(callee);
        let is_generated = first_line(program, callee).is_none();
        if is_generated {
            return None;
        }
        // The lines of the weaver's calls are those of the code around them.
        let is_woven = program.method(callee).is_moved || program.method(callee).part == Part::Advice;
        match self.wording(caller).lines_of_calls.get(&offset) {
            Some(&line) if !is_woven => {
                let sentence = format!("call {} at {line}", call_name(program, callee, Some(caller.class)));
                Some(self.with_file(Step::new(StepKind::Call, line, sentence), caller.class, reading_class))
            }
            _ => self.entry_step(callee, reading_class),
        }
    }

    /// The step that enters a method, told at its first line. The method's name says where that is.
    fn entry_step(&self, method: MemberId, reading_class: usize) -> Option<Step> {
        let program = self.codebase.program();
        let body = program.method(method);
        let verb = match body.part {
            Part::Advice => "run",
            Part::Member if body.is_moved => "proceed to",
            _ => "call",
        };
        let sentence = format!("{verb} {}", call_name(program, method, Some(reading_class)));
        let source = other_source_path(self.codebase, method.class, reading_class).map(Arc::from);
        Some(Step { source, ..Step::new(StepKind::Call, first_line(program, method)?, sentence) })
    }

    fn wording(&mut self, method: MemberId) -> &MethodWording {
        self.methods
            .entry(method)
            .or_insert_with(|| MethodWording::of(self.codebase, method).unwrap_or_default())
    }
}

impl MethodWording {
    /// `None` if the method is generated, or cannot be analysed.
    fn of(codebase: &dyn Codebase, method: MemberId) -> Option<Self> {
        Declaration::of(codebase.program().method(method))?;
        let class = codebase.class(method.class)?;
        let flow = Flow::of(&class, &class.file.methods[method.index]).ok()?;
        let mut wording = Self::default();
        wording.add_parameters(&flow);
        wording.add_code(&flow);
        Some(wording)
    }

    fn add_parameters(&mut self, flow: &Flow) {
        let on_entry =
            flow.definitions.iter_enumerated().take_while(|(_, definition)| definition.at.is_none());
        for (index, definition) in on_entry {
            let Some(variable) = definition.variable else { continue };
            let name = &flow.variables[variable].name;
            // Fields are defined on entry too, with names like `this.total`.
            if !name.contains('.') {
                self.parameters.insert(index, name.clone());
            }
        }
    }

    fn add_code(&mut self, flow: &Flow) {
        let graph = WeightedGraph::of(flow);
        for (index, block) in flow.graph.blocks.iter().enumerate().filter(|(_, block)| block.reachable) {
            for (exit, &edge) in flow.graph.exits(block).iter().enumerate() {
                if let Some(step) = graph.branch_step(edge) {
                    self.branches.insert((index, exit), step);
                }
            }
            for at in block.labels.clone() {
                let offset = flow.method.offset(at);
                if let Some(step) = throwing_step(flow, at) {
                    self.throws.insert(offset, step);
                }
                if flow.method.instructions()[at].is_call() && flow.method.lines[at] != 0 {
                    self.lines_of_calls.insert(offset, flow.method.lines[at]);
                }
            }
        }
    }
}
