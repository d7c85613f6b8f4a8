//! The actions on a gap. Each runs a command of ducat's as a process, so that it cannot write into the protocol.

use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use ducat_coverage::RequirementId;
use serde_json::{Value, json};

use crate::client::{Client, Level};
use crate::document::Document;
use crate::protocol::{Execution, Range};

const ACCEPT: &str = "ducat.accept";
const GENERATE: &str = "ducat.generate";
pub const COMMANDS: [&str; 2] = [ACCEPT, GENERATE];

/// The protocol has no way to ask for text.
const REASONS: [&str; 2] = ["it cannot happen", "it is not worth a test"];

pub fn offer(document: &Document, range: Range) -> Vec<Value> {
    let mut actions = Vec::new();
    let lines = range.start.line..=range.end.line;
    for (gap, _) in document.gaps().filter(|(_, span)| lines.contains(&span.line)) {
        let id = gap.id;
        let mut add = |title: String, command: &str, arguments: Value| {
            let command = json!({"title": title, "command": command, "arguments": arguments});
            actions.push(json!({"title": title, "kind": "quickfix", "command": command}));
        };
        add(format!("Generate a test for gap {id}"), GENERATE, json!([id]));
        for reason in REASONS {
            add(format!("Accept gap {id}: {reason}"), ACCEPT, json!([id, reason]));
        }
    }
    actions
}

/// Starts an action, which tells the editor how it has ended.
pub fn start(execution: &Execution, mut ducat: Command, client: &Client) -> Result<()> {
    let id = execution.arguments.first().context("the command needs the id of a gap")?;
    let id: RequirementId = id.parse().map_err(|()| anyhow!("`{id}` is not the id of a gap"))?;
    let is_generation = match (execution.command.as_str(), &execution.arguments[1..]) {
        (ACCEPT, [reason]) => {
            ducat.args(["accept", &id.to_string(), &format!("--reason={reason}")]);
            false
        }
        (GENERATE, []) => {
            ducat.args(["generate", "--format=json", "--gap", &id.to_string()]);
            client.show(Level::Info, &format!("ducat is looking for a test for gap {id}."));
            true
        }
        (command, _) => bail!("ducat has no command {command} with these arguments"),
    };
    let client = client.clone();
    std::thread::spawn(move || match ducat.stdin(Stdio::null()).output() {
        Err(error) => client.show(Level::Error, &format!("cannot start ducat: {error}")),
        Ok(output) if !output.status.success() => client.show(Level::Error, &last_line(&output)),
        Ok(output) if is_generation => show_test(id, &output, &client),
        Ok(_) => client.show(Level::Info, &format!("ducat has accepted gap {id}.")),
    });
    Ok(())
}

fn last_line(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("ducat has failed.").into()
}

fn show_test(id: RequirementId, output: &Output, client: &Client) {
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let class = &summary["classes"][0];
    match (class["file"].as_str(), class["tests"][0]["name"].as_str()) {
        (Some(file), Some(test)) => {
            client.show(Level::Info, &format!("ducat has written {test} into {file}."));
            client.open(&std::path::absolute(file).unwrap_or(file.into()));
        }
        _ => {
            let advice = format!("`ducat generate --gap {id}` says why.");
            client.show(Level::Warning, &format!("ducat has written no test for gap {id}. {advice}"));
        }
    }
}
