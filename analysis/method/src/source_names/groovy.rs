//! Groovy makes each method of a trait static, with the object or its class as the first parameter.

use super::WrittenMethod;

pub(super) fn method_of_trait(jvm_name: String, descriptor: &str) -> WrittenMethod {
    let name = match jvm_name.as_str() {
        "$init$" => "<init>".into(),
        "$static$init$" => "<clinit>".into(),
        _ => jvm_name,
    };
    let descriptor = match descriptor.strip_prefix("(L").and_then(|rest| rest.split_once(';')) {
        Some((_, rest)) => format!("({rest}"),
        None => descriptor.into(),
    };
    WrittenMethod { name, descriptor, is_for_defaults: false }
}
