//! Turns a plan into calls to the runtime, and records what each call proves.

use ducat_analysis::{Fact, Flow};
use ducat_classfile::opcode::IOR;
use ducat_classfile::{ClassEditor, ClassFile, Patch, Place, Snippet};

use crate::circuits::{self, Circuit};
use crate::coroutines::carry_shadows;
use crate::linkage::{Linkage, Linkages};
use crate::plan::{News, Question, Shadow};
use crate::runtime::{Entry, UNPLACED_PAGE};
use crate::shadows::Shadows;
use crate::{Claim, Error, Result};

pub(crate) struct Emitter<'a> {
    editor: ClassEditor<'a, 'a>,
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

/// The state of one method's rewrite, which is dropped if the result does not fit.
struct Draft<'d, 'a> {
    flow: &'d Flow<'a>,
    shadows: &'d Shadows,
    claims: Vec<Claim>,
    sites: u16,
}

impl<'a> Emitter<'a> {
    pub fn new(class: &'a ClassFile<'a>) -> Self {
        Self { editor: ClassEditor::new(class), entries: Default::default(), sites: 0 }
    }

    /// Returns the editor and the number of sites.
    pub fn finish(self) -> (ClassEditor<'a, 'a>, u16) {
        (self.editor, self.sites)
    }

    pub fn rewrite(
        &mut self,
        method: usize,
        flow: &Flow<'a>,
        probes: &[(Place, News)],
        circuits: &[Circuit],
    ) -> Result<Vec<Claim>> {
        let mut patch = Patch::new(&flow.method.code);
        let shadows = Shadows::allocate(flow, probes, &mut patch)?;
        let mut draft = Draft { flow, shadows: &shadows, claims: Vec::new(), sites: self.sites };
        let linkages = Linkages::of(flow, probes.len());
        for (place, news) in probes {
            self.probe(&mut draft, &mut patch.at(*place), news, linkages.at(*place))?;
        }
        patch.leave_out_of_copies();
        circuits::add_copies(flow, circuits, &mut patch);
        carry_shadows(flow, &shadows, &mut patch, &mut self.editor)?;
        shadows.maintain(flow, &mut patch);
        self.editor.rewrite(method, &flow.method.code, &patch)?;
        self.sites = draft.sites;
        Ok(draft.claims)
    }

    fn probe(&mut self, draft: &mut Draft, code: &mut Snippet, news: &News, linkage: Linkage) -> Result<()> {
        let (words, numbered) = draft.group(&news.questions);
        let mut certain = news.certain.as_slice();
        for word in &words {
            code.load(draft.shadows.local(word.shadows[0]));
            for &shadow in &word.shadows[1..] {
                code.load(draft.shadows.local(shadow)).combine(IOR);
            }
            let site = draft.claim(std::mem::take(&mut certain), &news.questions, &word.shadows)?;
            self.call(code, Entry::Bits, linkage, site)?;
        }
        for shadow in numbered {
            code.load(draft.shadows.local(shadow));
            let site = draft.claim(&[], &news.questions, &[shadow])?;
            self.call(code, Entry::Nth, linkage, site)?;
        }
        if !certain.is_empty() {
            let site = draft.claim(certain, &[], &[])?;
            self.call(code, Entry::Plain, linkage, site)?;
        }
        Ok(())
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

impl Draft<'_, '_> {
    /// Packs the shadows that hold bits into words, and lists those that hold numbers.
    fn group(&self, questions: &[Question]) -> (Vec<Word>, Vec<Shadow>) {
        let mut asked: Vec<_> =
            questions.iter().map(|it| (it.shadow, self.flow.uses[it.read].variable)).collect();
        asked.sort_unstable();
        asked.dedup();
        let (mut words, mut numbered) = (Vec::<Word>::new(), Vec::new());
        for (shadow, variable) in asked {
            let Some(bits) = self.shadows.bits_of(variable) else {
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

    /// Takes the sites for one call, which answers the questions about `passed`. Returns the first.
    fn claim(&mut self, certain: &[Fact], questions: &[Question], passed: &[Shadow]) -> Result<u16> {
        let first = self.sites;
        let mut last = first;
        self.claims.extend(certain.iter().map(|&fact| Claim { site: first, mask: 0, fact }));
        for question in questions.iter().filter(|question| passed.contains(&question.shadow)) {
            let read = &self.flow.uses[question.read];
            for &definition in &read.reaching {
                let mark = self.shadows.mark_of(definition);
                let site = first.checked_add(mark / 32).ok_or(Error::TooManySites)?;
                let fact = self.flow.reached(read, definition, question.edge);
                self.claims.push(Claim { site, mask: 1 << (mark % 32), fact });
                last = last.max(site);
            }
        }
        self.sites = last.checked_add(1).ok_or(Error::TooManySites)?;
        Ok(first)
    }
}
