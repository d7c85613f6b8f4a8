//! Finds the tuple that a run's three call stacks stand for, and names the roots.

use super::chains::{Chain, ContextLevel, Home, MethodLine, UnitId};
use super::tuples::Root;
use super::{ComponentClass, ComponentClassIndex, ComponentField, ContextAnalysis, FieldIndex, Tuple};

impl ContextAnalysis {
    /// Takes the chains of whole stacks. Gives the tuple with its level, unless the write or the read is outside the
    /// component.
    pub fn observed_tuple(&mut self, mut tuple: Tuple) -> Option<(Tuple, ContextLevel)> {
        while let Some(inner) = self.chains.under_one_call(tuple.chains) {
            tuple.chains = inner;
        }
        let highest = self.roots.get(&Root::of(tuple, &self.chains, &self.fields));
        let level = highest.map_or(self.level, |&highest| highest.min(self.level));
        let is_crowded = self.roots.contains_key(&Root::Field(tuple.field));
        let own = self.project(tuple, level);
        let level =
            if is_crowded && !self.tuples.contains_key(&own) { ContextLevel::LastLine } else { level };
        (!tuple.chains[1].is_empty() && !tuple.chains[2].is_empty())
            .then(|| (self.project(tuple, level), level))
    }

    pub fn project(&mut self, tuple: Tuple, level: ContextLevel) -> Tuple {
        Tuple { chains: tuple.chains.map(|chain| self.chains.project(chain, level)), ..tuple }
    }

    /// The stack has its outermost call first.
    pub fn chain_of_stack(&mut self, stack: &[MethodLine]) -> Chain {
        let mut chain = Chain::EMPTY;
        let mut inner = None;
        for &site in stack.iter().rev() {
            if self.classes[site.class as usize]
                .methods
                .get(usize::from(site.method))
                .is_none_or(Option::is_none)
            {
                continue;
            }
            // The analysis may not have reached a method that ran.
            let home = *self.homes.entry((site.class, site.method)).or_insert_with(|| {
                self.unit_count += 1;
                Home { unit: UnitId(self.unit_count), is_recursive: false }
            });
            if inner.replace(home.unit) != Some(home.unit) {
                let site = self.chains.site_id(site, home);
                chain = self.chains.link(site, chain);
            }
        }
        chain
    }

    pub fn class(&self, class: ComponentClassIndex) -> &ComponentClass {
        &self.classes[class as usize]
    }

    pub fn field(&self, field: FieldIndex) -> &ComponentField {
        &self.fields[field as usize]
    }

    /// How many roots have tuples.
    pub fn root_count(&self) -> usize {
        self.roots.len()
    }

    /// The roots that have too many tuples for this level, each with the one that it has. A recursion goes by
    /// the name of its first method.
    pub fn lowered_roots(&self) -> Vec<(String, ContextLevel)> {
        let mut members: Vec<_> = self.homes.iter().map(|(&method, home)| (home.unit, method)).collect();
        members.retain(|&(_, (class, method))| {
            self.classes[class as usize].methods[usize::from(method)].is_some()
        });
        members.sort_unstable();
        let name = |root| match root {
            Root::Callers(class) => Some(format!("the callers of {}", self.classes[class as usize].name)),
            Root::Field(field) => {
                let field = &self.fields[field as usize];
                Some(format!("the field {}.{}", self.classes[field.class as usize].name, field.name))
            }
            Root::Unit(unit) => {
                let (class, method) = members.get(members.partition_point(|member| member.0 < unit))?.1;
                let class = &self.classes[class as usize];
                Some(format!("{}.{}", class.name, class.methods[usize::from(method)].as_ref()?))
            }
        };
        let lowered = self.roots.iter().filter(|root| *root.1 < self.level);
        let mut lowered: Vec<_> = lowered.filter_map(|(&root, &level)| Some((name(root)?, level))).collect();
        lowered.sort();
        lowered
    }
}
