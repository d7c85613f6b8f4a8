//! Counts tuples as `all-uses`, and their definitions as `all-defs`.

use ducat_program::contexts::Site;
use rustc_hash::FxHashMap;

use crate::{ClassReport, Count, Criterion, Report, Status};

impl Report {
    pub(crate) fn count_tuples(&mut self) {
        let Some(contexts) = &self.contexts else { return };
        for class in &mut self.classes {
            class.recount(self.p_use);
        }
        let mut places = FxHashMap::default();
        for (position, class) in self.classes.iter().enumerate() {
            let methods = class.methods.iter().enumerate();
            places.extend(methods.map(|(at, method)| ((Some(class.id), method.index), (position, at))));
        }
        let place =
            |site: Site| places.get(&(contexts.ids[site.class as usize], site.method.into())).copied();
        let mut add = |sites: [Site; 2], criterion, is_covered| {
            if let Some((class, method)) = place(sites[0]).or_else(|| place(sites[1])) {
                let ClassReport { totals, methods, .. } = &mut self.classes[class];
                for it in [totals, &mut methods[method].totals] {
                    it[criterion] += Count::of([is_covered]);
                }
            }
        };
        let mut definitions = FxHashMap::default();
        for tuple in contexts.tuples.iter().filter(|tuple| tuple.status.counts()) {
            let is_covered = tuple.status == Status::Covered;
            add([tuple.read, tuple.definition], Criterion::AllUses, is_covered);
            let key = (tuple.field, tuple.chains[0], tuple.chains[1]);
            definitions.entry(key).or_insert(([tuple.definition, tuple.read], false)).1 |= is_covered;
        }
        for (sites, is_covered) in definitions.into_values() {
            add(sites, Criterion::AllDefs, is_covered);
        }
    }
}
