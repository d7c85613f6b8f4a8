use std::time::Duration;

use super::*;
use crate::budget::{Budget, Meter};
use crate::testing::{Fixture, sorted};

/// For each reachable call of `probe`, its line and the classes in its argument.
fn probes(fixture: &Fixture, precision: Precision, budget: Budget) -> Vec<(u16, String)> {
    let class_path = fixture.class_path();
    let arenas = Arenas::default();
    let mut program = Program::new(&class_path, &arenas);
    let entry_points = EntryPoints::find(&mut program, &["Pointers".into()]).unwrap();
    let mut meter = Meter::start(budget);
    let solver =
        Solver::run(&mut program, &entry_points.methods, precision, Callbacks::Shared, &mut meter).unwrap();

    let mut probes = Vec::new();
    for edge in solver.call_edges().collect::<Vec<_>>() {
        let callee = solver.program.project_method_name(solver.method_of(edge.callee));
        if callee.as_deref() != Some("pointers.Pointers.probe") {
            continue;
        }
        let caller = solver.method_of(edge.caller);
        let body = solver.program.body(caller);
        let program = &*solver.program;
        let MethodKind::Code(declaration) = program.methods[caller] else { panic!("a model calls probe") };
        let Statement::Call(call) = &body.statements[edge.statement] else { panic!("an edge has no call") };
        let file = program.types[declaration.class].file.unwrap();
        let code = ducat_classfile::Code::of(file, program.member(declaration)).unwrap().unwrap();
        let line = code.lines()[usize::from(body.labels[edge.statement])];
        for object in
            call.arguments[1].into_iter().flat_map(|argument| solver.points_to(edge.caller, argument))
        {
            probes.push((line, program.types[object.class].name.simple_name()));
        }
    }
    probes
}

#[test]
fn each_probe_gets_the_classes_in_its_comment() {
    let fixture = Fixture::named("pointers");
    let object = probes(&fixture, Precision::Object, Budget::default());
    let andersen = probes(&fixture, Precision::Insensitive, Budget::default());
    for expectation in fixture.expectations("// gets") {
        let classes_in = |probes: &[(u16, String)]| {
            sorted(probes.iter().filter(|(line, _)| *line == expectation.line).map(|(_, class)| class))
        };
        let expected = expectation.classes();
        assert_eq!(classes_in(&object), expected.object, "object: {}", expectation.code);
        assert_eq!(classes_in(&andersen), expected.andersen, "andersen: {}", expectation.code);
    }
}

#[test]
fn past_its_budget_the_object_analysis_gives_the_result_of_andersen() {
    let fixture = Fixture::named("pointers");
    let [mut fallback, mut andersen] = [Precision::Object, Precision::Insensitive]
        .map(|precision| probes(&fixture, precision, Budget { time: Duration::ZERO, ..Budget::default() }));
    fallback.sort();
    andersen.sort();
    assert_eq!(fallback, andersen);
}
