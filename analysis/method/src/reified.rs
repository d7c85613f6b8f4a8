//! The places at which a Kotlin inline function leaves room for its reified type.

use ducat_classfile::opcode::INVOKESTATIC;
use ducat_classfile::{ClassFile, Instruction, Label};

/// Whether each copy has other code here, so that nothing follows from the instruction. `enumValues<T>()` looks like an
/// empty array, and `as? T` like a cast that never gives `null`.
pub(crate) fn is_placeholder(file: &ClassFile, instructions: &[Instruction], at: Label) -> bool {
    let call =
        at.checked_sub(1).map(|before| &instructions[before]).filter(|call| call.opcode == INVOKESTATIC);
    let callee = call.and_then(|call| file.pool.member_of(call));
    callee.is_some_and(|callee| callee.name == b"reifiedOperationMarker")
}
