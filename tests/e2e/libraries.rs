//! Real class files through the reader and the writer. `DUCAT_MORE_LIBRARIES=1` rewrites twice as many.

use std::fs;
use std::path::{Path, PathBuf};

use ducat_classfile::{ClassEditor, ClassFile, Code, Patch};
use ducat_data::Project;
use ducat_project::read_classes;

use crate::support::{Run, Sandbox, compiled_tool, files_under, java_base, maven, path_list};

/// From javac, ecj, Kotlin, Scala and Groovy, some with `jsr` and some shaded.
const LIBRARIES: [&str; 23] = [
    "antlr:antlr:2.7.7",
    "com.google.code.gson:gson:2.11.0",
    "com.squareup.okhttp3:okhttp:4.12.0",
    "com.squareup.okio:okio-jvm:3.6.0",
    "commons-beanutils:commons-beanutils:1.7.0",
    "commons-collections:commons-collections:3.2.2",
    "commons-lang:commons-lang:2.6",
    "commons-logging:commons-logging:1.0.4",
    "dom4j:dom4j:1.6.1",
    "junit:junit:3.8.1",
    "log4j:log4j:1.2.17",
    "org.apache.groovy:groovy:4.0.24",
    "org.eclipse.jdt:ecj:3.33.0",
    "org.jetbrains.kotlin:kotlin-stdlib:2.2.21",
    "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
    "org.ow2.asm:asm:9.11.1",
    "org.scala-lang:scala-library:2.13.16",
    "org.scala-lang:scala3-library_3:3.3.6",
    "org.slf4j:slf4j-api:2.0.17",
    "org.spockframework:spock-core:2.3-groovy-4.0",
    "org.springframework:spring-core:6.2.1",
    "oro:oro:2.0.8",
    "xerces:xercesImpl:2.9.1",
];

/// More from recent releases of javac.
const MORE_LIBRARIES: [&str; 23] = [
    "ch.qos.logback:logback-core:1.5.18",
    "com.fasterxml.jackson.core:jackson-annotations:2.18.2",
    "com.fasterxml.jackson.core:jackson-core:2.18.2",
    "com.fasterxml.jackson.core:jackson-databind:2.18.2",
    "com.github.ben-manes.caffeine:caffeine:3.1.8",
    "com.google.guava:failureaccess:1.0.2",
    "com.google.guava:guava:33.4.0-jre",
    "com.google.protobuf:protobuf-java:3.25.5",
    "com.h2database:h2:2.3.232",
    "com.typesafe:config:1.4.3",
    "commons-codec:commons-codec:1.20.0",
    "commons-io:commons-io:2.21.0",
    "io.netty:netty-buffer:4.1.115.Final",
    "io.netty:netty-common:4.1.115.Final",
    "joda-time:joda-time:2.12.7",
    "net.bytebuddy:byte-buddy:1.17.7",
    "org.apache.commons:commons-compress:1.27.1",
    "org.apache.commons:commons-lang3:3.20.0",
    "org.apache.commons:commons-math3:3.6.1",
    "org.apache.lucene:lucene-core:9.12.0",
    "org.assertj:assertj-core:3.27.3",
    "org.jsoup:jsoup:1.18.3",
    "org.yaml:snakeyaml:2.3",
];

#[test]
fn java_base_comes_back_byte_for_byte() {
    let files = files_under(&java_base(), "class");
    assert!(files.len() > 5000);
    for file in files {
        let bytes = fs::read(&file).unwrap();
        let class = ClassFile::parse(&bytes).unwrap();
        assert!(ClassEditor::new(&class).finish() == bytes, "{}", file.display());

        // Laying out every method again, with nothing inserted, gives the same code too.
        let code_of = |class: &ClassFile<'_>, index: usize| {
            let code = Code::of(class, &class.methods[index]).unwrap();
            code.map(|code| (code.bytecode.to_vec(), code.handlers.clone(), code.lines()))
        };
        let mut editor = ClassEditor::new(&class);
        for (index, method) in class.methods.iter().enumerate() {
            if let Some(code) = Code::of(&class, method).unwrap() {
                editor.rewrite(index, &code, &Patch::new(&code)).unwrap();
            }
        }
        let rewritten = editor.finish();
        let again = ClassFile::parse(&rewritten).unwrap();
        assert!(
            (0..class.methods.len()).all(|index| code_of(&again, index) == code_of(&class, index)),
            "{}",
            file.display()
        );
    }
}

#[test]
fn rewritten_libraries_pass_the_verifier_and_two_other_readers() {
    let sandbox = Sandbox::new();
    let mut originals = maven::jars(&LIBRARIES);
    if std::env::var_os("DUCAT_MORE_LIBRARIES").is_some() {
        originals.extend(maven::jars(&MORE_LIBRARIES));
    }
    originals.insert(0, optimised(&sandbox, "com.google.code.gson:gson:2.11.0"));
    let verified = verify_rewritten(&sandbox, &originals, "method");
    assert!(verified > 12_000, "{verified}");
    for original in &originals {
        others_can_read(original, &sandbox.path("out").join(original.file_name().unwrap()));
    }
}

#[test]
fn those_of_each_compiler_pass_it_with_the_probes_of_every_scope() {
    let chosen = |names: &[&str]| {
        let is_chosen = |jar: &&str| names.iter().any(|name| jar.contains(name));
        maven::jars(&Vec::from_iter(LIBRARIES.into_iter().filter(is_chosen)))
    };
    let small = chosen(&["antlr:antlr", "gson", "kotlin", "spock"]);
    let large = chosen(&[":ecj:", "scala-library"]);
    assert!(verify_rewritten(&Sandbox::new(), &[&small[..], &large].concat(), "state,path") > 4_000);

    // These scopes are added as classes load.
    let load = |jars: &[PathBuf]| {
        let sandbox = Sandbox::new();
        let mut agent = sandbox.ducat_command(&["agent", "--scope", "class,relation,context"]);
        agent.args(jars.iter().flat_map(|jar| [Path::new("--classes"), jar]));
        assert!(verify_alike(&sandbox, jars, &agent.run().succeeds().stdout, jars) > 2_000);
        sandbox
    };
    let report = load(&small).ducat(&["report", "--scope", "class", "--all"]).succeeds().stdout;
    assert!(report.contains("no test uses the default value of"));
    assert!(!report.contains("without the probes") && !report.contains("ducat failed"));
    // Their pairs across methods would take a debug build minutes.
    let report = load(&large).ducat(&["report", "--scope", "method", "*.Scanner"]).succeeds();
    assert!(!report.stdout.contains("ducat failed") && !report.stderr.contains("ducat failed"));
}

/// Rewrites jars into `out`, and gives the number of classes that verify, which are those that did before.
fn verify_rewritten(sandbox: &Sandbox, originals: &[PathBuf], scopes: &str) -> usize {
    let mut instrument = sandbox.ducat_command(&["instrument", "--output", "out", "--scope", scopes]);
    let instrument = instrument.args(originals).run().succeeds();
    let is_expected = |line: &&str| {
        ["jsr/ret", "64 KB", "signature", "not on the class path"].iter().any(|cause| line.contains(cause))
    };
    assert_eq!(instrument.stderr.lines().find(|line| !is_expected(line)), None);
    let rewritten: Vec<_> =
        originals.iter().map(|jar| sandbox.path("out").join(jar.file_name().unwrap())).collect();
    verify_alike(sandbox, originals, &sandbox.ducat(&["agent"]).succeeds().stdout, &rewritten)
}

pub fn verify_alike(sandbox: &Sandbox, originals: &[PathBuf], agent: &str, rewritten: &[PathBuf]) -> usize {
    let verifier = compiled_tool("tests/tools/verifier", &[]);
    let verify = |agent: Option<&str>, jars: &[PathBuf]| {
        sandbox
            .short_lived_java()
            .args(agent)
            .arg("-cp")
            .arg(&verifier)
            .arg("Verify")
            .args(jars)
            .run()
            .succeeds()
    };
    let before = verify(None, originals);
    let after = verify(Some(agent.trim()), rewritten);
    assert_eq!(after.stderr, "");
    assert_eq!(after.stdout.lines().zip(before.stdout.lines()).find(|(after, before)| after != before), None);
    after.stdout.matches(" verified\n").count()
}

/// Each of the two refuses some valid classes, so it has to read only those whose originals it reads.
fn others_can_read(original: &Path, rewritten: &Path) {
    let readers: [fn(&[u8]) -> bool; 2] = [
        |bytes| cafebabe::parse_class(bytes).is_ok(),
        |bytes| ristretto_classfile::ClassFile::from_bytes(bytes).is_ok(),
    ];
    let classes = |jar| read_classes(&Project::default(), jar).unwrap();
    for (before, after) in classes(original).iter().zip(classes(rewritten)) {
        for (number, reads) in readers.iter().enumerate() {
            assert!(reads(&after.bytes) || !reads(&before.bytes), "reader {number}: {}", after.origin);
        }
    }
}

/// ProGuard reuses the slots of `this` and of parameters, and writes frames that javac never would.
fn optimised(sandbox: &Sandbox, coordinates: &str) -> PathBuf {
    let settings = format!(
        "-injars '{}'(!META-INF/**)\n-libraryjars '{}'(!module-info.class)\n-outjars optimised.jar\n\
         -dontwarn\n-dontnote\n-repackageclasses\n-keep,allowoptimization,allowobfuscation public class * {{ public *; }}\n",
        maven::jar(coordinates).display(),
        java_base().display(),
    );
    let proguard = path_list(&maven::with_dependencies(&["com.guardsquare:proguard-base:7.8.1"]));
    let mut java = sandbox.write("settings.pro", settings).java_for_tool();
    java.args(["-cp", &proguard, "proguard.ProGuard", "@settings.pro"]).run().succeeds();
    sandbox.path("optimised.jar")
}
