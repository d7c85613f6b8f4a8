//! Summarises a method from its code and the summaries of what it calls.

use ducat_classfile::opcode::{ARETURN, PUTFIELD};
use ducat_classfile::{Code, Label, access, descriptor};

use super::caches::fills_cache;
use super::contracts::is_stateless;
use super::summary::{Link, Parameters, Summary, field};
use super::transfer::{Call, Transfer};
use crate::loader::Declared;
use crate::walk::{Domain, walk};

pub(super) struct Body<'b, 'a> {
    declared: Declared<'a>,
    code: &'b Code<'a>,
    transfer: Transfer<'a>,
    summary_of: &'b mut dyn FnMut(Call<'a>) -> Summary,
    pub summary: Summary,
    /// Each instruction that was the first to change some parameters, with those.
    pub causes: Vec<(Label, Parameters)>,
    /// A write that was taken for the filling of a cache.
    pub cache: Option<Label>,
}

impl<'b, 'a> Body<'b, 'a> {
    pub fn of(
        declared: Declared<'a>,
        code: &'b Code<'a>,
        summary_of: &'b mut dyn FnMut(Call<'a>) -> Summary,
    ) -> Self {
        let class = &declared.class.file;
        let method = declared.method;
        let mut locals = Vec::from_iter((!method.is(access::STATIC)).then(|| Link::parameter(0)));
        let mut position = locals.len();
        // The JVM refuses a malformed descriptor, so what follows from one does not matter.
        let _ = descriptor::visit_parameters(method.descriptor, |parameter| {
            let link = if is_stateless(parameter) { Link::default() } else { Link::parameter(position) };
            locals.extend(std::iter::repeat_n(link, descriptor::slots(parameter).into()));
            position += 1;
        });
        locals.resize(code.max_locals.into(), Link::default());
        let (summary, causes, cache) = Default::default();
        let mut body =
            Self { declared, code, transfer: Transfer::of(class), summary_of, summary, causes, cache };
        walk(code, &class.pool, locals, &mut body);
        body
    }

    /// A constructor's result is its receiver, which holds what it stores in its own fields.
    fn keep(&mut self, object: Link, holder: Link) {
        if self.declared.method.name == b"<init>" && object.is & 1 != 0 {
            self.summary.result = self.summary.result.or(Link::holder_of(holder.holds & !1, holder.held_in));
        }
    }
}

impl Domain for Body<'_, '_> {
    type Value = Link;

    fn join(&mut self, one: Link, other: Link) -> Link {
        one.or(other)
    }

    fn step(&mut self, at: Label, operands: &[Link], rest: &mut [Link]) -> Link {
        if operands.iter().all(|operand| operand.is_none()) {
            return Link::default();
        }
        let instruction = &self.code.instructions[at];
        let pool = &self.declared.class.file.pool;
        if instruction.opcode == ARETURN {
            self.summary.result = self.summary.result.or(operands[0]);
        } else if instruction.opcode == PUTFIELD {
            if operands[0] == Link::parameter(0) && fills_cache(self.declared, self.code, at) {
                self.cache = Some(at);
                return Link::default();
            }
            let name = instruction
                .constant_index()
                .and_then(|it| pool.member(it).ok())
                .map_or(&b""[..], |it| it.name);
            self.keep(operands[0], Link::holder_of(operands[1].parameters(), field(name)));
        }
        let before = self.summary.changes();
        let result = self.transfer.apply(instruction, operands, &mut self.summary, self.summary_of);
        self.causes.extend(Some((at, self.summary.changes() & !before)).filter(|cause| cause.1 != 0));
        if self.transfer.constructs(instruction) {
            self.keep(operands[0], result);
            // The object that `new` made is under its copy.
            if let Some(made) = rest.last_mut().filter(|_| operands[0].is_none()) {
                *made = made.or(result);
            }
        }
        result
    }
}
