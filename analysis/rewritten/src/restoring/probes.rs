//! What JaCoCo and Kover have in common: a method gets its class's array into a new local after the parameters, and a
//! probe sets one element.
//!
//! ```text
//! entry:    ...; astore array
//! a probe:  aload array; push n; iconst_1; bastore
//! ```

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, Label, Member, MemberRef, Operand, Reduction, Result, Switch};

/// The instructions of a probe after the array and the index. Kover may count, rather than mark.
const PROBE_ENDS: [&[u8]; 2] = [&[ICONST_1, BASTORE], &[DUP2, IALOAD, ICONST_1, IADD, IASTORE]];

/// A method with probes.
pub(super) struct Probed<'c> {
    pub code: &'c Code<'c>,
    /// The label of the store that ends the added entry.
    entry_end: Label,
    /// The slot of the array.
    array: u16,
}

impl<'c> Probed<'c> {
    /// `gives_array` tells the members from which the tool gets its array.
    pub fn of(class: &ClassFile, code: &'c Code<'c>, gives_array: fn(MemberRef) -> bool) -> Option<Self> {
        let entry_end = code.instructions.iter().position(|instruction| instruction.opcode == ASTORE)?;
        let array = code.instructions[entry_end].slot()?;
        names_any(class, code, entry_end, gives_array).then_some(Self { code, entry_end, array })
    }

    /// Takes out the entry and the probes. `restore_decision` is for what the tool has done to a test or a switch.
    pub fn reduction(
        &self,
        method: &Member,
        restore_decision: impl Fn(Label, &mut Reduction),
    ) -> Result<Reduction> {
        let mut reduction = Reduction::default();
        reduction.remove(0..self.entry_end + 1);
        for (label, instruction) in self.code.instructions.iter().enumerate().skip(self.entry_end + 1) {
            reduction.remove(label..self.after_probe(label));
            if instruction.is_decision() {
                restore_decision(label, &mut reduction);
            }
        }
        // JaCoCo's later releases leave a slot free before the array's.
        let first_added = method.parameter_slots()?;
        reduction.remove_slots(first_added..self.array.saturating_add(1));
        Ok(reduction)
    }

    /// The label after the probe at `label`, or `label` itself if no probe starts there.
    pub fn after_probe(&self, label: Label) -> Label {
        let Some([load, _, rest @ ..]) = self.code.instructions.get(label..) else { return label };
        let opcodes = || rest.iter().map(|instruction| instruction.opcode);
        let end = PROBE_ENDS.into_iter().find(|end| opcodes().take(end.len()).eq(end.iter().copied()));
        match end {
            Some(end) if load.opcode == ALOAD && load.slot() == Some(self.array) => label + 2 + end.len(),
            _ => label,
        }
    }

    /// If a `goto` stands at `label`, perhaps behind a probe: the label after it, and its target.
    pub fn detour_at(&self, label: Label) -> Option<(Label, Label)> {
        let at = self.after_probe(label);
        let jump = self.code.instructions.get(at).filter(|jump| jump.opcode == GOTO)?;
        Some((at + 1, jump.jump_target()?))
    }

    /// Makes the switch at `label` lead straight to the targets of these detours, each given by its first label.
    pub fn skip_detours(&self, label: Label, detours: &[Label], reduction: &mut Reduction) {
        let instruction = &self.code.instructions[label];
        let Some(switch) = instruction.switch() else { return };
        let direct = |to: Label| match self.detour_at(to) {
            Some((_, target)) if detours.contains(&to) => target,
            _ => to,
        };
        let cases = switch.cases.iter().map(|&(key, to)| (key, direct(to))).collect();
        let switch = Switch { default: direct(switch.default), cases };
        reduction.replace(label, instruction.opcode, Operand::Switch(Box::new(switch)));
    }
}

/// Whether an instruction before `end` names such a member.
pub(super) fn names_any(
    class: &ClassFile,
    code: &Code,
    end: Label,
    is_wanted: fn(MemberRef) -> bool,
) -> bool {
    let constants = code.instructions[..end].iter().filter_map(|instruction| instruction.constant_index());
    constants.filter_map(|index| class.pool.member(index).ok()).any(is_wanted)
}
