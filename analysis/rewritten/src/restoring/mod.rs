//! Takes out of a class what a build step has added, where that step has left no original.
//!
//! The result is for analysis, and cannot be loaded: a method that has changed has no stack map.

mod enhancers;
mod jacoco;
mod kover;
mod probes;

use std::sync::LazyLock;

use ducat_classfile::{ClassEditor, ClassFile, Result};
use memchr::memmem::Finder;

/// What one tool adds.
struct Idiom {
    /// A text that each class which the tool has changed contains.
    sign: Finder<'static>,
    /// Returns whether there was anything to take out.
    take_out: for<'a> fn(&ClassFile<'a>, &mut ClassEditor<'_, 'a>) -> Result<bool>,
}

/// A coverage tool comes last in a build, and so first here.
static IDIOMS: LazyLock<[Idiom; 4]> = LazyLock::new(|| {
    [
        Idiom { sign: Finder::new(jacoco::SIGN), take_out: jacoco::take_out },
        Idiom { sign: Finder::new(kover::RUNTIME), take_out: kover::take_out },
        Idiom {
            sign: Finder::new(enhancers::HIBERNATE.sign),
            take_out: |class, editor| enhancers::HIBERNATE.take_out(class, editor),
        },
        Idiom {
            sign: Finder::new(enhancers::ECLIPSE_LINK.sign),
            take_out: |class, editor| enhancers::ECLIPSE_LINK.take_out(class, editor),
        },
    ]
});

/// The class as its compiler wrote it. `None` if it is that already, as far as ducat can tell.
pub fn restore(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut restored: Option<Vec<u8>> = None;
    for idiom in IDIOMS.iter().filter(|idiom| idiom.sign.find(bytes).is_some()) {
        restored = idiom.apply(restored.as_deref().unwrap_or(bytes)).or(restored);
    }
    restored
}

pub fn has_jacoco_probes(bytes: &[u8]) -> bool {
    ClassFile::parse(bytes).is_ok_and(|class| jacoco::has_probes(&class))
}

impl Idiom {
    fn apply(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let class = ClassFile::parse(bytes).ok()?;
        let mut editor = ClassEditor::new(&class);
        (self.take_out)(&class, &mut editor).ok()?.then(|| editor.finish())
    }
}
