//! Names methods as a test would write their calls.

use ducat_classfile::descriptor;
use ducat_method::members::outline::Part;
use ducat_program::units::MemberId;

use super::Atlas;

impl Atlas<'_> {
    /// As in `clear()`, `new Cart()` or `add(int)`. It has parameters if it is overloaded, and its class unless
    /// `beside` has it too.
    pub(crate) fn name_of(&self, method: MemberId, beside: Option<usize>) -> String {
        let class = &self.program.classes[method.class];
        let body = self.program.method(method);
        let (name, types) = body.shown.as_ref().map_or((&body.name, &body.descriptor), |it| (&it.0, &it.1));
        let namesakes = class.methods.iter().filter(|it| it.shown.as_ref().is_some_and(|it| it.0 == *name));
        let parameters = match namesakes.count() {
            0 | 1 => None,
            _ => Some(descriptor::parameter_names(types.as_bytes()).join(", ")),
        };
        self.name_with(method, beside, parameters)
    }

    /// The name that all overloads share has no `parameters`.
    pub(super) fn name_with(
        &self,
        method: MemberId,
        beside: Option<usize>,
        parameters: Option<String>,
    ) -> String {
        let class = &self.program.classes[method.class];
        let body = self.program.method(method);
        let (name, line) = body.shown.as_ref().map_or((&body.name, 0), |it| (&it.0, it.2));
        let is_at_home = beside.is_some_and(|beside| self.program.inherits(beside, method.class));
        // An inter-type member has its type in its name.
        let owner =
            if is_at_home || name.contains('.') { String::new() } else { format!("{}.", class.simple_name) };
        match (
            name.as_str(),
            name.strip_prefix("lambda$").map(|rest| rest.rsplit_once('$').unwrap_or_default()),
        ) {
            _ if body.part == Part::Advice && body.name.starts_with("ajc$") => {
                let place = parameters.map_or(String::new(), |_| format!(" at {line}"));
                format!("{}'s {name} advice{place}", class.simple_name)
            }
            ("<init>", _) => format!("new {}({})", class.simple_name, parameters.unwrap_or_default()),
            ("<clinit>", _) => format!("the static initialiser of {}", class.simple_name),
            (_, Some(("" | "new" | "static", _))) => format!("a lambda of {}", class.simple_name),
            (_, Some((host, _))) => format!("a lambda of {owner}{host}()"),
            _ => format!("{owner}{name}({})", parameters.unwrap_or_default()),
        }
    }

    /// The method that has the code of `method`: the same, unless around advice has moved that. `None` if it is generated.
    pub(crate) fn body_of(&self, method: MemberId) -> Option<MemberId> {
        let own = self.program.method(method);
        let others = &self.program.classes[method.class].methods;
        let is_it = |(name, types, _): &(String, String, u16)| *name == own.name && *types == own.descriptor;
        let moved = || others.iter().position(|it| it.is_moved && it.shown.as_ref().is_some_and(is_it));
        own.shown.as_ref().map(|_| method.index).or_else(moved).map(|index| MemberId { index, ..method })
    }

    pub(super) fn makes_aspect(&self, method: MemberId) -> bool {
        self.program.classes[method.class].is_aspect && self.program.method(method).name == "<init>"
    }

    pub(super) fn line_of(&self, method: MemberId) -> Option<u16> {
        Some(self.program.method(self.body_of(method)?).shown.as_ref()?.2)
    }
}
