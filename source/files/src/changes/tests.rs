use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::*;

const SUM: &str = "class Sum {\n    int of(int a) {\n        int b = a;\n        return b + 1;\n    }\n}\n";

/// A repository with `Sum.java`, on the branch `work`, which has just left `main`.
struct Checkout {
    top: PathBuf,
    _folder: TempDir,
}

impl Checkout {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let checkout = Self { top: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
        checkout
            .write("Sum.java", SUM)
            .git("init -b main")
            .git("add .")
            .git("commit -m first")
            .git("checkout -b work");
        checkout
    }

    fn git(&self, words: &str) -> &Self {
        let mut git = Command::new("git");
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]);
        let output = git.args(words.split(' ')).current_dir(&self.top).output().unwrap();
        assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
        self
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) -> &Self {
        let path = self.top.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// Checks what has changed since `main`, as seen from a subfolder. A file is its path and its lines, or `all`.
    #[track_caller]
    fn check(&self, expected: &[&str]) {
        let folder = self.top.join("sub");
        fs::create_dir_all(&folder).unwrap();
        let changes = Changes::since("main", &folder).unwrap();
        let mut present = changes.changed_sources().unwrap();
        present.retain(|entry| !matches!(entry.state, State::Deleted(_)));
        let mut found = Vec::new();
        for (path, change) in changes.compare(&Project { folder, ..Project::default() }, present).unwrap() {
            let path = ducat_project::relative_path(path, &self.top);
            found.push(match change {
                Change::Everything => format!("{path} all"),
                Change::Edits(edits) => format!("{path} {:?}", edits.lines),
            });
        }
        found.sort();
        assert_eq!(found, expected);
    }

    fn refusal(&self, revision: &str, folder: &str) -> String {
        Changes::since(revision, &self.top.join(folder)).err().expect("it is refused").to_string()
    }
}

#[test]
fn committed_and_uncommitted_edits_count_but_not_later_work_on_the_base_branch() {
    let checkout = Checkout::new();
    checkout.git("checkout main").write("Sum.java", SUM.replace("int a)", "int a, int c)"));
    checkout.git("commit -am later").git("checkout work").check(&[]);
    let text = SUM.replace("= a", "= -a");
    checkout.write("Sum.java", &text).git("commit -am negate");
    checkout.write("Sum.java", text.replace("+ 1", "+ 2")).check(&["Sum.java {3, 4}"]);
}

#[test]
fn a_new_file_counts_in_full_and_a_renamed_one_for_its_edits() {
    let checkout = Checkout::new();
    fs::remove_file(checkout.top.join("Sum.java")).unwrap();
    checkout.write("moved/Sum.java", SUM.replace("+ 1", "+ 2")).write("ü b'[x]/New.java", "class New {}");
    let expected = ["moved/Sum.java {4}", "ü b'[x]/New.java all"];
    checkout.check(&expected);
    checkout.git("add .").check(&expected);
}

#[test]
fn line_ends_a_byte_order_mark_and_git_settings_make_no_difference() {
    let checkout = Checkout::new();
    for setting in ["diff.noprefix true", "diff.relative true", "color.ui always", "diff.external false"] {
        checkout.git(&format!("config {setting}"));
    }
    let from_windows = format!("\u{feff}{}", SUM.replace('\n', "\r\n"));
    checkout.write(".gitattributes", "*.java -diff\n").write("Sum.java", &from_windows).check(&[]);
    checkout.write("Sum.java", from_windows.replace("+ 1", "+ 2")).check(&["Sum.java {4}"]);
}

#[test]
fn an_edit_to_a_byte_that_is_not_utf8_is_a_change() {
    let text = |letter: u8| [b"class Sum {\nString of() { return \"", &[letter][..], b"\"; } }"].concat();
    let checkout = Checkout::new();
    checkout.write("Sum.java", text(0xe9)).git("commit -am latin").git("branch --force main");
    checkout.write("Sum.java", text(0xe8)).check(&["Sum.java {2}"]);
}

#[test]
fn a_nested_repository_counts_in_full() {
    Checkout::new().git("init inner").write("inner/A.java", "class A {}").check(&["inner all"]);
}

#[test]
fn a_revision_that_cannot_be_compared_is_named_with_its_remedy() {
    let checkout = Checkout::new();
    checkout
        .git("commit --allow-empty -m second")
        .git("clone --no-local --depth 1 --no-single-branch . shallow");
    checkout.write(".gitignore", "ignored").write("ignored/pom.xml", "");
    for (revision, folder, message) in [
        ("mian", "", "git knows no commit `mian`. Fetch it"),
        ("--output=x", "", "is no revision"),
        ("", "", "empty revision"),
        ("main..work", "", "not a range"),
        ("origin/main", "shallow", "git fetch --unshallow"),
        ("main", "ignored", "Give the project a repository of its own"),
    ] {
        let refusal = checkout.refusal(revision, folder);
        assert!(refusal.contains(message), "{revision}: {refusal}");
    }
    assert!(Changes::since("main...HEAD", &checkout.top).is_ok());
}

#[test]
fn git_tells_what_it_ignores_and_what_it_tracks_all_the_same() {
    let checkout = Checkout::new();
    checkout
        .write(".gitignore", "out\n*.local\n")
        .write("out/a", "")
        .write("a.local", "")
        .write("b.local", "");
    checkout.git("add --force a.local");
    assert!(
        ducat_project::git::is_ignored(&checkout.top.join("out"))
            && !ducat_project::git::is_ignored(&checkout.top)
    );
    assert_eq!(ducat_project::git::tracked_despite_rules(&checkout.top), [checkout.top.join("a.local")]);
    assert_eq!(ducat_project::git::top_of_checkout(&checkout.top.join("out")), Some(checkout.top.as_path()));
}
