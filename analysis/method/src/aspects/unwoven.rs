//! A method without the weaver's instructions, in which the idioms of its compiler can be recognised.

use ducat_classfile::{Code, Handler, Instruction, Label, LocalVariable, Operand};

use crate::Method;
use crate::edge::Edge;
use crate::inlining::Inlined;

pub(crate) struct Unwoven<'a> {
    pub method: Method<'a>,
    /// The woven method's label for each of this one's, and for the end.
    labels: Vec<Label>,
    /// For each label, where the woven method's jumps to it lead, which may be advice ahead of the instruction.
    entries: Vec<Label>,
}

impl<'a> Unwoven<'a> {
    /// `None` if the weaver has left it alone, or left nothing of it.
    pub fn of(woven: &Method<'a>) -> Option<Self> {
        if woven.weave.is_empty() {
            return None;
        }
        let count = woven.lines.len();
        let kept = (0..count).filter_map(|label| Some((label, woven.source_instruction(label)?.clone())));
        let (mut labels, mut instructions): (Vec<_>, Vec<_>) = kept.unzip();
        let last = labels.len().checked_sub(1)?;
        let place = |label: Label| labels.partition_point(|&kept| kept < label);
        let target = |label: Label| place(label).min(last);
        let mut entries = labels.clone();
        for (instruction, &label) in instructions.iter_mut().zip(&labels) {
            for to in instruction.targets() {
                entries[target(to)] = to;
            }
            retarget(instruction, target);
            instruction.offset = woven.offset(label);
        }
        let handlers =
            woven.code.handlers.iter().filter(|handler| !woven.weave.is_handler(handler.target)).map(
                |handler| Handler {
                    range: place(handler.range.start)..place(handler.range.end),
                    target: target(handler.target),
                    ..*handler
                },
            );
        let names = woven.names.iter().map(|variable| LocalVariable {
            range: place(variable.range.start)..place(variable.range.end),
            ..*variable
        });
        let method = Method {
            code: Code { instructions, handlers: handlers.collect(), attributes: Vec::new(), ..woven.code },
            lines: select(&woven.lines, &labels),
            compiled_lines: select(&woven.compiled_lines, &labels),
            inlined: Inlined {
                openings: vec![None; woven.inlined.copies.len()],
                copies: woven.inlined.copies.clone(),
                instructions: select(&woven.inlined.instructions, &labels),
            },
            boxed: Vec::new(),
            names: names.collect(),
            weave: Default::default(),
            ..*woven
        };
        labels.push(count);
        entries.push(count);
        Some(Self { method, labels, entries })
    }

    pub fn label(&self, label: Label) -> Label {
        self.labels[label]
    }

    /// Where the block that starts at `label` starts in the woven method.
    pub fn entry(&self, label: Label) -> Label {
        self.entries[label]
    }

    pub fn edge(&self, Edge { from, to, jumps }: Edge) -> Edge {
        let from = self.label(from);
        Edge { from, to: if jumps { self.entry(to) } else { from + 1 }, jumps }
    }
}

fn retarget(instruction: &mut Instruction, target: impl Fn(Label) -> Label) {
    match &mut instruction.operand {
        Operand::Jump(to) => *to = target(*to),
        Operand::Switch(switch) => {
            switch.default = target(switch.default);
            for (_, to) in &mut switch.cases {
                *to = target(*to);
            }
        }
        _ => {}
    }
}

/// The entries of a table for these labels. An empty table stays empty.
fn select<T: Copy>(table: &[T], labels: &[Label]) -> Vec<T> {
    labels.iter().filter_map(|&label| table.get(label).copied()).collect()
}
