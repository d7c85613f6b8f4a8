//! `ducat explain`: shows requirements on the source, with what a test must do to cover them.

mod example;
mod json;
mod matrix;
mod snippet;
mod text;
mod tuples;

use std::collections::BTreeSet;
use std::io::{self, Write};

use ducat_coverage::wording::quiet_groups;
use ducat_coverage::{
    ClassReport, Count, Gap, MethodReport, RankedGap, Report, Requirement, Status, project_of,
};
use ducat_data::ExecutionData;
use ducat_method::feasibility::Project;
use ducat_method::items::Turn;
use ducat_text::{Palette, plural};
use ducat_witness::{DefUsePath, Step};
use rustc_hash::FxHashMap;

use crate::gaps::ranking_in;
use crate::source::{Anchors, SourceText};
use crate::target::{Error, Focus, Member, Target};
use crate::witness::{OutlinedReport, PathFinder, SequenceFinder, flow_of};
pub use example::Example;
use snippet::{Ends, Marks, OtherFile};
use tuples::TuplesAtPlace;

/// How many gaps of a class, a file or a package are explained.
const SHOWN_GAPS: usize = 5;

/// What there is to say of one place, ready to be written.
pub struct Explanation<'r>(Layout<'r>);

enum Layout<'r> {
    Methods(ExplainedMethods<'r>),
    /// A line or a method may have thousands of tuples, which only read well in groups.
    Tuples(TuplesAtPlace<'r>),
}

struct ExplainedMethods<'r> {
    report: &'r Report,
    focus: Focus,
    methods: Vec<ExplainedMethod<'r>>,
    /// Whether the text has every requirement, however many they are.
    shows_everything: bool,
    /// For a class, a file or a package: its figures, and what is left out.
    closing: Vec<String>,
}

struct ExplainedMethod<'r> {
    class: &'r ClassReport,
    method: &'r MethodReport,
    source: Option<SourceText>,
    /// The missed ones that lead come first. Otherwise they are in the report's order.
    requirements: Vec<Explained<'r>>,
    missed_branches: Vec<(Turn, Step)>,
    /// The line in focus, if the method has code there.
    line: Option<u16>,
    /// The lines of its definitions that start missed requirements of other methods.
    writes: Vec<u16>,
    /// The message and the reason of the gap that it is shown for, if a whole class or the like is explained.
    gap: Option<[String; 2]>,
}

struct Explained<'r> {
    requirement: &'r Requirement,
    /// The missed requirement whose test would cover this one too.
    leader: Option<&'r Requirement>,
    /// The missed requirements that a test for this one would cover too.
    followers: Vec<&'r Requirement>,
    /// Only a missed or infeasible requirement has a path, or one that was asked for by its id.
    path: Option<DefUsePath>,
    marks: Option<Marks>,
    other_files: Vec<OtherFile>,
    example: Option<Example>,
}

impl<'r> Explanation<'r> {
    /// `place` is any [`Target`], and in context scope also a field. The gaps there are grouped first.
    pub fn of(
        report: &'r mut Report,
        data: &ExecutionData,
        place: &str,
        layout: crate::text::Layout,
    ) -> Result<Self, Error> {
        if let Ok(target) = Target::find(report, place)
            && target.focus != Focus::Whole
        {
            let members: Vec<_> =
                target.members.iter().map(|(class, method)| (class.id, method.index)).collect();
            report.group_gaps(data, |class, method| members.contains(&(class.id, method.index)));
        }
        let report = &*report;
        let target = Target::find(report, place);
        let names_one = matches!(target, Ok(Target { focus: Focus::Id(_), .. }));
        if !names_one && let Some(contexts) = report.contexts() {
            return Ok(Self(Layout::Tuples(TuplesAtPlace::of(report, contexts, place, target)?)));
        }
        let target = target?;
        if target.focus == Focus::Whole {
            return Ok(Self(Layout::Methods(explain_whole(target, report, data, layout))));
        }
        let project = project_of(data);
        let methods = OutlinedReport::if_needed(report, data, |outlined| {
            let mut sequences = outlined.map(SequenceFinder::new);
            let explain =
                |&member| explain_method(&target, member, report, data, &project, sequences.as_mut());
            target.members.iter().map(explain).collect()
        });
        let shows_everything = layout.everything;
        Ok(Self(Layout::Methods(ExplainedMethods {
            report,
            focus: target.focus,
            methods,
            shows_everything,
            closing: Vec::new(),
        })))
    }

    pub fn write_text(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        match &self.0 {
            Layout::Methods(methods) => methods.write_text(palette, out),
            Layout::Tuples(tuples) => tuples.write_text(palette, out),
        }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.0 {
            Layout::Methods(methods) => methods.write_json(out),
            Layout::Tuples(tuples) => tuples.write_json(out),
        }
    }
}

/// The best gaps, each by the requirement that leads it.
fn explain_whole<'r>(
    target: Target,
    report: &'r Report,
    data: &ExecutionData,
    layout: crate::text::Layout,
) -> ExplainedMethods<'r> {
    let noun = report.rules().noun;
    let requirements = target.members.iter().flat_map(|(_, method)| method.own_requirements());
    let count = Count::of(
        requirements.filter(|requirement| requirement.counts()).map(|requirement| requirement.status),
    );
    let ranking = ranking_in(&[target], report, data);
    let listed = if layout.everything { &ranking.gaps[..] } else { ranking.best() };
    let project = project_of(data);
    let methods: Vec<_> = OutlinedReport::if_needed(report, data, |outlined| {
        let mut sequences = outlined.map(SequenceFinder::new);
        let explain = |gap: &RankedGap<'r>| {
            let member = (gap.class, gap.method);
            let explained = explain_method(
                &Target::of_requirement(member, gap.lead.id),
                member,
                report,
                data,
                &project,
                sequences.as_mut(),
            );
            ExplainedMethod { gap: Some([gap.message(report).to_string(), gap.reason()]), ..explained }
        };
        listed.iter().take(layout.limit(SHOWN_GAPS)).map(explain).collect()
    });
    let mut closing = vec![format!("{} of {} covered", count.covered, plural(count.total as usize, noun))];
    let mut left_out = Vec::new();
    if listed.len() > methods.len() {
        left_out.push(plural(listed.len() - methods.len(), "more gap"));
    }
    left_out.extend(quiet_groups(&ranking).filter(|_| !layout.everything));
    if !left_out.is_empty() {
        closing.push(format!("{}. Add --all to see them.", left_out.join(", and ")));
    }
    ExplainedMethods { report, focus: Focus::Whole, methods, shows_everything: layout.everything, closing }
}

fn explain_method<'r>(
    target: &Target,
    (class, method): Member<'r>,
    report: &Report,
    data: &ExecutionData,
    project: &Project,
    mut sequences: Option<&mut SequenceFinder>,
) -> ExplainedMethod<'r> {
    let source = SourceText::of(&[class]);
    let mut requirements = in_order_of_gaps(target, (class, method));
    let mut missed_branches = Vec::new();
    let parsed = class.parse_aligned(data.bytes_of(class.id));
    if let Some(flow) = parsed.as_ref().and_then(|parsed| flow_of(parsed, method)) {
        let mut finder = PathFinder::new(&flow, report, (class, method), project);
        let anchors = source.as_ref().map(|source| (source, Anchors::new(source, &flow, class, method)));
        let mut in_search_order: Vec<_> =
            requirements.iter_mut().filter(|explained| target.needs_path(explained.requirement)).collect();
        in_search_order.sort_by_key(|explained| explained.requirement.definition());
        for explained in in_search_order {
            let requirement = explained.requirement;
            let path = explained.path.insert(finder.path(requirement, sequences.as_deref_mut()));
            let ends = Ends { report, data, class, requirement, path };
            explained.marks =
                anchors.as_ref().and_then(|(source, anchors)| Marks::of(source, anchors, &ends));
            explained.other_files = OtherFile::all_of(&ends);
        }
        for &(turn, status) in &method.branches {
            let is_in_focus =
                target.focus == Focus::Method || target.focus == Focus::Line(turn.decision.line);
            if status == Status::Missed && is_in_focus && target.is_in_file(class) {
                missed_branches.extend(finder.turn(turn).map(|step| (turn, step)));
            }
        }
    }
    let line = match target.focus {
        Focus::Line(line) if target.is_in_file(class) && method.lines.contains_key(&line) => Some(line),
        _ => None,
    };
    let writes =
        if target.focus == Focus::Method { writes_for_others(report, (class, method)) } else { Vec::new() };
    ExplainedMethod { class, method, source, requirements, missed_branches, line, writes, gap: None }
}

/// The requirements of a method that the target has: first those that lead a gap, the best gap first.
fn in_order_of_gaps<'r>(target: &Target, (class, method): Member<'r>) -> Vec<Explained<'r>> {
    let gaps = method.gaps();
    let mut ranks = FxHashMap::default();
    for (rank, Gap { lead, followers }) in gaps.iter().enumerate() {
        ranks.extend(followers.iter().chain([lead]).map(|requirement| (requirement.id, rank)));
    }
    let mut ranked = Vec::new();
    for requirement in
        method.own_requirements().filter(|requirement| target.has((class, method), requirement))
    {
        let mut explained = Explained {
            requirement,
            leader: None,
            followers: Vec::new(),
            path: None,
            marks: None,
            other_files: Vec::new(),
            example: None,
        };
        let mut order = usize::MAX;
        if let Some(&rank) = ranks.get(&requirement.id) {
            let gap = &gaps[rank];
            if gap.lead.id == requirement.id {
                explained.followers = gap.followers.clone();
                order = rank;
            } else {
                explained.leader = Some(gap.lead);
            }
        }
        ranked.push((order, explained));
    }
    ranked.sort_by_key(|&(order, _)| order);
    ranked.into_iter().map(|(_, explained)| explained).collect()
}

fn writes_for_others(report: &Report, (class, method): Member) -> Vec<u16> {
    let mut lines = BTreeSet::new();
    for (reader, other) in report.methods() {
        if reader.definition_sites.is_empty() || std::ptr::eq(other, method) {
            continue;
        }
        let missed = other.own_requirements().filter(|requirement| requirement.is_missed());
        for definition in missed.filter_map(Requirement::definition) {
            if let Some(site) = reader.site_of(definition)
                && (site.class_id, site.method) == (class.id, Some(method.index))
                && let Some(at) = reader.definitions[definition].at
                && at.line != 0
            {
                lines.insert(at.line);
            }
        }
    }
    lines.into_iter().collect()
}
