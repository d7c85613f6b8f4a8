//! The list of gaps for scripts. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use ducat_coverage::{Cause, RankedGap};
use serde_json::{Map, Value, json};

use super::{Advice, GapList};
use crate::json::{self, SCHEMA};

impl GapList<'_> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let gaps: Vec<_> = self.entries().map(|(gap, advice)| self.gap(gap, advice)).collect();
        let groups = self.ranking.quiet_groups().into_iter();
        let quiet: Map<_, _> = groups.map(|(group, count)| (group.name().into(), count.into())).collect();
        json::write(
            &json!({"schema": SCHEMA, "gaps": gaps, "total": self.ranking.best().len(), "quiet": quiet}),
            out,
        )
    }

    fn gap(&self, gap: &RankedGap, advice: &Advice) -> Value {
        let source = advice.source.iter().flat_map(|(file, lines)| {
            lines.iter().map(move |(line, text)| json!({"file": file, "line": line, "text": text}))
        });
        let mut value = json::requirement(self.report, (gap.class, gap.method), gap.lead);
        value["class"] = gap.class.name.as_str().into();
        value["method"] = gap.method.name.as_str().into();
        value["descriptor"] = gap.method.descriptor.as_str().into();
        value["file"] = gap.class.path().into();
        value["line"] = gap.line().into();
        value["cause"] = match gap.cause {
            Cause::ClassNeverRan => "class",
            Cause::NeverRan => "method",
            Cause::Branch(_) => "branch",
            Cause::Handler(_) => "handler",
            Cause::Value => "value",
        }
        .into();
        value["message"] = advice.message.as_str().into();
        value["reason"] = gap.reason().into();
        value["steps"] = advice.steps.iter().map(json::step).collect();
        value["source"] = source.collect();
        value["others"] = gap.others.iter().map(|other| json!(other.id)).collect();
        if let Some(calls) = &advice.calls {
            value["calls"] = calls.as_str().into();
        }
        if let Some(group) = gap.quiet() {
            value["quiet"] = group.name().into();
        }
        if !self.report.tests.is_empty() {
            value["nearest_tests"] = advice.nearest_tests.iter().map(|test| test.name.as_str()).collect();
        }
        value
    }
}
