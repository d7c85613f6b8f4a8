//! Random programs that hand chosen values on, run plainly, under ducat and under the reference tracer.
//!
//! `DUCAT_PROGRAMS=1000` runs more of them, and `DUCAT_FIRST_SEED` others. `DUCAT_LARGE=1` has each class planned alone.

use crate::generated::{programs, set_tests_apart};
use crate::support::{Jdk, Run, number_from_environment, path_list, traced_flows, tracer};

const BATCH: usize = 100;

fn check(first_seed: usize, count: usize, jdk: &Jdk) {
    let sandbox = programs("flow", first_seed, count, jdk);
    set_tests_apart(&sandbox);
    if number_from_environment("DUCAT_LARGE", 0) == 1 {
        super::large::make_large(&sandbox);
    }
    let arguments = ["-cp", &path_list(&["classes".into(), "tests".into()]), "gen.Main"];
    let plain = sandbox.short_lived_java().args(arguments).run().succeeds().stdout;
    for scopes in ["method,flow", "class,flow"] {
        let traced = tracer::java(&sandbox, scopes, "traces").args(arguments).run().succeeds();
        assert!(traced.stdout == plain && traced.stderr.is_empty(), "{}", traced.stderr);
        let measured = sandbox.run_java(&["--classes", "classes", "--scope", scopes], &arguments).succeeds();
        assert!(measured.stdout == plain, "output differs from seed {first_seed} on");
        assert!(traced_flows::check(&sandbox) > 10 * count);
        if scopes == "method,flow" {
            traced_flows::check_proofs(&sandbox);
        }
        std::fs::remove_dir_all(sandbox.path("traces")).unwrap();
    }
}

fn check_batches(offset: usize, default_count: usize, jdk: &Jdk) {
    let first = offset + number_from_environment("DUCAT_FIRST_SEED", 0);
    let end = first + number_from_environment("DUCAT_PROGRAMS", default_count);
    for seed in (first..end).step_by(BATCH) {
        check(seed, BATCH.min(end - seed), jdk);
    }
}

#[test]
fn random_programs_print_the_same_and_cover_what_the_tracer_saw() {
    check_batches(0, 10, &Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_same_holds_on_the_oldest_and_newest_jdk() {
    for version in [8, 25] {
        check_batches(1_000_000, 3, &Jdk::version(version));
    }
}
