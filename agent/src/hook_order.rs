//! Puts the load hook behind the agents that must see a class as it was compiled.
//!
//! JaCoCo hashes the bytes that it is given, Kover counts their jumps, and a weaver matches their instructions. Behind
//! any other agent ducat would gain nothing, so it stays where the command line has put it.
//!
//! A JVM calls the hooks of the environments that cannot retransform, and then of those that can, each in the order in
//! which they were made. An agent's environments are made before any class loads.

use std::sync::Mutex;

use ducat_classfile::ClassName;
use jni::JNIEnv;

use crate::jvm::expect_references;
use crate::jvm::jvmti::{Callbacks, Event, Jvmti, LoadHook, MANY_CLASSES};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    AsListed,
    BehindPlainAgents,
    BehindRetransformingAgents,
}

/// The position, and the environment that has the hook once it has moved.
static CURRENT: Mutex<(Position, Option<Jvmti>)> = Mutex::new((Position::AsListed, None));

/// Where the hook must be in a JVM that has this class.
fn position_needed_for(class: &ClassName) -> Position {
    match class.as_bytes() {
        b"org/aspectj/weaver/loadtime/Agent" => Position::BehindPlainAgents,
        // Each release of JaCoCo has its own package.
        name if name.starts_with(b"org/jacoco/agent/rt/") && name.ends_with(b"/PreMain") => {
            Position::BehindPlainAgents
        }
        b"kotlinx/kover/jvmagent/KoverJvmAgentPremain" | b"com/intellij/rt/coverage/main/CoveragePremain" => {
            Position::BehindRetransformingAgents
        }
        _ => Position::AsListed,
    }
}

/// For the agents that have started before ducat's. `first` is the environment that has the hook.
pub fn yield_to_started_agents<Hook: LoadHook>(env: &mut JNIEnv, first: Jvmti) {
    expect_references(env, MANY_CLASSES);
    for class in first.loaded_classes(env) {
        if let Some(name) = first.class_name(&class) {
            yield_to::<Hook>(env, first, &name);
        }
    }
}

/// Moves the hook if `class` starts an agent that must come first. `caller` is an environment that has had the hook.
pub fn yield_to<Hook: LoadHook>(env: &JNIEnv, caller: Jvmti, class: &ClassName) {
    let needed = position_needed_for(class);
    if needed == Position::AsListed {
        return;
    }
    let Ok(mut current) = CURRENT.lock() else { return };
    let (position, holder) = *current;
    let later = match needed {
        _ if needed <= position => return,
        Position::BehindRetransformingAgents => Jvmti::for_retransforming(env),
        _ => Jvmti::new(env),
    };
    if let Ok(later) = later {
        later.set_callbacks(&Callbacks::with_load_hook::<Hook>());
        later.enable(Event::ClassFileLoadHook);
        holder.unwrap_or(caller).disable(Event::ClassFileLoadHook);
        *current = (needed, Some(later));
    }
}
