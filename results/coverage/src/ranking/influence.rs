//! Which of a method's inputs each of its values and decisions depends on.
//!
//! Two conditions without a common input can be combined at will, and two with one may exclude each other. A value
//! depends on the operands that it is made of, and on the [guards](super::guards) that choose among its definitions.
//! An object in a local also depends on all that is passed to it.

use std::cell::OnceCell;

use ducat_classfile::interpreter::{Domain, Locals, interpret};
use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, access};
use ducat_method::Flow;
use ducat_method::flow::{Location, LocationIndex};
use ducat_witness::Loops;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::guards::{self, jump_behind};
use super::inputs::Inputs;
use super::properties::Properties;

/// The analysis takes quadratic time.
const MAX_BLOCKS: usize = 600;

type Labels = SmallVec<[Label; 2]>;

pub(super) struct Influence<'a> {
    pub flow: Flow<'a>,
    pub properties: &'a Properties<'a>,
    loops: OnceCell<Loops>,
    /// By label and by slot of its operands: the instructions that may have made that.
    operands: Vec<Vec<Labels>>,
    /// By label: the instructions whose values go into its own.
    feeders: Vec<Labels>,
    /// By label: the instructions that its value goes into.
    pub consumers: Vec<Labels>,
    guards: Vec<FixedBitSet>,
    /// By decision.
    decided_by: Vec<Inputs>,
}

/// All that some values are made of.
pub(super) struct Slice {
    pub inputs: Inputs,
    /// The guards of its instructions.
    pub guards: FixedBitSet,
    pub has_call: bool,
    /// Whether it has a call whose result its operands may not settle: any but of the JDK's values and collections.
    pub has_foreign_call: bool,
    /// Whether it has a `new`, or a call other than of a getter outside the JDK.
    pub is_derived: bool,
}

impl<'a> Influence<'a> {
    /// `None` for a method that is too large.
    pub fn of(flow: Flow<'a>, properties: &'a Properties<'a>) -> Option<Self> {
        if flow.graph.blocks.len() > MAX_BLOCKS || flow.too_many_pairs {
            return None;
        }
        let operands = Producers::of(&flow);
        let feeders = feeders(&flow, &operands);
        let mut consumers = vec![Labels::new(); feeders.len()];
        for (consumer, feeding) in feeders.iter().enumerate() {
            for &feeder in feeding {
                consumers[feeder].push(consumer);
            }
        }
        let guards = guards::of_each_block(&flow);
        let mut influence = Self {
            loops: OnceCell::new(),
            flow,
            properties,
            operands,
            feeders,
            consumers,
            guards,
            decided_by: Vec::new(),
        };
        influence.settle_decisions();
        Some(influence)
    }

    fn settle_decisions(&mut self) {
        let slices: Vec<_> =
            self.flow.decisions.iter().map(|decision| self.slice(&[decision.at], None)).collect();
        self.decided_by = slices.iter().map(|slice| slice.inputs).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (position, slice) in slices.iter().enumerate() {
                let inputs = self.inputs_of(slice, self.flow.decisions.raw[position].at);
                has_changed |= std::mem::replace(&mut self.decided_by[position], inputs) != inputs;
            }
        }
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::of(&self.flow))
    }

    pub fn label_at(&self, offset: u16) -> Option<Label> {
        self.flow.method.code.label_at(offset.into()).filter(|&label| label < self.feeders.len())
    }

    pub fn opcode(&self, at: Label) -> u8 {
        self.flow.method.instructions()[at].opcode
    }

    pub fn guards(&self, at: Label) -> &FixedBitSet {
        &self.guards[self.flow.graph.index_at(at).index()]
    }

    /// What some decisions depend on.
    pub fn deciding(&self, decisions: impl IntoIterator<Item = usize>) -> Inputs {
        decisions.into_iter().fold(Inputs::default(), |all, decision| all | self.decided_by[decision])
    }

    /// What decides that a run gets to `goal`, once it gets to `known`.
    pub fn leading_to(&self, goal: Label, known: Label) -> Inputs {
        self.deciding(self.guards(goal).difference(self.guards(known)))
    }

    /// What a slice depends on, in a run that gets to `known`.
    pub fn inputs_of(&self, slice: &Slice, known: Label) -> Inputs {
        slice.inputs | self.deciding(slice.guards.difference(self.guards(known)))
    }

    /// The instructions that may have made each slot of an instruction's operands.
    pub fn operands(&self, at: Label) -> &[Labels] {
        &self.operands[at]
    }

    pub fn feeders(&self, at: Label) -> &[Label] {
        &self.feeders[at]
    }

    /// What the instructions at `starts` are made of, without what only goes into `skipped`.
    pub fn slice(&self, starts: &[Label], skipped: Option<Label>) -> Slice {
        let guards = FixedBitSet::with_capacity(self.flow.decisions.len());
        let mut slice = Slice {
            inputs: Inputs::default(),
            guards,
            has_call: false,
            has_foreign_call: false,
            is_derived: false,
        };
        let mut seen = FixedBitSet::with_capacity(self.feeders.len());
        seen.extend(skipped);
        let mut unvisited = starts.to_vec();
        while let Some(at) = unvisited.pop() {
            if !seen.put(at) {
                slice.guards.union_with(self.guards(at));
                if let Some(property) = self.property_read_at(at) {
                    slice.inputs |= property;
                    continue;
                }
                slice.inputs |= self.read_at(at);
                slice.has_call |= self.flow.method.instructions()[at].is_call();
                slice.has_foreign_call |= self.flow.method.member_at(at).is_some_and(is_foreign);
                slice.is_derived |= self.derives(at);
                unvisited.extend(&self.feeders[at]);
            }
        }
        slice
    }

    /// The field of `this` or of a parameter that an instruction reads, itself or by a getter.
    fn property_read_at(&self, at: Label) -> Option<Inputs> {
        let is_read = matches!(self.opcode(at), GETFIELD | INVOKEVIRTUAL | INVOKEINTERFACE | INVOKESTATIC);
        let [owners] = &self.operands[at][..] else { return None };
        let &[owner] = &owners[..] else { return None };
        if !is_read || self.flow.use_at(at).is_some() || !self.feeders[owner].is_empty() {
            return None;
        }
        let field = self.properties.field_behind(self.flow.method.member_at(at)?)?;
        match self.read_at(owner) {
            Inputs::FIELDS => Some(Inputs::field(field.name)),
            inputs => inputs.is_open().then(|| inputs.property(field.name)),
        }
    }

    fn derives(&self, at: Label) -> bool {
        let is_getter =
            |callee: MemberRef| callee.descriptor.starts_with(b"()") && !callee.owner.starts_with(b"java/");
        let is_boxing = |callee: MemberRef| callee.name == b"valueOf" || callee.name.ends_with(b"Value");
        match self.opcode(at) {
            NEW | INVOKEDYNAMIC => true,
            INVOKEVIRTUAL..=INVOKEINTERFACE => !self.flow.method.member_at(at).is_some_and(|callee| {
                is_getter(callee)
                    || (is_boxing(callee)
                        && callee.owner.starts_with(b"java/lang/")
                        && callee.owner != b"java/lang/String")
            }),
            _ => false,
        }
    }

    /// The input that an instruction itself brings in.
    fn read_at(&self, at: Label) -> Inputs {
        let Flow { method, uses, definitions, variables, .. } = &self.flow;
        let instruction = &method.instructions()[at];
        if let Some(read) = self.flow.use_at(at).map(|read| &uses[read]) {
            let location = variables[read.variable].location;
            let is_from_entry = read.reaching.iter().any(|&definition| definitions[definition].at.is_none());
            return if is_from_entry { self.input_in(location) } else { Inputs::default() };
        }
        match instruction.slot() {
            Some(0) if instruction.is_load() && !method.member.is(access::STATIC) => Inputs::FIELDS,
            Some(slot) if instruction.is_load() && self.feeders[at].is_empty() => {
                Inputs::parameter(slot.into())
            }
            _ if instruction.opcode == NEW || (instruction.is_call() && self.feeders[at].is_empty()) => {
                Inputs::made_at(at)
            }
            _ => Inputs::default(),
        }
    }

    pub fn input_in(&self, location: LocationIndex) -> Inputs {
        match self.flow.locations[location] {
            Location::Slot(slot) => Inputs::parameter(slot.into()),
            Location::Field { name, .. } | Location::Static { name, .. } => Inputs::field(name),
            Location::InCopy { stem, .. } => Inputs::field(stem),
        }
    }
}

pub(super) fn is_foreign(member: MemberRef) -> bool {
    let packages: [&[u8]; 5] =
        [b"java/lang", b"java/util", b"kotlin/collections", b"kotlin/jvm/internal", b"kotlin/text"];
    member.is_method() && !packages.contains(&member.owner.package().as_bytes())
}

fn feeders(flow: &Flow, operands: &[Vec<Labels>]) -> Vec<Labels> {
    let instructions = flow.method.instructions();
    let stores_of = |at| {
        let reaching = flow.use_at(at).into_iter().flat_map(|read| &flow.uses[read].reaching);
        reaching.filter_map(|&definition| flow.definitions[definition].at)
    };
    let mut feeders = vec![Labels::new(); instructions.len()];
    for at in flow.method.labels() {
        let opcode = instructions[at].opcode;
        // The object of a field that is a variable is `this`, which stands for all fields.
        let is_own_field = flow.use_at(at).is_some()
            || (opcode == PUTFIELD && !flow.definitions_in(&(at..at + 1)).is_empty());
        feeders[at].extend(operands[at].iter().skip(usize::from(is_own_field)).flatten().copied());
        feeders[at].extend(stores_of(at));
        // The 1 and the 0 of an inlined condition, such as Kotlin's `isNotEmpty`, have no decision to guard them.
        let is_inlined = |&jump: &Label| !flow.decisions.iter().any(|decision| decision.at == jump);
        feeders[at].extend(jump_behind(flow, at).filter(is_inlined));
        let may_fill = matches!(opcode, IASTORE..=SASTORE | INVOKEVIRTUAL | INVOKESPECIAL | INVOKEINTERFACE);
        let [objects, _, ..] = &operands[at][..] else { continue };
        for &object in objects.iter().filter(|_| may_fill) {
            match instructions[object].opcode {
                NEW | NEWARRAY | ANEWARRAY => feeders[object].push(at),
                ALOAD => stores_of(object).for_each(|store| feeders[store].push(at)),
                _ => {}
            }
        }
    }
    feeders
}

/// Its value for a slot is the instruction that made it. Where two meet, the first stands for both.
struct Producers<'f, 'a> {
    flow: &'f Flow<'a>,
    operands: Vec<Vec<Option<Label>>>,
    /// By label: the instructions that it also stands for.
    merged: Vec<Labels>,
}

impl Producers<'_, '_> {
    fn of(flow: &Flow) -> Vec<Vec<Labels>> {
        let count = flow.method.labels().len();
        let mut domain =
            Producers { flow, operands: vec![Vec::new(); count], merged: vec![Labels::new(); count] };
        interpret(&flow.method.code, &flow.method.class.file.pool, Locals::default(), &mut domain);
        let expand = |producer: &Option<Label>| {
            let mut all = Labels::from_iter(*producer);
            let mut done = 0;
            while let Some(&next) = all.get(done) {
                let new: Labels =
                    domain.merged[next].iter().copied().filter(|other| !all.contains(other)).collect();
                all.extend(new);
                done += 1;
            }
            all
        };
        domain.operands.iter().map(|slots| slots.iter().map(expand).collect()).collect()
    }
}

impl Domain for Producers<'_, '_> {
    type Value = Option<Label>;

    fn join(&mut self, one: Self::Value, other: Self::Value) -> Self::Value {
        if let Some((one, other)) = one.zip(other)
            && one != other
            && !self.merged[one].contains(&other)
        {
            self.merged[one].push(other);
        }
        one.or(other)
    }

    fn step(&mut self, at: Label, operands: &[Self::Value], _: &mut [Self::Value]) -> Self::Value {
        self.operands[at] = operands.to_vec();
        Some(at)
    }

    /// The flow knows the definitions of the source's variables, so only the compiler's own are followed here.
    fn store(&mut self, at: Label, _: Self::Value, _: Option<Self::Value>) -> Self::Value {
        let is_named = self.flow.definitions_in(&(at..at + 1)).iter().any(|write| write.variable.is_some());
        if is_named { None } else { Some(at) }
    }
}
