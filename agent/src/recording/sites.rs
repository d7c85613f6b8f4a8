//! The probe sites of this JVM: hands them out, and takes what they report.

use std::sync::{Mutex, OnceLock};

use ducat_data::{AgentConfig, ScopeSet};
use jni::JNIEnv;

use super::Journal;
use super::pages::{Pages, ProbeRuntime, ProbeSite, Resets};
use super::reports::Reports;
use crate::jvm::in_frame;

pub struct ProbeSites {
    resets: Resets,
    /// Empty if the JVM had no room for it.
    runtime: OnceLock<ProbeRuntime>,
    /// Whoever needs both locks takes this one first.
    pages: Mutex<Pages>,
    reports: Mutex<Reports>,
}

impl ProbeSites {
    pub(super) fn new(config: &AgentConfig) -> Self {
        Self {
            resets: Resets::of(config),
            runtime: OnceLock::new(),
            pages: Mutex::default(),
            reports: Mutex::default(),
        }
    }

    /// Defines the runtime and its first page. That takes stack and heap, which the program may have used up by
    /// the time that its first class loads, and a JVM gives no second try.
    pub fn define_runtime(&self, env: &mut JNIEnv, scopes: ScopeSet) {
        if let Ok(runtime) = in_frame(env, |env| ProbeRuntime::define(env, scopes, self.resets)) {
            self.runtime.get_or_init(|| runtime);
            self.reserve(env, &[]);
        }
    }

    pub fn runtime(&self) -> Option<&ProbeRuntime> {
        self.runtime.get()
    }

    /// Takes sites in a row and returns the first, unless the JVM has no room for another page.
    ///
    /// `complete_masks` has, for each site, the bits after which it has nothing new to report.
    pub fn reserve(&self, env: &mut JNIEnv, complete_masks: &[u32]) -> Option<ProbeSite> {
        let runtime = self.runtime.get()?;
        let mut pages = self.pages.lock().ok()?;
        let reserved = pages.reserve(env, runtime, u16::try_from(complete_masks.len()).ok()?)?;
        let mut reports = self.reports.lock().ok()?;
        if let Some(seen) = reserved.seen_array_of_new_page {
            reports.take_over_page(reserved.first.page(), seen);
        }
        reports.add_sites(reserved.first, complete_masks);
        Some(reserved.first)
    }

    /// Takes an event, and returns the bits that its site need not report again. `None` if it cannot be recorded.
    ///
    /// If any bit is new to this JVM, `before_recording` runs and the event then goes into the ring.
    pub fn report(
        &self,
        env: &mut JNIEnv,
        journal: &Journal,
        site: ProbeSite,
        bits: u32,
        before_recording: impl FnOnce(),
    ) -> Option<u32> {
        let mut reports = self.reports.lock().ok()?;
        if reports.is_new(site, bits)? {
            before_recording();
            if !journal.write_hit(site, bits) {
                return None;
            }
        }
        Some(reports.add(env, site, bits))
    }

    /// The sites and bits since the last test boundary. Those sites then report anew.
    pub fn take_hits_of_test(&self, env: &mut JNIEnv) -> Vec<(u32, u32)> {
        self.reports.lock().map(|mut reports| reports.take_hits_of_test(env)).unwrap_or_default()
    }
}
