//! Describes the methods and requirements of a report in terms that edits elsewhere keep.

use std::collections::BTreeMap;

use ducat_classfile::package_of;
use ducat_data::{ClassId, ExecutionData};
use ducat_method::Class;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::describe::{Describer, Description};
use super::homes::{Home, Homes, MethodName};
use super::identity::{Clues, Identity, Mark, use_key};
use super::sketch::{EnumTables, Sketch, mix};
use crate::{Kind, Report, Requirement};

/// The methods of a report that share a name.
pub struct Group {
    pub name: MethodName,
    /// A hash of their code, but for its constants and class names.
    pub body: u32,
    /// How many statements they have.
    pub size: usize,
    pub methods: Vec<MethodPlace>,
    /// In the order of the code.
    pub candidates: Vec<Candidate>,
}

/// Positions in a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodPlace {
    pub class: usize,
    pub method: usize,
}

/// What an entry of a file can stand for: a requirement, or several that differ only in their line within one statement.
pub struct Candidate {
    pub kind: Kind,
    /// The hash of its text.
    pub key: u64,
    /// The hash of its variable and its use, if only one definition reaches that.
    pub use_key: Option<u64>,
    /// Only a missed one keeps it.
    pub text: Option<String>,
    pub clues: Clues,
    /// A hash of its shape, and of its rank among those of that shape.
    pub slot: u16,
    pub method: MethodPlace,
    /// Positions among the method's requirements.
    pub requirements: Vec<usize>,
}

struct DescribedMethod<'r> {
    home: Home,
    /// The order of the source, in which numbers play no part.
    order: (&'r str, &'r str, u16, usize),
    place: MethodPlace,
    shape: u64,
    size: usize,
    descriptions: Vec<Description>,
}

impl Candidate {
    pub fn is_missed(&self) -> bool {
        self.text.is_some()
    }

    pub fn requirements<'r>(&self, report: &'r Report) -> impl Iterator<Item = &'r Requirement> {
        let method = &report.classes[self.method.class].methods[self.method.method];
        self.requirements.iter().map(|&position| &method.requirements[position])
    }
}

impl Group {
    /// The positions of the candidates that have each text.
    pub fn twins(&self) -> FxHashMap<u64, Vec<usize>> {
        let mut twins = FxHashMap::<_, Vec<_>>::default();
        for (position, candidate) in self.candidates.iter().enumerate() {
            twins.entry(candidate.key).or_default().push(position);
        }
        twins
    }

    /// Each missed candidate, with what a file must say to find it again.
    pub fn gaps(&self) -> Vec<(&Candidate, Identity)> {
        let mut gaps = Vec::new();
        for twins in self.twins().values() {
            let clues = Vec::from_iter(twins.iter().map(|&twin| self.candidates[twin].clues));
            for (rank, (&position, clues)) in twins.iter().zip(Clues::telling_apart(&clues)).enumerate() {
                let candidate = &self.candidates[position];
                if let Some(text) = candidate.text.clone() {
                    let mark = Mark { clues, slot: candidate.slot, rank, twins: twins.len() };
                    gaps.push((candidate, Identity { kind: candidate.kind, text, mark }));
                }
            }
        }
        gaps.sort_by(|(_, one), (_, other)| (&one.text, one.mark.rank).cmp(&(&other.text, other.mark.rank)));
        gaps
    }

    fn of(methods: Vec<DescribedMethod>) -> Self {
        let name = methods[0].home.name.clone();
        let mut group = Self { name, body: 0, size: 0, methods: Vec::new(), candidates: Vec::new() };
        let mut ranks = FxHashMap::<u64, u64>::default();
        for method in methods {
            group.body = mix(group.body.into(), method.shape) as u32;
            group.size += method.size;
            group.methods.push(method.place);
            for description in method.descriptions {
                let Description { kind, words, surroundings, requirements, is_missed, .. } = description;
                let rank = ranks.entry(words.shape).and_modify(|rank| *rank += 1).or_default();
                group.candidates.push(Candidate {
                    kind,
                    key: xxh3_64(words.text.as_bytes()),
                    use_key: use_key(&words.text).filter(|_| description.has_only_definition),
                    clues: Clues::of(surroundings, method.home.origin),
                    slot: mix(words.shape, *rank) as u16,
                    text: is_missed.then_some(words.text),
                    method: method.place,
                    requirements,
                });
            }
        }
        group
    }
}

/// The groups of the top-level classes that are wanted, and of all that is in those. They are in order of name.
pub fn groups_of(report: &Report, data: &ExecutionData, is_wanted: impl Fn(&str) -> bool) -> Vec<Group> {
    let positions: FxHashMap<_, _> =
        report.classes.iter().enumerate().map(|(at, class)| (class.id, at)).collect();
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (&id, stored) in &data.classes {
        if let Some(file) = &stored.file
            && is_wanted(top_level(&file.name))
        {
            families
                .entry((folder_of(&file.origin), top_level(&file.name)))
                .or_default()
                .push((&file.name, id));
        }
    }
    families.retain(|_, family| family.iter().any(|(_, id)| positions.contains_key(id)));
    let mut methods: Vec<_> = Vec::from_iter(families.into_values())
        .into_par_iter()
        .flat_map_iter(|mut family| {
            family.sort();
            describe_family(&Vec::from_iter(family.into_iter().map(|(_, id)| id)), &positions, report, data)
        })
        .collect();
    methods.sort_by_key(|method| method.order);
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for method in methods {
        by_name.entry(method.home.name.clone()).or_default().push(method);
    }
    by_name.into_values().map(Group::of).collect()
}

/// `shop.Cart` of `shop.Cart$Item`.
pub fn top_level(class: &str) -> &str {
    let after_first_letter = |&(at, _): &(usize, &str)| at > package_of(class).len() + 1;
    class.match_indices('$').find(after_first_letter).map_or(class, |(at, _)| &class[..at])
}

fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn describe_family<'r>(
    ids: &[ClassId],
    positions: &FxHashMap<ClassId, usize>,
    report: &'r Report,
    data: &ExecutionData,
) -> Vec<DescribedMethod<'r>> {
    let (ids, classes): (Vec<_>, Vec<_>) =
        ids.iter().filter_map(|&id| Some((id, Class::parse(data.bytes_of(id)).ok()?))).unzip();
    let mut tables = EnumTables::default();
    classes.iter().for_each(|class| tables.add(&class.file));
    let mut family = Vec::new();
    for class in classes {
        let sketches = Vec::from_iter(
            (0..class.file.methods.len()).map(|method| Sketch::of(&class.file, method, &tables)),
        );
        family.push((class, sketches));
    }
    let homes = Homes::of(&family);
    let mut describer = Describer::new(report, data);
    let mut described = Vec::new();
    for (member, (id, (_, sketches))) in ids.iter().zip(&family).enumerate() {
        let Some(&position) = positions.get(id) else { continue };
        let class = &report.classes[position];
        for (place, method) in class.methods.iter().enumerate() {
            let Some(sketch) = sketches.get(method.index) else { continue };
            described.push(DescribedMethod {
                home: homes.home(member, method.index),
                order: (&class.module, folder_of(&class.file), method.line, method.index),
                place: MethodPlace { class: position, method: place },
                shape: sketch.shape(),
                size: sketch.statements.len(),
                descriptions: describer.describe(class, method, sketches),
            });
        }
    }
    described
}
