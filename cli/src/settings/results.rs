//! The settings of a report: its scope, its criterion, and what counts in it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ducat_coverage::baseline::GapScope;
use ducat_coverage::{Criterion, Gate, PUseRule, scopes};
use ducat_data::{Scope, ScopeSet};
use ducat_program::contexts::ContextLevel;
use ducat_render::text::Layout;

use super::analysis::AnalysisSettings;
use super::file::SettingsFile;
use crate::arguments::{
    AnalysisFlags, CheckFlags, CountingFlags, Format, GapsFlags, ReportFlags, ResultFlags, SuspectsFlags,
};
use crate::shared_baselines::SharedBaselines;

#[derive(Clone)]
pub struct ResultSettings {
    pub scope: Scope,
    /// Whether a flag has named it.
    pub is_scope_flagged: bool,
    /// What methods are ranked by.
    pub criterion: Criterion,
    pub level: ContextLevel,
    pub p_use: PUseRule,
    /// The git revision since which changes count.
    pub diff: Option<String>,
    /// The file or data folder to compare with.
    pub baseline: Option<PathBuf>,
    /// Present if several results of one command compare the same classes with that baseline.
    pub shared_baselines: Option<Arc<SharedBaselines>>,
    pub ignore: Vec<String>,
    pub ignore_annotations: Vec<String>,
    pub ignore_assert_failures: bool,
    pub program: AnalysisSettings,
    /// Whether a result lists everything, and not only what matters most.
    pub all: bool,
}

pub struct GateSettings {
    pub min: Vec<Gate>,
    pub allow_incomplete: bool,
}

impl GateSettings {
    pub fn resolve(flags: &CheckFlags, file: &SettingsFile) -> Self {
        Self {
            min: if flags.min.is_empty() { file.min.clone() } else { flags.min.clone() },
            allow_incomplete: flags.allow_incomplete || file.allow_incomplete,
        }
    }
}

impl ResultSettings {
    /// For figures in method scope, as at the end of a run.
    pub fn of_summary(program: &AnalysisFlags, file: &SettingsFile) -> Self {
        Self {
            scope: Scope::Method,
            is_scope_flagged: false,
            criterion: Criterion::default(),
            level: ContextLevel::default(),
            p_use: file.p_use.map(PUseRule::from).unwrap_or_default(),
            diff: None,
            baseline: None,
            shared_baselines: None,
            ignore: file.ignore.as_slice().to_vec(),
            ignore_annotations: file.ignore_annotation.as_slice().to_vec(),
            ignore_assert_failures: file.ignore_assert_failures,
            program: AnalysisSettings::resolve(program, file),
            all: file.all,
        }
    }

    /// For `pairs`, `baseline` and `accept`, which are about the whole project.
    pub fn of_pairs(flags: &ResultFlags, file: &SettingsFile) -> Result<Self> {
        Self::resolve(flags, None, &[], ScopeSet::all(), file)
    }

    /// For `gaps`, `explain` and `graph`. Relation scope has the pairs of method scope, so the file's is not worth its analysis.
    pub fn of_one_place(flags: &ResultFlags, file: &SettingsFile) -> Result<Self> {
        Self::resolve(flags, None, &[], ScopeSet::all() - Scope::Relation, file)
    }

    pub fn of_gaps(flags: &GapsFlags, file: &SettingsFile) -> Result<Self> {
        let diff = flags.diff.clone().or(file.diff.clone());
        // The file's baseline is for the gate. Here it would hide all the gaps that are worth closing.
        Ok(Self { diff, baseline: flags.baseline.clone(), ..Self::of_one_place(&flags.result, file)? })
    }

    pub fn of_suspects(flags: &SuspectsFlags, file: &SettingsFile) -> Result<Self> {
        let settings = Self::resolve(&flags.result, None, &[], without_analysis(), file)?;
        Ok(Self { all: flags.all || file.all, ..settings })
    }

    pub fn of_report(flags: &ReportFlags, format: Format, file: &SettingsFile) -> Result<Self> {
        let has_baseline = flags.counting.baseline.is_some() || file.baseline.is_some();
        let usual = usual_scopes(format, has_baseline);
        let settings =
            Self::resolve(&flags.result, flags.criterion, &[], usual, file)?.counting(&flags.counting, file);
        let baseline = settings.baseline.clone().filter(|_| !format.has_only_counters());
        Ok(Self { all: flags.all || file.all, baseline, ..settings })
    }

    pub fn of_check(flags: &CheckFlags, gates: &GateSettings, file: &SettingsFile) -> Result<Self> {
        let settings = Self::resolve(&flags.result, None, &gates.min, ScopeSet::all(), file)?;
        Ok(Self { all: flags.all || file.all, ..settings.counting(&flags.counting, file) })
    }

    /// A flag may name any scope, but the file only one of the `usual` ones of this result.
    fn resolve(
        flags: &ResultFlags,
        criterion: Option<Criterion>,
        gates: &[Gate],
        usual: ScopeSet,
        file: &SettingsFile,
    ) -> Result<Self> {
        let (scope, criterion) = scope_and_criterion(flags.scope, criterion, gates, usual, file)?;
        let mut level = ContextLevel::default();
        if let Some(number) = flags.level.or(file.level) {
            let named = ContextLevel::ALL.get(usize::from(number));
            level = *named.with_context(|| format!("there is no level {number}. Give 0, 1, 2 or 3."))?;
        }
        ensure!(
            scope == Scope::Context || flags.level.is_none(),
            "only context scope has levels. Add --scope context."
        );
        Ok(Self {
            scope,
            is_scope_flagged: flags.scope.is_some(),
            criterion,
            level,
            ignore: file.ignore.unless(&flags.ignore),
            ignore_annotations: file.ignore_annotation.unless(&flags.ignore_annotation),
            ignore_assert_failures: flags.ignore_assert_failures || file.ignore_assert_failures,
            ..Self::of_summary(&flags.program, file)
        })
    }

    /// For the report that a baseline is made of.
    pub fn of_whole_project(&self) -> Self {
        Self { diff: None, baseline: None, ..self.clone() }
    }

    pub fn gap_scope(&self) -> GapScope {
        GapScope::new(self.scope, self.level)
    }

    pub fn layout(&self) -> Layout {
        Layout { everything: self.all, ranks_gaps: true, criterion: self.criterion }
    }

    /// For one of the scopes of an HTML report. What was asked of the scope that it opens in holds for no other.
    pub fn in_scope(&self, scope: Scope) -> Self {
        if scope == self.scope {
            return self.clone();
        }
        let baseline = self.baseline.clone().filter(|_| GapScope::new(scope, self.level) == self.gap_scope());
        Self {
            scope,
            is_scope_flagged: false,
            criterion: scopes::rules(scope).ranked_by,
            baseline,
            ..self.clone()
        }
    }

    fn counting(self, flags: &CountingFlags, file: &SettingsFile) -> Self {
        Self {
            diff: flags.diff.clone().or(file.diff.clone()),
            baseline: flags.baseline.clone().or(file.baseline.clone().map(PathBuf::from)),
            p_use: flags.p_use.map_or(self.p_use, PUseRule::from),
            ..self
        }
    }
}

/// The scopes that need no analysis of the whole program.
fn without_analysis() -> ScopeSet {
    ScopeSet::all().iter().filter(|&scope| scopes::rules(scope).analysis.is_none()).collect()
}

/// The scopes that a report takes from a list of those to record. What other tools read does not pay for an analysis
/// unless a flag asks for it, or it must be in the scope of a baseline.
pub(super) fn usual_scopes(format: Format, has_baseline: bool) -> ScopeSet {
    if matches!(format, Format::Text | Format::Json | Format::Html)
        || (has_baseline && !format.has_only_counters())
    {
        ScopeSet::all()
    } else {
        without_analysis()
    }
}

/// The scope is the flag's, or else the first usual one of the file's. But a criterion such as all-relations, which only one scope
/// has, selects that scope, provided that the pairs stay the same.
fn scope_and_criterion(
    scope_flag: Option<Scope>,
    criterion_flag: Option<Criterion>,
    gates: &[Gate],
    usual: ScopeSet,
    file: &SettingsFile,
) -> Result<(Scope, Criterion)> {
    let named =
        scope_flag.or(file.scope.iter().copied().find(|&scope| usual.contains(scope))).unwrap_or_default();
    let may_change = scopes::rules(named).has_method_pairs;
    // The file's criterion is for whichever scope is shown without a flag.
    let suits = |&criterion: &Criterion| {
        only_scope_with(criterion)
            .is_none_or(|owner| usual.contains(owner) && may_change && scope_flag.is_none())
    };
    let criterion = criterion_flag.or(file.criterion.filter(suits));

    let of_gates = gates.iter().map(|gate| gate.criterion);
    let scope = match of_gates.clone().chain(criterion).find_map(only_scope_with) {
        Some(owner) if may_change => owner,
        _ => named,
    };
    for demanded in of_gates.chain(criterion_flag) {
        if let Some(reason) = scopes::lacks(scope, demanded) {
            bail!(reason);
        }
    }
    Ok((scope, criterion.unwrap_or(scopes::rules(scope).ranked_by)))
}

/// The scope whose own requirements a criterion counts, unless those are pairs.
fn only_scope_with(criterion: Criterion) -> Option<Scope> {
    if criterion == scopes::rules(Scope::Method).criterion {
        return None;
    }
    ScopeSet::all().iter().find(|&scope| scopes::rules(scope).criterion == criterion)
}
