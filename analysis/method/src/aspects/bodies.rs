//! Around advice moves what it advises to a method `name_aroundBodyN`, and leaves a *dispatch* in its place.
//!
//! A dispatch calls the copy of the advice, `name_aroundBodyM$advice`, or creates the closure `AjcClosureM`,
//! where M is N + 1. It calls the body itself when a test at run time rules the advice out. Further advice
//! on the same code moves the dispatch into a body of its own, with a higher number.

use std::collections::BTreeMap;

use ducat_classfile::descriptor::parameters;
use ducat_classfile::opcode::{INVOKESTATIC, NEW};
use ducat_classfile::{ClassFile, ClassName, Code, Instruction, Member, access, descriptor};

use super::roles::{Introduced, Role};

const INFIX: &[u8] = b"_aroundBody";
const JOIN_POINT: &[u8] = b"Lorg/aspectj/lang/JoinPoint;";

#[derive(Default)]
pub(super) struct Bodies<'a> {
    /// The position of each body, by its number.
    numbered: BTreeMap<u32, usize>,
    roles: BTreeMap<usize, Role<'a>>,
    /// For each body of a call or a field access: the instruction that was moved, and its line.
    moved: BTreeMap<usize, (Instruction, u16)>,
}

impl<'a> Bodies<'a> {
    pub fn of(file: &ClassFile<'a>, declared: &[Role<'a>]) -> Self {
        let mut bodies = Self::default();
        let methods = || file.methods.iter().enumerate();
        bodies
            .numbered
            .extend(methods().filter_map(|(index, method)| Some((body_number(method.name)?, index))));
        if bodies.numbered.is_empty() {
            return bodies;
        }
        bodies.roles.extend(bodies.numbered.values().map(|&index| (index, Role::Scaffolding)));
        for (index, method) in methods().filter(|(_, method)| copy_number(method.name).is_some()) {
            bodies.roles.insert(index, bodies.copy_role(file, method).unwrap_or(Role::Scaffolding));
        }
        for (index, &role) in declared.iter().enumerate() {
            if !bodies.roles.contains_key(&index) {
                bodies.follow(file, index, role);
            }
        }
        bodies
    }

    pub fn role(&self, method: usize) -> Option<Role<'a>> {
        self.roles.get(&method).copied()
    }

    pub fn moved_into(&self, body: usize) -> Option<&(Instruction, u16)> {
        self.moved.get(&body)
    }

    /// The body that an instruction of a dispatch leads to.
    pub fn dispatched_by(&self, file: &ClassFile, instruction: &Instruction) -> Option<usize> {
        let index = instruction.constant_index()?;
        let number = match instruction.opcode {
            NEW => {
                let name = file.pool.class_name(index).ok()?.strip_prefix(file.name.as_bytes())?;
                number(name.strip_prefix(b"$AjcClosure")?)?.checked_sub(1)?
            }
            INVOKESTATIC => {
                let name = file.pool.member(index).ok().filter(|callee| callee.owner == file.name)?.name;
                body_number(name).or_else(|| copy_number(name)?.checked_sub(1))?
            }
            _ => return None,
        };
        self.numbered.get(&number).copied()
    }

    /// A copy takes what its body takes, then the aspect, then what the advice takes.
    fn copy_role(&self, file: &ClassFile<'a>, copy: &Member<'a>) -> Option<Role<'a>> {
        let body = *self.numbered.get(&copy_number(copy.name)?.checked_sub(1)?)?;
        let aspect = *parameters(copy.descriptor).get(parameters(file.methods[body].descriptor).len())?;
        Some(Role::InlinedAdvice { aspect: ClassName::from_descriptor(aspect)?, body })
    }

    /// Gives their roles to all the bodies that were moved out of one method.
    fn follow(&mut self, file: &ClassFile<'a>, original: usize, declared: Role) {
        let mut holder = Some(original);
        let mut innermost = original;
        while let Some(from) = holder {
            innermost = from;
            let inner = self.dispatched_from(file, from);
            // A constructor keeps the calls that are among the arguments of its `super(...)`.
            let may_be_shell = inner.len() == 1 || file.methods[from].name == b"<init>";
            let is_rest =
                |&body: &usize| may_be_shell && self.is_execution(file, original, declared, from, body);
            holder = inner.iter().copied().find(is_rest);
            for body in inner.into_iter().filter(|&body| Some(body) != holder) {
                self.follow_access(file, from, body);
            }
        }
        if innermost != original {
            self.roles.insert(original, Role::Shell { body: innermost });
            self.roles.insert(innermost, Role::MovedBody { original });
        }
    }

    fn follow_access(&mut self, file: &ClassFile<'a>, from: usize, outermost: usize) {
        // The weaver may copy a constructor into those that call it, with the dispatch of its body.
        if file.methods[outermost].name.starts_with(b"init$")
            && file.methods[outermost].descriptor.ends_with(b")V")
        {
            return;
        }
        let mut body = outermost;
        while let [inner] = self.dispatched_from(file, body)[..] {
            body = inner;
        }
        let Some(stem) = body_stem(file.methods[body].name) else { return };
        let is_moved = |instruction: &Instruction| {
            let member = instruction.constant_index().and_then(|index| file.pool.member(index).ok());
            member.is_some_and(|member| match member.name {
                b"<init>" => stem == b"init$",
                // An accessor's name ends in that of its member.
                name => {
                    name.strip_suffix(stem).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(b"$"))
                }
            })
        };
        if let Some(code) = code_of(file, body)
            && let Some(label) = code.instructions.iter().rposition(is_moved)
        {
            self.roles.insert(body, Role::MovedAccess { from });
            self.moved.insert(outermost, (code.instructions[label].clone(), code.lines()[label]));
        }
    }

    /// Whether `body` has all the code of `holder`, and not just a call to a method of the same name.
    ///
    /// `original` is the method that the source declares, in the role `declared`. It is `holder` or leads to it.
    fn is_execution(
        &self,
        file: &ClassFile<'a>,
        original: usize,
        declared: Role,
        holder: usize,
        body: usize,
    ) -> bool {
        let method = &file.methods[original];
        let moved = &file.methods[body];
        let name = match (method.name, declared) {
            (b"<init>", _) | (_, Role::InterType { kind: Introduced::Constructor, .. }) => b"init$",
            (b"<clinit>", _) => &b"clinit$"[..],
            (_, Role::InterType { name, .. }) | (name, _) => name,
        };
        let this = [b"L", file.name.as_bytes(), b";"].concat();
        let mut expected = parameters(method.descriptor);
        if !method.is(access::STATIC) {
            expected.insert(0, &this);
        }
        let has_same_signature = body_stem(moved.name) == Some(name)
            && matches!(parameters(moved.descriptor).strip_prefix(&expected[..]), Some([] | [JOIN_POINT]))
            && descriptor::result(moved.descriptor).ok() == descriptor::result(method.descriptor).ok();
        if !has_same_signature {
            return false;
        }
        let (Some(outer), Some(inner)) = (code_of(file, holder), code_of(file, body)) else { return false };
        let mut lines = outer.lines();
        lines.retain(|&line| line > 1);
        lines.dedup();
        let dispatched = self.dispatched_from(file, body);
        let is_of_other_member =
            |&nested: &usize| body_stem(file.methods[nested].name).is_some_and(|stem| stem != name);
        // The loads before a moved call have no line. A shell has at most that of its first statement.
        name.ends_with(b"init$")
            || lines.is_empty()
            || !inner.local_variables(file).is_empty()
            || dispatched.iter().any(is_of_other_member)
            || (inner.lines()[0] != 0 && (!expected.is_empty() || lines.len() == 1))
            || matches!(dispatched[..], [nested] if self.is_execution(file, original, declared, holder, nested))
    }

    /// The bodies that a method dispatches to, each once. They have lower numbers than it, so no chain is endless.
    fn dispatched_from(&self, file: &ClassFile<'a>, method: usize) -> Vec<usize> {
        let number_of = |index: usize| body_number(file.methods[index].name).unwrap_or(u32::MAX);
        let instructions = code_of(file, method).map(|code| code.instructions).unwrap_or_default();
        let bodies = instructions.iter().filter_map(|instruction| self.dispatched_by(file, instruction));
        let mut bodies: Vec<_> = bodies.filter(|&body| number_of(body) < number_of(method)).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }
}

fn code_of<'a>(file: &ClassFile<'a>, method: usize) -> Option<Code<'a>> {
    Code::of(file, &file.methods[method]).ok()?
}

/// The name of the member that a body was moved out of, and the body's number.
fn split(name: &[u8]) -> Option<(&[u8], u32)> {
    let (start, digits) = name.split_at(name.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    Some((start.strip_suffix(INFIX)?, number(digits)?))
}

fn body_stem(name: &[u8]) -> Option<&[u8]> {
    split(name).map(|(stem, _)| stem)
}

fn body_number(name: &[u8]) -> Option<u32> {
    split(name).map(|(_, number)| number)
}

fn copy_number(name: &[u8]) -> Option<u32> {
    body_number(name.strip_suffix(b"$advice")?)
}

fn number(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok()?.parse().ok()
}
