//! Holds the flows that the reference tracer saw against the report of flow scope.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::{Pair, Report, Sandbox, files_under};

/// An origin and a use, as the tracer names them. The use ends in its outcome's target, if it has one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Flow {
    origin: String,
    used: String,
}

impl Flow {
    fn without_outcome(&self) -> Self {
        let (_, place) = self.used.rsplit_once('@').unwrap();
        let outcome = place.find('>').map_or("", |start| &place[start..]);
        Self { origin: self.origin.clone(), used: self.used.strip_suffix(outcome).unwrap().into() }
    }
}

/// One flow that happened.
struct Traced {
    /// A report may have it under any of these.
    names: Vec<Flow>,
    /// A report need not see it, for one of the documented limits.
    is_optional: bool,
}

fn traced(sandbox: &Sandbox) -> Vec<Traced> {
    let mut traced = Vec::new();
    for trace in files_under(&sandbox.path("traces"), "tsv") {
        for record in fs::read_to_string(trace).unwrap().lines() {
            if let [kind @ ("flow" | "optional"), origins, uses] = Vec::from_iter(record.split('\t'))[..] {
                let names = origins.split(' ').flat_map(|origin| {
                    uses.split_whitespace().map(move |used| Flow { origin: origin.into(), used: used.into() })
                });
                traced.push(Traced { names: names.collect(), is_optional: kind == "optional" });
            }
        }
    }
    traced
}

/// Two operands of one instruction can have one name, and so one flow several pairs.
fn reported(report: &Report) -> BTreeMap<Flow, Vec<&Pair>> {
    let mut reported = BTreeMap::<_, Vec<_>>::new();
    for (class, method) in report.methods() {
        for pair in &method.pairs {
            let def = &pair.def;
            let [owner, name, descriptor] =
                [&def.class, &def.method, &def.descriptor].map(|part| part.as_ref().unwrap());
            let place = def.offset.map_or_else(|| def.text.clone().unwrap(), |offset| offset.to_string());
            let nameless = if pair.variable == "the value" { "?" } else { "" };
            let offset = pair.r#use.offset.unwrap();
            let outcome =
                pair.target.as_ref().map_or(String::new(), |target| format!(">{}", target.offset.unwrap()));
            let flow = Flow {
                origin: format!("{owner}.{name}{descriptor}@{place}"),
                used: format!(
                    "{}.{}{}@{nameless}{offset}{outcome}",
                    class.name, method.name, method.descriptor
                ),
            };
            reported.entry(flow).or_default().push(pair);
        }
    }
    reported
}

/// Compares the sandbox's last run with its folder `traces`, and gives the number of covered pairs.
///
/// Every covered pair must have happened, no other pair may have, and the report must list nearly all that happened.
pub fn check(sandbox: &Sandbox) -> usize {
    let report = sandbox.report_with(&["--scope", "flow"]);
    assert!(report.methods().all(|(_, method)| method.measured));
    let reported = reported(&report);
    let traced = traced(sandbox);
    let required: Vec<_> = traced.iter().filter(|flow| !flow.is_optional).collect();
    let happened: BTreeSet<_> = traced.iter().flat_map(|flow| &flow.names).collect();
    let must_be_covered: BTreeSet<_> = required.iter().flat_map(|flow| &flow.names).collect();

    let mut found = Vec::new();
    for (flow, pairs) in &reported {
        let is_covered = pairs.iter().any(|pair| pair.is_covered());
        if is_covered && !happened.contains(flow) {
            found.push(format!("only ducat: {flow:?}"));
        } else if !is_covered && must_be_covered.contains(flow) {
            found.push(format!("only the tracer: {flow:?}"));
        }
    }
    assert!(found.is_empty(), "on {:?}:\n{}", sandbox.jdk, found.join("\n"));

    // The tracer does not know all the code that ducat hides.
    let listed: BTreeSet<_> = reported.keys().map(Flow::without_outcome).collect();
    let is_listed = |flow: &Traced| flow.names.iter().any(|name| listed.contains(&name.without_outcome()));
    let unlisted: Vec<_> =
        required.iter().filter(|flow| !is_listed(flow)).map(|flow| flow.names.first()).collect();
    let covered = reported.values().flatten().filter(|pair| pair.is_covered()).count();
    println!(
        "{covered} of {} pairs are covered, and {} of {} flows unlisted",
        reported.len(),
        unlisted.len(),
        required.len()
    );
    assert!(unlisted.len() * 50 < required.len(), "{unlisted:#?}");
    covered
}

/// A report calls any pair that ran covered, so only a listing made without the run shows a wrong proof of infeasibility.
/// That listing follows no fields, so the traces must not be of class scope.
pub fn check_proofs(sandbox: &Sandbox) {
    let listing = sandbox.ducat(&["pairs", "--scope", "flow", "--format", "json", "classes"]).succeeds();
    let listing = Report::parse(&listing.stdout);
    let mut infeasible = reported(&listing);
    infeasible.retain(|_, pairs| pairs.iter().all(|pair| pair.status == "infeasible"));
    assert!(!infeasible.is_empty());
    let required = traced(sandbox).into_iter().filter(|flow| !flow.is_optional);
    let refuted: Vec<_> =
        required.flat_map(|flow| flow.names).filter(|name| infeasible.contains_key(name)).collect();
    assert!(refuted.is_empty(), "{refuted:#?}");
}
