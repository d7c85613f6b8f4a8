//! A value class. Its members are static methods, in which the wrapped value stands for `this`.

use ducat_classfile::interpreter::{Domain, Locals, interpret};
use ducat_classfile::opcode::*;
use ducat_classfile::{Label, Member, access, display};

use super::signature;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, require};
use crate::{Class, Method};

const CONSTRUCTOR: &[u8] = b"constructor-impl";

fn is_value_class(class: &Class) -> bool {
    class.file.methods.iter().any(|method| method.name == b"box-impl")
}

/// Whether a method is one that only unboxes `this` for a static one, or the constructor of the box.
pub(super) fn is_for_box(class: &Class, member: &Member) -> bool {
    !member.is(access::STATIC) && is_value_class(class)
}

/// Whether a method's first parameter is the wrapped value of `this`.
pub(super) fn takes_value(class: &Class, member: &Member) -> bool {
    let name = signature::function_of(class, member).name;
    let is_lambda = member.is(access::PRIVATE) && name.contains(&b'$');
    member.is(access::STATIC)
        && name.contains(&b'-')
        && !name.starts_with(CONSTRUCTOR)
        && !is_lambda
        && is_value_class(class)
}

/// The name of the variable that the debug table has as `arg0`. Only the value class itself knows its property.
pub(super) fn name_of_value(class: &Class) -> Option<String> {
    if !is_value_class(class) {
        return Some("arg0".into());
    }
    let property = class.file.fields.iter().find(|field| !field.is(access::STATIC))?;
    Some(format!("this.{}", display(property.name)))
}

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if method.member.name == CONSTRUCTOR {
        initialiser(method, idioms);
    } else if takes_value(method.class, method.member) {
        interpret(&method.code, &method.class.file.pool, Locals::default(), &mut OwnCalls { method, idioms });
    }
}

/// The primary constructor copies its parameter to a temporary `this`, from which `init` blocks read the property.
fn initialiser(method: &Method, idioms: &mut Idioms) -> Option<()> {
    let start = method.labels().find(|&label| method.instructions()[label].is_store())?.checked_sub(1)?;
    let mut code = Cursor::new(method, start);
    code.next_if(|load| load.is_load() && load.slot() == Some(0))?;
    let this = code.next_if(|store| store.is_store())?.slot()?;
    require(method.compiled_line(start) == 0)?;
    for label in code.at..method.labels().end {
        if method.instructions()[label].slot() == Some(this) {
            idioms.read_instead(label, 0);
            if Cursor::new(method, label + 1).next_if(|next| next.is_return()).is_some() {
                idioms.hide(label);
            }
        }
    }
    Some(())
}

/// Hides the loads that pass `this` to another member. A value is the load of `this` that made it.
struct OwnCalls<'d, 'a> {
    method: &'d Method<'a>,
    idioms: &'d mut Idioms,
}

impl Domain for OwnCalls<'_, '_> {
    type Value = Option<Label>;

    fn join(&mut self, one: Self::Value, other: Self::Value) -> Self::Value {
        if one == other { one } else { None }
    }

    fn step(&mut self, at: Label, operands: &[Self::Value], _: &mut [Self::Value]) -> Self::Value {
        let class = self.method.class;
        let instruction = &self.method.instructions()[at];
        if instruction.opcode == INVOKESTATIC
            && let Some(&Some(load)) = operands.first()
            && let Some(callee) = self.method.member_at(at).filter(|callee| callee.owner == class.file.name)
            && class
                .file
                .method(callee.name, callee.descriptor)
                .is_some_and(|member| takes_value(class, member))
        {
            self.idioms.hide(load);
        }
        (instruction.is_load() && instruction.slot() == Some(0)).then_some(at)
    }
}
