//! The files of the HTML report. `browser.rs` tests what they do.

use std::fs;

use super::{pages, routes};
use crate::support::{Run, till};

#[test]
fn the_site_goes_into_the_data_folder_and_is_the_same_for_the_same_coverage() {
    let sandbox = routes();
    let written =
        sandbox.ducat(&["report", "--format", "html"]).succeeds().says("wrote .ducat/html/index.html");
    assert_eq!(written.stdout, "");
    let [page] = &pages(&sandbox.path(".ducat/html"))[..] else { panic!("one source has one page") };
    let first = fs::read(page).unwrap();
    sandbox.measure(&["trip.Routes"]).succeeds();
    sandbox.ducat(&["report", "--format", "html"]).succeeds();
    assert!(fs::read(page).unwrap() == first);
}

#[test]
fn stale_pages_go_and_other_files_stay() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let write = |globs: &[&str]| {
        sandbox.ducat(&[&["report", "--format", "html", "--output", "site"], globs].concat())
    };
    write(&[]).succeeds();
    let [refund, till] = &pages(&sandbox.path("site"))[..] else { panic!("two sources have two pages") };
    let copy = sandbox.path("site/ducat/a-copy.html");
    fs::copy(refund, &copy).unwrap();
    sandbox.write("site/notes.txt", "mine").write("site/ducat/folder/notes.txt", "mine");

    write(&["Till"]).succeeds();
    assert_eq!(pages(&sandbox.path("site")), [till.clone(), copy]);
    assert!(!refund.with_extension("flow.js").exists() && till.with_extension("flow.js").exists());
    assert_eq!([sandbox.read("site/notes.txt"), sandbox.read("site/ducat/folder/notes.txt")], [b"mine"; 2]);
}

#[test]
fn a_file_that_ducat_did_not_write_is_not_replaced() {
    let sandbox = routes();
    for (file, folder) in [("web/index.html", "web"), ("other/ducat/style.css", "other"), ("file", "file")] {
        sandbox.write(file, "mine");
        let refused = sandbox.ducat(&["report", "--format", "html", "--output", folder]).exits(2);
        refused.says(&format!("{file} is in the way, and ducat did not write it."));
        assert_eq!(sandbox.read(file), b"mine");
    }
    assert!(!sandbox.path("web/ducat").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn open_starts_the_browser_or_says_that_it_cannot() {
    let sandbox = routes();
    let open =
        |browser: &str| sandbox.ducat_command(&["report", "--open"]).env("BROWSER", browser).run().succeeds();
    open("no-such-browser").says("cannot start a browser").says("Open .ducat/html/index.html yourself");

    let browser =
        sandbox.write("browser", "#!/bin/sh\necho \"$1\" > address && mv address opened\n").path("browser");
    fs::set_permissions(&browser, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    open(browser.to_str().unwrap());
    // ducat does not wait for a browser.
    let opened = (0..1200).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        fs::read_to_string(sandbox.path("opened")).ok()
    });
    assert_eq!(opened, Some(format!("{}\n", sandbox.path(".ducat/html/index.html").display())));
}
