//! Holds the tuples that the analysis predicts against the reads that a run has seen.

use ducat_data::{ClassId, ExecutionData, StackFrame};
use ducat_method::items::Route;
use ducat_program::contexts::{ComponentClassIndex, ContextLevel, MethodLine, Tuple};
use ducat_text::plural;
use rustc_hash::FxHashMap;

use super::{ContextReport, analysed_classes};
use crate::Status;

#[derive(Clone, Copy)]
pub(super) struct Judgement {
    pub level: ContextLevel,
    pub status: Status,
    pub route: Route,
}

/// Takes the predicted tuples out of the analysis, marks those that were seen, and adds those that were seen although
/// they were not predicted.
pub(super) fn judge(
    contexts: &mut ContextReport,
    data: &ExecutionData,
    warnings: &mut Vec<String>,
) -> FxHashMap<Tuple, Judgement> {
    let component = Component::of(contexts, data);
    let analysis = &mut contexts.analysis;
    let mut tuples: FxHashMap<_, _> = analysis
        .tuples
        .iter()
        .map(|(&tuple, &level)| (tuple, Judgement { level, status: Status::Missed, route: Route::Normal }))
        .collect();
    let mut fields = FxHashMap::default();
    for (index, field) in (0..).zip(&analysis.fields) {
        fields.insert((analysis.class(field.class).name.clone(), field.name.clone()), index);
    }
    // Reads share their stacks, so an address stands for one.
    let mut chains = FxHashMap::default();
    let mut reads_of_other_builds = 0;
    for read in &data.reads {
        let Some(&field) = fields.get(&(read.field.class.clone(), read.field.name.clone())) else { continue };
        let found = read.stacks.each_ref().map(|stack| {
            *chains
                .entry(stack.as_ptr())
                .or_insert_with(|| Some(analysis.chain_of_stack(&component.lines_of(stack)?)))
        });
        let [Some(creation), Some(write), Some(read)] = found else {
            reads_of_other_builds += 1;
            continue;
        };
        let Some((tuple, level)) = analysis.observed_tuple(Tuple { field, chains: [creation, write, read] })
        else {
            continue;
        };
        let unpredicted = Judgement { level, status: Status::Covered, route: Route::Unpredicted };
        tuples.entry(tuple).or_insert(unpredicted).status = Status::Covered;
        // A tuple without calls belongs to no one root, so a read under any root covers it.
        if let Some(bare) = tuples.get_mut(&analysis.project(tuple, ContextLevel::LastLine))
            && bare.level == ContextLevel::LastLine
        {
            bare.status = Status::Covered;
        }
    }
    analysis.tuples = FxHashMap::default();
    if reads_of_other_builds > 0 {
        let reads = plural(reads_of_other_builds, "read");
        warnings.push(format!(
            "{reads} went through another build of a class, and cover no tuple. Measure one build."
        ));
    }
    tuples
}

/// For each class that was analysed, its index if it is in the component.
struct Component(FxHashMap<ClassId, Option<ComponentClassIndex>>);

impl Component {
    fn of(contexts: &ContextReport, data: &ExecutionData) -> Self {
        let mut indexes: FxHashMap<_, _> =
            analysed_classes(data).into_values().map(|(id, _)| (id, None)).collect();
        indexes.extend((0..).zip(&contexts.classes).map(|(index, class)| (class.id, Some(index))));
        Self(indexes)
    }

    /// The frames of a stack that are in the component. `None` if one is of a build that was not analysed.
    fn lines_of(&self, stack: &[StackFrame]) -> Option<Vec<MethodLine>> {
        let mut lines = Vec::new();
        for frame in stack {
            if let Some(class) = *self.0.get(&frame.class)? {
                lines.push(MethodLine { class, method: frame.method, line: frame.line });
            }
        }
        Some(lines)
    }
}
