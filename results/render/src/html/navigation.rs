//! The bar at the top of each page, with the switch between scopes and the search.

use ducat_data::{Scope, ScopeSet};
use maud::{Markup, html};

use super::folder::{FRONT_PAGE, PARTS};

/// What each page knows of its whole site.
pub struct Navigation<'n> {
    /// The project's name.
    pub title: &'n str,
    pub scopes: ScopeSet,
    /// The scope whose front page is the site's.
    pub opening: Scope,
}

/// Where the file of a page is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Location {
    Top,
    Parts,
}

impl Location {
    /// What a link to one of the parts starts with.
    pub fn path_to_parts(self) -> String {
        if self == Self::Top { format!("{PARTS}/") } else { String::new() }
    }
}

impl Navigation<'_> {
    pub(super) fn location_of_front_page(&self, scope: Scope) -> Location {
        if scope == self.opening { Location::Top } else { Location::Parts }
    }

    pub(super) fn link_to_front_page(&self, scope: Scope, from: Location) -> String {
        match (self.location_of_front_page(scope), from) {
            (Location::Top, Location::Top) => FRONT_PAGE.into(),
            (Location::Top, Location::Parts) => format!("../{FRONT_PAGE}"),
            (Location::Parts, _) => format!("{}scope-{scope}.html", from.path_to_parts()),
        }
    }

    /// Each scope leads to its front page, until `assets/navigation.js` makes it lead to the reader's place.
    pub(super) fn bar(&self, current: Option<Scope>, from: Location) -> Markup {
        html! {
            div #bar data-parts=(from.path_to_parts()) data-opening=(self.opening.name()) {
                nav #scopes aria-label="Scope" {
                    span { "Scope" }
                    @for scope in self.scopes {
                        a href=(self.link_to_front_page(scope, from)) title=(in_plain_words(scope))
                            aria-current=[(current == Some(scope)).then_some("page")] { (scope.name()) }
                    }
                }
            }
        }
    }
}

/// What follows the name of a source page's file to show it in a scope.
pub(super) fn query(scope: Scope) -> String {
    if scope == Scope::Method { String::new() } else { format!("?scope={scope}") }
}

pub(super) fn in_plain_words(scope: Scope) -> &'static str {
    match scope {
        Scope::Method => "Method scope: did each assignment reach each read in its own method?",
        Scope::Flow => {
            "Flow scope: did each value that the code chooses reach each use, in whichever method?"
        }
        Scope::State => "State scope: was each object read after each call or write that changes it?",
        Scope::Path => "Path scope: did each value take every way from its assignment to its read?",
        Scope::Class => "Class scope: did each field and argument reach the other methods that read it?",
        Scope::Relation => "Relation scope: did each call and field access meet every class that it can?",
        Scope::Context => {
            "Context scope: did each write of a field reach its reads through each chain of callers?"
        }
    }
}
