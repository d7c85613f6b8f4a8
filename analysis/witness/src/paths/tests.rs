use ducat_classfile::ClassFile;
use ducat_method::Flow;
use ducat_method::feasibility::{Project, Prover};
use ducat_method::items::{ClassItems, Route};

use crate::{DefUsePath, Pair, PathFinder, StepKind};

/// A pair by its variable, the line of its definition (`None` on entry) and the line of its use.
type PairAt<'p> = (&'p str, Option<u16>, u16);

/// Compiles `members` as the body of a class, and tells the path of each pair as "approach; steps [overwritten at]".
///
/// It also holds the search to the analysis: each feasible pair has a path, which a debug build asserts, and the path has an
/// exception exactly if the pair is exceptional.
#[track_caller]
fn check(members: &str, expected: &[(PairAt, &str)]) {
    check_with(|finder| finder, members, expected);
}

#[track_caller]
fn check_with(
    set_up: impl for<'f, 'a> Fn(PathFinder<'f, 'a>) -> PathFinder<'f, 'a>,
    members: &str,
    expected: &[(PairAt, &str)],
) {
    let source = format!("class Case {{ {members} }}");
    let compiled = ducat_testing::compile(&[("Case.java", &source)]);
    let class = crate::aligned(compiled.class("Case"), &source);
    let (items, flows) = ClassItems::with_flows(&class, &|_| None);
    let project = Project::new([ClassFile::parse(compiled.class("Case")).unwrap()]);
    let mut found = Vec::new();
    for method in &items.methods {
        let flow = Flow::of(&class, &class.file.methods[method.index]).unwrap();
        let mut finder = set_up(PathFinder::new(&flow, method.line, &project));
        for pair in method.pairs.iter().filter(|pair| pair.route != Route::Unpredicted) {
            let mut prover = Prover::of(&flows[pair.instances[0].method].flow, &project);
            if prover.as_mut().is_some_and(|prover| prover.obstacle(&pair.instances[0]).is_some()) {
                continue;
            }
            let definition = &items.definitions[pair.definition];
            let path = finder.path(Pair { definition, read: pair.read, turn: pair.turn });
            let throws = path.steps.iter().any(|step| step.kind == StepKind::Throw);
            assert_eq!(throws, pair.route == Route::Exceptional, "{path:?}");
            let at = (definition.variable.as_str(), definition.at.map(|at| at.line), pair.read.line);
            found.push((at, told(&path)));
        }
    }
    for (pair, text) in expected {
        let paths: Vec<_> =
            found.iter().filter(|(at, _)| at == pair).map(|(_, text)| text.as_str()).collect();
        assert_eq!(paths.join(" | "), *text, "{pair:?}");
    }
}

fn told(path: &DefUsePath) -> String {
    let sentences: Vec<_> = path.approach.iter().chain(&path.steps).map(|step| &*step.sentence).collect();
    match path.overwritten_at.as_slice() {
        [] => sentences.join("; "),
        lines => format!("{} {lines:?}", sentences.join("; ")),
    }
}

#[test]
fn a_path_goes_round_the_definitions_that_overwrite_its_value() {
    check(
        "static int fare(int stops, boolean flat) {
            int fare = 5;
            if (flat)
                fare = 9;
            int total = 0;
            for (int stop = 0; stop < stops; stop++)
                total += fare;
            return total;
        }
        static int fare(String zone) {
            int fare = 1;
            switch (zone) {
                case \"far\": fare = 3; break;
                case \"near\": return fare;
                default: fare = 2;
            }
            return fare;
        }
        static int digits(int number) {
            int count = 0;
            do {
                count++;
            } while ((number /= 10) > 0);
            return count;
        }",
        &[
            (
                ("fare", Some(2), 7),
                "set fare at 2; make `flat` false at 3; enter the loop at 6; read fare at 7 [4]",
            ),
            (
                ("total", Some(5), 8),
                "make `flat` false at 3; set total at 5; leave the loop at 6; read total at 8 [7]",
            ),
            (
                ("flat", None, 3),
                "enter the method with flat set; read flat at 3; make `flat` true at 3 | \
                 enter the method with flat set; read flat at 3; make `flat` false at 3",
            ),
            (
                ("fare", Some(11), 14),
                "set fare at 11; take the case `\"near\"` of the switch at 12; read fare at 14",
            ),
            (("fare", Some(15), 17), "take the default of the switch at 12; set fare at 15; read fare at 17"),
            (("count", Some(22), 22), "set count at 22; go round the loop at 23; read count at 22"),
        ],
    );
}

#[test]
fn an_exceptional_pair_says_what_must_throw() {
    check(
        "static int parse(String text) {
            int step = 0;
            try {
                step = 1;
                int number = Integer.parseInt(text);
                step = 2;
                return 10 / number;
            } catch (NumberFormatException exception) {
                return step;
            } catch (ArithmeticException exception) {
                return -step;
            }
        }
        static int check(int[] sizes) {
            int step = 1;
            try {
                if (sizes[0] < 0)
                    throw new IllegalStateException();
                return 0;
            } catch (IllegalStateException exception) {
                return step;
            }
        }",
        &[
            (
                ("step", Some(4), 9),
                "set step at 4; make Integer.parseInt() at 5 throw NumberFormatException; read step at 9 [6]",
            ),
            (
                ("step", Some(6), 11),
                "set step at 6; make the division at 7 throw ArithmeticException; read step at 11",
            ),
            (
                ("step", Some(15), 21),
                "set step at 15; make `sizes[0] < 0` true at 17; throw IllegalStateException at 18; read step at 21",
            ),
        ],
    );
}

#[test]
fn paths_lead_into_the_copies_that_the_compiler_made() {
    let tests = "make `again` true at 10; make `soon` true at 10";
    check(
        "int visits = 1;
        Case() {}
        Case(int extra) { System.out.println(visits + extra); }
        void close(Runnable task, boolean again, boolean soon) {
            int state = 0;
            try {
                task.run();
                state = 1;
            } finally {
                if (again && soon)
                    visits += state;
            }
        }",
        &[
            (
                ("state", Some(5), 11),
                &format!("set state at 5; make Runnable.run() at 7 throw; {tests}; read state at 11 [8]"),
            ),
            (("state", Some(8), 11), &format!("set state at 8; {tests}; read state at 11")),
            (("this.visits", Some(1), 3), "set this.visits at 1; read this.visits at 3"),
        ],
    );
}

#[test]
fn a_branch_that_may_go_either_way_can_be_left_untold() {
    check_with(
        |finder| finder.without_needless_steps(),
        "static int fee(boolean loud, int kilos, boolean member, boolean free, boolean express) {
            if (loud) System.out.println();
            if (kilos < 0) throw new IllegalArgumentException();
            int rate = 4;
            if (member) rate = 1;
            for (int round = 0; round < kilos; round++) System.out.println();
            if (free) rate = 0;
            if (express) return rate;
            return 0;
        }",
        &[(
            ("rate", Some(5), 8),
            "make `member` true at 5; set rate at 5; make `free` false at 7; make `express` true at 8; read rate at 8 [7]",
        )],
    );
}

#[test]
fn a_step_names_each_operand_that_will_do() {
    check_with(
        |finder| finder.without_needless_steps(),
        "static int fee(int[] rates, int base) {
            int fee = base;
            if (rates != null && rates.length > 0) fee = rates[0];
            return fee;
        }",
        &[(
            ("fee", Some(2), 4),
            "set fee at 2; make `rates != null` false at 3, or make `rates.length > 0` false at 3; read fee at 4 [3]",
        )],
    );
}

#[test]
fn a_step_names_no_operand_that_a_later_step_rules_out() {
    check_with(
        |finder| finder.without_needless_steps(),
        "static int fee(boolean member, int kilos, int base) {
            int fee = base;
            if (!member && kilos < 9) return 0;
            if (member) return fee;
            return 1;
        }",
        &[(
            ("fee", Some(2), 4),
            "set fee at 2; make `!member` false at 3; make `member` true at 4; read fee at 4",
        )],
    );
}

#[test]
fn a_path_never_takes_both_outcomes_of_one_condition() {
    check(
        "static int fee(boolean member, int base) {
            int fee = base;
            if (member)
                base++;
            if (!member)
                return 0;
            return fee;
        }",
        &[(
            ("fee", Some(2), 7),
            "set fee at 2; make `member` true at 3; make `!member` false at 5; read fee at 7",
        )],
    );
}
