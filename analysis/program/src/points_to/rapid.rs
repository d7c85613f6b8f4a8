//! Rapid type analysis: a variable may hold any object that reachable code creates.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Call, Callee, Statement};
use super::dispatch::{Selector, SelectorId};
use super::models::Query;
use super::program::{MethodId, Program};
use super::types::TypeId;

#[derive(Default)]
pub(crate) struct Rapid {
    pub reached: FxHashSet<MethodId>,
    pub created: BTreeSet<TypeId>,
    /// By the type of their receivers.
    selectors: FxHashMap<TypeId, BTreeSet<SelectorId>>,
    unvisited: Vec<MethodId>,
}

impl Rapid {
    pub fn solve(program: &mut Program, roots: &[MethodId]) -> Self {
        let mut rapid = Self::default();
        for &root in roots.iter() {
            rapid.reach(Some(root));
        }
        while let Some(method) = rapid.unvisited.pop() {
            for statement in &program.body(method).statements {
                match *statement {
                    Statement::New { class, .. } => rapid.create(program, class),
                    Statement::Call(Call { callee: Callee::Direct(callee), .. }) => rapid.reach(Some(callee)),
                    Statement::Call(Call { callee: Callee::Virtual(selector), .. }) => {
                        rapid.send(program, selector)
                    }
                    _ => {}
                }
            }
        }
        rapid
    }

    fn reach(&mut self, method: Option<MethodId>) {
        self.unvisited.extend(method.filter(|&method| self.reached.insert(method)));
    }

    fn create(&mut self, program: &mut Program, class: TypeId) {
        if self.created.insert(class) {
            let fitting = self.selectors.iter().filter(|it| program.types.narrow(class, *it.0).is_some());
            for selector in fitting.flat_map(|it| it.1).copied().collect::<Vec<_>>() {
                self.reach(program.dispatch(class, selector));
            }
        }
    }

    fn send(&mut self, program: &mut Program, selector: SelectorId) {
        let owner = match program.selectors[selector] {
            // There is one of these for each class, too many to put to every type.
            Selector::Query(Query::Named(..)) => program.types.named(b"java/lang/String"),
            other => other.owner(),
        };
        if self.selectors.entry(owner).or_default().insert(selector) {
            let fitting = self.created.iter().filter(|&&class| program.types.narrow(class, owner).is_some());
            for class in fitting.copied().collect::<Vec<_>>() {
                self.reach(program.dispatch(class, selector));
            }
        }
    }
}
