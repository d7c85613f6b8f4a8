//! Puts into Java what a search has found besides tests: suspected faults, and calls that show gaps to be possible.

use indexmap::IndexMap;

use super::cases::Case;
use super::goals::Goals;
use super::nesting::with_fewer_steps;
use super::request::{Example, SuspectedFault};
use super::search::Found;
use super::sequence::Unlikeliness;
use super::shrinker::Shrinker;
use super::statements::StatementWriter;
use crate::Result;
use crate::expression::Program;
use crate::types::{TypeId, Types};

/// Leaves out a fault that does not happen again.
pub fn faults(shrinker: &mut Shrinker, found: &Found) -> Result<Vec<SuspectedFault>> {
    let mut faults = Vec::new();
    for (site, program) in &found.faults {
        let Some(smallest) = shrinker.shrink(program, |measured| measured.ends_in(site))? else { continue };
        let types = shrinker.explorer.types();
        let unlikeliness = Unlikeliness::of(&smallest.program);
        let fault = SuspectedFault {
            exception: types.name(site.exception).into(),
            class: site.class.clone(),
            method: site.method.clone(),
            line: site.line,
            statements: statements_of(&smallest.program, types),
            needs_null: unlikeliness >= Unlikeliness::PassesNull,
        };
        faults.push((unlikeliness, fault));
    }
    faults.sort_by_key(|&(unlikeliness, _)| unlikeliness);
    Ok(faults.into_iter().map(|(_, fault)| fault).collect())
}

/// The program of a case serves its own goal, since it has been shrunk.
pub fn examples(found: &Found, cases: &[Case], goals: &Goals, types: &Types) -> Vec<Example> {
    let mut pairs = IndexMap::<_, Vec<_>>::new();
    for (goal, program) in found.programs.iter_enumerated() {
        let case = cases.iter().find(|case| case.lead == Some(goal));
        if let Some(program) = case.map(|case| &case.program).or(program.as_ref()) {
            pairs.entry((program, None)).or_default().push(goals.list[goal].id);
        }
    }
    for (goal, program, thrown) in &found.untestable {
        pairs.entry((program, Some(*thrown))).or_default().push(goals.list[*goal].id);
    }
    let example = |((program, thrown), pairs): ((_, Option<TypeId>), _)| Example {
        pairs,
        statements: statements_of(program, types),
        failure: thrown.map(|class| types.simple_name(class).into()),
    };
    pairs.into_iter().map(example).collect()
}

fn statements_of(program: &Program, types: &Types) -> Vec<String> {
    let (program, _) = with_fewer_steps(program.clone(), program.len() - 1, types);
    StatementWriter::calls(types, &program)
}
