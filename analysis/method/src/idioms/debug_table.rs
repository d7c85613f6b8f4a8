//! Makes a method's debug tables list just the variables that are measured, and the lines that the source has.

use super::{boxes, java, joins, kotlin, scala};
use crate::{Language, Method};

pub(crate) fn correct_lines(method: &mut Method) {
    if method.class.language == Language::Java {
        java::pattern_switch::correct_lines(method);
    }
    if method.class.language != Language::Kotlin {
        joins::correct_lines(method);
    }
}

pub(crate) fn correct_names(method: &mut Method) {
    if method.class.language == Language::Kotlin {
        kotlin::default_arguments::borrow_names(method);
        kotlin::compose::drop_variables(method);
        kotlin::names::drop_reference_parameters(method);
        kotlin::inline_function::drop_lambda_parameters(method);
    }
    if method.class.language == Language::Scala {
        scala::partial_function::drop_parameters(method);
    }
    boxes::set_aside(method);
}
