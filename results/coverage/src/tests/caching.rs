//! A report from the cache is the one that the analysis would give.

use std::fs;
use std::path::Path;

use ducat_data::{Depth, Fact, MethodEvidence};

use super::*;

const PICKY: &str = "package shop;
public class Cart {
    public void add(int price, boolean free) {
        boolean found = false;
        int unused = 1;
        if (free) found = true;
        if (found) take(free ? 0 : price, 0);
    }
    private void take(int cost, int needless) {
        if (cost == 0) System.out.println();
    }
    public int sum() { return 0; }
}";

/// All that a report has of its classes.
fn described(
    data: &ExecutionData,
    scope: Scope,
    cache: Option<&Path>,
    shows: &(dyn Fn(&str) -> bool + Sync),
) -> String {
    let report =
        Report::build(data, &Options { cache, shows, ..Options::new(&data.project, scope) }).unwrap();
    let classes = report.classes.iter().map(|class| {
        format!(
            "{:?}",
            (&class.name, &class.source, class.has_run, &class.methods, &class.definitions, class.totals)
        )
    });
    classes.collect()
}

#[track_caller]
fn check(data: &ExecutionData, scope: Scope, cache: &Path) {
    assert_eq!(described(data, scope, Some(cache), &|_| true), described(data, scope, None, &|_| true));
}

#[test]
fn the_cache_grows_with_the_classes_that_are_shown_and_then_stays() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache");
    let data = data_of(PICKY);
    assert!(
        described(&data, Scope::Method, Some(&cache), &|class| class == "shop.Cart").contains("Infeasible")
    );
    let of_one_class = fs::metadata(&cache).unwrap().len();
    check(&data, Scope::Method, &cache);
    assert!(fs::metadata(&cache).unwrap().len() > of_one_class);

    // An analysis would write the file again.
    let file = fs::File::options().write(true).open(&cache).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    check(&data, Scope::Method, &cache);
    assert_eq!(fs::metadata(&cache).unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    check(&data, Scope::Flow, &cache);
    check(&data, Scope::Flow, &cache);
}

#[test]
fn other_evidence_other_classes_and_damage_all_outdate_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache");
    let mut data = data_of(PICKY);
    for has_run in [true, false] {
        let facts = vec![(Fact::Ran { first: 0, last: u16::MAX }, has_run)];
        let evidence = MethodEvidence { method: 0, depth: Depth::Pairs, facts };
        for class in data.classes.values_mut() {
            class.methods = Some([(0, evidence.clone())].into());
        }
        check(&data, Scope::Method, &cache);
    }
    let data = data_of(CART);
    check(&data, Scope::Method, &cache);
    let whole = fs::read(&cache).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    for contents in [&damaged, &whole[..whole.len() / 2], &[]] {
        fs::write(&cache, contents).unwrap();
        check(&data, Scope::Method, &cache);
        assert_eq!(fs::read(&cache).unwrap().len(), whole.len());
    }
    check(&data, Scope::Method, &folder.path().join("absent/cache"));

    fs::write(&cache, "the user's own").unwrap();
    check(&data, Scope::Method, &cache);
    assert_eq!(fs::read_to_string(&cache).unwrap(), "the user's own");
}
