//! Jars, as `instrument` rewrites them and as they can be abused.

use std::io::{Cursor, Read};

use zip::{CompressionMethod, ZipArchive};

use crate::support::{Run, Sandbox, jar_of, till};

#[test]
fn a_signed_jar_loses_its_signature_and_runs() {
    let sandbox = till();
    let store = ["-keystore", "keys", "-storepass", "secret"];
    sandbox.tool("jar").args(["cfe", "till.jar", "shop.Till", "-C", "classes", "."]).run().succeeds();
    sandbox
        .tool("keytool")
        .args(["-genkeypair", "-keyalg", "EC", "-alias", "k", "-dname", "CN=test"])
        .args(store)
        .run()
        .succeeds();
    sandbox.tool("jarsigner").args(store).args(["till.jar", "k"]).run().succeeds();
    sandbox
        .ducat(&["instrument", "till.jar", "--output", "out"])
        .succeeds()
        .says("till.jar loses its signature");
    sandbox.run_java(&["--classes", "till.jar"], &["-jar", "out/till.jar", "9"]).succeeds().prints("72");
    let mut jar = ZipArchive::new(Cursor::new(sandbox.read("out/till.jar"))).unwrap();
    let manifest = std::io::read_to_string(jar.by_name("META-INF/MANIFEST.MF").unwrap()).unwrap();
    assert!(manifest.contains("Main-Class") && !manifest.contains("Digest"));
    // On load, the JVM has checked the signature before the agent sees the class.
    sandbox.run_java(&["--classes", "till.jar"], &["-jar", "till.jar", "9"]).succeeds().prints("72");
}

#[test]
fn entries_keep_their_order_and_method_and_none_leaves_the_output() {
    let sandbox = till();
    let class = sandbox.read("classes/shop/Till.class");
    let inner = jar_of(&[("shop/Till.class", &class)]);
    let names = ["z.txt", "lib/inner.jar", "../../escaped.class", "/tmp/escaped.txt", "lib/notes.jar"];
    let outer = jar_of(&[
        (names[0], b"z"),
        (names[1], &inner),
        (names[2], &class),
        (names[3], b"x"),
        (names[4], b"text"),
    ]);
    sandbox
        .write("outer.jar", outer)
        .ducat(&["instrument", "outer.jar", "--output", "out/deep"])
        .succeeds()
        .prints("2 of 2");
    assert_eq!(walkdir::WalkDir::new(sandbox.path("out")).into_iter().count(), 3);
    assert!(!sandbox.path("escaped.class").exists());
    let mut jar = ZipArchive::new(Cursor::new(sandbox.read("out/deep/outer.jar"))).unwrap();
    assert_eq!(jar.file_names().collect::<Vec<_>>(), names);
    let mut entry = jar.by_name(names[1]).unwrap();
    let mut rewritten = Vec::new();
    entry.read_to_end(&mut rewritten).unwrap();
    assert!(entry.compression() == CompressionMethod::Stored && rewritten.len() > inner.len());
}

/// A jar whose one entry claims to unpack to `size` bytes.
fn claiming(name: &str, size: u32) -> Vec<u8> {
    let mut jar = jar_of(&[(name, b"small")]);
    let directory = jar.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    jar[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
    jar
}

#[test]
fn input_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    let nested = (0..5).fold(jar_of(&[]), |inner, _| jar_of(&[("inner.jar", &inner)]));
    sandbox.write("nested.jar", nested).write("bomb.jar", claiming("a.jar", 3 << 30));
    sandbox.write("large.jar", claiming("A.class", 33 << 20)).write("lying.jar", claiming("A.class", 2));
    std::fs::File::create(sandbox.path("Large.class")).unwrap().set_len(1 << 40).unwrap();
    let cases = [
        ("nested.jar", "nested deeper than the limit of 4"),
        ("bomb.jar", "more than the limit of 2 GiB"),
        ("large.jar", "larger than the limit of 32 MiB"),
        ("Large.class", "larger than the limit of 32 MiB"),
        ("lying.jar", "lying.jar!/A.class is damaged"),
    ];
    for (input, message) in cases {
        sandbox.ducat(&["instrument", input, "--output", "out"]).exits(2).says(message);
        assert!(!sandbox.path("out").exists());
    }
    sandbox.ducat(&["pairs", "large.jar"]).exits(2).says("larger than the limit of 32 MiB");
}
