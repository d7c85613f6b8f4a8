//! `states --explore`.

use std::collections::BTreeSet;

use super::{AMPLE_TIME, FOUR_VALUES, Machine, desk, of_source};
use crate::support::{Jdk, Sandbox};

fn check_bounded_stack(sandbox: &Sandbox) {
    let machine = Machine::explored(sandbox, "Recent", &FOUR_VALUES);
    let sizes = Vec::from_iter(
        machine.states.iter().map(|state| (&*state.id, state.concrete_states, &*state.fields["count"])),
    );
    assert_eq!(sizes, [("S1", 1, "0"), ("S2", 4, "1"), ("S3", 12, "2"), ("S4", 24, "3")]);
    assert_eq!((machine.concrete_states, &machine.warnings[..]), (41, &[][..]));
    let arrows = "S1 pop S1, S1 push S2, S2 pop S1, S2 push S2, S2 push S3, S3 pop S2, S3 push S3, S3 push S4, \
        S4 pop S3, S4 push S4, init <init> S1";
    assert_eq!(machine.arrows().join(", "), arrows);
    assert_eq!(
        machine.states.iter().filter_map(|state| state.fields.get("documents")).collect::<Vec<_>>(),
        ["[0, 0, 0]"]
    );
}

#[test]
fn a_bounded_stack_has_41_concrete_states_4_states_and_11_transitions() {
    check_bounded_stack(&desk());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_oldest_and_the_newest_jdk_explore_and_record_alike() {
    for jdk in [8, 25].map(Jdk::version) {
        let sandbox = Sandbox::new().on(&jdk);
        sandbox
            .copy("tests/projects/machines", "src")
            .compile(&[])
            .write("ducat.toml", "classes = 'classes'");
        // The explorer takes the JDK of the last run.
        sandbox.run_java(&["--states", "Safe,Paper"], &["-cp", "classes", "desk.Day"]).succeeds();
        check_bounded_stack(&sandbox);
        let recorded = Machine::of(&sandbox, &["Safe"]);
        assert_eq!(
            (recorded.concrete_states, recorded.transitions.len(), recorded.warnings.len()),
            (6, 7, 0)
        );
        sandbox.ducat(&[["generate", "Recent"], AMPLE_TIME].concat()).succeeds().prints("Wrote ");
        check_lambdas(Sandbox::new().on(&jdk));
    }
}

#[test]
fn the_concrete_machine_has_each_call_on_each_state() {
    let machine = Machine::explored(&desk(), "Recent", &[&FOUR_VALUES[..], &["--concrete"]].concat());
    assert_eq!((machine.states.len(), machine.transitions.len()), (41, 1 + 41 * 5));
    assert_eq!(Vec::from_iter(machine.calls_of("push")), ["push(1)", "push(2)", "push(3)", "push(4)"]);
}

#[test]
fn a_large_machine_is_sliced_by_what_decides_most_unless_the_user_chooses() {
    let flags = ["a", "b", "c", "d"].map(|flag| {
        format!("private boolean {flag}; public void flip{flag}() {{ if ({flag}) {flag} = false; else {flag} = true; }}")
    });
    let uses = ["read", "write", "seek", "flush", "mark", "skip", "reset", "lock"].map(|method| {
        format!("public void {method}() {{ if (name == null) throw new IllegalStateException(); }}")
    });
    let source = format!(
        r#"public class Port {{ private String name; public void open() {{ name = "p"; }} {} {} }}"#,
        flags.concat(),
        uses.concat()
    );
    let sandbox = of_source("Port", &source);
    let traits = |more: &[&str]| {
        let machine = Machine::explored(&sandbox, "Port", more);
        Vec::from_iter(machine.states.iter().map(|state| state.traits.join(", ")))
    };
    assert_eq!(traits(&[]), ["name = null", "name != null"]);
    assert_eq!(traits(&["--all"]).len(), 2 * 16);
    assert_eq!(
        traits(&["--by", "a,read"]),
        [
            "a = false, read() throws",
            "a = true, read() throws",
            "a = false, read() works",
            "a = true, read() works"
        ]
    );
    sandbox.ducat(&["states", "Port", "--depth", "1", "--by", "nome"]).exits(2).says("These do: name, ");
}

#[test]
fn a_limit_says_what_it_left_out() {
    let sandbox = desk();
    let shallow = Machine::explored(&sandbox, "Recent", &[&FOUR_VALUES[..], &["--depth", "1"]].concat());
    assert_eq!((shallow.concrete_states, shallow.states.len(), shallow.transitions.len()), (5, 2, 5));
    shallow.warns("reached its depth, and left out 12 concrete states at 2 calls");
    let small = Machine::explored(&sandbox, "Recent", &["--max-states", "3"]);
    assert_eq!(small.states.len(), 3);
    small.warns("--max-states");
}

#[test]
fn compared_constants_and_built_objects_are_arguments_and_a_throw_is_a_transition() {
    let machine = Machine::explored(&desk(), "Safe", &[]);
    let fields = |id: &str| &machine.states.iter().find(|state| state.id == id).unwrap().fields;
    let thrown = Vec::from_iter(machine.transitions.iter().filter(|transition| transition.throws.is_some()));
    assert_eq!(
        Vec::from_iter(
            thrown.iter().map(|transition| (&*fields(&transition.from)["door"], &*transition.method))
        ),
        [("JAMMED", "enter")]
    );
    let stored = machine
        .transitions
        .iter()
        .find(|transition| transition.method == "store" && transition.from != transition.to)
        .unwrap();
    assert_eq!(stored.sequence, ["new Safe()", "enter(4711)", "store(new Paper(true))"]);
    assert_eq!(fields(&stored.to)["papers"], "[<Paper>]");
}

#[test]
fn a_call_that_hangs_exits_or_fills_the_heap_is_cut_off_and_the_rest_goes_on() {
    let sandbox = desk();
    let machine = Machine::explored(&sandbox, "Shredder", &[]);
    let cut_off = Vec::from_iter(
        machine.cut_off.iter().map(|call| format!("{}: {}", call.sequence[1..].join(" "), call.reason)),
    );
    assert_eq!(
        cut_off,
        [
            "turnOn() hoard(): runs out of memory",
            "turnOn() quit(): exits with code 7",
            "turnOn() spin(): hangs"
        ]
    );
    let arrows = machine.arrows();
    assert_eq!(arrows[5..], ["S2 recurse S2 StackOverflowError", "S2 turnOn S2", "init <init> S1"]);
    assert!(!sandbox.path("litter.txt").exists());
}

#[test]
fn addresses_and_fields_that_vary_by_chance_tell_no_states_apart() {
    let machine = Machine::explored(&desk(), "Stamp", &[]);
    assert_eq!(machine.concrete_states, 2);
    machine.warns("desk.Stamp.number differs when the same calls are repeated");
}

#[test]
fn the_shape_of_a_graph_tells_states_apart() {
    let source = "public class Pair {
        private int[] left = {0}, right = {0};
        public void share() { right = left; }
        public void part() { right = new int[1]; }
    }";
    let machine = Machine::explored(&of_source("Pair", source), "Pair", &["--concrete"]);
    assert_eq!(
        machine.arrows(),
        ["C1 part C1", "C1 share C2", "C2 part C1", "C2 share C2", "init <init> C1"]
    );
}

#[test]
fn a_callees_branches_count_and_those_of_its_initialiser_do_not() {
    let source = "public class Tap {
        private int turns;
        public void turn() { turns = Valve.next(turns); }
        public String toString() { return turns == 1 ? \"\" : \"tap\"; }
        static class Valve {
            static final int LAST = last();
            static int last() { return System.nanoTime() != 0 ? 3 : 0; }
            static int next(int turns) { return turns < LAST ? turns + 1 : turns; }
        }
    }";
    let machine = Machine::explored(&of_source("Tap", source), "Tap", &[]);
    assert_eq!(machine.arrows(), ["S1 turn S1", "S1 turn S2", "S2 turn S2", "init <init> S1"]);
    assert_eq!(Vec::from_iter(machine.conditions_of("turn")), ["!(turns < LAST)", "turns < LAST"]);
}

#[test]
fn a_builder_serves_a_class_that_hides_its_constructor() {
    let source = "public class Lamp {
        private boolean isOn;
        private Lamp() {}
        public static Builder builder() { return new Builder(); }
        public void toggle() { isOn = isOn ? false : true; }
        public static class Builder { private Builder() {} public Lamp build() { return new Lamp(); } }
    }";
    let machine = Machine::explored(&of_source("Lamp", source), "Lamp", &[]);
    assert_eq!(
        machine.transitions.last().unwrap().sequence,
        ["Lamp.builder().build()", "toggle()", "toggle()"]
    );
}

/// The states of a test's JVM must be found again in the explorer's, where lambdas have other names.
fn check_lambdas(sandbox: Sandbox) {
    let source = "public class Gate {
        private Runnable next = this::open;
        public void step() { next.run(); }
        private void open() { next = this::shut; }
        private void shut() { next = this::lock; }
        private void lock() {}
        public static void main(String[] words) { Runnable other = () -> {}; other.run(); new Gate().step(); }
    }";
    sandbox.write("src/Gate.java", source).compile(&[]).write("ducat.toml", "classes = 'classes'");
    sandbox.run_java(&["--states", "Gate"], &["-cp", "classes", "Gate"]).succeeds();
    let machine = Machine::explored(&sandbox, "Gate", &["--concrete"]);
    assert_eq!(machine.arrows(), ["C1 step C2", "C2 step C3", "C3 step C3", "init <init> C1"]);
    assert_eq!(machine.transitions.iter().filter(|transition| transition.tested == Some(true)).count(), 2);
}

#[test]
fn lambdas_differ_by_the_method_that_they_call() {
    check_lambdas(Sandbox::new());
}

#[test]
fn a_subclass_of_the_jdks_shows_its_fields() {
    let source = "public class Tally extends java.io.StringReader {
        private boolean isUsed;
        public Tally() { super(\"\"); }
        public void use() { if (!isUsed) isUsed = true; }
    }";
    let machine = Machine::of(&of_source("Tally", source), &["Tally", "--depth", "1"]);
    let values = BTreeSet::from_iter(machine.states.iter().map(|state| &*state.fields["isUsed"]));
    assert_eq!(Vec::from_iter(values), ["false", "true"]);
}

#[test]
fn a_change_that_no_shape_shows_does_not_reach_the_next_call() {
    let source = "public class Secret {
        private final ThreadLocal<String> word = new ThreadLocal<>();
        public void first() { word.set(\"set\"); }
        public void second() { if (word.get() != null) throw new IllegalStateException(); }
    }";
    let machine = Machine::explored(&of_source("Secret", source), "Secret", &[]);
    assert_eq!(machine.arrows(), ["S1 first S1", "S1 second S1", "init <init> S1"]);
}

#[test]
fn a_state_that_cannot_be_reached_again_is_left_out_with_a_warning() {
    let source = "public class Fuse {
        private static int blows;
        private boolean isBlown;
        public void blow() { stop(blows++ / 3); isBlown = true; }
        private static void stop(int code) { java.util.stream.IntStream.range(0, code).forEach(System::exit); }
    }";
    let machine = Machine::explored(&of_source("Fuse", source), "Fuse", &[]);
    machine.warns("it left out 1 concrete state, since the calls that lead there failed");
}
