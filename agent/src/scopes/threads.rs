//! The part of the runtime that tells threads apart, which flow, class and context scope share.

use std::sync::atomic::{AtomicBool, Ordering};

use jni::JNIEnv;

use super::class::define_with_unsafe;
use crate::jvm::Result;
use crate::jvm::runtime::{RuntimeClass, runtime_class};

/// Does nothing after it has once succeeded. The scopes start on one thread.
pub(super) fn define_runtime(env: &mut JNIEnv) -> Result<()> {
    static IS_DEFINED: AtomicBool = AtomicBool::new(false);
    if !IS_DEFINED.load(Ordering::Relaxed) {
        define_with_unsafe(env, runtime_class!("DucatOffHeap"))?;
        RuntimeClass::define(env, runtime_class!("DucatMemo"))?;
        RuntimeClass::define(env, runtime_class!("DucatCall"))?;
        define_with_unsafe(env, runtime_class!("DucatThread"))?.call(env, "link")?;
        IS_DEFINED.store(true, Ordering::Relaxed);
    }
    Ok(())
}
