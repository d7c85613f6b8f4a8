//! Chooses the scope and the criterion that a result is shown in.

use anyhow::{Result, ensure};
use ducat_coverage::{Criterion, Gate, Scope};

use crate::arguments::{Command, Format};

pub struct Shown {
    pub scope: Scope,
    pub criterion: Criterion,
}

impl Shown {
    /// `scopes` are the flag's or else the file's. A result passes over those of the file that it cannot show.
    pub fn choose(
        command: &Command,
        format: Format,
        scopes: &[Scope],
        [flagged, in_file]: [Option<Criterion>; 2],
        gates: &[Gate],
    ) -> Result<Self> {
        let Some(result) = command.result_options() else {
            return Ok(Self { scope: Scope::Method, criterion: Criterion::default() });
        };
        let has_edges = match command {
            Command::Report { .. } => [Format::Text, Format::Json, Format::Html].contains(&format),
            other => matches!(other, Command::Check { .. } | Command::Pairs { .. }),
        };
        let is_demanded = result.scope.map(Scope::from) == Some(Scope::Relation)
            || flagged == Some(Criterion::AllRelations);
        ensure!(
            has_edges || !is_demanded,
            "relation scope is shown only by `check`, `pairs`, and `report` as text, json or html."
        );
        let has_tuples = has_edges || matches!(command, Command::Explain { .. } | Command::Graph { .. });
        ensure!(
            has_tuples || result.scope.map(Scope::from) != Some(Scope::Context),
            "context scope is shown only by `check`, `explain`, `graph`, `pairs`, and `report` as text, json or html."
        );
        let can_show =
            |&it: &Scope| (has_edges || it != Scope::Relation) && (has_tuples || it != Scope::Context);
        let first = scopes.iter().copied().find(can_show).unwrap_or_default();
        let splits_uses = [
            Criterion::AllCUses,
            Criterion::AllPUses,
            Criterion::AllCUsesSomePUses,
            Criterion::AllPUsesSomeCUses,
        ];
        ensure!(
            first != Scope::Context
                || !gates.iter().map(|it| it.criterion).chain(flagged).any(|it| splits_uses.contains(&it)),
            "context scope does not tell c-uses from p-uses. Use all-uses or all-defs."
        );
        // The file's criterion is for whichever scope is shown without a flag.
        let suits = |it: &Criterion| {
            *it != Criterion::AllRelations
                || (has_edges && result.scope.is_none() && first.has_pairs_of_methods())
        };
        let criterion = flagged.or(in_file.filter(suits));
        let counts_edges =
            gates.iter().map(|gate| gate.criterion).chain(criterion).any(|it| it == Criterion::AllRelations);
        ensure!(
            !counts_edges || first.has_pairs_of_methods(),
            "{} scope has no edges. Use all-relations with --scope relation.",
            first.name()
        );
        let scope = if counts_edges { Scope::Relation } else { first };
        let by_default = match scope {
            Scope::Path => Criterion::AllDuPaths,
            Scope::Relation => Criterion::AllRelations,
            _ => Criterion::default(),
        };
        Ok(Self { scope, criterion: criterion.unwrap_or(by_default) })
    }
}
