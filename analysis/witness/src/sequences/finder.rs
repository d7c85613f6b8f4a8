//! Gives a pair of class scope its path: finds its two ends in the outlines, picks a unit, searches, and words the
//! result.

use ducat_method::members::Level;
use ducat_program::units::{MemberId, Program, Unit, Writer};
use rustc_hash::FxHashMap;

use super::arguments;
use super::input::{ClassDefinition, ClassDefinitionKind, ClassPair, Codebase};
use super::subpath::Action;
use super::supergraph::Supergraph;
use super::unit_search::{UnitSearch, Witness};
use super::wording::{CallWriter, End, StepWriter, is_aspect_constructor, other_source_path, variable_name};
use crate::steps::{DefUsePath, Step, StepKind};

/// Finds the paths of the pairs of class scope. What it has searched serves the next pair, so keep one for a class.
pub struct SequenceFinder<'a> {
    codebase: &'a dyn Codebase,
    units: Units<'a>,
    steps: StepWriter<'a>,
}

/// The units that have been searched.
#[derive(Default)]
struct Units<'a> {
    /// For each class that was asked about, the first class of its unit.
    first_classes: FxHashMap<usize, usize>,
    by_first_class: FxHashMap<usize, UnitSearch<'a>>,
}

/// A witness, with what else it takes to word it.
struct Found {
    witness: Witness,
    /// A class whose unit has the witness.
    class: usize,
    /// `None` for an argument.
    field: Option<MemberId>,
    overwriters: Vec<MemberId>,
}

impl<'a> SequenceFinder<'a> {
    pub fn new(codebase: &'a dyn Codebase) -> Self {
        Self { codebase, units: Units::default(), steps: StepWriter::new(codebase) }
    }

    /// The path of a pair up to its use, but without that. If no path is found, as for an unpredicted pair, its only
    /// step is the definition. `None` if the program has no such definition.
    pub fn path_to_use(&mut self, pair: &ClassPair) -> Option<DefUsePath> {
        let writer = find_writer(self.codebase.program(), &pair.definition)?;
        let path = match pair.definition.kind {
            ClassDefinitionKind::DefaultValue
            | ClassDefinitionKind::Filling(_)
            | ClassDefinitionKind::FieldWrite => self.path_of_field(pair, writer),
            ClassDefinitionKind::Argument => self.path_of_argument(pair),
        };
        let mut path = path.unwrap_or_default();
        let definition = definition_step(&pair.definition);
        path.steps.insert(0, self.steps.with_file(definition, pair.definition.class, pair.reader.class));
        path.overwritten_at.sort_unstable();
        path.overwritten_at.dedup();
        Some(path)
    }

    fn path_of_field(&mut self, pair: &ClassPair, writer: Writer) -> Option<DefUsePath> {
        let program = self.codebase.program();
        let (field, reads) = find_reads(program, pair)?;
        let level = pair.level.unwrap_or(Level::IntraClass);
        let found =
            candidate_classes(program, pair.reader.class, pair.definition.class).find_map(|class| {
                let unit = self.units.around(self.codebase, class);
                let witness = reads.iter().find_map(|&read| unit.witness(field, writer, read, level))?;
                Some(Found {
                    witness,
                    class,
                    field: Some(field),
                    overwriters: unit.overwriters(field, writer),
                })
            })?;
        let overwritten_at = self.overwriting_lines(&found.witness, writer, pair.reader.class);
        Some(DefUsePath { overwritten_at, ..self.word(pair, &found) })
    }

    fn path_of_argument(&mut self, pair: &ClassPair) -> Option<DefUsePath> {
        let caller = MemberId { class: pair.definition.class, index: pair.definition.method? };
        let from_caller = arguments::path(self.codebase, caller, pair)?;
        let class = pair.reader.class;
        let witness = self.units.around(self.codebase, class).witness_of_entry(caller)?;
        let to_caller = self.word(pair, &Found { witness, class, field: None, overwriters: Vec::new() });
        let approach = [to_caller.approach, from_caller.approach].concat();
        Some(DefUsePath { approach, calls: to_caller.calls, ..from_caller })
    }

    /// The lines of the other definitions that a witness goes round, as far as they are in the file of the use.
    fn overwriting_lines(&self, witness: &Witness, writer: Writer, reading_class: usize) -> Vec<u16> {
        let mut lines = Vec::new();
        for &id in &witness.between.avoided_writes {
            let write = &self.codebase.program().classes[id.class].writes[id.index];
            if let Some(at) = write.at
                && write.copy_of.is_none()
                && Writer::Write(id) != writer
                && other_source_path(self.codebase, id.class, reading_class).is_none()
            {
                lines.push(at.line);
            }
        }
        lines
    }

    /// Puts a witness into steps and calls.
    fn word(&mut self, pair: &ClassPair, found: &Found) -> DefUsePath {
        let program = self.codebase.program();
        let witness = &found.witness;
        let write = End {
            method: writing_method(program, &pair.definition, witness),
            parameter: witness.first.and_then(|call| self.steps.parameter_with_object(call)),
        };
        let read = End {
            method: Some(pair.reader),
            parameter: witness.second.and_then(|call| self.steps.parameter_with_object(call)),
        };
        let unit = &self.units.around(self.codebase, found.class).graph.unit;
        let framework = match pair.definition.kind {
            ClassDefinitionKind::Filling(framework) => Some(framework),
            _ => None,
        };
        let calls =
            CallWriter::new(unit, found.field, witness, write, read).sequence(&found.overwriters, framework);

        let mut approach = Vec::new();
        // The JVM runs a static initialiser, and woven code makes an aspect, so no test is told to.
        if let Some(call) = witness.first
            && program.method(call.method).name != "<clinit>"
            && !is_aspect_constructor(program, call.method)
        {
            approach.push(Action::Enter(call.method));
        }
        approach.extend(&witness.approach.actions);
        DefUsePath {
            approach: self.steps.steps(&approach, pair.reader.class),
            steps: self.steps.steps(&witness.between.actions, pair.reader.class),
            overwritten_at: Vec::new(),
            calls: Some(calls),
        }
    }
}

impl<'a> Units<'a> {
    /// The search of the unit that has a class.
    fn around(&mut self, codebase: &'a dyn Codebase, class: usize) -> &mut UnitSearch<'a> {
        let first_class = *self.first_classes.entry(class).or_insert_with(|| {
            let unit = Unit::around(codebase.program(), class);
            let first_class = unit.subjects[0];
            self.by_first_class
                .entry(first_class)
                .or_insert_with(|| UnitSearch::of(Supergraph::of(codebase, unit)));
            first_class
        });
        self.by_first_class.get_mut(&first_class).expect("a unit is kept when its first class is found")
    }
}

/// What a definition is in the outlines.
fn find_writer(program: &Program, definition: &ClassDefinition) -> Option<Writer> {
    let class = definition.class;
    let outline = &program.classes[class];
    if definition.kind == ClassDefinitionKind::DefaultValue {
        let index = outline.fields.iter().position(|field| field.default_value == definition.id)?;
        Some(Writer::Default(MemberId { class, index }))
    } else if let ClassDefinitionKind::Filling(_) = definition.kind {
        let index = outline.fields.iter().position(|field| field.fillers.contains(&definition.id))?;
        Some(Writer::Framework(MemberId { class, index }))
    } else {
        let index = outline.writes.iter().position(|write| write.ids.contains(&definition.id))?;
        Some(Writer::Write(MemberId { class, index }))
    }
}

/// The field of a pair, and the reads in the outline that count as its use. `x * x` is two reads and one use.
fn find_reads(program: &Program, pair: &ClassPair) -> Option<(MemberId, Vec<MemberId>)> {
    let class = pair.reader.class;
    let reads = &program.classes[class].reads;
    let first = reads.iter().position(|read| read.method == pair.reader.index && read.at == pair.read)?;
    let field = program.field_of(class, &reads[first].target)?;
    let is_same_use = |&index: &usize| {
        reads[index].group == reads[first].group
            && variable_name(program, class, &reads[index].target).is_some_and(|name| name == pair.variable)
    };
    Some((field, (first..reads.len()).filter(is_same_use).map(|index| MemberId { class, index }).collect()))
}

/// The classes whose units may have predicted a pair, the likeliest first: its own, their subclasses, and aspects.
fn candidate_classes<'p>(
    program: &'p Program,
    reading: usize,
    writing: usize,
) -> impl Iterator<Item = usize> + 'p {
    let own = [reading, writing];
    let is_subclass =
        move |&class: &usize| own.iter().any(|&end| class != end && program.inherits(class, end));
    let subclasses = (0..program.classes.len()).filter(is_subclass);
    own.into_iter().chain(subclasses).chain(program.advised().keys().copied())
}

fn definition_step(&ClassDefinition { kind, variable, at, method_line, .. }: &ClassDefinition) -> Step {
    if kind == ClassDefinitionKind::DefaultValue {
        Step::new(StepKind::Definition, method_line, format!("leave {variable} at its default value"))
    } else if let ClassDefinitionKind::Filling(framework) = kind {
        Step::new(
            StepKind::Definition,
            method_line,
            format!("have {variable} filled by {}", framework.name()),
        )
    } else {
        Step::definition("set", variable, at, method_line)
    }
}

/// The method to name as the one that has the definition, if there is one.
fn writing_method(program: &Program, definition: &ClassDefinition, witness: &Witness) -> Option<MemberId> {
    if matches!(definition.kind, ClassDefinitionKind::DefaultValue | ClassDefinitionKind::Filling(_)) {
        return None;
    }
    let method = MemberId { class: definition.class, index: definition.method? };
    // A field's initialiser counts for the first constructor, but any other that is called has a copy of its own.
    let is_constructor = |id: MemberId| id.class == definition.class && program.method(id).name == "<init>";
    let runs_own_copy = is_constructor(method)
        && witness.first.is_some_and(|call| is_constructor(call.method))
        && witness.approach.actions.is_empty();
    if runs_own_copy { None } else { Some(method) }
}
