//! The settings of one command: its flags, then `ducat.toml`, then the defaults.

mod destination;
mod exploring;
mod file;
mod shown;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ducat_collector::{Orders, Scopes, Store, Wishes};
use ducat_coverage::{Criterion, Gate, PUseRule, Scope};
use ducat_program::Override;
use ducat_program::contexts::Level;
use ducat_program::relations::{Analysis, Budget};
use ducat_project::archive::Archive;
use ducat_project::{Build, Project, Selection, encoding_named, entries_of, find_modules, package_roots};

use crate::arguments::{Arguments, Command, Format, PUse, Route, WholeProgram};
use destination::Destination;
use exploring::Exploring;
use file::SettingsFile;
use shown::Shown;

pub const DEFAULT_DATA: &str = ".ducat";

const DOCUMENTATION: [&str; 10] = [
    "*.md",
    "*.adoc",
    "*.rst",
    "*.log",
    "README*",
    "LICENSE*",
    "NOTICE*",
    "CHANGELOG*",
    // Not every file there, since an OpenAPI description or a schema may feed a code generator.
    "{doc,docs}/**/*.{txt,html,css,pdf,png,jpg,jpeg,gif,svg,puml}",
    "src/site/**",
];

pub struct Settings {
    /// The current folder.
    pub folder: PathBuf,
    pub data: PathBuf,
    /// The `--data` flag as it was typed, to repeat in advice.
    pub data_flag: Option<PathBuf>,
    pub classes: Vec<PathBuf>,
    /// Whether `classes` comes from the command line.
    pub has_classes_flag: bool,
    /// Whether the modules that the last run's build described count. A run asks its own build.
    takes_last_build: bool,
    pub sources: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub include_generated: bool,
    /// That of all source files, if the user has named one.
    pub encoding: Option<String>,
    pub format: Format,
    pub output: Option<PathBuf>,
    pub all: bool,
    pub open: bool,
    pub criterion: Criterion,
    pub p_use: PUseRule,
    /// The one that results are shown in.
    pub scope: Scope,
    /// Those to record.
    pub scopes: Scopes,
    pub class_scope: bool,
    pub relation_scope: bool,
    pub context_scope: bool,
    pub level: Level,
    pub class_path: Vec<PathBuf>,
    pub effects: Vec<Override>,
    pub route: Route,
    pub per_test: bool,
    pub append: bool,
    /// The test classes that `select` leaves out.
    pub skip: Vec<String>,
    /// Globs of the files that no test reads.
    pub unread: Vec<String>,
    /// The git revision since which changes count, for the commands that take one.
    pub diff: Option<String>,
    pub min: Vec<Gate>,
    pub allow_incomplete: bool,
    pub ignore: Vec<String>,
    pub ignore_annotations: Vec<String>,
    pub analysis: Analysis,
    /// Whether the command line has `--analysis` or `--main`.
    pub has_analysis_flag: bool,
    /// Globs of the classes that are entry points.
    pub main: Vec<String>,
    pub budget: Budget,
    pub extended: bool,
    pub top_down: bool,
    /// The classes whose calls a run records.
    pub states: Vec<String>,
    pub exploring: Exploring,
}

impl Settings {
    pub fn resolve(arguments: &Arguments) -> Result<Self> {
        let folder = dunce::canonicalize(".").context("cannot read the current folder")?;
        let file = SettingsFile::read(&folder)?;
        let flags = &arguments.places;
        let exploring = Exploring::choose(&arguments.command, &file)?;
        let Destination { format, output } =
            Destination::choose(&arguments.command, file.format, file.output.map(PathBuf::from))?;
        let (all, criterion, counting) = match &arguments.command {
            Command::Report { all, criterion, counting, .. } => (*all, *criterion, Some(counting)),
            Command::Check { all, counting, .. } => (*all, None, Some(counting)),
            Command::Suspects { all, .. } | Command::States { all, .. } => (*all, None, None),
            _ => (false, None, None),
        };
        let (route, per_test, append) = match arguments.command {
            Command::Run { route, per_test, append, .. } => (route, per_test, append),
            _ => (None, false, false),
        };
        let (min, allow_incomplete) = match &arguments.command {
            Command::Check { min, allow_incomplete, .. } => (min.clone(), *allow_incomplete),
            _ => (Vec::new(), false),
        };
        let p_use = counting.and_then(|it| it.p_use);
        let result = arguments.command.result_options();
        let unflagged = WholeProgram::default();
        let program = arguments.command.whole_program().unwrap_or(&unflagged);
        let seconds = program.budget_seconds.or(file.budget_seconds).map(|it| Duration::from_secs(it.into()));
        let bytes = program
            .budget_megabytes
            .or(file.budget_megabytes)
            .map(|it| (it as usize).saturating_mul(1 << 20));
        let diff = match &arguments.command {
            Command::Firewall { changed, .. } if changed.changed.is_empty() => {
                changed.diff.clone().or(file.diff)
            }
            Command::Firewall { changed, .. } | Command::Order { changed, .. } => changed.diff.clone(),
            _ => counting.and_then(|it| it.diff.clone().or(file.diff)),
        };
        let data = flags.data.clone().or(file.data.map(PathBuf::from)).unwrap_or(DEFAULT_DATA.into());
        let data = folder.join(data);
        // A run of a selection keeps the coverage of the other tests, for which it must tell tests apart.
        let follows_selection =
            matches!(arguments.command, Command::Run { .. }) && Store::at(data.clone()).selection().is_some();
        let sources = file.sources.unless(&flags.sources);
        let named = Some(arguments.command.scopes()).filter(|flag| !flag.is_empty()).unwrap_or(&file.scope);
        let scopes: Vec<Scope> = named.iter().map(|&scope| scope.into()).collect();
        let min =
            if min.is_empty() && matches!(arguments.command, Command::Check { .. }) { file.min } else { min };
        let Shown { scope, criterion } =
            Shown::choose(&arguments.command, format, &scopes, [criterion, file.criterion], &min)?;
        let level = result.and_then(|it| it.level).or(file.level).unwrap_or(Level::default().number());
        let level = *Level::ALL
            .get(usize::from(level))
            .with_context(|| format!("there is no level {level}. Give 0, 1, 2 or 3."))?;
        ensure!(
            scope == Scope::Context || result.is_none_or(|it| it.level.is_none()),
            "only context scope has levels. Add --scope context."
        );
        let encoding = flags.encoding.clone().or(file.encoding);
        if let Some(name) = encoding.as_ref().filter(|name| encoding_named(name).is_none()) {
            bail!("ducat knows no encoding `{name}`. Name one as in UTF-8, ISO-8859-1, GBK or Shift_JIS.");
        }
        let unread = match &arguments.command {
            Command::Select { unread, .. } if !unread.is_empty() => unread.clone(),
            _ => {
                file.unread.map_or_else(|| DOCUMENTATION.map(String::from).into(), |globs| globs.unless(&[]))
            }
        };
        // Composing graphs tells objects apart by itself.
        let usual = if scope == Scope::Context { Analysis::Andersen } else { Analysis::default() };
        Ok(Self {
            scope,
            level,
            context_scope: scopes.contains(&Scope::Context),
            scopes: Scopes { state: scopes.contains(&Scope::State), path: scopes.contains(&Scope::Path) },
            class_scope: scopes.contains(&Scope::Class),
            relation_scope: scopes.contains(&Scope::Relation),
            class_path: class_path(file.class_path.unless(&flags.class_path))?,
            effects: file.effects,
            data,
            data_flag: flags.data.clone(),
            classes: file.classes.unless(&flags.classes),
            takes_last_build: !matches!(arguments.command, Command::Run { .. }),
            has_classes_flag: !flags.classes.is_empty(),
            sources: sources
                .iter()
                .map(|path| existing(path, "Correct --sources."))
                .collect::<Result<_>>()?,
            include: file.include.unless(&flags.include),
            exclude: file.exclude.unless(&flags.exclude),
            include_generated: flags.include_generated || file.include_generated,
            encoding,
            unread,
            format,
            output,
            all: all || file.all,
            open: matches!(arguments.command, Command::Report { open: true, .. }),
            criterion,
            p_use: match p_use.or(file.p_use) {
                Some(PUse::EveryEdge) => PUseRule::EveryEdge,
                Some(PUse::AnyEdge) | None => PUseRule::AnyEdge,
            },
            route: route.or(file.route).unwrap_or_default(),
            per_test: per_test || file.per_test || follows_selection,
            append: append || file.append,
            diff,
            min,
            skip: file.skip.unless(if let Command::Select { skip, .. } = &arguments.command {
                skip
            } else {
                &[]
            }),
            allow_incomplete: allow_incomplete || file.allow_incomplete,
            ignore: file.ignore.unless(result.map_or(&[], |it| &it.ignore)),
            ignore_annotations: file.ignore_annotation.unless(result.map_or(&[], |it| &it.ignore_annotation)),
            analysis: program.analysis.or(file.analysis).map_or(usual, Analysis::from),
            has_analysis_flag: program.analysis.is_some() || !program.main.is_empty(),
            main: file.main.unless(&program.main),
            budget: Budget {
                time: seconds.unwrap_or(Budget::default().time),
                bytes: bytes.unwrap_or(Budget::default().bytes),
            },
            extended: file.extended || matches!(arguments.command, Command::Relations { extended: true, .. }),
            top_down: file.top_down || matches!(arguments.command, Command::Order { top_down: true, .. }),
            states: file.states.unless(if let Command::Run { states, .. } = &arguments.command {
                states
            } else {
                &[]
            }),
            exploring,
            folder,
        })
    }

    pub fn store(&self) -> Store {
        Store::at(self.data.clone())
    }

    fn wishes(&self) -> Wishes {
        let class_path = self.class_path.clone();
        let overrides = self.effects.clone();
        Wishes {
            per_test: self.per_test,
            scopes: self.scopes,
            // Its shadows tell when a test, reflection or a clone has ended a definition.
            class_scope: self.class_scope || self.context_scope,
            class_path,
            overrides,
        }
    }

    /// What the JVMs of a run are to record.
    pub fn orders(&self, project: Project) -> Orders {
        let Self { relation_scope, context_scope, .. } = *self;
        Orders {
            project,
            wishes: self.wishes(),
            relation_scope,
            context_scope,
            watched: self.states.clone(),
            is_explorer: false,
        }
    }

    pub fn selection(&self) -> Selection {
        Selection::new(&self.include, &self.exclude)
    }

    /// The project whose classes are at `paths`, or else where the settings or its build put them.
    pub fn project_at(&self, paths: &[PathBuf]) -> Result<Project> {
        let mut project = self.discover(paths)?;
        if self.takes_last_build {
            let stored = self.store().saved_run().ok().flatten().map(|run| run.project);
            if let Some(stored) =
                stored.filter(|it| self.data.starts_with(&self.folder) || it.folder == self.folder)
            {
                project.build.add(stored.build);
            }
        }
        Ok(project)
    }

    fn discover(&self, paths: &[PathBuf]) -> Result<Project> {
        let named = if paths.is_empty() { &self.classes } else { paths };
        let classes = named.iter().map(|path| existing(path, "Compile first, or correct the path."));
        Ok(Project {
            classes: classes.collect::<Result<_>>()?,
            modules: if named.is_empty() { find_modules(&self.folder) } else { Vec::new() },
            ..self.project_without_classes()
        })
    }

    pub fn project_without_classes(&self) -> Project {
        Project {
            folder: self.folder.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            build: Build { modules: Vec::new(), encoding: self.encoding.clone() },
            ..Project::default()
        }
    }

    /// The project as the agent needs it: each folder is one at which packages start, and each jar opens.
    pub fn project_to_measure(&self) -> Result<Project> {
        let mut project = self.project_at(&[])?;
        for path in std::mem::take(&mut project.classes) {
            if path.is_dir() {
                project.classes.extend(package_roots(&path));
            } else {
                let shown = project.describe(&path);
                ensure!(
                    !shown.ends_with(".class"),
                    "{shown} is one class. --classes takes its folder, or a jar."
                );
                Archive::open(&path, shown)?;
                project.classes.push(path);
            }
        }
        Ok(project)
    }
}

/// Each value is a class path as `java` takes it.
fn class_path(values: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in values.iter().flat_map(std::env::split_paths).filter(|it| !it.as_os_str().is_empty()) {
        match entry.parent().filter(|_| entry.ends_with("*")) {
            Some(folder) => {
                paths.extend(entries_of(&existing(&Path::new(".").join(folder), "Correct --class-path.")?))
            }
            None => paths.push(existing(&entry, "Correct --class-path.")?),
        }
    }
    Ok(paths)
}

fn existing(path: &Path, remedy: &str) -> Result<PathBuf> {
    ensure!(!path.as_os_str().is_empty(), "a path in {} is empty. {remedy}", file::NAME);
    match dunce::canonicalize(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            bail!("{} does not exist. {remedy}", path.display())
        }
        found => found.with_context(|| format!("cannot read {}", path.display())),
    }
}
