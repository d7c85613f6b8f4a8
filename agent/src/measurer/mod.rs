//! Rewrites the project's classes as they load, and passes on what their probes report.
//!
//! Two orders keep a killed JVM's data exact: a class's site table is on disk before the class can run,
//! and an event is in the ring before the runtime hears that it need not repeat it.

mod calls;
mod contexts;
mod frames;
mod originals;
mod privacy;
mod receivers;
mod redefinitions;
mod shortages;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use ducat_classfile::display;
use ducat_collector::{Boundary, ClassFile, Note, Orders, Record, Recorder, Session};
use ducat_instrumenter::{
    ClassId, Extras, Prepared, SiteTable, Stage, Wiring, instrument_with, instrument_with_relations, relocate,
};
use ducat_project::{ClassIndex, Project, ProjectExt, Selection};

use crate::changes::{Changes, libraries_of};
use crate::class_scope::{self, ClassScope, Files};
use crate::jni::{Jni, Object};
use crate::jvmti::Jvmti;
use crate::pages::{Pages, Placement};
use crate::per_test::{self, Event, Hook, OpenTests, Uses};
use crate::sites::Sites;
use crate::{build_tool, guarded, stacks, warn};
use calls::Calls;
use contexts::Contexts;
use receivers::Receivers;
use redefinitions::{FirstVersion, FirstVersions};

const NO_CLASS_SCOPE: &str = "a JVM did not record class scope or context scope. Either its heap is too small, \
    so raise its -Xmx, or it does not let ducat hide its fields from reflection.";
const NO_RUNTIME: &str = "the JVM had no stack or heap left for ducat's probes when it loaded this class";
const RAN_UNMEASURED: &str = "a JVM ran a class unmeasured, since it had no stack or heap left for ducat's \
    probes. Raise its -Xss or -Xmx.";

pub struct Loading<'l> {
    pub jni: Jni,
    /// A loader need not say it.
    pub name: Option<&'l [u8]>,
    pub bytes: &'l [u8],
    pub protection_domain: Option<Object<'l>>,
    pub loader: Object<'l>,
    pub jvmti: Jvmti,
    pub is_redefinition: bool,
}

struct Placements {
    pages: Pages,
    /// By class and number of sites. Equal classes of several loaders share their sites, unless
    /// they have links, which may lead to different classes.
    known: HashMap<(ClassId, u16), Placement>,
}

pub struct Measurer {
    session: Session,
    project: Project,
    selection: Selection,
    in_build_tool: bool,
    index: Mutex<ClassIndex>,
    /// Made on first need, so that a JVM with nothing to say leaves no file.
    recorder: OnceLock<Option<Arc<Recorder>>>,
    placements: Mutex<Placements>,
    sites: Mutex<Sites>,
    first_versions: Mutex<FirstVersions>,
    /// Present if the run tells tests apart.
    tests: Option<Mutex<OpenTests>>,
    pub uses: Option<Uses>,
    /// Present if the run has state scope.
    changes: Option<Mutex<Changes>>,
    has_paths: bool,
    wants_class_scope: bool,
    /// Present if the run has relation scope.
    receivers: Option<Mutex<Receivers>>,
    /// Present if the run has context scope.
    contexts: Option<Mutex<Contexts>>,
    /// Present if the run has `--states`.
    calls: Option<Calls>,
    is_explorer: bool,
    /// The modules for which the class path has been recorded.
    modules: Mutex<BTreeSet<String>>,
    /// Only the first note of each kind is worth a record.
    noted: Mutex<BTreeSet<&'static str>>,
}

impl Measurer {
    pub fn for_session(session: Session, command: &str) -> Option<Self> {
        let Orders { project, wishes, relation_scope: has_relations, context_scope, watched, is_explorer } =
            session.orders()?;
        let is_per_test = wishes.per_test;
        let mut index = ClassIndex::new(project.clone());
        if build_tool::is_build_tool(command) {
            index.follow_build(session.folder());
        }
        Some(Self {
            receivers: has_relations.then(Mutex::default),
            contexts: context_scope.then(Mutex::default),
            calls: (!watched.is_empty()).then(|| Calls::of(watched)),
            is_explorer,
            modules: Mutex::default(),
            has_paths: wishes.scopes.path,
            wants_class_scope: wishes.class_scope,
            changes: wishes.scopes.state.then(|| Mutex::new(Changes::new(wishes))),
            uses: is_per_test.then(|| Uses::new(project.folder.clone(), build_tool::is_build_tool(command))),
            session,
            selection: project.selection(),
            in_build_tool: build_tool::is_build_tool(command),
            index: Mutex::new(index),
            project,
            recorder: OnceLock::new(),
            placements: Mutex::new(Placements {
                pages: Pages::new(is_per_test, has_relations, is_explorer),
                known: HashMap::new(),
            }),
            tests: is_per_test.then(Mutex::default),
            sites: Mutex::default(),
            first_versions: Mutex::default(),
            noted: Mutex::default(),
        })
    }

    /// For when the JVM has started, and before any class of the program loads.
    pub fn prepare(&self, jni: Jni) {
        stacks::prepare(jni);
        if self.wants_class_scope {
            jni.in_frame(|| class_scope::prepare(jni, self.contexts.is_some()));
        }
        if self.calls.is_some() || self.is_explorer {
            calls::define_runtime(jni);
        }
        if let Ok(mut placements) = self.placements.lock() {
            placements.pages.prepare(jni);
        }
    }

    /// The bytes to load instead, if any.
    pub fn rewrite(&self, loading: &Loading) -> Option<Vec<u8>> {
        guarded(|| self.add_constants(loading));
        let probed = self.with_probes(loading);
        let probed = self.with_uses(loading, probed.as_deref().unwrap_or(loading.bytes)).or(probed);
        self.with_test_hooks(loading, probed.as_deref().unwrap_or(loading.bytes)).or(probed)
    }

    fn with_uses(&self, loading: &Loading, bytes: &[u8]) -> Option<Vec<u8>> {
        let is_in_project = |name: &str| self.index.lock().is_ok_and(|mut it| !it.find(name).is_empty());
        guarded(|| self.uses.as_ref()?.watch(loading, bytes, is_in_project))
    }

    fn with_test_hooks(&self, loading: &Loading, bytes: &[u8]) -> Option<Vec<u8>> {
        static HAS_RECEIVER: OnceLock<bool> = OnceLock::new();
        let hooked = Hook::add_to(self.tests.as_ref().and(loading.name)?, bytes)?;
        HAS_RECEIVER
            .get_or_init(|| loading.jni.define_boot_class(per_test::RECEIVER).is_some())
            .then_some(hooked)
    }

    fn with_probes(&self, loading: &Loading) -> Option<Vec<u8>> {
        let name =
            loading.name.or_else(|| Some(ducat_classfile::ClassFile::parse(loading.bytes).ok()?.name))?;
        let name = display(name);
        let first = self.first_version(&name, loading);
        let probed = self.probe(&name, loading, first.as_ref());
        match first {
            Some(first) => self.with_fields_of(&first, loading, probed),
            None => probed,
        }
    }

    fn probe(&self, name: &str, loading: &Loading, first: Option<&FirstVersion>) -> Option<Vec<u8>> {
        // Shadows cannot be added to a class that has loaded without them.
        let can_measure = !loading.is_redefinition || first.is_some() || ClassScope::get().is_none();
        match Stage::of(loading.bytes) {
            Stage::Relocated => None,
            Stage::Unplaced => match self.original_to_rewrite(name, loading.bytes) {
                Some(file) if can_measure => self.measure(file, loading),
                _ => self.adopt(name, loading),
            },
            Stage::Original if !can_measure => match self.inliner(name, loading.bytes) {
                Some(file) => self.measure(file, loading),
                None => self.outsider(name, loading),
            },
            Stage::Original => {
                let file = self.original(name, loading).or_else(|| Some(first?.successor(name, loading)));
                let file = file.or_else(|| self.inliner(name, loading.bytes));
                let file = file.or_else(|| self.closure(name, loading.bytes));
                file.and_then(|file| self.measure(file, loading)).or_else(|| self.outsider(name, loading))
            }
        }
    }

    fn files(&self) -> Files<'_> {
        Files { index: &self.index, selection: &self.selection }
    }

    /// In class scope, a class that is not measured may still write the project's fields.
    fn outsider(&self, name: &str, loading: &Loading) -> Option<Vec<u8>> {
        let (bytes, sites, wiring) = ClassScope::get()?.rewrite_outsider(loading.bytes, &self.files())?;
        self.warn_of_blind_methods(name, &wiring);
        if sites == 0 {
            return Some(bytes);
        }
        let table = SiteTable { sites, methods: Vec::new() };
        let pages = &mut self.placements.lock().ok()?.pages;
        let placement = self.reserve(loading.jni, pages, ClassId::of(loading.bytes), &table, &wiring)?;
        relocate(&bytes, placement.page, placement.first).ok()
    }

    fn warn_of_blind_methods(&self, class: &str, wiring: &Wiring) {
        for method in &wiring.blind_methods {
            let warning = format!(
                "{}.{method} has no room for probes, so class scope does not see it overwrite a field.",
                class.replace('/', ".")
            );
            self.write(&[Record::Note(Note::Warning(warning))]);
        }
    }

    /// Notes that a class of the project is loading and, for the first of its module, where its libraries are.
    fn welcome(&self, name: &str, module: &str, loading: &Loading) {
        if let Some(Ok(mut receivers)) = self.receivers.as_ref().map(Mutex::lock) {
            receivers.add_class(name, loading.jvmti);
        }
        if self
            .modules
            .lock()
            .is_ok_and(|mut modules| !modules.contains(module) && modules.insert(module.into()))
        {
            self.write(&[Record::Libraries(ducat_program::with_launched(libraries_of(loading)))]);
        }
    }

    fn measure(&self, file: ClassFile, loading: &Loading) -> Option<Vec<u8>> {
        let class = ClassId::of(&file.bytes);
        let is_own = file.inlined_from.is_empty();
        let changes = self.changes.as_ref().filter(|_| is_own).and_then(|changes| {
            guarded(|| changes.lock().ok()?.of(&file, &self.session, &self.project, loading))
        });
        let extras = Extras { changes: changes.as_ref(), has_paths: self.has_paths && is_own };
        if self.wants_class_scope && ClassScope::get().is_none() {
            self.note("class scope", || Note::Incomplete(NO_CLASS_SCOPE.into()));
        }
        is_own.then(|| self.welcome(&file.name, self.project.module_of(&file.origin), loading));
        let has_relations = is_own && self.receivers.is_some();
        let instrument = || match ClassScope::get() {
            Some(scope) => scope.instrument(&file.bytes, &extras, &self.files(), is_own, has_relations),
            None if has_relations => instrument_with_relations(&file.bytes, &extras, None),
            None => instrument_with(&file.bytes, &extras).map(|it| (it, Wiring::default())),
        };
        let rewritten = guarded(|| Some(instrument().map_err(|error| error.to_string())))
            .unwrap_or_else(|| Err("ducat failed while rewriting it".into()));
        let name = file.name.replace('.', "/");
        let origin = file.origin.clone();
        let mut file = Some(file);
        let placed = rewritten.and_then(|(it, wiring)| {
            self.warn_of_blind_methods(&name, &wiring);
            let placed = self.place(loading.jni, class, &it.bytes, (it.table, &wiring), &mut file)?;
            if let Some(scope) = ClassScope::get().filter(|_| !wiring.shadows.is_empty()) {
                let loader = loading.jni.weak(loading.loader).ok_or(NO_RUNTIME)?;
                scope.ledger.lock().map_err(|_| NO_RUNTIME)?.add_class(&name, loader, class, wiring.shadows);
            }
            let placed =
                is_own.then(|| self.with_contexts(class, &name, &placed)).flatten().unwrap_or(placed);
            if is_own && !loading.is_redefinition {
                self.remember(&name, origin, loading, &placed);
            }
            Ok(self.with_calls(&name, &placed).unwrap_or(placed))
        });
        let refuse = |reason| {
            self.write(
                &file
                    .map(Record::Class)
                    .into_iter()
                    .chain([Record::Refused { class, reason }])
                    .collect::<Vec<_>>(),
            )
        };
        placed.map_err(refuse).ok()
    }

    /// Relocates a class that was rewritten ahead of time. It cannot run otherwise, selected or not.
    fn adopt(&self, name: &str, loading: &Loading) -> Option<Vec<u8>> {
        self.welcome(&name.replace('/', "."), "", loading);
        let placed = Prepared::read(loading.bytes).map_err(|error| error.to_string()).and_then(|prepared| {
            if let Some(changes) = Prepared::changes(loading.bytes) {
                self.write(&[Record::Changes { class: prepared.original, changes }]);
            }
            self.place(
                loading.jni,
                prepared.original,
                loading.bytes,
                (prepared.table, &Wiring::default()),
                &mut None,
            )
        });
        placed
            .map_err(|reason| {
                warn(format_args!("{name} cannot run: {reason}. Instrument its original again."))
            })
            .ok()
    }

    /// Gives a rewritten class its sites. The first time, that records its table and takes its file.
    fn place(
        &self,
        jni: Jni,
        class: ClassId,
        bytes: &[u8],
        (table, wiring): (SiteTable, &Wiring),
        file: &mut Option<ClassFile>,
    ) -> Result<Vec<u8>, String> {
        let mut guard = self.placements.lock().map_err(|_| NO_RUNTIME)?;
        let Placements { pages, known } = &mut *guard;
        let key = (class, table.sites);
        let placement = match known.get(&key).filter(|_| wiring.links.is_empty()) {
            Some(&placement) => placement,
            None => {
                let placement = self.reserve(jni, pages, class, &table, wiring).ok_or(NO_RUNTIME)?;
                let sites = Record::Sites { class, first_site: placement.first_site(), table };
                self.write(&file.take().map(Record::Class).into_iter().chain([sites]).collect::<Vec<_>>());
                known.insert(key, placement);
                placement
            }
        };
        drop(guard);
        relocate(bytes, placement.page, placement.first).map_err(|error| error.to_string())
    }

    fn reserve(
        &self,
        jni: Jni,
        pages: &mut Pages,
        class: ClassId,
        table: &SiteTable,
        wiring: &Wiring,
    ) -> Option<Placement> {
        let Some(placement) = pages.reserve(jni, table.sites) else {
            self.note("runtime", || Note::Incomplete(RAN_UNMEASURED.into()));
            return None;
        };
        let mut sites = self.sites.lock().ok()?;
        for (page, seen) in pages.fresh.drain(..) {
            sites.take_over(page, seen);
        }
        sites.add(placement, table, &wiring.reads);
        if let Some(scope) = ClassScope::get() {
            scope.ledger.lock().ok()?.add_sites(class, placement.first_site(), wiring);
        }
        drop(sites);
        if let Some(receivers) = &self.receivers {
            receivers.lock().ok()?.add_sites(class, placement.first_site(), table);
        }
        Some(placement)
    }

    /// Records an event, and returns the bits that its site need not report again.
    pub fn publish(&self, jni: Jni, number: u32, bits: u32) -> Option<u32> {
        self.sites.lock().ok()?.report(jni, number, bits, || {
            let claim = ClassScope::get().and_then(|scope| scope.ledger.lock().ok()?.claim(number, bits));
            if let Some(claim) = claim {
                self.write(&[claim]);
            }
            self.recorder().map(|it| it.hit(number, bits))
        })
    }

    pub fn follow_test(&self, jni: Jni, event: Event) {
        self.uses.as_ref().and_then(|uses| uses.follow_test(jni, &event));
        if event.is_test {
            self.cross_boundaries(jni, |tests| tests.follow(jni, event));
        }
    }

    /// The lock on the tests keeps the journal in the order of events.
    fn cross_boundaries(
        &self,
        jni: Jni,
        boundaries: impl FnOnce(&mut OpenTests) -> Vec<Boundary>,
    ) -> Option<()> {
        let mut tests = self.tests.as_ref()?.lock().ok()?;
        for boundary in boundaries(&mut tests) {
            let hits = self.sites.lock().ok()?.cross_boundary(jni);
            self.write(&[Record::Boundary { hits, boundary }]);
            if self.receivers.is_some() {
                self.placements.lock().ok()?.pages.start_round(jni);
            }
        }
        Some(())
    }

    pub fn finish(&self, jni: Jni) {
        let receivers = self.placements.lock().ok().and_then(|placements| {
            placements.pages.flush(jni);
            placements.pages.receivers(jni)
        });
        // Outside the lock, since a meeting may need another site.
        receivers.map(|receivers| jni.call(receivers, c"flush"));
        self.cross_boundaries(jni, |tests| tests.abandon_all(jni));
        if let Some(records) = self.uses.as_ref().and_then(|uses| uses.finish(jni)) {
            self.write(&records);
        }
        self.note_shortages(jni);
        if let Some(Some(recorder)) = self.recorder.get() {
            // A failure is noted in the ring.
            let _ = recorder.finish();
        }
    }

    fn recorder(&self) -> Option<&Arc<Recorder>> {
        let create = || {
            let folder = self.session.folder();
            let fail = |error| warn(format_args!("cannot record into {}: {error}", folder.display()));
            Recorder::create(folder).map_err(fail).ok()
        };
        self.recorder.get_or_init(create).as_ref()
    }

    fn write(&self, records: &[Record]) {
        // A failure is noted in the ring.
        let _ = self.recorder().map(|recorder| recorder.write(records));
    }

    fn note(&self, kind: &'static str, note: impl FnOnce() -> Note) {
        if self.noted.lock().is_ok_and(|mut noted| noted.insert(kind)) {
            self.write(&[Record::Note(note())]);
        }
    }
}
