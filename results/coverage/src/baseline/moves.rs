//! Finds the methods of a file among those of today, also where they or their classes have other names now.
//!
//! Only a name that has gone can have moved, and only to one that the file lacks. So a copy is new code.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ducat_classfile::without_package;
use rustc_hash::{FxHashMap, FxHashSet};

use super::homes::MethodName;
use super::inventory::Group;
use super::matching::Likeness;

/// Shorter methods are too often alike for their code to tell that one has moved.
const FEWEST_TELLING_STATEMENTS: usize = 4;

/// Which of the methods that there were a file has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    All,
    Some,
}

/// A method of a file, with the hash of its code.
pub type Known<'k> = (&'k MethodName, u32);

/// Keeps some of a method's class, its name without parameters and the hash of its code.
type Sign = fn(String, &str, u32) -> (String, String, u32);

/// For each known method, a position among the groups. Both are without repeats.
pub fn find(known: &[Known], groups: &[Group], listing: Listing) -> Vec<Option<(usize, Likeness)>> {
    let by_name: FxHashMap<_, _> = groups
        .iter()
        .enumerate()
        .map(|(at, group)| ((&*group.name.class, &*group.name.method), at))
        .collect();
    let renamed = renamed_classes(known, groups, listing);
    let class_of =
        |name: &MethodName| renamed.get(&*name.class).map_or(name.class.clone(), |&class| class.into());
    let mut found = Vec::from_iter(
        known.iter().map(|(name, _)| by_name.get(&(&*class_of(name), &*name.method)).copied()),
    );

    let mut is_free = vec![true; groups.len()];
    found.iter().flatten().for_each(|&group| is_free[group] = false);
    let stems = Vec::from_iter(groups.iter().map(|group| group.name.stem()));
    // From the best evidence to the least. Methods with the same sign are the same.
    let signs: [Sign; 4] = [
        |class, stem, body| (class, stem.to_owned(), body),
        |class, stem, _| (class, stem.to_owned(), 0),
        |_, stem, body| (String::new(), stem.to_owned(), body),
        |_, _, body| (String::new(), String::new(), body),
    ];
    for (round, sign) in signs.into_iter().enumerate() {
        let mut by_sign = FxHashMap::<_, (Vec<_>, Vec<_>)>::default();
        for (position, &(name, body)) in known.iter().enumerate().filter(|&(at, _)| found[at].is_none()) {
            by_sign.entry(sign(class_of(name), &name.stem(), body)).or_default().0.push(position);
        }
        for (position, group) in groups.iter().enumerate().filter(|&(at, _)| is_free[at]) {
            if round < 2 || group.size >= FEWEST_TELLING_STATEMENTS {
                let sign = sign(group.name.class.clone(), &stems[position], group.body);
                by_sign.entry(sign).and_modify(|(_, fresh)| fresh.push(position));
            }
        }
        for (gone, fresh) in by_sign.into_values() {
            if let (&[method], &[group]) = (&gone[..], &fresh[..]) {
                (found[method], is_free[group]) = (Some(group), false);
            }
        }
    }

    let likeness = |(name, body): Known, at: usize| match (groups[at].body == body, groups[at].name == *name)
    {
        (true, _) if stems[at] == name.stem() => Likeness::Unedited,
        (true, _) | (_, true) => Likeness::Same,
        (false, false) => Likeness::Similar,
    };
    known.iter().zip(found).map(|(&known, at)| at.map(|at| (at, likeness(known, at)))).collect()
}

/// A class is renamed if a new one has most of its methods. A method counts half for its name, and half for its code.
fn renamed_classes<'n>(
    known: &[Known<'n>],
    groups: &'n [Group],
    listing: Listing,
) -> FxHashMap<&'n str, &'n str> {
    let mut gone = signs_by_class(known.iter().copied());
    let mut fresh = signs_by_class(groups.iter().map(|group| (&group.name, group.body)));
    gone.retain(|class, _| fresh.remove(class).is_none());
    let mut owners = FxHashMap::<_, Vec<_>>::default();
    for (&class, signs) in &fresh {
        signs.iter().for_each(|sign| owners.entry(sign).or_default().push(class));
    }
    let mut offers = Vec::new();
    for (&old, signs) in &gone {
        let mut shared = BTreeMap::<&str, usize>::new();
        for &class in signs.iter().filter_map(|sign| owners.get(sign)).flatten() {
            *shared.entry(class).or_default() += 1;
        }
        let size =
            |new: &str| if listing == Listing::All { signs.len().max(fresh[new].len()) } else { signs.len() };
        shared.retain(|new, count| 2 * *count > size(new));
        let has_same_name = |new: &str| without_package(new) == without_package(old);
        // A few of its methods do not tell a class from others that have them too.
        if listing == Listing::Some && shared.len() > 1 {
            shared.retain(|new, _| has_same_name(new));
        }
        offers.extend(
            shared
                .into_iter()
                .map(|(new, count)| (Reverse((has_same_name(new), 1000 * count / size(new))), old, new)),
        );
    }
    offers.sort_unstable();
    let mut renamed = FxHashMap::default();
    let mut taken = FxHashSet::default();
    for (_, old, new) in offers {
        if !renamed.contains_key(old) && taken.insert(new) {
            renamed.insert(old, new);
        }
    }
    renamed
}

type Signs = FxHashSet<(String, Option<u32>)>;

fn signs_by_class<'n>(methods: impl Iterator<Item = Known<'n>>) -> BTreeMap<&'n str, Signs> {
    let mut classes = BTreeMap::<_, Signs>::new();
    for (name, body) in methods {
        classes
            .entry(name.class.as_str())
            .or_default()
            .extend([(name.stem(), None), (name.stem(), Some(body))]);
    }
    classes
}
