//! Finds the pairs of lines whose read cannot see what the write has put there, in whichever context.

use ducat_data::{ClassId, ExecutionData};
use ducat_method::Class;
use ducat_method::feasibility::{Access, FieldProver, Obstacle, Project, Written};
use ducat_program::contexts::{FieldIndex, MethodLine};
use rustc_hash::FxHashMap;

use super::{ContextReport, LinePair};

pub(super) struct LineProver<'p> {
    data: &'p ExecutionData,
    prover: FieldProver<'p>,
    classes: FxHashMap<ClassId, Option<Class<'p>>>,
    written: FxHashMap<(FieldIndex, MethodLine), Option<Written>>,
    obstacles: FxHashMap<(FieldIndex, MethodLine, MethodLine), Option<Obstacle>>,
}

impl<'p> LineProver<'p> {
    pub fn new(data: &'p ExecutionData, project: &'p Project<'p>) -> Self {
        let (classes, written, obstacles) = Default::default();
        Self { data, prover: FieldProver::new(project), classes, written, obstacles }
    }

    pub fn obstacle(&mut self, lines: LinePair, contexts: &ContextReport) -> Option<Obstacle> {
        let LinePair { field, write, read, .. } = lines;
        if let Some(known) = self.obstacles.get(&(field, write, read)) {
            return known.clone();
        }
        let obstacle = self.prove(lines, contexts);
        self.obstacles.insert((field, write, read), obstacle.clone());
        obstacle
    }

    fn prove(&mut self, lines: LinePair, contexts: &ContextReport) -> Option<Obstacle> {
        let data = self.data;
        let Self { prover, classes, written, .. } = self;
        let name = &contexts.analysis.fields[lines.field as usize].name;
        let bytes = |line: MethodLine| data.bytes_of(contexts.file_of(line).id);
        for line in [lines.write, lines.read] {
            classes.entry(contexts.file_of(line).id).or_insert_with(|| Class::parse(bytes(line)).ok());
        }
        let class = |line| classes[&contexts.file_of(line).id].as_ref();
        let accesses = |line: MethodLine, find: fn(&Class, usize, u16, &str) -> Vec<u16>| {
            let method = line.method.into();
            let offsets = class(line).map(|class| find(class, method, line.line, name)).unwrap_or_default();
            offsets.into_iter().map(move |offset| Access { class: bytes(line), method, offset })
        };
        let value = *written.entry((lines.field, lines.write)).or_insert_with(|| {
            let values =
                accesses(lines.write, FieldProver::writes_on_line).map(|write| prover.written(write));
            values.collect::<Option<Vec<_>>>()?.into_iter().reduce(Written::or)
        });
        let reads = accesses(lines.read, FieldProver::reads_on_line);
        let obstacles = reads.map(|read| prover.obstacle(value?, read, None, class(lines.read)?));
        obstacles.collect::<Option<Vec<_>>>()?.into_iter().next()
    }
}
