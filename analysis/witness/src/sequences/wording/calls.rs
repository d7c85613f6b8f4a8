//! Words the test's calls in a witness, as in "checkout() through forget(), which throws".
//!
//! A call's text has up to four parts: its name, the methods within it that have the write or the read ("through
//! forget()"), the part that the followed object plays ("with that Cart as other"), and whether it must throw.

use ducat_classfile::{ClassNameBuf, access};
use ducat_method::frameworks::Framework;
use ducat_method::members::Base;
use ducat_program::units::{MemberId, Program, Unit};
use rustc_hash::FxHashSet;

use super::names::{Declaration, body_of, call_name, is_aspect_constructor, is_static, name_of_overloads};
use super::test_object::{Provenance, class_to_instantiate, easiest_constructor};
use crate::call_sequence::{Call, CallSequence};
use crate::sequences::supergraph::Completion;
use crate::sequences::unit_search::{TestCall, Witness};

/// The write or the read of a pair.
pub(in crate::sequences) struct End {
    /// The method that has it. A default value has none.
    pub method: Option<MemberId>,
    /// The parameter as which the test's call gets the followed object, if it does.
    pub parameter: Option<String>,
}

pub(in crate::sequences) struct CallWriter<'w> {
    program: &'w Program<'w>,
    witness: &'w Witness,
    write: End,
    read: End,
    /// The first call, unless no test makes it.
    first: Option<TestCall>,
    /// The simple name of the followed object's class. A static field, an aspect's field and an argument have none.
    followed_class: Option<&'w str>,
    provenance: Provenance,
    /// The class of the object that the test makes.
    test_class: Option<usize>,
}

impl<'w> CallWriter<'w> {
    /// `field` is `None` for an argument.
    pub fn new(
        unit: &Unit<'w, 'w>,
        field: Option<MemberId>,
        witness: &'w Witness,
        write: End,
        read: End,
    ) -> Self {
        let program = unit.program;
        // Woven code makes an aspect when the second call needs it.
        let first = witness
            .first
            .filter(|call| witness.second.is_none() || !is_aspect_constructor(program, call.method));
        let followed_class = field
            .filter(|&field| !program.classes[field.class].is_aspect && !program.field(field).is_static)
            .map(|field| program.classes[field.class].simple_name.as_str());
        let provenance = match first {
            Some(call) if followed_class.is_some() && finds_object(call, &write) => Provenance::FirstCall,
            _ => Provenance::Test,
        };
        let test_class = class_to_instantiate(unit, field, witness, provenance);
        Self { program, witness, write, read, first, followed_class, provenance, test_class }
    }

    /// `overwriters` are the methods that may write the field too. `filler` is present if a framework does the write.
    pub fn sequence(&self, overwriters: &[MemberId], filler: Option<Framework>) -> CallSequence {
        let mut calls = Vec::new();
        let first_makes_object =
            self.first.is_some_and(|call| call.initialises || self.name(call.method) == "<init>");
        if let Some(class) = self.test_class
            && !first_makes_object
        {
            let mut construction = self.construction(class);
            if let (Some(call), Some(framework)) = (&mut construction, filler) {
                let name = &self.program.classes[class].simple_name;
                call.text = format!("get an instance of {name}, filled by {}", framework.name());
            }
            calls.extend(construction);
        }
        let Some(second) = self.witness.second else {
            calls.extend(self.first.map(|only| self.call(only, &[&self.write, &self.read], "")));
            return CallSequence { calls, overwriters: Vec::new() };
        };
        if let Some(first) = self.first {
            let role = self.role(first, &self.write, "writing some");
            calls.push(self.call(first, &[&self.write], &role));
        }
        let role = match self.followed_class {
            Some(class) if second.base == Base::This && self.provenance == Provenance::FirstCall => {
                format!(" on that {class}")
            }
            _ => self.role(second, &self.read, "reading that"),
        };
        calls.push(self.call(second, &[&self.read], &role));
        CallSequence { calls, overwriters: self.names_of_overwriters(overwriters) }
    }

    /// The call that makes an object of a class.
    fn construction(&self, class: usize) -> Option<Call> {
        let constructor = easiest_constructor(self.program, class)?;
        let outline = &self.program.classes[class];
        let last_name = outline.name.rsplit('$').next().unwrap_or_default();
        let is_anonymous = last_name.bytes().all(|letter| letter.is_ascii_digit());
        let is_private = self.program.method(constructor).access & access::PRIVATE != 0;
        let text = if outline.is_abstract {
            format!("new {}() {{…}}", outline.simple_name)
        } else if is_private || is_anonymous {
            format!("get an instance of {}", outline.simple_name)
        } else {
            call_name(self.program, constructor, None)
        };
        Some(self.call_with_text(constructor, text))
    }

    /// A call of the test, which leads to these ends of the pair.
    fn call(&self, call: TestCall, ends: &[&End], role: &str) -> Call {
        let mut text = self.name_in_test(call.method);
        let inner_methods =
            ends.iter().filter_map(|end| end.method).filter(|&inner| !self.is_code_of(inner, call.method));
        let mut inner_names: Vec<_> =
            inner_methods.map(|inner| self.name_within(inner, call.method)).collect();
        inner_names.dedup();
        if !inner_names.is_empty() {
            text += &format!(" through {}", inner_names.join(" and "));
        }
        text += role;
        if call.completion == Completion::Throws {
            text += ", which throws";
        }
        self.call_with_text(call.method, text)
    }

    /// What a test writes to run a method.
    fn name_in_test(&self, method: MemberId) -> String {
        let class = &self.program.classes[method.class];
        match self.name(method) {
            "<clinit>" => format!("load {}", class.simple_name),
            "<init>" if class.is_abstract => {
                let own = call_name(self.program, method, None);
                let subclass = self.test_class.filter(|&subclass| subclass != method.class);
                match subclass.and_then(|subclass| self.construction(subclass)) {
                    Some(construction) => format!("{} through {own}", construction.text),
                    None => format!("{own} {{…}}"),
                }
            }
            _ => call_name(self.program, method, self.receiver_class(method)),
        }
    }

    /// The name of a method that runs within `outer`. One that `outer` overrides needs its class to be told from it.
    fn name_within(&self, inner: MemberId, outer: MemberId) -> String {
        let is_overridden = inner.class != outer.class && self.name(inner) == self.name(outer);
        let beside = if is_overridden { None } else { Some(self.test_class.unwrap_or(outer.class)) };
        call_name(self.program, inner, beside)
    }

    /// Whether `code` is just `method`. The weaver may have moved a method's code, and an inter-type method has it in
    /// the aspect, under a name like `Point.move`.
    fn is_code_of(&self, code: MemberId, method: MemberId) -> bool {
        let inter_type_name =
            Declaration::of(self.program.method(code)).and_then(|declared| declared.name.split_once('.'));
        Some(code) == body_of(self.program, method)
            || inter_type_name.is_some_and(|(_, name)| name == self.name(method))
    }

    /// How the followed object takes part in a call, unless it is simply the receiver. `access` says what the call does
    /// to an object that it finds by itself.
    fn role(&self, call: TestCall, end: &End, access: &str) -> String {
        let Some(class) = self.followed_class else { return String::new() };
        if let Some(parameter) = &end.parameter {
            format!(" with that {class} as {parameter}")
        } else if finds_object(call, end) {
            format!(" {access} {class}")
        } else if call.base == Base::Outer {
            format!(" on an inner object of that {class}")
        } else {
            String::new()
        }
    }

    /// The names of the methods not to call between the test's two. Overloads are one, and those of its object come first.
    fn names_of_overwriters(&self, overwriters: &[MemberId]) -> Vec<String> {
        let name = |method| name_of_overloads(self.program, method, self.receiver_class(method));
        let called: Vec<_> = self.witness.calls().map(|call| call.method).collect();
        let called_names: Vec<_> = called.iter().copied().map(name).collect();
        let mut others: Vec<_> =
            overwriters.iter().copied().filter(|method| !called.contains(method)).collect();
        others.sort_by_key(|method| {
            !self.test_class.is_some_and(|class| self.program.inherits(class, method.class))
        });

        let mut seen = FxHashSet::default();
        let mut names = Vec::new();
        for name in others.into_iter().map(name) {
            if seen.insert(name.clone()) {
                names.push(if called_names.contains(&name) { format!("other {name}") } else { name });
            }
        }
        names
    }

    /// The class of the object that the test would call a method on.
    fn receiver_class(&self, method: MemberId) -> Option<usize> {
        if is_static(self.program, method) { None } else { self.test_class }
    }

    /// The name that a method has in its class file.
    fn name(&self, method: MemberId) -> &str {
        &self.program.method(method).name
    }

    fn call_with_text(&self, method: MemberId, text: String) -> Call {
        let Declaration { name, descriptor, .. } = Declaration::or_compiled(self.program.method(method));
        let class = ClassNameBuf::parse(&self.program.classes[method.class].name).dotted();
        Call { class, method: name.into(), descriptor: descriptor.into(), text }
    }
}

/// Whether a call gets at the followed object in a way of its own, as through a field, and not from the test.
fn finds_object(call: TestCall, end: &End) -> bool {
    matches!(call.base, Base::Held(_) | Base::Unknown) && !call.initialises && end.parameter.is_none()
}
