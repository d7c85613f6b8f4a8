//! Lets a plugin's reports and its gate read a baseline once. One from a data folder costs a whole report.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ducat_coverage::baseline::{Baseline, GapScope};

/// What one baseline gives in each scope that was asked for.
#[derive(Default)]
pub struct SharedBaselines(Mutex<Vec<Arc<Baseline>>>);

impl SharedBaselines {
    pub fn get_or_read(
        &self,
        scope: GapScope,
        read: impl FnOnce() -> Result<Baseline>,
    ) -> Result<Arc<Baseline>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(baseline) = known.iter().find(|baseline| baseline.scope == scope) {
            return Ok(baseline.clone());
        }
        let baseline = Arc::new(read()?);
        known.push(baseline.clone());
        Ok(baseline)
    }
}
