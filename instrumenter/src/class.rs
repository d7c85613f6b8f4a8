//! Rewrites a whole class: its methods one by one, and then what goes over all of them.

use ducat_classfile::ClassEditor;
use ducat_data::{Depth, MethodSites, Scope, SiteTable};
use ducat_method::{Class, Flow, Method};

use crate::method::MethodRewriter;
use crate::probes::edit::ClassEdit;
use crate::scopes::class::ClassScope;
use crate::scopes::context;
use crate::{Error, Instrumented, Options, Result, Role, Stage, Timing, ahead};

/// Adds probes to a class, which can then run once it is [relocated](crate::relocate).
///
/// A method that cannot take all its probes takes fewer, or none, and the table says so.
pub fn instrument_class(bytes: &[u8], options: &Options) -> Result<Instrumented> {
    let class = Class::parse(bytes)?;
    if Stage::of(bytes) != Stage::Original {
        return Err(Error::AlreadyInstrumented);
    }
    let project = if options.has(Scope::Class) { options.project } else { None };
    let methods = match options.role {
        Role::Unmeasured => Vec::new(),
        _ if project.is_some() => class.followed_methods(),
        _ => class.written_methods().collect(),
    };
    let flows: Vec<_> =
        methods.into_iter().map(|(position, member)| (position, Flow::of(&class, member))).collect();

    let mut edit = ClassEdit::new(ClassEditor::new(&class.file));
    let class_scope = match project {
        Some(project) => Some(ClassScope::add_shadows(&class, &flows, project, options.role, &mut edit)?),
        None => None,
    };
    let mut rewriter = MethodRewriter { edit: &mut edit, options, class_scope: class_scope.as_ref() };
    let methods: Vec<_> = flows.iter().map(|(position, flow)| rewriter.add_probes(*position, flow)).collect();
    if let Some(class_scope) = &class_scope {
        for (position, member) in class.file.methods.iter().enumerate() {
            if !has_probes(&methods, position)
                && let Ok(method) = Method::decode(&class, member)
            {
                class_scope.rewrite_unmeasured(position, &method, &mut edit);
            }
        }
    }

    let ClassEdit { editor, site_count, fields, .. } = edit;
    let table = SiteTable { sites: site_count, methods };
    let bytes = match options.timing {
        Timing::OnLoad => editor.finish(),
        Timing::AheadOfTime if table.sites == 0 => bytes.to_vec(),
        Timing::AheadOfTime => ahead::embed(editor, bytes, &table, options.state_changes())?,
    };
    let mut instrumented = Instrumented { bytes, table, fields, contexts: None };
    if options.probes(Scope::Context)
        && let Some(project) = project
        && let Some(numbering) = options.context_numbering
        && let Ok((bytes, points)) = context::add_probes(&instrumented.bytes, project, numbering)
    {
        instrumented.bytes = bytes;
        instrumented.contexts = Some(points);
    }
    Ok(instrumented)
}

/// `methods` are in the order of their positions in the class file.
fn has_probes(methods: &[MethodSites], position: usize) -> bool {
    let found = methods.binary_search_by_key(&position, |sites| sites.method.into());
    found.is_ok_and(|index| !matches!(methods[index].depth, Depth::Nothing(_)))
}
