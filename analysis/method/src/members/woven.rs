//! Field accesses that AspectJ has copied or moved out of the method in which the source has them.

use ducat_classfile::{Label, Member, display};

use super::accessors::FindClass;
use crate::aspects::{self, CopiedMethod, Role};
use crate::items::AnalysedMethod;
use crate::{Class, Flow};

/// In the name of a closure for around advice, it follows that of the advised class.
pub const CLOSURE: &str = "$AjcClosure";

/// An instruction of around advice, of which another class has a copy.
#[derive(Debug, Clone)]
pub struct Original {
    /// The internal name of the aspect.
    pub aspect: String,
    pub method: usize,
    pub offset: u16,
}

/// Where the source has the accesses of a method that the weaver made.
pub(super) enum Home {
    Advice {
        aspect: String,
        method: usize,
        offsets: Vec<u16>,
    },
    /// An index into the flows of the class's methods, and the call that has taken the place of the access.
    Access {
        holder: usize,
        at: Label,
    },
}

impl<'a> Class<'a> {
    /// The written methods, and those that have one of their field accesses.
    pub fn followed_methods(&self) -> Vec<(usize, &Member<'a>)> {
        let all = self.file.methods.iter().enumerate();
        let moved = all.filter(|&(index, _)| matches!(aspects::role(self, index), Role::MovedAccess { .. }));
        let mut methods: Vec<_> = self.written_methods().chain(moved).collect();
        methods.sort_by_key(|&(index, _)| index);
        methods
    }
}

pub(super) fn is_shown(flow: &Flow, label: Label) -> bool {
    match aspects::role(flow.method.class, flow.method.index) {
        Role::MovedAccess { .. } => true,
        Role::InlinedAdvice { .. } => flow.is_written(label) && !flow.idioms.is_hidden(label),
        _ => {
            (flow.is_own(label) || original_in_constructor(flow, label).is_some())
                && !flow.idioms.is_hidden(label)
        }
    }
}

/// For an instruction of a constructor that the weaver has copied into another: its method and label.
pub(super) fn original_in_constructor(flow: &Flow, label: Label) -> Option<(usize, Label)> {
    if !flow.is_written(label) {
        return None;
    }
    aspects::copied_constructors(&flow.method)
        .into_iter()
        .find_map(|copied| Some((copied.index, copied.labels[label]?)))
}

impl Home {
    /// `flows` are those of the class's methods that have items.
    pub fn of(flow: &Flow, flows: &[AnalysedMethod], find_class: FindClass) -> Option<Self> {
        match aspects::role(flow.method.class, flow.method.index) {
            Role::InlinedAdvice { aspect, .. } => {
                let bytes = find_class(&display(aspect))?;
                let class = Class::parse(&bytes).ok()?;
                let CopiedMethod { index: advice, labels } = CopiedMethod::advice(&flow.method, &class)?;
                let code = ducat_classfile::Code::of(&class.file, &class.file.methods[advice]).ok()??;
                let offsets = labels.iter().flatten().map(|&label| code.instructions[label].offset).collect();
                Some(Self::Advice { aspect: display(aspect).into(), method: advice, offsets })
            }
            Role::MovedAccess { from } => {
                let holder = flows.iter().position(|method| method.index == from)?;
                Some(Self::Access { holder, at: Self::stand_in(flow, &flows[holder])? })
            }
            _ => None,
        }
    }

    /// The weaver numbers the methods that it makes in the order of the accesses.
    fn stand_in(moved: &Flow, holder: &AnalysedMethod) -> Option<Label> {
        let class = moved.method.class;
        let from = aspects::role(moved.method.class, moved.method.index);
        let kind_at = |flow: &Flow, label| {
            flow.method.field_access(label).map(|access| (access.opcode, access.field.name.to_vec()))
        };
        let kind_of = |flow: &Flow| flow.method.labels().find_map(|label| kind_at(flow, label));
        let kind = Some(kind_of(moved)?);
        let earlier = (0..moved.method.index).filter(|&index| aspects::role(class, index) == from);
        let earlier = earlier
            .flat_map(|index| Flow::of(class, &class.file.methods[index]))
            .filter(|other| kind_of(other) == kind);
        let method = &holder.flow.method;
        let mut stand_ins = method
            .labels()
            .filter(|&label| method.weave.stand_in(label).is_some() && kind_at(&holder.flow, label) == kind);
        stand_ins.nth(earlier.count())
    }

    pub fn advice(&self) -> Option<(String, usize)> {
        let Self::Advice { aspect, method, .. } = self else { return None };
        Some((aspect.clone(), *method))
    }

    pub fn original_of(&self, label: Label) -> Option<Original> {
        let Self::Advice { aspect, method, offsets } = self else { return None };
        Some(Original { aspect: aspect.clone(), method: *method, offset: *offsets.get(label)? })
    }
}
