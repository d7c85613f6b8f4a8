//! Turns bytecode into statements.
//!
//! Each instruction that makes a reference gets a variable of its own, as in SSA form, so a local or a stack slot
//! that is reused mixes nothing up. Loads and stores of locals leave no statement.

mod dynamic;
mod members;
mod objects;
mod producers;
mod translator;

use ducat_classfile::opcode::*;
use ducat_classfile::{Code, Label, Result, access};

use super::emit::Builder;
use super::ir::{Declaration, Var};
use producers::Producers;
use translator::Translator;

/// Fails on damaged code, and leaves the statements that it has written until then.
pub(super) fn translate(out: &mut Builder, declaration: Declaration) -> Result<()> {
    let class = declaration.class;
    let method = out.program.member(declaration);
    let file = out.program.types[class].file.expect("a declaration is in a class file");
    out.declare_parameters(if method.is(access::STATIC) { None } else { Some(class) }, method.descriptor);
    let Some(code) = Code::of(file, method)? else { return Ok(()) };
    let producers = Producers::of(&code, file, method)?;
    let mut translator = Translator::new(out, class, file, &code, &producers);
    for at in (0..code.instructions.len()).filter(|&at| producers.is_reached(at)) {
        let outcome = translate_instruction(&mut translator, at);
        let body = &mut translator.out.body;
        body.labels.resize(body.statements.len(), at as u16);
        outcome?;
    }
    Ok(())
}

fn translate_instruction(translator: &mut Translator, at: Label) -> Result<()> {
    let instruction = &translator.code.instructions[at];
    let pool = &translator.file.pool;
    let constant = instruction.constant_index().unwrap_or(0);
    match instruction.opcode {
        LDC => translator.load_constant(at, pool.get(constant))?,
        NEW => translator.new_object(at, pool.class_name(constant)?),
        ANEWARRAY => translator.new_array(at, pool.class_name(constant)?),
        MULTIANEWARRAY => translator.new_nested_arrays(at)?,
        CHECKCAST => translator.cast(at, pool.class_name(constant)?),
        AALOAD => translator.load_element(at),
        AASTORE => translator.store_element(at),
        GETSTATIC..=PUTFIELD => translator.access_field(at, pool.member(constant)?),
        INVOKEVIRTUAL..=INVOKEINTERFACE => translator.call(at, pool.member(constant)?),
        INVOKEDYNAMIC => translator.call_dynamic(at, constant, pool.member(constant)?),
        ARETURN => {
            if let Some(value) = translator.operand(at, 0) {
                translator.out.flow(value, Var::RESULT);
            }
        }
        ATHROW => {
            translator.route_exceptions(at);
            if let Some(value) = translator.operand(at, 0) {
                translator.out.flow(value, translator.out.thrown);
            }
        }
        _ => {}
    }
    Ok(())
}
