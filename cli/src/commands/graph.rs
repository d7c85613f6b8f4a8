//! `ducat graph`: draws the def-use graph of a method or a class.

use std::io::{self, Write};

use anyhow::{Result, anyhow, ensure};
use ducat_coverage::Report;
use ducat_coverage::scopes::context;
use ducat_coverage::wording::signature;
use ducat_data::{ExecutionData, Scope};
use ducat_program::contexts::NoGraph;
use ducat_render::graph::Graph;
use ducat_render::graph::escape_graph::EscapeGraph;
use ducat_render::target;
use ducat_render::witness::OutlinedReport;
use ducat_run::stored;

use crate::arguments::{Format, GraphKind};
use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::Destination;
use crate::terminal::Out;

pub fn graph(reporter: Reporter, name: &str, kind: Option<GraphKind>, to: &Destination) -> Result<()> {
    if reporter.settings.scope == Scope::Context {
        ensure!(kind.is_none(), "context scope has one graph for each method. Leave out --kind.");
        return annotated_graph(reporter, name, to);
    }
    let run = reporter.load(&[])?;
    let report = report_of_methods(reporter, &run)?;
    let write_graph = |graph: Graph| {
        write(to, || Ok(graph.svg()?), |out| graph.write_json(out), |out| graph.write_dot(out))
    };
    let is_class_scope = report.scope == Scope::Class;
    let takes_class =
        kind.map_or(is_class_scope, |kind| matches!(kind, GraphKind::Framed | GraphKind::Calls));
    let (class, method) = match target::method(&report, name) {
        Ok(member) => member,
        Err(no_method) if takes_class => {
            let class = target::class(&report, name)?.ok_or(no_method)?;
            return OutlinedReport::with(&report, &run, |outlined| match kind {
                Some(GraphKind::Calls) => write_graph(Graph::calls(outlined, class, None)?),
                _ => write_graph(Graph::framed(outlined, class)?),
            });
        }
        Err(no_method) => return Err(no_method.into()),
    };
    if !is_class_scope && kind.is_none_or(|kind| kind == GraphKind::Flow) {
        return write_graph(Graph::of((class, method), &run)?);
    }
    OutlinedReport::with(&report, &run, |outlined| {
        write_graph(match kind.unwrap_or(GraphKind::Interprocedural) {
            GraphKind::Flow => Graph::flow(outlined, (class, method))?,
            GraphKind::Interprocedural => Graph::interprocedural(outlined, (class, method))?,
            GraphKind::Framed => Graph::framed(outlined, class)?,
            GraphKind::Calls => Graph::calls(outlined, class, Some(method))?,
        })
    })
}

/// The graph of context scope. It needs no run, so without data it is that of the project's classes.
fn annotated_graph(reporter: Reporter, name: &str, to: &Destination) -> Result<()> {
    let data = stored::run_or_classes(reporter.workspace(), reporter.project.shown_classes)?;
    let report = report_of_methods(reporter, &data)?;
    let (class, method) = target::method(&report, name)?;
    let request = Request { scope: Scope::Context, shows: &|_| true, purpose: Purpose::StoredRun };
    let found = reporter.with_options(&data, request, |options| {
        context::annotated_graph(&data, options, (&class.name, method.index as u16))
    })?;
    let (graph, classes) = found.map_err(|reason| match reason {
        NoGraph::Unreached => anyhow!("no entry point reaches {name}, so it has no graph. Name one that does with --main."),
        NoGraph::RecursionTooLarge => {
            anyhow!("{name} is part of a recursion that is too large for a graph. Name fewer entry points with --main.")
        }
    })?;
    let graph = EscapeGraph { graph: &graph, classes: &classes, method: signature(class, method) };
    write(to, || Ok(graph.svg()?), |out| graph.write_json(out), |out| graph.write_dot(out))
}

fn report_of_methods(reporter: Reporter, data: &ExecutionData) -> Result<Report> {
    let selection = reporter.workspace().selection();
    let scope = reporter.scope_without_analysis();
    reporter.build(data, Request { scope, shows: &|class| selection.has(class), purpose: Purpose::StoredRun })
}

fn write(
    to: &Destination,
    svg: impl FnOnce() -> Result<String>,
    json: impl FnOnce(&mut Out) -> io::Result<()>,
    dot: impl FnOnce(&mut Out) -> io::Result<()>,
) -> Result<()> {
    match to.format {
        Format::Svg => {
            // A graph that is too large must leave the output file as it was.
            let picture = svg()?;
            to.write(|out| out.write_all(picture.as_bytes()))
        }
        Format::Json => to.write(json),
        _ => to.write(dot),
    }
}
