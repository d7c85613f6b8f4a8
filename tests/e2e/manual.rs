//! The manual's links lead somewhere, and its flags exist.

use std::fs;
use std::path::PathBuf;

use crate::support::{Sandbox, files_under, repository};

fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&repository("docs"), "md");
    pages.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(repository));
    pages
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut anchor = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
        anchor
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for rest in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let (link, _) = rest.split_once(')').unwrap();
            if link.starts_with("https://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.to_owned());
            if !target.exists() || (!anchor.is_empty() && !has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}

#[test]
fn every_example_uses_flags_that_its_command_has() {
    let text: String = pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let shell_blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    let examples: Vec<_> =
        shell_blocks.flat_map(str::lines).filter(|line| line.starts_with("ducat ")).collect();
    assert!(!examples.is_empty());
    let sandbox = Sandbox::new();
    for example in examples {
        let words: Vec<_> =
            example.split_whitespace().take_while(|word| !["--", "#"].contains(word)).collect();
        let help = sandbox.ducat(&[words[1], "--help"]).succeeds().stdout;
        for flag in words.iter().filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == *flag), "unknown flag {flag} in: {example}");
        }
    }
}
