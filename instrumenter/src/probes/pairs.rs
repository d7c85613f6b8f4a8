//! Turns planned probes into calls of the runtime, and notes what each call proves.
//!
//! A probe at which `x` and `y` each have two definitions becomes `hit(shadowX | shadowY, site)`. The site then claims
//! one pair for each of its four bits.

use ducat_classfile::opcode::IOR;
use ducat_classfile::{AddedLocal, Place};
use ducat_data::Fact;
use ducat_method::Flow;

use super::edit::MethodEdit;
use super::inlining::{Inlining, InliningPolicy};
use super::plan::{Probe, Shadow};
use super::shadows::{FlowShadows, Shadows};
use super::sites::BitClaim;
use crate::Result;
use crate::runtime::PageMethod;

/// Takes a number n, and reports bit n. That is in a later site if n is past 31.
pub(crate) const HIT_NTH: PageMethod = PageMethod::new("hitNth", "(II)V");

/// Shadows that have no bit in common, so that one call can pass them all.
struct Word {
    bits: u32,
    shadows: Vec<Shadow>,
}

/// The shadows that a probe passes, by the calls that pass them.
#[derive(Default)]
struct Arguments {
    words: Vec<Word>,
    /// Each holds the number of a definition, and needs a call of its own.
    numbered: Vec<Shadow>,
}

/// Returns the shadows that the probes pass. The caller must [maintain](FlowShadows::maintain) them.
pub(crate) fn add_probes(
    flow: &Flow,
    probes: &[Probe],
    inlining: &InliningPolicy,
    edit: &mut MethodEdit,
) -> Result<Shadows> {
    let shadows = Shadows::allocate(flow, probes, &mut edit.patch)?;
    for probe in probes {
        add_probe(probe, shadows.of(flow), inlining.at(probe.place), edit)?;
    }
    Ok(shadows)
}

fn add_probe(probe: &Probe, shadows: FlowShadows, inlining: Inlining, edit: &mut MethodEdit) -> Result<()> {
    let Arguments { words, numbered } = arguments_of(probe, shadows);
    // The first call that passes bits proves these too.
    let mut certain = probe.proves.certain.as_slice();
    for word in &words {
        let site =
            edit.sites.claim(std::mem::take(&mut certain), bit_claims(probe, shadows, &word.shadows))?;
        let hit = edit.page_method(PageMethod::new(hit_name(inlining), "(II)V"))?;
        let mut code = edit.patch.at(probe.place);
        code.load(shadows.local(word.shadows[0]));
        for &shadow in &word.shadows[1..] {
            code.load(shadows.local(shadow)).combine(IOR);
        }
        code.sipush(site as i16).call(hit, 2);
    }
    for shadow in numbered {
        let site = edit.sites.claim(&[], bit_claims(probe, shadows, &[shadow]))?;
        report_number(probe.place, shadows.local(shadow), site, edit)?;
    }
    if !certain.is_empty() {
        add_plain_probe(probe.place, certain, inlining, edit)?;
    }
    Ok(())
}

/// Adds a probe that passes no shadow: the facts hold whenever it runs.
pub(crate) fn add_plain_probe(
    place: Place,
    facts: &[Fact],
    inlining: Inlining,
    edit: &mut MethodEdit,
) -> Result<()> {
    let site = edit.sites.claim(facts, [])?;
    report_reached(place, site, inlining, edit)
}

/// Adds the call that reports bit 0 of a site.
pub(crate) fn report_reached(
    place: Place,
    site: u16,
    inlining: Inlining,
    edit: &mut MethodEdit,
) -> Result<()> {
    let hit = edit.page_method(PageMethod::new(hit_name(inlining), "(I)V"))?;
    edit.patch.at(place).sipush(site as i16).call(hit, 1);
    Ok(())
}

/// Adds the call that reports the bit whose number a local holds.
pub(crate) fn report_number(
    place: Place,
    number: AddedLocal,
    site: u16,
    edit: &mut MethodEdit,
) -> Result<()> {
    let hit_nth = edit.page_method(HIT_NTH)?;
    edit.patch.at(place).load(number).sipush(site as i16).call(hit_nth, 2);
    Ok(())
}

fn hit_name(inlining: Inlining) -> &'static str {
    match inlining {
        Inlining::Forced => "hit",
        Inlining::LeftToC2 => "tap",
        Inlining::ForcedInC2 => "poke",
    }
}

/// Packs each shadow that holds bits into the first word that has room for it.
fn arguments_of(probe: &Probe, shadows: FlowShadows) -> Arguments {
    let uses = probe.proves.shadowed_uses.iter();
    let mut needed: Vec<_> = uses.map(|read| (read.shadow, shadows.flow.uses[read.index].variable)).collect();
    needed.sort_unstable();
    needed.dedup();
    let mut arguments = Arguments::default();
    for (shadow, variable) in needed {
        let Some(bits) = shadows.bits_of(variable) else {
            arguments.numbered.push(shadow);
            continue;
        };
        match arguments.words.iter_mut().find(|word| word.bits & bits == 0) {
            Some(word) => {
                word.bits |= bits;
                word.shadows.push(shadow);
            }
            None => arguments.words.push(Word { bits, shadows: vec![shadow] }),
        }
    }
    arguments
}

/// What each bit proves at a call that passes these shadows.
fn bit_claims(probe: &Probe, shadows: FlowShadows, passed: &[Shadow]) -> impl Iterator<Item = BitClaim> {
    let uses = probe.proves.shadowed_uses.iter().filter(|shadowed| passed.contains(&shadowed.shadow));
    uses.flat_map(move |shadowed| {
        let read = &shadows.flow.uses[shadowed.index];
        read.reaching.iter().map(move |&definition| BitClaim {
            bit: shadows.mark_of(definition),
            fact: shadows.flow.reached(read, definition, shadowed.edge),
        })
    })
}
