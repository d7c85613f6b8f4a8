//! The JSON report, read as a user's script would read it.

use std::collections::BTreeMap;

use serde::Deserialize;

pub type Totals = BTreeMap<String, Count>;

#[derive(Debug, PartialEq, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub scope: String,
    pub complete: bool,
    pub warnings: Vec<String>,
    #[serde(default)]
    pub generated: usize,
    pub totals: Totals,
    pub classes: Vec<Class>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Count {
    pub covered: u64,
    pub total: u64,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Class {
    pub name: String,
    pub source: Option<String>,
    pub file: String,
    #[serde(default)]
    pub module: String,
    pub loaded: bool,
    #[serde(default)]
    pub mismatch: bool,
    pub totals: Totals,
    pub methods: Vec<Method>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Method {
    pub name: String,
    pub jvm_name: Option<String>,
    pub descriptor: String,
    pub line: u32,
    pub measured: bool,
    pub reason: Option<String>,
    pub totals: Totals,
    pub pairs: Vec<Pair>,
    pub unused: Vec<Unused>,
    #[serde(default)]
    pub unmeasured_variables: Vec<String>,
    pub branches: Vec<Branch>,
    pub lines: Lines,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Pair {
    pub id: String,
    pub variable: String,
    pub kind: String,
    pub status: String,
    pub def: Place,
    pub r#use: Place,
    pub target: Option<Place>,
    pub outcome: Option<String>,
    #[serde(default)]
    pub exceptional: bool,
    pub predicted: Option<bool>,
    pub level: Option<String>,
    pub field: Option<String>,
    #[serde(default)]
    pub tests: Vec<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Unused {
    pub variable: String,
    pub def: Place,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Branch {
    pub decision: Place,
    pub outcome: String,
    pub condition: Option<String>,
    pub status: String,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Lines {
    pub covered: Vec<u32>,
    pub missed: Vec<u32>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Place {
    pub line: u32,
    pub column: Option<u32>,
    pub compiled_line: Option<u32>,
    pub offset: Option<u32>,
    #[serde(default)]
    pub entry: bool,
    #[serde(default)]
    pub default: bool,
    pub class: Option<String>,
    pub method: Option<String>,
    pub descriptor: Option<String>,
    pub text: Option<String>,
}

impl Report {
    pub fn parse(json: &str) -> Self {
        serde_json::from_str(json).unwrap()
    }

    /// Covered and total.
    pub fn total(&self, criterion: &str) -> (u64, u64) {
        (self.totals[criterion].covered, self.totals[criterion].total)
    }

    pub fn class_names(&self) -> Vec<&str> {
        self.classes.iter().map(|class| class.name.as_str()).collect()
    }

    #[track_caller]
    pub fn class(&self, name: &str) -> &Class {
        let found = self.classes.iter().find(|class| class.name == name);
        found.unwrap_or_else(|| panic!("no {name} among {:?}", self.class_names()))
    }

    #[track_caller]
    pub fn method(&self, class: &str, name: &str) -> &Method {
        self.class(class).methods.iter().find(|method| method.name == name).unwrap()
    }

    pub fn methods(&self) -> impl Iterator<Item = (&Class, &Method)> {
        self.classes.iter().flat_map(|class| class.methods.iter().map(move |method| (class, method)))
    }
}

impl Place {
    /// The line that the class file has, which in a long statement need not be that of a read.
    pub fn line_in_class(&self) -> u32 {
        self.compiled_line.unwrap_or(self.line)
    }
}

impl Pair {
    pub fn is_covered(&self) -> bool {
        self.status == "covered"
    }
}
