//! The du-paths of each pair, told by their branches. Paths that differ only in generated code are one.

use rustc_hash::FxHashMap;

use super::analysed::AnalysedMethod;
use super::model::{BytecodePair, ClassItems, EnumSizes, Pair, Path, Route, Turn};
use super::outcome;
use crate::du_paths::{DuPaths, NoPaths};
use crate::flow::Edge;

/// One method's paths, with what each edge is that the source shows.
struct MethodPaths {
    paths: DuPaths,
    turns: FxHashMap<Edge, ShownEdge>,
}

#[derive(Clone, Copy)]
struct ShownEdge {
    /// Its position among the arms of its decision.
    arm: usize,
    turn: Turn,
    route: Route,
}

/// The lines and arms of a path's turns, which its copies share.
type Key = Vec<(u16, usize)>;

impl ClassItems {
    /// Lists the du-paths of each pair. `methods` are those that came with these items.
    pub fn add_paths(&mut self, methods: &[AnalysedMethod], enum_sizes: EnumSizes) {
        let paths_by_method: Vec<_> =
            methods.iter().map(|method| MethodPaths::of(method, enum_sizes)).collect();
        for method in &mut self.methods {
            let mut instances = method.pairs.iter().flat_map(|pair| &pair.instances);
            method.pathless =
                instances.find_map(|instance| paths_by_method[instance.method].as_ref().err().copied());
            if method.pathless.is_none() {
                for pair in &mut method.pairs {
                    pair.paths = paths_of(pair, methods, &paths_by_method);
                }
            }
        }
    }
}

fn paths_of(
    pair: &Pair,
    methods: &[AnalysedMethod],
    paths_by_method: &[Result<MethodPaths, NoPaths>],
) -> Vec<Path> {
    let mut paths = Vec::<Path>::new();
    let mut positions = FxHashMap::default();
    for instance in &pair.instances {
        let Ok(of_method) = &paths_by_method[instance.method] else { continue };
        for prefix in of_method.paths.between(instance.definition, instance.read) {
            let (key, path) = of_method.path(&methods[instance.method], instance, prefix, pair.route);
            match *positions.entry(key).or_insert(paths.len()) {
                known if known < paths.len() => paths[known].proofs.extend(path.proofs),
                _ => paths.push(path),
            }
        }
    }
    if paths.iter().all(|path| path.route == Route::Unpredicted) {
        // It needs an exception. It is one path, so that covering all paths still covers all pairs.
        return vec![Path { turns: Vec::new(), route: pair.route, proofs: pair.proofs.clone() }];
    }
    paths
}

impl MethodPaths {
    fn of(method: &AnalysedMethod, enum_sizes: EnumSizes) -> Result<Self, NoPaths> {
        let flow = &method.flow;
        let mut turns = FxHashMap::default();
        for decision in flow.branching_decisions() {
            for (arm, (turn, route)) in outcome::turns(method, decision, enum_sizes).into_iter().enumerate() {
                turns.extend(
                    decision.arms[arm].edges.iter().map(|&edge| (edge, ShownEdge { arm, turn, route })),
                );
            }
        }
        Ok(Self { paths: DuPaths::of(flow)?, turns })
    }

    fn path(
        &self,
        method: &AnalysedMethod,
        instance: &BytecodePair,
        prefix: usize,
        route: Route,
    ) -> (Key, Path) {
        let mut taken: Vec<_> = self.paths.edges(prefix).filter_map(|edge| self.turns.get(&edge)).collect();
        taken.reverse();
        let proof = |last| method.proof(self.paths.proof(&method.flow, instance.read, prefix, last));
        let path = Path {
            turns: taken.iter().map(|edge| edge.turn).collect(),
            route: taken.iter().map(|edge| edge.route).fold(route, Route::max),
            proofs: instance.endings(&method.flow).map(proof).collect(),
        };
        (taken.iter().map(|edge| (edge.turn.decision.line, edge.arm)).collect(), path)
    }
}

#[cfg(test)]
mod tests {
    use crate::du_paths::NoPaths;
    use crate::testing::check;

    #[test]
    fn each_simple_def_clear_path_counts_once() {
        check("Paths", |fixture| {
            fixture.items.add_paths(&fixture.methods, &|_| None);
            let mut found = Vec::new();
            for method in &fixture.items.methods {
                if method.pathless == Some(NoPaths::Capped) {
                    found.push((method.line, "capped".into()));
                    continue;
                }
                for pair in method.pairs.iter().filter(|pair| pair.paths.len() != 1) {
                    found.push((pair.read.line, format!("{} {}", fixture.describe(pair), pair.paths.len())));
                }
            }
            found
        });
    }
}
