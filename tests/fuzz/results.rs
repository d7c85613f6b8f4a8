//! Makes reports of damaged data, and writes them through the renderers.

use std::collections::BTreeSet;
use std::io::{self, sink};
use std::sync::Mutex;

use ducat_coverage::baseline::{Baseline, FileError, GapScope};
use ducat_coverage::scopes::context::annotated_graph;
use ducat_coverage::wording::signature;
use ducat_coverage::{Criterion, Options, PUseRule, Report, Suspects, Verdict};
use ducat_data::{ExecutionData, Scope, ScopeSet};
use ducat_render::explain::Explanation;
use ducat_render::exports::{Checkout, Outline, cobertura, jacoco, lcov, markdown, sarif};
use ducat_render::gaps::{GapList, Query};
use ducat_render::graph::Graph;
use ducat_render::graph::escape_graph::EscapeGraph;
use ducat_render::text::Layout;
use ducat_render::witness::OutlinedReport;
use ducat_render::{diagram, html, json, relations, text};
use ducat_text::Palette;
use fastrand::Rng;

type Renderer = fn(&mut Report, &ExecutionData) -> io::Result<()>;

const LAYOUT: Layout = Layout { everything: true, ranks_gaps: true, criterion: Criterion::AllDuPaths };

const RENDERERS: [(&str, Renderer); 14] = [
    ("text", |report, data| text::write_report(report, data, LAYOUT, Palette::Ansi, &mut sink())),
    ("listing", |report, _| text::write_requirements(report, &mut sink())),
    ("json", |report, _| json::write_report(report, json::Form::Compact, &mut sink())),
    ("html", site),
    ("lines and branches", outlines),
    ("sarif", |report, data| sarif::Log::of(report, data, checkout(data), LAYOUT).write(&mut sink())),
    ("markdown", |report, data| {
        markdown::Comment { report, data, layout: LAYOUT, checkout: checkout(data) }.write(&mut sink())
    }),
    ("check", check),
    ("baseline", baseline),
    ("suspects", suspects),
    ("explain", explain),
    ("gaps", gaps),
    ("graph", graphs),
    ("relations", relation_diagram),
];

/// Each scope and renderer that has met a report with requirements.
static REACHED: Mutex<BTreeSet<(Scope, &str)>> = Mutex::new(BTreeSet::new());

/// Each case takes one scope and a few renderers, so that many cases fit in the time.
pub fn write_some(data: &ExecutionData, rng: &mut Rng) {
    let scope = rng.choice(data.scopes().iter().collect::<Vec<_>>()).unwrap_or_default();
    let ignore = ["*.get*".to_owned()];
    let options = Options {
        p_use: PUseRule::EveryEdge,
        ignore: &ignore,
        needs_tests: rng.bool(),
        ..Options::new(&data.project, scope)
    };
    let mut report = Report::build(data, &options).unwrap();
    report.group_gaps(data, |_, _| true);
    for (name, render) in rng.choose_multiple(RENDERERS, 3) {
        render(&mut report, data).unwrap();
        if report.requirements().next().is_some() {
            REACHED.lock().unwrap().insert((scope, name));
        }
    }
}

pub fn assert_all_were_reached() {
    let reached = REACHED.lock().unwrap();
    for scope in ScopeSet::all() {
        for (name, _) in RENDERERS {
            assert!(reached.contains(&(scope, name)), "no case reached {name} in {scope} scope");
        }
    }
}

fn checkout(data: &ExecutionData) -> Checkout<'_> {
    Checkout::of(&data.project.folder)
}

fn site(report: &mut Report, data: &ExecutionData) -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let navigation = html::Navigation { title: "fuzz", scopes: report.scope.into(), opening: report.scope };
    let mut site = html::Site::create(folder.path(), navigation, Vec::new()).unwrap();
    site.add(&html::SiteScope { report, data, criterion: LAYOUT.criterion }, || {}).unwrap();
    site.finish().unwrap();
    Ok(())
}

fn outlines(report: &mut Report, data: &ExecutionData) -> io::Result<()> {
    let outline = Outline::of(report, data);
    jacoco::write(&outline, &mut sink())?;
    cobertura::write(&outline, checkout(data), &mut sink())?;
    lcov::write(&outline, &mut sink())
}

fn check(report: &mut Report, _: &ExecutionData) -> io::Result<()> {
    let gates = ["all-uses=80", "module:line=80", "class:all-defs=80", "method:branch=80"]
        .map(|gate| gate.parse().unwrap());
    let verdict = Verdict::of(report, &gates, false);
    text::write_verdict(report, &verdict, LAYOUT, Palette::Ansi, &mut sink())?;
    json::write_verdict(report, &verdict, &mut sink())
}

/// Whatever its names and constants are, a report has no gap that its own baseline lacks.
fn baseline(report: &mut Report, data: &ExecutionData) -> io::Result<()> {
    let options = Options::new(&data.project, report.scope);
    let whole = Report::build(data, &options).unwrap();
    let text =
        Baseline::of(&whole, data, GapScope::new(report.scope, options.whole_program.level), "").to_string();
    let baseline = match Baseline::parse(&text, "") {
        Err(FileError::NoMethod) => return Ok(()),
        parsed => parsed.unwrap(),
    };
    let compared = Report::build(data, &Options { baseline: Some(&baseline), ..options }).unwrap();
    assert!(!Verdict::of(&compared, &[], true).has_new_gaps, "{text}");
    Ok(())
}

fn suspects(report: &mut Report, _: &ExecutionData) -> io::Result<()> {
    let suspects = Suspects::of(report);
    text::write_suspects(report, &suspects, LAYOUT, &mut sink())?;
    json::write_suspects(report, &suspects, &mut sink())
}

fn explain(report: &mut Report, data: &ExecutionData) -> io::Result<()> {
    let mut places: Vec<_> =
        report.methods().take(3).map(|(class, method)| signature(class, method)).collect();
    places.extend(report.requirements().last().map(|requirement| requirement.id.to_string()));
    for place in places {
        // A damaged name may be no place.
        if let Ok(explanation) = Explanation::of(report, data, &place, LAYOUT) {
            explanation.write_text(Palette::Ansi, &mut sink())?;
            explanation.write_json(&mut sink())?;
        }
    }
    Ok(())
}

fn gaps(report: &mut Report, data: &ExecutionData) -> io::Result<()> {
    let list = GapList::of(report, data, Query { places: &[], limit: 5, has_quiet: true }).unwrap();
    list.write_text(Palette::Ansi, &mut sink())?;
    list.write_markdown(&mut sink())?;
    list.write_json(&mut sink())
}

fn graphs(report: &mut Report, data: &ExecutionData) -> io::Result<()> {
    let Some(member @ (class, method)) = report.methods().last() else { return Ok(()) };
    if report.scope == Scope::Context {
        let options = Options::new(&data.project, report.scope);
        let Ok((graph, classes)) =
            annotated_graph(data, &options, (&class.name, method.index as u16)).unwrap()
        else {
            return Ok(());
        };
        let graph = EscapeGraph { graph: &graph, classes: &classes, method: method.name.clone() };
        let _ = graph.svg();
        graph.write_json(&mut sink())?;
        return graph.write_dot(&mut sink());
    }
    OutlinedReport::with(report, data, |outlined| {
        let graphs = [
            Graph::of(member, data),
            Graph::interprocedural(outlined, member),
            Graph::framed(outlined, class),
            Graph::calls(outlined, class, None),
        ];
        for graph in graphs.into_iter().flatten() {
            let _ = graph.svg();
            graph.write_json(&mut sink())?;
            graph.write_dot(&mut sink())?;
        }
        Ok(())
    })
}

fn relation_diagram(report: &mut Report, _: &ExecutionData) -> io::Result<()> {
    let Some(diagram) = report.diagram() else { return Ok(()) };
    let view = relations::View { diagram, is_extended: true, title: "fuzz" };
    let _ = view.svg();
    view.html();
    view.write_dot(&mut sink())?;
    diagram::text::write_relations(diagram, true, sink())?;
    diagram::json::write_relations(diagram, true, &mut sink())
}
