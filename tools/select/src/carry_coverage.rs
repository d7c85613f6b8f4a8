//! Keeps the coverage of the tests that a selection skipped, and drops what the others covered before.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ducat_classfile::{Canonical, ClassFile, Code, display};
use ducat_data::{
    ClassId, ExecutionData, Exit, Fact, Input, Layer, MethodEvidence, Record, TestedFacts, Tests,
};
use ducat_instrumenter::instrument;
use roaring::RoaringBitmap;

/// A method that two builds of a class share, though perhaps not its position or its offsets.
struct SameMethod {
    position: u16,
    offsets: HashMap<u16, u16>,
    has_moved_code: bool,
}

impl SameMethod {
    fn translate(&self, fact: Fact) -> Option<Fact> {
        let at = |offset| self.offsets.get(&offset).copied();
        let maybe = |offset: Option<u16>| offset.map_or(Some(None), |it| at(it).map(Some));
        let way = |exit: Exit| Some(Exit { from: at(exit.from)?, to: maybe(exit.to)? });
        Some(match fact {
            Fact::Ran { first, last } => Fact::Ran { first: at(first)?, last: at(last)? },
            Fact::Left(exit) => Fact::Left(way(exit)?),
            Fact::Reached { read, written, exit } => {
                let exit = exit.map_or(Some(None), |it| way(it).map(Some))?;
                Fact::Reached { read: at(read)?, written: maybe(written)?, exit }
            }
            // These name a writer by the hash of its class file.
            Fact::Met { .. } | Fact::Watched(Layer::Class) => return None,
            // The rest have offsets inside their hashes.
            _ if self.has_moved_code => return None,
            _ => fact,
        })
    }
}

/// By their positions in `old`.
fn same_methods(old: &[u8], new: &[u8]) -> Option<BTreeMap<u16, SameMethod>> {
    let old = ClassFile::parse(old).ok()?;
    let new = ClassFile::parse(new).ok()?;
    let mut old_form = Canonical::of(&old);
    let mut new_form = Canonical::of(&new);
    let positions: HashMap<_, _> = new.methods.iter().map(|it| (it.name, it.descriptor)).zip(0..).collect();
    let same = (0..).zip(&old.methods).filter_map(|(old_position, method)| {
        let position: u16 = *positions.get(&(method.name, method.descriptor))?;
        let before = Code::of(&old, method).ok()??;
        let after = Code::of(&new, &new.methods[usize::from(position)]).ok()??;
        (old_form.code(&before).ok()? == new_form.code(&after).ok()?).then_some(())?;
        let offsets =
            before.instructions.iter().zip(&after.instructions).map(|it| (it.0.offset, it.1.offset));
        let offsets: HashMap<_, _> = offsets.collect();
        let has_moved_code = offsets.iter().any(|(before, after)| before != after);
        Some((old_position, SameMethod { position, offsets, has_moved_code }))
    });
    Some(same.collect())
}

/// What a class's probes would say if it had loaded and never run.
fn nothing_observed(bytes: &[u8]) -> Vec<MethodEvidence> {
    let methods = instrument(bytes).into_iter().flat_map(|it| it.table.methods);
    let evidence = methods.map(|sites| {
        let facts = sites.claims.iter().map(|claim| (claim.fact, false)).collect();
        MethodEvidence { method: sites.method, depth: sites.depth, facts }
    });
    evidence.collect()
}

/// Forgets the tests of these classes, and all that only they covered. A test that only a suite has run goes if it
/// has run again in `later`.
pub(crate) fn retract(data: &mut ExecutionData, test_classes: &BTreeSet<&str>, later: &Tests) {
    // A static nested class has a footprint of its own.
    let class_of = |test: &str| {
        let mut ends = test.rmatch_indices(['#', '$', '[']).map(|(end, _)| &test[..end]);
        ends.find_map(|class| Some(data.footprints.classes.get_key_value(class)?.0.as_str()))
    };
    let owners: Vec<_> = data.tests.list.iter().map(|test| class_of(&test.name)).collect();
    let repeated: HashSet<_> = later.list.iter().map(|test| &test.name).collect();
    let mut gone = RoaringBitmap::new();
    for (index, (test, owner)) in (0..).zip(data.tests.list.iter().zip(&owners)) {
        let is_gone = match owner.filter(|&class| data.footprints.classes[class].tests.is_some()) {
            Some(class) => test_classes.contains(class),
            None => repeated.contains(&test.name),
        };
        if is_gone {
            gone.insert(index);
        }
    }
    let mut users = HashMap::<(&str, &str), Vec<&str>>::new();
    for (test, footprint) in data.footprints.classes.iter().filter(|it| !test_classes.contains(it.0.as_str()))
    {
        for input in
            [&footprint.used, &footprint.inherited].into_iter().flat_map(|it| data.footprints.inputs_of(it))
        {
            if let Input::Method { class, method } = input {
                users.entry((class, method)).or_default().push(test);
            }
        }
    }
    for (id, testimonies) in &data.tests.classes {
        let Some(class) = data.classes.get_mut(id) else { continue };
        let (Some(file), Some(methods)) = (&class.file, &mut class.methods) else { continue };
        let Ok(parsed) = ClassFile::parse(&file.bytes) else { continue };
        let mut doubted = HashSet::new();
        let mut upheld = HashSet::new();
        let mut witnesses = HashSet::new();
        for TestedFacts { tests, facts } in testimonies {
            if tests.is_subset(&gone) { &mut doubted } else { &mut upheld }.extend(facts.iter().copied());
            let classes: HashSet<_> = tests.iter().filter_map(|test| *owners.get(test as usize)?).collect();
            let methods: HashSet<_> = facts.iter().map(|fact| fact.0).collect();
            witnesses
                .extend(methods.iter().flat_map(|&method| classes.iter().map(move |&class| (method, class))));
        }
        for (&position, evidence) in methods {
            let Some(method) = parsed.methods.get(usize::from(position)) else { continue };
            let key = format!("{}{}", display(method.name), display(method.descriptor));
            let users = users.get(&(file.name.as_str(), key.as_str())).into_iter().flatten();
            // A class that stays may have needed the method outside its tests, where nothing says what it covered.
            if users.into_iter().all(|&user| witnesses.contains(&(position, user))) {
                for (fact, observed) in &mut evidence.facts {
                    *observed &= !doubted.contains(&(position, *fact)) || upheld.contains(&(position, *fact));
                }
            }
        }
    }
    data.tests.remove(&gone);
}

/// Moves what is known of a class to its new build, for the methods that are the same in both.
fn carry_over(data: &mut ExecutionData, old: ClassId, new: ClassId, new_bytes: &[u8]) {
    let Some(same) = same_methods(data.bytes_of(old), new_bytes) else { return };
    let Some(known) = data.classes.remove(&old).and_then(|class| class.methods) else { return };
    let mut methods = nothing_observed(new_bytes);
    methods.extend(known.into_values().filter_map(|evidence| {
        let method = same.get(&evidence.method)?;
        let facts =
            evidence.facts.iter().filter_map(|&(fact, observed)| Some((method.translate(fact)?, observed)));
        Some(MethodEvidence { method: method.position, facts: facts.collect(), depth: evidence.depth })
    }));
    data.add(Record::Evidence { class: new, methods });
    let mut testimonies = data.tests.classes.remove(&old).unwrap_or_default();
    for testimony in &mut testimonies {
        let translate = |&(position, fact): &(u16, Fact)| {
            let method = same.get(&position)?;
            Some((method.position, method.translate(fact)?))
        };
        testimony.facts = testimony.facts.iter().filter_map(translate).collect();
    }
    testimonies.retain(|testimony| !testimony.facts.is_empty());
    data.tests.classes.insert(new, testimonies);
}

/// In each class that has been compiled anew for `later`, lets the methods that are still the same keep their coverage.
pub(crate) fn follow_recompiles(earlier: &mut ExecutionData, later: &ExecutionData) {
    for (old, new) in earlier.recompiled_in(later) {
        carry_over(earlier, old, new, later.bytes_of(new));
    }
}
