//! Finds the instructions of an original class in a rewritten one.
//!
//! Probes are planned on the original, so that every form of a class proves the same facts. A match then says where in
//! the rewritten code each place of the original is. A method is matched in three steps:
//!
//! 1. [`likeness`] says which instruction can stand for which.
//! 2. [`alignment`] chooses a *counterpart* for each original instruction, in order. All the others were *added*.
//! 3. [`control_flow`] checks that added code leads from each counterpart to the next and to no other, and finds the
//!    edges.
//!
//! ```text
//! original           rewritten
//! 0  iload n         0  iload n
//! 1  ifle 4          1  ifgt 4      inverted, so the original's jump is the edge that falls through
//!                    2  (added)
//!                    3  goto 6      added
//! 2  aload this      4  aload this
//! 3  getfield x      5  invoke getX a substitute
//! ```
//!
//! The first two steps guess, and the third makes a wrong guess harmless: a method that fails it has no match.

mod additions;
mod alignment;
mod control_flow;
mod likeness;
mod method;
#[cfg(test)]
mod tests;

use ducat_classfile::{ClassFile, Code, Constant, Member, descriptor};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

pub use additions::Additions;
use likeness::Constants;
pub use method::{FieldAccess, MethodMatch};

/// What has become of each method of a class. All positions are those of the original.
pub struct ClassMatch<'a> {
    methods: Vec<Option<MethodMatch<'a>>>,
    /// The methods whose code the rewritten class does not have.
    pub unmatched: Vec<usize>,
}

impl<'a> ClassMatch<'a> {
    pub fn of(original: &ClassFile<'a>, rewritten: &ClassFile<'a>) -> Self {
        let mut constants = Constants::of(original, rewritten);
        let known = positions_by_signature(original);
        let namesakes = positions_by_signature(rewritten);
        let is_added = |&position: &usize| !known.contains_key(&signature(&rewritten.methods[position]));
        let added: Vec<usize> = (0..rewritten.methods.len()).filter(is_added).collect();

        let mut find = |method: &Member<'a>| {
            let code = Code::of(original, method).ok()??;
            let namesake = namesakes.get(&signature(method)).copied();
            // A moved body comes first, since the stub that calls it may resemble a very short one.
            let moved =
                added.iter().copied().filter(|&other| may_hold_body(&rewritten.methods[other], method));
            moved.chain(namesake).find_map(|position| MethodMatch::of(&code, position, &mut constants))
        };
        let methods: Vec<_> = original.methods.iter().map(&mut find).collect();
        let is_unmatched = |&position: &usize| {
            methods[position].is_none() && original.methods[position].attribute("Code").is_some()
        };
        let unmatched = (0..methods.len()).filter(is_unmatched).collect();
        Self { methods, unmatched }
    }

    pub fn method(&self, position: usize) -> Option<&MethodMatch<'a>> {
        self.methods[position].as_ref()
    }

    /// The matched methods, each with its position.
    pub fn matched(&self) -> impl Iterator<Item = (usize, &MethodMatch<'a>)> {
        (0..self.methods.len()).filter_map(|position| Some((position, self.method(position)?)))
    }

    /// How many methods the original has.
    pub fn method_count(&self) -> usize {
        self.methods.len()
    }
}

/// Whether one class is the other after a tool has rewritten it, so that the two are worth matching.
///
/// It is not if it was compiled from another text, which shows in its lines. Nor is it if AspectJ has woven it, since
/// the advice in it is the project's own code.
pub fn is_form_of(rewritten: &[u8], original: &[u8]) -> bool {
    let (Ok(rewritten), Ok(original)) = (ClassFile::parse(rewritten), ClassFile::parse(original)) else {
        return false;
    };
    rewritten.name == original.name
        && marks_of_weaving(&rewritten).is_subset(&marks_of_weaving(&original))
        && !has_new_lines(&rewritten, &original)
}

/// Whether each method of `original` is matched in a [form](is_form_of) of it.
pub fn has_all_code_of(form: &[u8], original: &[u8]) -> bool {
    let (Ok(form), Ok(original)) = (ClassFile::parse(form), ClassFile::parse(original)) else {
        return false;
    };
    ClassMatch::of(&original, &form).unmatched.is_empty()
}

fn marks_of_weaving<'a>(class: &ClassFile<'a>) -> FxHashSet<&'a [u8]> {
    let is_mark = |text: &[u8]| {
        text == b"aspectOf" || text.starts_with(b"ajc$") || text.starts_with(b"org.aspectj.weaver.")
    };
    let marks = class.pool.iter().filter_map(|(_, constant)| match constant {
        Constant::Utf8(text) if is_mark(text) => Some(text),
        _ => None,
    });
    marks.collect()
}

/// Whether a method that both classes have is on a line that it is not on in the original.
fn has_new_lines(rewritten: &ClassFile, original: &ClassFile) -> bool {
    let lines_of = |class: &ClassFile, method: &Member| -> FxHashSet<u16> {
        let code = Code::of(class, method).ok().flatten();
        code.iter().flat_map(Code::lines).filter(|&line| line != 0).collect()
    };
    let namesakes = positions_by_signature(rewritten);
    original.methods.iter().any(|method| {
        let lines = lines_of(original, method);
        // Kover gives a line to some generated methods that have none.
        !lines.is_empty()
            && namesakes
                .get(&signature(method))
                .is_some_and(|&position| !lines_of(rewritten, &rewritten.methods[position]).is_subset(&lines))
    })
}

type Signature<'a> = (&'a [u8], &'a [u8]);

fn signature<'a>(method: &Member<'a>) -> Signature<'a> {
    (method.name, method.descriptor)
}

fn positions_by_signature<'a>(class: &ClassFile<'a>) -> FxHashMap<Signature<'a>, usize> {
    class.methods.iter().map(signature).zip(0..).collect()
}

/// Whether an added method, such as `take$original`, has the name and the parameters to hold the body of another.
fn may_hold_body(added: &Member, method: &Member) -> bool {
    let slots_of = |method: &Member| {
        let (_, result) = descriptor::method_slots(method.descriptor).ok()?;
        Some((method.parameter_slots().ok()?, result))
    };
    // A short name is part of many others by chance, so it must be set off.
    let is_set_off = |start: usize| {
        let neighbours = [start.checked_sub(1), Some(start + method.name.len())];
        neighbours.into_iter().filter_map(|at| added.name.get(at?)).all(|next| !next.is_ascii_alphanumeric())
    };
    added.name != method.name
        && memmem::find_iter(added.name, method.name).any(is_set_off)
        && slots_of(added) == slots_of(method)
}
