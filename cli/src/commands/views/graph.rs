//! `ducat graph`: draws the def-use graph of a method or a class.

use anyhow::{Result, ensure};
use ducat_coverage::Scope;
use ducat_render::graph::Graph;
use ducat_render::sequences::Atlas;
use ducat_render::target;

use crate::arguments::GraphKind;
use crate::reporting::build_report;
use crate::settings::Settings;
use crate::stored;

pub fn graph(settings: &Settings, name: &str, kind: Option<GraphKind>) -> Result<()> {
    if settings.scope == Scope::Context {
        ensure!(kind.is_none(), "context scope has one graph for each method. Leave out --kind.");
        return super::contexts::graph(settings, name);
    }
    let coverage = stored::load(settings)?;
    let selection = settings.selection();
    let report = build_report(settings, &coverage, &|class| selection.has(class));
    let is_class_scope = report.scope == Scope::Class;
    let takes_class =
        kind.map_or(is_class_scope, |kind| matches!(kind, GraphKind::Framed | GraphKind::Calls));
    let member = match target::method(&report, name) {
        Ok(member) => member,
        Err(error) => {
            let class = if takes_class { target::class(&report, name)? } else { None }.ok_or(error)?;
            return Atlas::with(&report, &coverage, |atlas| match kind {
                Some(GraphKind::Calls) => write(settings, Graph::calls(atlas, class, None)?),
                _ => write(settings, Graph::framed(atlas, class)?),
            });
        }
    };
    if !is_class_scope && kind.is_none_or(|kind| kind == GraphKind::Flow) {
        return write(settings, Graph::of(member, &coverage)?);
    }
    Atlas::with(&report, &coverage, |atlas| {
        let graph = match kind.unwrap_or(GraphKind::Interprocedural) {
            GraphKind::Flow => Graph::flow(atlas, member),
            GraphKind::Interprocedural => Graph::interprocedural(atlas, member),
            GraphKind::Framed => Graph::framed(atlas, member.0),
            GraphKind::Calls => Graph::calls(atlas, member.0, Some(member.1)),
        };
        write(settings, graph?)
    })
}

fn write(settings: &Settings, graph: Graph) -> Result<()> {
    super::drawing::write(
        settings,
        || Ok(graph.svg()?),
        |out| graph.write_json(out),
        |out| graph.write_dot(out),
    )
}
