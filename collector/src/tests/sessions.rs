//! What a session gives back of its JVMs, and when it says that this is not all.

use ducat_data::{AgentConfig, JvmProblem, Scope};

use super::*;
use crate::{LiveSites, Marker};

fn collected(session: &Session) -> ExecutionData {
    let mut data = ExecutionData::default();
    session.collect(&mut data).unwrap();
    data
}

#[test]
fn the_jvms_of_a_session_add_up() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    session
        .configure(&AgentConfig { scopes: Scope::Context.into(), ..AgentConfig::new(checkout.project()) })
        .unwrap();
    jvm(&session, &[1, 3]).finish().unwrap();
    jvm(&session, &[3, 4]).finish().unwrap();
    let data = collected(&session);
    assert_eq!(reached(&data), [1, 3, 4]);
    assert_eq!(data.scopes(), Scope::Method | Scope::Class | Scope::Context);
    assert_eq!((data.project, data.notes.len()), (checkout.project(), 0));
}

/// Stands for a JVM that takes the cart through the pool, reaches one offset and ends.
fn pooling_jvm(session: &Session, first_site: u32, offset: u32) {
    let [_, Record::Sites { class, table, .. }] = cart_with_sites(0, 10) else { unreachable!() };
    let key = session.open_class_pool().unwrap().add(&cart(), &table).unwrap();
    let recorder = Recorder::create(session.folder()).unwrap();
    recorder.write(&[Record::PooledSites { class, first_site, key }]).unwrap();
    recorder.hit(first_site + offset, 1);
    recorder.finish().unwrap();
}

#[test]
fn a_class_is_stored_once_wherever_each_jvm_has_its_sites() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    pooling_jvm(&session, 100, 1);
    pooling_jvm(&session, 700, 4);
    let files = session.files().into_iter().map(|file| fs::read(file).unwrap());
    let copies: usize = files.map(|bytes| memchr::memmem::find_iter(&bytes, &cart().bytes).count()).sum();
    let data = collected(&session);
    assert_eq!((copies, reached(&data), data.is_complete()), (1, vec![1, 4], true));
    assert_eq!(data.classes[&ClassId::of(&cart().bytes)].file, Some(cart()));
}

#[test]
fn a_pool_that_is_cut_short_makes_the_run_incomplete_until_a_jvm_stores_the_class_again() {
    for (file, is_lost) in [("classes.bin", true), ("classes.index", false)] {
        let checkout = Checkout::new();
        let session = checkout.start_run();
        pooling_jvm(&session, 100, 1);
        let bytes = fs::read(session.folder().join(file)).unwrap();
        fs::write(session.folder().join(file), &bytes[..bytes.len() - 3]).unwrap();
        assert_eq!(collected(&session).is_complete(), !is_lost);

        pooling_jvm(&session, 700, 4);
        let data = collected(&session);
        assert_eq!((reached(&data), data.is_complete()), (vec![1, 4], true));
    }
}

#[test]
fn a_killed_jvm_keeps_what_is_in_its_ring() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    drop(jvm(&session, &[2]));
    let data = collected(&session);
    assert_eq!(reached(&data), [2]);
    assert_incomplete(&data, "a JVM was killed or crashed");

    session.mark(Marker::Destroyed { process: std::process::id() });
    assert!(collected(&session).is_complete());
}

#[test]
fn a_jvm_may_outlive_its_run_only_as_a_build_server() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    let _running = jvm(&session, &[2]);
    assert_incomplete(&collected(&session), "was still running");

    session.mark(Marker::BuildServer { process: std::process::id() });
    let data = collected(&session);
    assert_eq!((reached(&data), data.is_complete()), (vec![2], true));
}

#[test]
fn threads_that_fill_the_ring_many_times_lose_no_hit() {
    const SITES: u16 = 60_000;
    let checkout = Checkout::new();
    let session = checkout.store().start_agent(&checkout.project()).unwrap();
    let recorder = Recorder::create(session.folder()).unwrap();
    recorder.write(&cart_with_sites(0, SITES)).unwrap();
    std::thread::scope(|threads| {
        for first in 0..4 {
            let recorder = &recorder;
            threads.spawn(move || {
                for site in (first..SITES).step_by(4) {
                    recorder.hit(site.into(), 1);
                }
            });
        }
    });
    recorder.finish().unwrap();
    assert!(reached(&collected(&session)).into_iter().eq(0..SITES));
}

#[test]
fn a_lost_file_makes_a_run_incomplete() {
    for lost in ["journal", "settings.bin", "status.bin"] {
        let checkout = Checkout::new();
        let session = checkout.start_run();
        jvm(&session, &[1]).finish().unwrap();
        jvm(&session, &[1]).finish().unwrap();
        let file = session.files().into_iter().find(|file| file.to_string_lossy().ends_with(lost));
        fs::remove_file(file.unwrap()).unwrap();
        let data = collected(&session);
        assert_eq!(reached(&data), [1], "{lost}");
        assert_incomplete(&data, "were deleted while the command ran");
    }
}

#[test]
fn a_problem_that_a_jvm_reports_is_noted() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    session.report(JvmProblem::ToolWritesArchive);
    assert!(collected(&session).notes.first().unwrap().to_string().starts_with("a tool's own JVM wrote"));

    jvm(&session, &[1]).finish().unwrap();
    session.report(JvmProblem::Panic);
    assert_incomplete(&collected(&session), "internal error");
}

#[test]
fn what_one_jvm_shares_reaches_the_next_and_the_run() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    let note = Note::MissingClass("Tax".into());
    let mut shown = Vec::new();
    for _ in 0..2 {
        session.share(|known| {
            shown.push(known.to_vec());
            vec![Record::Note(note.clone())]
        });
    }
    assert_eq!(shown, [vec![], vec![Record::Note(note.clone())]]);
    assert_eq!(collected(&session).notes, [note].into());
}

#[test]
fn a_jvm_catches_up_with_the_changes_that_others_publish() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    let (writer, mut reader) = (session.shared_changes(), session.shared_changes());
    for (name, method) in [("Cart", 1), ("Till", 2)] {
        let class = ducat_data::ClassId::of(name.as_bytes());
        let changes = ducat_data::ClassChanges::from([(method, Default::default())]);
        writer.publish(&[Record::Changes { class, changes: changes.clone() }]).unwrap();
        assert!(!reader.has(class));
        reader.catch_up();
        assert_eq!(reader.get(class), Some(changes));
    }
    assert_eq!(collected(&session).changes.len(), 2);
}

#[test]
fn live_sites_know_each_class_as_soon_as_it_is_loaded() {
    let checkout = Checkout::new();
    let session = checkout.start_run();
    let mut sites = LiveSites::of(session.clone());
    let mut facts = |site| Vec::from_iter(sites.facts(site, 1).map(|(_, _, fact)| fact));
    assert_eq!(facts(103), []);
    let recorder = jvm(&session, &[]);
    assert_eq!([facts(103), facts(205)], [vec![ran(3)], vec![]]);
    recorder.write(&cart_with_sites(200, 10)).unwrap();
    assert_eq!(facts(205), [ran(5)]);
}
