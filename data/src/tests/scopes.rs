//! Scopes by name, in merged data, and in the records of earlier releases.

use super::{class, loaded, merged, run};
use crate::Scope::{Class, Context, Method, Path, Relation, State};
use crate::{AgentConfig, ExecutionData, Override, Project, Record, Scope, ScopeSet, StateAndPath};

fn state_and_path(state: bool, path: bool) -> Record {
    Record::Scopes(StateAndPath { state, path })
}

#[track_caller]
fn check(data: &ExecutionData, recorded: impl Into<ScopeSet>, partial: impl Into<ScopeSet>) {
    let expected = (recorded.into(), partial.into());
    assert_eq!((data.scopes(), data.partial_scopes()), expected);
    let stored = ExecutionData::from_records(data.records().collect());
    assert_eq!((stored.scopes(), stored.partial_scopes()), expected, "once stored");
}

#[test]
fn a_scope_goes_by_the_name_that_users_write() {
    let scopes = [Method, State, Path, Class, Relation, Context];
    assert_eq!(scopes.map(Scope::name), ["method", "state", "path", "class", "relation", "context"]);
    for scope in ScopeSet::all() {
        assert_eq!(format!(" {} ", scope.name().to_uppercase()).parse(), Ok(scope));
    }
    assert_eq!(Path.summary(), "Also the paths between a definition and a use");
    let problem = "klass".parse::<Scope>().unwrap_err().to_string();
    assert!(
        problem.starts_with("unknown scope `klass`, expected method, flow, state, path, class, "),
        "{problem}"
    );
}

#[test]
fn context_scope_brings_class_scope_and_every_run_has_method_scope() {
    assert_eq!(Scope::implied_by(ScopeSet::empty()), Method);
    assert_eq!(Scope::implied_by(Context | Path), Method | Path | Class | Context);
}

#[test]
fn a_scope_is_partial_if_only_some_runs_recorded_it() {
    let none = ScopeSet::empty();
    let cart = class("Cart", 1);
    for scope in ScopeSet::all() - Method {
        let with = run(scope, loaded(&cart, &[0]));
        let without = run(Method, loaded(&cart, &[1]));
        check(&merged(&[&with, &with]), Method | scope, none);
        check(&merged(&[&with, &without]), Method | scope, scope);
        check(&merged(&[&without, &with]), Method | scope, scope);
    }
    check(&ExecutionData::default(), Method, none);
}

#[test]
fn a_run_of_which_no_evidence_is_left_makes_no_scope_partial() {
    let mut later = run(State | Class, loaded(&class("Cart", 2), &[0]));
    let idle = run(Path, []);
    check(&merged(&[&idle, &later]), Method | State | Class, ScopeSet::empty());
    later.append_to(run(Method, loaded(&class("Cart", 1), &[0])), |_| false);
    check(&later, Method | State | Class, ScopeSet::empty());
}

#[test]
fn the_records_of_earlier_releases_give_the_same_scopes() {
    use Record::{ClassScope, ContextScope, RelationScope};
    let none = ScopeSet::empty();
    let plain = || state_and_path(false, false);
    let cases = [
        (vec![], Method.into(), none),
        (vec![state_and_path(true, true)], Method | State | Path, none),
        (vec![state_and_path(true, false), state_and_path(true, true)], Method | State | Path, Path.into()),
        (vec![state_and_path(true, false), state_and_path(false, true)], Method | State | Path, State | Path),
        (vec![plain(), ClassScope(true), ContextScope(true)], Method | Class | Context, none),
        (
            vec![plain(), ClassScope(false), ClassScope(true), RelationScope(true)],
            Method | Class | Relation,
            Class.into(),
        ),
        (vec![plain(), RelationScope(false)], Method.into(), none),
    ];
    for (records, recorded, partial) in cases {
        check(&ExecutionData::from_records(records), recorded, partial);
    }
}

#[test]
fn settings_come_back_with_the_scopes_that_they_imply() {
    let mut project = Project { folder: "/shop".into(), ..Project::default() };
    project.build.encoding = Some("GBK".into());
    let plain = AgentConfig::new(project.clone());
    assert_eq!(AgentConfig::from_records(plain.records()), Some(plain));

    let full = AgentConfig {
        project,
        scopes: Context.into(),
        per_test: true,
        class_path: vec!["lib.jar".into()],
        overrides: vec![Override::new("Cart#add", "changes").unwrap()],
        watched: vec!["Cart".into()],
        is_explorer: true,
        options_for_children: Some("-agent".into()),
    };
    let read = AgentConfig::from_records(full.records());
    assert_eq!(read, Some(AgentConfig { scopes: Method | Class | Context, ..full }));
}

#[test]
fn the_settings_of_earlier_releases_ask_for_the_same() {
    let project = || Record::Project(Project::default());
    let records = vec![project(), state_and_path(false, true), Record::PerTest, Record::RelationScope(true)];
    let config = AgentConfig::from_records(records).unwrap();
    assert_eq!((config.scopes, config.per_test), (Method | Path | Relation, true));
    assert_eq!(AgentConfig::from_records(vec![project()]), Some(AgentConfig::new(Project::default())));
    assert_eq!(AgentConfig::from_records(vec![Record::PerTest]), None);
}
