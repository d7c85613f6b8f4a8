//! Relation scope: turns the classes of the receivers that a site meets into claims.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, OnceLock};

use ducat_classfile::ClassName;
use ducat_data::{Claim, ClassId, Fact, Layer, NameHash};
use ducat_instrumenter::Instrumented;
use indexmap::IndexSet;
use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::{jboolean, jint};

use super::stand_ins::{StandIn, stand_in};
use super::{ScopeRecorder, Started};
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{self, attempt, guarded};
use crate::recording::{Event, OpenSite, ProbeSite, RAN_UNMEASURED, Recording};

static RECORDER: OnceLock<RelationRecorder> = OnceLock::new();

struct RelationRecorder {
    recording: &'static Recording,
    runtime: RuntimeClass,
    /// A copy of the runtime's field of this name, which goes up at each test boundary.
    round: AtomicI32,
    receivers: Mutex<Receivers>,
}

#[derive(Default)]
struct Receivers {
    /// The project's classes that have loaded, by dotted name.
    classes: IndexSet<String>,
    /// For each of those, its hash and then that of its mocks. The runtime knows each by one more than its index.
    hashes: Vec<NameHash>,
    /// The offset of each call or field access whose receiver is watched, by the site that its probe passes.
    statements: HashMap<ProbeSite, (u16, OpenSite)>,
    /// For such a site and an index into `hashes`, the event that stands for their meeting.
    events: HashMap<(ProbeSite, usize), Event>,
}

pub(super) fn start(env: &mut JNIEnv, recording: &'static Recording) -> Started {
    let runtime = define_runtime(env).map_err(|_| RAN_UNMEASURED)?;
    let round = AtomicI32::new(1);
    Ok(RECORDER.get_or_init(|| RelationRecorder { recording, runtime, round, receivers: Mutex::default() }))
}

fn define_runtime(env: &mut JNIEnv) -> jvm::Result<RuntimeClass> {
    RuntimeClass::define(env, runtime_class!("DucatReceiver"))?;
    RuntimeClass::define(env, runtime_class!("DucatMocks"))?;
    let runtime = RuntimeClass::define(env, runtime_class!("DucatReceivers"))?;
    runtime.call(env, "link")?;
    Ok(runtime)
}

impl ScopeRecorder for RelationRecorder {
    fn note_project_class(&self, name: &ClassName) {
        let name = name.dotted();
        if let Ok(mut receivers) = self.receivers.lock()
            && receivers.classes.insert(name.clone())
        {
            receivers.hashes.extend([NameHash::of(&name), NameHash::of_mock(&name)]);
        }
    }

    fn add_sites(&self, class: ClassId, first_site: ProbeSite, instrumented: &Instrumented) {
        let Ok(mut receivers) = self.receivers.lock() else { return };
        for sites in &instrumented.table.methods {
            for &Claim { site, fact, .. } in &sites.claims {
                if let Fact::Watched(Layer::Receiver(offset)) = fact {
                    let open = OpenSite::new(class, sites.method, first_site, site);
                    receivers.statements.insert(first_site.plus(site), (offset, open));
                }
            }
        }
    }

    fn cross_test_boundary(&self, env: &mut JNIEnv) {
        let round = self.round.fetch_add(1, Ordering::Relaxed) + 1;
        let _ = self.runtime.set_int(env, "round", round);
    }

    /// Has the runtime publish what it could not while a stack or the heap was full.
    fn finish(&self, env: &mut JNIEnv) {
        let _ = self.runtime.call(env, "flush");
    }
}

impl RelationRecorder {
    /// The index of the hash for the project's class which it is, stands for or mocks.
    fn index_of(&self, class: &JClass) -> Option<usize> {
        let name = self.recording.jvmti.class_name(class)?.dotted();
        let classes = &self.receivers.lock().ok()?.classes;
        let index_of = |name: &str| Some(2 * classes.get_index_of(name)?);
        index_of(&name).or_else(|| match stand_in(&name)? {
            StandIn::Real(class) => index_of(class),
            StandIn::Mock(class) => Some(index_of(class)? + 1),
        })
    }

    /// The event that stands for a statement's meeting with a class. Its claim is then in the journal.
    fn event_for(&self, env: &mut JNIEnv, site: ProbeSite, class_index: usize) -> Option<Event> {
        let mut receivers = self.receivers.lock().ok()?;
        if let Some(&event) = receivers.events.get(&(site, class_index)) {
            return Some(event);
        }
        let met = *receivers.hashes.get(class_index)?;
        let (at, open) = receivers.statements.get_mut(&site)?;
        let event = open.claim(env, self.recording, Fact::Received { at: *at, class: met })?;
        receivers.events.insert((site, class_index), event);
        Some(event)
    }
}

/// Gives 0 for a class that is not the project's.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatReceivers_numberOf(_: JNIEnv, _: JClass, class: JClass) -> jint {
    guarded(|| RECORDER.get()?.index_of(&class)).map_or(0, |index| index as jint + 1)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatReceivers_publish(
    mut env: JNIEnv,
    _: JClass,
    site: jint,
    number: jint,
) {
    guarded(|| {
        let recorder = RECORDER.get()?;
        let class_index = usize::try_from(number).ok()?.checked_sub(1)?;
        let event = recorder.event_for(&mut env, ProbeSite::numbered(site as u32), class_index)?;
        event.report(&mut env, recorder.recording);
        Some(())
    });
}

/// The load hook does not see retransformations, but the JVM counts them in each class.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatMocks_isRedefined(
    mut env: JNIEnv,
    _: JClass,
    class: JClass,
) -> jboolean {
    let count =
        guarded(|| attempt(&mut env, |env| env.get_field(&class, "classRedefinedCount", "I")?.i()).ok());
    count.is_some_and(|count| count > 0).into()
}
