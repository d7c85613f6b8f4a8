//! The probes of context scope: a second rewrite, of a class that already has those of class scope.
//!
//! A *point* of a method is either the calls on one line, or the accesses to one field on one line. On entry a method
//! looks up its *frame*, and the context of its point number n is then `frame + n`.
//!
//! ```java
//! DucatThread thread = DucatThread.current();
//! int caller = thread.call, frame = DucatContexts.frame(caller, METHOD);
//! try {
//!     DucatContexts.write(this, frame + 0, FIELD);  this.total = 0;
//!     thread.call = frame + 1;                      audit();
//! } finally {
//!     thread.call = caller;   // so that a callback from the JDK finds the call that led there
//! }
//! ```
//!
//! The probes know only lines and fields, which the first rewrite has not changed.

use ducat_classfile::opcode::{GETFIELD, IADD, PUTFIELD};
use ducat_classfile::{
    AddedLocal, AddedReference, ClassEditor, ClassFile, Code, Label, MemberRef, Patch, Place, Snippet,
    access, descriptor, display,
};
use ducat_method::members::FieldRef;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::constructors::Initialisation;
use crate::rewritten::RewrittenClass;
use crate::{ContextNumbering, Error, ProjectClasses, Result, SHADOW_SUFFIX};

const RUNTIME: &str = "java/lang/DucatContexts";
/// The runtime's object for each thread, whose field `call` has the context of the innermost open call.
const THREAD: &str = "java/lang/DucatThread";

/// Stands between a field's name and [`SHADOW_SUFFIX`], in the shadow with the context of the field's last write.
pub const WRITE_INFIX: &str = "$at";
/// Stands before [`SHADOW_SUFFIX`], in the shadow with the context of an object's creation.
pub const CREATION_SHADOW: &str = "$new";

/// The length of the runtime's array.
const MAX_FIELDS: usize = 1 << 19;
/// What fits in a word of the runtime's cache.
const MAX_METHODS: usize = 1 << 27;

/// Unless they are given an object, the methods of these classes in `java.lang` call nothing of the project's.
const INERT: &str =
    "Boolean Byte Character Double Float Integer Long Math Short StrictMath String StringBuilder";

/// The points of a class's methods.
pub struct ContextPoints {
    /// The number of the first method in the class file. The others follow.
    pub first_method: usize,
    /// For each method, the line of each of its points.
    pub lines: Vec<Vec<u16>>,
    /// The names of the methods that had no room for probes.
    pub methods_without_room: Vec<String>,
}

struct ClassRewriter<'r, 'a> {
    class: &'r ClassFile<'a>,
    editor: ClassEditor<'r, 'a>,
    numbering: &'r dyn ContextNumbering,
    field_numbers: FxHashMap<FieldRef, usize>,
    /// By the name of each followed field that the class declares, the constant of the shadow for its last write.
    write_shadows: FxHashMap<&'a [u8], u16>,
    /// The constant of the shadow for the creation, if the class has any followed field.
    creation_shadow: Option<u16>,
    has_measured_superclass: bool,
    rewritten: Option<&'r RewrittenClass<'a>>,
}

/// An instruction that reads or writes an instance field, or calls another tool's accessor to do so.
#[derive(Clone, Copy)]
struct FieldUse<'a> {
    opcode: u8,
    field: MemberRef<'a>,
}

#[derive(PartialEq, Eq, Hash)]
enum PointKind {
    Calls,
    /// A constructor's call of another on the same object.
    Delegation,
    /// To the field with this number.
    Accesses(usize),
}

#[derive(PartialEq, Eq, Hash)]
struct Point {
    kind: PointKind,
    line: u16,
}

/// The probes of one method.
struct MethodProbes<'m> {
    code: &'m Code<'m>,
    initialisation: Initialisation,
    patch: Patch,
    thread: AddedReference,
    frame: AddedLocal,
    /// By label.
    lines: Vec<u16>,
    /// By number.
    points: IndexSet<Point>,
}

/// How a probe computes the context of a point.
#[derive(Clone, Copy)]
struct PointContext {
    frame: AddedLocal,
    number: i16,
}

impl MethodProbes<'_> {
    /// Numbers the point of this kind at an instruction, if it is new.
    fn point_at(&mut self, at: Label, kind: PointKind) -> PointContext {
        let (number, _) = self.points.insert_full(Point { kind, line: self.lines[at] });
        // A method that had more points than this holds would be refused for its size.
        PointContext { frame: self.frame, number: number as i16 }
    }
}

impl PointContext {
    fn push<'c, 's>(self, code: &'c mut Snippet<'s>) -> &'c mut Snippet<'s> {
        code.load(self.frame);
        if self.number != 0 {
            code.push(self.number).combine(IADD);
        }
        code
    }
}

/// Returns the class with its probes. Methods are numbered as in the original, and those that another tool has added
/// get no probes, so no chain shows them.
pub(crate) fn add_probes<'a>(
    bytes: &'a [u8],
    project: &ProjectClasses,
    numbering: &dyn ContextNumbering,
    rewritten: Option<&RewrittenClass<'a>>,
) -> Result<(Vec<u8>, ContextPoints)> {
    let class = &ClassFile::parse(bytes)?;
    let mut rewriter = ClassRewriter {
        class,
        editor: ClassEditor::new(class),
        numbering,
        field_numbers: FxHashMap::default(),
        write_shadows: FxHashMap::default(),
        creation_shadow: None,
        has_measured_superclass: class.superclass().is_some_and(|superclass| project.is_measured(superclass)),
        rewritten,
    };
    rewriter.add_shadows()?;
    let count = rewritten.map_or(class.methods.len(), |rewritten| rewritten.methods.method_count());
    // Each position in the original, with the one in this class.
    let positions: Vec<(usize, usize)> = match rewritten {
        Some(rewritten) => {
            rewritten.methods.matched().map(|(original, host)| (original, host.position)).collect()
        }
        None => (0..count).zip(0..).collect(),
    };
    let first_method = numbering.number_methods(count);
    let mut points =
        ContextPoints { first_method, lines: vec![Vec::new(); count], methods_without_room: Vec::new() };
    for (original, position) in positions {
        match rewriter.rewrite_method(position, first_method + original) {
            Ok(lines) => points.lines[original] = lines,
            Err(_) => points.methods_without_room.push(display(class.methods[position].name).into()),
        }
    }
    Ok((rewriter.editor.finish(), points))
}

impl<'a> ClassRewriter<'_, 'a> {
    /// Each instance field that has a shadow of class scope gets another.
    fn add_shadows(&mut self) -> Result<()> {
        for field in &self.class.fields {
            if field.is_synthetic()
                && !field.is(access::STATIC)
                && let Some(shadowed) = field.name.strip_suffix(SHADOW_SUFFIX.as_bytes())
            {
                let constant = self.add_shadow(&[shadowed, WRITE_INFIX.as_bytes()].concat())?;
                self.write_shadows.entry(shadowed).or_insert(constant);
            }
        }
        if !self.write_shadows.is_empty() {
            self.creation_shadow = Some(self.add_shadow(CREATION_SHADOW.as_bytes())?);
        }
        Ok(())
    }

    fn add_shadow(&mut self, name: &[u8]) -> Result<u16> {
        let flags = access::PRIVATE | access::TRANSIENT | access::SYNTHETIC;
        Ok(self.editor.add_int_field(flags, &[name, SHADOW_SUFFIX.as_bytes()].concat())?)
    }

    /// Returns the lines of the method's points.
    fn rewrite_method(&mut self, position: usize, number: usize) -> Result<Vec<u16>> {
        let member = &self.class.methods[position];
        let Some(code) = &Code::of(self.class, member)? else { return Ok(Vec::new()) };
        let initialisation = Initialisation::of(self.class, member, code);
        let labels = 0..code.instructions.len();
        let accesses: Vec<_> =
            labels.clone().filter_map(|at| Some((at, self.followed_field(code, at)?))).collect();
        let calls = match initialisation {
            // No handler could be verified in such a constructor, so its calls do not show.
            Initialisation::Unclear => Vec::new(),
            _ => labels.filter(|&at| self.may_call_back(code, at)).collect(),
        };
        let creation_shadow = if member.name == b"<init>" { self.creation_shadow } else { None };
        if accesses.is_empty() && calls.is_empty() && creation_shadow.is_none() {
            return Ok(Vec::new());
        }

        let mut probes = self.start_method(code, initialisation)?;
        if let Some(shadow) = creation_shadow {
            let mut entry = probes.patch.at(Place::Entry);
            entry
                .load_object(0)
                .load_reference(probes.thread)
                .ask(self.creation_method()?, 1)
                .field(PUTFIELD, shadow);
        }
        for (at, access) in accesses {
            self.probe_access(&mut probes, at, access)?;
        }
        if !calls.is_empty() {
            self.probe_calls(&mut probes, &calls)?;
        }
        if !probes.points.is_empty() {
            self.look_up_frame(&mut probes, member.name, number)?;
        }
        self.editor.rewrite(position, code, &probes.patch)?;
        Ok(probes.points.iter().map(|point| point.line).collect())
    }

    fn start_method<'m>(
        &mut self,
        code: &'m Code<'m>,
        initialisation: Initialisation,
    ) -> Result<MethodProbes<'m>> {
        let mut patch = Patch::new(code);
        let thread = patch.add_reference(THREAD);
        let frame = patch.add_local();
        let current = self.editor.method_ref(THREAD, "current", &format!("()L{THREAD};"))?;
        patch.at(Place::Entry).ask(current, 0).store_reference(thread);
        Ok(MethodProbes {
            code,
            initialisation,
            patch,
            thread,
            frame,
            lines: code.lines(),
            points: IndexSet::new(),
        })
    }

    fn look_up_frame(&mut self, probes: &mut MethodProbes, name: &[u8], number: usize) -> Result<()> {
        if number >= MAX_METHODS {
            return Err(Error::TooManySites);
        }
        let mut entry = probes.patch.at(Place::Entry);
        match name {
            // Chains start anew here, since any code may be the first to need the class.
            b"<clinit>" => entry.push(0),
            _ => entry.load_reference(probes.thread).field(GETFIELD, self.open_call_field()?),
        };
        entry.push_constant(self.editor.integer(number as i32)?);
        entry.ask(self.editor.method_ref(RUNTIME, "frame", "(II)I")?, 2).store(probes.frame);
        Ok(())
    }

    fn probe_access(&mut self, probes: &mut MethodProbes, at: Label, access: FieldUse) -> Result<()> {
        let FieldUse { opcode, field } = access;
        let entry = self.field_numbers.entry(FieldRef::accessed_by(opcode, field));
        let number = *entry.or_insert_with_key(|field| self.numbering.number_field(field.clone()));
        if number >= MAX_FIELDS {
            return Err(Error::TooManySites);
        }
        let writes = opcode == PUTFIELD;
        let cannot_pass_this = probes.initialisation.may_be_pending_at(at);
        let slots_above_object = if writes { descriptor::slots(field.descriptor) } else { 0 };
        let context = probes.point_at(at, PointKind::Accesses(number));
        let mut code = probes.patch.at(Place::Before(at));
        context.push(code.copy_object(slots_above_object));
        if writes
            && cannot_pass_this
            && let Some(shadow) = self.own_write_shadow(field)
        {
            code.field(PUTFIELD, shadow);
        } else {
            let name = if writes { "write" } else { "read" };
            code.push_constant(self.editor.integer(number as i32)?);
            code.call(self.editor.method_ref(RUNTIME, name, "(Ljava/lang/Object;II)V")?, 3);
        }
        Ok(())
    }

    /// Makes each call the open one of its thread, and reopens the caller's however the method ends.
    fn probe_calls(&mut self, probes: &mut MethodProbes, calls: &[Label]) -> Result<()> {
        let code = probes.code;
        let thread = probes.thread;
        let open_call = self.open_call_field()?;
        let reopen = |mut code: Snippet, call: AddedLocal| {
            code.load_reference(thread).load(call).field(PUTFIELD, open_call);
        };
        let caller = probes.patch.add_local();
        probes.patch.at(Place::Entry).load_reference(thread).field(GETFIELD, open_call).store(caller);
        // A constructor that throws also ends those that have delegated to it.
        let mut after_throw = caller;
        if let Initialisation::At(_) = probes.initialisation {
            after_throw = probes.patch.add_local();
            probes
                .patch
                .at(Place::Entry)
                .load_reference(thread)
                .ask(self.creation_method()?, 1)
                .store(after_throw);
        }

        for &at in calls {
            let is_own = self.member_at(code, at).is_some_and(|callee| callee.owner == self.class.name);
            if probes.initialisation != Initialisation::At(at) {
                let context = probes.point_at(at, PointKind::Calls);
                let mut code = probes.patch.at(Place::Before(at));
                context.push(code.load_reference(thread)).field(PUTFIELD, open_call);
            } else if is_own || self.has_measured_superclass {
                let delegate = self.editor.method_ref(THREAD, "delegate", &format!("(L{THREAD};II)V"))?;
                let context = probes.point_at(at, PointKind::Delegation);
                let mut code = probes.patch.at(Place::Before(at));
                context.push(code.load_reference(thread)).load(after_throw).call(delegate, 3);
            } else {
                // No handler may cover this call, and the callee has none that would do it instead.
                reopen(probes.patch.at(Place::Before(at)), after_throw);
            }
        }
        for (at, instruction) in code.instructions.iter().enumerate() {
            if instruction.is_return() {
                reopen(probes.patch.at(Place::Before(at)), caller);
            }
        }
        for part in probes.initialisation.guardable_parts(code) {
            reopen(probes.patch.on_unwinding(part.labels, part.is_before_initialisation), after_throw);
        }
        Ok(())
    }

    fn open_call_field(&mut self) -> Result<u16> {
        Ok(self.editor.field_ref(THREAD, "call", "I")?)
    }

    /// The runtime's method that gives the call of the outermost constructor on an object.
    fn creation_method(&mut self) -> Result<u16> {
        Ok(self.editor.method_ref(THREAD, "creation", &format!("(L{THREAD};)I"))?)
    }

    fn member_at(&self, code: &Code, at: Label) -> Option<MemberRef<'a>> {
        self.class.pool.member(code.instructions[at].constant_index()?).ok()
    }

    fn field_use(&self, code: &Code, at: Label) -> Option<FieldUse<'a>> {
        let instruction = &code.instructions[at];
        let member = self.member_at(code, at)?;
        let found = if instruction.is_call() {
            let access = self.rewritten?.access_behind(member)?;
            FieldUse { opcode: access.opcode, field: access.field }
        } else {
            FieldUse { opcode: instruction.opcode, field: member }
        };
        matches!(found.opcode, GETFIELD | PUTFIELD).then_some(found)
    }

    /// The instruction's use of an instance field, if that may have shadows.
    fn followed_field(&self, code: &Code, at: Label) -> Option<FieldUse<'a>> {
        let found @ FieldUse { field, .. } = self.field_use(code, at)?;
        let is_declared_here =
            field.owner == self.class.name && self.class.fields.iter().any(|own| own.name == field.name);
        let is_followed = if is_declared_here {
            self.own_write_shadow(field).is_some()
        } else {
            !field.owner.starts_with(b"java/")
        };
        is_followed.then_some(found)
    }

    fn own_write_shadow(&self, field: MemberRef) -> Option<u16> {
        if field.owner == self.class.name { self.write_shadows.get(field.name).copied() } else { None }
    }

    /// Whether an instruction is a call that may lead to code of the project.
    fn may_call_back(&self, code: &Code, at: Label) -> bool {
        if !code.instructions[at].is_call() || self.field_use(code, at).is_some() {
            return false;
        }
        let Some(callee) = self.member_at(code, at) else { return false };
        match callee.owner.strip_prefix(b"java/lang/") {
            Some(b"Object") => callee.name != b"<init>",
            Some(class) if INERT.split(' ').any(|inert| inert.as_bytes() == class) => takes_object(callee),
            Some(class) => !class.starts_with(b"Ducat"),
            None => true,
        }
    }
}

/// Whether a method has a parameter that is an object other than a string, or an array of objects.
fn takes_object(method: MemberRef) -> bool {
    let parameters = descriptor::parameters(method.descriptor);
    parameters.iter().any(|parameter| parameter.ends_with(b";") && *parameter != b"Ljava/lang/String;")
}
