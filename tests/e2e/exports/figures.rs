//! The formats that hold lines and branches: JaCoCo's XML, Cobertura and LCOV.

use super::jacoco_xml::{Count, Line, all, counters, lines, names, number, parse};
use super::{PARCEL, export, git, parcels};
use crate::support::{Report, Run, Sandbox, files_under, path_list};

/// A build whose modules `app` and `libs/core` both have a class in the package `shop`.
pub fn two_modules() -> Sandbox {
    let sandbox = Sandbox::new();
    let modules = [
        ("libs/core", "Rate", "public static int of(int kilos) {\n return kilos > 9 ? 2 : 1;\n }"),
        ("app", "Main", "public static void main(String[] all) {\n Rate.of(1);\n }"),
    ];
    let class_path =
        path_list(&modules.map(|(module, ..)| sandbox.path(&format!("{module}/target/classes"))));
    for (module, class, body) in modules {
        let source = format!("{module}/src/main/java/shop/{class}.java");
        sandbox.write(&source, format!("package shop;\npublic class {class} {{\n{body}\n}}\n"));
        let output = format!("{module}/target/classes");
        sandbox.javac().args(["-g", "-cp", &class_path, "-d", &output, &source]).run().succeeds();
    }
    sandbox.run_java(&[], &["-cp", &class_path, "shop.Main"]).succeeds();
    sandbox
}

fn values<'t>(tracefile: &'t str, record: &str) -> Vec<&'t str> {
    tracefile.lines().filter_map(|line| line.strip_prefix(record)?.strip_prefix(':')).collect()
}

/// Holds JaCoCo's XML against the report of the last run, and against the lengths of the sources.
pub fn check_lines_and_branches(sandbox: &Sandbox, report: &Report) {
    let xml = export(sandbox, "jacoco", &[]);
    let totals = counters(parse(&xml).root_element());
    let total = |kind| totals.get(kind).copied().unwrap_or_default();
    assert_eq!([total("LINE"), total("BRANCH")], [report.total("line"), report.total("branch")]);
    let numbers = lines(&xml);
    for source in ["java", "kt", "scala", "groovy", "aj"]
        .iter()
        .flat_map(|extension| files_under(&sandbox.folder, extension))
    {
        let length = std::fs::read_to_string(&source).unwrap().lines().count() as u64;
        let is_this = |file: &str| source.ends_with(file.rsplit('/').next().unwrap());
        assert_eq!(numbers.keys().find(|(file, number)| is_this(file) && *number > length), None);
    }
}

#[test]
fn the_totals_are_those_of_the_report() {
    let sandbox = parcels();
    check_lines_and_branches(&sandbox, &sandbox.report());
    let jacoco = counters(parse(&export(&sandbox, "jacoco", &[])).root_element());
    assert_eq!([jacoco["METHOD"], jacoco["CLASS"], jacoco["COMPLEXITY"]], [(6, 10), (2, 2), (8, 17)]);

    let cobertura = export(&sandbox, "cobertura", &[]);
    let root = parse(&cobertura);
    let total =
        |kind| ["covered", "valid"].map(|prefix| number(root.root_element(), &format!("{kind}-{prefix}")));
    assert_eq!(
        ["lines", "branches"].map(|kind| Count::from(total(kind))),
        [jacoco["LINE"], jacoco["BRANCH"]]
    );

    let lcov = export(&sandbox, "lcov", &[]);
    assert_eq!(
        ["LH", "LF"].map(|key| values(&lcov, key)[0].parse::<u64>().unwrap()),
        <[u64; 2]>::from(jacoco["LINE"])
    );
}

#[test]
fn instructions_stop_at_a_throw_and_copies_count_once() {
    let lines = lines(&export(&parcels(), "jacoco", &[]));
    let line = |number| lines[&("post/Parcel.java".to_owned(), number)];
    // Of `aload, trim, parseInt, bipush, if_icmple`, the second throws.
    assert_eq!(line(27), Line { instructions: (2, 5), branches: (0, 2) });
    assert_eq!(line(36), Line { instructions: (2, 2), branches: (0, 0) });
    assert_eq!(line(41), Line { instructions: (0, 4), branches: (0, 0) });
}

#[test]
fn lcov_leaves_out_what_genhtml_2_would_refuse() {
    let lcov = export(&parcels(), "lcov", &[]);
    // Lines 27 and 49 ran and their decisions did not. `run` did not, on a line that did.
    let branches: Vec<_> =
        values(&lcov, "BRDA").iter().filter_map(|record| record.split(',').next()).collect();
    assert_eq!(branches, ["9", "9", "13", "13", "20", "20", "54", "54", "54", "54"]);
    assert!(values(&lcov, "FNDA").contains(&"0,Parcel.unsent(I)I"), "{lcov}");
    assert!(!lcov.contains(".run()") && !lcov.contains("lambda"), "{lcov}");
}

#[test]
fn one_report_has_every_module() {
    let sandbox = two_modules();
    let jacoco = export(&sandbox, "jacoco", &[]);
    let jacoco = parse(&jacoco);
    assert_eq!(names(jacoco.root(), "group"), ["app", "core"]);
    assert_eq!(names(all(jacoco.root(), "group")[1], "class"), ["shop/Rate"]);
    assert_eq!(counters(jacoco.root_element())["LINE"], sandbox.report().total("line"));

    let sources = ["app/src/main/java/shop/Main.java", "libs/core/src/main/java/shop/Rate.java"];
    let cobertura = export(&sandbox, "cobertura", &[]);
    let cobertura = parse(&cobertura);
    assert_eq!(names(cobertura.root(), "package"), ["shop"]);
    assert!(
        all(cobertura.root(), "class").iter().map(|class| class.attribute("filename").unwrap()).eq(sources)
    );
    assert_eq!(values(&export(&sandbox, "lcov", &[]), "SF"), sources);
}

#[test]
fn a_class_that_was_compiled_twice_is_listed_once() {
    let sandbox = parcels();
    let once = export(&sandbox, "jacoco", &[]);
    let mut javac = sandbox.javac();
    javac.args(["-d", "a-copy"]).args(files_under(&sandbox.path("src"), "java")).run().succeeds();
    let options = ["--classes", "a-copy", "--classes", "classes"];
    sandbox.run_java(&options, &["-cp", "classes", "post.Parcel"]).succeeds();
    assert_eq!(sandbox.report().classes.len(), 4);
    assert_eq!(export(&sandbox, "jacoco", &[]), once);
}

#[test]
fn paths_for_a_code_host_start_at_the_top_of_the_repository() {
    let sandbox = parcels();
    git(&sandbox, &["init", "--quiet", ".."]);
    for format in ["cobertura", "sarif", "markdown"] {
        assert!(export(&sandbox, format, &[]).contains(&format!("project/{PARCEL}")), "{format}");
    }
    assert_eq!(values(&export(&sandbox, "lcov", &[]), "SF"), [PARCEL]);
}

#[test]
fn classes_without_debug_tables_have_counters_and_no_lines() {
    let sandbox = parcels();
    let mut expected = counters(parse(&export(&sandbox, "jacoco", &[])).root_element());
    sandbox.compile(&["-g:none"]).measure(&["post.Parcel"]).succeeds();
    let jacoco = export(&sandbox, "jacoco", &[]);
    let mut actual = counters(parse(&jacoco).root_element());
    expected.remove("LINE");
    // With no lines to prove there are fewer probes, so less is known of where a throw stopped.
    assert_eq!(actual.remove("INSTRUCTION").unwrap().1, expected.remove("INSTRUCTION").unwrap().1);
    assert_eq!(actual, expected);
    assert!(lines(&jacoco).is_empty());
    assert_eq!(export(&sandbox, "lcov", &[]), "");
}

#[test]
fn every_format_is_the_same_in_another_checkout() {
    let one = parcels();
    let other = parcels();
    for format in ["jacoco", "cobertura", "lcov", "sarif", "markdown"] {
        assert_eq!(export(&one, format, &["--output", "reports/file"]), "");
        assert_eq!(String::from_utf8(one.read("reports/file")).unwrap(), export(&other, format, &[]));
    }
}
