//! `ducat explain`: shows requirements on the source, with what a test must do to cover them.

mod json;
mod matrix;
mod snippet;
mod text;
mod tuples;

use std::collections::BTreeSet;
use std::io::{self, Write};

use ducat_coverage::{ClassReport, Gap, MethodReport, Report, Requirement, Status};
use ducat_data::ExecutionData;
use ducat_method::items::Turn;
use ducat_text::Palette;
use ducat_witness::{DefUsePath, Step};
use rustc_hash::FxHashMap;

use crate::source::{Anchors, SourceText};
use crate::target::{Error, Focus, Member, Target};
use crate::witness::{OutlinedReport, PathFinder, SequenceFinder, flow_of};
use snippet::{Ends, Marks, OtherFile};
use tuples::TuplesAtPlace;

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
}

impl<'r> Explanation<'r> {
    /// `place` is `FILE:LINE`, `CLASS.METHOD` or an id, and in context scope also a field. The gaps there are grouped
    /// first.
    pub fn of(report: &'r mut Report, data: &ExecutionData, place: &str) -> Result<Self, Error> {
        if let Ok(target) = Target::find(report, place) {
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
        let methods = OutlinedReport::if_needed(report, data, |outlined| {
            let mut sequences = outlined.map(SequenceFinder::new);
            let explain = |&member| explain_method(&target, member, report, data, sequences.as_mut());
            target.members.iter().map(explain).collect()
        });
        Ok(Self(Layout::Methods(ExplainedMethods { report, focus: target.focus, methods })))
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

fn explain_method<'r>(
    target: &Target,
    (class, method): Member<'r>,
    report: &Report,
    data: &ExecutionData,
    mut sequences: Option<&mut SequenceFinder>,
) -> ExplainedMethod<'r> {
    let source = SourceText::of(&[class]);
    let mut requirements = in_order_of_gaps(target, (class, method));
    let mut missed_branches = Vec::new();
    let parsed = class.parse_aligned(data.bytes_of(class.id));
    if let Some(flow) = parsed.as_ref().and_then(|parsed| flow_of(parsed, method)) {
        let mut finder = PathFinder::new(&flow, report, (class, method));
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
    ExplainedMethod { class, method, source, requirements, missed_branches, line, writes }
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
