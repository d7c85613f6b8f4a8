//! A suite may give its members another set-up than they have alone, so it depends on all that they do.

use std::collections::BTreeMap;

use ducat_data::{Footprint, TestClassRun};

use super::methods::Methods;
use crate::checkout::Checkout;

const FACTORY: &str = "org.testng.annotations.Factory";

/// A factory of TestNG's is a suite of the test classes whose objects it makes.
pub fn add_factories(
    checkout: &Checkout,
    methods: &Methods,
    footprints: &BTreeMap<String, Footprint>,
    runs: &mut BTreeMap<String, TestClassRun>,
) {
    for (number, factory) in (0..).zip(methods.all()) {
        let class = checkout.class(factory.class);
        let mut annotations =
            class.methods.get(factory.key).into_iter().flat_map(|method| &method.annotations);
        if !annotations.any(|annotation| annotation == FACTORY) {
            continue;
        }
        for called in methods.among(&methods.reach([number].into(), &methods.set_of_all())) {
            let member = &checkout.class(called.class).name;
            if called.is_constructor() && called.class != factory.class && footprints.contains_key(member) {
                runs.entry(class.name.clone()).or_default().members.insert(member.clone());
            }
        }
    }
}

/// Adds the footprints of its members to that of each suite.
pub fn add_members(footprints: &mut BTreeMap<String, Footprint>, runs: &BTreeMap<String, TestClassRun>) {
    for (suite, run) in runs {
        for member in &run.members {
            let Some(member) = footprints.get(member).cloned() else { continue };
            let suite = footprints.entry(suite.clone()).or_default();
            suite.used |= member.used;
            suite.inherited = (&suite.inherited | member.inherited) - &suite.used;
            suite.has_failed |= member.has_failed;
            suite.tests.get_or_insert_default();
        }
    }
}
