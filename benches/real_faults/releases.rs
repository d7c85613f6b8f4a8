//! The releases that are compared.

/// Two releases of one library.
pub struct Releases {
    pub name: &'static str,
    pub artifact: &'static str,
    pub earlier: &'static str,
    pub later: &'static str,
    /// Parts of the names of test classes that are left out of both suites, because they are slow or use a network.
    pub left_out: &'static [&'static str],
}

const CLI: &str = "commons-cli:commons-cli";
const CODEC: &str = "commons-codec:commons-codec";
const COLLECTIONS: &str = "org.apache.commons:commons-collections4";
const CSV: &str = "org.apache.commons:commons-csv";
const IO: &str = "commons-io:commons-io";
const LANG: &str = "org.apache.commons:commons-lang3";
const TEXT: &str = "org.apache.commons:commons-text";

pub const RELEASES: [Releases; 8] = [
    Releases { name: "cli-1.3", artifact: CLI, earlier: "1.3", later: "1.9.0", left_out: &[] },
    Releases { name: "csv-1.0", artifact: CSV, earlier: "1.0", later: "1.8", left_out: &[] },
    Releases { name: "csv-1.8", artifact: CSV, earlier: "1.8", later: "1.12.0", left_out: &[] },
    Releases {
        name: "codec-1.10",
        artifact: CODEC,
        earlier: "1.10",
        later: "1.16.0",
        left_out: &[".digest."],
    },
    Releases { name: "collections-4.0", artifact: COLLECTIONS, earlier: "4.0", later: "4.4", left_out: &[] },
    Releases {
        name: "text-1.1",
        artifact: TEXT,
        earlier: "1.1",
        later: "1.10.0",
        left_out: &[".lookup.", "Interpolator", "ExtendedMessageFormat", "RandomStringGenerator"],
    },
    Releases {
        name: "lang-3.4",
        artifact: LANG,
        earlier: "3.4",
        later: "3.12.0",
        left_out: &[".concurrent.", "Concurrency", "FastDate", "StopWatch"],
    },
    Releases {
        name: "io-2.5",
        artifact: IO,
        earlier: "2.5",
        later: "2.11.0",
        left_out: &[
            ".monitor.",
            "Tailer",
            "FileCleaner",
            "FileCleaning",
            "FileSystemUtils",
            "WaitFor",
            "ThreadMonitor",
        ],
    },
];
