//! The way of a local from its definition to the call that passes it, and on to a use of the parameter.

use ducat_method::members::{Accesses, Accessors, Arguments};
use ducat_method::requirements::Position;
use ducat_method::{Class, Flow};
use ducat_program::units::MemberId;

use super::Atlas;
use crate::paths::{Roads, Search, Step, StepKind, place_of};

pub(super) struct Passing {
    /// From the caller's entry to the definition.
    pub approach: Vec<Step>,
    /// Between the definition and the use.
    pub steps: Vec<Step>,
    pub overwritten_at: Vec<u16>,
}

/// The two methods are of one class. `at` is `None` for a parameter of the caller.
pub(super) fn passing(
    atlas: Atlas,
    (caller, variable, at): (MemberId, &str, Option<Position>),
    (callee, read): (MemberId, Position),
) -> Option<Passing> {
    let class = Class::parse(atlas.bytes_of(caller.class)).ok()?;
    let [from, to] = [caller, callee].map(|it| Flow::of(&class, &class.file.methods[it.index]).ok());
    let from = &from?;
    let to = &to?;
    let accessors = Accessors::new(&|_| None);
    let [outer, inner] = [from, to].map(|flow| Accesses::of(flow, &accessors).ok());
    let methods = [(caller.index, from, &outer?), (callee.index, to, &inner?)];
    let arguments = Arguments::of(&methods[..if caller == callee { 1 } else { 2 }]);
    let offset = |flow: &Flow, label| flow.method.offset(flow.first_copy(label));

    let copies_of_read = |uses: &[usize]| -> Vec<_> {
        uses.iter().map(|&it| to.uses[it].at).filter(|&it| offset(to, it) == read.offset).collect()
    };
    let parameters = arguments.parameters.get(&callee.index)?;
    let number = parameters.iter().position(|it| !copies_of_read(&it.uses).is_empty())?;
    let is_it = |index: &usize| {
        let definition = &from.definitions[*index];
        definition.at.map(|label| offset(from, label)) == at.map(|at| at.offset)
            && definition.variable.is_some_and(|it| from.variables[it].name == variable)
    };
    let passings = arguments.passings.get(&caller.index)?.iter();
    let mut passings = passings.filter(|it| it.callee == callee.index && it.parameter == number);
    let (passing, definition) =
        passings.find_map(|it| Some((it, from.uses[it.read].reaching.iter().copied().find(is_it)?)))?;

    let definition = &from.definitions[definition];
    let load = from.uses[passing.read].at;
    let roads = Roads::of(from);
    let approach = Search::from(&roads, &[0], None).steps_to(&roads, definition.at.as_slice());
    let search = Search::from(&roads, &[definition.at.map_or(0, |at| at + 1)], Some(definition.location));
    let mut steps = search.steps_to(&roads, &[load])?;
    let sentence = format!(
        "pass it to {} at {}",
        super::names::call_name(atlas.program, callee, Some(caller.class)),
        place_of(from, passing.call)
    );
    steps.push(Step::new(StepKind::Call, from.method.lines[passing.call], sentence));

    let parameter = &parameters[number];
    let onward = Roads::of(to);
    let inside = Search::from(&onward, &[0], Some(to.definitions[parameter.definition].location));
    let reads = copies_of_read(&parameter.uses);
    steps.extend(inside.steps_to(&onward, &reads)?);

    // A write that reaches the same load is one that the value has to go round.
    let rivals = |flow: &Flow, search: &Search, load, own| -> Vec<_> {
        let reaching = flow.uses_in(&(load..load + 1)).flat_map(|it| &flow.uses[it].reaching);
        let labels = reaching.filter_map(|&it| flow.definitions[it].at);
        labels
            .filter(|&at| search.kills.contains(&at) && Some(at) != own)
            .map(|at| flow.method.lines[at])
            .collect()
    };
    let overwritten_at =
        [rivals(from, &search, load, definition.at), rivals(to, &inside, reads[0], None)].concat();
    Some(Passing { approach: approach.unwrap_or_default(), steps, overwritten_at })
}
