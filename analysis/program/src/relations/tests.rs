use std::collections::BTreeSet;
use std::fs;

use ducat_classfile::without_package;
use ducat_project::Selection;

use super::*;
use crate::testing::{Fixture, sorted};

const ANALYSES: [Analysis; 4] = [Analysis::Cha, Analysis::Rta, Analysis::Andersen, Analysis::Object];

/// `main` has the globs of the entry points.
fn diagram_of(fixture: &Fixture, analysis: Analysis, main: &[&str]) -> Diagram {
    let main: Vec<_> = main.iter().map(|glob| glob.to_string()).collect();
    let request =
        Request { analysis, main: &main, budget: Budget::default(), shown: &Selection::new(&[], &[]) };
    Diagram::of(&fixture.class_path(), &request).unwrap()
}

fn diagram(fixture: &'static str) -> Diagram {
    diagram_of(&Fixture::named(fixture), Analysis::Object, &[])
}

fn name(diagram: &Diagram, class: ClassIndex) -> &str {
    without_package(&diagram.classes[class])
}

fn indices(diagram: &Diagram, names: &str) -> Vec<ClassIndex> {
    let classes = 0..diagram.classes.len();
    classes.filter(|&class| names.split(' ').any(|wanted| wanted == name(diagram, class))).collect()
}

/// The classes that some of the edges lead to.
fn ends(diagram: &Diagram, is_wanted: impl Fn(&Edge) -> bool) -> String {
    sorted(diagram.edges.iter().filter(|edge| is_wanted(edge)).map(|edge| name(diagram, edge.to)))
}

fn used_by(diagram: &Diagram, class: &str) -> String {
    ends(diagram, |edge| name(diagram, edge.from) == class && edge.kind == Kind::Association)
}

/// The classes that the calls or the accesses of a member can meet.
fn met_by(diagram: &Diagram, member: &str) -> String {
    ends(diagram, |edge| edge.site.as_ref().is_some_and(|statement| statement.member == member))
}

/// Such as "Cart>Item Item>Tax".
fn arrows(diagram: &Diagram, edges: &[&Edge]) -> String {
    let arrows = edges.iter().map(|edge| format!("{}>{}", name(diagram, edge.from), name(diagram, edge.to)));
    arrows.collect::<Vec<_>>().join(" ")
}

/// Such as "Cart | Item Tax".
fn levels(diagram: &Diagram, order: &Order) -> String {
    let levels = order.levels.iter().map(|level| sorted(level.iter().map(|&class| name(diagram, class))));
    levels.collect::<Vec<_>>().join(" | ")
}

fn all_classes(diagram: &Diagram) -> Vec<ClassIndex> {
    (0..diagram.classes.len()).collect()
}

/// The fixtures have the shapes of Figures 1, 3 and 5 of the paper.
#[test]
fn each_analysis_is_as_precise_as_the_paper_says() {
    for (fixture, class, expected) in [
        ("wiring", "Door", ["Alarm Bell Siren", "Bell Siren", "Bell", "Bell"]),
        ("wiring", "Safe", ["Alarm Bell Siren", "Bell Siren", "Siren", "Siren"]),
        ("wiring", "Wiring", ["Door Safe"; 4]),
        ("layers", "Unzipped", ["Buffered Source Unzipped", "Buffered Source Unzipped", "Source", "Source"]),
        (
            "layers",
            "Buffered",
            ["Buffered Source Unzipped", "Buffered Source Unzipped", "Unzipped", "Unzipped"],
        ),
        ("setter", "Frame", ["Photo Picture"; 4]),
        (
            "setter",
            "Setter",
            ["Frame Photo Picture", "Frame Photo Picture", "Frame Photo Picture", "Frame Photo"],
        ),
        ("onecall", "Frame", ["Photo Picture", "Picture", "Picture", "Picture"]),
    ] {
        let found =
            ANALYSES.map(|analysis| used_by(&diagram_of(&Fixture::named(fixture), analysis, &[]), class));
        assert_eq!(found, expected, "{fixture}.{class}");
    }
}

#[test]
fn static_members_constants_lambdas_and_references_make_edges_to_their_declarers() {
    let diagram = diagram("members");
    for (class, expected) in [
        ("Counting", "Base"),
        ("Limiting", "Limits"),
        ("Making", "Task"),
        ("Running", "Making"),
        ("Passing", "Derived"),
    ] {
        assert_eq!(used_by(&diagram, class), expected, "{class}");
    }
}

/// The zoo, with a list of services.
fn zoo(analysis: Analysis) -> Diagram {
    let resources = tempfile::tempdir().unwrap();
    let services = resources.path().join("META-INF/services");
    fs::create_dir_all(&services).unwrap();
    let list = "# Those that are open.\r\n  zoo.Reflection$Cattery  # since May\r\n\r\n";
    fs::write(services.join("zoo.Reflection$Breeder"), list).unwrap();
    let mut fixture = Fixture::named("zoo");
    fixture.libraries.class_path.push(resources.path().into());
    diagram_of(&fixture, analysis, &["Zoo"])
}

/// `Zoo.java` explains its comments.
#[test]
fn objects_are_followed_through_the_jdk() {
    let object = zoo(Analysis::Object);
    let andersen = zoo(Analysis::Andersen);
    for expectation in Fixture::named("zoo").expectations("// meets") {
        let met_in = |diagram: &Diagram| {
            ends(diagram, |edge| {
                let is_here = |statement: &EdgeStatement| {
                    statement.line == expectation.line && statement.member == "speak"
                };
                name(diagram, edge.from).starts_with(&expectation.file)
                    && edge.site.as_deref().is_some_and(is_here)
            })
        };
        let expected = expectation.classes();
        assert_eq!(met_in(&object), expected.object, "object: {}", expectation.code);
        assert_eq!(met_in(&andersen), expected.andersen, "andersen: {}", expectation.code);
    }
    assert_eq!([object.warnings, andersen.warnings].concat(), [""; 0]);
}

#[test]
fn each_analysis_has_only_edges_of_the_one_before_it_and_fewer() {
    let edges = ANALYSES.map(|analysis| BTreeSet::from_iter(zoo(analysis).edges));
    for [rougher, finer] in edges.array_windows() {
        assert_eq!(finer.difference(rougher).next(), None);
        assert!(finer.len() < rougher.len());
    }
}

#[test]
fn the_entry_points_decide_what_can_be_passed_in() {
    for (left_out, main, expected) in [
        // The callers of a library pass in what they can make or get.
        (&["App", "Shapes"][..], &[][..], "Square"),
        (&["App"], &[], "Hidden Square"),
        (&["Shapes"], &[], "Hidden Square"),
        (&[], &["App"], "Hidden"),
    ] {
        let diagram = diagram_of(&Fixture::without("shapes", left_out), Analysis::Object, main);
        let in_draw = |edge: &Edge| edge.site.as_ref().is_some_and(|statement| statement.method == "draw");
        assert_eq!(ends(&diagram, in_draw), expected, "without {left_out:?}, from {main:?}");
    }
}

#[test]
fn what_cannot_be_seen_is_assumed_with_a_warning() {
    for (fixture, member, expected, warning) in [
        (
            Fixture::without("gifts", &["Box"]),
            "open",
            "Sock",
            "not on the class path: gifts.Box. Such a class",
        ),
        (Fixture::named("lamps"), "light", "Lamp", "the project has no entry point"),
        (
            Fixture::named("plugins"),
            "start",
            "One Two",
            "reflection on a name that is no constant, in plugins.Main.main.",
        ),
    ] {
        let diagram = diagram_of(&fixture, Analysis::Object, &[]);
        assert_eq!(met_by(&diagram, member), expected);
        assert!(
            matches!(&diagram.warnings[..], [only] if only.starts_with(warning)),
            "{:?}",
            diagram.warnings
        );
    }
}

#[test]
fn each_class_of_a_firewall_has_a_shortest_chain_to_the_change() {
    let diagram = diagram("wiring");
    for (changed, expected) in [
        ("Bell", &["", "Door>Bell", "Wiring>Bell"][..]),
        ("Door Safe", &["", "", "Wiring>Door"]),
        ("Wiring", &[""]),
        (
            "Alarm",
            &[
                "",
                "Bell>Alarm",
                "Door>Bell Bell>Alarm",
                "Safe>Siren Siren>Alarm",
                "Siren>Alarm",
                "Wiring>Bell Bell>Alarm",
            ],
        ),
    ] {
        let firewall = diagram.firewall(&indices(&diagram, changed));
        assert_eq!(firewall.values().map(|chain| arrows(&diagram, chain)).collect::<Vec<_>>(), expected);
    }
    // Alarm affects 6 classes, Bell and Siren 3, Door and Safe 2, and Wiring 1.
    assert_eq!(diagram.mean_firewall(), 17.0 / 6.0);
}

#[test]
fn a_cycle_that_only_the_hierarchy_suggests_needs_no_stub() {
    let stub_counts = ANALYSES.map(|analysis| {
        let diagram = diagram_of(&Fixture::named("layers"), analysis, &[]);
        diagram.bottom_up(&all_classes(&diagram)).stubs.len()
    });
    assert_eq!(stub_counts, [1, 1, 0, 0]);
    let diagram = diagram("layers");
    assert_eq!(
        levels(&diagram, &diagram.bottom_up(&all_classes(&diagram))),
        "Source | Unzipped | Buffered | Layers"
    );
}

#[test]
fn cycles_break_at_associations_even_where_an_aggregation_would_take_fewer_stubs() {
    let diagram = diagram("shop");
    let order = diagram.bottom_up(&all_classes(&diagram));
    assert!(levels(&diagram, &order).ends_with("Shop | Main"));
    assert_eq!(order.stubs.iter().map(|stub| stub.kind).collect::<Vec<_>>(), [Kind::Association; 4]);
}

#[test]
fn top_down_a_class_is_one_level_below_the_lowest_that_depends_on_it() {
    let diagram = diagram("wiring");
    let order = diagram.top_down(&all_classes(&diagram));
    assert_eq!(levels(&diagram, &order), "Wiring | Door Safe | Bell Siren | Alarm");
    assert_eq!(Vec::from_iter(order.stubbed_for(&order.levels[1])), indices(&diagram, "Bell Siren"));
}

#[test]
fn a_container_passes_beans_and_repositories_to_where_they_are_injected() {
    let fixture = Fixture::named("beans");
    for (analysis, taxes) in ANALYSES.into_iter().zip(["FlatTax UnusedTax", "FlatTax", "FlatTax", "FlatTax"])
    {
        let diagram = diagram_of(&fixture, analysis, &["beans.Shop"]);
        let met = ["rate", "check", "find", "total"].map(|member| met_by(&diagram, member));
        assert_eq!(met, [taxes, "AgeRule", "Orders", "Checkout"], "{analysis:?}");
        assert_eq!(used_by(&diagram, "Orders"), "Order SearchingImpl");
        let affected = diagram.firewall(&indices(&diagram, "SearchingImpl")).into_keys();
        assert_eq!(
            sorted(affected.map(|class| name(&diagram, class))),
            "Checkout Counter Orders SearchingImpl"
        );
        let order = diagram.bottom_up(&indices(&diagram, "Checkout Counter Order Orders"));
        assert_eq!(levels(&diagram, &order), "Order | Orders | Checkout | Counter");
    }
    assert_eq!(met_by(&diagram_of(&fixture, Analysis::Object, &["beans.Tool"]), "rate"), "");
}
