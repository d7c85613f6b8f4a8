//! A suite may give its members another set-up than they have alone, so it depends on all that they do.

use std::collections::BTreeMap;

use ducat_collector::{Footprint, TestClassRun};

use super::methods::Methods;
use crate::checkout::Checkout;

const FACTORY: &str = "org.testng.annotations.Factory";

/// A factory of TestNG's is a suite of the test classes whose objects it makes.
pub fn add_factories(
    checkout: &Checkout,
    methods: &Methods,
    classes: &BTreeMap<String, Footprint>,
    runs: &mut BTreeMap<String, TestClassRun>,
) {
    for (number, method) in (0..).zip(&methods.list) {
        let class = checkout.class(method.class);
        if !class.methods.get(method.key).is_some_and(|it| it.annotations.iter().any(|it| it == FACTORY)) {
            continue;
        }
        let reached = methods.reach([number].into(), &(0..methods.list.len() as u32).collect());
        for constructor in
            methods.among(&reached).filter(|it| it.is_constructor() && it.class != method.class)
        {
            let member = &checkout.class(constructor.class).name;
            if classes.contains_key(member) {
                runs.entry(class.name.clone()).or_default().members.insert(member.clone());
            }
        }
    }
}

pub fn add_members(classes: &mut BTreeMap<String, Footprint>, runs: &BTreeMap<String, TestClassRun>) {
    for (suite, run) in runs {
        for member in &run.members {
            let Some(member) = classes.get(member).cloned() else { continue };
            let suite = classes.entry(suite.clone()).or_default();
            suite.used |= member.used;
            suite.inherited = (&suite.inherited | member.inherited) - &suite.used;
            suite.has_failed |= member.has_failed;
            suite.tests.get_or_insert_default();
        }
    }
}
