//! Runs the recognisers of a method's language.

use super::findings::{Idioms, Recogniser};
use super::{detours, ecj, groovy, java, kotlin, lombok, scala, woven};
use crate::aspects::Unwoven;
use crate::{Language, Method};

pub(crate) fn recognise(method: &Method) -> Idioms {
    let mut idioms = match Unwoven::of(method) {
        Some(unwoven) => woven::carry_over(method, &unwoven, &of_compiler(&unwoven.method)),
        None => of_compiler(method),
    };
    woven::recognise(method, &mut idioms);
    idioms
}

fn of_compiler(method: &Method) -> Idioms {
    let mut idioms = Idioms::none(method.instructions().len());
    // javac's come last, since `finally` must not take the handlers of other idioms for its own.
    let families: &[&[Recogniser]] = match method.class.language {
        Language::Java => &[ecj::RECOGNISERS, lombok::RECOGNISERS, java::RECOGNISERS],
        Language::Kotlin => &[kotlin::RECOGNISERS, java::COMMON_RECOGNISERS],
        Language::Scala => &[scala::RECOGNISERS, java::COMMON_RECOGNISERS],
        Language::Groovy => &[groovy::RECOGNISERS, java::COMMON_RECOGNISERS],
    };
    for recognise in families.iter().copied().flatten() {
        recognise(method, &mut idioms);
    }
    detours::drop_shared(method, &mut idioms);
    idioms
}
