//! `ducat select`: the test classes that the changes since the last run can affect.

mod filters;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, ensure};
use ducat_collector::{Coverage, Footprints, Input};
use ducat_coverage::json::SCHEMA;
use ducat_program::relations::Diagram;
use ducat_project::{Project, Selection, find_modules};
use ducat_select::{Checkout, Choice, Layout, MavenRunners, Reason, TimeShare, choose};
use ducat_text::{first_of, plural, printable};
use serde_json::{Value, json};

use crate::arguments::Format;
use crate::reporting::project_folder;
use crate::settings::Settings;
use crate::{diagram, effects, footprints, stored, terminal};

const SHOWN_REASONS: usize = 10;

pub fn select(settings: &Settings) -> Result<()> {
    let store = settings.store();
    let run = stored::completed(store.load()?)?;
    let checkout = Checkout::read(layout(settings, run.as_ref())?)?;
    let no_footprints = Footprints::default();
    let footprints = run.as_ref().map_or(&no_footprints, |run| &run.footprints);
    let runners = MavenRunners::new(&checkout, footprints);
    let is_left_out = |class: &str| settings.format == Format::Maven && runners.leave_out(class);
    let skipped = Selection::of_names(&settings.skip);
    let is_skipped = |class: &str| !settings.skip.is_empty() && skipped.has(class);
    let mut choice = choose(
        run.as_ref(),
        &checkout,
        |class| is_skipped(class) || is_left_out(class),
        || diagram_with_tests(settings, run.as_ref(), &checkout),
    )?;
    ensure!(
        !choice.tests.is_empty(),
        "there are no test classes under this folder. Compile them first, as with `mvn test-compile`, or name their \
         folder with --class-path."
    );
    choice.tests.retain(|class, _| !is_left_out(class));
    let time = TimeShare::of(&choice, footprints);
    explain(&choice, time.as_ref(), run.as_ref());

    let selected: Vec<_> = choice.selected().map(|it| it.0).collect();
    let part = (selected.len() < choice.tests.len()).then_some(selected.as_slice());
    // A build may run fewer than all, as `mvn test` does, so a selection of all is noted too.
    let has_data_to_keep = footprints.files.is_some() && (part.is_some() || !footprints.classes.is_empty());
    if let Err(error) = store.note_selection(has_data_to_keep.then_some(&selected)) {
        terminal::warn(&format!(
            "{error}, so the next run needs --append to keep the coverage of skipped tests."
        ));
    }
    let lines = match (settings.format, part) {
        (Format::Json, _) => vec![as_json(&choice, time.as_ref()).to_string()],
        (Format::Maven, Some(_)) => filters::for_maven(&choice, &runners),
        (Format::Gradle, Some(part)) => {
            store.create()?;
            filters::for_gradle(part, &checkout.layout, &settings.folder)?
        }
        // Without a filter, the build's own includes and excludes hold.
        (Format::Maven | Format::Gradle, None) => Vec::new(),
        _ => selected.iter().map(|class| printable(class)).collect(),
    };
    terminal::write_result(settings.output.as_deref(), |out| {
        lines.iter().try_for_each(|it| writeln!(out, "{it}"))
    })
}

/// The places that the settings name, and those that the run had.
fn layout(settings: &Settings, run: Option<&Coverage>) -> Result<Layout> {
    let mut project = settings.project_at(&[])?;
    if let Some(run) = run {
        let folder = project_folder(settings, run).to_path_buf();
        let recorded = run.project.classes.iter().map(|it| folder.join(run.project.describe(it)));
        let classes = project.classes.into_iter().chain(recorded).collect();
        let build = run.project.build.clone();
        project = Project { modules: find_modules(&folder), folder, classes, build, ..Project::default() };
    }
    let layout = footprints::layout(settings, project)?;
    Ok(run.into_iter().fold(layout, |layout, run| layout.with_roots(&run.footprints.roots)))
}

/// Of every class, also those that are not measured. The tests are always entry points.
fn diagram_with_tests(settings: &Settings, run: Option<&Coverage>, checkout: &Checkout) -> Result<Diagram> {
    let mut libraries = effects::libraries(settings, run.unwrap_or(&Coverage::default()));
    let of_tests = run.iter().flat_map(|run| &run.footprints.inputs).filter_map(|(input, _)| match input {
        Input::Library(jar) => Some(checkout.layout.project.resolve(jar)),
        _ => None,
    });
    libraries.class_path.extend(checkout.layout.roots.iter().cloned().chain(of_tests));
    let tests = checkout.test_classes().filter(|_| !settings.main.is_empty()).map(String::from);
    let main: Vec<_> = settings.main.iter().cloned().chain(tests).collect();
    let own: Vec<_> = checkout.class_files().collect();
    let diagram = diagram::showing(settings, &own, &libraries, &main, &Selection::default())?;
    for warning in diagram.warnings.iter() {
        terminal::warn(warning);
    }
    Ok(diagram)
}

/// Groups the classes by the first of their reasons.
fn explain(choice: &Choice, time: Option<&TimeShare>, run: Option<&Coverage>) {
    let mut groups = BTreeMap::<&Reason, Vec<&str>>::new();
    for (class, reasons) in choice.selected() {
        groups.entry(&reasons[0]).or_default().push(class);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, classes)| Reverse(classes.len()));
    let total = plural(choice.tests.len(), "test class");
    let time = time.map(describe_time).unwrap_or_default();
    terminal::say(&format!("selected {} of {total}{time}.", choice.selected().count()));
    for (reason, classes) in groups.iter().take(SHOWN_REASONS) {
        terminal::say(&format!(
            "  {}: {}",
            first_of(classes).unwrap_or_default(),
            printable(&reason.to_string())
        ));
    }
    if groups.len() > SHOWN_REASONS {
        terminal::say("  --format json has the other reasons.");
    }
    if let Some((_, others)) = choice.unread.split_first() {
        for file in others.iter().take(SHOWN_REASONS) {
            terminal::say(&format!("  the same holds for {}", printable(file)));
        }
        if others.len() > SHOWN_REASONS {
            terminal::say(&format!("  and for {}", plural(others.len() - SHOWN_REASONS, "more file")));
        }
        terminal::say("if neither the tests nor the build need a file, name it as `unread` in ducat.toml.");
    }
    if run.is_none_or(|run| run.footprints.classes.is_empty()) {
        terminal::say(
            "no run has recorded what each test uses. For fewer tests: ducat run --per-test -- mvn test",
        );
    }
}

fn describe_time(time: &TimeShare) -> String {
    let selected = time.selected.as_secs_f64();
    let total = time.total.as_secs_f64();
    let mut text =
        format!(", with {:.0}% of the test time ({selected:.1} of {total:.1} s)", 100.0 * selected / total);
    if time.untimed > 0 {
        text += &format!(", not counting {} that never ran", time.untimed);
    }
    text
}

fn as_json(choice: &Choice, time: Option<&TimeShare>) -> Value {
    let time = time.map(|time| {
        json!({"selected": time.selected.as_secs_f64(), "total": time.total.as_secs_f64(), "untimed": time.untimed})
    });
    let reason = |it: &Reason| json!({"kind": it.kind(), "subject": it.subject(), "text": it.to_string()});
    let test = |(class, reasons): (&str, &[Reason])| json!({"class": class, "reasons": Vec::from_iter(reasons.iter().map(reason))});
    let skipped: Vec<_> = choice.tests.iter().filter(|it| it.1.is_empty()).map(|it| it.0).collect();
    json!({"schema": SCHEMA, "tests": Vec::from_iter(choice.selected().map(test)), "skipped": skipped, "time": time})
}
