//! What the stored types answer about themselves.

use std::path::Path;

use super::{class, id};
use crate::*;

#[test]
fn evidence_tells_missed_from_unwatched() {
    let [circle, star] = ["Circle", "Star"].map(NameHash::of);
    let mut facts = vec![
        (Fact::Ran { first: 0, last: 4 }, true),
        (Fact::Ran { first: 8, last: 9 }, false),
        (Fact::Left(Exit { from: 4, to: None }), false),
        (Fact::Received { at: 1, class: circle }, false),
        (Fact::Received { at: 1, class: star }, true),
        (Fact::Received { at: 3, class: circle }, true),
    ];
    facts.sort();
    let evidence = MethodEvidence { method: 0, depth: Depth::Pairs, facts };
    let has_run = [0, 4, 5, 8, 10].map(|offset| evidence.observed(Fact::Ran { first: offset, last: offset }));
    assert_eq!(has_run, [Some(true), Some(true), None, Some(false), None]);
    let has_left = [None, Some(8)].map(|to| evidence.observed(Fact::Left(Exit { from: 4, to })));
    assert_eq!(has_left, [Some(false), None]);
    let receivers = [1, 2, 3].map(|offset| Vec::from_iter(evidence.receivers_at(offset)));
    assert_eq!(receivers, [vec![star], vec![], vec![circle]]);
}

#[test]
fn a_claim_holds_for_its_own_bits_or_without_a_mask_for_any() {
    let claim = |site, mask| Claim { site, mask, fact: Fact::Watched(Layer::Paths) };
    assert_eq!([0, 0b001, 0b110].map(|bits| claim(0, 0b010).holds(bits)), [false, false, true]);
    assert_eq!([0, 0b001].map(|bits| claim(0, 0).holds(bits)), [false, true]);

    let claims = vec![claim(0, 0), claim(1, 0b001), claim(1, 0b100), claim(9, 1)];
    let table = SiteTable { sites: 2, methods: vec![MethodSites { method: 0, depth: Depth::Pairs, claims }] };
    assert_eq!(table.complete_masks(), [0, 0b101]);
}

#[test]
fn the_reads_after_a_lost_table_are_left_out() {
    let mut builder = ReadTableBuilder::default();
    let tables = [1, 2, 3].map(|line| {
        let field = FieldName { class: "Cart".into(), name: "total".into() };
        let stack = [StackFrame { class: id(&class("Cart", 1)), method: 0, line }];
        let read = builder.numbers(&field, [&stack, &stack, &stack]);
        builder.add(read);
        builder.take()
    });
    let lines_with = |intact: &[usize]| {
        let mut joined = ReadTable::default();
        for &table in intact {
            joined.append(tables[table].clone());
        }
        Vec::from_iter(joined.into_reads().iter().map(|read| read.stacks[2][0].line))
    };
    assert_eq!(lines_with(&[0, 1, 2]), [1, 2, 3]);
    assert_eq!(lines_with(&[0, 2]), [1]);
    assert!(lines_with(&[1, 2]).is_empty() && tables[1].clone().into_reads().is_empty());
}

#[test]
fn an_effect_is_read_from_the_users_words() {
    let parse = |effect| Override::new("Cart#add", effect).ok().map(|stated| (stated.reads, stated.changes));
    assert_eq!(parse("reads"), Some((true, vec![])));
    assert_eq!(parse("Changes, changes 2"), Some((false, vec![0, 2])));
    assert_eq!(parse("reads and changes parameter 1"), Some((true, vec![1])));
    assert_eq!(["", "writes", "changes 0", "changes 256"].map(parse), [None, None, None, None]);
}

#[test]
#[cfg(unix)]
fn a_path_starts_at_the_project_if_it_is_in_any_of_its_modules() {
    let mut project = Project { folder: "/work/shop".into(), ..Project::default() };
    project.build.add_module(Module { folder: "../api".into(), ..Module::default() });
    let cases = [
        ("/work/shop/a/A.class", "a/A.class"),
        ("/work/api/B.class", "../api/B.class"),
        ("/work/lib.jar", "/work/lib.jar"),
    ];
    for (path, described) in cases {
        assert_eq!(project.describe(Path::new(path)), described);
        assert_eq!(project.resolve(described), Path::new(path));
    }
}

#[test]
fn stored_paths_are_compared_by_whole_names() {
    assert_eq!(["a", "a/b", "ab"].map(|path| is_within(path, "a")), [true, true, false]);
    assert_eq!(["a", "../a", "/a", "C:/a"].map(|path| is_within(path, "")), [true, false, false, false]);
    assert_eq!([join("a", "b"), join("a", "../b"), join("a", "..")], ["a/b", "b", ""]);
}
