//! The probes of context scope, which go into a class that already has those of class scope.
//!
//! A method gets its frame on entry, and notes it with the line before each call. It puts the thread's depth back
//! however it ends, so that a callback from the JDK finds the call that led there. The probes know only lines and
//! fields, which no earlier rewrite has changed.

use ducat_analysis::members::FieldRef;
use ducat_classfile::opcode::*;
use ducat_classfile::{
    AddedLocal, ClassEditor, ClassFile, Code, Label, MemberRef, Patch, Place, access, descriptor, display,
};

use crate::{Error, Result, SHADOW_SUFFIX};

const RUNTIME: &str = "java/lang/DucatContexts";

/// Between a field's name and [`SHADOW_SUFFIX`], in that of the shadow with the context of its last write.
pub const WRITE_INFIX: &str = "$at";
/// Before [`SHADOW_SUFFIX`], in the name of the shadow with the context of an object's creation.
pub const CREATION_SHADOW: &str = "$new";

/// The length of the runtime's array.
const MAX_ACCESSES: usize = 1 << 19;

/// Unless they are given an object, the methods of these call nothing of the project's.
const INERT: &str =
    "Boolean Byte Character Double Float Integer Long Math Short StrictMath String StringBuilder";

/// The first numbers that a JVM has free.
#[derive(Clone, Copy)]
pub struct FreeNumbers {
    pub method: usize,
    pub access: usize,
}

pub struct WithContexts {
    pub bytes: Vec<u8>,
    /// It has taken a number for each.
    pub methods: usize,
    /// Each with its line, in order of number.
    pub accesses: Vec<(FieldRef, u16)>,
    /// The methods that had no room.
    pub blind_methods: Vec<String>,
}

struct Rewriter<'r, 'a> {
    class: &'r ClassFile<'a>,
    editor: ClassEditor<'r, 'a>,
    free: FreeNumbers,
    /// The followed fields that the class declares, each with the constant of its shadow.
    own: Vec<(&'a [u8], u16)>,
    creation: Option<u16>,
    has_measured_superclass: bool,
    accesses: Vec<(FieldRef, u16)>,
}

/// `is_measured` tells of a class, by its internal name, whether it gets these probes too.
pub fn with_contexts(
    bytes: &[u8],
    free: FreeNumbers,
    is_measured: impl Fn(&str) -> bool,
) -> Result<WithContexts> {
    let class = &ClassFile::parse(bytes)?;
    let (mut editor, mut own) = (ClassEditor::new(class), Vec::new());
    let mut add_shadow = |name: &[u8]| {
        let flags = access::PRIVATE | access::TRANSIENT | access::SYNTHETIC;
        editor.add_long_field(flags, &[name, SHADOW_SUFFIX.as_bytes()].concat())
    };
    for shadow in class.fields.iter().filter(|field| field.is_synthetic() && !field.is(access::STATIC)) {
        if let Some(name) = shadow.name.strip_suffix(SHADOW_SUFFIX.as_bytes()) {
            own.push((name, add_shadow(&[name, WRITE_INFIX.as_bytes()].concat())?));
        }
    }
    let creation = (!own.is_empty()).then(|| add_shadow(CREATION_SHADOW.as_bytes())).transpose()?;
    let has_measured_superclass = is_measured(&display(class.super_name));
    let mut rewriter =
        Rewriter { class, editor, free, own, creation, has_measured_superclass, accesses: Vec::new() };
    let blind = class.methods.iter().enumerate().filter(|&(index, _)| rewriter.rewrite(index).is_err());
    let blind_methods = blind.map(|(_, method)| display(method.name).into()).collect();
    let Rewriter { editor, accesses, .. } = rewriter;
    Ok(WithContexts { bytes: editor.finish(), methods: class.methods.len(), accesses, blind_methods })
}

impl<'a> Rewriter<'_, 'a> {
    fn rewrite(&mut self, index: usize) -> Result<()> {
        let member = &self.class.methods[index];
        let Some(code) = &Code::of(self.class, member)? else { return Ok(()) };
        let labels = || 0..code.instructions.len();
        let delegation = (member.name == b"<init>").then(|| self.delegation(code));
        let accesses: Vec<_> = labels().filter_map(|at| Some((at, self.followed_field(code, at)?))).collect();
        // No handler could be verified in a constructor that is not in two parts, so its calls do not show.
        let calls: Vec<_> =
            labels().filter(|&at| delegation != Some(None) && self.may_call_back(code, at)).collect();
        let mut patch = Patch::new(code);
        if let Some(shadow) = self.creation.filter(|_| delegation.is_some()) {
            let creation = self.entry("creation", "()J")?;
            patch.at(Place::Entry).load_object(0).put_long(creation, 0, shadow);
        }
        if !accesses.is_empty() || !calls.is_empty() {
            let (frame, lines) = (patch.add_local(), code.lines());
            let number = self.editor.integer((self.free.method + index) as i32)?;
            let enter =
                self.entry(if member.name == b"<clinit>" { "initialiser" } else { "frame" }, "(I)I")?;
            patch.at(Place::Entry).push_constant(number).ask(enter, 1).store(frame);
            for (at, field) in accesses {
                let is_early = delegation.is_some_and(|call| call.is_none_or(|call| at < call));
                self.probe_access(
                    &mut patch,
                    frame,
                    (at, code.instructions[at].opcode, lines[at]),
                    field,
                    is_early,
                )?;
            }
            if !calls.is_empty() {
                self.probe_calls(&mut patch, code, frame, &calls, delegation.flatten())?;
            }
        }
        if !patch.is_empty() {
            self.editor.rewrite(index, code, &patch)?;
        }
        Ok(())
    }

    fn entry(&mut self, name: &str, descriptor: &str) -> Result<u16> {
        Ok(self.editor.method_ref(RUNTIME, name, descriptor)?)
    }

    fn member_at(&self, code: &Code, at: Label) -> Option<MemberRef<'a>> {
        self.class.pool.member(code.instructions[at].constant_index()?).ok()
    }

    fn followed_field(&self, code: &Code, at: Label) -> Option<MemberRef<'a>> {
        let field = self
            .member_at(code, at)
            .filter(|_| matches!(code.instructions[at].opcode, GETFIELD | PUTFIELD))?;
        let is_declared =
            field.owner == self.class.name && self.class.fields.iter().any(|it| it.name == field.name);
        let is_followed =
            if is_declared { self.own_shadow(field).is_some() } else { !field.owner.starts_with(b"java/") };
        is_followed.then_some(field)
    }

    fn own_shadow(&self, field: MemberRef) -> Option<u16> {
        self.own.iter().find(|own| own.0 == field.name && field.owner == self.class.name).map(|own| own.1)
    }

    fn may_call_back(&self, code: &Code, at: Label) -> bool {
        let instruction = &code.instructions[at];
        let Some(callee) = self.member_at(code, at).filter(|_| instruction.is_call()) else { return false };
        let mut takes_object = false;
        let is_plain = |it: &[u8]| !it.ends_with(b";") || it == b"Ljava/lang/String;";
        let _ = descriptor::visit_parameters(callee.descriptor, |it| takes_object |= !is_plain(it));
        match callee.owner.strip_prefix(b"java/lang/") {
            Some(b"Object") => callee.name != b"<init>",
            Some(class) if INERT.split(' ').any(|it| it.as_bytes() == class) => takes_object,
            Some(class) => !class.starts_with(b"Ducat"),
            None => true,
        }
    }

    /// A constructor's one call of another on the same object, if all code before that runs before it.
    fn delegation(&self, code: &Code) -> Option<Label> {
        let (mut pending, mut found) = (0_usize, Vec::new());
        for (at, instruction) in code.instructions.iter().enumerate() {
            match instruction.opcode {
                NEW => pending += 1,
                INVOKESPECIAL if self.member_at(code, at)?.name == b"<init>" => {
                    match pending.checked_sub(1) {
                        Some(left) => pending = left,
                        None => found.push(at),
                    }
                }
                _ if instruction.is_store() && instruction.slot() == Some(0) => return None,
                _ => {}
            }
        }
        let [call] = found[..] else { return None };
        let jumps =
            code.instructions.iter().enumerate().flat_map(|(at, it)| it.targets().map(move |to| (at, to)));
        let mut edges =
            jumps.chain(code.handlers.iter().map(|handler| (handler.range.start, handler.target)));
        edges.all(|(from, to)| (from <= call) == (to <= call)).then_some(call)
    }

    /// Early in a constructor, `this` cannot be passed on.
    fn probe_access(
        &mut self,
        patch: &mut Patch,
        frame: AddedLocal,
        (at, opcode, line): (Label, u8, u16),
        field: MemberRef,
        is_early: bool,
    ) -> Result<()> {
        let number = Some(self.free.access + self.accesses.len())
            .filter(|&it| it < MAX_ACCESSES)
            .ok_or(Error::TooManySites)?;
        self.accesses.push((FieldRef::of(field, false), line));
        let (number, mut code) = (self.editor.integer(number as i32)?, patch.at(Place::Before(at)));
        let above = if opcode == PUTFIELD { descriptor::slots(field.descriptor) } else { 0 };
        code.copy_object(above).load(frame).push_constant(number);
        match self.own_shadow(field).filter(|_| is_early && opcode == PUTFIELD) {
            Some(shadow) => code.put_long(self.entry("context", "(II)J")?, 2, shadow),
            None => code.call(
                self.entry(if opcode == PUTFIELD { "write" } else { "read" }, "(Ljava/lang/Object;II)V")?,
                3,
            ),
        };
        Ok(())
    }

    fn probe_calls(
        &mut self,
        patch: &mut Patch,
        code: &Code,
        frame: AddedLocal,
        calls: &[Label],
        delegation: Option<Label>,
    ) -> Result<()> {
        let (depth, lines, end) = (patch.add_local(), code.lines(), code.instructions.len());
        let leave = self.entry("leave", "(I)V")?;
        patch.at(Place::Entry).ask(self.entry("depth", "()I")?, 0).store(depth);
        let floor = if delegation.is_some() { patch.add_local() } else { depth };
        if delegation.is_some() {
            patch.at(Place::Entry).ask(self.entry("floor", "()I")?, 0).store(floor);
        }
        for &at in calls {
            let is_own = self.member_at(code, at).is_some_and(|callee| callee.owner == self.class.name);
            let mut before = patch.at(Place::Before(at));
            if delegation == Some(at) && !is_own && !self.has_measured_superclass {
                // No handler may cover this call, and the callee has none that would do it instead.
                before.load(floor).call(leave, 1);
            } else {
                let entry = self.entry(if delegation == Some(at) { "delegate" } else { "call" }, "(III)V")?;
                before.load(depth).load(frame).push(lines[at] as i16).call(entry, 3);
            }
        }
        for at in (0..end).filter(|&at| code.instructions[at].is_return()) {
            patch.at(Place::Before(at)).load(depth).call(leave, 1);
        }
        let parts = delegation.map_or([0..0, 0..end], |call| [0..call, call + 1..end]);
        for (part, is_early) in parts.into_iter().zip([true, false]).filter(|it| !it.0.is_empty()) {
            patch.on_unwinding(part, is_early).load(floor).call(leave, 1);
        }
        Ok(())
    }
}
