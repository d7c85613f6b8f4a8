//! `ducat select`: the test classes that the changes since the last run can affect.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use ducat_coverage::SCHEMA;
use ducat_data::Footprints;
use ducat_run::Workspace;
use ducat_run::selection::{Noting, Selector};
use ducat_select::filters::{self, Filter};
use ducat_select::{Choice, MavenRunners, Reason, TimeShare};
use ducat_text::{first_of, plural, printable};
use serde_json::{Value, json};

use crate::arguments::Format;
use crate::settings::{Destination, SelectionSettings};
use crate::terminal;

const SHOWN_REASONS: usize = 10;

pub fn select(workspace: &Workspace, settings: &SelectionSettings, to: &Destination) -> Result<()> {
    let selector = Selector::read(workspace, &settings.unread)?;
    let footprints = selector.footprints();
    let runners = MavenRunners::new(&selector.checkout, footprints);
    let maven = (to.format == Format::Maven).then_some(&runners);
    let choice =
        terminal::relay(|messages| selector.choose(&settings.skip, maven, &settings.program, messages))?;
    let time = TimeShare::of(&choice, footprints);
    explain(&choice, time.as_ref(), footprints);
    if to.format == Format::Gradle {
        workspace.store().create()?;
    }
    // Gradle's plugin makes tests run, and stores their results, only for a selection that is noted.
    let noting = if to.format == Format::Gradle { Noting::Always } else { Noting::IfDataIsKept };
    terminal::relay(|messages| selector.remember(&choice, noting, messages));

    let has_all = choice.selected().count() == choice.tests.len();
    let lines = match to.format {
        Format::Json => vec![as_json(&choice, time.as_ref()).to_string()],
        // Without a filter, the build's own includes and excludes hold.
        Format::Maven | Format::Gradle if has_all => Vec::new(),
        Format::Maven => lines_of(filters::for_maven(&choice, &runners)),
        Format::Gradle => lines_of(filters::for_gradle(&choice, &workspace.data, &workspace.folder)?),
        _ => choice.selected().map(|(class, _)| printable(class)).collect(),
    };
    to.write(|out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
}

fn lines_of(filter: Filter) -> Vec<String> {
    terminal::warn_of_all(&filter.warnings);
    filter.arguments.into_iter().collect()
}

/// Says what is selected and why, with the classes grouped by the first of their reasons.
fn explain(choice: &Choice, time: Option<&TimeShare>, footprints: &Footprints) {
    let mut groups = BTreeMap::<&Reason, Vec<&str>>::new();
    for (class, reasons) in choice.selected() {
        groups.entry(&reasons[0]).or_default().push(class);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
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
    if footprints.classes.is_empty() {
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
    let mut tests = Vec::new();
    for (class, reasons) in choice.selected() {
        tests
            .push(json!({"class": class, "reasons": reasons.iter().map(reason_as_json).collect::<Vec<_>>()}));
    }
    let skipped = choice.tests.iter().filter(|(_, reasons)| reasons.is_empty());
    let skipped: Vec<_> = skipped.map(|(class, _)| class).collect();
    json!({"schema": SCHEMA, "tests": tests, "skipped": skipped, "time": time})
}

fn reason_as_json(reason: &Reason) -> Value {
    json!({"kind": reason.kind(), "subject": reason.subject(), "text": reason.to_string()})
}
