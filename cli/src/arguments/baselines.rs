//! The flags of the commands that write what a team checks in.

use clap::Args;
use ducat_coverage::RequirementId;
use ducat_data::{Scope, ScopeSet};

use super::results::ResultFlags;
use super::values::{gap_id, scope_parser};
use super::whole_program::AnalysisFlags;

#[derive(Args)]
pub struct BaselineFlags {
    #[command(flatten)]
    pub result: ResultFlags,
    /// Write it even if the run is incomplete, as when a test kills a JVM
    #[arg(long)]
    pub allow_incomplete: bool,
}

#[derive(Args)]
pub struct AcceptFlags {
    /// As `ducat gaps` or `ducat explain` shows it
    #[arg(value_name = "ID", required = true, value_parser = gap_id)]
    pub ids: Vec<RequirementId>,
    /// Why no test is to cover it
    #[arg(long, value_name = "TEXT")]
    pub reason: String,
    /// Also accept the missed pairs that have the same cause, such as all of a method that never ran
    #[arg(long)]
    pub all: bool,
    /// The scope of the id [default: any that the run recorded]
    #[arg(long, value_parser = scope_parser(ScopeSet::all()))]
    pub scope: Option<Scope>,
    /// In context scope, how much of each call chain tells tuples apart, from 0 to 3 [default: 3]
    #[arg(long, value_name = "N")]
    pub level: Option<u8>,
    #[command(flatten)]
    pub program: AnalysisFlags,
}

impl AcceptFlags {
    pub fn result(&self) -> ResultFlags {
        ResultFlags {
            scope: self.scope,
            level: self.level,
            program: self.program.clone(),
            ..ResultFlags::default()
        }
    }
}
