//! The probes of JaCoCo.
//!
//! ```text
//! entry:        ...; astore v         gets the class's array into a new local after the parameters
//! a probe:      aload v; push n; iconst_1; bastore
//! on a jump:    if-not skip; probe; goto target; skip:
//! on a switch:  each probed case leads to a `probe; goto target` straight after the switch
//! ```

use ducat_classfile::opcode::*;
use ducat_classfile::{
    ClassEditor, ClassFile, Code, Instruction, Label, Member, Operand, Reduction, Result, access, descriptor,
};

pub(super) const SIGN: &[u8] = b"jacoco";

const RUNTIME: &[u8] = b"org/jacoco/agent/rt/";
const INIT: &[u8] = b"$jacocoInit";
const DATA: &[u8] = b"$jacocoData";

const PROBE_LENGTH: usize = 4;

pub(super) fn has_probes(class: &ClassFile) -> bool {
    // An interface whose only code is its initialiser gets no members.
    let has_probed_initialiser = || {
        let code = Code::of(class, class.method(b"<clinit>", b"()V")?).ok()??;
        Probes::of(class, &code).map(drop)
    };
    class.methods.iter().any(|method| method.name == INIT && method.is_synthetic())
        || (class.is(access::INTERFACE) && has_probed_initialiser().is_some())
}

pub(super) fn take_out<'a>(class: &ClassFile<'a>, editor: &mut ClassEditor<'_, 'a>) -> Result<bool> {
    if !has_probes(class) {
        return Ok(false);
    }
    let mut has_added_initialiser = false;
    for (position, method) in class.methods.iter().enumerate().filter(|(_, method)| method.name != INIT) {
        let Some(code) = Code::of(class, method)? else { continue };
        if let Some(probes) = Probes::of(class, &code) {
            editor.reduce(position, &code, &probes.reduction(method)?)?;
        } else if method.name == b"<clinit>" {
            // An interface that had none gets one, which only fills the field.
            has_added_initialiser =
                code.instructions.iter().any(|instruction| names_jacoco(class, instruction));
        }
    }
    editor.remove_fields(|field| field.name == DATA);
    editor.remove_methods(|method| {
        method.name == INIT || (has_added_initialiser && method.name == b"<clinit>")
    });
    Ok(true)
}

fn names_jacoco(class: &ClassFile, instruction: &Instruction) -> bool {
    instruction.constant_index().and_then(|index| class.pool.member(index).ok()).is_some_and(|member| {
        [INIT, DATA].contains(&member.name)
            || (member.name == b"getProbes" && member.owner.starts_with(RUNTIME))
    })
}

struct Probes<'c> {
    code: &'c Code<'c>,
    lines: Vec<u16>,
    /// The label of the store that ends the added entry.
    entry_end: Label,
    /// The slot of the array.
    array: u16,
}

impl<'c> Probes<'c> {
    fn of(class: &ClassFile, code: &'c Code<'c>) -> Option<Self> {
        let entry_end = code.instructions.iter().position(|instruction| instruction.opcode == ASTORE)?;
        let array = code.instructions[entry_end].slot()?;
        let gets_array =
            code.instructions[..entry_end].iter().any(|instruction| names_jacoco(class, instruction));
        gets_array.then(|| Self { code, lines: code.lines(), entry_end, array })
    }

    fn reduction(&self, method: &Member) -> Result<Reduction> {
        let mut reduction = Reduction::default();
        reduction.remove(0..self.entry_end + 1);
        for (label, instruction) in self.code.instructions.iter().enumerate().skip(self.entry_end + 1) {
            if self.is_probe(label) {
                reduction.remove(label..label + PROBE_LENGTH);
            } else if instruction.is_conditional_jump() {
                self.restore_jump(label, instruction, &mut reduction);
            } else if instruction.switch().is_some() {
                self.restore_switch(label, instruction, &mut reduction);
            }
        }
        // Later releases leave a slot free before the array's.
        let (parameters, _) = descriptor::method_slots(method.descriptor)?;
        let first_added = parameters + u16::from(!method.is(access::STATIC));
        reduction.remove_slots(first_added..self.array.saturating_add(1));
        Ok(reduction)
    }

    fn is_probe(&self, label: Label) -> bool {
        let Some([load, _, one, store]) = self.code.instructions.get(label..label + PROBE_LENGTH) else {
            return false;
        };
        (load.opcode, load.slot()) == (ALOAD, Some(self.array))
            && one.opcode == ICONST_1
            && store.opcode == BASTORE
    }

    /// If a probe and a `goto` at `label` were added for an edge of `decision`: where that edge led.
    ///
    /// A `break` that the source has straight after the decision looks the same, unless it is on another line.
    fn target_behind(&self, label: Label, decision: Label) -> Option<Label> {
        let jump = self.code.instructions.get(label + PROBE_LENGTH)?;
        let is_added =
            self.is_probe(label) && jump.opcode == GOTO && self.lines[label] == self.lines[decision];
        if is_added { jump.jump_target() } else { None }
    }

    fn restore_jump(&self, label: Label, test: &Instruction, reduction: &mut Reduction) {
        let skip = label + PROBE_LENGTH + 2;
        if test.jump_target() == Some(skip)
            && let Some(target) = self.target_behind(label + 1, label)
        {
            reduction.replace(label, opposite(test.opcode), Operand::Jump(target));
            reduction.remove(label + 1..skip);
        }
    }

    fn restore_switch(&self, label: Label, instruction: &Instruction, reduction: &mut Reduction) {
        let Operand::Switch(mut switch) = instruction.operand.clone() else { return };
        let mut detour = label + 1;
        while let Some(target) = self.target_behind(detour, label) {
            let cases = switch.cases.iter_mut().map(|(_, case)| case);
            for case in cases.chain([&mut switch.default]).filter(|case| **case == detour) {
                *case = target;
            }
            reduction.remove(detour..detour + PROBE_LENGTH + 1);
            detour += PROBE_LENGTH + 1;
        }
        reduction.replace(label, instruction.opcode, Operand::Switch(switch));
    }
}
