//! Analyses the methods of a class and lists their items.

use ducat_data::Depth;

use super::analysed::AnalysedMethod;
use super::copies::Copies;
use super::model::{ClassItems, EnumSizes, MethodItems};
use super::{control, fingerprints, pairs, prologues};
use crate::flow::MAX_PAIRS;
use crate::source_names::WrittenMethod;
use crate::{Class, Flow, Method, aspects};

impl ClassItems {
    /// The items of a class, and the flows of those of its methods that could be analysed.
    pub fn with_flows<'a>(class: &'a Class<'a>, enum_sizes: EnumSizes) -> (Self, Vec<AnalysedMethod<'a>>) {
        let mut methods = Vec::new();
        let mut flows = Vec::new();
        for (index, member) in class.written_methods() {
            let mut method = MethodItems::empty(class, index);
            match Flow::of(class, member) {
                Ok(flow) if !flow.method.labels().any(|label| flow.is_own(label)) => continue,
                Ok(flow) => {
                    method.describe(&flow);
                    flows.push(AnalysedMethod { flow, index, position: methods.len() });
                }
                Err(error) => {
                    method.line =
                        Method::decode(class, member).map_or(0, |decoded| first_line(decoded.lines));
                    method.depth = Depth::Nothing(error.to_string());
                }
            }
            methods.push(method);
        }
        let copies = Copies::of(&flows);
        let mut items = Self { methods, definitions: Vec::new() };
        control::add(&mut items, &copies, enum_sizes);
        pairs::add(&mut items, &copies, enum_sizes);
        prologues::fold(&mut items, class);
        fingerprints::add(&mut items);
        (items, flows)
    }
}

impl MethodItems {
    fn empty(class: &Class, index: usize) -> Self {
        let (jvm_name, descriptor) = aspects::source_signature(class, index);
        Self {
            index,
            jvm_name,
            descriptor,
            written: WrittenMethod::of(class, index),
            line: 0,
            depth: Depth::Pairs,
            lacks_names: false,
            boxed: Vec::new(),
            pairs: Vec::new(),
            unused: Vec::new(),
            lines: Vec::new(),
            branches: Vec::new(),
            blocks: Vec::new(),
            plain_edges: Vec::new(),
            pathless: None,
        }
    }

    fn describe(&mut self, flow: &Flow) {
        let written = flow.method.labels().filter(|&label| flow.is_own(label));
        let lines = written.map(|label| flow.method.lines[label]);
        // A constructor also has the lines of field initialisers, which may be anywhere.
        self.line = if self.jvm_name == "<init>" { first_line(lines.take(1)) } else { first_line(lines) };
        self.lacks_names = flow.uses.iter().any(|read| flow.variables[read.variable].is_anonymous);
        self.boxed.clone_from(&flow.method.boxed);
        if flow.too_many_pairs {
            self.depth = Depth::Branches(too_many_pairs());
        }
    }
}

/// Why a method whose [`Flow::too_many_pairs`] is set has only its branches measured.
pub fn too_many_pairs() -> String {
    format!("it is past the limit of {MAX_PAIRS} pairs")
}

fn first_line(lines: impl IntoIterator<Item = u16>) -> u16 {
    lines.into_iter().filter(|&line| line != 0).min().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crate::items::Route;
    use crate::testing::check;

    #[test]
    fn pairs_and_branches_are_those_of_the_source() {
        check("Pairs", |fixture| {
            let mut found = Vec::new();
            let mut branches = BTreeMap::<u16, usize>::new();
            for method in &fixture.items.methods {
                for pair in &method.pairs {
                    let route = match pair.route {
                        Route::Normal => "",
                        Route::Exceptional => " exceptional",
                        Route::Unpredicted => " unpredicted",
                    };
                    found.push((pair.read.line, fixture.describe(pair) + route));
                }
                for branch in &method.branches {
                    *branches.entry(branch.turn.decision.line).or_default() += 1;
                }
            }
            found.extend(branches.into_iter().map(|(line, count)| (line, format!("{count} branches"))));
            found
        });
    }
}
