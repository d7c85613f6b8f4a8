//! Rewrites a whole class: its methods one by one, and then what goes over all of them.

use ducat_classfile::display;
use ducat_data::{Scope, SiteTable};
use ducat_method::{Class, Flow, Method};

use crate::method::MethodRewriter;
use crate::probes::edit::ClassEdit;
use crate::rewritten::RewrittenClass;
use crate::scopes::class::ClassScope;
use crate::scopes::context;
use crate::scopes::flow::FlowScope;
use crate::{Error, Instrumented, Options, Result, Role, Stage, Timing, ahead};

/// Adds probes to a class, which can then run once it is [relocated](crate::relocate).
///
/// A method that cannot take all its probes takes fewer, or none, and the table says so.
pub fn instrument_class(bytes: &[u8], options: &Options) -> Result<Instrumented> {
    let class = Class::parse(bytes)?;
    if Stage::of(options.rewritten.unwrap_or(bytes)) != Stage::Original {
        return Err(Error::AlreadyInstrumented);
    }
    let rewritten = options.rewritten.map(|bytes| RewrittenClass::of(&class.file, bytes)).transpose()?;
    let rewritten = rewritten.as_ref();
    let host = rewritten.map_or(&class, |rewritten| &rewritten.class);
    let project = if options.has(Scope::Class) { options.project } else { None };
    let methods = match options.role {
        Role::Unmeasured => Vec::new(),
        _ if project.is_some() => class.followed_methods(),
        _ => class.written_methods().collect(),
    };
    let flows: Vec<_> =
        methods.into_iter().map(|(position, member)| (position, Flow::of(&class, member))).collect();
    let flow_plan = options.flow_plan.as_ref().filter(|_| options.probes(Scope::Flow));
    let planned = flow_plan.into_iter().flat_map(|plan| plan.keys()).map(|&position| usize::from(position));
    let generated: Vec<_> = planned
        .filter(|position| flows.binary_search_by_key(position, |&(written, _)| written).is_err())
        .filter_map(|position| Some((position, Flow::of(&class, class.file.methods.get(position)?).ok()?)))
        .collect();

    let mut edit = ClassEdit::new(&host.file);
    let class_scope = match project {
        Some(project) => Some(ClassScope::add_shadows(&class, &flows, project, options.role, &mut edit)?),
        None => None,
    };
    let analysed = flows.iter().filter_map(|(position, flow)| Some((*position, flow.as_ref().ok()?)));
    let analysed = analysed.chain(generated.iter().map(|(position, flow)| (*position, flow)));
    let flow_scope = match flow_plan {
        Some(plan) => Some(FlowScope::new(&class, plan, analysed, class_scope.as_ref(), &mut edit)?),
        None => None,
    };
    let mut rewriter = MethodRewriter {
        edit: &mut edit,
        options,
        class_scope: class_scope.as_ref(),
        flow_scope: flow_scope.as_ref(),
        rewritten,
    };
    let methods: Vec<_> = flows.iter().map(|(position, flow)| rewriter.add_probes(*position, flow)).collect();
    for (position, flow) in &generated {
        rewriter.add_handovers(*position, flow);
    }
    if let Some(class_scope) = &class_scope {
        for (position, member) in host.file.methods.iter().enumerate() {
            if !edit.has_rewritten(position)
                && !rewritten.is_some_and(|rewritten| rewritten.is_added_reader(member, &class.file))
                && let Ok(method) = Method::decode(host, member)
            {
                class_scope.rewrite_unmeasured(position, &method, &mut edit);
            }
        }
    }

    let ClassEdit { editor, site_count, fields, flow_uses, .. } = edit;
    let table = SiteTable { sites: site_count, methods };
    let bytes = match options.timing {
        Timing::OnLoad => editor.finish(),
        Timing::AheadOfTime if table.sites == 0 => host.file.bytes.to_vec(),
        Timing::AheadOfTime => ahead::embed(editor, bytes, &table, options.state_changes())?,
    };
    let unmatched =
        flows.iter().filter(|(position, _)| rewritten.is_some_and(|class| class.is_unmatched(*position)));
    let unmatched_methods =
        unmatched.map(|(position, _)| display(class.file.methods[*position].name).into()).collect();
    let mut instrumented =
        Instrumented { bytes, table, fields, flow_uses, contexts: None, unmatched_methods };
    if options.probes(Scope::Context)
        && let Some(project) = project
        && let Some(numbering) = options.context_numbering
        && let Ok((bytes, points)) = context::add_probes(&instrumented.bytes, project, numbering, rewritten)
    {
        instrumented.bytes = bytes;
        instrumented.contexts = Some(points);
    }
    Ok(instrumented)
}
