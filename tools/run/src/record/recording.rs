//! What the JVMs of a session are to record.

use anyhow::Result;
use ducat_collector::{RunLock, Session};
use ducat_data::{AgentConfig, Project, Scope, ScopeSet};

use crate::agent::Agent;
use crate::{Embedded, Message, Messages, Workspace};

#[derive(Debug, Default)]
pub struct Recording {
    /// The scopes that the user has asked for. Method scope is recorded in any case, and so is flow scope unless they
    /// are method scope alone.
    pub scopes: ScopeSet,
    /// Whether to tell tests apart.
    pub per_test: bool,
    /// Whether the run adds to the stored data, and does not replace it.
    pub append: bool,
    /// The classes whose calls are recorded, as the user named them.
    pub watched: Vec<String>,
    /// Globs of the files that no test reads.
    pub unread: Vec<String>,
}

impl Recording {
    pub(super) fn agent_config(&self, workspace: &Workspace, project: Project) -> AgentConfig {
        AgentConfig {
            scopes: if self.scopes == Scope::Method { self.scopes } else { self.scopes | Scope::Flow },
            per_test: self.per_test,
            class_path: workspace.class_path.clone(),
            overrides: workspace.overrides.clone(),
            watched: self.watched.clone(),
            ..AgentConfig::new(project)
        }
    }

    pub(super) fn start_run(
        &self,
        workspace: &Workspace,
        lock: &RunLock,
        project: Project,
    ) -> Result<Session> {
        let session = workspace.store().start_run(lock, &project)?;
        session.configure(&self.agent_config(workspace, project))?;
        Ok(session)
    }
}

/// Opens the session that never ends, for JVMs that ducat does not start. Gives the JVM option that records into it.
pub fn start_agent(
    workspace: &Workspace,
    recording: &Recording,
    embedded: Embedded,
    messages: &mut Messages,
) -> Result<String> {
    let project = workspace.project_to_measure()?;
    if project.classes.is_empty() && project.modules.is_empty() {
        let warning =
            "there is no Maven, Gradle or sbt build under this folder. Name the classes with --classes.";
        messages.push(Message::Warning(warning.into()));
    }
    let session = workspace.store().start_agent(&project)?;
    session.configure(&AgentConfig { per_test: false, ..recording.agent_config(workspace, project) })?;
    Ok(Agent::for_session(&session, embedded)?.option)
}
