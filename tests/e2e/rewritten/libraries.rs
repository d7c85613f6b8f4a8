//! Whole libraries with JaCoCo's probes. `DUCAT_REWRITTEN` names more jars to try, as a class path.

use std::path::PathBuf;

use ducat_classfile::{ClassFile, Code, display};
use ducat_data::Project;
use ducat_project::read_classes;
use ducat_rewritten::{ClassMatch, is_form_of};

use crate::libraries::verify_alike;
use crate::support::{Run, Sandbox, jacoco, maven};

#[test]
fn every_method_is_matched_and_restored_and_takes_the_probes_of_every_scope() {
    let sandbox = Sandbox::new();
    let mut originals = maven::jars(&[
        "com.google.code.gson:gson:2.11.0",
        "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
        "org.jetbrains.kotlin:kotlin-stdlib:2.2.21",
    ]);
    let standard_library = originals.pop().unwrap();
    originals.extend(std::env::var_os("DUCAT_REWRITTEN").iter().flat_map(std::env::split_paths));
    let names = Vec::from_iter(originals.iter().map(|jar| jar.to_str().unwrap()));
    jacoco::cli(&sandbox, &[&["instrument", "--dest", "probed"], &names[..]].concat());
    let probed =
        Vec::from_iter(originals.iter().map(|jar| sandbox.path("probed").join(jar.file_name().unwrap())));

    let mut faults = Vec::new();
    let mut methods = 0;
    for (original, probed) in originals.iter().zip(&probed) {
        let classes = |jar: &PathBuf| read_classes(&Project::default(), jar).unwrap();
        for (original, probed) in classes(original).iter().zip(classes(probed)) {
            assert!(is_form_of(probed.content(), &original.bytes), "{}", original.origin);
            let [class, rewritten, restored] = [&original.bytes, probed.content(), &probed.bytes]
                .map(|bytes| ClassFile::parse(bytes).unwrap());
            assert_eq!(
                (restored.methods.len(), restored.fields.len()),
                (class.methods.len(), class.fields.len())
            );
            let matches = [ClassMatch::of(&class, &rewritten), ClassMatch::of(&restored, &rewritten)];
            for (position, method) in class.methods.iter().enumerate() {
                let Some(code) = Code::of(&class, method).unwrap() else { continue };
                let restored = Code::of(&restored, &restored.methods[position]).unwrap().unwrap();
                methods += 1;
                if !matches.iter().all(|found| found.method(position).is_some())
                    || outline(&restored) != outline(&code)
                {
                    faults.push(format!("{}.{}", class.name, display(method.name)));
                }
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(methods > 5_000);

    let mut agent = sandbox.ducat_command(&["agent", "--scope", "path,class,context,relation"]);
    agent.args(probed.iter().flat_map(|jar| ["--classes".as_ref(), jar.as_os_str()]));
    let jars = [probed, vec![standard_library, jacoco::agent()]].concat();
    assert!(verify_alike(&sandbox, &jars, &agent.run().succeeds().stdout, &jars) > 2_000);
}

/// All but the jumps, since `if (done) break` and its inverse look the same under JaCoCo.
fn outline(code: &Code) -> Vec<(u8, Option<u16>, u16)> {
    let lines = code.instructions.iter().zip(code.lines());
    let others = lines.filter(|(instruction, _)| instruction.jump_target().is_none());
    others.map(|(instruction, line)| (instruction.opcode, instruction.slot(), line)).collect()
}
