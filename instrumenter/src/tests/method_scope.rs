//! Where the probes of method scope stand, and what they prove.

use ducat_classfile::opcode::{IALOAD, NEWARRAY};
use ducat_data::Fact;

use super::{Probed, probe};
use crate::Options;

#[track_caller]
fn check(method: &str, proofs: &[&str]) {
    assert_eq!(probe("Samples", &Options::default()).proofs(method), proofs);
}

#[test]
fn code_that_cannot_throw_shares_one_probe() {
    check("straight", &["lines 1-2"]);
}

#[test]
fn a_probe_stands_before_each_instruction_that_can_throw() {
    check("calls", &["line 1", "line 2", "line 3"]);
    assert_eq!(probe("Samples", &Options::default()).calls("calls"), ["hit", "f", "hit", "f", "hit"]);
}

#[test]
fn each_way_into_a_join_proves_what_led_there() {
    check(
        "joins",
        &["line 4, pair 1>4, pair 3>4", "lines 1-2, jump at 2", "lines 1-2, no jump at 2, line 3"],
    );
}

#[test]
fn variables_that_meet_at_a_probe_share_its_site_and_no_bit() {
    let probed = probe("Samples", &Options::default());
    let claims = probed.sites("twoVariables").claims.iter();
    let pairs: Vec<_> = claims.filter(|claim| matches!(claim.fact, Fact::Reached { .. })).collect();
    assert_eq!(pairs.len(), 4);
    assert!(pairs.iter().all(|claim| claim.site == pairs[0].site && claim.mask.count_ones() == 1));
    assert_eq!(pairs.iter().fold(0, |all, claim| all | claim.mask).count_ones(), 4);
}

#[test]
fn only_a_loop_without_calls_gets_a_copy() {
    let probed = probe("Samples", &Options::default());
    assert_eq!(probed.count("sum", IALOAD), 2);
    assert_eq!(probed.count("callsInLoop", IALOAD), 1);
}

#[test]
fn many_shadows_in_a_loop_move_to_an_array_but_not_those_of_a_copy_or_beside_a_lock() {
    let each = |statement: &str| {
        String::from_iter(('a'..='m').map(|name| statement.replace('#', &name.to_string())))
    };
    let (declarations, steps) = (each("int # = 0;"), each("# += Math.abs(#);"));
    let source = format!(
        "class Many {{
            void loop(int n) {{ {declarations} while (n-- > 0) {{ {steps} }} }}
            void noLoop(int n) {{ {declarations} {} {steps} }}
            void copied(int n) {{ {declarations} while (n-- > 0) {{ {} }} }}
            void locked(int n) {{ {declarations} synchronized (this) {{ while (n-- > 0) {{ {steps} }} }} }}
        }}",
        each("if (n > 0) #++;"),
        each("# += n;"),
    );
    let class = ducat_testing::compile(&[("Many.java", &source)]).class("Many").to_vec();
    let probed = Probed::of(class.leak(), &Options::default());
    assert_eq!(
        ["loop", "noLoop", "copied", "locked"].map(|method| probed.count(method, NEWARRAY)),
        [1, 0, 0, 0]
    );
}
