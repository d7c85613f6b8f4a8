//! `ducat generate`: writes tests for the gaps of a class, for some gaps, or for those of a change.

mod summary;

use std::time::Instant;

use anyhow::{Result, ensure};
use ducat_coverage::{Report, RequirementId};
use ducat_data::{ExecutionData, Scope};
use ducat_explorer::Explorer;
use ducat_explorer::generate::{self, Target};
use ducat_run::explore::targets::Ranked;
use ducat_run::explore::{
    Baseline, ClassUnderTest, RunningExplorer, TestFile, examples, scopes_to_explore, targets,
};
use ducat_run::{Embedded, stored};

use super::states::start_explorer;
use crate::arguments::Format;
use crate::progress::Progress;
use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::{Destination, GenerateSettings, ProjectSettings, Wanted};
use crate::terminal;
use summary::{ClassSummary, Summary};

/// Of the classes of a change, only so many are explored.
const MAX_CHANGED_CLASSES: usize = 10;

struct Generator<'g> {
    reporter: Reporter<'g>,
    settings: &'g GenerateSettings,
    to: &'g Destination,
    embedded: Embedded,
    run: &'g ExecutionData,
}

/// One class, ready for the search.
struct Job<'j> {
    class: &'j str,
    file: &'j TestFile,
    baseline: &'j Baseline<'j>,
    ranked: &'j Ranked<'j>,
    /// The report whose pairs the summary counts.
    counted: &'j Report,
    limit: usize,
    started: Instant,
}

pub fn generate(
    project: &ProjectSettings,
    settings: &GenerateSettings,
    to: &Destination,
    embedded: Embedded,
) -> Result<()> {
    let reporter = Reporter { project, settings: &settings.goals };
    let run = &match settings.wanted {
        Wanted::Class(_) => stored::latest(&project.workspace)?.unwrap_or_default(),
        Wanted::Gaps(_) | Wanted::Changes => reporter.load(&[])?,
    };
    let generator = Generator { reporter, settings, to, embedded, run };
    let classes = match &settings.wanted {
        Wanted::Class(name) => vec![generator.for_class(name)?],
        Wanted::Gaps(ids) => generator.for_gaps(ids)?,
        Wanted::Changes => generator.for_changes()?,
    };
    let summary = Summary { wanted: &settings.wanted, classes };
    terminal::write_result(None, |out| match to.format {
        Format::Json => summary.write_json(out),
        _ => summary.write_text(out),
    })
}

impl Generator<'_> {
    fn for_class(&self, name: &str) -> Result<ClassSummary> {
        let started = Instant::now();
        let workspace = self.reporter.workspace();
        let tested = ClassUnderTest::find(workspace, self.run, name)?;
        let class = &tested.name().to_owned();
        let file = &TestFile::new(workspace, &tested, self.to.output.as_deref())?;
        let explorer = &mut self.start(tested, file)?.explorer;
        let loaded = explorer.classes_as_loaded()?;
        let baseline =
            &terminal::relay(|messages| Baseline::choose(class, self.run, &loaded, file, messages));

        let with_goals = explorer.classes_with_goals();
        let mut scopes = vec![baseline.scope];
        if baseline.is_run && baseline.scope != Scope::Method {
            scopes.insert(0, Scope::Method);
        }
        let report = |scope| self.report(baseline.data, scope, &|class| with_goals.contains(class));
        let reports = scopes.into_iter().map(report).collect::<Result<Vec<_>>>()?;
        let ranked =
            &Ranked::of(&reports, baseline.data, |_| true).only(targets::belonging_to(class, &reports));
        let counted = &reports[reports.len() - 1];
        let limit = self.settings.limit;
        self.write_tests(explorer, Job { class, file, baseline, ranked, counted, limit, started })
    }

    fn for_gaps(&self, ids: &[RequirementId]) -> Result<Vec<ClassSummary>> {
        let mut reports = vec![self.report_of_selected(Scope::Method)?];
        for scope in [Scope::Flow, Scope::Class] {
            if self.run.scopes().contains(scope)
                && ids.iter().any(|&id| targets::find(&reports, id).is_none())
            {
                reports.push(self.report_of_selected(scope)?);
            }
        }
        for &id in ids {
            targets::ensure_missed(&reports, id)?;
        }
        let mut ranked = Ranked::of(&reports, self.run, |id| ids.contains(&id));
        ranked.targets.sort_by_key(|target| ids.iter().position(|&id| id == target.pair.id));
        self.for_targets(&ranked, &reports[0], usize::MAX)
    }

    fn for_changes(&self) -> Result<Vec<ClassSummary>> {
        let reports = [self.report_of_selected(Scope::Method)?];
        self.for_targets(&Ranked::of(&reports, self.run, |_| true), &reports[0], MAX_CHANGED_CLASSES)
    }

    /// Takes the classes in the order of their best targets. Each gets its share of the limit, and what the earlier
    /// ones have left of theirs.
    fn for_targets(
        &self,
        ranked: &Ranked,
        counted: &Report,
        max_classes: usize,
    ) -> Result<Vec<ClassSummary>> {
        let targets = &ranked.targets;
        let mut classes = Vec::new();
        for class in targets.iter().map(|target| targets::outermost(&target.class.name)) {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
        ensure!(
            classes.len() < 2 || !TestFile::is_named_by(self.to.output.as_deref()),
            "the gaps are in {} classes, and each gets a file of its own. Give --output a folder.",
            classes.len()
        );
        let best = &targets[..targets.len().min(self.settings.limit)];
        let mut summaries = Vec::new();
        let mut limit = self.settings.limit - best.len();
        let mut skipped = Vec::new();
        for (position, &class) in classes.iter().enumerate() {
            let is_own = |target: &Target| targets::outermost(&target.class.name) == class;
            limit += best.iter().copied().filter(is_own).count();
            if limit == 0 || position >= max_classes {
                skipped.push(class);
                continue;
            }
            match self.for_targets_in(class, &ranked.only(is_own), counted, limit) {
                Ok(summary) => {
                    limit -= summary.generated.tests.len();
                    summaries.push(summary);
                }
                Err(error) if classes.len() == 1 => return Err(error),
                Err(error) => terminal::warn(&format!("{class} gets no tests: {error:#}")),
            }
        }
        if let Some(names) = ducat_text::first_of(&skipped) {
            terminal::say(&format!(
                "{names} has gaps too, and was not explored. Raise --limit, or name the class."
            ));
        }
        Ok(summaries)
    }

    fn for_targets_in(
        &self,
        class: &str,
        ranked: &Ranked,
        counted: &Report,
        limit: usize,
    ) -> Result<ClassSummary> {
        let started = Instant::now();
        let workspace = self.reporter.workspace();
        let tested = ClassUnderTest::find(workspace, self.run, class)?;
        let choose_file = if self.settings.force { TestFile::new } else { TestFile::free };
        let file = &choose_file(workspace, &tested, self.to.output.as_deref())?;
        let explorer = &mut self.start(tested, file)?.explorer;
        let baseline = &Baseline::of_run(class, self.run, &explorer.classes_as_loaded()?)?;
        self.write_tests(explorer, Job { class, file, baseline, ranked, counted, limit, started })
    }

    fn report(
        &self,
        data: &ExecutionData,
        scope: Scope,
        shows: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Report> {
        self.reporter.build_without_warning(data, Request { scope, shows, purpose: Purpose::Goals })
    }

    fn report_of_selected(&self, scope: Scope) -> Result<Report> {
        let selection = self.reporter.workspace().selection();
        self.report(self.run, scope, &|class| selection.has(class))
    }

    fn start(&self, tested: ClassUnderTest, file: &TestFile) -> Result<RunningExplorer> {
        ensure!(
            self.settings.force || !file.exists(),
            "{} exists. Name another file with --output, or replace it with --force.",
            file.shown
        );
        let purpose = ducat_explorer::Purpose::Tests(scopes_to_explore(self.run));
        start_explorer(
            tested,
            self.reporter.workspace(),
            self.run,
            &self.settings.exploring,
            purpose,
            self.embedded,
        )
    }

    fn write_tests(&self, explorer: &mut Explorer, job: Job) -> Result<ClassSummary> {
        let Job { class, file, baseline, ranked, counted, limit, started } = job;
        let targets = &ranked.targets;
        let settings = self.settings;
        explorer.use_scopes(baseline.scopes());
        let request = generate::Request {
            targets,
            nearest_tests: &ranked.nearest_tests(),
            limit,
            recordings: baseline.knows_calls.then_some(&baseline.data.calls),
            deadline: Instant::now() + settings.exploring.time_left(started),
            strategy: settings.strategy,
            name: &file.class,
            junit: settings.junit,
        };
        let progress = Progress::new("Trying batches of calls", None);
        let generated = explorer.generate(&request, &|| progress.step())?;
        drop(progress);
        terminal::warn_of_all(&generated.warnings);

        let mut written = None;
        if !generated.tests.is_empty() {
            if settings.force {
                file.create_or_replace(&generated.source)?;
            } else {
                file.create(&generated.source)?;
            }
            written = Some(file.shown.clone());
        }
        terminal::relay(|messages| {
            examples::keep(&generated.examples, targets, self.reporter.workspace(), messages)
        });
        Ok(ClassSummary::new(class, written, generated, targets, counted))
    }
}
