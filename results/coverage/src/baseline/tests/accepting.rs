//! Accepted gaps.

use super::{Version, edited, lines_where, versions};
use crate::baseline::{Accepted, GapScope};
use crate::{Criterion, Report, Scope};

const FEE: &str = "class Fee {
    static void log(Object any) {}
    void of(int x, boolean a, boolean b) {
        if (a)
            log(x); //-
        if (b)
            log(x); //-
    }
}";

type Edits<'e> = &'e [(&'e str, &'e str)];

fn with_accepted(version: &Version, text: &str) -> Report {
    let mut report = version.report(Scope::Method);
    report.warnings.clear();
    Accepted::parse(text).unwrap().apply(&mut report, &version.data, &version.options(Scope::Method));
    report.count();
    report
}

#[test]
fn an_entry_takes_out_its_own_gap_or_is_reported() {
    let second = "if (b)\n            log(x); //-";
    let cases: [(Edits, &[u16], &str); 6] = [
        (&[], &[7], ""),
        (&[("if (a)", "log(x);\nif (a)")], &[8], ""),
        (&[("Fee", "Charge")], &[7], ""),
        (
            &[(second, "if (b)\nlog(x);")],
            &[],
            "ducat-accepted.txt:3 no longer matches a gap in Fee.of(int, boolean, boolean): a test covers it",
        ),
        (&[(second, "")], &[], "its code has changed"),
        (&[("void of(", "void other("), ("if (a)", "log(a);\nif (a)")], &[], "its method is gone"),
    ];
    let versions = versions("17", &cases.map(|(edits, ..)| edited(FEE, edits)));
    let report = versions[0].report(Scope::Method);
    let id = report.requirements().find(|requirement| requirement.at.line == 7).unwrap().id;
    let scope = GapScope::of(&versions[0].options(Scope::Method));
    let text = Accepted::default().text_with(&Accepted::lines_for(
        &[id],
        "a -- b\n[c]",
        &report,
        &versions[0].data,
        scope,
    ));
    for (version, (_, lines, warning)) in versions.iter().zip(cases) {
        let report = with_accepted(version, &text);
        let is_accepted = |requirement: &crate::Requirement| {
            requirement.acceptance().is_some_and(|known| known.reason == "a -- b [c]")
        };
        assert_eq!(Vec::from_iter(lines_where(&report, is_accepted)), lines, "{}", version.source);
        assert_eq!(report.warnings.len(), usize::from(!warning.is_empty()), "{:?}", report.warnings);
        assert!(report.warnings.concat().contains(warning), "{:?}", report.warnings);
    }
    // `a` and `b` have two pairs each, and `x` has one besides the accepted one.
    let count = with_accepted(&versions[0], &text).totals[Criterion::AllUses];
    assert_eq!((count.covered, count.total), (4, 5));
}

#[test]
fn a_gap_of_flow_scope_takes_no_pair_of_method_scope_with_it() {
    let source = "class Fee { int of(boolean a) {\nint rate = a ? 0 : 40;\nreturn 2 * rate; //-\n} }";
    let version = &versions("17", &[source.into()])[0];
    let flows = version.report(Scope::Flow);
    let id = flows.requirements().find(|requirement| requirement.is_missed()).unwrap().id;
    let scope = GapScope::of(&version.options(Scope::Flow));
    let text =
        Accepted::default().text_with(&Accepted::lines_for(&[id], "why", &flows, &version.data, scope));
    let report = with_accepted(version, &text);
    assert_eq!((report.totals[Criterion::AllUses].missed(), report.warnings.len()), (1, 0));
}

#[test]
fn a_new_entry_goes_in_its_place_and_leaves_the_users_comments_alone() {
    let entry = |method: &str| {
        format!("a.B {method}(): c-use x: entry -> `x` [0123456789abcdef] [00000000] method scope -- why")
    };
    let [a, b, c, d] = ["a", "b", "c", "d"].map(entry);
    let heading = "# ducat accepted gaps, format 1";
    let text = format!("{heading}\r\n\r\n# Ask Kim.\r\n{b}\r\n");
    let grown = Accepted::parse(&text).unwrap().text_with(&[d.clone(), a.clone(), c.clone()]);
    assert_eq!(grown, format!("{heading}\n\n{a}\n\n# Ask Kim.\n{b}\n\n{c}\n\n{d}\n").replace('\n', "\r\n"));
}
