//! Reports of a small program that has not run, in every scope.

mod caching;
mod counting;
mod flow_limits;
mod gates;
mod listing;
mod narrowing;
mod wording;

use ducat_data::{ExecutionData, Libraries, Project, Record, Scope, ScopeSet, StoredClass};
use ducat_testing::{Compiled, compile, java_home};

use crate::wording::{Mood, Wording};
use crate::{Options, Report, Requirement, Status};

const CART: &str = "package shop;
public class Cart {
    private int total;
    public void add(int price, boolean free) {
        int cost = price;                         // 5
        if (free) {                               // 6
            cost = 0;                             // 7
        }
        total = cost;                             // 9
    }
    public int sum() {
        return total;                             // 12
    }
}";

const SHOP: &str = "package shop;
public class Shop {
    public static void main(String[] args) {
        Cart cart = new Cart();                   // 4
        cart.add(1, false);                       // 5
        cart.sum();                               // 6
        cart.add(2, true);                        // 7
        cart.sum();                               // 8
    }
}";

fn data_of(cart: &str) -> ExecutionData {
    data_in(compile(&[("shop/Cart.java", cart), ("shop/Shop.java", SHOP)]))
}

pub(crate) fn data_in(compiled: Compiled) -> ExecutionData {
    let mut data = ExecutionData::default();
    data.add(Record::Project(Project { folder: compiled.folder, ..Project::default() }));
    data.add(Record::RunScopes(ScopeSet::all()));
    for (name, bytes) in compiled.classes {
        data.add(stored_class(name, bytes));
    }
    data
}

pub(crate) fn stored_class(name: String, bytes: Vec<u8>) -> Record {
    let origin = format!("classes/{}.class", name.replace('.', "/"));
    Record::Class(StoredClass { name, origin, mismatch: false, inlined_from: Vec::new(), bytes })
}

pub(crate) fn report_of(data: &ExecutionData, scope: Scope) -> Report {
    report_ignoring(data, scope, &[])
}

fn report_ignoring(data: &ExecutionData, scope: Scope, ignore: &[String]) -> Report {
    let main = ["shop.Shop".to_owned()];
    let mut options = Options { ignore, ..Options::new(&data.project, scope) };
    options.whole_program.main = &main;
    options.whole_program.libraries = &|| Libraries { java_home: Some(java_home()), class_path: Vec::new() };
    Report::build(data, &options).unwrap()
}

/// The sentences of the scope's own requirements that pass a test, sorted.
fn sentences(report: &Report, test: impl Fn(&Requirement) -> bool) -> Vec<String> {
    let mut sentences = Vec::new();
    for (class, method) in report.methods() {
        let wording = Wording::new(report, class, method);
        let requirements = method.own_requirements().filter(|requirement| test(requirement));
        sentences
            .extend(requirements.map(|requirement| wording.sentence(requirement, Mood::Happens).to_string()));
    }
    sentences.sort();
    sentences
}

/// Makes it seem that a run has covered the requirements with these sentences. Returns them.
fn cover<'r>(report: &'r mut Report, covered: &[&str]) -> Vec<&'r mut Requirement> {
    let mut ids = Vec::new();
    for (class, method) in report.methods() {
        let wording = Wording::new(report, class, method);
        let is_named = |requirement: &&Requirement| {
            covered.contains(&wording.sentence(requirement, Mood::Happens).as_str())
        };
        ids.extend(method.own_requirements().filter(is_named).map(|requirement| requirement.id));
    }
    assert_eq!(ids.len(), covered.len(), "{covered:?} among {:#?}", sentences(report, |_| true));
    let methods = report.classes.iter_mut().flat_map(|class| &mut class.methods);
    let mut found: Vec<_> = methods.flat_map(|method| &mut method.requirements).collect();
    found.retain(|requirement| ids.contains(&requirement.id));
    for requirement in &mut found {
        requirement.status = Status::Covered;
    }
    found
}

const FIRST_TUPLE: &str = "the code reads `Cart.total` at Shop.main:6 > Cart.sum:12 as written at Shop.main:5 > Cart.add:9, \
                           in an object created at Shop.main:4";
const SECOND_TUPLE: &str = "the code reads `Cart.total` at Shop.main:8 > Cart.sum:12 as written at Shop.main:7 > Cart.add:9, \
                            in an object created at Shop.main:4";
const FIELD_PAIR: &str = "`total = cost` (line 9 in add()) is used in `return total` (line 12)";
const FULL_COST: &str = "`cost = price` (line 5) is used in `total = cost` (line 9)";
const NO_COST: &str = "`cost = 0` (line 7) is used in `total = cost` (line 9)";
const INCOMING_TOTAL: &str = "the incoming `this.total` is used in `return total` (line 12)";
const FIRST_SUM: &str = "the code calls `sum()` (line 6) on an object of `shop.Cart`";
