//! Rewrites one method with as many probes as fit.
//!
//! A method has at most 64 KB of code, and a class at most 65,535 sites. So the rewriter tries these in turn, each
//! first with [copies of its simple loops](loops) and then without:
//!
//! 1. all the scopes that were asked for,
//! 2. fewer and fewer of the deeper scopes,
//! 3. method scope alone,
//! 4. only branches and lines.
//!
//! An attempt that fails leaves nothing behind but constants.

use ducat_data::{Claim, Depth, Fact, MethodSites, Scope};
use ducat_method::{Flow, Method, items};

use crate::probes::edit::{ClassEdit, Host, MethodEdit, PlannedMethod};
use crate::probes::loops::{self, SimpleLoop};
use crate::probes::plan::Detail;
use crate::probes::{coroutines, pairs};
use crate::rewritten::RewrittenClass;
use crate::scopes::class::ClassScope;
use crate::scopes::flow::FlowScope;
use crate::scopes::{self, DeeperScopes};
use crate::{Options, Result};

pub(crate) struct MethodRewriter<'r, 'a> {
    pub edit: &'r mut ClassEdit<'a>,
    pub options: &'r Options<'r>,
    pub class_scope: Option<&'r ClassScope<'r>>,
    pub flow_scope: Option<&'r FlowScope<'r>>,
    pub rewritten: Option<&'r RewrittenClass<'a>>,
}

impl<'r, 'a> MethodRewriter<'r, 'a> {
    /// `position` is the method's in the class file.
    pub fn add_probes(&mut self, position: usize, flow: &ducat_method::Result<Flow<'a>>) -> MethodSites {
        let host = self.host_of(position);
        let (depth, claims) = match flow {
            Ok(flow) => self.probe_as_deeply_as_fits(position, flow, host),
            Err(error) => (Depth::Nothing(error.to_string()), Vec::new()),
        };
        MethodSites { method: position as u16, depth, claims }
    }

    /// Lets the tags of flow scope pass through a method that nobody wrote. If that does not fit, they end there.
    pub fn add_handovers(&mut self, position: usize, flow: &Flow<'a>) {
        let method = PlannedMethod::without_probes(position, flow, self.host_of(position));
        if let Some(handovers) = self.flow_scope.and_then(|flow_scope| flow_scope.plan(&method)) {
            let _ = self.try_rewrite(&method, &mut vec![handovers], &[]);
        }
    }

    fn host_of(&self, position: usize) -> Host<'r, 'a> {
        match self.rewritten.map(|class| class.methods.method(position)) {
            None => Host::Itself,
            Some(Some(found)) => Host::Rewritten(found),
            Some(None) => Host::Nowhere,
        }
    }

    fn probe_as_deeply_as_fits(
        &mut self,
        position: usize,
        flow: &Flow<'a>,
        host: Host<'_, 'a>,
    ) -> (Depth, Vec<Claim>) {
        let mut loops = match host {
            Host::Rewritten(host) if host.has_added_code() || !host.accessor_calls.is_empty() => Vec::new(),
            _ => loops::find(flow),
        };
        if let Some(class_scope) = self.class_scope {
            loops.retain(|simple_loop| class_scope.allows_copy_of(simple_loop, position));
        }
        if let Some(flow_scope) = self.flow_scope {
            loops.retain(|simple_loop| flow_scope.allows_copy_of(simple_loop, position, flow));
        }
        let why_no_pairs = if flow.too_many_pairs {
            items::too_many_pairs()
        } else {
            match self.probe_pairs(&PlannedMethod::new(position, flow, Detail::Pairs, host), &loops) {
                Ok(claims) => return (Depth::Pairs, claims),
                Err(error) => error.to_string(),
            }
        };
        let method = PlannedMethod::new(position, flow, Detail::Branches, host);
        match self.try_with_and_without_copies(&method, &mut DeeperScopes::new(), &loops) {
            Ok(claims) => (Depth::Branches(why_no_pairs), claims),
            Err(error) => (Depth::Nothing(error.to_string()), Vec::new()),
        }
    }

    /// Fails only if method scope alone does not fit.
    fn probe_pairs(&mut self, method: &PlannedMethod<'_, 'a>, loops: &[SimpleLoop]) -> Result<Vec<Claim>> {
        let mut scopes = scopes::plan(method, self.options, self.class_scope, self.flow_scope);
        loop {
            match self.try_with_and_without_copies(method, &mut scopes, loops) {
                Err(_) if !scopes.is_empty() => scopes::give_up_one(&mut scopes),
                outcome => return outcome,
            }
        }
    }

    fn try_with_and_without_copies(
        &mut self,
        method: &PlannedMethod<'_, 'a>,
        scopes: &mut DeeperScopes,
        loops: &[SimpleLoop],
    ) -> Result<Vec<Claim>> {
        if !loops.is_empty()
            && scopes.iter().all(|scope| scope.allows_loop_copies())
            && let Ok(claims) = self.try_rewrite(method, scopes, loops)
        {
            return Ok(claims);
        }
        self.try_rewrite(method, scopes, &[])
    }

    /// Code that is added to one place runs in the order in which it is added here.
    fn try_rewrite(
        &mut self,
        method: &PlannedMethod<'_, 'a>,
        scopes: &mut DeeperScopes,
        loops: &[SimpleLoop],
    ) -> Result<Vec<Claim>> {
        let flow = method.flow;
        let mut edit = match method.host {
            Host::Rewritten(host) => MethodEdit::for_host(self.edit, host),
            Host::Itself | Host::Nowhere => MethodEdit::new(self.edit, &flow.method.code),
        };

        let shadows = pairs::add_probes(flow, &method.probes, &method.inlining, &mut edit)?;
        for scope in scopes.iter_mut() {
            scope.add_probes(method, &mut edit)?;
        }
        let mut markers: Vec<_> = scopes.iter().map(|scope| Fact::Watched(scope.marker())).collect();
        markers.sort_unstable();
        edit.sites.add_markers(&markers);
        edit.patch.leave_out_of_copies();

        let has_class_probes = scopes.iter().any(|scope| scope.scope() == Scope::Class);
        if let Some(class_scope) = self.class_scope
            && !has_class_probes
            && matches!(method.host, Host::Itself)
        {
            class_scope.add_erasures(&flow.method, &mut edit)?;
        }
        for scope in scopes.iter().rev() {
            scope.add_code_for_every_round(method, &mut edit)?;
        }
        loops::add_copies(flow, loops, &mut edit.patch);

        // Shadows change last, since the probes read their old values.
        let of_scopes: Vec<_> = scopes.iter().filter_map(|scope| scope.shadows()).collect();
        let all_shadows = [&[shadows.of(flow)], &of_scopes[..]].concat();
        let other_locals =
            |suspension: &_| scopes.iter().flat_map(|scope| scope.locals_to_keep(suspension)).collect();
        coroutines::carry_shadows(&all_shadows, other_locals, &mut edit)?;
        for shadows in of_scopes {
            // These are also set on edges, which frames do not count.
            shadows.clear_at_entry(&mut edit.patch);
        }
        for shadows in all_shadows {
            shadows.maintain(&mut edit.patch);
        }
        let host = match method.host {
            Host::Itself => return edit.commit(method.position, &flow.method.code),
            Host::Nowhere => return Ok(edit.keep_sites()),
            Host::Rewritten(host) => host,
        };

        edit.move_to_host();
        if let Some(class_scope) = self.class_scope
            && let Some(rewritten) = self.rewritten
            && let Ok(code) = Method::decode(&rewritten.class, &rewritten.class.file.methods[host.position])
        {
            if has_class_probes {
                class_scope.erase_added_writes(&code, host, &mut edit)?;
            } else {
                class_scope.add_erasures(&code, &mut edit)?;
            }
        }
        edit.commit(host.position, &host.code)
    }
}
