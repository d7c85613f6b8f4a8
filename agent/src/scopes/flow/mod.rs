//! Flow scope: gives each class its plan, and turns the tags that a use meets into claims.

mod plans;

use std::collections::HashMap;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, OnceLock};

use ducat_data::{ClassId, Fact, StoredClass, Tag};
use ducat_instrumenter::{FlowUse, Instrumented, Options, Role};
use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::jint;

use super::{ScopeRecorder, Started, threads};
use crate::jvm::jvmti::LoadingClass;
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{self, guarded};
use crate::recording::{Event, OpenSite, ProbeSite, Recording};
use plans::Plans;

const CANNOT_START: &str = "a JVM did not record flow scope. Either its heap is too small, so raise its -Xmx, or it \
    does not let ducat tell its threads apart. `--scope method` records without it.";

static RECORDER: OnceLock<FlowRecorder> = OnceLock::new();

struct FlowRecorder {
    recording: &'static Recording,
    runtime: RuntimeClass,
    /// A copy of the runtime's field of this name, which goes up at each test boundary.
    round: AtomicI32,
    plans: Mutex<Plans>,
    uses: Mutex<Uses>,
}

#[derive(Default)]
struct Uses {
    /// By the site that the use's probe passes.
    by_site: HashMap<ProbeSite, (FlowUse, OpenSite)>,
    events: HashMap<(ProbeSite, Tag), Event>,
}

pub(super) fn start(env: &mut JNIEnv, recording: &'static Recording) -> Started {
    let runtime = define_runtime(env).map_err(|_| CANNOT_START)?;
    let round = AtomicI32::new(1);
    Ok(RECORDER.get_or_init(|| FlowRecorder {
        recording,
        runtime,
        round,
        plans: Mutex::default(),
        uses: Mutex::default(),
    }))
}

fn define_runtime(env: &mut JNIEnv) -> jvm::Result<RuntimeClass> {
    threads::define_runtime(env)?;
    RuntimeClass::define(env, runtime_class!("DucatClosure"))?;
    let runtime = RuntimeClass::define(env, runtime_class!("DucatFlows"))?;
    runtime.call(env, "link")?;
    Ok(runtime)
}

impl ScopeRecorder for FlowRecorder {
    fn fill_in_options(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        original: &StoredClass,
        options: &mut Options,
    ) {
        if options.role == Role::Measured {
            let scopes = options.scopes;
            let libraries = || self.recording.libraries_of(env, class.loader);
            options.flow_plan =
                guarded(|| self.plans.lock().ok()?.of(original, self.recording, scopes, libraries));
        }
    }

    fn add_sites(&self, class: ClassId, first_site: ProbeSite, instrumented: &Instrumented) {
        let Ok(mut uses) = self.uses.lock() else { return };
        for &used in &instrumented.flow_uses {
            let open = OpenSite::new(class, used.method, first_site, used.site);
            uses.by_site.insert(first_site.plus(used.site), (used, open));
        }
    }

    fn cross_test_boundary(&self, env: &mut JNIEnv) {
        let round = self.round.fetch_add(1, Ordering::Relaxed) + 1;
        let _ = self.runtime.set_int(env, "round", round);
    }
}

impl FlowRecorder {
    /// The event that stands for a use's meeting with an origin. Its claim is then in the journal.
    fn event_for(&self, env: &mut JNIEnv, site: ProbeSite, origin: Tag) -> Option<Event> {
        let mut uses = self.uses.lock().ok()?;
        if let Some(&event) = uses.events.get(&(site, origin)) {
            return Some(event);
        }
        let (used, open) = uses.by_site.get_mut(&site)?;
        let event = open.claim(env, self.recording, Fact::Flowed { to: used.to, exit: used.exit, origin })?;
        uses.events.insert((site, origin), event);
        Some(event)
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatFlows_publish(mut env: JNIEnv, _: JClass, site: jint, tag: jint) {
    guarded(|| {
        let recorder = RECORDER.get()?;
        let event = recorder.event_for(&mut env, ProbeSite::numbered(site as u32), Tag::from_number(tag))?;
        event.report(&mut env, recorder.recording);
        Some(())
    });
}
