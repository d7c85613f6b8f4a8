//! Numbers the calling contexts of one JVM, and turns each back into a call stack.
//!
//! A method that is called while it is already running gets the frame that it has. So recursion makes no new ones.

use std::collections::HashMap;

use ducat_collector::StackFrame;
use ducat_instrumenter::ClassId;

/// A point of a method, with the calls that led there. Those of one frame follow each other. 0 is outside the project.
pub type Context = u32;

/// The runtime's frame for code whose calls are not known. It has room for the points of any method.
pub const LOST: Context = 1;
const FIRST_KNOWN: Context = LOST + (1 << 15);

/// What fits in a word of the runtime's caches.
const MAX_CONTEXTS: Context = 1 << 27;
const MAX_FRAMES: usize = 4_000_000;

#[derive(Default)]
pub struct Frames {
    /// Number 0 stands for none, so each number is one more than its index.
    methods: Vec<Method>,
    /// In order of their contexts.
    frames: Vec<Frame>,
    /// By the call and the number of the method.
    known: HashMap<(Context, u32), Context>,
}

struct Method {
    class: ClassId,
    position: u16,
    /// Those of its points.
    lines: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Frame {
    first: Context,
    call: Context,
    method: u32,
}

impl Frames {
    pub fn free_method(&self) -> usize {
        self.methods.len() + 1
    }

    pub fn add_class(&mut self, class: ClassId, points: Vec<Vec<u16>>) {
        self.methods.extend((0..).zip(points).map(|(position, lines)| Method { class, position, lines }));
    }

    /// The first context of the method's frame, or `None` if it can have none.
    pub fn enter(&mut self, call: Context, method: u32) -> Option<Context> {
        let running = || self.ancestors(call).find(|it| it.0.method == method).map(|it| it.0.first);
        if let Some(first) = self.known.get(&(call, method)).copied().or_else(running) {
            return Some(first);
        }
        let size = |method| self.method(method).lines.len() as Context;
        let first = self.frames.last().map_or(FIRST_KNOWN, |last| last.first + size(last.method));
        (!is_lost(call) && self.frames.len() < MAX_FRAMES && first + size(method) < MAX_CONTEXTS).then(|| {
            self.frames.push(Frame { first, call, method });
            *self.known.entry((call, method)).or_insert(first)
        })
    }

    /// The outermost call comes first.
    pub fn stack(&self, context: Context) -> Option<Vec<StackFrame>> {
        let with_line = |(frame, point): (Frame, usize)| {
            let &Method { class, position, ref lines } = self.method(frame.method);
            Some(StackFrame { class, method: position, line: *lines.get(point)? })
        };
        let mut stack: Vec<_> = self.ancestors(context).map(with_line).collect::<Option<_>>()?;
        stack.reverse();
        (!is_lost(context)).then_some(stack)
    }

    fn method(&self, number: u32) -> &Method {
        &self.methods[number as usize - 1]
    }

    /// From a context to the outermost one, each as a frame and the number of a point.
    fn ancestors(&self, context: Context) -> impl Iterator<Item = (Frame, usize)> {
        let split = |context: Context| {
            let frame = *self.frames[..self.frames.partition_point(|it| it.first <= context)].last()?;
            Some((frame, (context - frame.first) as usize))
        };
        std::iter::successors(split(context), move |(frame, _)| split(frame.call))
    }
}

fn is_lost(context: Context) -> bool {
    (LOST..FIRST_KNOWN).contains(&context)
}
