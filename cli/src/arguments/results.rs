//! The flags of the commands that show a report, or a part of one.

use std::path::PathBuf;

use clap::Args;
use ducat_coverage::{Criterion, Gate};
use ducat_data::{Scope, ScopeSet};

use super::values::{Format, GraphKind, PUse, criterion_parser, scope_parser};
use super::whole_program::AnalysisFlags;

#[derive(Args, Default)]
pub struct ReportFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::OF_REPORT))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    /// List every method and every missed pair
    #[arg(long)]
    pub all: bool,
    /// List the methods with the most gaps by another criterion than all-uses
    #[arg(long, value_parser = criterion_parser())]
    pub criterion: Option<Criterion>,
    #[command(flatten)]
    pub counting: CountingFlags,
    /// Write the HTML report, and open it in a browser
    #[arg(long)]
    pub open: bool,
    /// Write JSON that names each test once, and not for all that it covers
    #[arg(long, conflicts_with = "open")]
    pub compact: bool,
    /// Show only these classes, in full, as in 'shop.Cart' or '*Cart'
    #[arg(value_name = "GLOB")]
    pub globs: Vec<String>,
}

#[derive(Args, Default)]
pub struct CheckFlags {
    /// As in all-uses=80. With module:, class: or method: before it, each of those must reach it
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "CRITERION=PERCENT")]
    pub min: Vec<Gate>,
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    #[command(flatten)]
    pub counting: CountingFlags,
    /// List every module, class and method that fails, and every new gap
    #[arg(long)]
    pub all: bool,
    /// Judge the figures even if the run is incomplete, as when a test kills a JVM
    #[arg(long)]
    pub allow_incomplete: bool,
}

#[derive(Args)]
pub struct GapsFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::OF_GAPS))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    /// Take only what has changed since this git revision, uncommitted edits included
    #[arg(long, value_name = "REV")]
    pub diff: Option<String>,
    /// Take only the gaps that this baseline lacks: a file of `ducat baseline`, or another run's data folder
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
    /// How many gaps to list [default: 10]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// List every gap, and after them the quiet ones
    #[arg(long)]
    pub all: bool,
    /// A package, a file, a class, CLASS.METHOD, FILE:LINE or an id [default: the whole project]
    #[arg(value_name = "PLACE")]
    pub places: Vec<String>,
}

#[derive(Args)]
pub struct LspFlags {
    /// Which pairs to show [default: those of method scope, and the gaps of flow scope]
    #[arg(long, value_parser = scope_parser(ScopeSet::all()))]
    pub scope: Option<Scope>,
    /// Some editors add it
    #[arg(long, hide = true)]
    pub stdio: bool,
}

#[derive(Args)]
pub struct ExplainFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    /// Show every gap and pair of the place
    #[arg(long)]
    pub all: bool,
    /// FILE:LINE, CLASS.METHOD, the id of a pair, or for their best gaps a class, a file or a package
    #[arg(value_name = "PLACE")]
    pub place: String,
}

#[derive(Args)]
pub struct GraphFlags {
    /// The form of the result [default: dot]
    #[arg(long, value_parser = Format::among(Format::OF_GRAPH))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    /// Which graph [default: flow. In class scope, interprocedural for a method and framed for a class]
    #[arg(long)]
    pub kind: Option<GraphKind>,
    /// As in Cart.price or 'Cart.price(int)', or only a class for a framed or a call graph
    #[arg(value_name = "CLASS.METHOD")]
    pub method: String,
}

#[derive(Args)]
pub struct SuspectsFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    /// List every pair that a failed test covered
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct PairsFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub result: ResultFlags,
    /// Class files, folders and jars [default: the project's classes]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct ResultFlags {
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Which pairs to show [default: method]
    #[arg(long, value_parser = scope_parser(ScopeSet::all()))]
    pub scope: Option<Scope>,
    /// In context scope, how much of each call chain tells tuples apart, from 0 to 3 [default: 3]
    #[arg(long, value_name = "N")]
    pub level: Option<u8>,
    /// Leave classes or methods out of the totals, as in 'shop.gen.*' or '*.toString'
    #[arg(long, value_name = "GLOB")]
    pub ignore: Vec<String>,
    /// Leave out of the totals what has this annotation, as in Deprecated
    #[arg(long, value_name = "NAME")]
    pub ignore_annotation: Vec<String>,
    /// Leave out of the totals what only a failing assert reaches
    #[arg(long)]
    pub ignore_assert_failures: bool,
    #[command(flatten)]
    pub program: AnalysisFlags,
}

#[derive(Args, Default)]
pub struct CountingFlags {
    /// Count only what has changed since this git revision, uncommitted edits included
    #[arg(long, value_name = "REV")]
    pub diff: Option<String>,
    /// Compare with a file of `ducat baseline`, or with another run's data folder
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
    /// When a p-use satisfies its definition [default: any-edge]
    #[arg(long, value_name = "RULE")]
    pub p_use: Option<PUse>,
}
