//! Counts totals from the statuses, when a report is built and again when some of it is left out.

use rustc_hash::FxHashMap;

use crate::{ClassReport, Count, Criterion, MethodReport, PUseRule, Report, Scope, Status, Totals};

impl Report {
    pub(crate) fn recount(&mut self) {
        if self.scope == Scope::Class {
            self.count_writes_of_fields();
            self.count_clusters();
        }
        self.count_tuples();
        self.totals = Self::totals_of(&self.classes.iter().collect::<Vec<_>>());
        self.totals.has_relations = self.diagram.is_some();
    }

    /// A write counts once, in its own method if the report has that, whichever classes read it.
    fn count_writes_of_fields(&mut self) {
        let rule = self.p_use;
        for class in &mut self.classes {
            class.recount(rule);
        }
        let mut places = FxHashMap::default();
        let mut writes = FxHashMap::<_, (_, _, Vec<_>)>::default();
        for (position, class) in self.classes.iter().enumerate() {
            for (place, method) in (0..).map(|it| (position, it)).zip(&class.methods) {
                places.insert((class.id, Some(method.index)), place);
                for pair in method.pairs.iter().filter(|pair| pair.status.counts()) {
                    let Some(origin) = class.origin_of(pair.definition).filter(|it| it.field.is_some())
                    else {
                        continue;
                    };
                    writes
                        .entry(origin.id)
                        .or_insert(((origin.class_id, origin.method), place, Vec::new()))
                        .2
                        .push(pair);
                }
            }
        }
        let counted = writes.into_values().map(|(writer, first_reader, mut pairs)| {
            let mut totals = Totals::default();
            totals.add_definition(&mut pairs, rule);
            (places.get(&writer).copied().unwrap_or(first_reader), totals)
        });
        for ((class, method), added) in counted.collect::<Vec<_>>() {
            let ClassReport { totals, methods, .. } = &mut self.classes[class];
            for it in [totals, &mut methods[method].totals] {
                *it = [*it, added].into_iter().sum();
            }
        }
    }

    /// The totals of some classes, such as one module's. A line that classes share counts once.
    pub fn totals_of(classes: &[&ClassReport]) -> Totals {
        let mut files = FxHashMap::<_, Vec<_>>::default();
        for class in classes {
            files.entry(class.source.as_ref().unwrap_or(&class.name)).or_default().extend(&class.methods);
        }
        let mut totals: Totals = classes.iter().map(|class| class.totals).sum();
        totals[Criterion::Line] = Count::default();
        for methods in files.into_values() {
            totals[Criterion::Line] += lines_of(methods);
        }
        totals
    }
}

impl ClassReport {
    pub(crate) fn recount(&mut self, rule: PUseRule) {
        let mut pairs_of = vec![Vec::new(); self.definitions.len()];
        let pairs = self.methods.iter().flat_map(|method| &method.pairs);
        let pairs = pairs.filter(|pair| !self.origins.contains_key(&pair.definition));
        for pair in pairs.filter(|pair| pair.status.counts()) {
            pairs_of[pair.definition].push(pair);
        }
        let mut of_definitions = FxHashMap::<usize, Totals>::default();
        for (definition, mut pairs) in self.definitions.iter().zip(pairs_of).filter(|(_, it)| !it.is_empty())
        {
            of_definitions.entry(definition.method).or_default().add_definition(&mut pairs, rule);
        }
        for method in &mut self.methods {
            method.recount(of_definitions.remove(&method.index).unwrap_or_default());
        }
        self.totals = self.methods.iter().map(|method| method.totals).sum();
        self.totals[Criterion::Line] = lines_of(&self.methods);
    }
}

impl MethodReport {
    fn recount(&mut self, mut totals: Totals) {
        for pair in self.pairs.iter().filter(|pair| pair.status.counts()) {
            totals.add_pair(pair);
        }
        let branches = || self.branches.iter().map(|&(_, status)| status);
        totals[Criterion::Line] = count(self.lines.values().map(|line| line.status));
        totals[Criterion::Branch] = count(branches());
        totals[Criterion::AllNodes] = count(self.blocks.iter().map(|block| block.status));
        totals[Criterion::AllEdges] =
            count(branches().chain(self.plain_edges.iter().map(|edge| edge.status)));
        totals[Criterion::AllRelations] = count(self.edges().iter().map(|edge| edge.status));
        totals.has_relations = self.relations.is_some();
        totals.has_paths = self.paths.is_some();
        self.totals = totals;
    }
}

fn count(statuses: impl Iterator<Item = Status>) -> Count {
    Count::of(statuses.filter(|&status| status.counts()).map(|status| status == Status::Covered))
}

fn lines_of<'m>(methods: impl IntoIterator<Item = &'m MethodReport>) -> Count {
    let mut lines = FxHashMap::<u16, Status>::default();
    for (&number, line) in methods.into_iter().flat_map(|method| &method.lines) {
        lines.entry(number).and_modify(|best| *best = line.status.max(*best)).or_insert(line.status);
    }
    count(lines.into_values())
}
