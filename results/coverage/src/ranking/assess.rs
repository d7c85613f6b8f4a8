//! Gives the missed requirements of one class their causes and their signals.

use std::rc::Rc;

use ducat_classfile::Code;
use ducat_classfile::opcode::*;
use ducat_data::ClassId;
use ducat_method::Flow;
use ducat_method::items::Route;
use ducat_method::values::Maker;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::callers::Callers;
use super::combination::{self, Stretch};
use super::frontier::Frontier;
use super::influence::Influence;
use super::recency::RecentChanges;
use super::signal::{Doubt, Signal};
use super::{Cause, Key, RankedGap, nearest};
use crate::scopes::flow::WaySummary;
use crate::{ClassReport, Criterion, MethodReport, Pair, Report, Requirement};

/// A method that gives a use so many different values makes tokens or the like.
const CROWD: usize = 5;
/// A method with no decision, no arithmetic and at most so many calls is trivial.
const MOST_TRIVIAL_CALLS: usize = 2;

/// Each missed requirement takes several searches of its method.
const MOST_ASSESSED: usize = 2_000;

type Member<'r> = (&'r ClassReport, &'r MethodReport);

pub(super) struct Assessor<'r, 'c> {
    report: &'r Report,
    callers: &'c Callers<'c>,
    recent: &'c RecentChanges,
    influences: FxHashMap<(ClassId, usize), Option<Rc<Influence<'c>>>>,
    gaps: Vec<(Key, RankedGap<'r>)>,
}

impl<'r, 'c> Assessor<'r, 'c> {
    pub fn new(report: &'r Report, callers: &'c Callers<'c>, recent: &'c RecentChanges) -> Self {
        Self { report, callers, recent, influences: FxHashMap::default(), gaps: Vec::new() }
    }

    /// Several of them may have one key.
    pub fn gaps_of(
        mut self,
        class: &'r ClassReport,
        is_wanted: &dyn Fn(&Requirement) -> bool,
    ) -> Vec<(Key, RankedGap<'r>)> {
        let class_has_run = class.has_run;
        for method in &class.methods {
            let missed: Vec<_> = method
                .own_requirements()
                .filter(|requirement| requirement.is_missed() && is_wanted(requirement))
                .collect();
            if missed.is_empty() {
                continue;
            }
            if method.has_run {
                self.add_of_method_that_ran((class, method), missed);
                continue;
            }
            let signals = self.signals_of_unrun((class, method), class_has_run);
            let (key, cause) = match class_has_run {
                true => (Key::Method(class.id, method.index), Cause::NeverRan),
                false => (Key::Class(class.id), Cause::ClassNeverRan),
            };
            self.add(key, (class, method), missed, cause, signals);
        }
        self.gaps
    }

    /// The first of `missed` leads.
    fn add(
        &mut self,
        key: Key,
        (class, method): Member<'r>,
        mut missed: Vec<&'r Requirement>,
        cause: Cause,
        mut signals: Vec<Signal>,
    ) {
        let lead = missed.remove(0);
        let is_recent = |&line: &u16| self.recent.has(class.id, line);
        let has_changed = match cause {
            Cause::ClassNeverRan | Cause::NeverRan => method.lines.keys().any(is_recent),
            Cause::Branch(turn) => is_recent(&turn.decision.line) || is_recent(&turn.target.line),
            Cause::Handler(line) => is_recent(&line),
            Cause::Value => {
                let definition =
                    lead.definition().and_then(|index| Some((index, class.definitions[index].at?)));
                is_recent(&lead.at.line)
                    || definition.is_some_and(|(index, at)| self.recent.has(class.class_of(index), at.line))
            }
        };
        signals.extend(has_changed.then_some(Signal::Recent));
        if matches!(method.name.as_str(), "equals" | "hashCode" | "toString")
            && !signals.contains(&Signal::Trivial)
        {
            signals.push(Signal::Boilerplate);
        }
        let origin =
            lead.definition().and_then(|index| class.site_of(index)).filter(|_| cause == Cause::Value);
        let origin = origin.and_then(|site| Some((site.class_id, site.method?)));
        if origin.into_iter().chain([(class.id, method.index)]).any(|id| self.callers.is_deprecated(id)) {
            signals.push(Signal::Deprecated);
        }
        self.gaps.push((key, RankedGap { class, method, lead, others: missed, cause, signals }));
    }

    fn signals_of_unrun(&self, (class, method): Member, class_has_run: bool) -> Vec<Signal> {
        let id = (class.id, method.index);
        let decisions = (method.totals[Criterion::Branch].total as usize).div_ceil(2);
        let is_lambda = method.jvm_name.contains("lambda") || method.jvm_name.contains("$anonfun");
        let access = if self.callers.is_entry(id) {
            Signal::Entry
        } else if !self.callers.is_reachable(id) {
            Signal::Unreachable
        } else if (is_lambda && self.callers.is_named_in_run(id))
            || (self.callers.is_exposed(id) && class_has_run)
        {
            Signal::Doubt(Doubt::Callers)
        } else {
            Signal::Behind
        };
        let mut signals = vec![Signal::NeverRan { decisions }, access];
        let is_routine = matches!(method.name.as_str(), "hashCode" | "toString" | "main") && decisions < 2;
        if is_routine || (decisions == 0 && self.only_hands_on(id)) {
            signals.push(Signal::Trivial);
        }

        signals
    }

    fn only_hands_on(&self, (class, method): (ClassId, usize)) -> bool {
        let Some(file) = self.callers.classes.get(&class).map(|class| &class.file) else { return false };
        let Some(Ok(Some(code))) = file.methods.get(method).map(|member| Code::of(file, member)) else {
            return false;
        };
        let callees = code.instructions.iter().filter(|instruction| instruction.is_call());
        let callees = callees.filter_map(|call| file.pool.member(call.constant_index()?).ok());
        let calls = callees.filter(|callee| !callee.owner.starts_with(b"kotlin/jvm/internal/")).count();
        calls <= MOST_TRIVIAL_CALLS
            && !code.instructions.iter().any(|instruction| matches!(instruction.opcode, IADD..=IINC))
    }

    fn influence(&mut self, (class, method): (ClassId, usize)) -> Option<Rc<Influence<'c>>> {
        let classes = &self.callers.classes;
        let analyse = || {
            let class = classes.get(&class)?;
            Influence::of(Flow::of(class, class.file.methods.get(method)?).ok()?).map(Rc::new)
        };
        self.influences.entry((class, method)).or_insert_with(analyse).clone()
    }

    fn add_of_method_that_ran(&mut self, member @ (class, method): Member<'r>, missed: Vec<&'r Requirement>) {
        let influence =
            if missed.len() > MOST_ASSESSED { None } else { self.influence((class.id, method.index)) };
        let frontier = influence.as_deref().map(|influence| Frontier::of(influence, method));
        let mut behind = IndexMap::<usize, Vec<_>>::new();
        for requirement in missed {
            let stop = influence.as_deref().zip(frontier.as_ref()).filter(|_| !requirement.beyond_branches);
            match stop
                .and_then(|(influence, frontier)| stop_of(class, method, requirement, influence, frontier))
            {
                Some(stop) => behind.entry(stop).or_default().push(requirement),
                None => {
                    let signals = self.signals_of_value(member, requirement, influence.as_deref());
                    self.add(
                        key_of_value(member, requirement),
                        member,
                        vec![requirement],
                        Cause::Value,
                        signals,
                    );
                }
            }
        }
        let Some(frontier) = frontier else { return };
        for (stop, mut missed) in behind {
            let cause = frontier.cause(stop);
            missed.sort_by_key(|requirement| {
                let turn = requirement.as_pair().and_then(|pair| pair.turn);
                (turn.map(Cause::Branch) != Some(cause), requirement.route, turn.is_some())
            });
            let signals = frontier.signals(stop, method, class.id, self.callers);
            self.add(
                Key::Edge(class.id, method.index, frontier.offsets(stop)),
                member,
                missed,
                cause,
                signals,
            );
        }
    }

    fn is_entry(&self, (class, method): Member) -> bool {
        self.callers.is_entry((class.id, method.index))
    }

    fn signals_of_value(
        &mut self,
        member @ (class, method): Member,
        requirement: &Requirement,
        influence: Option<&Influence>,
    ) -> Vec<Signal> {
        if !requirement.beyond_branches {
            return if requirement.as_pair().is_some() {
                vec![Signal::Unexplained]
            } else {
                vec![Signal::Branch]
            };
        }
        let read = influence.and_then(|influence| influence.label_at(requirement.at.offset));
        let of_pair = |pair: Pair| match class.site_of(pair.definition) {
            None if self.report.scope != crate::Scope::State => {
                let start = match class.definitions[pair.definition].at {
                    Some(at) => Some(influence?.label_at(at.offset)?),
                    None => None,
                };
                let stretch = Stretch {
                    influence: influence?,
                    start,
                    end: read?,
                    is_callable: self.callers.is_callable((class.id, method.index)),
                };
                combination::of_pair(&stretch, requirement.rounds)
            }
            _ => Some(vec![Signal::Interaction]),
        };
        let signals = match (requirement.as_pair(), requirement.way_summary()) {
            (Some(pair), Some(summary)) => self.signals_of_flow(class, pair, summary),
            (Some(pair), None) => of_pair(pair),
            (None, _) => Some(vec![Signal::Interaction]),
        };
        let mut signals =
            signals.unwrap_or_else(|| vec![Signal::Combination, Signal::Doubt(Doubt::TooLarge)]);
        if requirement.route == Route::Exceptional {
            signals.push(Signal::Doubt(Doubt::Exception));
        }
        if let Some((influence, read)) = influence.zip(read) {
            let end = requirement.way_summary().and_then(|way| influence.label_at(way.legs.last()?.end));
            signals.extend(influence.fate(end.unwrap_or(read)).map(Signal::Fate));
        }
        if !self.is_entry(member) && requirement.way_summary().is_none() {
            let is_callable = self.callers.is_callable((class.id, method.index));
            signals.push(if is_callable { Signal::Inner } else { Signal::Private });
        }
        if nearest::one_test_runs_both_ends(self.report, class, method, requirement) {
            signals.push(Signal::OneTestRunsBoth);
        }
        signals
    }

    fn signals_of_flow(
        &mut self,
        class: &ClassReport,
        pair: Pair,
        summary: &WaySummary,
    ) -> Option<Vec<Signal>> {
        if !summary.has_covered_rival && summary.legs.len() > 1 {
            return Some(vec![Signal::Combination, Signal::Apart]);
        }
        if summary.rivals >= CROWD {
            return Some(vec![Signal::Combination, Signal::Doubt(Doubt::Crowd)]);
        }
        let influences: Option<Vec<_>> =
            summary.legs.iter().map(|leg| self.influence((leg.class, leg.method))).collect();
        let influences = influences?;
        let way = summary.legs.iter().zip(&influences).map(|(leg, influence)| {
            let start = leg.start.and_then(|offset| influence.label_at(offset));
            let is_callable = self.callers.is_callable((leg.class, leg.method));
            Some(Stretch { influence, start, end: influence.label_at(leg.end)?, is_callable })
        });
        let way: Vec<_> = way.collect::<Option<_>>()?;
        let mut signals = combination::of_flow(&way, summary.legs.first()?.operand.into());
        let constant = match &class.site_of(pair.definition)?.maker {
            Some(Maker::Constant(text)) => Some(text.as_str()),
            _ => None,
        };
        signals.extend(match (constant, pair.turn) {
            (Some(_), Some(_)) => Some(Signal::SameOutcome),
            (Some("null"), None) => Some(Signal::Doubt(Doubt::Null)),
            (Some(_), None) => Some(Signal::Constant),
            (None, Some(_)) => Some(Signal::Doubt(Doubt::Result)),
            (None, None) => None,
        });
        Some(signals)
    }
}

/// The stop of the frontier that keeps the tests from a requirement.
fn stop_of(
    class: &ClassReport,
    method: &MethodReport,
    requirement: &Requirement,
    influence: &Influence,
    frontier: &Frontier,
) -> Option<usize> {
    let turn = requirement.as_pair().and_then(|pair| pair.turn);
    let read = influence.label_at(requirement.at.offset)?;
    if let Some(stop) = turn.and_then(|turn| frontier.stop_of_turn(turn)).or(frontier.stop_before(read)) {
        return Some(stop);
    }
    let index = requirement.definition()?;
    let is_elsewhere =
        |site: &crate::DefinitionSite| (site.class_id, site.method) != (class.id, Some(method.index));
    if class.site_of(index).is_some_and(is_elsewhere) {
        return None;
    }
    let definition = class.definitions[index].at.and_then(|at| influence.label_at(at.offset));
    definition.and_then(|at| frontier.stop_before(at)).or_else(|| frontier.stop_between(definition, read))
}

fn key_of_value((class, method): Member, requirement: &Requirement) -> Key {
    if requirement.as_pair().is_some() && !requirement.beyond_branches {
        return Key::Method(class.id, method.index);
    }
    let Some(index) = requirement.definition() else {
        return Key::Value(class.id, Some(method.index), requirement.at.line.into());
    };
    let definition = &class.definitions[index];
    let site = class.site_of(index);
    let writer = site.map_or(Some(method.index), |site| site.method);
    if requirement.way_summary().is_some_and(|way| way.rivals >= CROWD || !way.has_covered_rival) {
        return Key::Choice(class.class_of(index), writer);
    }
    let place = match definition.at {
        Some(at) if at.line != 0 => at.line.into(),
        Some(at) => at.offset.into(),
        None => xxh3_64(site.map_or(&definition.variable, |site| &site.variable).as_bytes()),
    };
    Key::Value(class.class_of(index), writer, place)
}
