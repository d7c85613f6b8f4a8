use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use ducat_data::Scope;
use ducat_program::relations::Analysis;
use ducat_project::build_tools::Route;
use ducat_run::stored::Classes;

use super::*;
use crate::arguments::{Arguments, Command, Format};

fn parse(line: &str, toml: &str) -> (Arguments, SettingsFile) {
    let arguments = Arguments::try_parse_from(["ducat"].into_iter().chain(line.split(' '))).unwrap();
    (arguments, SettingsFile::parse(toml.as_bytes()).unwrap())
}

fn project(line: &str, toml: &str) -> Result<ProjectSettings> {
    let (arguments, file) = parse(line, toml);
    ProjectSettings::resolve(&arguments.project, &file, "/no/such/shop".into())
}

fn results(line: &str, toml: &str) -> Result<ResultSettings> {
    let (arguments, file) = parse(line, toml);
    match &arguments.command {
        Command::Report(flags) => ResultSettings::of_report(flags, flags.format.unwrap_or_default(), &file),
        Command::Check(flags) => ResultSettings::of_check(flags, &GateSettings::resolve(flags, &file), &file),
        Command::Pairs(flags) => ResultSettings::of_pairs(&flags.result, &file),
        Command::Explain(flags) => ResultSettings::of_one_place(&flags.result, &file),
        Command::Suspects(flags) => ResultSettings::of_suspects(flags, &file),
        _ => panic!("{line} shows no report"),
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect(expected).to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_flag_wins_over_the_file_and_the_file_over_the_default() {
    let toml = "data = 'out/data'\nclasses = 'classes'\nexclude = ['*Dto', '*Test']";
    let by_default = project("report", "").unwrap();
    assert_eq!(by_default.workspace.data, Path::new("/no/such/shop/.ducat"));

    let by_file = project("report", toml).unwrap();
    assert_eq!(by_file.workspace.data, Path::new("/no/such/shop/out/data"));
    assert_eq!(by_file.workspace.exclude, ["*Dto", "*Test"]);
    assert_eq!(by_file.shown_classes, Classes::OfRun);

    let by_flags = project("report --data d --exclude *Till --classes c", toml).unwrap();
    assert_eq!(by_flags.workspace.data, Path::new("/no/such/shop/d"));
    assert_eq!(by_flags.workspace.exclude, ["*Till"]);
    assert_eq!(by_flags.shown_classes, Classes::OfWorkspace);
}

#[test]
fn a_class_path_is_read_as_java_reads_it() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = dunce::canonicalize(temporary.path()).unwrap();
    let jars = ["a.jar", "b.jar"].map(|name| folder.join(name));
    for jar in &jars {
        fs::write(jar, "").unwrap();
    }
    let class_path = std::env::join_paths([folder.join("*"), PathBuf::new(), folder.clone()]).unwrap();
    let settings = project("report", &format!("class-path = '{}'", class_path.display())).unwrap();
    assert_eq!(settings.workspace.class_path, [&jars[..], &[folder]].concat());
}

#[test]
fn a_setting_that_cannot_be_meant_is_refused_with_its_remedy() {
    assert_refused(project("report --sources absent", ""), "absent does not exist. Correct --sources.");
    assert_refused(
        project("report", "class-path = 'absent'"),
        "absent does not exist. Correct --class-path.",
    );
    assert_refused(project("report", "encoding = 'Klingon'"), "ducat knows no encoding `Klingon`");
    for (line, message) in [
        ("report --scope context --level 4", "there is no level 4"),
        ("report --level 2", "only context scope has levels"),
        ("report --scope state --criterion all-relations", "state scope has no edges"),
        ("check --scope class --min all-relations=80", "class scope has no edges"),
        ("check --scope class --min all-du-paths=80", "class scope has no du-paths"),
        ("check --scope context --min all-c-uses=80", "does not tell c-uses from p-uses"),
    ] {
        assert_refused(results(line, ""), message);
    }
}

#[test]
fn a_scope_brings_its_criterion_and_all_relations_its_scope() {
    for (line, toml, scope, criterion) in [
        ("report", "", Scope::Method, "all-uses"),
        ("report", "scope = 'path,class'", Scope::Path, "all-du-paths"),
        ("report --scope class", "scope = 'path'", Scope::Class, "all-uses"),
        ("report --scope relation", "", Scope::Relation, "all-relations"),
        ("report --criterion all-relations", "", Scope::Relation, "all-relations"),
        ("report --criterion line", "criterion = 'branch'", Scope::Method, "line"),
        ("report", "criterion = 'all-relations'", Scope::Relation, "all-relations"),
        ("report --scope method", "criterion = 'all-relations'", Scope::Method, "all-uses"),
        ("report", "criterion = 'all-relations'\nscope = 'state'", Scope::State, "all-uses"),
        ("check", "min = 'all-relations=80'", Scope::Relation, "all-relations"),
        ("check --min line=80", "min = 'all-relations=80'", Scope::Method, "all-uses"),
        ("report", "min = 'all-relations=80'", Scope::Method, "all-uses"),
    ] {
        let settings = results(line, toml).unwrap();
        assert_eq!((settings.scope, settings.criterion.name()), (scope, criterion), "{line} with {toml}");
    }
}

#[test]
fn a_result_passes_over_some_scopes_of_the_file_but_never_over_a_flag() {
    let toml = "scope = 'relation,context,class'";
    for (line, scope) in [
        ("report --format html", Scope::Relation),
        ("pairs", Scope::Relation),
        ("explain Cart.add", Scope::Context),
        ("suspects", Scope::Class),
        ("report --format sarif", Scope::Class),
        ("suspects --scope context", Scope::Context),
        ("report --format sarif --scope relation", Scope::Relation),
    ] {
        assert_eq!(results(line, toml).unwrap().scope, scope, "{line}");
    }
    assert_eq!(results("report --format lcov", "criterion = 'all-relations'").unwrap().scope, Scope::Method);
}

#[test]
fn the_files_diff_is_for_reports_gates_and_the_firewall() {
    let toml = "diff = 'main'";
    for (line, expected) in [("report", Some("main")), ("check --diff HEAD", Some("HEAD")), ("pairs", None)] {
        assert_eq!(results(line, toml).unwrap().diff.as_deref(), expected, "{line}");
    }
    for (line, expected) in [("firewall", Some("main")), ("firewall --changed Cart", None), ("order", None)] {
        let (arguments, file) = parse(line, toml);
        let settings = match &arguments.command {
            Command::Firewall(flags) => RelationSettings::of_firewall(flags, &file).unwrap(),
            Command::Order(flags) => RelationSettings::of_order(flags, &file),
            _ => unreachable!(),
        };
        assert_eq!(settings.changed.since.as_deref(), expected, "{line}");
    }
}

#[test]
fn each_scope_has_its_own_analysis_unless_the_user_names_one() {
    let analysis = |toml, scope| results("report", toml).unwrap().program.in_scope(scope).analysis;
    assert_eq!(analysis("", Scope::Relation), Analysis::Object);
    assert_eq!(analysis("", Scope::Context), Analysis::Andersen);
    assert_eq!(analysis("analysis = 'rta'", Scope::Context), Analysis::Rta);
}

#[test]
fn a_run_takes_lists_from_one_side_and_switches_from_both() {
    let toml = "scope = 'state,path'\nroute = 'arguments'\nappend = true\nunread = []";
    let run = |line| {
        let (arguments, file) = parse(line, toml);
        let Command::Run(flags) = &arguments.command else { unreachable!() };
        RunSettings::resolve(flags, &file, &project(line, toml).unwrap().workspace)
    };
    let RunSettings { recording, route, summary } = run("run -- mvn");
    assert_eq!(
        (recording.scopes, route, summary.scope),
        (Scope::State | Scope::Path, Route::Arguments, Scope::Method)
    );
    assert!(recording.append && !recording.per_test && recording.unread.is_empty());

    let RunSettings { recording, route, .. } = run("run --scope class --route environment --per-test -- mvn");
    assert_eq!((recording.scopes, route), (Scope::Class.into(), Route::Environment));
    assert!(recording.append && recording.per_test);
}

#[test]
fn a_flag_replaces_only_the_values_of_its_own_type_and_a_depth_flag_explores() {
    let states = |line| {
        let (arguments, file) = parse(line, "depth = 3\n[values]\nint = [1, 2]\nlong = 7");
        let Command::States(flags) = &arguments.command else { unreachable!() };
        StatesSettings::resolve(flags, &file).unwrap()
    };
    let exploring = states("states Stack --values int=5").exploring;
    assert_eq!(exploring.values, [("int".into(), vec!["5".into()]), ("long".into(), vec!["7".into()])]);
    assert_eq!(exploring.time, Duration::from_secs(20));
    let depths =
        ["states Stack", "states Stack --explore", "states Stack --depth 2"].map(|line| states(line).depth);
    assert_eq!(depths, [None, Some(3), Some(2)]);
}

#[test]
fn the_format_and_output_of_the_report_leave_other_results_alone() {
    let resolve = |line, toml| {
        let (arguments, file) = parse(line, toml);
        Destination::resolve(&arguments.command, &file)
    };
    let site = "format = 'html'\noutput = 'site'";
    let json = "format = 'json'\noutput = 'a.json'";
    for (line, toml, format, output) in [
        ("report", site, Format::Html, Some("site")),
        ("report --open", site, Format::Html, Some("site")),
        ("report -o other", site, Format::Html, Some("other")),
        ("report --format text", site, Format::Text, None),
        ("pairs", site, Format::Text, None),
        ("instrument", site, Format::Text, None),
        ("pairs", json, Format::Json, Some("a.json")),
        ("check", json, Format::Text, None),
        ("check", "format = 'json'", Format::Json, None),
        ("agent", json, Format::Text, None),
        ("graph Cart.add", json, Format::Dot, None),
        ("graph Cart.add", "format = 'svg'", Format::Svg, None),
    ] {
        let expected = Destination { format, output: output.map(PathBuf::from), ..Destination::default() };
        assert_eq!(resolve(line, toml).unwrap(), expected, "{line} with {toml}");
    }
    assert_refused(resolve("report --open --format json", ""), "--open shows the HTML report");
}
