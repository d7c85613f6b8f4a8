//! Analyses small programs without running them.
//!
//! A tuple is written as its field and its three chains, as in `n 4 5-2 6-3`. A line goes by the label in its `//@`
//! comment, or else by the name of its method.

use std::collections::BTreeSet;

use ducat_project::Selection;
use ducat_testing::{Compiled, compile};

use super::*;
use crate::ClassPath;
use crate::relations::{Analysis, Budget, Request};
use ducat_data::Libraries;

macro_rules! fixture {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/projects/contexts/", $path))
    };
}

const PILE: &str = fixture!("pile/pile/Pile.java");
const RULES: &str = fixture!("rules/rules/Rules.java");

/// What to analyse, and how.
struct Case<'c> {
    compiled: Compiled,
    /// The source that has the labels.
    source: &'c str,
    main: Vec<String>,
    component: Selection,
    analysis: Analysis,
    level: ContextLevel,
}

impl<'c> Case<'c> {
    /// The component is all of the files, and any caller may use it.
    fn of_library(files: &[(&str, &'c str)]) -> Self {
        Self {
            compiled: compile(files),
            source: if files.len() == 1 { files[0].1 } else { "" },
            main: Vec::new(),
            component: Selection::default(),
            analysis: Analysis::Andersen,
            level: ContextLevel::Whole,
        }
    }

    fn of_program(main: &str, source: &'c str) -> Self {
        let file = format!("{}.java", main.replace('.', "/"));
        Self { main: vec![main.into()], ..Self::of_library(&[(&file, source)]) }
    }

    fn at(self, level: ContextLevel) -> Self {
        Self { level, ..self }
    }

    fn only(self, class: &str) -> Self {
        Self { component: Selection::new(&[class.into()], &[]), ..self }
    }

    fn with_request<T>(&self, work: impl FnOnce(&ClassPath, &Request) -> T) -> T {
        let classes: Vec<_> = self.compiled.classes.values().map(Vec::as_slice).collect();
        let libraries = Libraries { java_home: Some(ducat_testing::java_home()), class_path: Vec::new() };
        let request = Request {
            analysis: self.analysis,
            main: &self.main,
            budget: Budget::default(),
            shown: &self.component,
        };
        work(&ClassPath::new(&classes, &[], &libraries), &request)
    }

    fn analyse(&self) -> ContextAnalysis {
        self.with_request(|class_path, request| ContextAnalysis::of(class_path, request, self.level).unwrap())
    }

    fn graph(&self, class: &str, method: &str) -> Result<AnnotatedGraph, NoGraph> {
        let file = ducat_classfile::ClassFile::parse(self.compiled.class(class)).unwrap();
        let position = file.methods.iter().position(|member| member.name == method.as_bytes()).unwrap();
        let found = self.with_request(|class_path, request| {
            AnnotatedGraph::of(class_path, request, self.level, (class, position as u16)).unwrap()
        });
        found.map(|(graph, _)| graph)
    }

    fn label(&self, line: MethodLine) -> Option<&'c str> {
        let (_, label) = self.source.lines().nth(usize::from(line.line) - 1)?.split_once("//@ ")?;
        Some(label)
    }

    fn write(&self, analysis: &ContextAnalysis, tuple: Tuple) -> String {
        let name_of =
            |line: MethodLine| self.label(line).unwrap_or(analysis.class(line.class).method(line.method));
        let chains =
            tuple.chains.map(|chain| Vec::from_iter(analysis.chains.lines(chain).map(name_of)).join("-"));
        format!("{} {}", analysis.field(tuple.field).name, chains.join(" "))
    }

    fn tuples(&self) -> BTreeSet<String> {
        let analysis = self.analyse();
        analysis.tuples.keys().map(|&tuple| self.write(&analysis, tuple)).collect()
    }

    /// `expected` are all the tuples of the field that they name.
    #[track_caller]
    fn check(&self, expected: &[&str]) {
        let (field, _) = expected[0].split_once(' ').unwrap();
        let mut found = self.tuples();
        found.retain(|tuple| tuple.split(' ').next() == Some(field));
        assert_eq!(found, expected.iter().map(|&tuple| tuple.to_owned()).collect());
    }
}

fn office() -> Case<'static> {
    Case::of_library(&[
        ("office/Archive.java", fixture!("office/main/office/Archive.java")),
        ("office/Inbox.java", fixture!("office/main/office/Inbox.java")),
        ("office/Note.java", fixture!("office/main/office/Note.java")),
        ("office/Tray.java", fixture!("office/main/office/Tray.java")),
    ])
}

#[test]
fn the_papers_example_has_its_tuples_and_those_that_the_figure_leaves_out() {
    // Those of the paper's Figure 7, with its garbled row put right.
    let figure = [
        "upper 18 18-1 20-3",
        "upper 18 18-1 22-9-16",
        "upper 18 18-1 21-16",
        "upper 18 22-13 22-9-16",
        "upper 18 20-4 21-16",
        "upper 18 20-4 20-3",
        "upper 18 20-4 22-9-16",
        "upper 18 20-6 20-3",
        "upper 18 20-6 22-9-16",
        "upper 18 20-6 21-16",
        "upper 18 22-13 21-16",
        "below 20-6-29 20-6-29-26 22-13-33",
        "below 20-4 20-4-26 22-13-33",
        "dish 20-4 20-4-25 22-12-27",
        "dish 20-6-29 20-6-29-25 22-12-27",
    ];
    let mut expected = BTreeSet::from(figure.map(String::from));
    for store in ["18-1", "20-4", "20-6", "22-13"] {
        let loads = ["20-6", "22-12", "22-13"].into_iter().filter(|&load| (store, load) != ("22-13", "20-6"));
        expected.extend(loads.map(|load| format!("upper 18 {store} {load}")));
    }
    let pile = Case::of_program("pile.Pile", PILE);
    assert_eq!(pile.tuples(), expected);
    let analysis = pile.analyse();
    assert!(analysis.feedback.is_empty() && analysis.warnings.is_empty(), "{analysis:?}");
}

#[test]
fn lower_levels_keep_the_ends_of_each_chain_and_then_only_the_last() {
    let at = |level| Case::of_program("pile.Pile", PILE).at(level);
    at(ContextLevel::Ends).check(&["below 20-29 20-26 22-33", "below 20-4 20-26 22-33"]);
    at(ContextLevel::LastLine).check(&["below 29 26 33", "below 4 26 33"]);
}

#[test]
fn the_comments_of_the_rules_list_every_tuple() {
    let listed = RULES.lines().filter_map(|line| line.split_once("//? "));
    let expected: BTreeSet<_> =
        listed.map(|(_, chains)| format!("value {}", chains.trim_end_matches(" !"))).collect();
    for analysis in [Analysis::Andersen, Analysis::Object] {
        assert_eq!(Case { analysis, ..Case::of_program("rules.Rules", RULES) }.tuples(), expected);
    }
}

/// Each case has a field of its own.
const CASES: &str = "class Cases {
    int steps, looped, either, both, inner, born, link;
    Cases next;
    static Cases kept;

    void first() { second(); }
    void second() { even(4); }
    void even(int n) { if (n > 0) odd(n - 1); }
    void odd(int n) { third(); even(n - 1); }
    void third() { last(); }
    int last() { return steps; }

    static void loop(int count) {
        Cases old = null;
        for (int n = 0; n < count; n++) {
            Cases young = new Cases(); //@ young
            if (old != null) count -= old.looped; //@ old
            young.looped = 1; //@ one
            young.looped = 2; //@ two
            old = young;
        }
    }

    interface Setter { void set(Cases on); }
    static class Both implements Setter { public void set(Cases on) { on.either = 1; on.both = 1; } } //@ Both
    static class One implements Setter { public void set(Cases on) { on.both = 1; } } //@ One
    static int dispatch(boolean flag) {
        Cases made = new Cases(); //@ made
        made.either = made.both = 0; //@ before
        (flag ? new Both() : new One()).set(made); //@ call
        return made.either + made.both; //@ after
    }

    static int throughStatic() {
        kept = new Cases(); //@ keep
        kept.inner = 1; //@ store
        return kept.inner; //@ load
    }

    static Cases publish() {
        Cases made = new Cases(); //@ new
        made.born = 1; //@ init
        return kept = made;
    }

    public static void main(String[] words) {
        Cases walk = new Cases();
        walk.steps = 1;
        walk.first();
        loop(dispatch(words.length > 0));
        throughStatic();
        publish(); //@ a
        publish(); //@ b
        System.exit(kept.born); //@ c
    }
}";

fn cases() -> Case<'static> {
    Case::of_program("Cases", CASES)
}

#[test]
fn level_2_keeps_the_calls_into_and_out_of_a_recursion() {
    let loads = ["last", "main-last", "main-second-odd-last", "main-first-second-odd-third-last"];
    for (level, load) in ContextLevel::ALL.into_iter().zip(loads) {
        cases().at(level).check(&[&format!("steps main main {load}")]);
    }
}

#[test]
fn a_store_kills_nothing_on_a_node_that_stands_for_many_objects() {
    cases().check(&["looped young one old", "looped young two old"]);
}

#[test]
fn a_virtual_call_kills_only_if_each_of_its_targets_does() {
    cases().check(&["both made call-Both after", "both made call-One after"]);
    cases().check(&["either made before after", "either made call-Both after"]);
}

#[test]
fn chains_start_in_the_innermost_call_although_the_object_escapes() {
    cases().check(&["inner keep store load"]);
}

#[test]
fn a_store_stays_with_the_creation_of_its_own_call() {
    cases().check(&["born a-new a-init c", "born b-new b-init c"]);
}

#[test]
fn a_library_keeps_its_structures_apart() {
    office().check(&[
        "text file-put file-put-<init> fetch-take",
        "text receive-put receive-put-<init> answer-take",
    ]);
}

#[test]
fn only_without_main_do_callers_create_objects() {
    let by_callers = |case: Case| case.analyse().tuples.keys().any(|tuple| tuple.chains[0].is_empty());
    assert!(by_callers(Case::of_library(&[("pile/Pile.java", PILE)])));
    assert!(!by_callers(Case::of_program("pile.Pile", PILE)));
}

#[test]
fn a_component_has_only_its_own_fields_and_lines() {
    let tuples = Vec::from_iter(office().only("office.Tray").tuples());
    assert_eq!(tuples, ["top  put put", "top  put take", "top  take put", "top  take take"]);
}

#[test]
fn feedback_names_what_outside_code_may_create_store_and_change() {
    let source = "class Gauge {
        int level, limit;
        java.util.List<Object> log = new java.util.ArrayList<>();
        static Gauge own() { Gauge made = new Gauge(); made.limit = 1; return made; }
        int level() { return level; }
        int limit() { return limit; }
        int size() { return log.size(); }
        void show() { Shell.fill(log); }
    }
    class Shell {
        static void fill(java.util.List<Object> list) { list.add(1); }
        public static void main(String[] words) {
            new Gauge().limit();
            Gauge own = Gauge.own(); own.level = 2; own.level(); own.show(); own.size();
        }
    }";
    let feedback = |case: Case| {
        let analysis = case.analyse();
        let describe = |&Feedback { field, influence, site }| {
            let method = analysis.class(site.class).method(site.method);
            format!("{} {} in {method}", analysis.field(field).name, influence.name())
        };
        Vec::from_iter(analysis.feedback.iter().map(describe))
    };
    let expected = [
        "level stored-outside in level",
        "limit created-outside in limit",
        "log changed-outside in size",
        "log changed-outside in show",
    ];
    assert_eq!(feedback(Case::of_program("Shell", source).only("Gauge")), expected);
    assert_eq!(feedback(Case::of_program("Shell", source)), [""; 0]);
}

#[test]
fn a_field_with_too_many_chains_steps_down_and_the_others_of_its_root_do_not() {
    let doubling = |n: usize| format!("int m{n}() {{ return m{0}()\n + m{0}(); }}\n", n - 1);
    let source = format!(
        "class Fan {{ int size, blades; int m0() {{ return size; }}\n{}
        int outer() {{ return middle(); }} int middle() {{ return inner(); }} int inner() {{ return blades; }}
        public static void main(String[] words) {{ Fan fan = new Fan(); fan.size = fan.blades = 1; fan.m20(); fan.outer(); }} }}",
        String::from_iter((1..=20).map(doubling))
    );
    let fan = Case::of_program("Fan", &source);
    assert_eq!(fan.analyse().lowered_roots(), [("Fan.main".into(), ContextLevel::Recursions)]);
    fan.check(&["size main main main-m0"]);
    fan.check(&["blades main main main-outer-middle-inner"]);
}

#[test]
fn the_fields_of_a_huge_recursion_have_level_0() {
    let link = |n: usize| format!("int m{n}(int n) {{ return n > 0 ? m{}(n - 1) : 0; }}\n", n + 1);
    let source = format!(
        "class Ring {{ int size;\n{} int m600(int n) {{ return size + m0(n); }}
        public static void main(String[] words) {{ Ring ring = new Ring(); ring.size = 1; ring.m598(2); }} }}",
        String::from_iter((0..600).map(link))
    );
    let ring = Case::of_program("Ring", &source);
    assert_eq!(ring.analyse().lowered_roots(), [("the field Ring.size".into(), ContextLevel::LastLine)]);
    ring.check(&["size main main m600"]);
    assert_eq!(ring.graph("Ring", "m7").unwrap_err(), NoGraph::RecursionTooLarge);
}

#[test]
fn stacks_lose_their_common_calls_and_the_outer_frames_of_a_recursion() {
    let case = cases();
    let mut analysis = case.analyse();
    let mut observe = |field: &str, stacks: [&[(&str, &str)]; 3]| {
        // A frame is a method, and some text of its line.
        let frame = |analysis: &ContextAnalysis, &(method, text): &(&str, &str)| {
            let methods = &analysis.class(0).methods;
            let method = methods.iter().position(|name| name.as_deref() == Some(method)).unwrap() as u16;
            let line = CASES.lines().position(|line| line.contains(text)).unwrap() as u16 + 1;
            MethodLine { class: 0, method, line }
        };
        let chains = stacks.map(|stack| {
            let lines = Vec::from_iter(stack.iter().map(|named| frame(&analysis, named)));
            analysis.chain_of_stack(&lines)
        });
        let field = analysis.fields.iter().position(|declared| declared.name == field).unwrap();
        let (tuple, _) = analysis.observed_tuple(Tuple { field: field as FieldIndex, chains })?;
        assert!(analysis.tuples.contains_key(&tuple), "{} is not predicted", case.write(&analysis, tuple));
        Some(case.write(&analysis, tuple))
    };

    let call = ("main", "throughStatic();");
    let [keep, store, load] =
        ["//@ keep", "//@ store", "//@ load"].map(|text| [call, ("throughStatic", text)]);
    assert_eq!(observe("inner", [&keep, &store, &load]).unwrap(), "inner keep store load");
    assert_eq!(observe("inner", [&keep, &[], &load]), None);

    let [first, second, even, odd, third] = [
        ("first", "void first"),
        ("second", "void second"),
        ("even", "void even"),
        ("odd", "void odd"),
        ("third", "void third"),
    ];
    let load = [("main", "walk.first"), first, second, even, odd, even, odd, third, ("last", "int last")];
    let tuple = observe("steps", [&[("main", "Cases walk")], &[("main", "walk.steps")], &load]);
    assert_eq!(tuple.unwrap(), "steps main main main-first-second-odd-third-last");
}

#[test]
fn a_methods_graph_has_what_it_finds_and_what_it_creates() {
    let pile = Case::of_program("pile.Pile", PILE);
    let graph = pile.graph("pile.Pile", "put").unwrap();
    let name_of = |node: &AnnotatedNode| match node.creation.first() {
        Some(chain) => Vec::from_iter(chain.iter().map(|&line| pile.label(line).unwrap())).join("-"),
        None => node.name.clone(),
    };
    let describe = |edge: &AnnotatedEdge| {
        let verb = if edge.is_inside { "gets" } else { "has" };
        format!(
            "{}.{} {verb} {}",
            name_of(&graph.nodes[edge.from]),
            edge.field,
            name_of(&graph.nodes[edge.to])
        )
    };
    let edges: BTreeSet<_> = graph.edges.iter().map(describe).collect();
    for edge in
        ["this.upper has this.upper", "this.upper gets 4", "this.upper gets 6-29", "6-29.below gets 4"]
    {
        assert!(edges.contains(edge), "{edge} is not among {edges:?}");
    }
    assert!(graph.nodes.iter().all(|node| node.escapes));
    let main = pile.graph("pile.Pile", "main").unwrap();
    assert!(main.nodes.iter().any(|node| node.name == "Pile" && !node.escapes));
}
