//! The probes of relation scope.
//!
//! A call or a field access on another object passes that object to the runtime, which reports each class once.
//! Its site only claims that it is watched: the agent adds a claim for each class that turns up. The other
//! statements have one class, and need a probe only where none of method scope proves that they ran.

use std::ops::Range;

use ducat_classfile::{Label, Place, descriptor};
use ducat_method::relations::{self, Access, Site};
use ducat_method::{Fact, Flow, Layer};

use crate::linkage::{Linkage, Linkages};
use crate::members::Bench;
use crate::plan::{News, before, runs};
use crate::runtime::UNPLACED_PAGE;
use crate::{Error, Result};

/// The rest of a page is kept for the method scope of the class's later methods.
const MAX_SITES: u16 = 50_000;

const RECEIVES: &str = "(Ljava/lang/Object;I)V";

/// The busiest of the classes under `java/` that no class of a project can extend, in any release.
const SEALED: &str = "io/Console lang/Boolean lang/Byte lang/Character lang/Class lang/Double lang/Float \
    lang/Integer lang/Long lang/Short lang/StackTraceElement lang/String lang/StringBuffer lang/StringBuilder \
    lang/invoke/MethodHandle lang/invoke/VarHandle lang/reflect/Constructor lang/reflect/Field lang/reflect/Method \
    net/URI net/URL nio/ByteBuffer nio/CharBuffer time/Duration time/Instant time/LocalDate time/LocalDateTime \
    util/Locale util/Optional util/StringJoiner util/UUID util/regex/Matcher util/regex/Pattern";

/// The sites of a method that may meet a class of the project.
pub(crate) struct Relations<'a>(Vec<Site<'a>>);

fn may_meet_project(site: &Site) -> bool {
    match site.member.owner.strip_prefix(b"java/") {
        Some(name) => site.access.has_receiver() && !SEALED.split(' ').any(|it| it.as_bytes() == name),
        None => !site.member.owner.starts_with(b"["),
    }
}

impl<'a> Relations<'a> {
    pub fn of(flow: &Flow<'a>) -> Option<Self> {
        Some(Self(relations::sites(flow).ok()?.into_iter().filter(may_meet_project).collect()))
    }

    /// The probes for the statements without a receiver that `plain` do not prove.
    pub fn start_probes(&self, flow: &Flow, plain: &[(Place, News)]) -> Vec<(Place, News)> {
        let mut proved: Vec<Fact> = plain.iter().flat_map(|(_, news)| &news.certain).copied().collect();
        proved.sort_unstable();
        let probe = |run: Range<Label>| {
            let onward = &self.0[self.0.partition_point(|site| site.at < run.start)..];
            let site = onward.iter().take_while(|it| it.at < run.end).find(|it| !it.access.has_receiver())?;
            let ran =
                Fact::Ran { first: flow.method.offset(run.start), last: flow.method.offset(run.end - 1) };
            let news = || News { certain: vec![ran], questions: Vec::new() };
            proved.binary_search(&ran).is_err().then(|| (before(flow, site.at), news()))
        };
        flow.graph.reachable_blocks().flat_map(|block| runs(flow, block)).filter_map(probe).collect()
    }

    /// These stay in the copies of loops, since each round may bring another object.
    pub fn probe_receivers(&self, flow: &Flow, linkages: &Linkages, bench: &mut Bench) -> Result<()> {
        let mut spare = Vec::new();
        let mut entries = [None; 2];
        for site in self.0.iter().filter(|site| site.access.has_receiver()) {
            let mut operands = Vec::new();
            match site.access {
                Access::Call => {
                    descriptor::visit_parameters(site.member.descriptor, |it| operands.push(it))?;
                }
                Access::Write => operands.push(site.member.descriptor),
                _ => {}
            }
            let linkage = linkages.at(Place::Before(site.at));
            let entry = match (entries[linkage as usize], linkage) {
                (Some(entry), _) => entry,
                (None, Linkage::Forced) => bench.editor.method_ref(UNPLACED_PAGE, "meet", RECEIVES)?,
                (None, Linkage::Light) => bench.editor.method_ref(UNPLACED_PAGE, "greet", RECEIVES)?,
            };
            entries[linkage as usize] = Some(entry);
            let number =
                bench.draft.claim(&[Fact::Watched(Layer::Receiver(flow.method.offset(site.at)))], [])?;
            bench.patch.with_object_under(site.at, &operands, &mut spare, |code| {
                code.sipush(number as i16).call(entry, 2);
            });
        }
        if bench.draft.sites > MAX_SITES { Err(Error::TooManySites) } else { Ok(()) }
    }
}
