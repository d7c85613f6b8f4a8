//! Gathers the definitions and uses of an outline, with the compiler's copies merged.

use ducat_classfile::Label;
use ducat_data::WriterId;
use rustc_hash::FxHashMap;

use super::model::{Argument, Outline, Read, Target, Way, Write};
use crate::flow::{DecisionIndex, DefinitionIndex};
use crate::items::copies::{Copies, InstructionRef};
use crate::items::{AnalysedMethod, ClassItems, EnumSizes, Route, outcome};
use crate::members::accesses::{Access, Accesses, Base};
use crate::members::arguments::Arguments;
use crate::members::constants::{Test, Value};
use crate::members::fields::FieldRef;
use crate::members::woven::{Home, original_in_constructor};
use crate::members::writers::WriterIds;

/// What the copies of one definition share.
#[derive(PartialEq, Eq, Hash)]
enum WriteKey {
    Instruction(InstructionRef),
    Parameter(WriterId),
}

/// What the reads of one [`Read::group`] share.
#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    block: InstructionRef,
    line: u16,
    decision: Option<InstructionRef>,
}

/// Methods go by their indexes in `flows`.
pub(super) struct Gatherer<'o, 'f, 'a> {
    outline: &'o mut Outline,
    flows: &'f [AnalysedMethod<'a>],
    /// The homes of the last flows, which are of methods that the weaver made.
    homes: &'f [Home],
    copies: Copies<'f, 'a>,
    ids: WriterIds,
    enum_sizes: EnumSizes<'o>,
    references: FxHashMap<FieldRef, usize>,
    writes: FxHashMap<WriteKey, usize>,
    reads: FxHashMap<InstructionRef, usize>,
    groups: FxHashMap<GroupKey, usize>,
}

impl<'o, 'f, 'a> Gatherer<'o, 'f, 'a> {
    pub fn new(
        outline: &'o mut Outline,
        flows: &'f [AnalysedMethod<'a>],
        homes: &'f [Home],
        ids: WriterIds,
        enum_sizes: EnumSizes<'o>,
    ) -> Self {
        Self {
            outline,
            flows,
            homes,
            copies: Copies::of(flows),
            ids,
            enum_sizes,
            references: FxHashMap::default(),
            writes: FxHashMap::default(),
            reads: FxHashMap::default(),
            groups: FxHashMap::default(),
        }
    }

    fn home(&self, method: usize) -> Option<&'f Home> {
        self.homes.get((method + self.homes.len()).checked_sub(self.flows.len())?)
    }

    /// The position of a field in [`Outline::references`], where it is added if it is new.
    pub fn reference(&mut self, field: &FieldRef) -> usize {
        if let Some(&known) = self.references.get(field) {
            return known;
        }
        self.references.insert(field.clone(), self.outline.references.len());
        self.outline.references.push(field.clone());
        self.outline.references.len() - 1
    }

    /// Where the source has an access, and what it says there.
    fn locate(&mut self, method: usize, accesses: &Accesses, access: &Access) -> (InstructionRef, Target) {
        let reference = self.reference(&access.field);
        if let Some(&Home::Access { holder, at }) = self.home(method) {
            let flow = &self.flows[holder].flow;
            let is_variable = flow.use_at(at).is_some() || !flow.definitions_at(at).is_empty();
            let qualifier = (is_variable && !access.field.is_static).then(|| "this".into());
            return (InstructionRef { method: holder, label: at }, Target::Field(reference, qualifier));
        }
        let flow = &self.flows[method].flow;
        let in_constructor = original_in_constructor(flow, access.at).and_then(|(index, label)| {
            Some(InstructionRef { method: self.flows.iter().position(|other| other.index == index)?, label })
        });
        let shown = in_constructor.unwrap_or(InstructionRef { method, label: access.at });
        (shown, Target::Field(reference, accesses.qualifier(flow, access)))
    }

    pub fn field_write(&mut self, method: usize, accesses: &Accesses, access: &Access) -> usize {
        let AnalysedMethod { flow, index, .. } = &self.flows[method];
        let (shown, target) = self.locate(method, accesses, access);
        let id = self.ids.instruction(*index, flow.method.offset(access.at));
        let write = self.write(shown.method, Some(shown.label), id, target);
        let home = self.home(method);
        let known = &mut self.outline.writes[write];
        known.copy_of = home.and_then(|home| home.original_of(access.at));
        known.base = access.base;
        known.value = Value::written_by(flow, accesses, access);
        write
    }

    pub fn field_read(&mut self, method: usize, accesses: &Accesses, access: &Access) -> usize {
        let flow = &self.flows[method].flow;
        let (shown, target) = self.locate(method, accesses, access);
        let read = self.read(InstructionRef { method, label: access.at }, shown, access.decision, target);
        let decision =
            if access.writes { None } else { access.decision.map(|decision| flow.decisions[decision].at) };
        let home = self.home(method);
        let known = &mut self.outline.reads[read];
        known.copy_of = home.and_then(|home| home.original_of(access.at));
        known.base = access.base;
        known.test = decision.and_then(|at| Test::of(flow, &accesses.operands, access.at, at));
        read
    }

    fn write(&mut self, method: usize, at: Option<Label>, id: WriterId, target: Target) -> usize {
        let original = at.map(|at| self.copies.original(method, at));
        let owner = &self.flows[original.map_or(method, |original| original.method)];
        let writes = &mut self.outline.writes;
        let write = *self
            .writes
            .entry(original.map_or(WriteKey::Parameter(id), WriteKey::Instruction))
            .or_insert_with(|| {
                let at = original.map(|original| owner.position_of(original.label));
                writes.push(Write {
                    method: owner.index,
                    at,
                    ids: Vec::new(),
                    target,
                    base: Base::Unknown,
                    value: None,
                    copy_of: None,
                });
                writes.len() - 1
            });
        if !writes[write].ids.contains(&id) {
            writes[write].ids.push(id);
        }
        write
    }

    /// Adds the read that runs at `running` to the one that the source has at `shown`.
    fn read(
        &mut self,
        running: InstructionRef,
        shown: InstructionRef,
        decision: Option<DecisionIndex>,
        target: Target,
    ) -> usize {
        let InstructionRef { method, label: at } = running;
        let copy = &self.flows[method];
        let original = self.copies.original(shown.method, shown.label);
        let owner = &self.flows[original.method];
        let decision = decision.map(|decision| &copy.flow.decisions[decision]);
        let read = *self.reads.entry(original).or_insert_with(|| {
            let at = owner.position_of(original.label);
            let next = self.groups.len();
            let key = GroupKey {
                block: self.copies.block_of(original),
                line: at.line,
                decision: decision.map(|decision| self.copies.original(method, decision.at)),
            };
            let turns = decision.map_or(vec![(None, Route::Normal)], |decision| {
                let turns = outcome::turns(copy, decision, self.enum_sizes);
                turns.into_iter().map(|(turn, route)| (Some(turn), route)).collect()
            });
            self.outline.reads.push(Read {
                method: owner.index,
                at,
                target,
                base: Base::Unknown,
                group: *self.groups.entry(key).or_insert(next),
                ways: turns
                    .into_iter()
                    .map(|(turn, route)| Way { turn, route, sightings: Vec::new() })
                    .collect(),
                copy_of: None,
                test: None,
            });
            self.outline.reads.len() - 1
        });
        let ways = &mut self.outline.reads[read].ways;
        let sighting = |exit| (copy.index, copy.flow.method.offset(at), exit);
        match decision {
            None => ways[0].sightings.push(sighting(None)),
            Some(decision) => {
                for (way, arm) in ways.iter_mut().zip(&decision.arms) {
                    way.sightings.extend(arm.edges.iter().map(|&edge| sighting(Some(copy.flow.exit(edge)))));
                }
            }
        }
        read
    }

    pub fn add_arguments(&mut self, accesses: &[Option<Accesses>], items: &ClassItems) {
        let flows = &self.flows[..accesses.len()];
        let methods = flows
            .iter()
            .zip(accesses)
            .filter_map(|(method, of)| Some((method.index, &method.flow, of.as_ref()?)));
        let arguments = Arguments::of(&methods.collect::<Vec<_>>());
        let position = |index: usize| flows.partition_point(|method| method.index < index);
        // How a definition gets to a load within its method, by method, use and definition.
        let mut routes = FxHashMap::<_, Route>::default();
        for pair in items.methods.iter().flat_map(|method| &method.pairs) {
            for instance in &pair.instances {
                let route =
                    routes.entry((instance.method, instance.read, instance.definition)).or_insert(pair.route);
                *route = pair.route.min(*route);
            }
        }
        let route = |key| routes.get(&key).copied().unwrap_or(Route::Unpredicted);
        // How a definition gets to any call that passes it, by callee, parameter, caller and definition.
        let mut to_calls = FxHashMap::<_, Route>::default();
        for (&caller, passings) in &arguments.passings {
            for passing in passings {
                for &definition in &flows[position(caller)].flow.uses[passing.read].reaching {
                    let found = route((position(caller), passing.read, definition));
                    let known = to_calls
                        .entry((passing.callee, passing.parameter, caller, definition))
                        .or_insert(found);
                    *known = found.min(*known);
                }
            }
        }
        for (&callee, parameters) in &arguments.parameters {
            let method = position(callee);
            let flow = &flows[position(callee)].flow;
            for (number, parameter) in parameters.iter().enumerate() {
                let writes = parameter.sources.iter().map(|&(caller, definition)| {
                    (
                        self.local_write(position(caller), definition),
                        to_calls[&(callee, number, caller, definition)],
                    )
                });
                let writes: Vec<_> = writes.collect();
                for &index in &parameter.uses {
                    let used = &flow.uses[index];
                    let onward = route((method, index, parameter.definition));
                    let name = Target::Local(flow.variables[used.variable].name.clone());
                    let load = InstructionRef { method, label: used.at };
                    let read = self.read(load, load, used.decision, name);
                    let pairs = writes.iter().map(|&(write, route)| Argument {
                        write,
                        read,
                        route: route.max(onward),
                    });
                    self.outline.arguments.extend(pairs);
                }
            }
        }
    }

    fn local_write(&mut self, method: usize, definition: DefinitionIndex) -> usize {
        let AnalysedMethod { flow, index, .. } = &self.flows[method];
        let name =
            flow.definitions[definition].variable.map_or("", |variable| &flow.variables[variable].name);
        let id = self.ids.local(*index, flow, definition);
        self.write(method, flow.definitions[definition].at, id, Target::Local(name.into()))
    }
}
