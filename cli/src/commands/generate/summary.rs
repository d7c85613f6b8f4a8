//! What `ducat generate` says that it has done.

use std::collections::HashSet;
use std::io::{self, Write};

use ducat_classfile::innermost_name;
use ducat_coverage::wording::call_of;
use ducat_coverage::{Count, Report, RequirementId, SCHEMA};
use ducat_data::Scope;
use ducat_explorer::generate::{Generated, SuspectedFault, Target};
use ducat_run::explore::targets;
use ducat_text::{plural, printable};
use serde_json::{Value, json};

use crate::settings::Wanted;

/// The suspected faults of a class that the text shows with their calls.
const SHOWN_FAULTS: usize = 5;

/// Those that need a null argument fill the list up to only so many.
const SHOWN_WITH_NULLS: usize = 3;

pub struct Summary<'s> {
    pub wanted: &'s Wanted,
    pub classes: Vec<ClassSummary>,
}

pub struct ClassSummary {
    pub generated: Generated,
    class: String,
    /// `None` if nothing was written.
    file: Option<String>,
    targets: Vec<RequirementId>,
    scope: Scope,
    /// The class's pairs in that scope, before the new tests.
    before: Count,
    /// The missed ones among them.
    counted: HashSet<RequirementId>,
}

impl Summary<'_> {
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        if self.classes.is_empty() {
            return writeln!(out, "No class with a gap was explored, so no test was written.");
        }
        for (position, class) in self.classes.iter().enumerate() {
            if position > 0 {
                writeln!(out)?;
            }
            class.write_text(self.wanted, out)?;
        }
        Ok(())
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let summary = match self.wanted {
            Wanted::Class(_) => self.classes[0].json(),
            _ => {
                json!({"schema": SCHEMA, "classes": Vec::from_iter(self.classes.iter().map(ClassSummary::json))})
            }
        };
        writeln!(out, "{summary}")
    }
}

impl ClassSummary {
    pub fn new(
        class: &str,
        file: Option<String>,
        generated: Generated,
        targets: &[Target],
        report: &Report,
    ) -> Self {
        let belongs = targets::belonging_to(class, std::slice::from_ref(report));
        let pairs: Vec<_> =
            targets::pairs_of(report).filter(|target| belongs(target) && target.pair.counts()).collect();
        let counted: HashSet<_> =
            pairs.iter().filter(|target| target.pair.is_missed()).map(|target| target.pair.id).collect();
        Self {
            generated,
            class: class.into(),
            file,
            targets: targets.iter().map(|target| target.pair.id).collect(),
            scope: report.scope,
            before: Count { covered: (pairs.len() - counted.len()) as _, total: pairs.len() as _ },
            counted,
        }
    }

    fn tested(&self) -> impl Iterator<Item = &RequirementId> {
        self.generated.tests.iter().flat_map(|test| &test.pairs)
    }

    fn after(&self) -> Count {
        let added = self.tested().filter(|id| self.counted.contains(id)).count();
        Count { covered: (self.before.covered as usize + added) as _, ..self.before }
    }

    /// How many pairs have got no test, since their calls showed nothing to assert.
    fn without_effect(&self) -> usize {
        let idle: HashSet<_> = self.generated.without_effect.iter().collect();
        idle.difference(&self.tested().collect()).count()
    }

    /// How many other pairs have calls that could be a test, and have got none.
    fn left_out(&self) -> usize {
        let tested: HashSet<_> = self.tested().chain(&self.generated.without_effect).collect();
        let sound = self.generated.examples.iter().filter(|example| example.failure.is_none());
        sound.flat_map(|example| &example.pairs).filter(|id| !tested.contains(id)).count()
    }

    fn write_text(&self, wanted: &Wanted, out: &mut impl Write) -> io::Result<()> {
        let class = printable(&self.class);
        let Generated { tests, junit, .. } = &self.generated;
        match &self.file {
            Some(file) => writeln!(
                out,
                "Wrote {} for JUnit {} to {}",
                plural(tests.len(), "test"),
                junit.number(),
                printable(file)
            )?,
            None if self.targets.is_empty() => writeln!(out, "No pair is missed, so no test was written.")?,
            None if !self.generated.examples.is_empty() => {
                writeln!(out, "No calls of {class} were fit for a test, so none was written.")?
            }
            None => writeln!(out, "No sequence covered anything new in {class}, so no test was written.")?,
        }
        if let Wanted::Gaps(_) = wanted {
            for &id in &self.targets {
                writeln!(out, "  {id}  {}", self.fate_of(id))?;
            }
        } else {
            let part = if let Wanted::Changes = wanted { "The changes in " } else { "" };
            write!(out, "{part}{class} in {} scope: all-uses {}", self.scope.name(), self.before)?;
            if self.file.is_some() {
                write!(out, " before, {} with them", self.after())?;
            }
            writeln!(out)?;
            if self.without_effect() > 0 {
                let pairs = plural(self.without_effect(), "pair");
                writeln!(out, "The calls for {pairs} showed nothing to assert. `ducat explain` has them.")?;
            }
            if self.left_out() > 0 {
                let pairs = plural(self.left_out(), "more pair");
                writeln!(
                    out,
                    "It has calls for {pairs}. `ducat explain` shows them, and --limit allows more tests."
                )?;
            }
        }
        if self.file.is_some() {
            writeln!(out, "They pin today's behaviour, so review them.")?;
        }
        self.write_faults(wanted, out)
    }

    fn fate_of(&self, id: RequirementId) -> String {
        let Generated { tests, examples, sequences, .. } = &self.generated;
        if let Some(test) = tests.iter().find(|test| test.pairs.contains(&id)) {
            return format!("covered by {}", test.name);
        }
        match examples.iter().find(|example| example.pairs.contains(&id)) {
            Some(example) if let Some(class) = &example.failure => {
                format!(
                    "covered only by calls that throw {}, which no test pins. `ducat explain {id}` shows them.",
                    printable(class)
                )
            }
            Some(_) if self.generated.without_effect.contains(&id) => {
                format!("covered, but with nothing to assert. `ducat explain {id}` shows the calls.")
            }
            Some(_) => format!("covered, but it has got no test. `ducat explain {id}` shows the calls."),
            None => format!(
                "not covered by any of {}. That does not prove it impossible.",
                plural(*sequences, "sequence")
            ),
        }
    }

    fn write_faults(&self, wanted: &Wanted, out: &mut impl Write) -> io::Result<()> {
        let faults = &self.generated.faults;
        // Who asks about some gaps does not want to hear of every parameter that must not be null.
        if faults.iter().all(|fault| fault.needs_null && !matches!(wanted, Wanted::Class(_))) {
            return Ok(());
        }
        writeln!(out, "\n{}, which no test pins:", plural(faults.len(), "suspected fault"))?;
        let likely = faults.iter().filter(|fault| !fault.needs_null).count();
        let (shown, others) = faults.split_at(likely.clamp(SHOWN_WITH_NULLS, SHOWN_FAULTS).min(faults.len()));
        for fault in shown {
            let SuspectedFault { exception, class, method, line, statements, needs_null } = fault;
            let cause = if *needs_null { ", with a null argument" } else { "" };
            let place = call_of(class, method, None);
            writeln!(
                out,
                "  {}",
                printable(&format!("{} in {place}, line {line}{cause}", innermost_name(exception)))
            )?;
            for statement in statements {
                writeln!(out, "      {}", printable(statement))?;
            }
        }
        if !others.is_empty() {
            let cause = if others[0].needs_null { " with a null argument" } else { "" };
            writeln!(out, "  and {} more{cause}. --format json lists all.", others.len())?;
        }
        Ok(())
    }

    fn json(&self) -> Value {
        let [before, after] =
            [self.before, self.after()].map(|count| json!({"covered": count.covered, "total": count.total}));
        let Generated { tests, examples, faults, junit, seeds, sequences, warnings, .. } = &self.generated;
        let tests = tests.iter().map(|test| {
            let counted: Vec<_> = test.pairs.iter().filter(|id| self.counted.contains(id)).collect();
            json!({"name": test.name, "pairs": counted, "gaps": test.pairs, "transition": test.takes_transition})
        });
        let faults = faults.iter().map(|fault| {
            json!({
                "exception": fault.exception, "class": fault.class, "method": fault.method, "line": fault.line,
                "statements": fault.statements, "needs_null": fault.needs_null,
            })
        });
        json!({
            "schema": SCHEMA, "class": self.class, "scope": self.scope.name(), "file": self.file, "junit": junit.number(),
            "before": before, "after": after, "tests": Vec::from_iter(tests), "suspected_faults": Vec::from_iter(faults),
            "possible": Vec::from_iter(examples.iter().flat_map(|example| &example.pairs)),
            "seeds": seeds, "sequences": sequences, "warnings": warnings,
        })
    }
}
