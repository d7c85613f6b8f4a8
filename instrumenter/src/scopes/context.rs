//! The probes of context scope, which go into a class that already has those of class scope.
//!
//! A method gets its frame on entry. Each of its *points* is a number to add to that: one for the calls on a line, and
//! one for the accesses to a field on a line. Before a call it notes that sum in its thread's lane. It puts back what
//! the lane had however it ends, so that a callback from the JDK finds the call that led there. The probes know only
//! lines and fields, which no earlier rewrite has changed.

use ducat_classfile::opcode::*;
use ducat_classfile::{
    AddedLocal, AddedReference, ClassEditor, ClassFile, Code, Label, MemberRef, Patch, Place, Snippet,
    access, descriptor, display,
};
use ducat_method::members::FieldRef;
use indexmap::IndexSet;

use crate::{Error, Result, SHADOW_SUFFIX, constructors};

const RUNTIME: &str = "java/lang/DucatContexts";
const LANE: &str = "java/lang/DucatLane";

/// Between a field's name and [`SHADOW_SUFFIX`], in that of the shadow with the context of its last write.
pub const WRITE_INFIX: &str = "$at";
/// Before [`SHADOW_SUFFIX`], in the name of the shadow with the context of an object's creation.
pub const CREATION_SHADOW: &str = "$new";

/// The length of the runtime's array.
const MAX_FIELDS: usize = 1 << 19;
/// What fits in a word of the runtime's cache.
const MAX_METHODS: usize = 1 << 27;

/// Unless they are given an object, the methods of these call nothing of the project's.
const INERT: &str =
    "Boolean Byte Character Double Float Integer Long Math Short StrictMath String StringBuilder";

/// The first numbers that a JVM has free.
#[derive(Clone, Copy)]
pub struct FreeNumbers {
    pub method: usize,
    pub field: usize,
}

pub struct WithContexts {
    pub bytes: Vec<u8>,
    /// For each method, the lines of its points. It has taken a number for each method.
    pub points: Vec<Vec<u16>>,
    /// Those that it accesses, in order of number.
    pub fields: Vec<FieldRef>,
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
    fields: IndexSet<FieldRef>,
}

#[derive(PartialEq, Eq, Hash)]
enum Point {
    Calls,
    /// A constructor's call of another on the same object.
    Delegation,
    /// By the number of the field.
    Accesses(usize),
}

/// The probes of one method.
struct Probes {
    patch: Patch,
    lane: AddedReference,
    frame: AddedLocal,
    /// By label.
    lines: Vec<u16>,
    /// Each with its line.
    points: IndexSet<(Point, u16)>,
}

impl Probes {
    /// Code before an instruction, which pushes what `first` does and then the context of a point there.
    fn with_context(&mut self, at: Label, point: Point, first: impl FnOnce(&mut Snippet)) -> Snippet<'_> {
        // A method that had more points than this holds would be refused for its size.
        let number = self.points.insert_full((point, self.lines[at])).0 as i16;
        let mut code = self.patch.at(Place::Before(at));
        first(&mut code);
        code.load(self.frame);
        if number != 0 {
            code.push(number).combine(IADD);
        }
        code
    }
}

/// `is_measured` tells of a class, by its internal name, whether it gets these probes too.
pub fn with_contexts(
    bytes: &[u8],
    free: FreeNumbers,
    is_measured: impl Fn(&str) -> bool,
) -> Result<WithContexts> {
    let class = &ClassFile::parse(bytes)?;
    let mut editor = ClassEditor::new(class);
    let mut own = Vec::new();
    let mut add_shadow = |name: &[u8]| {
        let flags = access::PRIVATE | access::TRANSIENT | access::SYNTHETIC;
        editor.add_int_field(flags, &[name, SHADOW_SUFFIX.as_bytes()].concat())
    };
    for shadow in class.fields.iter().filter(|field| field.is_synthetic() && !field.is(access::STATIC)) {
        if let Some(name) = shadow.name.strip_suffix(SHADOW_SUFFIX.as_bytes()) {
            own.push((name, add_shadow(&[name, WRITE_INFIX.as_bytes()].concat())?));
        }
    }
    let creation = (!own.is_empty()).then(|| add_shadow(CREATION_SHADOW.as_bytes())).transpose()?;
    let has_measured_superclass = is_measured(&display(class.super_name));
    let mut rewriter =
        Rewriter { class, editor, free, own, creation, has_measured_superclass, fields: IndexSet::new() };
    let mut points = Vec::new();
    let mut blind_methods = Vec::new();
    for (index, method) in class.methods.iter().enumerate() {
        let lines = rewriter.rewrite(index).inspect_err(|_| blind_methods.push(display(method.name).into()));
        points.push(lines.unwrap_or_default());
    }
    let Rewriter { editor, fields, .. } = rewriter;
    Ok(WithContexts { bytes: editor.finish(), points, fields: Vec::from_iter(fields), blind_methods })
}

impl<'a> Rewriter<'_, 'a> {
    /// Returns the lines of its points.
    fn rewrite(&mut self, index: usize) -> Result<Vec<u16>> {
        let member = &self.class.methods[index];
        let Some(code) = &Code::of(self.class, member)? else { return Ok(Vec::new()) };
        let labels = || 0..code.instructions.len();
        let delegation = (member.name == b"<init>").then(|| constructors::delegation(self.class, code));
        let accesses: Vec<_> = labels().filter_map(|at| Some((at, self.followed_field(code, at)?))).collect();
        // No handler could be verified in a constructor that is not in two parts, so its calls do not show.
        let calls: Vec<_> =
            labels().filter(|&at| delegation != Some(None) && self.may_call_back(code, at)).collect();
        let creation = self.creation.filter(|_| delegation.is_some());
        if accesses.is_empty() && calls.is_empty() && creation.is_none() {
            return Ok(Vec::new());
        }
        let mut probes = self.probe_entry(code, creation)?;
        for (at, field) in accesses {
            let is_early = delegation.is_some_and(|call| call.is_none_or(|call| at < call));
            self.probe_access(&mut probes, at, code.instructions[at].opcode, field, is_early)?;
        }
        if !calls.is_empty() {
            self.probe_calls(&mut probes, code, &calls, delegation.flatten())?;
        }
        if !probes.points.is_empty() {
            self.look_up_frame(index, &mut probes)?;
        }
        self.editor.rewrite(index, code, &probes.patch)?;
        Ok(probes.points.iter().map(|point| point.1).collect())
    }

    /// `creation` is the shadow that a constructor sets.
    fn probe_entry(&mut self, code: &Code, creation: Option<u16>) -> Result<Probes> {
        let mut patch = Patch::new(code);
        let lane = patch.add_reference(LANE);
        let frame = patch.add_local();
        let mut entry = patch.at(Place::Entry);
        entry.ask(self.editor.method_ref(LANE, "current", &format!("()L{LANE};"))?, 0).store_reference(lane);
        if let Some(shadow) = creation {
            entry.load_object(0).load_reference(lane).ask(self.find_creation()?, 1).field(PUTFIELD, shadow);
        }
        Ok(Probes { patch, lane, frame, lines: code.lines(), points: IndexSet::new() })
    }

    fn look_up_frame(&mut self, index: usize, probes: &mut Probes) -> Result<()> {
        let number =
            Some(self.free.method + index).filter(|&it| it < MAX_METHODS).ok_or(Error::TooManySites)?;
        let mut entry = probes.patch.at(Place::Entry);
        match self.class.methods[index].name {
            // Chains start anew here, since any code may be the first to need the class.
            b"<clinit>" => entry.push(0),
            _ => entry.load_reference(probes.lane).field(GETFIELD, self.open_call()?),
        };
        entry.push_constant(self.editor.integer(number as i32)?);
        entry.ask(self.editor.method_ref(RUNTIME, "frame", "(II)I")?, 2).store(probes.frame);
        Ok(())
    }

    fn open_call(&mut self) -> Result<u16> {
        Ok(self.editor.field_ref(LANE, "call", "I")?)
    }

    fn find_creation(&mut self) -> Result<u16> {
        Ok(self.editor.method_ref(LANE, "creation", &format!("(L{LANE};)I"))?)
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

    /// Early in a constructor, `this` cannot be passed on.
    fn probe_access(
        &mut self,
        probes: &mut Probes,
        at: Label,
        opcode: u8,
        field: MemberRef,
        is_early: bool,
    ) -> Result<()> {
        let number = self.free.field + self.fields.insert_full(FieldRef::of(field, false)).0;
        let number = Some(number).filter(|&it| it < MAX_FIELDS).ok_or(Error::TooManySites)?;
        let above = if opcode == PUTFIELD { descriptor::slots(field.descriptor) } else { 0 };
        let mut code = probes.with_context(at, Point::Accesses(number), |code| _ = code.copy_object(above));
        if let Some(shadow) = self.own_shadow(field).filter(|_| is_early && opcode == PUTFIELD) {
            code.field(PUTFIELD, shadow);
        } else {
            let name = if opcode == PUTFIELD { "write" } else { "read" };
            code.push_constant(self.editor.integer(number as i32)?);
            code.call(self.editor.method_ref(RUNTIME, name, "(Ljava/lang/Object;II)V")?, 3);
        }
        Ok(())
    }

    fn probe_calls(
        &mut self,
        probes: &mut Probes,
        code: &Code,
        calls: &[Label],
        delegation: Option<Label>,
    ) -> Result<()> {
        let lane = probes.lane;
        let open_call = self.open_call()?;
        let caller = probes.patch.add_local();
        let reopen =
            |mut code: Snippet, call| _ = code.load_reference(lane).load(call).field(PUTFIELD, open_call);
        probes.patch.at(Place::Entry).load_reference(lane).field(GETFIELD, open_call).store(caller);
        // A constructor that throws also ends those that have delegated to it.
        let outermost = if delegation.is_some() { probes.patch.add_local() } else { caller };
        if delegation.is_some() {
            probes.patch.at(Place::Entry).load_reference(lane).ask(self.find_creation()?, 1).store(outermost);
        }
        for &at in calls {
            let is_own = self.member_at(code, at).is_some_and(|callee| callee.owner == self.class.name);
            let load_lane = |code: &mut Snippet| _ = code.load_reference(lane);
            if delegation != Some(at) {
                probes.with_context(at, Point::Calls, load_lane).field(PUTFIELD, open_call);
            } else if is_own || self.has_measured_superclass {
                let delegate = self.editor.method_ref(LANE, "delegate", &format!("(L{LANE};II)V"))?;
                probes.with_context(at, Point::Delegation, load_lane).load(outermost).call(delegate, 3);
            } else {
                // No handler may cover this call, and the callee has none that would do it instead.
                reopen(probes.patch.at(Place::Before(at)), outermost);
            }
        }
        for at in (0..code.instructions.len()).filter(|&at| code.instructions[at].is_return()) {
            reopen(probes.patch.at(Place::Before(at)), caller);
        }
        for (part, is_early) in constructors::guardable(code, delegation) {
            reopen(probes.patch.on_unwinding(part, is_early), outermost);
        }
        Ok(())
    }
}
