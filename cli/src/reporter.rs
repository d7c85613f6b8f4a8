//! Turns settings into the options of a report, and shows its progress and its warnings.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ducat_coverage::baseline::{Baseline, GapScope};
use ducat_coverage::wording::scope_flag;
use ducat_coverage::{
    Criterion, Gate, MOST_RANKED_CLASSES, Options, Report, SourceCheck, WholeProgram, scopes,
};
use ducat_data::{ExecutionData, Libraries, Scope};
use ducat_run::baselines::{self, Source};
use ducat_run::{Workspace, classes, stored};

use crate::arguments::Format;
use crate::progress::Progress;
use crate::settings::{ProjectSettings, ResultSettings};
use crate::terminal;

/// In the data folder.
const CACHE: &str = "analysis.cache";
/// Fewer are analysed in about a second.
const LEAST_CACHED_CLASSES: usize = 2000;

#[derive(Clone, Copy)]
pub struct Reporter<'r> {
    pub project: &'r ProjectSettings,
    pub settings: &'r ResultSettings,
}

/// What differs between the reports of commands with the same settings.
#[derive(Clone, Copy)]
pub struct Request<'r> {
    pub scope: Scope,
    /// Chooses classes by their dotted names.
    pub shows: &'r (dyn Fn(&str) -> bool + Sync),
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To show a stored run, whose sources may have changed since.
    StoredRun,
    /// The same, for a person to read and no program. By default that has the gaps of flow scope too.
    Reading,
    /// To compare another run with this one.
    Baseline,
    /// To rank the requirements of a stored run by their tests.
    Suspects,
    /// To sum up the run that has just ended.
    NewRun,
    /// To list the requirements of classes that have not run.
    WithoutRun,
    /// To give a search the requirements that it is to cover.
    Goals,
}

impl Purpose {
    pub fn of_format(format: Format) -> Self {
        if matches!(format, Format::Text | Format::Html) { Self::Reading } else { Self::StoredRun }
    }
}

impl<'r> Reporter<'r> {
    pub fn workspace(&self) -> &'r Workspace {
        &self.project.workspace
    }

    /// The stored run, which must have recorded all that the settings and the `gates` ask about.
    pub fn load(&self, gates: &[Gate]) -> Result<ExecutionData> {
        let ResultSettings { scope, criterion, .. } = *self.settings;
        let mut run = stored::load(self.workspace(), self.project.shown_classes)?;
        let mut criteria = gates.iter().map(|gate| gate.criterion).chain([criterion]);
        if criteria.any(|criterion| criterion == Criterion::AllDuPaths) {
            if let Some(reason) = scopes::lacks(scope, Criterion::AllDuPaths) {
                bail!(reason);
            }
            ensure_recorded(Scope::Path, &run)?;
        }
        ensure_recorded(scope, &run)?;
        stored::prepare_for(scope, self.workspace(), &mut run);
        Ok(run)
    }

    /// The scope for a result that has only the lines, branches and pairs of methods, and so no use for an analysis of
    /// the whole program.
    pub fn scope_without_analysis(&self) -> Scope {
        let scope = self.settings.scope;
        if scopes::rules(scope).analysis.is_some() { Scope::Method } else { scope }
    }

    /// The report of the classes that `--include` and `--exclude` leave.
    pub fn of_selected(&self, data: &ExecutionData, purpose: Purpose) -> Result<Report> {
        let selection = self.workspace().selection();
        self.build(
            data,
            Request { scope: self.settings.scope, shows: &|class| selection.has(class), purpose },
        )
    }

    pub fn build(&self, data: &ExecutionData, request: Request) -> Result<Report> {
        let report = self.build_without_warning(data, request)?;
        terminal::warn_of_all(&report.warnings);
        Ok(report)
    }

    pub fn build_without_warning(&self, data: &ExecutionData, request: Request) -> Result<Report> {
        let baseline =
            self.settings.baseline.as_deref().map(|path| self.baseline(path, request)).transpose()?;
        let build =
            |options: &Options| Report::build(data, &Options { baseline: baseline.as_deref(), ..*options });
        Ok(self.with_options(data, request, build)?)
    }

    fn baseline(&self, path: &Path, request: Request) -> Result<Arc<Baseline>> {
        let read = || self.read_baseline(path, request);
        match &self.settings.shared_baselines {
            Some(shared) if request.scope == self.settings.scope => {
                shared.get_or_read(self.settings.gap_scope(), read)
            }
            _ => read().map(Arc::new),
        }
    }

    /// A data folder is judged with today's settings, so that only the code and the tests can differ.
    fn read_baseline(&self, path: &Path, request: Request) -> Result<Baseline> {
        let shown = path.display();
        let scope = self.settings.gap_scope();
        match baselines::read(self.workspace(), path)? {
            Source::File(baseline) => {
                let GapScope { scope: written, level } = baseline.scope;
                let level = level.map_or(String::new(), |level| format!(" --level {level}"));
                ensure!(
                    baseline.scope == scope,
                    "the baseline {shown} is of {}, and this result is of {scope}. Add --scope {written}{level}, or write the baseline again.",
                    baseline.scope
                );
                Ok(baseline)
            }
            Source::Data(mut run) => {
                ensure_recorded(scope.scope, &run)
                    .with_context(|| format!("the baseline {shown} will not do"))?;
                stored::prepare_for(request.scope, self.workspace(), &mut run);
                let reporter = Reporter { settings: &self.settings.of_whole_project(), ..*self };
                let report = reporter
                    .build_without_warning(&run, Request { purpose: Purpose::Baseline, ..request })?;
                Ok(Baseline::of(&report, &run, scope, &shown.to_string()))
            }
        }
    }

    pub fn ensure_some_class(&self, run: &ExecutionData) -> Result<()> {
        let selection = self.workspace().selection();
        ensure!(
            classes::of_run(run).any(|class| selection.has(&class.name)),
            "--include and --exclude leave no class. A glob is a name, as in 'shop.*', or a path, as in '**/shop/**'."
        );
        Ok(())
    }

    pub fn with_options<T>(
        &self,
        data: &ExecutionData,
        request: Request,
        work: impl FnOnce(&Options) -> T,
    ) -> T {
        let Request { scope, shows, purpose } = request;
        let Self { project, settings } = self;
        let workspace = &project.workspace;
        let program = settings.program.in_scope(scope);
        let progress = Progress::new("Analysing classes", Some(data.classes.len()));
        let is_of_latest_run = !matches!(purpose, Purpose::Baseline | Purpose::WithoutRun);
        let cache = (is_of_latest_run && data.classes.len() >= LEAST_CACHED_CLASSES)
            .then(|| workspace.data.join(CACHE));
        let options = Options {
            scope,
            p_use: settings.p_use,
            project: &workspace.project_of(data),
            source_folders: &workspace.sources,
            source_check: match purpose {
                Purpose::StoredRun | Purpose::Reading | Purpose::Baseline | Purpose::Suspects => {
                    SourceCheck::Verify
                }
                Purpose::NewRun | Purpose::WithoutRun | Purpose::Goals => SourceCheck::Trust,
            },
            include: &workspace.include,
            exclude: &workspace.exclude,
            shows,
            // A search for tests is about the class that the user has named.
            shows_generated: project.include_generated || purpose == Purpose::Goals,
            shows_flow_gaps: !settings.is_scope_flagged
                && match purpose {
                    Purpose::Reading | Purpose::Goals => true,
                    Purpose::NewRun => data.classes.len() <= MOST_RANKED_CLASSES,
                    _ => false,
                },
            ignore: &settings.ignore,
            ignore_annotations: &settings.ignore_annotations,
            ignore_assert_failures: settings.ignore_assert_failures,
            accepted: Some(&project.accepted),
            baseline: None,
            diff: settings.diff.as_deref(),
            keeps_proofs: purpose == Purpose::Goals,
            needs_tests: purpose == Purpose::Suspects,
            whole_program: WholeProgram {
                analysis: program.analysis,
                main: &program.main,
                budget: program.budget,
                level: settings.level,
                libraries: &|| self.libraries(data, purpose),
            },
            cache: cache.as_deref(),
            on_class: &|| progress.step(),
        };
        work(&options)
    }

    fn libraries(&self, data: &ExecutionData, purpose: Purpose) -> Libraries {
        match purpose {
            Purpose::WithoutRun => self.workspace().libraries_beside(&data.project),
            _ => self.workspace().libraries_of(data),
        }
    }
}

fn ensure_recorded(scope: Scope, run: &ExecutionData) -> Result<()> {
    ensure!(
        scope == Scope::Method || run.scopes().contains(scope),
        "the data has no {scope} scope. Measure again, as in: ducat run{} -- mvn test",
        scope_flag(scope)
    );
    Ok(())
}
