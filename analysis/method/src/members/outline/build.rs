//! Makes the outline of a class.

use ducat_classfile::{Member, access, display};

use super::gather::Gatherer;
use super::model::{Body, Field, Outline, Part};
use super::steps;
use crate::aspects::{self, Role};
use crate::frameworks::{self, Filling};
use crate::items::{AnalysedMethod, EnumSizes};
use crate::members::accesses::Accesses;
use crate::members::accessors::{Accessors, FindClass};
use crate::members::woven::Home;
use crate::members::writers::WriterIds;
use crate::members::{Value, fields, operands};
use crate::{Class, ClassItems, Flow};

impl Outline {
    pub fn of(class: &Class, enum_sizes: EnumSizes, find_class: FindClass) -> Self {
        let file = &class.file;
        let ids = WriterIds::of(class.file.bytes);
        let (items, mut flows) = ClassItems::with_flows(class, enum_sizes);
        let own_flows = flows.len();
        let mut homes = Vec::new();
        let woven_methods = if class.weaving.is_empty() { Vec::new() } else { class.followed_methods() };
        for (_, member) in woven_methods {
            let Ok(flow) = Flow::of(class, member) else { continue };
            if let Some(home) = Home::of(&flow, &flows[..own_flows], find_class) {
                homes.push(home);
                flows.push(AnalysedMethod::without_items(flow));
            }
        }
        let fillings = frameworks::fillings(class, find_class);
        let field = |(index, member): (usize, &Member)| Field {
            name: display(member.name).into(),
            descriptor: display(member.descriptor).into(),
            is_static: member.is(access::STATIC),
            source_name: if fields::is_followed(class, member) {
                fields::source_name(class, member)
            } else {
                None
            },
            default_value: ids.default_value(index),
            filling: fillings[index],
            filled_value: fillings[index]
                .and_then(Filling::definer)
                .filter(|&framework| frameworks::fills_no_null(framework, file, member))
                .map(|_| Value::NotNull),
            fillers: match fillings[index] {
                Some(Filling::Reflection(_)) => vec![ids.reflection(index)],
                Some(Filling::AnyWrite(_)) => vec![ids.reflection(index), ids.unmeasured_write(index)],
                Some(Filling::OwnWrite) | None => Vec::new(),
            },
        };
        let mut outline = Self {
            name: display(file.name).into(),
            simple_name: display(file.simple_name()).into(),
            supertypes: [file.super_name]
                .iter()
                .chain(&file.interfaces)
                .map(|name| display(name).into())
                .collect(),
            is_aspect: aspects::is_aspect(class),
            fields: file.fields.iter().enumerate().map(field).collect(),
            is_abstract: file.is(access::ABSTRACT),
            methods: Vec::new(),
            references: Vec::new(),
            writes: Vec::new(),
            reads: Vec::new(),
            arguments: Vec::new(),
        };
        let accessors = Accessors::new(find_class);
        let accesses: Vec<_> =
            flows.iter().map(|method| Accesses::of(&method.flow, &accessors).ok()).collect();
        let mut gatherer = Gatherer::new(&mut outline, &flows, &homes, ids, enum_sizes);
        gatherer.add_arguments(&accesses[..own_flows], &items);
        let bodies = file.methods.iter().enumerate().map(|(index, member)| {
            let written = flows.iter().position(|method| method.index == index);
            let generated = if written.is_none() { Flow::of(class, member).ok() } else { None };
            let of_generated = generated.as_ref().and_then(|flow| Accesses::of(flow, &accessors).ok());
            let code = match written {
                Some(written) => Some(&flows[written].flow).zip(accesses[written].as_ref()),
                None => generated.as_ref().zip(of_generated.as_ref()),
            };
            let shown = items.methods.iter().find(|method| method.index == index);
            Body {
                name: display(member.name).into(),
                descriptor: display(member.descriptor).into(),
                access: member.access,
                shown: shown
                    .map(|method| (method.written.name.clone(), method.descriptor.clone(), method.line)),
                has_this: code.is_none_or(|(flow, _)| operands::has_this(&flow.method)),
                part: match aspects::declared_role(class, index) {
                    Role::Advice(_) => Part::Advice,
                    Role::InterType { target, .. } => Part::Introduction { target: display(target).into() },
                    _ => Part::Member,
                },
                is_moved: aspects::declaration(class, index) != index,
                copy_of: written.and_then(|position| homes.get(position.checked_sub(own_flows)?)?.advice()),
                is_annotated: member.attribute("RuntimeVisibleAnnotations").is_some(),
                blocks: code.map_or(Vec::new(), |(flow, accesses)| {
                    steps::blocks(flow, accesses, written, &mut gatherer)
                }),
            }
        });
        outline.methods = bodies.collect();
        outline
    }
}
