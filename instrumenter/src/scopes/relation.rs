//! The probes of relation scope.
//!
//! A call or a field access on another object passes that object to the runtime, which reports each class once.
//! Its site only claims that it is watched: the agent adds a claim for each class that turns up. The other
//! statements have one class, and need a probe only where none of method scope proves that they ran.

use ducat_classfile::{Place, descriptor};
use ducat_data::{Fact, Layer, Scope};
use ducat_method::relations::{self, Access, Dependency};
use rustc_hash::FxHashSet;

use super::ScopeProbes;
use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::inlining::Inlining;
use crate::probes::pairs;
use crate::probes::plan::{before, ran, runs};
use crate::runtime::PageMethod;
use crate::{Options, Result};

/// The busiest of the classes under `java/` that no class of a project can extend, in any release.
const SEALED: &str = "io/Console lang/Boolean lang/Byte lang/Character lang/Class lang/Double lang/Float \
    lang/Integer lang/Long lang/Short lang/StackTraceElement lang/String lang/StringBuffer lang/StringBuilder \
    lang/invoke/MethodHandle lang/invoke/VarHandle lang/reflect/Constructor lang/reflect/Field lang/reflect/Method \
    net/URI net/URL nio/ByteBuffer nio/CharBuffer time/Duration time/Instant time/LocalDate time/LocalDateTime \
    util/Locale util/Optional util/StringJoiner util/UUID util/regex/Matcher util/regex/Pattern";

/// The statements of a method that may meet a class of the project, in order.
struct RelationProbes<'a> {
    with_receiver: Vec<Dependency<'a>>,
    without_receiver: Vec<Dependency<'a>>,
}

pub(super) fn plan<'a>(
    method: &PlannedMethod<'_, 'a>,
    options: &Options,
) -> Option<Box<dyn ScopeProbes + 'a>> {
    if !options.probes(Scope::Relation) || !method.shows_operands() {
        return None;
    }
    let statements = relations::dependencies(method.flow).ok()?.into_iter().filter(may_meet_project);
    let (with_receiver, without_receiver) = statements.partition(|statement| statement.access.has_receiver());
    Some(Box::new(RelationProbes { with_receiver, without_receiver }))
}

fn may_meet_project(statement: &Dependency) -> bool {
    let owner = statement.member.owner;
    match owner.strip_prefix(b"java/") {
        Some(name) => {
            statement.access.has_receiver() && !SEALED.split(' ').any(|sealed| sealed.as_bytes() == name)
        }
        None => !owner.starts_with(b"["),
    }
}

impl ScopeProbes for RelationProbes<'_> {
    fn scope(&self) -> Scope {
        Scope::Relation
    }

    fn marker(&self) -> Layer {
        Layer::Relations
    }

    fn allows_loop_copies(&self) -> bool {
        true
    }

    /// Proves that the statements without a receiver ran.
    fn add_probes(&mut self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let flow = method.flow;
        let proved: FxHashSet<&Fact> = method.probes.iter().flat_map(|probe| &probe.proves.certain).collect();
        for run in flow.graph.reachable_blocks().flat_map(|block| runs(flow, block)) {
            let next = self.without_receiver.partition_point(|statement| statement.at < run.start);
            let fact = ran(flow, &run);
            if let Some(statement) = self.without_receiver.get(next)
                && run.contains(&statement.at)
                && !proved.contains(&fact)
            {
                let place = before(flow, statement.at);
                pairs::add_plain_probe(place, &[fact], method.inlining.at(place), edit)?;
            }
        }
        Ok(())
    }

    /// Passes on the receivers, since each round may bring another object.
    fn add_code_for_every_round(&self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let mut spare_locals = Vec::new();
        for statement in &self.with_receiver {
            let operands = operands_above_receiver(statement)?;
            let name = match method.inlining.at(Place::Before(statement.at)) {
                Inlining::Forced => "hitReceiver",
                Inlining::LeftToC2 | Inlining::ForcedInC2 => "tapReceiver",
            };
            let report = edit.page_method(PageMethod::new(name, "(Ljava/lang/Object;I)V"))?;
            let marker = Fact::Watched(Layer::Receiver(method.flow.method.offset(statement.at)));
            let site = edit.sites.claim(&[marker], [])?;
            edit.patch.with_object_under(statement.at, &operands, &mut spare_locals, |code| {
                code.sipush(site as i16).call(report, 2);
            });
        }
        edit.sites.ensure_room_for_later_methods()
    }
}

/// The types of the values that lie on the stack above the receiver, the topmost last.
fn operands_above_receiver<'a>(statement: &Dependency<'a>) -> Result<Vec<&'a [u8]>> {
    let mut operands = Vec::new();
    match statement.access {
        Access::Call => {
            descriptor::visit_parameters(statement.member.descriptor, |parameter| operands.push(parameter))?;
        }
        Access::Write => operands.push(statement.member.descriptor),
        _ => {}
    }
    Ok(operands)
}
