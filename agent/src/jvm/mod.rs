//! The boundary with the JVM. Neither a panic nor a Java exception crosses it.
//!
//! Whatever the JVM calls does its work in [`guarded`]. Whatever calls the JVM does so in [`attempt`], as the
//! functions of this module do, since the `jni` crate leaves an exception pending.
//!
//! The crate stays at 0.21. Version 0.22 classifies each exception by loading classes through the thread's context
//! loader. That would run the program's code inside the load hook, under the agent's locks, and when the heap is full.

pub mod hotspot;
pub mod jvmti;
pub mod locations;
pub mod objects;
pub mod runtime;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::JNIEnv;
pub use jni::errors::Result;

/// How many local references JNI promises room for.
const FRAME_CAPACITY: i32 = 16;

/// Gives the default value if `work` panics.
pub fn guarded<T: Default>(work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_default()
}

/// Makes JNI calls, which must stop at the first error, and clears the exception that this may have left.
pub fn attempt<'l, T>(env: &mut JNIEnv<'l>, calls: impl FnOnce(&mut JNIEnv<'l>) -> Result<T>) -> Result<T> {
    let result = calls(env);
    if result.is_err() {
        env.exception_clear()?;
    }
    result
}

/// Makes JNI calls as [`attempt`] does, and frees the local references that they make.
pub fn in_frame<T>(env: &mut JNIEnv, calls: impl FnOnce(&mut JNIEnv) -> Result<T>) -> Result<T> {
    attempt(env, |env| env.with_local_frame(FRAME_CAPACITY, calls))
}

/// Keeps `-Xcheck:jni` quiet about this many local references. HotSpot makes room for them in any case.
pub fn expect_references(env: &mut JNIEnv, count: i32) {
    let _ = attempt(env, |env| env.ensure_local_capacity(count));
}

/// Prints a line on stderr.
pub fn warn(message: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "ducat: {message}");
}
