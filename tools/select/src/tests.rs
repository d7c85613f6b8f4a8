//! Selects tests in a small project, from traces that are written by hand.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use ducat_classfile::ClassFile;
use ducat_data::{
    ClassId, ExecutionData, Input, Project, RunTimes, SegmentOwner, Trace, TraceSegment, TracedClass,
};
use ducat_testing::{Compiled, compile};
use roaring::RoaringBitmap;
use tempfile::TempDir;

use crate::checkout::class::{method_key, method_name};
use crate::{Checkout, Layout, add_reused, carry_forward, choose, record};

/// The classes in `library` are none of the project's.
const SOURCES: [(&str, &str); 5] = [
    ("library/Test.java", "package library; public @interface Test {}"),
    ("library/Nested.java", "package library; public @interface Nested {}"),
    ("library/Spec.java", "package library; public class Spec {}"),
    (
        "main/Shop.java",
        "package main;
        class Rates { static int base = compute(); static int compute() { return 1; } static int get() { return base; } }
        class Names {
            static java.util.Map<Integer, String> known = new java.util.HashMap<>();
            static String of(int id) { if (!known.containsKey(id)) known.put(id, look(id)); return known.get(id); }
            static String look(int id) { return \"a\"; }
        }
        class Till { Till() { open(); } void open() {} void pay() {} }
        public class Shop { static void prepare() {} static void sweep() {} static void sell() {} }",
    ),
    (
        "test/Tests.java",
        "package test;
        import library.*;
        class A { @Test void run() {} }
        class B { @Test void run() {} }
        class C { @Test void run() {} }
        abstract class Base { @Test void inherited() {} }
        class Heir extends Base {}
        @Test @interface Fast {}
        class Composed { @Fast void run() {} }
        class Outer { @Nested class Inner { @Test void run() {} } static class Sample { @Test void run() {} } }
        class CartSpec extends Spec {}
        class Helper extends Spec {}
        class NameOnlyTest {}",
    ),
];

/// Laid out as Maven would.
struct Fixture {
    compiled: Compiled,
    folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let fixture = Self { compiled: compile(&SOURCES), folder: tempfile::tempdir().unwrap() };
        fs::write(fixture.folder.path().join("pom.xml"), "").unwrap();
        for (name, bytes) in &fixture.compiled.classes {
            let (folder, file) = match name.split_once('.').unwrap() {
                ("main", class) => ("target/classes/main", class),
                ("test", class) => ("target/test-classes/test", class),
                _ => continue,
            };
            let folder = fixture.folder.path().join(folder);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("{file}.class")), bytes).unwrap();
        }
        fixture
    }

    fn layout(&self) -> Layout {
        let project = Project { folder: self.folder.path().into(), ..Project::default() };
        Layout::new(project, &self.folder.path().join(".ducat"), &[], &[])
    }

    /// Each segment is its owner and the methods that ran in it, as in `A: Shop.sell`. The owner is a test class,
    /// `init`, or `gap`, which lies between its neighbours.
    fn trace(&self, segments: &[&str]) -> Trace {
        let mut trace = Trace::default();
        let mut numbers = BTreeMap::new();
        for (name, bytes) in self.compiled.classes.iter().filter(|(name, _)| name.starts_with("main.")) {
            let class = ClassFile::parse(bytes).unwrap();
            let methods: Vec<_> =
                class.methods.iter().map(|method| method_key(method.name, method.descriptor)).collect();
            for key in &methods {
                numbers
                    .insert(format!("{}.{}", &name["main.".len()..], method_name(key)), numbers.len() as u32);
            }
            let (id, loaded) = (ClassId::of(bytes), SystemTime::now());
            trace.classes.push(TracedClass { name: name.clone(), id, loaded, methods, blind: Vec::new() });
        }
        for (position, segment) in (0_u32..).zip(segments) {
            let (owner, methods) = segment.split_once(':').unwrap();
            let methods: Vec<_> = methods.split_whitespace().map(|method| numbers[method]).collect();
            let owner = match owner {
                "init" => SegmentOwner::Initialiser(methods[0]),
                "gap" => SegmentOwner::Gap { previous: position.checked_sub(1), next: Some(position + 1) },
                class => SegmentOwner::Tests {
                    class: format!("test.{class}"),
                    methods: ["run".into()].into(),
                    has_failed: false,
                },
            };
            trace.parts.push(TraceSegment {
                owner,
                methods: methods.into_iter().collect(),
                touches: RoaringBitmap::new(),
            });
        }
        trace
    }

    fn run(&self, segments: &[&str]) -> (ExecutionData, Checkout) {
        let now = SystemTime::now();
        let times = RunTimes { started: now, ended: now, has_failed: false };
        let (footprints, checkout) =
            record(self.layout(), &[self.trace(segments)], BTreeMap::new(), times).unwrap();
        let mut run = ExecutionData::default();
        (run.footprints, run.times) = (footprints, Some(times));
        (run, checkout)
    }

    /// A run in which the code of a method had another hash than it has now.
    fn run_before_edit(&self, segments: &[&str], edited: &str) -> (ExecutionData, Checkout) {
        let (mut run, checkout) = self.run(segments);
        for (input, hash) in &mut run.footprints.inputs {
            if let Input::Method { class, method } = input
                && format!("{class}.{}", method_name(method)) == format!("main.{edited}")
            {
                *hash ^= 1;
            }
        }
        (run, checkout)
    }

    fn write(&self, path: &str, text: &str, modified: SystemTime) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    }
}

/// The selected classes, each with its kind of reason.
fn selected(run: &ExecutionData, checkout: &Checkout) -> String {
    let choice = choose(Some(run), checkout, |_| false, || Err("no class has changed")).unwrap();
    let describe = |(class, reasons): (&str, &[crate::Reason])| {
        format!("{} {}", &class["test.".len()..], reasons[0].kind())
    };
    Vec::from_iter(choice.selected().map(describe)).join(", ")
}

#[test]
fn test_classes_are_known_by_their_annotations_or_by_a_librarys_base_class() {
    let checkout = Checkout::read(Fixture::new().layout()).unwrap();
    let expected =
        ["A", "B", "C", "CartSpec", "Composed", "Heir", "Outer"].map(|class| format!("test.{class}"));
    assert_eq!(Vec::from_iter(checkout.test_classes()), expected);
    assert_eq!(checkout.inner_tests("test.Outer"), ["test.Outer$Inner"]);
}

#[test]
fn a_test_class_inherits_what_ran_earlier_on_its_behalf() {
    let fixture = Fixture::new();
    let initialiser = ["A: Rates.get", "init: Rates.<clinit> Rates.compute", "B: Rates.get", "C: Shop.sell"];
    let cache = ["A: Names.of Names.look", "B: Names.of", "C: Shop.sell"];
    let leftover = ["A: Till.<init> Till.open", "B: Till.pay", "C: Till.<init> Till.pay"];
    let gaps = ["gap: Shop.prepare", "A: Shop.sell", "gap: Shop.sweep", "B: Shop.sell", "C: Shop.sell"];
    for (segments, edited, expected) in [
        (&initialiser[..], "Shop.sell", "C used"),
        (&initialiser, "Till.pay", ""),
        (&initialiser, "Rates.compute", "A inherited, B inherited"),
        (&cache, "Names.look", "A used, B inherited"),
        (&leftover, "Till.open", "A used, B inherited"),
        (&gaps, "Shop.prepare", "A inherited, B inherited, C inherited"),
        (&gaps, "Shop.sweep", "A inherited, B inherited"),
    ] {
        let (run, checkout) = fixture.run_before_edit(segments, edited);
        assert_eq!(selected(&run, &checkout), expected, "{edited} in {segments:?}");
    }
}

#[test]
fn a_reused_result_keeps_its_stored_footprint_only_while_that_holds() {
    let fixture = Fixture::new();
    let reused = ["A: Shop.sell", "B: Shop.sweep"];
    let joined = |last: Option<&ExecutionData>| {
        let (mut run, checkout) = fixture.run(&["C: Shop.sell"]);
        add_reused(&mut run, &[fixture.trace(&reused)], last, &checkout);
        (selected(&run, &checkout), run)
    };
    assert_eq!(joined(None).0, "A reused, B reused");
    assert_eq!(joined(Some(&joined(None).1)).0, "A reused, B reused");
    assert_eq!(joined(Some(&fixture.run_before_edit(&reused, "Shop.sweep").0)).0, "B reused");

    let (last, _) = fixture.run(&reused);
    let (none, run) = joined(Some(&last));
    assert_eq!(none, "");
    let of_a = run.footprints.inputs_of(&run.footprints.classes["test.A"].used);
    assert!(
        Vec::from_iter(of_a)
            .contains(&&Input::Method { class: "main.Shop".into(), method: "sell()V".into() })
    );

    // No task need declare this file.
    fixture.write("prices.csv", "1", SystemTime::UNIX_EPOCH);
    assert_eq!(joined(Some(&last)).0, "A reused, B reused");
}

#[test]
fn an_edit_that_a_build_has_not_compiled_stays_selected() {
    let fixture = Fixture::new();
    let source = "src/main/java/main/Shop.java";
    let all = ["A: Shop.sell", "B:", "C:", "CartSpec:", "Composed:", "Heir:", "Outer:"];
    fixture.write(source, "package main; class Shop { void sell() {} }", SystemTime::UNIX_EPOCH);
    let (mut earlier, _) = fixture.run(&all);
    fixture.write(source, "package main; class Shop { void sell() { sweep(); } }", SystemTime::now());

    let (mut later, checkout) = fixture.run(&["B:"]);
    assert!(later.footprints.sources.contains_key(source));
    carry_forward(&mut earlier, &mut later, &["test.A".into(), "test.B".into()], &checkout);
    assert!(!later.footprints.sources.contains_key(source));
}
