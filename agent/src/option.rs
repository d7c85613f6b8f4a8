//! The text after the `=` of `-agentpath`: the session's folder and, after a comma, the run's alarm.

use ducat_collector::Session;
use percent_encoding::percent_decode;

/// From now on, trouble that the session does not take raises its alarm.
pub fn open_session(option: &[u8]) -> Session {
    let mut paths = option.split(|&byte| byte == b',').map(|it| percent_decode(it).decode_utf8_lossy());
    let folder = paths.next().unwrap_or_default();
    ducat_collector::use_alarm(paths.next().map(|alarm| alarm.as_ref().into()));
    Session::at(folder.as_ref().into())
}
