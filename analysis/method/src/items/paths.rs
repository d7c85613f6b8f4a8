//! The du-paths of each pair, told by their branches. Paths that differ only in generated code are one.

use rustc_hash::FxHashMap;

use super::{Analysed, EnumSizes, Instance, Pair, Proofs, Requirements, Route, Turn, outcome};
use crate::du_paths::{DuPaths, Pathless};
use crate::flow::Edge;

#[derive(Debug)]
pub struct Path {
    /// Those between the definition and the use.
    pub turns: Vec<Turn>,
    /// The less ordinary of its own and its pair's.
    pub route: Route,
    pub proofs: Proofs,
}

/// One method's paths, with the arm, the turn and the route of each edge that the source shows.
struct Atlas {
    paths: DuPaths,
    turns: FxHashMap<Edge, (usize, Turn, Route)>,
}

/// The lines and arms of a path's turns, which its copies share.
type Key = Vec<(u16, usize)>;

impl Requirements {
    /// `methods` are those that came with these requirements.
    pub fn add_paths(&mut self, methods: &[Analysed], enum_sizes: EnumSizes) {
        let atlases: Vec<_> = methods.iter().map(|method| Atlas::of(method, enum_sizes)).collect();
        for method in &mut self.methods {
            let mut instances = method.pairs.iter().flat_map(|pair| &pair.instances);
            method.pathless = instances.find_map(|it| atlases[it.method].as_ref().err().copied());
            if method.pathless.is_none() {
                for pair in &mut method.pairs {
                    pair.paths = paths_of(pair, methods, &atlases);
                }
            }
        }
    }
}

fn paths_of(pair: &Pair, methods: &[Analysed], atlases: &[Result<Atlas, Pathless>]) -> Vec<Path> {
    let mut paths = Vec::<Path>::new();
    let mut positions = FxHashMap::default();
    for instance in &pair.instances {
        let Ok(atlas) = &atlases[instance.method] else { continue };
        for prefix in atlas.paths.between(instance.definition, instance.read) {
            let (key, path) = atlas.path(&methods[instance.method], instance, prefix, pair.route);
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

impl Atlas {
    fn of(method: &Analysed, enum_sizes: EnumSizes) -> Result<Self, Pathless> {
        let flow = &method.flow;
        let mut turns = FxHashMap::default();
        for decision in flow.decisions.iter().filter(|it| flow.is_own(it.at) && it.arms.len() > 1) {
            for (arm, (turn, route)) in outcome::turns(method, decision, enum_sizes).into_iter().enumerate() {
                turns.extend(decision.arms[arm].edges.iter().map(|&edge| (edge, (arm, turn, route))));
            }
        }
        Ok(Self { paths: DuPaths::of(flow)?, turns })
    }

    fn path(&self, method: &Analysed, instance: &Instance, prefix: usize, route: Route) -> (Key, Path) {
        let mut taken: Vec<_> = self.paths.edges(prefix).filter_map(|edge| self.turns.get(&edge)).collect();
        taken.reverse();
        let lasts = instance.edges(&method.flow).iter().copied().map(Some);
        let lasts = lasts.chain(instance.arm.is_none().then_some(None));
        let path = Path {
            turns: taken.iter().map(|it| it.1).collect(),
            route: taken.iter().map(|it| it.2).fold(route, Route::max),
            proofs: lasts
                .map(|it| method.proof(self.paths.proof(&method.flow, instance.read, prefix, it)))
                .collect(),
        };
        (taken.iter().map(|(arm, turn, _)| (turn.decision.line, *arm)).collect(), path)
    }
}
