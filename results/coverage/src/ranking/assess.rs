//! Gives the missed requirements of one class their causes and their signals.

use std::hash::BuildHasher;

use ducat_classfile::Label;
use ducat_method::items::{Outcome, Route};
use ducat_method::values::Maker;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_64;

use super::callers::{Callers, MethodId};
use super::combination;
use super::fate::Fate;
use super::frontier::Frontier;
use super::influence::Influence;
use super::recency::RecentChanges;
use super::signal::{Doubt, Signal};
use super::steering::Methods;
use super::stretch::Stretch;
use super::unrun::{Unrun, is_lambda};
use super::{Cause, Key, Order, RankedGap, nearest, purpose};
use crate::scopes::flow::{HandoverKind, WaySummary};
use crate::{ClassReport, MethodReport, Pair, Report, Requirement};

/// A method that gives a use so many different values makes tokens or the like.
const CROWD: usize = 5;
/// Each missed requirement takes several searches of its method.
const MOST_ASSESSED: usize = 2_000;

type Member<'r> = (&'r ClassReport, &'r MethodReport);

pub(super) struct Assessor<'r, 'c> {
    report: &'r Report,
    callers: &'c Callers<'c>,
    recent: &'c RecentChanges,
    methods: Methods<'c>,
    gaps: Vec<(Key, RankedGap<'r>)>,
}

impl<'r, 'c> Assessor<'r, 'c> {
    pub fn new(report: &'r Report, callers: &'c Callers<'c>, recent: &'c RecentChanges) -> Self {
        Self { report, callers, recent, methods: Methods::new(callers), gaps: Vec::new() }
    }

    /// Several of them may have one key.
    pub fn gaps_of(
        mut self,
        class: &'r ClassReport,
        is_wanted: &dyn Fn(&Requirement) -> bool,
    ) -> Vec<(Key, RankedGap<'r>)> {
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
            self.add_of_unrun_method((class, method), missed);
        }
        self.gaps
    }

    fn add_of_unrun_method(&mut self, (class, method): Member<'r>, missed: Vec<&'r Requirement>) {
        let Self { report, callers, .. } = *self;
        let unrun = Unrun::of(class, method, callers);
        let (key, cause) = match class.has_run {
            true => (Key::Method(class.id, method.index), Cause::NeverRan),
            false => (Key::Class(class.id), Cause::ClassNeverRan),
        };
        let id = (class.id, method.index);
        let gap = self.add(key, (class, method), missed, cause, unrun.signals());
        gap.subjects = unrun.subjects();
        gap.holder = callers.holder_of(id);
        let is_hidden = gap.holder.is_some() || gap.signals.contains(&Signal::Inherited);
        let hidden = is_hidden.then(|| callers.order_to_call_hidden(id, gap.holder.as_ref())).flatten();
        let text = hidden.or_else(|| callers.order_to_call_inherited(id)).unwrap_or_else(|| {
            let verb = if cause == Cause::NeverRan { "call" } else { "start with a call of" };
            format!("{verb} {}{}", gap.signature(), callers.advice_on_overloads(id).unwrap_or_default())
        });
        gap.orders.insert(0, Order { line: method.line, text });
        let made = callers.callees(id).iter().flat_map(|&call| callers.parts_called_by(call));
        for (owner, index) in made {
            let part = report.class(owner).and_then(|owner| owner.method(index));
            gap.lambdas.extend(
                part.filter(|part| is_lambda(part) || (callers.is_local(owner) && part.name != "<init>")),
            );
        }
        let lambda = gap.lambdas.iter().map(|lambda| lambda.line).filter(|&line| line > 0).min();
        gap.orders.extend(lambda.map(|line| Order { line, text: format!("run the lambda at {line}") }));
        let handler = callers.logic(id).and_then(|logic| logic.handler).filter(|&line| line > 0);
        gap.orders
            .extend(handler.map(|line| Order { line, text: format!("also get to the handler at {line}") }));
    }

    /// The first of `missed` leads.
    fn add(
        &mut self,
        key: Key,
        (class, method): Member<'r>,
        mut missed: Vec<&'r Requirement>,
        cause: Cause,
        mut signals: Vec<Signal>,
    ) -> &mut RankedGap<'r> {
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
        let origin =
            lead.definition().and_then(|index| class.site_of(index)).filter(|_| cause == Cause::Value);
        let origin = origin.and_then(|site| Some((site.class_id, site.method?)));
        let ends = [(class.id, method.index)].into_iter().chain(origin);
        let excuse = ends.filter_map(|id| self.excuse_of(id, cause)).max_by_key(|signal| signal.quiet());
        signals.extend(excuse.filter(|excuse| !signals.contains(excuse)));
        // The last check, since it parses the source.
        if signals.iter().all(|signal| signal.quiet().is_none()) && is_unwritten((class, method), lead, cause)
        {
            signals.push(Signal::Unwritten);
        }
        let variable = lead
            .definition()
            .filter(|_| cause == Cause::Value)
            .map(|index| &class.definitions[index].variable);
        let subjects = Vec::from_iter(
            variable.map(|variable| FxBuildHasher.hash_one((class.id, method.index, variable))),
        );
        // These searches would take long for all the quiet gaps of a large project.
        let listed =
            Some((class.id, method.index)).filter(|_| signals.iter().all(|signal| signal.quiet().is_none()));
        let gap = RankedGap {
            class,
            method,
            lead,
            others: missed,
            cause,
            orders: Vec::from_iter(listed.and_then(|id| self.callers.order_to_pass_check(id))),
            lines_at_stake: Vec::new(),
            kotlin: self.callers.kotlin_call((class.id, method.index)),
            holder: None,
            entry: listed.and_then(|id| self.callers.nearest_entry(id)),
            lambdas: Vec::new(),
            signals,
            subjects,
        };
        &mut self.gaps.push_mut((key, gap)).1
    }

    /// Why no gap of some cause in a method is worth a test, if that is so.
    fn excuse_of(&self, id: MethodId, cause: Cause) -> Option<Signal> {
        let member = self.callers.member(id)?;
        if self.callers.is_dead(id) {
            Some(Signal::Dead)
        } else if self.callers.is_deprecated(id) {
            Some(Signal::Deprecated)
        } else if self.callers.is_example(id.0) {
            Some(Signal::Example)
        } else if purpose::is_wiring(&self.callers.classes[&id.0].file, member) {
            Some(Signal::Wiring)
        } else if purpose::is_routine(member) {
            Some(Signal::Trivial)
        } else if purpose::makes_exception(&self.callers.classes[&id.0].file, member)
            && self.callers.is_inner(id)
        {
            Some(Signal::Fate(Fate::Message))
        } else {
            // A helper with values to combine has logic of its own.
            let is_utility = purpose::is_utility(&self.callers.classes[&id.0].file, member);
            (is_utility && cause != Cause::Value).then_some(Signal::Utility)
        }
    }

    fn add_of_method_that_ran(&mut self, member @ (class, method): Member<'r>, missed: Vec<&'r Requirement>) {
        let influence = if missed.len() > MOST_ASSESSED {
            None
        } else {
            self.methods.influence((class.id, method.index))
        };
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
                    let blocks =
                        influence.as_deref().and_then(|influence| blocks_of(class, requirement, influence));
                    let copy = influence
                        .as_deref()
                        .and_then(|influence| assignment_of(class, requirement, influence));
                    let key = key_of_value(member, requirement);
                    let gap = self.add(key, member, vec![requirement], Cause::Value, signals);
                    gap.subjects.extend(
                        blocks.map(|blocks| FxBuildHasher.hash_one((class.id, method.index, blocks))),
                    );
                    let outlasts = gap.signals.contains(&Signal::OutlastsRound);
                    gap.subjects.extend(outlasts.then(|| FxBuildHasher.hash_one((class.id, "rounds"))));
                    gap.subjects.extend(copy.map(|copy| FxBuildHasher.hash_one((class.id, copy))));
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
            let untaken = frontier.untaken(stop, method, (class.id, method.index), &self.methods);
            let (signals, subjects, lines) =
                (untaken.signals(), untaken.subjects(), untaken.lines_at_stake());
            let way_in = untaken.only_way_in().and_then(|id| self.callers.order_to_call(id));
            let key = Key::Edge(class.id, method.index, frontier.offsets(stop));
            let gap = self.add(key, member, missed, cause, signals);
            (gap.subjects, gap.lines_at_stake) = (subjects, lines);
            if let Some(text) = way_in {
                gap.orders.insert(0, Order { line: method.line, text });
                gap.entry = None;
            }
        }
    }

    fn is_entry(&self, (class, method): Member) -> bool {
        self.callers.is_entry((class.id, method.index))
    }

    fn signals_of_value(
        &self,
        member @ (class, method): Member,
        requirement: &Requirement,
        influence: Option<&Influence<'c>>,
    ) -> Vec<Signal> {
        if !requirement.beyond_branches {
            return if requirement.as_pair().is_some() {
                vec![Signal::Unexplained]
            } else {
                vec![Signal::InTestedMethod]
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
                    methods: &self.methods,
                    id: (class.id, method.index),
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
        // Only where a test chooses the elements itself can it be trusted to get the rounds that it needs. But a
        // round that computes a value for later shows that the author expects such an order.
        let is_open = self.callers.is_open((class.id, method.index));
        let has = |signal| signals.contains(&signal);
        if !is_open && (has(Signal::NextRound) || (has(Signal::OutlastsRound) && has(Signal::Constant))) {
            signals.push(Signal::Doubt(Doubt::Rounds));
        }
        if nearest::one_test_runs_both_ends(self.report, class, method, requirement) {
            signals.push(Signal::OneTestRunsBoth);
        }
        signals
    }

    fn signals_of_flow(&self, class: &ClassReport, pair: Pair, summary: &WaySummary) -> Option<Vec<Signal>> {
        if !summary.has_covered_rival && summary.legs.len() > 1 {
            return Some(vec![Signal::Combination, Signal::Apart]);
        }
        if summary.rivals >= CROWD {
            return Some(vec![Signal::Combination, Signal::Doubt(Doubt::Crowd)]);
        }
        let influences: Option<Vec<_>> =
            summary.legs.iter().map(|leg| self.methods.influence((leg.class, leg.method))).collect();
        let influences = influences?;
        let way = summary.legs.iter().zip(&influences).map(|(leg, influence)| {
            let start = leg.start.and_then(|offset| influence.label_at(offset));
            let (end, id) = (influence.label_at(leg.end)?, (leg.class, leg.method));
            Some(Stretch { influence, start, end, methods: &self.methods, id })
        });
        let way: Vec<_> = way.collect::<Option<_>>()?;
        let mut signals = combination::of_flow(&way, summary.legs.first()?.operand.into());
        let is_argument = pair.through().last().is_some_and(|copy| copy.kind == HandoverKind::Argument);
        let is_handed_on = is_argument && way.last()?.only_hands_on(summary.legs.last()?.operand.into());
        signals.extend(is_handed_on.then_some(Signal::HandedOn));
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

/// Whether only an offset tells a gap's outcome from the other one, although the source is there.
fn is_unwritten((class, method): Member, lead: &Requirement, cause: Cause) -> bool {
    let turn = match cause {
        Cause::Branch(turn) => Some(turn),
        Cause::Value => lead.as_pair().and_then(|pair| pair.turn),
        _ => None,
    };
    turn.is_some_and(|turn| {
        matches!(turn.outcome, Outcome::True | Outcome::False)
            && turn.shares_line
            && turn.decision.line != 0
            && class.source_file.is_some()
            && class.alignment().test(method.index, turn).is_none()
    })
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

/// Where the blocks of a pair's two ends start, if both are in one method.
fn blocks_of(class: &ClassReport, requirement: &Requirement, influence: &Influence) -> Option<[Label; 2]> {
    let definition = requirement.definition().filter(|&index| class.site_of(index).is_none())?;
    let start = |offset| Some(influence.flow.graph.block_at(influence.label_at(offset)?).labels.start);
    Some([start(class.definitions[definition].at?.offset)?, start(requirement.at.offset)?])
}

/// The variable that a pair's definition assigns, and the shape of its value. Copies of some code share both.
fn assignment_of<'r>(
    class: &'r ClassReport,
    requirement: &Requirement,
    influence: &Influence,
) -> Option<(&'r str, u64)> {
    let definition =
        &class.definitions[requirement.definition().filter(|&index| class.site_of(index).is_none())?];
    let store = influence.label_at(definition.at?.offset)?;
    Some((&definition.variable, influence.shape_at(&influence.makers(store))?))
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
