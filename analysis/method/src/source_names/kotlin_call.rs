//! A function as a Kotlin caller knows it. The JVM's types of its parameters say little there, so it goes by their names.

use ducat_classfile::{Code, Member, MemberRef, descriptor, display};

use super::WrittenMethod;
use crate::idioms::kotlin_signature;
use crate::{Class, Language};

/// What the names of a receiver start with in a table of variables.
const RECEIVERS: [&[u8]; 3] = [b"$this$", b"$receiver", b"<this>"];

pub struct KotlinCall {
    /// Such as `add(item)`, `List.total(rate)` for an extension, `<init>(rate)`, or `size` for a getter.
    pub text: String,
    /// Whether it is in no class.
    pub is_top_level: bool,
}

impl KotlinCall {
    /// `None` in another language, or if a parameter has no name. `index` is the method's position in the class file.
    pub fn of(class: &Class, index: usize) -> Option<Self> {
        let member = class.file.methods.get(index).filter(|_| class.language == Language::Kotlin)?;
        let written = WrittenMethod::of(class, index);
        let types = descriptor::parameter_names(written.descriptor.as_bytes());
        let own = MemberRef { owner: class.file.name, name: member.name, descriptor: member.descriptor };
        let (has_receiver, call) = match class.metadata.property_of(own) {
            Some(property) if member.descriptor.ends_with(b")V") => {
                (types.len() > 1, format!("{} = value", display(property.name)))
            }
            Some(property) => (!types.is_empty(), display(property.name).into()),
            None => {
                let mut names = parameter_names(class, kotlin_signature::function_of(class, member))?;
                // The body of an interface's function gets its `this` as a parameter.
                names.retain(|&name| name != b"$this");
                let is_receiver =
                    |name: &[u8]| name.is_empty() || RECEIVERS.iter().any(|start| name.starts_with(start));
                let has_receiver = names.first().is_some_and(|&name| is_receiver(name));
                let names =
                    Vec::from_iter(names[usize::from(has_receiver)..].iter().map(|&name| display(name)));
                (has_receiver, format!("{}({})", written.name, names.join(", ")))
            }
        };
        let receiver = types.first().filter(|_| has_receiver);
        let text = receiver.map_or(call.clone(), |receiver| format!("{}.{call}", in_kotlin(receiver)));
        Some(Self { text, is_top_level: class.metadata.is_file })
    }
}

fn parameter_names<'a>(class: &Class<'a>, function: &Member<'a>) -> Option<Vec<&'a [u8]>> {
    if let [declared] = class.metadata.functions_of(function)[..] {
        return Some(declared.parameters.iter().map(|parameter| parameter.name).collect());
    }
    let variables = Code::of(&class.file, function).ok()??.local_variables(&class.file);
    let name_of =
        |(slot, _)| Some(variables.iter().find(|local| local.slot == slot && local.range.start == 0)?.name);
    kotlin_signature::written_parameters(class, function).map(name_of).collect()
}

/// Kotlin's name for a type of the JVM.
fn in_kotlin(name: &str) -> String {
    let capitalised = |name: &str| name[..1].to_uppercase() + &name[1..];
    let is_primitive = |name: &str| {
        matches!(name, "boolean" | "byte" | "char" | "double" | "float" | "int" | "long" | "short")
    };
    match name.strip_suffix("[]") {
        Some(element) if is_primitive(element) => capitalised(element) + "Array",
        Some(_) => "Array".into(),
        None if is_primitive(name) => capitalised(name),
        None if name == "Object" => "Any".into(),
        None => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::in_kotlin;

    #[test]
    fn a_receiver_has_its_name_in_kotlin() {
        let names = ["int", "long[]", "String[]", "Object", "List"].map(in_kotlin);
        assert_eq!(names, ["Int", "LongArray", "Array", "Any", "List"]);
    }
}
