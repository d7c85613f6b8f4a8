//! Path scope: the pairs of method scope, ranked by their du-paths.
//!
//! Every report with those pairs has their paths if the run recorded them, so this scope adds only the ranking.

use super::{ScopeRules, method};
use crate::Criterion;

pub(super) const RULES: ScopeRules = ScopeRules { ranked_by: Criterion::AllDuPaths, ..method::RULES };
