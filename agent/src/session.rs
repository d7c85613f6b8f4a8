//! The session that this JVM records into.

use std::sync::Mutex;

use ducat_collector::Session;
use ducat_data::JvmProblem;
use percent_encoding::percent_decode;

use crate::jvm::warn;

static CURRENT: Mutex<Option<Session>> = Mutex::new(None);

/// `option` is the text after the `=` of `-agentpath`: the session's folder and, after a comma, the run's alarm.
/// From now on, a problem that the session does not take raises that alarm.
pub fn open(option: &[u8]) -> Session {
    let mut paths = option.split(|&byte| byte == b',').map(|path| percent_decode(path).decode_utf8_lossy());
    let folder = paths.next().unwrap_or_default();
    ducat_collector::use_alarm(paths.next().map(|alarm| alarm.as_ref().into()));
    Session::at(folder.as_ref().into())
}

pub fn current() -> Option<Session> {
    CURRENT.lock().ok()?.clone()
}

/// Returns the one that was current so far.
pub fn replace_current(session: Session) -> Option<Session> {
    CURRENT.lock().ok()?.replace(session)
}

/// After a panic the agent goes on, but may have missed a class or an event. So the session must hear of it.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        warn(format_args!("internal error, please report it: {panic}"));
        if let Some(session) = current() {
            session.report(JvmProblem::Panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    use ducat_collector::Store;
    use ducat_data::{ExecutionData, Project};

    use super::*;
    use crate::jvm::guarded;

    #[test]
    fn a_panic_makes_the_run_incomplete() {
        let folder = std::env::temp_dir().join(format!("ducat-panic-{}", std::process::id()));
        let store = Store::at(folder.clone());
        let project = Project { folder: std::env::temp_dir(), ..Project::default() };
        let session = store.start_run(&store.lock().unwrap(), &project).unwrap();
        let is_complete = || {
            let mut data = ExecutionData::default();
            session.collect(&mut data).unwrap();
            data.is_complete()
        };
        let before = is_complete();
        replace_current(session.clone());
        report_panics();
        let result: Option<u32> = guarded(|| panic!("on purpose"));
        drop(std::panic::take_hook());
        let after = is_complete();
        std::fs::remove_dir_all(folder).unwrap();
        assert_eq!((before, result, after), (true, None, false));
    }
}
