//! Joins a field's writes to its reads: within a call, down to callees, and from one outermost call to the next.

use std::collections::BTreeMap;

use ducat_method::members::outline::Step;
use ducat_method::members::{Base, Level, MAX_WRITERS};
use ducat_method::requirements::Route;
use fixedbitset::FixedBitSet;

use super::invocation::{Findings, Problem, Sight, Summary};
use super::writers::Writers;
use super::{MemberId, Unit, Writer};

/// No earlier call has had the receiver of these methods.
const MEET_NEW_OBJECTS: [&str; 3] = ["<init>", "readObject", "readResolve"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    /// One of [`Outline::reads`](ducat_method::members::Outline::reads).
    pub read: MemberId,
    pub writer: Writer,
    /// The widest at which it can occur.
    pub level: Level,
    pub route: Route,
}

/// Where a unit accesses one field.
#[derive(Default)]
struct Usage {
    nodes: Vec<usize>,
    writes: Vec<MemberId>,
    is_read: bool,
}

/// For each read, its writers at each of [`Level::ALL`].
type Reaching = BTreeMap<MemberId, [Writers; 3]>;

/// One entry for each method of a unit. All its fields share them, since most involve only a few methods.
struct Tables {
    callers: Vec<Vec<usize>>,
    findings: Vec<Findings>,
    summaries: Vec<Summary>,
    /// What the receiver and what any other object may have when the method is called.
    found_on_entry: Vec<[Writers; 2]>,
}

impl Tables {
    fn of(unit: &Unit) -> Self {
        let methods = unit.methods.len();
        let mut callers = vec![Vec::new(); methods];
        for (caller, node) in unit.methods.iter().enumerate() {
            for callee in node.callees() {
                callers[callee].push(caller);
            }
        }
        Self {
            callers,
            findings: (0..methods).map(|_| Findings::default()).collect(),
            summaries: vec![Summary::default(); methods],
            found_on_entry: vec![[Writers::NONE; 2]; methods],
        }
    }
}

impl Unit<'_, '_> {
    /// A field with more than [`MAX_WRITERS`] has none.
    pub fn links(&self) -> Vec<Link> {
        let mut tables = Tables::of(self);
        let mut links = Vec::new();
        for (field, usage) in
            self.usages().iter().filter(|(_, it)| it.is_read && it.writes.len() <= MAX_WRITERS)
        {
            let callers = &tables.callers;
            let mut involved = FixedBitSet::with_capacity(callers.len());
            let mut unvisited = usage.nodes.clone();
            let initialiser = if self.program.field(*field).is_static { "<clinit>" } else { "<init>" };
            let initialises =
                |&it: &usize| self.methods[it].id.class == field.class && self.body(it).name == initialiser;
            unvisited.extend((0..callers.len()).filter(initialises));
            while let Some(node) = unvisited.pop() {
                unvisited.extend(Some(&callers[node]).filter(|_| !involved.put(node)).into_iter().flatten());
            }
            let [normal, all] = [false, true].map(|has_exceptions| {
                let problem = Problem {
                    unit: self,
                    field: *field,
                    writes: &usage.writes,
                    involved: &involved,
                    has_exceptions,
                };
                problem.reaching(&mut tables)
            });
            self.add_links(*field, &usage.writes, &normal, &all, &mut links);
        }
        links
    }

    fn usages(&self) -> BTreeMap<MemberId, Usage> {
        let mut usages = BTreeMap::<_, Usage>::new();
        for (node, method) in self.methods.iter().enumerate() {
            let class = method.id.class;
            for step in self.body(node).blocks.iter().flat_map(|block| &block.steps) {
                let (Step::Read { reference, .. } | Step::Write { reference, .. }) = *step else { continue };
                let Some(field) = self.program.fields[class][reference] else { continue };
                let usage = usages.entry(field).or_default();
                usage.nodes.push(node);
                match *step {
                    Step::Write { write, .. } => {
                        usage.writes.extend(write.map(|index| MemberId { class, index }))
                    }
                    _ => usage.is_read = true,
                }
            }
        }
        for usage in usages.values_mut() {
            usage.writes.sort_unstable();
            usage.writes.dedup();
        }
        usages
    }

    fn add_links(
        &self,
        field: MemberId,
        writes: &[MemberId],
        normal: &Reaching,
        all: &Reaching,
        links: &mut Vec<Link>,
    ) {
        let numbered =
            writes.iter().enumerate().map(|(position, &it)| (Writers::write(position), Writer::Write(it)));
        let writers: Vec<_> =
            [(Writers::DEFAULT, Writer::Default(field))].into_iter().chain(numbered).collect();
        for (&read, levels) in all {
            for &(bit, writer) in &writers {
                let Some(level) = levels.iter().rposition(|writers| writers.meets(bit)) else { continue };
                let is_normal = normal.get(&read).into_iter().flatten().any(|writers| writers.meets(bit));
                if !matches!(writer, Writer::Write(write) if self.are_of_strangers(field, write, read)) {
                    let route = if is_normal { Route::Normal } else { Route::Exceptional };
                    links.push(Link { read, writer, level: Level::ALL[level], route });
                }
            }
        }
    }

    /// Whether both are on `this`, in two subclasses that no object is an instance of at once.
    fn are_of_strangers(&self, field: MemberId, write: MemberId, read: MemberId) -> bool {
        let program = self.program;
        let classes = self.program.classes;
        write.class != read.class
            && !program.field(field).is_static
            && [classes[write.class].writes[write.index].base, classes[read.class].reads[read.index].base]
                == [Base::This; 2]
            && [write, read].iter().all(|it| program.inherits(it.class, field.class))
            && !program.inherits(write.class, read.class)
            && !program.inherits(read.class, write.class)
    }
}

impl Problem<'_, '_, '_> {
    fn reaching(&self, tables: &mut Tables) -> Reaching {
        self.summarise(tables);
        self.pass_down(tables);
        let Tables { findings, found_on_entry, summaries, .. } = tables;
        let mut reaching = Reaching::new();
        let mut left = BTreeMap::new();
        for node in self.involved.ones() {
            for &(index, sight, by_callees) in &findings[node].reads {
                let own = sight.writers.after(Writers::NONE);
                let earlier = (sight.writers & Writers::EARLIER)
                    .after(found_on_entry[node][usize::from(!sight.is_of_this)]);
                let class = self.unit.methods[node].id.class;
                let is_own = sight.is_of_this
                    && !self.is_static()
                    && self.unit.program.inherits(class, self.field.class);
                let of = is_own.then_some(class);
                let between_calls = *left.entry(of).or_insert_with(|| self.between_calls(findings, of));
                let levels = reaching.entry(MemberId { class, index }).or_default();
                levels[Level::IntraMethod as usize] |= own;
                levels[Level::InterMethod as usize] |= (own & by_callees) | earlier.after(Writers::NONE);
                levels[Level::IntraClass as usize] |= (earlier & Writers::EARLIER).after(between_calls);
            }
        }
        for node in self.involved.ones() {
            (findings[node], summaries[node]) = Default::default();
        }
        reaching
    }

    fn summarise(&self, Tables { callers, findings, summaries, .. }: &mut Tables) {
        let mut unvisited = self.involved.clone();
        while let Some(node) = unvisited.maximum() {
            unvisited.remove(node);
            findings[node] = self.follow(node, summaries);
            let known = summaries[node];
            summaries[node].add(findings[node].summary);
            if summaries[node] != known {
                unvisited.extend(callers[node].iter().copied());
            }
        }
    }

    fn pass_down(&self, Tables { findings, found_on_entry: found, .. }: &mut Tables) {
        for node in self.involved.ones() {
            let is_new = MEET_NEW_OBJECTS.contains(&self.unit.body(node).name.as_str()) && !self.is_static();
            let is_entry = self.unit.methods[node].is_entry;
            found[node] = [is_entry && !is_new, is_entry]
                .map(|has_past| if has_past { Writers::EARLIER } else { Writers::NONE });
        }
        let mut unvisited = self.involved.clone();
        while let Some(node) = unvisited.minimum() {
            unvisited.remove(node);
            for &(callee, Sight { writers, is_of_this }, elsewhere) in &findings[node].calls {
                let in_receiver = writers.after(found[node][usize::from(!is_of_this)]);
                let elsewhere = elsewhere.after(found[node][1]);
                if found[callee][0].add(in_receiver) | found[callee][1].add(elsewhere) {
                    unvisited.insert(callee);
                }
            }
        }
    }

    /// What an outermost call can leave to the next: in any object, or in an instance of one class.
    fn between_calls(&self, findings: &[Findings], of: Option<usize>) -> Writers {
        let program = self.unit.program;
        let has_initialiser =
            program.classes[self.field.class].methods.iter().any(|it| it.name == "<clinit>");
        let keeps_default = self.is_static() && !has_initialiser && self.unit.has_class(self.field.class);
        let mut left = if keeps_default { Writers::DEFAULT } else { Writers::NONE };
        for node in self.involved.ones().filter(|&node| self.unit.methods[node].is_entry) {
            let Summary { returned, thrown } = findings[node].summary;
            // What a constructor leaves by throwing is in an object that nobody has.
            let kept = returned.into_iter().chain(thrown.filter(|_| !self.starts_afresh(node)));
            let class = self.unit.methods[node].id.class;
            let is_constructor = self.unit.body(node).name == "<init>";
            let is_another_kind = |of: usize| {
                let is_related =
                    program.inherits(class, of) || (program.inherits(of, class) && !is_constructor);
                program.inherits(class, self.field.class) && !is_related
            };
            for survivors in kept.filter(|_| !of.is_some_and(is_another_kind)) {
                left |= survivors.on_receiver;
            }
            for survivors in returned.into_iter().chain(thrown) {
                left |= survivors.elsewhere;
            }
        }
        left.after(Writers::NONE)
    }
}
