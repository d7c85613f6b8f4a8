//! Tells from the name of a class that was made at run time which of the project's classes it stands for.

/// Each follows the name of the class that made a lambda, or that a container's proxy passes calls on to.
const REAL: [&str; 7] = [
    "$$Lambda",
    "$$SpringCGLIB$$",
    "$$EnhancerBySpringCGLIB$$",
    "$$EnhancerByGuice$$",
    "$HibernateProxy",
    "_ClientProxy",
    "_Subclass",
];

/// Each follows the name of the class or the interface that is mocked.
const MOCK: [&str; 5] =
    ["$MockitoMock$", "$$EnhancerByMockitoWithCGLIB$$", "$$$EasyMock$", "$SpockMock$", "$Subclass"];

#[derive(Debug, PartialEq)]
pub(super) enum StandIn<'n> {
    Real(&'n str),
    Mock(&'n str),
}

pub(super) fn stand_in(name: &str) -> Option<StandIn<'_>> {
    let before = |marks: &[&str]| marks.iter().find_map(|mark| Some(name.rsplit_once(mark)?.0));
    before(&MOCK).map(StandIn::Mock).or_else(|| before(&REAL).map(StandIn::Real))
}
