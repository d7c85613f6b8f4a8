//! Method scope. The aspects of `tests/projects/bank` change nothing that its plain classes do, so those
//! must have the same report woven and unwoven. The aspects are held against their comments.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use super::{Around, Time, Woven, ajc, jars, sources};
use crate::exports::check_lines_and_branches;
use crate::support::{Report, Run, Sandbox, expectations, files_under, path_list};

const PLAIN: &str = "tests/projects/bank/plain";
const ASPECTS: [&str; 3] =
    ["tests/projects/bank/code", "tests/projects/bank/annotated", "tests/projects/bank/introduced"];

/// What a report says of the plain classes, less the offsets.
fn findings(report: &Report) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let is_plain = |name: &str| name.starts_with("bank.Account") || name == "bank.Rated";
    for (class, method) in report.methods().filter(|(class, _)| is_plain(&class.name)) {
        let pairs = method.pairs.iter().map(|pair| {
            let def = (pair.def.line, pair.def.entry);
            let target = pair.target.as_ref().map(|target| target.line);
            let read = pair.r#use.line;
            let turn = (&pair.outcome, target);
            format!(
                "{} {} {def:?} {read} {turn:?} {} {}",
                pair.id, pair.variable, pair.status, pair.exceptional
            )
        });
        let unused =
            method.unused.iter().map(|unused| format!("unused {} {}", unused.variable, unused.def.line));
        let totals =
            ["branch", "all-nodes"].map(|criterion| format!("{criterion} {:?}", method.totals[criterion]));
        let lines = format!("from {} {:?} {:?}", method.line, method.lines, method.reason);
        let all = pairs.chain(unused).chain(totals).chain([lines]);
        found.extend(all.map(|item| format!("{}.{}{} {item}", class.name, method.name, method.descriptor)));
    }
    found
}

fn unwoven(time: Time) -> BTreeSet<String> {
    let project = Woven::of(PLAIN, &[], time, Around::Inlined);
    project.measure(&[], "bank.Account");
    findings(&project.sandbox.report())
}

static BY_AJC: LazyLock<BTreeSet<String>> = LazyLock::new(|| unwoven(Time::Compile));
static BY_JAVAC: LazyLock<BTreeSet<String>> = LazyLock::new(|| unwoven(Time::Binary));

fn check(time: Time, around: Around) -> (Woven, Report) {
    let project = Woven::of(PLAIN, &ASPECTS, time, around);
    let measured = project.measure(&["--scope", "state,path"], "bank.Loyalty");
    assert_eq!(measured.stdout, project.run_plainly("bank.Loyalty").stdout);
    let report = project.sandbox.report();
    let expected = if time == Time::Compile { &*BY_AJC } else { &*BY_JAVAC };
    let found = findings(&report);
    assert!(expected.len() > 100 && expected.iter().any(|item| item.contains("this.balance")));
    let mut problems: Vec<_> =
        expected.difference(&found).map(|item| format!("only unwoven: {item}")).collect();
    problems.extend(found.difference(expected).map(|item| format!("only woven: {item}")));
    for source in sources(&project.sandbox, "aspects") {
        let name = source.file_name().unwrap().to_str().unwrap();
        problems.extend(expectations::differences(name, &fs::read_to_string(&source).unwrap(), &report));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    check_names(&report);
    check_lines_and_branches(&project.sandbox, &report);
    let closures = files_under(&project.sandbox.path("classes"), "class");
    let has_closures =
        closures.iter().any(|closure| closure.to_string_lossy().contains("Account$AjcClosure"));
    assert_eq!(has_closures, around == Around::Closures && time != Time::Load);
    (project, report)
}

fn check_names(report: &Report) {
    let names = |class| {
        let mut methods: Vec<_> = report.class(class).methods.iter().collect();
        methods.sort_by_key(|method| (method.line, &method.name));
        methods
            .iter()
            .map(|method| format!("{}{}", method.name, method.descriptor))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        report.class_names().join(" ").replace("bank.", ""),
        "Account Account$Statement Audit Loyalty Meter Rated Sessions"
    );
    assert_eq!(
        names("bank.Audit"),
        "<init>()V after returning(J)V after throwing(Ljava/lang/IllegalStateException;)V \
         before(Lbank/Account;I)V around(I)J around()Ljava/lang/Object; if(I)Z before(I)V if(I)Z around(I)V \
         before()V after()V"
    );
    assert_eq!(
        names("bank.Loyalty"),
        "<init>()V Account.points()V Account.members()V Rated.stars()V Account.reward(I)I Account.enrol(I)I \
         Rated.promote(I)I Account.new(I)V Account.new(I)V around()I main([Ljava/lang/String;)V"
    );
    let annotated: Vec<_> =
        report.class("bank.Meter").methods.iter().map(|method| method.name.as_str()).collect();
    assert_eq!(annotated, ["<init>", "large", "entering", "returned", "timed", "passed"]);
}

#[test]
fn compile_time_weaving_and_the_views_of_it() {
    let (Woven { sandbox, .. }, report) = check(Time::Compile, Around::Inlined);
    let explain = |place| sandbox.ducat(&["explain", place]).succeeds();
    for name in ["Account.reward", "bank.Account.reward(int)", "Loyalty.Account.reward"] {
        explain(name).prints("Loyalty.Account.reward(int)").prints("if (bonus > points)");
    }
    for name in ["Audit.after returning", "Audit.afterReturning"] {
        explain(name).prints("Audit.after returning(long)");
    }
    explain("Account.drain").prints("Account.drain(Account, int)");
    let graph = |place: &str| sandbox.ducat(&["graph", place]);
    graph("Audit.around(I)J").succeeds().prints("use seen").prints("this.calls");
    let line = report.method("bank.Audit", "if").line;
    graph("Audit.if").exits(2).says(&format!("Audit.aj:{line}"));
    graph(&format!("Audit.aj:{}", line + 1)).succeeds().prints("digraph \"Audit.before(int)\"");

    sandbox.ducat(&["report", "--format", "html", "--output", "site"]).succeeds();
    let pages = files_under(&sandbox.path("site"), "html");
    let site: String = pages.iter().map(|page| crate::support::text_with_data(page)).collect();
    assert!(site.contains(r#""name":"after throwing("#) && site.contains(r#""name":"Account.reward(int)""#));
    assert!(!site.contains("ajc$") && !site.contains("aroundBody"));

    let ignoring = sandbox.report_with(&["--ignore", "Account.drain", "--ignore", "Audit.before"]);
    for (class, name) in [("bank.Account", "drain"), ("bank.Audit", "before")] {
        assert_eq!(ignoring.method(class, name).pairs[0].status, "ignored");
    }
}

#[test]
fn binary_weaving_with_closures() {
    check(Time::Binary, Around::Closures);
}

#[test]
fn load_time_weaving() {
    check(Time::Load, Around::Inlined);
}

#[test]
#[ignore = "slow: one more weaving"]
fn the_names_that_the_weaver_makes_up_are_not_taken_for_a_debug_table() {
    let sandbox = Sandbox::new();
    sandbox.copy(PLAIN, "src").copy(ASPECTS[1], "aspects").compile(&["-g:source,lines"]);
    std::fs::rename(sandbox.path("classes"), sandbox.path("unwoven")).unwrap();
    ajc(&sandbox)
        .args(["-cp", &path_list(&jars()[..1]), "-inpath", "unwoven"])
        .args(sources(&sandbox, "aspects"))
        .run()
        .succeeds();
    let pairs = |folder| {
        let report = Report::parse(&sandbox.ducat(&["pairs", folder, "--format", "json"]).succeeds().stdout);
        assert!(report.warnings.iter().any(|warning| warning.contains("has no variable names")));
        ["charge", "drain", "withdraw"].map(|name| report.method("bank.Account", name).pairs.len())
    };
    assert_eq!(pairs("classes"), pairs("unwoven"));
}

#[test]
#[ignore = "slow: the other three ways to weave"]
fn the_other_ways_to_weave() {
    check(Time::Compile, Around::Closures);
    check(Time::Binary, Around::Inlined);
    check(Time::Load, Around::Closures);
}
