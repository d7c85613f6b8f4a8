//! Finds the gaps that a file has for one method among its requirements of today, covered or not.
//!
//! A requirement stands for one entry at most, and an entry in doubt finds nothing. So a mistake calls an old gap new,
//! and not the reverse. An entry takes, in this order:
//!
//! 1. The requirement with its text that its clues point to.
//! 2. Any with its text, if all that had this text were gaps, and no covered one can have been added.
//! 3. The one in its slot, if nothing in the method has changed but constants and class names.
//! 4. One with its use and its surroundings, whose definition was edited and is the only one. It asks only that the use
//!    runs, as the entry did.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::{Identity, use_key};
use super::inventory::{Candidate, Group};

/// What is known of a method, against the one that the entries were written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// It has the name and the code, perhaps with other constants and class names.
    Unedited,
    /// It has the name or the code.
    Same,
    /// It is the same, but its requirements are those of another scope, which has only some of the entries' own.
    InOtherScope,
    /// It only seems to have taken the other's place, so a text alone proves nothing.
    Similar,
}

struct Matcher<'m> {
    entries: &'m [&'m Identity],
    group: &'m Group,
    likeness: Likeness,
    twins: FxHashMap<u64, Vec<usize>>,
    found: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// For each entry, a position among the group's candidates.
pub fn find(entries: &[&Identity], group: &Group, likeness: Likeness) -> Vec<Option<usize>> {
    let mut matcher = Matcher {
        entries,
        group,
        likeness,
        twins: group.twins(),
        found: vec![None; entries.len()],
        is_taken: vec![false; group.candidates.len()],
    };
    matcher.by_clues();
    if matches!(likeness, Likeness::InOtherScope | Likeness::Similar) {
        return matcher.found;
    }
    matcher.by_text();
    if likeness == Likeness::Unedited {
        matcher.by_slot();
    }
    matcher.by_use();
    matcher.found
}

impl Matcher<'_> {
    fn by_clues(&mut self) {
        let mut choices = Vec::from_iter(self.entries.iter().map(|entry| self.best_for(entry)).enumerate());
        choices.sort_by_key(|(_, (evidence, _))| Reverse(*evidence));
        for (entry, (_, best)) in choices {
            if best.len() == 1 || self.are_missed(&best) {
                self.take_one_of(entry, &best);
            }
        }
    }

    /// The twins with the most evidence, and how much that is.
    fn best_for(&self, entry: &Identity) -> (usize, Vec<usize>) {
        let Identity { mark, .. } = entry;
        let twins = self.twins.get(&entry.key()).map_or(&[][..], Vec::as_slice);
        let clues = |twin: usize| self.group.candidates[twin].clues;
        let may_be =
            |twin: usize| self.likeness != Likeness::Similar || mark.clues.has_neighbours_of(clues(twin));
        if twins.len() == mark.twins
            && mark.clues.all_fit(clues(twins[mark.rank]))
            && may_be(twins[mark.rank])
        {
            return (usize::MAX, vec![twins[mark.rank]]);
        }
        let evidence = |twin: usize| if may_be(twin) { mark.clues.evidence_for(clues(twin)) } else { 0 };
        let most = twins.iter().map(|&twin| evidence(twin)).max().unwrap_or(0);
        (most, twins.iter().copied().filter(|&twin| most > 0 && evidence(twin) == most).collect())
    }

    fn by_text(&mut self) {
        let mut by_text = FxHashMap::<u64, Vec<usize>>::default();
        for (position, entry) in self.entries.iter().enumerate() {
            by_text.entry(entry.key()).or_default().push(position);
        }
        for (key, entries) in by_text {
            let marks = || entries.iter().map(|&entry| self.entries[entry].mark);
            let count = FxHashSet::from_iter(marks().map(|mark| mark.rank)).len();
            let Some(twins) = self.twins.get(&key).filter(|_| marks().all(|mark| mark.twins == count)) else {
                continue;
            };
            let free = Vec::from_iter(twins.iter().copied().filter(|&twin| !self.is_taken[twin]));
            if twins.len() <= count || self.are_missed(&free) {
                // A merge may have left two entries of one gap.
                let open = count.saturating_sub(twins.len() - free.len());
                let waiting =
                    Vec::from_iter(entries.into_iter().filter(|&entry| self.found[entry].is_none()));
                waiting.into_iter().take(open).for_each(|entry| self.take_one_of(entry, &free));
            }
        }
    }

    fn by_slot(&mut self) {
        for (position, entry) in self.entries.iter().enumerate() {
            if self.found[position].is_none() {
                self.take_the_only(position, |candidate| {
                    candidate.slot == entry.mark.slot && candidate.kind == entry.kind
                });
            }
        }
    }

    fn by_use(&mut self) {
        for (position, entry) in self.entries.iter().enumerate() {
            let (key, clues) = (use_key(&entry.text), entry.mark.clues);
            if self.found[position].is_none() && key.is_some() {
                let fits = |candidate: &Candidate| {
                    candidate.use_key == key
                        && clues.has_guards_of(candidate.clues)
                        && clues.has_neighbours_of(candidate.clues)
                };
                self.take_the_only(position, fits);
            }
        }
    }

    fn take_the_only(&mut self, entry: usize, fits: impl Fn(&Candidate) -> bool) {
        let fitting = (0..self.group.candidates.len()).filter(|&at| fits(&self.group.candidates[at]));
        if let [only] = Vec::from_iter(fitting)[..] {
            self.take_one_of(entry, &[only]);
        }
    }

    fn are_missed(&self, candidates: &[usize]) -> bool {
        candidates.iter().all(|&candidate| self.group.candidates[candidate].is_missed())
    }

    fn take_one_of(&mut self, entry: usize, candidates: &[usize]) {
        if let Some(&free) = candidates.iter().find(|&&candidate| !self.is_taken[candidate]) {
            self.is_taken[free] = true;
            self.found[entry] = Some(free);
        }
    }
}
