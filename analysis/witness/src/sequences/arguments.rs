//! The path of a local from its definition to the call that passes it, and on to a use of the parameter.

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::Definition;
use ducat_method::members::{Accesses, Accessors, Arguments};
use ducat_program::units::MemberId;

use super::input::{ClassPair, Codebase};
use super::wording::call_name;
use crate::paths::{ClearPaths, WeightedGraph};
use crate::steps::{DefUsePath, Step, StepKind, place_of};

/// The instructions behind a pair of an argument.
struct Passing<'f> {
    /// The caller's definition of the local.
    definition: &'f Definition,
    /// The caller's load of the local as an argument.
    load: Label,
    call: Label,
    /// The callee's definition of the parameter on entry.
    parameter: &'f Definition,
    /// The copies of the callee's use.
    reads: Vec<Label>,
}

/// The path between the definition in `caller` and the use, whose method is of the same class. Its approach starts at
/// the caller's entry.
pub(super) fn path(codebase: &dyn Codebase, caller: MemberId, pair: &ClassPair) -> Option<DefUsePath> {
    let class = codebase.class(caller.class)?;
    let caller_flow = &Flow::of(&class, &class.file.methods[caller.index]).ok()?;
    let callee_flow = &Flow::of(&class, &class.file.methods[pair.reader.index]).ok()?;
    let Passing { definition, load, call, parameter, reads } = find_passing(caller_flow, callee_flow, pair)?;

    let caller_graph = &WeightedGraph::of(caller_flow);
    let callee_graph = &WeightedGraph::of(callee_flow);
    let in_caller = ClearPaths::from_definition(caller_graph, &[definition]);
    let in_callee = ClearPaths::from_definition(callee_graph, &[parameter]);
    let approach = ClearPaths::from_entry(caller_graph).steps_to(caller_graph, definition.at.as_slice());

    let callee_name = call_name(codebase.program(), pair.reader, Some(caller.class));
    let sentence = format!("pass it to {callee_name} at {}", place_of(caller_flow, call));
    let mut steps = in_caller.steps_to(caller_graph, &[load])?;
    steps.push(Step::new(StepKind::Call, caller_flow.method.lines[call], sentence));
    steps.extend(in_callee.steps_to(callee_graph, &reads)?);

    let mut overwritten_at = overwriting_lines(caller_flow, definition, &in_caller, load);
    overwritten_at.extend(overwriting_lines(callee_flow, parameter, &in_callee, reads[0]));
    Some(DefUsePath { approach: approach.unwrap_or_default(), steps, overwritten_at, calls: None })
}

fn find_passing<'f>(caller: &'f Flow, callee: &'f Flow, pair: &ClassPair) -> Option<Passing<'f>> {
    let arguments = arguments_between(caller, callee)?;
    let source_offset = |flow: &Flow, label| flow.method.offset(flow.first_copy(label));

    let parameters = arguments.parameters.get(&callee.method.index)?;
    let (number, reads) = parameters.iter().enumerate().find_map(|(number, parameter)| {
        let uses = parameter.uses.iter().map(|&read| callee.uses[read].at);
        let reads: Vec<_> = uses.filter(|&at| source_offset(callee, at) == pair.read.offset).collect();
        if reads.is_empty() { None } else { Some((number, reads)) }
    })?;
    let parameter = &callee.definitions[parameters[number].definition];

    let is_wanted = |definition: &&Definition| {
        definition.at.map(|at| source_offset(caller, at)) == pair.definition.at.map(|at| at.offset)
            && definition
                .variable
                .is_some_and(|variable| caller.variables[variable].name == pair.definition.variable)
    };
    for passing in arguments.passings.get(&caller.method.index)? {
        if passing.callee != callee.method.index || passing.parameter != number {
            continue;
        }
        let load = &caller.uses[passing.read];
        if let Some(definition) =
            load.reaching.iter().map(|&index| &caller.definitions[index]).find(is_wanted)
        {
            return Some(Passing { definition, load: load.at, call: passing.call, parameter, reads });
        }
    }
    None
}

/// The locals that two methods pass to each other. They may be one recursive method.
fn arguments_between(caller: &Flow, callee: &Flow) -> Option<Arguments> {
    let accessors = Accessors::new(&|_| None);
    let caller_accesses = Accesses::of(caller, &accessors).ok()?;
    let callee_accesses = Accesses::of(callee, &accessors).ok()?;
    let mut methods = vec![(caller.method.index, caller, &caller_accesses)];
    if callee.method.index != caller.method.index {
        methods.push((callee.method.index, callee, &callee_accesses));
    }
    Some(Arguments::of(&methods))
}

/// The lines of the other definitions that reach `load`, and that the paths from `definition` have to go round.
fn overwriting_lines(flow: &Flow, definition: &Definition, paths: &ClearPaths, load: Label) -> Vec<u16> {
    let reaching = flow.uses_in(&(load..load + 1)).flat_map(|read| &flow.uses[read].reaching);
    let writes = reaching.filter_map(|&index| flow.definitions[index].at);
    let avoided = writes.filter(|&at| Some(at) != definition.at && paths.kills().any(|kill| kill == at));
    avoided.map(|at| flow.method.lines[at]).collect()
}
