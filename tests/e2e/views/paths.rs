//! The search for paths, on real libraries. Its quick tests have the single cases.

use super::routes;
use crate::support::{java_base, maven};

/// The reaching definitions of the analysis are the oracle: the search must find a way for each of their
/// pairs, which a debug build asserts, and one with an exception for exactly the exceptional ones.
#[test]
fn the_search_agrees_with_the_analysis_on_real_libraries() {
    let libraries =
        [java_base().join("java/util/concurrent"), maven::jar("org.jetbrains.kotlin:kotlin-stdlib:2.4.21")];
    for library in libraries {
        let sandbox = routes();
        let library = library.to_str().unwrap();
        sandbox
            .run_java(&["--classes", "classes", "--classes", library], &["-cp", "classes", "trip.Routes"])
            .succeeds();
        let (data, report) = super::amended::load(&sandbox);
        // A proof may rule out the way that the analysis has in mind.
        let no_proofs = ducat_method::feasibility::Project::new([]);
        let mut count = 0;
        for class in &report.classes {
            let bytes = data.bytes_of(class.id);
            for found in ducat_render::witness::find_paths(&report, None, &no_proofs, bytes, class, |_| true)
            {
                let throws = found.path.steps.iter().any(|step| step.kind.name() == "throw");
                let is_exceptional = found.requirement.route == ducat_method::items::Route::Exceptional;
                assert_eq!(throws, is_exceptional, "{}.{}: {:?}", class.name, found.method.name, found.path);
                count += 1;
            }
        }
        assert_eq!(count, report.requirements().count());
        assert!(count > 10_000, "{library} has only {count} pairs");
    }
}
