//! The classes of some data as one program, with the places and names of all that a chosen value can get to.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ducat_classfile::{ClassFile, access};
use ducat_data::{ClassData, ClassId, Fact, FlowPlan, Layer, Scope, StoredClass};
use ducat_method::Class;
use ducat_method::items::Proof;
use ducat_method::values::{
    ClassOutline, DescribedMethod, DescribedSink, Origin, SinkIndex, Surroundings, describe,
};
use ducat_program::flows::{MethodId, Program, SinkId, SourceId, Unchosen};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::pairs::Purpose;
use crate::build::Builder;
use crate::judge::{is_unmeasured, is_watched};

/// In the order of their ids.
pub(super) struct Outlines<'d> {
    classes: Vec<Stored<'d>>,
    outlines: Vec<ClassOutline>,
}

#[derive(Clone, Copy)]
pub(super) struct Stored<'d> {
    pub id: ClassId,
    pub file: &'d StoredClass,
    pub data: &'d ClassData,
}

pub(super) struct LinkedProject<'p> {
    pub program: Program<'p>,
    pub unchosen: Unchosen,
    pub classes: Vec<LinkedClass<'p>>,
    plans: Vec<FlowPlan>,
    describe: Box<Describe<'p>>,
}

type Describe<'p> = dyn Fn(&LinkedClass, &FlowPlan) -> Description + Sync + 'p;

pub(super) struct LinkedClass<'p> {
    pub stored: Stored<'p>,
    outline: &'p ClassOutline,
    /// Made when a value first gets to the class.
    description: OnceLock<Description>,
}

#[derive(Default)]
struct Description {
    /// The path of the class's source.
    source: Option<String>,
    /// By position in the class file. A method that ran without the probes of flow scope is left out, since it has
    /// handed no tag on.
    methods: BTreeMap<usize, Box<DescribedMethod>>,
}

impl<'d> Outlines<'d> {
    pub fn of(builder: &Builder<'d>, purpose: Purpose) -> Self {
        let outlined = builder.data.classes.par_iter().filter_map(|(&id, data)| {
            let file = data.file.as_ref().filter(|file| file.inlined_from.is_empty())?;
            let stored = Stored { id, file, data };
            let outline =
                if stored.matters_for(purpose) { ClassOutline::of } else { ClassOutline::without_code };
            Some((stored, outline(&file.bytes)?))
        });
        let (classes, outlines) = outlined.unzip();
        Self { classes, outlines }
    }

    /// The owner and the name of each constant of the project's enums.
    fn enum_constants(&self) -> FxHashSet<(&'d [u8], &'d [u8])> {
        let files = self.classes.par_iter().filter_map(|class| ClassFile::parse(&class.file.bytes).ok());
        let constants = files.flat_map_iter(|file| {
            let fields = file.fields.into_iter().filter(|field| field.is(access::ENUM));
            fields.map(move |field| (file.name.as_bytes(), field.name))
        });
        constants.collect()
    }
}

impl<'p> LinkedProject<'p> {
    pub fn of(outlines: &'p Outlines, builder: &'p Builder) -> Self {
        let data = builder.data;
        let modules: Vec<_> =
            outlines.classes.iter().map(|class| data.project.module_of(&class.file.origin)).collect();
        let program = Program::link(&outlines.outlines, &modules, data.scopes().contains(Scope::Class));
        let (plans, unchosen) = rayon::join(|| program.plan(), || Unchosen::of(&program));
        let classes = outlines.classes.iter().zip(&outlines.outlines);
        let classes =
            classes.map(|(&stored, outline)| LinkedClass { stored, outline, description: OnceLock::new() });
        let enum_constants = outlines.enum_constants();
        let describe = move |&LinkedClass { stored, outline, .. }: &LinkedClass, plan: &FlowPlan| {
            let parsed = if plan.is_empty() { None } else { Class::parse(&stored.file.bytes).ok() };
            let Some(class) = parsed else { return Description::default() };
            let surroundings = Surroundings {
                enum_sizes: &|name| builder.enum_size(name),
                is_enum_constant: &|field| enum_constants.contains(&(field.owner.as_bytes(), field.name)),
                observed: &|proof| stored.observed(proof, outline),
                project: builder.project(),
            };
            let mut methods = describe(&class, plan, &surroundings);
            methods.retain(|&method, _| stored.hands_on_tags(method, outline));
            Description { source: builder.source_path(stored.file, &class), methods }
        };
        Self { classes: classes.collect(), program, unchosen, plans, describe: Box::new(describe) }
    }

    fn description(&self, position: u32) -> &Description {
        let class = &self.classes[position as usize];
        class.description.get_or_init(|| (self.describe)(class, &self.plans[position as usize]))
    }

    /// Those of the classes that a value has got to so far.
    pub fn described_methods(&mut self) -> impl Iterator<Item = &mut DescribedMethod> {
        let descriptions = self.classes.iter_mut().filter_map(|class| class.description.get_mut());
        descriptions.flat_map(|description| description.methods.values_mut()).map(Box::as_mut)
    }

    /// The path of the source that has a method.
    pub fn source_of(&self, method: MethodId) -> Option<String> {
        self.description(method.class).source.clone()
    }

    pub fn position_of(&self, class: ClassId) -> Option<usize> {
        self.classes.binary_search_by_key(&class, |class| class.stored.id).ok()
    }

    pub fn class(&self, method: MethodId) -> &LinkedClass<'p> {
        &self.classes[method.class as usize]
    }

    pub fn method(&self, id: MethodId) -> Option<&DescribedMethod> {
        self.description(id.class).methods.get(&id.method.into()).map(Box::as_ref)
    }

    pub fn origin(&self, id: SourceId) -> Option<&Origin> {
        self.method(id.method)?.origins.get(&id.source).map(Box::as_ref)
    }

    pub fn sink(&self, id: SinkId) -> Option<&DescribedSink> {
        self.method(id.method)?.sinks.get(&id.sink).map(Box::as_ref)
    }

    pub fn arguments_with_too_many_targets(&self) -> usize {
        let uses = (0..).zip(&self.plans).flat_map(|(class, plan)| {
            plan.iter().flat_map(move |(&method, plan)| {
                plan.uses.iter().map(move |&sink| SinkId {
                    method: MethodId { class, method },
                    sink: SinkIndex::from_raw(sink),
                })
            })
        });
        uses.filter(|&sink| self.program.has_too_many_targets(sink)).count()
    }
}

impl Stored<'_> {
    /// A gap that branch coverage cannot show lies wholly in code that ran.
    fn matters_for(self, purpose: Purpose) -> bool {
        purpose == Purpose::AllPairs || self.data.methods.is_some()
    }

    /// Nothing is known of a method that nobody wrote. In any other, nothing has happened if its class never loaded.
    fn observed(self, Proof { method, fact }: Proof, outline: &ClassOutline) -> Option<bool> {
        match &self.data.methods {
            _ if !outline.methods[method].is_written => None,
            Some(methods) => methods.get(&(method as u16))?.observed(fact),
            None => Some(false),
        }
    }

    /// A method that nobody wrote has no marker, and goes by the others of its class.
    fn hands_on_tags(self, method: usize, outline: &ClassOutline) -> bool {
        let marker = Fact::Watched(Layer::Flow);
        match &self.data.methods {
            _ if is_unmeasured(self.data) => false,
            Some(methods) if !outline.methods[method].is_written => {
                methods.is_empty() || methods.values().any(|evidence| evidence.observed(marker).is_some())
            }
            _ => is_watched(self.data, method, Layer::Flow),
        }
    }
}
