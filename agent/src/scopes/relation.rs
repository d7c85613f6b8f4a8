//! Relation scope: turns the classes of the receivers that a site meets into claims.
//!
//! Which classes come is known only as they do. Each gets the next bit of its site, and a site that has used up
//! its 32 gets another. From there on it is an event like any other.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, OnceLock};

use ducat_classfile::ClassName;
use ducat_data::{Claim, ClassId, Fact, Layer, NameHash, Note};
use ducat_instrumenter::Instrumented;
use indexmap::IndexMap;
use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::jint;

use super::{RAN_UNMEASURED, ScopeRecorder, Started};
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{self, guarded};
use crate::recording::{ProbeSite, Recording};

/// What follows the name of the class that made a lambda, in the name of the lambda's class.
const LAMBDA: &str = "$$Lambda";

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
    /// The project's classes that have loaded, by dotted name. The runtime knows each by one more than its index.
    classes: IndexMap<String, NameHash>,
    /// By the site that the statement's probe passes.
    statements: HashMap<ProbeSite, Statement>,
    /// For such a site and the index of a class, the event that stands for their meeting.
    events: HashMap<(ProbeSite, usize), Event>,
}

/// A call or a field access whose receiver is watched.
struct Statement {
    class: ClassId,
    method: u16,
    offset: u16,
    /// The site that has the next bit, as the first site of a table and a number in that table.
    first_site: ProbeSite,
    site_in_table: u16,
    /// 0 once that site has none left.
    next_bit: u32,
}

#[derive(Clone, Copy)]
struct Event {
    site: ProbeSite,
    bit: u32,
}

pub(super) fn start(env: &mut JNIEnv, recording: &'static Recording) -> Started {
    let runtime = define_runtime(env).map_err(|_| RAN_UNMEASURED)?;
    let round = AtomicI32::new(1);
    Ok(RECORDER.get_or_init(|| RelationRecorder { recording, runtime, round, receivers: Mutex::default() }))
}

fn define_runtime(env: &mut JNIEnv) -> jvm::Result<RuntimeClass> {
    RuntimeClass::define(env, runtime_class!("DucatReceiver"))?;
    let runtime = RuntimeClass::define(env, runtime_class!("DucatReceivers"))?;
    runtime.call(env, "link")?;
    Ok(runtime)
}

impl ScopeRecorder for RelationRecorder {
    fn note_project_class(&self, name: &ClassName) {
        if let Ok(mut receivers) = self.receivers.lock() {
            receivers.classes.entry(name.dotted()).or_insert_with_key(|name| NameHash::of(name));
        }
    }

    fn add_sites(&self, class: ClassId, first_site: ProbeSite, instrumented: &Instrumented) {
        let Ok(mut receivers) = self.receivers.lock() else { return };
        for sites in &instrumented.table.methods {
            for &Claim { site, fact, .. } in &sites.claims {
                if let Fact::Watched(Layer::Receiver(offset)) = fact {
                    let method = sites.method;
                    let statement =
                        Statement { class, method, offset, first_site, site_in_table: site, next_bit: 1 };
                    receivers.statements.insert(first_site.plus(site), statement);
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
    /// The index of the project's class which it is or, for a lambda, which made it.
    fn index_of(&self, class: &JClass) -> Option<usize> {
        let name = self.recording.jvmti.class_name(class)?.dotted();
        let classes = &self.receivers.lock().ok()?.classes;
        classes.get_index_of(&name).or_else(|| {
            let (maker, _) = name.rsplit_once(LAMBDA)?;
            classes.get_index_of(maker)
        })
    }

    /// The event that stands for a statement's meeting with a class. Its claim is then in the journal.
    fn event_for(&self, env: &mut JNIEnv, site: ProbeSite, class_index: usize) -> Option<Event> {
        let Recording { sites, journal, .. } = self.recording;
        let mut receivers = self.receivers.lock().ok()?;
        if let Some(&event) = receivers.events.get(&(site, class_index)) {
            return Some(event);
        }
        let (_, &met) = receivers.classes.get_index(class_index)?;
        let statement = receivers.statements.get_mut(&site)?;
        if statement.next_bit == 0 {
            let Some(fresh) = sites.reserve(env, &[0]) else {
                journal.note_once(RAN_UNMEASURED, || Note::Incomplete(RAN_UNMEASURED.into()));
                return None;
            };
            *statement = Statement { first_site: fresh, site_in_table: 0, next_bit: 1, ..*statement };
        }
        let fact = Fact::Received { at: statement.offset, class: met };
        let claim = Claim { site: statement.site_in_table, mask: statement.next_bit, fact };
        journal.write_late_claim(statement.class, statement.first_site, statement.method, claim);
        let event = Event { site: statement.first_site.plus(claim.site), bit: claim.mask };
        statement.next_bit <<= 1;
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
        let Recording { sites, journal, .. } = recorder.recording;
        sites.report(&mut env, journal, event.site, event.bit, || ())
    });
}
