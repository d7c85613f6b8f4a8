//! Turns a plan into calls to the runtime, and records what each call proves.

use ducat_classfile::opcode::IOR;
use ducat_classfile::{ClassEditor, Patch, Place, Snippet, display};
use ducat_method::{Fact, Flow, Method};

use crate::circuits::{self, Circuit};
use crate::coroutines::carry_shadows;
use crate::draft::Draft;
use crate::layers::Layers;
use crate::linkage::{Linkage, Linkages};
use crate::members::{Bench, Members};
use crate::plan::{News, Question, Shadow};
use crate::runtime::{Entry, UNPLACED_PAGE};
use crate::shadows::Shadows;
use crate::trails::{Trails, Watch};
use crate::{Claim, Error, Result, Wiring};

pub(crate) struct Emitter<'a, 'm> {
    editor: ClassEditor<'a, 'a>,
    /// Present in class scope.
    pub members: Option<&'m Members<'m>>,
    pub has_relations: bool,
    wiring: Wiring,
    /// The constant for each [`Entry`] and [`Linkage`], once a probe has needed it.
    entries: [[Option<u16>; 2]; 3],
    sites: u16,
}

/// Shadows that have no bit in common, so that one call can pass them all.
#[derive(Default)]
struct Word {
    bits: u32,
    shadows: Vec<Shadow>,
}

/// A flow, with the shadows of its variables.
type Shadowed<'s, 'a> = (&'s Flow<'a>, Shadows);

impl<'a, 'm> Emitter<'a, 'm> {
    pub fn new(editor: ClassEditor<'a, 'a>, members: Option<&'m Members<'m>>, has_relations: bool) -> Self {
        let (sites, wiring) = members.map(Members::start).unwrap_or_default();
        Self { editor, members, has_relations, wiring, entries: Default::default(), sites }
    }

    /// Also returns the number of sites.
    pub fn finish(self) -> (ClassEditor<'a, 'a>, u16, Wiring) {
        (self.editor, self.sites, self.wiring)
    }

    /// In class scope, makes the writes of a method without probes end the definitions before them.
    pub fn rewrite_unmeasured(&mut self, index: usize, method: &Method<'a>) {
        let Some(members) = self.members else { return };
        let mut patch = Patch::new(&method.code);
        let mut draft = Draft::after(self.sites);
        let added = members.add_erasures(
            method,
            &mut Bench { editor: &mut self.editor, patch: &mut patch, draft: &mut draft },
        );
        if added.is_err() || (!patch.is_empty() && self.editor.rewrite(index, &method.code, &patch).is_err())
        {
            self.wiring.blind_methods.push(display(method.member.name).into());
        } else {
            self.commit(draft);
        }
    }

    fn commit(&mut self, draft: Draft) -> Vec<Claim> {
        self.sites = draft.sites;
        self.wiring.links.extend(draft.wiring.links);
        self.wiring.reads.extend(draft.wiring.reads);
        draft.claims
    }

    pub fn rewrite(
        &mut self,
        method: usize,
        flow: &Flow<'a>,
        probes: &[(Place, News)],
        layers: &Layers<'a>,
        circuits: &[Circuit],
    ) -> Result<Vec<Claim>> {
        let mut patch = Patch::new(&flow.method.code);
        let mut draft = Draft::after(self.sites);
        let linkages = Linkages::of(flow, probes.len());
        let state_probes = layers.state_probes(probes);
        let mut shadowed = Vec::new();
        for (flow, probes) in
            [(flow, probes)].into_iter().chain(layers.state.as_ref().zip(Some(&*state_probes)))
        {
            let layer = (flow, Shadows::allocate(flow, probes, &mut patch)?);
            for (place, news) in probes {
                self.probe(&mut draft, &layer, &mut patch.at(*place), news, linkages.at(*place))?;
            }
            shadowed.push(layer);
        }
        for (place, news) in layers.relations.iter().flat_map(|it| it.start_probes(flow, probes)) {
            self.probe(&mut draft, &shadowed[0], &mut patch.at(place), &news, linkages.at(place))?;
        }
        if let Some(paths) = &layers.paths {
            let trails = Trails::of(flow, paths, &mut patch)?;
            for watch in &trails.watches {
                self.watch(&mut draft, &mut patch.at(watch.place), watch, linkages.at(watch.place))?;
            }
            trails.maintain(&mut patch, &mut self.editor)?;
        }
        draft.claims.extend(layers.marks().map(|fact| Claim { site: self.sites, mask: 0, fact }));
        let bench = &mut Bench { editor: &mut self.editor, patch: &mut patch, draft: &mut draft };
        match self.members {
            Some(members) if layers.has_members => members.add_probes(method, flow, bench)?,
            unprobed => {
                bench.patch.leave_out_of_copies();
                unprobed.map_or(Ok(()), |members| members.add_erasures(&flow.method, bench))?;
            }
        }
        layers.relations.iter().try_for_each(|it| it.probe_receivers(flow, &linkages, bench))?;
        circuits::add_copies(flow, circuits, &mut patch);
        carry_shadows(&shadowed, &mut patch, &mut self.editor)?;
        // A change sets its shadow on an edge, which frames do not count.
        for (_, shadows) in shadowed.iter().skip(1) {
            shadows.clear_at_entry(&mut patch);
        }
        for (flow, shadows) in shadowed.iter() {
            shadows.maintain(flow, &mut patch);
        }
        self.editor.rewrite(method, &flow.method.code, &patch)?;
        Ok(self.commit(draft))
    }

    fn probe(
        &mut self,
        draft: &mut Draft,
        layer: &Shadowed,
        code: &mut Snippet,
        news: &News,
        linkage: Linkage,
    ) -> Result<()> {
        let (words, numbered) = group(layer, &news.questions);
        let mut certain = news.certain.as_slice();
        let shadows = &layer.1;
        for word in &words {
            code.load(shadows.local(word.shadows[0]));
            for &shadow in &word.shadows[1..] {
                code.load(shadows.local(shadow)).combine(IOR);
            }
            let site = draft.claim(std::mem::take(&mut certain), answers(layer, news, &word.shadows))?;
            self.call(code, Entry::Bits, linkage, site)?;
        }
        for shadow in numbered {
            code.load(shadows.local(shadow));
            let site = draft.claim(&[], answers(layer, news, &[shadow]))?;
            self.call(code, Entry::Nth, linkage, site)?;
        }
        if !certain.is_empty() {
            let site = draft.claim(certain, [])?;
            self.call(code, Entry::Plain, linkage, site)?;
        }
        Ok(())
    }

    fn watch(
        &mut self,
        draft: &mut Draft,
        code: &mut Snippet,
        watch: &Watch,
        linkage: Linkage,
    ) -> Result<()> {
        let site = draft.claim(&[], watch.answers.iter().copied())?;
        // A state that ends no path still needs a bit of its own.
        draft.sites =
            draft.sites.max(site.checked_add(watch.states.div_ceil(32)).ok_or(Error::TooManySites)?);
        let entry = watch.register.map_or(Entry::Plain, |register| {
            code.load(register);
            Entry::Nth
        });
        self.call(code, entry, linkage, site)
    }

    fn call(&mut self, code: &mut Snippet, entry: Entry, linkage: Linkage, site: u16) -> Result<()> {
        let (name, descriptor, arguments) = entry.signature(linkage);
        let constant = match self.entries[entry as usize][linkage as usize] {
            Some(constant) => constant,
            None => self.editor.method_ref(UNPLACED_PAGE, name, descriptor)?,
        };
        self.entries[entry as usize][linkage as usize] = Some(constant);
        code.sipush(site as i16).call(constant, arguments);
        Ok(())
    }
}

/// Packs the shadows that hold bits into words, and lists those that hold numbers.
fn group((flow, shadows): &Shadowed, questions: &[Question]) -> (Vec<Word>, Vec<Shadow>) {
    let mut asked: Vec<_> = questions.iter().map(|it| (it.shadow, flow.uses[it.read].variable)).collect();
    asked.sort_unstable();
    asked.dedup();
    let mut words = Vec::<Word>::new();
    let mut numbered = Vec::new();
    for (shadow, variable) in asked {
        let Some(bits) = shadows.bits_of(variable) else {
            numbered.push(shadow);
            continue;
        };
        let fitting = words.iter().position(|word| word.bits & bits == 0).unwrap_or_else(|| {
            words.push(Word::default());
            words.len() - 1
        });
        words[fitting].bits |= bits;
        words[fitting].shadows.push(shadow);
    }
    (words, numbered)
}

/// What each mark proves at a call that passes these shadows.
fn answers((flow, shadows): &Shadowed, news: &News, passed: &[Shadow]) -> impl Iterator<Item = (u16, Fact)> {
    news.questions.iter().filter(|question| passed.contains(&question.shadow)).flat_map(move |question| {
        let read = &flow.uses[question.read];
        read.reaching.iter().map(move |&it| (shadows.mark_of(it), flow.reached(read, it, question.edge)))
    })
}
