//! What a web framework promises of the arguments that it takes from a request.

use ducat_classfile::{Annotation, ClassFile, ClassName, ClassSet, Element, Member, access, descriptor};

use super::application::declarations;
use super::inputs::Inputs;

/// The marks of the methods that answer a request, in Spring, Jakarta REST and Micronaut. Most end in `Mapping`.
const VERBS: [&str; 11] =
    ["DELETE", "GET", "PATCH", "POST", "PUT", "Delete", "Get", "Patch", "Post", "Put", "ExceptionHandler"];

/// The parameters of a method that answers requests.
#[derive(Clone, Copy, Default)]
pub(super) struct Endpoint {
    /// Those that are `null` if the request leaves them out.
    pub optional: Inputs,
    /// Those that the framework holds to constraints first.
    pub validated: Inputs,
}

impl Endpoint {
    /// The annotations may be on an interface, as they are where a generator writes that.
    pub fn of<'a>(classes: &ClassSet<'a>, file: &ClassFile<'a>, method: &Member<'a>) -> Option<Self> {
        if method.is(access::PRIVATE | access::STATIC) {
            return None;
        }
        let mut endpoint = Self::default();
        let mut is_mapped = false;
        for (file, declared) in declarations(classes, file, method) {
            let marks =
                file.annotations(&declared.attributes).into_iter().filter_map(ClassName::from_descriptor);
            is_mapped |= marks
                .map(ClassName::simple_name)
                .any(|name| name.ends_with("Mapping") || VERBS.contains(&name.as_str()));
            let mut slot = 1;
            let types = descriptor::parameters(declared.descriptor);
            for (annotations, declared_type) in file.parameter_annotations(declared).iter().zip(types) {
                if is_optional(annotations) {
                    endpoint.optional |= Inputs::parameter(slot);
                }
                if annotations.iter().any(|annotation| constrains(annotation, declared_type)) {
                    endpoint.validated |= Inputs::parameter(slot);
                }
                slot += usize::from(descriptor::slots(declared_type));
            }
        }
        if file.annotations(&method.attributes).iter().any(|name| name.ends_with(b"/ExceptionHandler;")) {
            // The framework makes the exceptions.
            endpoint.validated |= Inputs::parameter(1);
        }
        is_mapped.then_some(endpoint)
    }
}

fn is_optional(annotations: &[Annotation]) -> bool {
    let elements = || annotations.iter().flat_map(|annotation| &annotation.elements);
    let is_marked =
        |ending: &[u8]| annotations.iter().any(|annotation| annotation.descriptor.ends_with(ending));
    let may_be_absent = elements()
        .any(|(name, value)| *name == b"required" && *value == Element::Boolean(false))
        || is_marked(b"/QueryParam;");
    let has_default = elements().any(|(name, _)| *name == b"defaultValue") || is_marked(b"/DefaultValue;");
    may_be_absent && !has_default && !is_marked(b"/NotNull;")
}

/// `@Valid` asks nothing of a string or a number.
fn constrains(annotation: &Annotation, declared_type: &[u8]) -> bool {
    let name = annotation.descriptor;
    let is_cascade = name.ends_with(b"/Valid;") || name.ends_with(b"/Validated;");
    let is_constraint = name.windows(24).any(|part| part == b"/validation/constraints/");
    is_constraint
        || (is_cascade && declared_type.starts_with(b"L") && !declared_type.starts_with(b"Ljava/lang/"))
}
