//! Who can call each method of the project: a test, only other methods, only deprecated ones, or nothing.
//!
//! A call is taken to reach every method with its name and descriptor, unless it names a private or static one. So
//! "nothing" errs on the safe side.

use std::sync::OnceLock;

use ducat_classfile::opcode::{ACONST_NULL, ARETURN, ASTORE, GOTO};
use ducat_classfile::{Attribute, ClassFile, ClassSet, Code, Constant, Member, MemberRef, access};
use ducat_data::{ClassId, ExecutionData};
use ducat_method::frameworks::is_bean;
use ducat_method::{Class, Flow};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::Dispatch;
use super::logic::Logic;
use super::properties::Properties;
use super::requests::Endpoint;
use super::test_calls::TestCalls;
use super::{application, purpose};
use crate::{MethodReport, Report};

/// Of a method's callers, only so many are kept.
pub(super) const MOST_CALLERS: usize = 6;

/// What the JVM calls by reflection.
const HOOKS: [&[u8]; 6] =
    [b"<clinit>", b"readObject", b"readObjectNoData", b"readResolve", b"writeObject", b"writeReplace"];

/// A class and a position in its file.
pub(super) type MethodId = (ClassId, usize);
/// A name and a descriptor.
type Signature<'d> = (&'d [u8], &'d [u8]);

pub(super) struct Callers<'d> {
    pub classes: FxHashMap<ClassId, Class<'d>>,
    pub properties: Properties<'d>,
    pub dispatch: Dispatch<'d>,
    pub test_calls: TestCalls,
    pub reports: FxHashMap<MethodId, &'d MethodReport>,
    methods: FxHashMap<MethodId, Node<'d>>,
    reachable: FxHashSet<MethodId>,
    /// Those that are reachable without deprecated code.
    current: FxHashSet<MethodId>,
    /// For each method, those that name it and have run, in order.
    running_callers: FxHashMap<MethodId, Vec<MethodId>>,
    /// For each method, the entries that name it and have not run, in order.
    unrun_callers: FxHashMap<MethodId, Vec<MethodId>>,
    /// The inner methods that never ran, and that some call cannot avoid.
    parts: FxHashSet<MethodId>,
    examples: FxHashSet<ClassId>,
    in_application: FxHashSet<ClassId>,
    /// What nothing in the project leads to, of an application or static in an internal package.
    dead: FxHashSet<MethodId>,
    nullable: FxHashSet<Signature<'d>>,
    /// The methods that have run.
    running: FxHashMap<Signature<'d>, Vec<MethodId>>,
}

struct Node<'d> {
    is_entry: bool,
    /// Whether a test in its package can call it.
    is_callable: bool,
    /// Whether code outside the project may call it, if only through a supertype.
    is_exposed: bool,
    is_deprecated: bool,
    has_null: bool,
    calls_project: bool,
    may_override: bool,
    endpoint: Option<Endpoint>,
    callees: Vec<MemberRef<'d>>,
    logic: OnceLock<Option<Logic>>,
}

impl<'d> Callers<'d> {
    pub fn of(report: &'d Report, data: &'d ExecutionData) -> Self {
        let parsed = data.classes.par_iter().filter_map(|(&id, stored)| {
            let file = stored.file.as_ref().filter(|file| file.inlined_from.is_empty())?;
            Some((id, Class::parse(&file.bytes).ok()?))
        });
        let classes: FxHashMap<_, _> = parsed.collect();
        let files = || classes.values().map(|class| &class.file);
        let deprecated: FxHashSet<_> = files()
            .filter(|file| is_deprecated(file, &file.attributes))
            .map(|file| file.name.as_bytes())
            .collect();
        let by_name = ClassSet::parse(data.classes.keys().filter_map(|id| Some(classes.get(id)?.file.bytes)));
        let nodes =
            classes.par_iter().flat_map_iter(|(&id, class)| nodes_of(id, class, &by_name, &deprecated));
        let mut methods: FxHashMap<_, _> = nodes.collect();

        let mut by_signature = FxHashMap::<_, Vec<_>>::default();
        for (&id, class) in &classes {
            for (index, method) in class.file.methods.iter().enumerate() {
                let is_exact = method.is(access::PRIVATE) || method.name == b"<init>";
                let owner = is_exact.then_some(class.file.name);
                by_signature.entry((owner, method.name, method.descriptor)).or_default().push((id, index));
            }
        }
        let signatures_in = |id: &MethodId| {
            let callees = methods.get(id).into_iter().flat_map(|node| &node.callees);
            callees.flat_map(|callee| {
                [Some(callee.owner), None].map(|owner| (owner, callee.name, callee.descriptor))
            })
        };
        let reached_from = |roots: Vec<MethodId>, may_enter: &dyn Fn(&Node) -> bool| {
            let mut followed = FxHashSet::default();
            let mut found = FxHashSet::default();
            let mut unvisited = roots;
            while let Some(id) = unvisited.pop() {
                if may_enter(&methods[&id]) && found.insert(id) {
                    let new = signatures_in(&id).filter(|&signature| followed.insert(signature));
                    unvisited.extend(new.filter_map(|signature| by_signature.get(&signature)).flatten());
                }
            }
            found
        };
        let exposed: Vec<_> = methods.iter().filter(|(_, node)| node.is_exposed).map(|(&id, _)| id).collect();
        let from_exposed = reached_from(exposed.clone(), &|_| true);
        let ran = report
            .methods()
            .filter(|(_, method)| method.has_run)
            .map(|(class, method)| (class.id, method.index));
        let ran: Vec<_> = ran.filter(|id| methods.contains_key(id)).collect();
        // A test or a framework has called these.
        let others = ran.iter().copied().filter(|id| !from_exposed.contains(id));
        let roots: Vec<_> = exposed.into_iter().chain(others).collect();
        let reachable = reached_from(roots.clone(), &|_| true);
        let current = reached_from(roots, &|node| !node.is_deprecated);
        let callers_among = |candidates: &[MethodId]| {
            // By signature first, since thousands of methods may both have one and call it.
            let mut of_signatures = FxHashMap::<_, Vec<_>>::default();
            for caller in candidates {
                for signature in
                    signatures_in(caller).filter(|signature| by_signature.contains_key(signature))
                {
                    let callers = of_signatures.entry(signature).or_default();
                    if callers.last() != Some(caller) && callers.len() < MOST_CALLERS {
                        callers.push(*caller);
                    }
                }
            }
            let mut by_callee = FxHashMap::default();
            for (signature, callers) in &of_signatures {
                by_callee.extend(by_signature[signature].iter().map(|&callee| (callee, callers.clone())));
            }
            by_callee
        };
        let running_callers = callers_among(&ran);
        let has_run: FxHashSet<_> = ran.iter().collect();
        let unrun =
            methods.iter().filter(|(id, node)| node.is_entry && !node.is_deprecated && !has_run.contains(id));
        let mut unrun = Vec::from_iter(unrun.map(|(&id, _)| id));
        unrun.sort_unstable();
        let unrun_callers = callers_among(&unrun);
        let examples = purpose::examples(data);
        let in_application = application::classes_among(data, &classes, &examples);
        let is_root = |&&(class, index): &&MethodId| {
            let file = &classes[&class].file;
            let is_unused_helper = purpose::is_internal(file) && file.methods[index].is(access::STATIC);
            !(in_application.contains(&class) || is_unused_helper)
                || HOOKS.contains(&file.methods[index].name)
                || application::may_be_called_from_outside(&by_name, file, &file.methods[index])
        };
        let alive = reached_from(methods.keys().filter(is_root).copied().collect(), &|_| true);
        let dead = methods.keys().filter(|id| !alive.contains(id)).copied().collect();
        let nullable = nullable(&classes, &methods);
        for id in ran.iter().filter(|id| !running_callers.contains_key(id)) {
            // Only a test can have called it.
            methods.entry(*id).and_modify(|node| node.is_entry |= node.is_callable);
        }
        let mut running = FxHashMap::<_, Vec<_>>::default();
        for &id @ (class, index) in &ran {
            let method = &classes[&class].file.methods[index];
            running.entry((method.name, method.descriptor)).or_default().push(id);
        }
        let properties = classes.par_iter().map(|(&id, class)| Properties::of(id, &class.file));
        let properties = properties.reduce(Properties::default, Properties::merge);
        let mut callers = Self {
            test_calls: TestCalls::of(&data.project, |name| by_name.get(name).is_some()),
            dispatch: Dispatch::of(by_name, &classes),
            reports: report.methods().map(|(class, method)| ((class.id, method.index), method)).collect(),
            parts: FxHashSet::default(),
            classes,
            properties,
            methods,
            reachable,
            current,
            running_callers,
            unrun_callers,
            examples,
            in_application,
            dead,
            nullable,
            running,
        };
        callers.parts = callers.all_parts();
        callers
    }

    /// Whether users are not meant to call it themselves. A test may mock a bean, so none of its entries is inner.
    pub fn is_inner(&self, id: MethodId) -> bool {
        let is_protected = self.member(id).is_some_and(|method| method.is(access::PROTECTED));
        let is_hidden = is_protected || (self.is_internal(id) && !self.implements_api(id));
        !self.is_entry(id) || (is_hidden && !is_bean(&self.classes[&id.0].file, |_| None))
    }

    /// Whether users call it themselves, with arguments of their own choice.
    pub fn is_open(&self, id: MethodId) -> bool {
        self.is_api(id) && !self.is_inner(id)
    }

    /// Whether it is a [part](Self::parts_behind) of the code that calls it.
    pub fn is_part(&self, id: MethodId) -> bool {
        self.parts.contains(&id)
    }

    /// Whether it overrides a method that is not internal.
    pub fn implements_api(&self, id: MethodId) -> bool {
        let Some(method) = self.member(id) else { return false };
        let overridden = application::declarations(&self.dispatch.classes, &self.classes[&id.0].file, method);
        overridden.skip(1).any(|(file, declared)| {
            let class = self.dispatch.id_of(file.name).map(|id| &self.classes[&id]);
            file.is(access::PUBLIC)
                && !purpose::is_internal(file)
                && class.is_some_and(|class| !class.is_internal(declared))
        })
    }

    /// Whether a class is anonymous, or declared in a method.
    pub fn is_local(&self, class: ClassId) -> bool {
        self.classes.get(&class).is_some_and(|class| class.file.attribute("EnclosingMethod").is_some())
    }

    /// `None` for a method that the report leaves out.
    pub fn report_of(&self, id: MethodId) -> Option<&'d MethodReport> {
        self.reports.get(&id).copied()
    }

    pub fn has_run(&self, id: MethodId) -> bool {
        self.report_of(id).is_some_and(|method| method.has_run)
    }

    pub fn logic(&self, id: MethodId) -> Option<&Logic> {
        let analyse = || {
            let flow = Flow::of(self.classes.get(&id.0)?, self.member(id)?).ok()?;
            Some(Logic::of(&flow, self.report_of(id)?))
        };
        self.methods.get(&id)?.logic.get_or_init(analyse).as_ref()
    }

    pub fn code(&self, id: MethodId) -> Option<Code<'d>> {
        Code::of(&self.classes.get(&id.0)?.file, self.member(id)?).ok()?
    }

    /// Whether it is there for code outside the project to call.
    pub fn is_entry(&self, id: MethodId) -> bool {
        self.methods.get(&id).is_some_and(|node| node.is_entry)
    }

    /// Whether it is an entry whose arguments are up to its users. In a package that says it is internal, and in an
    /// application outside its beans, they are up to the callers in the project.
    pub fn is_api(&self, id: MethodId) -> bool {
        let Some(file) = self.classes.get(&id.0).map(|class| &class.file) else { return false };
        let is_helper = self.in_application.contains(&id.0) && !is_bean(file, |_| None);
        self.is_entry(id) && !((purpose::is_internal(file) || is_helper) && self.is_named_in_run(id))
    }

    /// Whether its package or Kotlin's modifier says that it is not for users, and it answers no requests.
    pub fn is_internal(&self, id: MethodId) -> bool {
        self.classes.get(&id.0).zip(self.member(id)).is_some_and(|(class, method)| {
            (purpose::is_internal(&class.file) || class.is_internal(method)) && self.endpoint(id).is_none()
        })
    }

    /// The first few methods with its name and descriptor that have run.
    pub fn running_namesakes_of(&self, id: MethodId) -> impl Iterator<Item = MethodId> {
        let all = self.member(id).and_then(|method| self.running.get(&(method.name, method.descriptor)));
        all.into_iter().flatten().copied().take(MOST_CALLERS)
    }

    pub fn is_callable(&self, id: MethodId) -> bool {
        self.methods.get(&id).is_some_and(|node| node.is_entry || node.is_callable)
    }

    /// Whether a method looks something up by its arguments, and answers `null` if that is not there.
    pub fn looks_up(&self, callee: MemberRef) -> bool {
        let is_lookup = callee.name == b"get" && callee.descriptor.starts_with(b"(L");
        let is_nullable = self.nullable.contains(&(callee.name, callee.descriptor));
        is_lookup
            || callee.name.starts_with(b"find")
            || (is_nullable && !callee.descriptor.starts_with(b"()"))
    }

    pub fn is_exposed(&self, id: MethodId) -> bool {
        self.methods.get(&id).is_some_and(|node| node.is_exposed)
    }

    pub fn is_reachable(&self, id: MethodId) -> bool {
        self.reachable.contains(&id)
    }

    pub fn is_deprecated(&self, id: MethodId) -> bool {
        self.is_reachable(id) && !self.current.contains(&id)
    }

    pub fn is_named_in_run(&self, id: MethodId) -> bool {
        self.running_callers.contains_key(&id)
    }

    /// The first few of them.
    pub fn running_callers_of(&self, id: MethodId) -> &[MethodId] {
        self.running_callers.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn callees(&self, id: MethodId) -> &[MemberRef<'d>] {
        self.methods.get(&id).map_or(&[], |node| &node.callees)
    }

    /// Whether a test may get to it by other callers than [those](Self::running_callers_of).
    pub fn has_more_callers(&self, id: MethodId) -> bool {
        self.running_callers_of(id).len() == MOST_CALLERS || self.unrun_callers.contains_key(&id)
    }

    /// The first few entries that name it, and have not run.
    pub fn unrun_callers_of(&self, id: MethodId) -> &[MethodId] {
        self.unrun_callers.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn calls_project(&self, id: MethodId) -> bool {
        self.methods.get(&id).is_some_and(|node| node.calls_project)
    }

    pub fn may_override(&self, id: MethodId) -> bool {
        self.methods.get(&id).is_some_and(|node| node.may_override)
    }

    pub fn is_dead(&self, id: MethodId) -> bool {
        self.dead.contains(&id)
    }

    pub fn is_example(&self, class: ClassId) -> bool {
        self.examples.contains(&class)
    }

    pub fn endpoint(&self, id: MethodId) -> Option<Endpoint> {
        self.methods.get(&id)?.endpoint
    }

    pub fn member(&self, (class, index): MethodId) -> Option<&Member<'d>> {
        self.classes.get(&class)?.file.methods.get(index)
    }
}

/// The methods that have a `null` for a result, and those that give an object and call one of the former.
fn nullable<'d>(
    classes: &FxHashMap<ClassId, Class<'d>>,
    methods: &FxHashMap<MethodId, Node<'d>>,
) -> FxHashSet<Signature<'d>> {
    let signatures = |has: &dyn Fn(&Node) -> bool| -> FxHashSet<_> {
        let members = methods
            .iter()
            .filter(|(_, node)| has(node))
            .map(|((class, index), _)| &classes[class].file.methods[*index]);
        members
            .map(|member| (member.name, member.descriptor))
            .filter(|(_, descriptor)| descriptor.ends_with(b";"))
            .collect()
    };
    let direct = signatures(&|node| node.has_null);
    signatures(&|node| {
        node.has_null || node.callees.iter().any(|callee| direct.contains(&(callee.name, callee.descriptor)))
    })
}

fn nodes_of<'d>(
    id: ClassId,
    class: &Class<'d>,
    classes: &ClassSet<'d>,
    deprecated: &FxHashSet<&[u8]>,
) -> Vec<(MethodId, Node<'d>)> {
    let file = &class.file;
    let name = file.name.as_bytes();
    let mut outer_names = (0..=name.len()).filter(|&end| name.get(end).is_none_or(|&next| next == b'$'));
    let is_in_deprecated = outer_names.any(|end| deprecated.contains(&name[..end]));
    let is_local = file.attribute("EnclosingMethod").is_some();
    let is_in_public_class = file.is_declared_public()
        && classes.get(file.name.outermost()).is_none_or(|outer| outer.is(access::PUBLIC));
    let handles = file.bootstrap_handles();
    let has_library_supertype = application::has_library_supertype(classes, file);
    let node = |method: &Member<'d>| {
        let is_called_by_container = ducat_method::frameworks::is_called_by_container(file, method);
        let is_public = method.is(access::PUBLIC | access::PROTECTED);
        let overrides = application::declarations(classes, file, method).count() > 1;
        let is_internal = class.is_internal(method) && !overrides;
        let is_visible = is_public && is_in_public_class && !is_local && !is_internal;
        // Only its own class calls the stub that a compiler adds for a private method or for default arguments.
        let is_stub = method.is_synthetic() && !method.is(access::BRIDGE);
        let callees = callees_of(file, method, &handles);
        Node {
            calls_project: callees.iter().any(|callee| classes.get(callee.owner).is_some()),
            may_override: has_library_supertype || overrides,
            is_entry: (is_visible && (!is_stub || method.name.ends_with(b"$default")))
                || is_called_by_container,
            is_callable: !method.is(access::PRIVATE) && !is_stub && !name.contains(&b'$'),
            has_null: Code::of(file, method).ok().flatten().is_some_and(|code| {
                code.instructions.windows(2).any(|pair| {
                    pair[0].opcode == ACONST_NULL && matches!(pair[1].opcode, ARETURN | GOTO | ASTORE)
                })
            }),
            is_exposed: (is_public && !is_stub)
                || is_called_by_container
                || HOOKS.contains(&method.name)
                || (is_visible && method.name.ends_with(b"$default")),
            is_deprecated: is_in_deprecated || is_deprecated(file, &method.attributes),
            endpoint: Endpoint::of(classes, file, method),
            callees,
            logic: OnceLock::new(),
        }
    };
    file.methods.iter().enumerate().map(|(index, method)| ((id, index), node(method))).collect()
}

fn is_deprecated<'d>(file: &ClassFile<'d>, attributes: &[Attribute<'d>]) -> bool {
    attributes.iter().any(|attribute| attribute.name == b"Deprecated")
        || file.annotations(attributes).iter().any(|name| name.ends_with(b"/Deprecated;"))
}

/// The methods that one calls, and those that it makes lambdas of. `handles` has those of each bootstrap method.
pub(crate) fn callees_of<'d>(
    file: &ClassFile<'d>,
    method: &Member<'d>,
    handles: &[Vec<MemberRef<'d>>],
) -> Vec<MemberRef<'d>> {
    let code = Code::of(file, method).ok().flatten();
    let calls = code.iter().flat_map(|code| &code.instructions).filter(|instruction| instruction.is_call());
    let mut callees = Vec::new();
    for constant in calls.filter_map(|call| call.constant_index()) {
        match file.pool.get(constant) {
            Constant::InvokeDynamic { bootstrap, .. } => {
                callees.extend(handles.get(usize::from(bootstrap)).into_iter().flatten());
            }
            _ => callees.extend(file.pool.member(constant)),
        }
    }
    callees
}
