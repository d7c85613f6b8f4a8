//! Keeps the coverage of the tests that a selection skipped, and drops what the others covered before.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ducat_classfile::{Canonical, ClassFile, Code};
use ducat_data::{
    ClassId, ExecutionData, Exit, Fact, FlowPlan, Footprints, Input, Layer, MethodEvidence, OperandAt,
    Record, Scope, ScopeSet, TestedFacts, Tests,
};
use ducat_instrumenter::{Options, instrument_class};
use roaring::RoaringBitmap;

use crate::changed_inputs::has_run;
use crate::checkout::class::method_key;

/// Forgets the tests of these classes, and all that only they covered. A test that only a suite has run goes if it
/// has run again in `later`.
pub(super) fn retract(data: &mut ExecutionData, test_classes: &BTreeSet<String>, later: &Tests) {
    let footprints = &data.footprints;
    let classes_of_tests: Vec<_> =
        data.tests.list.iter().map(|test| class_of_test(&test.name, footprints)).collect();
    let repeated: HashSet<_> = later.list.iter().map(|test| &test.name).collect();
    let mut gone = RoaringBitmap::new();
    for (number, (test, class)) in (0..).zip(data.tests.list.iter().zip(&classes_of_tests)) {
        let is_gone = match class {
            Some(class) if has_run(class, footprints) => test_classes.contains(*class),
            _ => repeated.contains(&test.name),
        };
        if is_gone {
            gone.insert(number);
        }
    }

    let users = users_of_methods(footprints, test_classes);
    for (id, tested) in &data.tests.classes {
        let Some(class) = data.classes.get_mut(id) else { continue };
        let (Some(file), Some(methods)) = (&class.file, &mut class.methods) else { continue };
        let Ok(parsed) = ClassFile::parse(&file.bytes) else { continue };
        let lost = facts_of_only(&gone, tested);
        let observers = observers_of_methods(tested, &classes_of_tests);
        for (&position, evidence) in methods {
            let Some(method) = parsed.methods.get(usize::from(position)) else { continue };
            let key = method_key(method.name, method.descriptor);
            let mut users = users.get(&(file.name.as_str(), key.as_str())).into_iter().flatten();
            // A class that stays may have needed the method outside its tests, where nothing says what it covered.
            if users.all(|&user| observers.contains(&(position, user))) {
                for (fact, is_observed) in &mut evidence.facts {
                    *is_observed &= !lost.contains(&(position, *fact));
                }
            }
        }
    }
    data.tests.remove(&gone);
}

/// The longest start of a test's name that has a footprint. A static nested class has one of its own.
fn class_of_test<'f>(test: &str, footprints: &'f Footprints) -> Option<&'f str> {
    test.rmatch_indices(['#', '$', '[']).find_map(|(end, _)| {
        let (class, _) = footprints.classes.get_key_value(&test[..end])?;
        Some(class.as_str())
    })
}

/// The test classes that depend on each method, by its class and its key. Those of `left_out` do not count.
fn users_of_methods<'f>(
    footprints: &'f Footprints,
    left_out: &BTreeSet<String>,
) -> HashMap<(&'f str, &'f str), Vec<&'f str>> {
    let mut users = HashMap::<_, Vec<_>>::new();
    for (test, footprint) in footprints.classes.iter().filter(|(test, _)| !left_out.contains(*test)) {
        for input in footprints.inputs_of(&footprint.used).chain(footprints.inputs_of(&footprint.inherited)) {
            if let Input::Method { class, method } = input {
                users.entry((class.as_str(), method.as_str())).or_default().push(test.as_str());
            }
        }
    }
    users
}

/// The facts that only these tests have observed, each with the position of its method.
fn facts_of_only(tests: &RoaringBitmap, tested: &[TestedFacts]) -> HashSet<(u16, Fact)> {
    let (theirs, others): (Vec<_>, Vec<_>) = tested.iter().partition(|group| group.tests.is_subset(tests));
    let mut facts: HashSet<_> = theirs.iter().flat_map(|group| &group.facts).copied().collect();
    for fact in others.iter().flat_map(|group| &group.facts) {
        facts.remove(fact);
    }
    facts
}

/// The position of each method, with each test class that has a test which observed a fact in it.
fn observers_of_methods<'c>(
    tested: &[TestedFacts],
    classes_of_tests: &[Option<&'c str>],
) -> HashSet<(u16, &'c str)> {
    let mut observers = HashSet::new();
    for TestedFacts { tests, facts } in tested {
        let classes: HashSet<_> =
            tests.iter().filter_map(|test| *classes_of_tests.get(test as usize)?).collect();
        let methods: HashSet<_> = facts.iter().map(|&(method, _)| method).collect();
        for method in methods {
            observers.extend(classes.iter().map(|&class| (method, class)));
        }
    }
    observers
}

/// In each class that has been compiled anew for `later`, lets the methods that are still the same keep their coverage.
pub(super) fn follow_recompiles(earlier: &mut ExecutionData, later: &ExecutionData) {
    for (old, new) in earlier.recompiled_in(later) {
        carry_over(earlier, old, new, later.bytes_of(new));
    }
}

/// Moves what is known of a class to its new build, for the methods that are the same in both.
fn carry_over(data: &mut ExecutionData, old: ClassId, new: ClassId, new_bytes: &[u8]) {
    let Ok(unchanged) = unchanged_methods(data.bytes_of(old), new_bytes) else { return };
    let Some(known) = data.classes.remove(&old).and_then(|class| class.methods) else { return };
    let mut methods = nothing_observed(new_bytes, data.scopes());
    for evidence in known.into_values() {
        let Some(method) = unchanged.get(&evidence.method) else { continue };
        let facts =
            evidence.facts.iter().filter_map(|&(fact, is_observed)| Some((method.moved(fact)?, is_observed)));
        methods.push(MethodEvidence {
            method: method.new_position,
            facts: facts.collect(),
            depth: evidence.depth,
        });
    }
    data.add(Record::Evidence { class: new, methods });

    let moved = |&(position, fact): &(u16, Fact)| {
        let method = unchanged.get(&position)?;
        Some((method.new_position, method.moved(fact)?))
    };
    let mut tested = data.tests.classes.remove(&old).unwrap_or_default();
    for group in &mut tested {
        group.facts = group.facts.iter().filter_map(moved).collect();
    }
    tested.retain(|group| !group.facts.is_empty());
    data.tests.classes.insert(new, tested);
}

/// What a class's probes would say if it had loaded and never run.
fn nothing_observed(bytes: &[u8], recorded: ScopeSet) -> Vec<MethodEvidence> {
    // Flow scope claims a fact only once it is observed, so its marker is all that it needs.
    let options =
        Options { scopes: recorded & Scope::Flow, flow_plan: Some(FlowPlan::new()), ..Options::default() };
    let Ok(instrumented) = instrument_class(bytes, &options) else { return Vec::new() };
    let methods = instrumented.table.methods.into_iter().map(|sites| {
        let facts = sites.claims.iter().map(|claim| (claim.fact, false)).collect();
        MethodEvidence { method: sites.method, depth: sites.depth, facts }
    });
    methods.collect()
}

/// A method that two builds of a class share, though perhaps not its position or its offsets.
struct UnchangedMethod {
    new_position: u16,
    /// By the old offset of each instruction. An `ldc` can become an `ldc_w`, and move those after it.
    new_offsets: HashMap<u16, u16>,
    has_moved_code: bool,
}

/// By their positions in `old`.
fn unchanged_methods(old: &[u8], new: &[u8]) -> ducat_classfile::Result<BTreeMap<u16, UnchangedMethod>> {
    let old = ClassFile::parse(old)?;
    let new = ClassFile::parse(new)?;
    let mut old_form = Canonical::of(&old);
    let mut new_form = Canonical::of(&new);
    let new_positions: HashMap<_, u16> =
        new.methods.iter().map(|method| (method.name, method.descriptor)).zip(0..).collect();
    let mut unchanged = BTreeMap::new();
    for (old_position, method) in (0..).zip(&old.methods) {
        if let Some(&new_position) = new_positions.get(&(method.name, method.descriptor))
            && let Ok(Some(before)) = Code::of(&old, method)
            && let Ok(Some(after)) = Code::of(&new, &new.methods[usize::from(new_position)])
            && let (Ok(old_code), Ok(new_code)) = (old_form.code(&before), new_form.code(&after))
            && old_code == new_code
        {
            let instructions = before.instructions.iter().zip(&after.instructions);
            let new_offsets: HashMap<_, _> =
                instructions.map(|(old, new)| (old.offset, new.offset)).collect();
            let has_moved_code = new_offsets.iter().any(|(old, new)| old != new);
            unchanged.insert(old_position, UnchangedMethod { new_position, new_offsets, has_moved_code });
        }
    }
    Ok(unchanged)
}

impl UnchangedMethod {
    /// A fact as the new build would state it. `None` if that cannot be told.
    fn moved(&self, fact: Fact) -> Option<Fact> {
        Some(match fact {
            Fact::Ran { first, last } => Fact::Ran { first: self.offset(first)?, last: self.offset(last)? },
            Fact::Left(exit) => Fact::Left(self.exit(exit)?),
            Fact::Reached { read, written, exit } => Fact::Reached {
                read: self.offset(read)?,
                written: map_present(written, |offset| self.offset(offset))?,
                exit: map_present(exit, |exit| self.exit(exit))?,
            },
            Fact::Flowed { to, exit, origin } => Fact::Flowed {
                to: OperandAt { offset: self.offset(to.offset)?, ..to },
                exit: map_present(exit, |exit| self.exit(exit))?,
                origin,
            },
            Fact::Watched(Layer::Flow) => fact,
            // These name a writer by the hash of its class file.
            Fact::Met { .. } | Fact::Watched(Layer::Class) => return None,
            // The rest have offsets inside their hashes.
            _ if self.has_moved_code => return None,
            _ => fact,
        })
    }

    fn offset(&self, old: u16) -> Option<u16> {
        self.new_offsets.get(&old).copied()
    }

    fn exit(&self, Exit { from, to }: Exit) -> Option<Exit> {
        Some(Exit { from: self.offset(from)?, to: map_present(to, |offset| self.offset(offset))? })
    }
}

/// An absent value stays absent. The outer `None` says that a present one could not be converted.
fn map_present<T>(value: Option<T>, convert: impl FnOnce(T) -> Option<T>) -> Option<Option<T>> {
    match value {
        Some(value) => convert(value).map(Some),
        None => Some(None),
    }
}
