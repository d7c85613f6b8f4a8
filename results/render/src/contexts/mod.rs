//! Context scope's views: the tuples of a place, and a method's annotated points-to escape graph.

mod ape;

pub use ape::{Ape, TooLarge};

use std::cell::OnceCell;

use ducat_coverage::contexts::{ContextReport, TupleReport};
use ducat_coverage::{ClassReport, Report};
use ducat_program::contexts::Site;
use rustc_hash::FxHashSet;

use crate::source::{Excerpt, Source};
use crate::target::{Error, Focus, Target};

/// Those of a field, as in `Cart.total`, and those with a chain that passes the target.
pub fn tuples_at<'r>(
    report: &ContextReport,
    place: &str,
    target: impl FnOnce() -> Result<Target<'r>, Error>,
) -> Result<Vec<TupleReport>, Error> {
    let analysis = &report.analysis;
    let fields = (0..).zip(&analysis.fields).filter(|(_, field)| {
        let name = format!(".{}.{}", analysis.classes[field.class as usize].name, field.name);
        name.strip_suffix(place).is_some_and(|rest| place.contains('.') && rest.ends_with(['.', '$']))
    });
    let fields: FxHashSet<_> = fields.map(|it| it.0).collect();
    let target = target().map(Some).or_else(|error| if fields.is_empty() { Err(error) } else { Ok(None) })?;
    let methods = target.iter().flat_map(|it| &it.members).map(|(class, it)| (Some(class.id), it.index));
    let methods = FxHashSet::from_iter(methods);
    let focus = target.map(|it| it.focus);
    let is_there = |site: Site| {
        methods.contains(&(report.ids[site.class as usize], site.method.into()))
            && !matches!(focus, Some(Focus::Line(line)) if line != site.line)
    };
    let passes = |tuple: &TupleReport| tuple.chains.iter().any(|&chain| report.sites(chain).any(is_there));
    Ok(report.tuples.iter().filter(|tuple| fields.contains(&tuple.field) || passes(tuple)).copied().collect())
}

/// The sources of a report's sites, each read when it is first needed.
pub struct Listings<'r>(Vec<(Option<&'r ClassReport>, OnceCell<Option<Source>>)>);

impl<'r> Listings<'r> {
    pub fn of(report: &'r Report, contexts: &ContextReport) -> Self {
        let class = |id| report.classes.iter().find(|class| Some(class.id) == id);
        Self(contexts.ids.iter().map(|&id| (class(id), OnceCell::new())).collect())
    }

    pub fn code_at(&self, site: Site) -> Option<String> {
        let (class, source) = &self.0[site.class as usize];
        let source = source.get_or_init(|| Source::of(&[(*class)?])).as_ref()?;
        let line = site.line.into();
        let start = source.code_on(line)?.start;
        Some(Excerpt::of(source, line..=line, [start].into_iter()).text.trim().into())
    }
}
