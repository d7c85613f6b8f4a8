//! A baseline as text.

use super::{Version, edited, versions};
use crate::baseline::{Baseline, Closure, FileError};
use crate::{Count, Criterion, Scope};

const SHOP: &str = "class Shop {
    enum Size { SMALL, LARGE }
    String label(String name, Size size, long[] prices, boolean sale) {
        int rate = 40;
        if (sale) //-
            rate = 0;
        switch (size) { case LARGE: rate++; } //-
        return name + \" [\\n\" + (prices[0] - 1) * rate; //-
    }
    int twice(int x) {
        return 2 * x;
    }
}";

fn shop() -> Vec<Version> {
    let tested = edited(SHOP, &[("(sale) //-", "(sale)"), ("switch (size) { case LARGE: rate++; } //-", "")]);
    versions("17", &[SHOP.into(), tested])
}

#[test]
fn a_gap_reads_like_its_source() {
    let text = shop()[0].baseline(Scope::Method);
    let method = "p000.Shop label(String, Size, long[], boolean): missed ";
    let gaps = text.lines().filter_map(|line| Some(line.split_once(": missed ")?.1.split_once(" [")?.0));
    let used = "`return name + \"[\\n\" + ((prices[0] - 1) * rate)`";
    let expected = [
        format!("c-use name: entry -> {used}"),
        format!("c-use prices: entry -> {used}"),
        format!("c-use rate: `rate += 1` -> {used}"),
        "c-use rate: `rate = 0` -> `rate += 1`".into(),
        format!("c-use rate: `rate = 0` -> {used}"),
        "c-use rate: `rate = 40` -> `rate += 1`".into(),
        format!("c-use rate: `rate = 40` -> {used}"),
        "p-use sale: entry -> `if (!sale)`".into(),
        "p-use sale: entry -> `if (sale)`".into(),
        "p-use size: entry -> `switch (size.ordinal()) case LARGE`".into(),
        "p-use size: entry -> `switch (size.ordinal()) default`".into(),
    ];
    assert_eq!(Vec::from_iter(gaps), expected);
    assert!(text.contains(method), "{text}");
    assert!(text.lines().filter(|line| !line.is_empty()).is_sorted(), "{text}");
}

#[test]
fn closed_gaps_and_totals_are_told() {
    let [before, after] = &shop()[..] else { unreachable!() };
    let (comparison, _) = after.against(&before.baseline(Scope::Method), Scope::Method);
    let count = |closure| comparison.closed.iter().filter(|gap| gap.closure == closure).count();
    // Both outcomes of `sale` are covered. Both of `size` have gone, and the three pairs of `rate++`.
    assert_eq!((count(Closure::Covered), count(Closure::Gone), comparison.unchanged), (2, 5, 4));
    let all_uses = [Count { covered: 1, total: 12 }, Count { covered: 3, total: 7 }];
    assert!(comparison.totals.contains(&(Criterion::AllUses, all_uses)), "{:?}", comparison.totals);
}

#[test]
fn a_method_without_pairs_that_loses_its_test_is_a_new_gap() {
    let door = &versions("17", &["class Door { boolean open;\nvoid shut() {\nopen = false;\n} }".into()])[0];
    let never_ran = door.baseline(Scope::Method);
    let new_after = |baseline: &str| {
        let (comparison, _) = door.against(baseline, Scope::Method);
        Vec::from_iter(comparison.new.iter().map(|gap| (gap.lead.line, gap.lead.message.to_string())))
    };
    assert_eq!(new_after(&never_ran), []);
    let ran = edited(&never_ran, &[("shut(): has line 0/2", "shut(): has line 2/2")]);
    assert_eq!(new_after(&ran), [(3, "no test runs 2 lines of `Door.shut()` any more".to_owned())]);
}

#[test]
fn a_file_is_the_same_however_an_editor_or_a_merge_has_left_it() {
    let text = shop()[0].baseline(Scope::Method);
    let reversed = Vec::from_iter(text.lines().rev()).join("\n");
    for saved in [
        text.replace('\n', "  \r\n"),
        text.replace('\n', "\r"),
        text.replace(' ', "\t"),
        reversed,
        text.repeat(2),
    ] {
        assert_eq!(Baseline::parse(&saved, "").unwrap().to_string(), text);
    }
}

#[test]
fn what_is_no_whole_baseline_is_refused() {
    let heading = "# ducat baseline, format 1, method scope\n";
    let method = "a.B c(): has line 1/2 [0000002a]\n";
    for (text, expected) in [
        (" \n".into(), FileError::Empty),
        (heading.into(), FileError::NoMethod),
        (method.into(), FileError::NoHeading("# ducat baseline, format 1".into())),
        (format!("{heading}<<<<<<< HEAD\n{method}=======\n>>>>>>> main\n"), FileError::Conflict(2)),
        (heading.replace('1', "2") + method, FileError::LaterFormat(2)),
        (format!("{heading}{method}{}", heading.replace("method", "flow")), FileError::BadLine(3)),
        (format!("{heading}{}", method.replace("1/2", "3/2")), FileError::BadLine(2)),
        (
            format!("{heading}{method}a.B c(): missed c-use x: entry -> `return x` [0123"),
            FileError::BadLine(3),
        ),
        (
            format!("{heading}a.B c(): missed c-use x: entry -> `x` [0123456789abcdef 3/2]"),
            FileError::BadLine(2),
        ),
    ] {
        assert_eq!(Baseline::parse(&text, "").err(), Some(expected), "{text}");
    }
}
