//! Analyses a project's classes for context scope.

use anyhow::Result;
use ducat_collector::Coverage;
use ducat_coverage::contexts::analysed_classes;
use ducat_program::contexts::{ComponentClass, Contexts, NoPicture, Picture};
use ducat_program::relations::{Request, UnknownEntry};
use ducat_program::{ClassPath, Libraries};

use crate::diagram;
use crate::settings::Settings;

/// All of the data's classes are analysed. Those that the settings select are the component.
pub fn of(settings: &Settings, coverage: &Coverage, libraries: &Libraries) -> Result<Contexts> {
    analyse(settings, coverage, libraries, |class_path, request| {
        Contexts::of(class_path, request, settings.level)
    })
}

/// The method is given by its class and its position there.
pub fn picture(
    settings: &Settings,
    coverage: &Coverage,
    libraries: &Libraries,
    method: (&str, u16),
) -> Result<Result<(Picture, Vec<ComponentClass>), NoPicture>> {
    analyse(settings, coverage, libraries, |class_path, request| {
        Picture::of(class_path, request, settings.level, method)
    })
}

fn analyse<T>(
    settings: &Settings,
    coverage: &Coverage,
    libraries: &Libraries,
    work: impl FnOnce(&ClassPath, &Request) -> Result<T, UnknownEntry>,
) -> Result<T> {
    let own: Vec<_> = analysed_classes(coverage).into_values().map(|it| it.1.bytes.as_slice()).collect();
    diagram::analyse(settings, &own, libraries, (&settings.main, &settings.selection()), work)
}
