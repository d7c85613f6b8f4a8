//! Lints the CI recipes in `examples/ci`, with GitHub's in the folder where a user would put them.

use super::{git, readers};
use crate::support::{Sandbox, files_under};

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_recipes_pass_the_linters() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/ci/github", ".github").copy("examples/ci/gitlab", ".gitlab");
    let schemas: [(&str, &[&str]); 3] = [
        (".github/actions", &["vendor.github-actions"]),
        (".github/workflows", &["vendor.github-workflows"]),
        (".gitlab", &["vendor.gitlab-ci", "--data-transform", "gitlab-ci", "--regex-variant", "nonunicode"]),
    ];
    for (folder, schema) in schemas {
        let recipes = files_under(&sandbox.path(folder), "yml");
        assert!(!recipes.is_empty(), "{folder} has no recipes");
        let mut arguments: Vec<_> = recipes.iter().map(|recipe| recipe.to_str().unwrap()).collect();
        arguments.push("--builtin-schema");
        arguments.extend(schema);
        readers::run(&sandbox, "check-jsonschema", &arguments).succeeds();
    }
    git(&sandbox, &["init", "--quiet"]);
    readers::run(&sandbox, "actionlint", &["-verbose"]).succeeds().says("Found 0 errors in 2 files");
}
