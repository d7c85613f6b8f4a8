//! Numbers the calling contexts of one JVM, and turns each back into a call stack.
//!
//! A *frame* is a method under one chain of calls. It takes a *context* for each point of the method, all in a row. If
//! `main` has the contexts 100 and 101 and calls `add` at 101, then `add` gets a frame from 102 on, and context 103
//! stands for the stack "point 1 of `main`, point 1 of `add`".
//!
//! A method that is called while it is already running gets the frame that it has. So recursion makes no new ones.

use std::collections::HashMap;

use ducat_data::{ClassId, StackFrame};

/// A point of a method, with the calls that led there. 0 is outside the project.
pub(super) type Context = u32;

/// The runtime's frame for code whose calls are not known. It has room for the points of any method.
pub(super) const LOST: Context = 1;
const FIRST_KNOWN: Context = LOST + (1 << 15);

/// What fits in a word of the runtime's caches.
const MAX_CONTEXTS: Context = 1 << 27;
const MAX_FRAMES: usize = 4_000_000;

#[derive(Default)]
pub(super) struct Frames {
    /// Number 0 stands for none, so each number is one more than its index. `None` until its class has probes.
    methods: Vec<Option<Method>>,
    /// In the order of their contexts.
    frames: Vec<Frame>,
    /// The first context of each frame, by its call and the number of its method.
    known: HashMap<(Context, u32), Context>,
}

struct Method {
    class: ClassId,
    /// In the class file.
    position: u16,
    /// The line of each point.
    lines: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Frame {
    first: Context,
    /// The context from which the method was called.
    call: Context,
    method: u32,
}

impl Frames {
    /// Takes numbers for the methods of a class, and returns the first.
    pub fn reserve_methods(&mut self, count: usize) -> usize {
        let first = self.methods.len() + 1;
        self.methods.resize_with(self.methods.len() + count, || None);
        first
    }

    /// `lines` has, for each method of the class, the line of each point.
    pub fn describe_methods(&mut self, first_number: usize, class: ClassId, lines: &[Vec<u16>]) {
        let reserved = &mut self.methods[first_number - 1..];
        for (position, (method, lines)) in (0..).zip(reserved.iter_mut().zip(lines)) {
            *method = Some(Method { class, position, lines: lines.clone() });
        }
    }

    /// The first context of the frame that a method has under a call, or `None` if it can have none.
    pub fn enter(&mut self, call: Context, method: usize) -> Option<Context> {
        let method = u32::try_from(method).ok()?;
        if let Some(&first) = self.known.get(&(call, method)) {
            return Some(first);
        }
        if let Some((running, _)) = self.outward_from(call).find(|(frame, _)| frame.method == method) {
            return Some(running.first);
        }
        let first = match self.frames.last() {
            Some(last) => last.first + self.point_count(last.method)?,
            None => FIRST_KNOWN,
        };
        if is_lost(call)
            || self.frames.len() >= MAX_FRAMES
            || first + self.point_count(method)? >= MAX_CONTEXTS
        {
            return None;
        }
        self.frames.push(Frame { first, call, method });
        self.known.insert((call, method), first);
        Some(first)
    }

    /// The stack that a context stands for, the outermost call first. `None` if that is not known.
    pub fn stack(&self, context: Context) -> Option<Vec<StackFrame>> {
        if is_lost(context) {
            return None;
        }
        let mut stack = Vec::new();
        for (frame, point) in self.outward_from(context) {
            let method = self.method(frame.method)?;
            stack.push(StackFrame {
                class: method.class,
                method: method.position,
                line: *method.lines.get(point)?,
            });
        }
        stack.reverse();
        Some(stack)
    }

    fn method(&self, number: u32) -> Option<&Method> {
        self.methods.get((number as usize).checked_sub(1)?)?.as_ref()
    }

    fn point_count(&self, method: u32) -> Option<u32> {
        Some(self.method(method)?.lines.len() as u32)
    }

    /// A context and the calls that led there, each as a frame and the number of a point.
    fn outward_from(&self, context: Context) -> impl Iterator<Item = (Frame, usize)> {
        let split = |context: Context| {
            let frame = *self.frames[..self.frames.partition_point(|frame| frame.first <= context)].last()?;
            Some((frame, (context - frame.first) as usize))
        };
        std::iter::successors(split(context), move |(frame, _)| split(frame.call))
    }
}

fn is_lost(context: Context) -> bool {
    (LOST..FIRST_KNOWN).contains(&context)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIN: usize = 1;
    const ADD: usize = 2;

    /// `main` has points on lines 10 and 11, and `add` on lines 20 and 21.
    fn frames() -> Frames {
        let mut frames = Frames::default();
        let first = frames.reserve_methods(2);
        frames.describe_methods(first, ClassId::of(b""), &[vec![10, 11], vec![20, 21]]);
        frames
    }

    fn lines(frames: &Frames, context: Context) -> Vec<u16> {
        frames.stack(context).unwrap().iter().map(|frame| frame.line).collect()
    }

    #[test]
    fn each_call_of_a_method_has_its_own_contexts() {
        let mut frames = frames();
        let main = frames.enter(0, MAIN).unwrap();
        let from_line_10 = frames.enter(main, ADD).unwrap();
        let from_line_11 = frames.enter(main + 1, ADD).unwrap();
        assert_eq!(lines(&frames, from_line_10 + 1), [10, 21]);
        assert_eq!(lines(&frames, from_line_11), [11, 20]);
        assert_eq!(frames.enter(main, ADD), Some(from_line_10));
    }

    #[test]
    fn recursion_makes_no_new_frame() {
        let mut frames = frames();
        let main = frames.enter(0, MAIN).unwrap();
        let add = frames.enter(main, ADD).unwrap();
        assert_eq!(frames.enter(add + 1, ADD), Some(add));
        assert_eq!(frames.enter(add + 1, MAIN), Some(main));
    }

    #[test]
    fn what_a_lost_context_calls_is_lost_too() {
        let mut frames = frames();
        assert_eq!(frames.enter(LOST + 1, ADD), None);
        assert_eq!(frames.stack(LOST + 1), None);
    }
}
