//! Lints the recipes of `docs/ci.md`. The first line of each names its file.

use super::{git, readers};
use crate::support::{Sandbox, repository};

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_recipes_pass_the_linters() {
    let sandbox = Sandbox::new();
    let page = std::fs::read_to_string(repository("docs/ci.md")).unwrap();
    let recipes: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix("yaml\n# ")).collect();
    assert_eq!(recipes.len(), page.matches("```yaml").count());
    for recipe in recipes {
        let (file, text) = recipe.split_once('\n').unwrap();
        let schema: &[&str] = match file.split('/').nth(1) {
            Some("actions") => &["vendor.github-actions"],
            Some("workflows") => &["vendor.github-workflows"],
            _ => &["vendor.gitlab-ci", "--data-transform", "gitlab-ci", "--regex-variant", "nonunicode"],
        };
        let arguments = [&[file, "--builtin-schema"], schema].concat();
        readers::run(sandbox.write(file, text), "check-jsonschema", &arguments).succeeds();
    }
    git(&sandbox, &["init", "--quiet"]);
    readers::run(&sandbox, "actionlint", &["-verbose"]).succeeds().says("Found 0 errors in 2 files");
}
