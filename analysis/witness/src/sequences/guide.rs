//! Gives a pair of class scope its path. What it has searched serves the next pair, so keep one for a class.

use ducat_method::members::{Level, Outline, WriterId};
use ducat_method::requirements::Position;
use ducat_program::units::{MemberId, Unit, Writer};
use rustc_hash::FxHashMap;

use super::calls::{End, Narrator};
use super::directions::Directions;
use super::ground::Ground;
use super::journey::{Journey, Surveyor};
use super::walk::{Leg, Move};
use super::{Atlas, Codebase, arguments};
use crate::paths::{DefUsePath, Step, StepKind, place};

/// A pair whose definition class scope follows from method to method.
pub struct ClassPair<'p> {
    pub definition: ClassDefinition<'p>,
    /// The method that has the use.
    pub reader: MemberId,
    /// What the variable is called at the use.
    pub variable: &'p str,
    pub read: Position,
    pub level: Option<Level>,
}

/// The definition of a field or of an argument.
pub struct ClassDefinition<'p> {
    pub kind: ClassDefinitionKind,
    pub id: WriterId,
    pub class: usize,
    /// The position of its method in the class file.
    pub method: Option<usize>,
    pub method_line: u16,
    /// What the variable is called at the definition.
    pub variable: &'p str,
    /// `None` at the method's entry.
    pub at: Option<Position>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassDefinitionKind {
    /// The value that a field has before its first write.
    DefaultValue,
    FieldWrite,
    /// A definition of a local that is passed to the method of the use.
    Argument,
}

pub struct SequenceFinder<'a> {
    atlas: Atlas<'a>,
    /// By the first class of their unit.
    surveyors: FxHashMap<usize, Surveyor<'a>>,
    /// For each class that was asked about, the first class of its unit.
    homes: FxHashMap<usize, usize>,
    directions: Directions<'a>,
}

/// A pair, in the terms of the outlines.
#[derive(Clone, Copy)]
struct Subject<'s> {
    pair: &'s ClassPair<'s>,
    origin: &'s ClassDefinition<'s>,
    variable: &'s str,
    reader: MemberId,
    writer: Writer,
}

impl<'a> SequenceFinder<'a> {
    pub fn new(codebase: &'a dyn Codebase) -> Self {
        let atlas = Atlas { codebase, program: codebase.program() };
        Self {
            atlas,
            surveyors: Default::default(),
            homes: Default::default(),
            directions: Directions::new(atlas),
        }
    }

    /// Up to the use, but without it. If no way is found, as for an unpredicted pair, it has only the definition.
    pub fn path_to_use(&mut self, pair: &ClassPair) -> Option<DefUsePath> {
        let atlas = self.atlas;
        let origin = &pair.definition;
        let reader = pair.reader;
        let writing = origin.class;
        let writer = writer_of(&atlas.program.classes[writing], writing, origin)?;
        let subject = Subject { pair, origin, variable: pair.variable, reader, writer };
        let path = match origin.kind {
            ClassDefinitionKind::Argument => self.of_argument(&subject),
            _ => self.of_field(&subject),
        };
        let mut path = path.unwrap_or_default();
        let (line, sentence) = match origin.at {
            _ if origin.kind == ClassDefinitionKind::DefaultValue => {
                (origin.method_line, format!("leave {} at its default value", origin.variable))
            }
            Some(at) => (at.line, format!("set {} at {}", origin.variable, place(at.line, at.offset))),
            None => (origin.method_line, format!("enter the method with {} set", origin.variable)),
        };
        path.steps
            .insert(0, atlas.placed(Step::new(StepKind::Definition, line, sentence), writing, reader.class));
        path.overwritten_at.sort_unstable();
        path.overwritten_at.dedup();
        Some(path)
    }

    fn of_field(&mut self, subject: &Subject) -> Option<DefUsePath> {
        let atlas = self.atlas;
        let Subject { pair, reader, writer, .. } = *subject;
        let program = atlas.program;
        let outline = &atlas.program.classes[reader.class];
        let first = outline.reads.iter().position(|it| it.method == reader.index && it.at == pair.read)?;
        let field = program.field_of(reader.class, &outline.reads[first].target)?;
        let is_same_use = |&index: &usize| {
            let read = &outline.reads[index];
            read.group == outline.reads[first].group
                && super::names::variable_name(atlas.program, reader.class, &read.target)
                    .is_some_and(|it| it == subject.variable)
        };
        let reads: Vec<_> = (first..outline.reads.len()).filter(is_same_use).collect();
        let level = pair.level.unwrap_or(Level::IntraClass);
        let (home, journey) = units_for(atlas, reader.class, writer).find_map(|class| {
            let (home, surveyor) = self.surveyor(class);
            let mut reads = reads.iter().map(|&index| MemberId { class: reader.class, index });
            Some((home, reads.find_map(|read| surveyor.journey(field, writer, read, level))?))
        })?;
        let rivals = journey.between.rivals.iter();
        let rivals = rivals.filter(|&&it| {
            let is_copy = program.classes[it.class].writes[it.index].copy_of.is_some();
            !is_copy && Writer::Write(it) != writer && atlas.other_source(it.class, reader.class).is_none()
        });
        let overwritten_at =
            rivals.filter_map(|it| Some(program.classes[it.class].writes[it.index].at?.line)).collect();
        Some(DefUsePath { overwritten_at, ..self.told(subject, home, Some(field), &journey)? })
    }

    fn of_argument(&mut self, subject: &Subject) -> Option<DefUsePath> {
        let (atlas, Subject { pair, origin, reader, writer: Writer::Write(write), .. }) =
            (self.atlas, *subject)
        else {
            return None;
        };
        let at = atlas.program.classes[write.class].writes[write.index].at;
        let caller = MemberId { class: write.class, index: origin.method? };
        let passing = arguments::passing(atlas, (caller, origin.variable, at), (reader, pair.read))?;
        let (home, surveyor) = self.surveyor(reader.class);
        let (visit, approach) = surveyor.entrance(caller)?;
        let journey = Journey { first: Some(visit), second: None, approach, between: Leg::default() };
        let mut path = self.told(subject, home, None, &journey)?;
        path.approach.extend(passing.approach);
        Some(DefUsePath { steps: passing.steps, overwritten_at: passing.overwritten_at, ..path })
    }

    fn told(
        &mut self,
        subject: &Subject,
        home: usize,
        field: Option<MemberId>,
        journey: &Journey,
    ) -> Option<DefUsePath> {
        let atlas = self.atlas;
        let surveyor = self.surveyors.get_mut(&home)?;
        let reader = subject.reader;
        let ground = surveyor.ground.clone();
        let holder = match subject.writer {
            Writer::Default(_) => None,
            Writer::Write(write) => subject.origin.method.map(|index| MemberId { class: write.class, index }),
        };
        let overwriters = field.map_or(&[][..], |field| surveyor.overwriters(field, subject.writer));
        // Each constructor has a copy of a field's initialiser, which the report shows in the first.
        let is_copy = |holder: MemberId| {
            let is_constructor =
                |it: MemberId| it.class == holder.class && atlas.program.method(it).name == "<init>";
            is_constructor(holder)
                && journey.first.is_some_and(|visit| is_constructor(visit.entry))
                && journey.approach.moves.is_empty()
        };
        let [first, second] = [journey.first, journey.second].map(|visit| self.directions.parameter(visit?));
        let write = End { holder: holder.filter(|&it| !is_copy(it)), parameter: first };
        let read = End { holder: Some(reader), parameter: second };
        let calls = Narrator { atlas, unit: &ground.unit, field, journey }.sequence(write, read, overwriters);
        let entered = journey.first.filter(|it| {
            atlas.program.method(it.entry).name != "<clinit>"
                && !super::names::makes_aspect(atlas.program, it.entry)
        });
        let approach: Vec<_> = entered
            .map(|it| Move::Enter(it.entry))
            .into_iter()
            .chain(journey.approach.moves.iter().copied())
            .collect();
        Some(DefUsePath {
            approach: self.directions.tell(&approach, reader.class),
            steps: self.directions.tell(&journey.between.moves, reader.class),
            overwritten_at: Vec::new(),
            calls: Some(calls),
        })
    }

    fn surveyor(&mut self, class: usize) -> (usize, &mut Surveyor<'a>) {
        let atlas = self.atlas;
        let surveyors = &mut self.surveyors;
        let home = *self.homes.entry(class).or_insert_with(|| {
            let unit = Unit::around(atlas.program, class);
            let home = unit.subjects[0];
            surveyors.entry(home).or_insert_with(|| Surveyor::of(Ground::of(atlas, unit)));
            home
        });
        (home, surveyors.get_mut(&home).expect("a home has its surveyor"))
    }
}

fn writer_of(outline: &Outline, class: usize, origin: &ClassDefinition) -> Option<Writer> {
    let id = |index| MemberId { class, index };
    if origin.kind == ClassDefinitionKind::DefaultValue {
        outline.fields.iter().position(|it| it.default_value == origin.id).map(id).map(Writer::Default)
    } else {
        outline.writes.iter().position(|it| it.ids.contains(&origin.id)).map(id).map(Writer::Write)
    }
}

/// Classes whose units may have predicted a pair, the likeliest first.
fn units_for<'a>(atlas: Atlas<'a>, reader: usize, writer: Writer) -> impl Iterator<Item = usize> + 'a {
    let program = atlas.program;
    let (Writer::Default(written) | Writer::Write(written)) = writer;
    let ends = [reader, written.class];
    let heirs = (0..program.classes.len())
        .filter(move |&it| ends.iter().any(|&end| it != end && program.inherits(it, end)));

    ends.into_iter().chain(heirs).chain(program.advised().keys().copied())
}
