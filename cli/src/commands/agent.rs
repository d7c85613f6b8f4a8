//! `ducat agent`: prints the option for a JVM that ducat does not start.

use std::io::Write;

use anyhow::Result;
use ducat_coverage::json::SCHEMA;
use serde_json::json;

use crate::arguments::Format;
use crate::settings::Settings;
use crate::{agent_library, terminal};

pub fn agent(settings: &Settings) -> Result<()> {
    let project = settings.project_to_measure()?;
    if project.classes.is_empty() && project.modules.is_empty() {
        terminal::warn(
            "there is no Maven, Gradle or sbt build under this folder. Name the classes with --classes.",
        );
    }
    let session = settings.store().start_agent(&project)?;
    let mut orders = settings.orders(project);
    orders.wishes.per_test = false;
    session.order(orders)?;
    let option = agent_library::jvm_option(&session)?;
    terminal::write_result(None, |out| match settings.format {
        Format::Json => writeln!(out, "{}", json!({"schema": SCHEMA, "option": option})),
        _ => writeln!(out, "{option}"),
    })
}
