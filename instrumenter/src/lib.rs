//! Adds probes to a class. It adds no field, method or interface, and touches no file.
//!
//! A probe is a call that passes a *site* number and some bits to the runtime. The class's [`SiteTable`]
//! says which facts each site and bit prove. Sites are numbered from 0, and [`relocate`] moves them to
//! where one JVM has room for them, both for a class rewritten on load and for one rewritten earlier.

mod ahead;
mod automaton;
mod circuits;
mod coroutines;
mod emit;
mod layers;
mod linkage;
mod plan;
mod relocate;
mod runtime;
mod shadows;
mod table;
mod trails;

pub use ahead::{Prepared, instrument_ahead, instrument_ahead_with};
pub use layers::Extras;
pub use relocate::{Stage, relocate};
pub use runtime::{MAX_PAGES, SITES_IN_PAGE, UNPLACED_PAGE, page_name};
pub use table::{Claim, ClassId, MethodSites, SiteTable};

use ducat_analysis::{Class, Depth, Flow, requirements};
use ducat_classfile::ClassEditor;

use emit::Emitter;
use layers::Layers;
use plan::Detail;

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

fn add_probes<'a>(class: &'a Class<'a>, extras: &Extras) -> Result<(ClassEditor<'a, 'a>, SiteTable)> {
    if Stage::of(class.file.bytes) != Stage::Original {
        return Err(Error::AlreadyInstrumented);
    }
    let mut emitter = Emitter::new(&class.file);
    let methods = class.written_methods().map(|(index, member)| {
        let (depth, claims) = match Flow::of(class, member) {
            Ok(flow) => probe_as_deeply_as_fits(&mut emitter, index, &flow, extras),
            Err(error) => (Depth::Nothing(error.to_string()), Vec::new()),
        };
        MethodSites { method: index as u16, depth, claims }
    });
    let methods = methods.collect();
    let (editor, sites) = emitter.finish();
    Ok((editor, SiteTable { sites, methods }))
}

fn probe_as_deeply_as_fits<'a>(
    emitter: &mut Emitter<'a>,
    index: usize,
    flow: &Flow<'a>,
    extras: &Extras,
) -> (Depth, Vec<Claim>) {
    let circuits = circuits::of(flow);
    let mut layers = Layers::of(flow, index, extras);
    let mut attempt = |detail| {
        let probes = plan::probes(flow, detail);
        while detail == Detail::Pairs && !layers.is_empty() {
            // The copy of a loop would have none of the code that these add on edges.
            match emitter.rewrite(index, flow, &probes, &layers, &[]) {
                Ok(claims) => return Ok(claims),
                Err(_) => layers.drop_deepest(),
            }
        }
        let none = Layers::default();
        match emitter.rewrite(index, flow, &probes, &none, &circuits) {
            Err(_) if !circuits.is_empty() => emitter.rewrite(index, flow, &probes, &none, &[]),
            outcome => outcome,
        }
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
