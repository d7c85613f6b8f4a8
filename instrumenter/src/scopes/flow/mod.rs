//! The probes of flow scope.
//!
//! A chosen value has a *tag*, an `int` that names its origin and goes wherever the value goes: in an added local within
//! a method, and through the runtime to another. A use reports the tag. The class's [plan](ducat_data::FlowPlan) says
//! where a chosen value can get at all, and nothing else gets code.
//!
//! | File | Job |
//! |---|---|
//! | `tags` | Keeps the tags within a method |
//! | `uses` | Reports them |
//! | `calls` | Hands them to callees and back |
//! | `closures` | Keeps them for lambdas, local classes and boxes |
//! | `fields` | Keeps them in fields, in class scope |
//! | `runtime` | Calls `DucatCall` and `DucatClosure` |

mod calls;
mod closures;
mod fields;
mod runtime;
mod tags;
mod uses;

use std::collections::BTreeMap;

use ducat_classfile::{AddedLocal, Bootstrap};
use ducat_data::{Exit, FlowPlan, Layer, MethodFlowPlan, OperandAt, Scope};
use ducat_method::flow::Suspension;
use ducat_method::values::{Sink, SinkIndex, Source, SourceIndex, Tags, Values};
use ducat_method::{Class, Flow};

use super::ScopeProbes;
use super::class::ClassScope;
use crate::probes::edit::{ClassEdit, MethodEdit, PlannedMethod};
use crate::probes::loops::SimpleLoop;
use crate::{Error, Result};
use fields::TaggedFields;
use tags::TagLocals;

/// A use that reports the tags which it meets. The agent gives each of them a claim.
#[derive(Debug, Clone, Copy)]
pub struct FlowUse {
    pub site: u16,
    /// The position of the method in the class file.
    pub method: u16,
    pub to: OperandAt,
    /// For a p-use, the way that its decision took.
    pub exit: Option<Exit>,
}

/// What flow scope knows of the class that is being rewritten.
pub(crate) struct FlowScope<'c> {
    plan: &'c FlowPlan,
    /// By the position in the class file of each method that the plan has.
    values: BTreeMap<usize, Values>,
    fields: TaggedFields,
}

/// A method that the plan has.
#[derive(Clone, Copy)]
struct Followed<'f> {
    flow: &'f Flow<'f>,
    values: &'f Values,
    plan: &'f MethodFlowPlan,
}

struct FlowProbes<'c> {
    class: &'c FlowScope<'c>,
    /// `None` if no chosen value gets to the method, which then has only the marker.
    method: Option<Followed<'c>>,
    /// Present once the probes have been added.
    locals: Option<TagLocals<'c>>,
}

impl<'c> FlowScope<'c> {
    /// `flows` have the methods of the plan, each with its position. In class scope, fields get shadows for their tags.
    pub fn new<'f>(
        class: &Class,
        plan: &'c FlowPlan,
        flows: impl Iterator<Item = (usize, &'f Flow<'f>)>,
        class_scope: Option<&ClassScope>,
        edit: &mut ClassEdit,
    ) -> Result<Self> {
        let bootstraps: Vec<Bootstrap> = if plan.is_empty() { Vec::new() } else { class.file.bootstraps() };
        let planned = flows.filter(|(position, _)| plan.contains_key(&(*position as u16)));
        let values: BTreeMap<_, _> =
            planned.filter_map(|(position, flow)| Some((position, Values::of(flow, &bootstraps)?))).collect();
        let carriers = values.iter().flat_map(|(&position, values)| {
            let sources = plan[&(position as u16)].carriers.iter();
            sources.map(|&source| values.ends.sources[SourceIndex::from_raw(source)].kind)
        });
        let fields = TaggedFields::add_shadows(&class.file, carriers, class_scope, edit)?;
        Ok(Self { plan, values, fields })
    }

    pub fn plan(&'c self, method: &PlannedMethod<'c, 'c>) -> Option<Box<dyn ScopeProbes + 'c>> {
        let followed = self.followed(method.position, method.flow);
        if followed.is_some() && !method.shows_operands() {
            return None;
        }
        Some(Box::new(FlowProbes { class: self, method: followed, locals: None }))
    }

    fn followed(&'c self, position: usize, flow: &'c Flow<'c>) -> Option<Followed<'c>> {
        Some(Followed { flow, values: self.values.get(&position)?, plan: self.plan.get(&(position as u16))? })
    }

    /// Whether every round of a loop after the first has the same tags, so that its copy needs no probes for them.
    pub fn allows_copy_of(&self, simple_loop: &SimpleLoop, position: usize, flow: &Flow) -> bool {
        let (Some(values), Some(plan)) = (self.values.get(&position), self.plan.get(&(position as u16)))
        else {
            return true;
        };
        tags::are_steady(Followed { flow, values, plan }, simple_loop)
    }
}

impl<'f> Followed<'f> {
    fn carriers(self) -> impl Iterator<Item = (SourceIndex, Source)> + 'f {
        let sources = self.plan.carriers.iter().map(|&source| SourceIndex::from_raw(source));
        sources.map(move |source| (source, self.values.ends.sources[source]))
    }

    fn is_carrier(self, source: SourceIndex) -> bool {
        self.plan.carriers.contains(&source.raw())
    }

    fn handovers(self) -> impl Iterator<Item = &'f Sink> {
        self.plan.handovers.iter().map(move |&sink| &self.values.ends.sinks[SinkIndex::from_raw(sink)])
    }

    fn uses(self) -> impl Iterator<Item = &'f Sink> {
        self.plan.uses.iter().map(move |&sink| &self.values.ends.sinks[SinkIndex::from_raw(sink)])
    }
}

impl ScopeProbes for FlowProbes<'_> {
    fn scope(&self) -> Scope {
        Scope::Flow
    }

    fn marker(&self) -> Layer {
        Layer::Flow
    }

    fn allows_loop_copies(&self) -> bool {
        true
    }

    fn add_probes(&mut self, planned: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let Some(method) = self.method else { return Ok(()) };
        let tags = Tags::of(&method.flow.method);
        let probed = uses::share_probes_of_method_scope(method, tags, edit);
        let locals = TagLocals::allocate(method, &probed, tags, edit);
        if locals.all().len() > crate::probes::shadows::MAX_SHADOWS {
            return Err(Error::TooManyShadows);
        }
        uses::add_probes(&probed, &locals, planned, edit)?;
        self.locals = Some(locals);
        edit.sites.ensure_room_for_later_methods()
    }

    fn add_code_for_every_round(&self, _: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let Some(locals) = &self.locals else { return Ok(()) };
        calls::hand_over(locals, edit)?;
        closures::hand_over(locals, edit)?;
        self.class.fields.hand_over(locals, edit)?;
        // The carriers have their tags by now, which the parameters' locals start from.
        locals.maintain(edit)
    }

    fn locals_to_keep(&self, suspension: &Suspension) -> Vec<AddedLocal> {
        self.locals.as_ref().map_or(Vec::new(), |locals| calls::locals_to_keep(locals, suspension))
    }
}
