//! Adds probes to a class. It adds no method or interface, fields only in class and context scope, and touches no file.
//!
//! A probe is a call that passes a *site* number and some bits to the runtime. The class's [`SiteTable`]
//! says which facts each site and bit prove. Sites are numbered from 0, and [`relocate`] moves them to
//! where one JVM has room for them, both for a class rewritten on load and for one rewritten earlier.

mod ahead;
#[path = "scopes/path/automaton.rs"]
mod automaton;
#[path = "rewrites/calls.rs"]
mod calls;
#[path = "probes/loops.rs"]
mod circuits;
mod constructors;
#[path = "scopes/context.rs"]
mod contexts;
#[path = "probes/coroutines.rs"]
mod coroutines;
#[path = "probes/sites.rs"]
mod draft;
#[path = "probes/edit.rs"]
mod emit;
#[path = "scopes/mod.rs"]
mod layers;
#[path = "probes/inlining.rs"]
mod linkage;
#[path = "scopes/class/mod.rs"]
mod members;
#[path = "probes/plan.rs"]
mod plan;
#[path = "scopes/relation.rs"]
mod relations;
#[path = "rewrites/relocate.rs"]
mod relocate;
mod runtime;
#[path = "probes/shadows.rs"]
mod shadows;
mod table;
#[path = "scopes/path/mod.rs"]
mod trails;

pub use ahead::{Prepared, instrument_ahead, instrument_ahead_with};
pub use calls::{WithCalls, with_calls};
pub use contexts::{CREATION_SHADOW, FreeNumbers, WRITE_INFIX, WithContexts, with_contexts};
pub use layers::Extras;
pub use members::{
    Catalog, FieldLink, FieldShadow, SHADOW_SUFFIX, Source, Surroundings, WatchedRead, Wiring,
    with_clones_erased,
};
pub use relocate::{Stage, relocate};
pub use runtime::{MAX_PAGES, SITES_IN_PAGE, UNPLACED_PAGE, page_name};
pub use table::{Claim, ClassId, MethodSites, SiteTable};

use ducat_classfile::ClassEditor;
use ducat_method::{Class, Depth, Flow, Method, requirements};

use emit::Emitter;
use layers::Layers;
use members::Members;
use plan::Detail;
use relations::Relations;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Class(#[from] ducat_classfile::Error),
    #[error("it would need more than {} extra locals", shadows::MAX_SHADOWS)]
    TooManyShadows,
    #[error("its class would need more than {SITES_IN_PAGE} probes")]
    TooManySites,
    #[error("its du-paths overlap in too many ways")]
    TooManyStates,
    #[error("it already has ducat's probes")]
    AlreadyInstrumented,
    #[error("its table of probes is missing, damaged or from a newer ducat")]
    BadTable,
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Instrumented {
    pub bytes: Vec<u8>,
    pub table: SiteTable,
}

/// Rewrites a class for [`relocate`]. A method that cannot take all its probes takes fewer, or none.
pub fn instrument(bytes: &[u8]) -> Result<Instrumented> {
    instrument_with(bytes, &Extras::default())
}

/// The same, with the probes of deeper scopes.
pub fn instrument_with(bytes: &[u8], extras: &Extras) -> Result<Instrumented> {
    let class = Class::parse(bytes)?;
    let (editor, table) = add_probes(&class, extras)?;
    Ok(Instrumented { bytes: editor.finish(), table })
}

/// The same, with those of class scope. Its [`Wiring`] is for the agent, so this cannot be done ahead of time.
pub fn instrument_in(
    bytes: &[u8],
    extras: &Extras,
    surroundings: &Surroundings,
) -> Result<(Instrumented, Wiring)> {
    let class = Class::parse(bytes)?;
    let (editor, table, wiring) = rewrite(&class, Some(extras), Some(surroundings), false)?;
    Ok((Instrumented { bytes: editor.finish(), table }, wiring))
}

/// The same, with those of relation scope, and of class scope only if there are `surroundings`.
pub fn instrument_with_relations(
    bytes: &[u8],
    extras: &Extras,
    surroundings: Option<&Surroundings>,
) -> Result<(Instrumented, Wiring)> {
    let class = Class::parse(bytes)?;
    let (editor, table, wiring) = rewrite(&class, Some(extras), surroundings, true)?;
    Ok((Instrumented { bytes: editor.finish(), table }, wiring))
}

/// Rewrites a class that is not measured, such as a test, so that its writes end the project's definitions.
pub fn instrument_outsider(bytes: &[u8], surroundings: &Surroundings) -> Result<(Instrumented, Wiring)> {
    let class = Class::parse(bytes)?;
    let (editor, table, wiring) = rewrite(&class, None, Some(surroundings), false)?;
    Ok((Instrumented { bytes: editor.finish(), table }, wiring))
}

fn add_probes<'a>(class: &'a Class<'a>, extras: &Extras) -> Result<(ClassEditor<'a, 'a>, SiteTable)> {
    rewrite(class, Some(extras), None, false).map(|(editor, table, _)| (editor, table))
}

/// Without `extras`, no method gets probes.
fn rewrite<'a>(
    class: &'a Class<'a>,
    extras: Option<&Extras>,
    surroundings: Option<&Surroundings>,
    has_relations: bool,
) -> Result<(ClassEditor<'a, 'a>, SiteTable, Wiring)> {
    if Stage::of(class.file.bytes) != Stage::Original {
        return Err(Error::AlreadyInstrumented);
    }
    let written = extras.iter().flat_map(|_| match surroundings {
        Some(_) => class.followed_methods(),
        None => class.written_methods().collect(),
    });
    let flows: Vec<_> = written.map(|(index, member)| (index, Flow::of(class, member))).collect();
    let mut editor = ClassEditor::new(&class.file);
    let members = surroundings.map(|it| Members::of(class, &flows, it, &mut editor)).transpose()?;
    let mut emitter = Emitter::new(editor, members.as_ref(), has_relations);
    let methods = flows.iter().zip(extras.iter().cycle()).map(|((index, flow), extras)| {
        let (depth, claims) = match flow {
            Ok(flow) => probe_as_deeply_as_fits(&mut emitter, *index, flow, extras),
            Err(error) => (Depth::Nothing(error.to_string()), Vec::new()),
        };
        MethodSites { method: *index as u16, depth, claims }
    });
    let methods: Vec<_> = methods.collect();
    for (index, member) in class.file.methods.iter().enumerate().filter(|_| members.is_some()) {
        let probed = methods.binary_search_by_key(&index, |it| it.method.into()).map(|it| &methods[it].depth);
        if matches!(probed, Err(_) | Ok(Depth::Nothing(_)))
            && let Ok(method) = Method::decode(class, member)
        {
            emitter.rewrite_unmeasured(index, &method);
        }
    }
    let (editor, sites, wiring) = emitter.finish();
    Ok((editor, SiteTable { sites, methods }, wiring))
}

fn probe_as_deeply_as_fits<'a>(
    emitter: &mut Emitter<'a, '_>,
    index: usize,
    flow: &Flow<'a>,
    extras: &Extras,
) -> (Depth, Vec<Claim>) {
    let mut circuits = circuits::of(flow);
    let members = emitter.members;
    circuits.retain(|circuit| members.is_none_or(|members| members.repeats_itself(index, flow, circuit)));
    let mut layers = Layers::of(flow, index, extras, members.is_some_and(|it| it.can_probe(index)));
    layers.relations = emitter.has_relations.then(|| Relations::of(flow)).flatten();
    let mut attempt = |detail| {
        let probes = plan::probes(flow, detail);
        let mut rewrite = |layers: &Layers<'a>, circuits: &[_]| match emitter
            .rewrite(index, flow, &probes, layers, circuits)
        {
            Err(_) if !circuits.is_empty() => emitter.rewrite(index, flow, &probes, layers, &[]),
            outcome => outcome,
        };
        while detail == Detail::Pairs && !layers.is_empty() {
            // The copy of a loop would have none of the code that states and paths add on edges.
            let has_copies = layers.state.is_none() && layers.paths.is_none();
            match rewrite(&layers, if has_copies { &circuits } else { &[] }) {
                Ok(claims) => return Ok(claims),
                Err(_) => layers.drop_deepest(),
            }
        }
        rewrite(&Layers::default(), &circuits)
    };
    let reason = match (!flow.too_many_pairs).then(|| attempt(Detail::Pairs)) {
        Some(Ok(claims)) => return (Depth::Pairs, claims),
        Some(Err(error)) => error.to_string(),
        None => requirements::too_many_pairs(),
    };
    match attempt(Detail::Branches) {
        Ok(claims) => (Depth::Branches(reason), claims),
        Err(error) => (Depth::Nothing(error.to_string()), Vec::new()),
    }
}
