//! Gathers the definitions and uses of an outline, with the compiler's copies merged.

use ducat_classfile::Label;
use rustc_hash::FxHashMap;

use super::{Argument, Outline, Read, Target, Way, Write};
use crate::Requirements;
use crate::members::constants::Test;
use crate::members::woven::{Home, original_in_constructor};
use crate::members::{Access, Accesses, Arguments, Base, FieldRef, Value, WriterId, WriterIds};
use crate::requirements::copies::{Copies, Spot};
use crate::requirements::{Analysed, EnumSizes, Route, outcome};

/// Methods go by their indexes in `flows`.
pub(super) struct Ends<'o, 'f, 'a> {
    outline: &'o mut Outline,
    flows: &'f [Analysed<'a>],
    /// Those of the last flows.
    homes: &'f [Home],
    copies: Copies<'f, 'a>,
    ids: WriterIds,
    enum_sizes: EnumSizes<'o>,
    references: FxHashMap<FieldRef, usize>,
    /// A parameter has no spot, and goes by its id.
    writes: FxHashMap<Result<Spot, WriterId>, usize>,
    reads: FxHashMap<Spot, usize>,
    groups: FxHashMap<(Spot, u16, Option<Spot>), usize>,
}

impl<'o, 'f, 'a> Ends<'o, 'f, 'a> {
    pub fn new(
        outline: &'o mut Outline,
        flows: &'f [Analysed<'a>],
        homes: &'f [Home],
        ids: WriterIds,
        enum_sizes: EnumSizes<'o>,
    ) -> Self {
        let (references, writes, reads, groups) = Default::default();
        Self {
            outline,
            flows,
            homes,
            copies: Copies::of(flows),
            ids,
            enum_sizes,
            references,
            writes,
            reads,
            groups,
        }
    }

    fn home(&self, method: usize) -> Option<&'f Home> {
        self.homes.get((method + self.homes.len()).checked_sub(self.flows.len())?)
    }

    pub fn reference(&mut self, field: &FieldRef) -> usize {
        self.references.get(field).copied().unwrap_or_else(|| {
            self.references.insert(field.clone(), self.outline.references.len());
            self.outline.references.push(field.clone());
            self.outline.references.len() - 1
        })
    }

    /// The method and the label at which the source has an access, and what it says there.
    fn locate(&mut self, method: usize, accesses: &Accesses, access: &Access) -> ((usize, Label), Target) {
        let reference = self.reference(&access.field);
        let Some(&Home::Access { source, at }) = self.home(method) else {
            let flow = &self.flows[method].flow;
            let original = original_in_constructor(flow, access.at)
                .and_then(|(index, at)| Some((self.flows.iter().position(|it| it.index == index)?, at)));
            return (
                original.unwrap_or((method, access.at)),
                Target::Field(reference, accesses.qualifier(flow, access)),
            );
        };
        let flow = &self.flows[source].flow;
        let labels = at..at + 1;
        let is_variable = !flow.uses_in(&labels).is_empty() || !flow.definitions_in(&labels).is_empty();
        (
            (source, at),
            Target::Field(reference, (is_variable && !access.field.is_static).then(|| "this".into())),
        )
    }

    pub fn field_write(&mut self, method: usize, accesses: &Accesses, access: &Access) -> usize {
        let Analysed { flow, index, .. } = &self.flows[method];
        let ((source, at), target) = self.locate(method, accesses, access);
        let write =
            self.write(source, Some(at), self.ids.instruction(*index, flow.method.offset(access.at)), target);
        let home = self.home(method);
        let known = &mut self.outline.writes[write];
        known.copy_of = home.and_then(|home| home.original_of(access.at));
        (known.base, known.value) = (access.base, Value::written_by(flow, accesses, access));
        write
    }

    pub fn field_read(&mut self, method: usize, accesses: &Accesses, access: &Access) -> usize {
        let flow = &self.flows[method].flow;
        let (source, target) = self.locate(method, accesses, access);
        let read = self.read((method, access.at), source, access.decision, target);
        let decision = access.decision.filter(|_| !access.writes).map(|it| flow.decisions[it].at);
        let home = self.home(method);
        let known = &mut self.outline.reads[read];
        known.copy_of = home.and_then(|home| home.original_of(access.at));
        known.base = access.base;
        known.test = decision.and_then(|at| Test::of(flow, &accesses.operands, access.at, at));
        read
    }

    fn write(&mut self, method: usize, at: Option<Label>, id: WriterId, target: Target) -> usize {
        let spot = at.map(|at| self.copies.original(method, at));
        let owner = &self.flows[spot.map_or(method, |it| it.method)];
        let writes = &mut self.outline.writes;
        let write = *self.writes.entry(spot.ok_or(id)).or_insert_with(|| {
            let at = spot.map(|spot| owner.position_of(spot.label));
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

    fn read(
        &mut self,
        (method, at): (usize, Label),
        source: (usize, Label),
        decision: Option<usize>,
        target: Target,
    ) -> usize {
        let copy = &self.flows[method];
        let spot = self.copies.original(source.0, source.1);
        let owner = &self.flows[spot.method];
        let decision = decision.map(|it| &copy.flow.decisions[it]);
        let read = *self.reads.entry(spot).or_insert_with(|| {
            let at = owner.position_of(spot.label);
            let next = self.groups.len();
            let key =
                (self.copies.block_of(spot), at.line, decision.map(|it| self.copies.original(method, it.at)));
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

    pub fn add_arguments(&mut self, accesses: &[Option<Accesses>], requirements: &Requirements) {
        let flows = &self.flows[..accesses.len()];
        let methods =
            flows.iter().zip(accesses).filter_map(|(it, of)| Some((it.index, &it.flow, of.as_ref()?)));
        let arguments = Arguments::of(&methods.collect::<Vec<_>>());
        let position = |index: usize| flows.partition_point(|it| it.index < index);
        // How a definition gets to a load within its method, by method, use and definition.
        let mut routes = FxHashMap::<_, Route>::default();
        for pair in requirements.methods.iter().flat_map(|method| &method.pairs) {
            for it in &pair.instances {
                let route = routes.entry((it.method, it.read, it.definition)).or_insert(pair.route);
                *route = pair.route.min(*route);
            }
        }
        let route = |key| routes.get(&key).copied().unwrap_or(Route::Unpredicted);
        let mut to_calls = FxHashMap::<_, Route>::default();
        for (&caller, passing) in
            arguments.passings.iter().flat_map(|(it, all)| all.iter().map(move |one| (it, one)))
        {
            for &definition in &flows[position(caller)].flow.uses[passing.read].reaching {
                let found = route((position(caller), passing.read, definition));
                let known =
                    to_calls.entry((passing.callee, passing.parameter, caller, definition)).or_insert(found);
                *known = found.min(*known);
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
                    let read = self.read((method, used.at), (method, used.at), used.decision, name);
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

    fn local_write(&mut self, method: usize, definition: usize) -> usize {
        let Analysed { flow, index, .. } = &self.flows[method];
        let name = flow.definitions[definition].variable.map_or("", |it| &flow.variables[it].name);
        let id = self.ids.local(*index, flow, definition);
        self.write(method, flow.definitions[definition].at, id, Target::Local(name.into()))
    }
}
