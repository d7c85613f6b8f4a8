//! Pairs each read of a field with the writes that reach it.

use std::collections::BTreeMap;

use ducat_method::items::Route;
use ducat_method::members::outline::Step;
use ducat_method::members::{Base, Level, MAX_WRITERS};
use fixedbitset::FixedBitSet;

use super::invocation::{Paths, Problem};
use super::program::{MemberId, Program, steps_of};
use super::reaching::FieldSolver;
use super::unit::{Callers, Unit};
use super::writers::Writers;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    /// One of [`Outline::reads`](ducat_method::members::Outline::reads).
    pub read: MemberId,
    pub writer: Writer,
    /// The widest level at which it can occur.
    pub level: Level,
    pub route: Route,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Writer {
    /// The value that this field starts with.
    Default(MemberId),
    /// What a framework puts into this field.
    Framework(MemberId),
    /// One of [`Outline::writes`](ducat_method::members::Outline::writes).
    Write(MemberId),
}

/// Where a unit accesses one field.
#[derive(Default)]
struct FieldAccesses {
    nodes: Vec<usize>,
    /// In order.
    writes: Vec<MemberId>,
    is_read: bool,
}

impl Unit<'_, '_> {
    /// The links of all the fields that the unit accesses. A field with more than [`MAX_WRITERS`] has none.
    pub fn links(&self) -> Vec<Link> {
        let callers = Callers::of(self, |_| true);
        let mut solver = FieldSolver::new(self, &callers);
        let mut links = Vec::new();
        for (field, accesses) in self.accesses_by_field() {
            if accesses.is_read && accesses.writes.len() <= MAX_WRITERS {
                let involved =
                    callers.transitive(accesses.nodes.into_iter().chain(self.initialisers_of(field)));
                links.extend(self.links_of(field, &accesses.writes, &involved, &mut solver));
            }
        }
        links
    }

    fn accesses_by_field(&self) -> BTreeMap<MemberId, FieldAccesses> {
        let mut by_field = BTreeMap::<_, FieldAccesses>::new();
        for (node, method) in self.methods.iter().enumerate() {
            let class = method.id.class;
            for step in steps_of(self.body(node)) {
                let (Step::Read { reference, .. } | Step::Write { reference, .. }) = *step else { continue };
                let Some(field) = self.program.field_at(class, reference) else { continue };
                let accesses = by_field.entry(field).or_default();
                accesses.nodes.push(node);
                match *step {
                    Step::Read { .. } => accesses.is_read = true,
                    Step::Write { write: Some(index), .. } => accesses.writes.push(MemberId { class, index }),
                    _ => {}
                }
            }
        }
        for accesses in by_field.values_mut() {
            accesses.writes.sort_unstable();
            accesses.writes.dedup();
        }
        by_field
    }

    /// The methods that give a field its default value.
    fn initialisers_of(&self, field: MemberId) -> impl Iterator<Item = usize> {
        let name = if self.program.field(field).is_static { "<clinit>" } else { "<init>" };
        let nodes = 0..self.methods.len();
        nodes.filter(move |&node| self.methods[node].id.class == field.class && self.body(node).name == name)
    }

    fn links_of(
        &self,
        field: MemberId,
        writes: &[MemberId],
        involved: &FixedBitSet,
        solver: &mut FieldSolver,
    ) -> Vec<Link> {
        let problem = |paths| Problem { unit: self, field, writes, involved, paths };
        let on_normal_paths = solver.solve(&problem(Paths::Normal));
        let on_all_paths = solver.solve(&problem(Paths::All));

        let mut writers =
            vec![(Writer::Default(field), Writers::DEFAULT), (Writer::Framework(field), Writers::FRAMEWORK)];
        for (position, &write) in writes.iter().enumerate() {
            writers.push((Writer::Write(write), Writers::write(position)));
        }
        let mut links = Vec::new();
        for (&read, reaching) in &on_all_paths {
            for &(writer, bit) in &writers {
                let Some(level) = reaching.level_of(bit) else { continue };
                if matches!(writer, Writer::Write(write) if are_in_unrelated_subclasses(self.program, field, write, read))
                {
                    continue;
                }
                let is_normal =
                    on_normal_paths.get(&read).is_some_and(|reaching| reaching.level_of(bit).is_some());
                let route = if is_normal { Route::Normal } else { Route::Exceptional };
                links.push(Link { read, writer, level, route });
            }
        }
        links
    }
}

/// Whether a write and a read are both on `this`, in two subclasses that no object is an instance of at once.
fn are_in_unrelated_subclasses(program: &Program, field: MemberId, write: MemberId, read: MemberId) -> bool {
    !program.field(field).is_static
        && program.classes[write.class].writes[write.index].base == Base::This
        && program.classes[read.class].reads[read.index].base == Base::This
        && program.inherits(write.class, field.class)
        && program.inherits(read.class, field.class)
        && !program.inherits(write.class, read.class)
        && !program.inherits(read.class, write.class)
}
