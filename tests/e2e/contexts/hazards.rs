//! What could leave a thread with the wrong calls open, or change the program.

use ducat_collector::Store;

use super::{Contexts, measure, of_source};
use crate::support::Sandbox;

/// Gives the covered tuples after `Driver`, which is not measured.
fn driven(source: &str, driver: &str) -> Vec<String> {
    let sandbox = of_source(
        "Driver",
        &format!(
            "{source}\nclass Driver {{ public static void main(String[] words) throws Exception {{ {driver} }} }}"
        ),
    );
    measure(&sandbox, &["--exclude", "Driver"], &["Driver"]).succeeds();
    Contexts::of(&sandbox, &["report", "--exclude", "Driver"]).covered().into_iter().collect()
}

const CELL: &str = "class Cell { int n; void set() { n = 1; } int get() { return n; } }";
const USE_CELL: &str = "Cell cell = new Cell(); cell.set(); cell.get();";

#[test]
fn an_exception_that_reaches_a_test_closes_every_call() {
    let source = format!(
        "{CELL}
        class Base {{ Base(int n) {{ if (n < 0) throw new IllegalStateException(); }} }}
        class Early extends Base {{ Early() {{ super(Deep.fail()); }} Early(int n) {{ super(n); }} Early(long n) {{ this((int) n); }} }}
        class Sized extends java.util.ArrayList<String> {{ Sized(int n) {{ super(Deep.same(n)); }} }}
        class Tight extends Sized {{ Tight() {{ super(-1); }} }}
        class Format extends java.text.MessageFormat {{ Format() {{ this(1); }} Format(int n) {{ this(1L); }}
            Format(long n) {{ super(\"\"); Deep.fail(); }} public void applyPattern(String text) {{ super.applyPattern(text); }} }}
        class Deep {{ static int fail() {{ return Integer.valueOf(same(0)) / same(0); }} static int same(int n) {{ return n; }}
            static synchronized void down() {{ down(); }} }}"
    );
    for failure in
        ["Deep.fail()", "new Early()", "new Early(-1L)", "new Tight()", "new Format()", "Deep.down()"]
    {
        let driver = format!(
            "try {{ {failure}; System.exit(1); }} catch (RuntimeException | StackOverflowError expected) {{ {USE_CELL} }}"
        );
        assert_eq!(driven(&source, &driver), ["n  set get"], "after {failure}");
    }
}

#[test]
fn a_static_initialiser_starts_its_own_chains() {
    let source = format!(
        "{CELL} class Lazy {{ static final Cell ONE = new Cell(); static {{ ONE.set(); }} }}
        class Shop {{ static int first() {{ return Lazy.ONE.get(); }} }}"
    );
    assert_eq!(driven(&source, "Shop.first();"), ["n <clinit> <clinit>-set first-get"]);
}

#[test]
fn threads_keep_their_calls_apart() {
    let source = format!(
        "{CELL} class Work {{ static int left(Cell it) {{ it.set(); return it.get(); }}
        static int right(Cell it) {{ it.set(); return it.get(); }} }}"
    );
    // Threads whose ids are 4,096 apart share a slot.
    let driver = "Thread[] all = new Thread[4097];
        for (int i = 0; i < all.length; i++) { boolean left = i == 0; all[i] = new Thread(() -> { Cell own = new Cell();
            for (int n = 0; n < 300_000; n++) { if (left) Work.left(own); else Work.right(own); } }); }
        all[0].start(); all[4096].start(); all[0].join(); all[4096].join();";
    assert_eq!(driven(&source, driver), ["n  left-set left-get", "n  right-set right-get"]);
}

#[test]
fn contexts_that_share_a_word_of_the_caches_stay_apart() {
    // The tree has 128 points for each call of `down12`. So its reads go round the cache, and onto the same words.
    let tree = (0..12).map(|at| format!("void down{at}() {{ down{0}();\ndown{0}(); }}", at + 1));
    let source = format!(
        "class Tree {{ int n = 1; {} void down12() {{ if (n == 0) {{\n{}}} }}
        public static void main(String[] words) {{ new Tree().down0(); }} }}",
        String::from_iter(tree),
        "hashCode();\n".repeat(125)
    );
    let sandbox = of_source("Tree", &source);
    measure(&sandbox, &[], &["Tree"]).succeeds();
    assert_eq!(Store::at(sandbox.path(".ducat")).latest().unwrap().unwrap().data.reads.len(), 4096);
}

#[test]
fn a_killed_jvm_keeps_what_it_read() {
    let sandbox = of_source(
        "Halt",
        "class Halt { int n; public static void main(String[] words) { Halt it = new Halt(); it.n = 9; Runtime.getRuntime().halt(it.n); } }",
    );
    measure(&sandbox, &[], &["Halt"]).exits(9);
    assert_eq!(Vec::from_iter(Contexts::of(&sandbox, &["report"]).covered()), ["n main main main"]);
}

#[test]
fn the_program_sees_no_shadow_and_the_same_messages() {
    let source = "class Look implements java.io.Serializable { int n = 1; Look next;
        public static void main(String[] words) throws Exception {
            System.out.println(java.util.Arrays.toString(Look.class.getDeclaredFields()));
            System.out.println(java.io.ObjectStreamClass.lookup(Look.class));
            try { new Look().next.n++; } catch (NullPointerException e) { e.printStackTrace(System.out); }
            try { new Look().next.n = 2; } catch (NullPointerException e) { e.printStackTrace(System.out); } } }";
    let sandbox = of_source("Look", source);
    let plain = |sandbox: &Sandbox| {
        crate::support::Run::run(sandbox.tool("java").args(["-cp", "classes", "Look"])).stdout
    };
    assert_eq!(
        measure(&sandbox, &[], &["Look"]).succeeds().prints("Cannot assign field").stdout,
        plain(&sandbox)
    );
}

#[test]
fn a_run_without_this_scope_loads_none_of_its_runtime() {
    let sandbox = of_source(
        "Plain",
        &format!("{CELL} class Plain {{ public static void main(String[] words) {{ {USE_CELL} }} }}"),
    );
    let loads = |scope| {
        let options = ["--classes", "classes", "--scope", scope];
        sandbox
            .run_java(&options, &["-verbose:class", "-cp", "classes", "Plain"])
            .succeeds()
            .stdout
            .contains("DucatContexts")
    };
    assert_eq!(["class,relation", "context"].map(loads), [false, true]);
}
