//! Sites whose claims are known only as the program runs. Each new claim gets the next bit, and a site that has used
//! up its 32 gets another. From there on it is an event like any other.

use ducat_data::{Claim, ClassId, Fact, Note};
use jni::JNIEnv;

use super::{ProbeSite, Recording};

pub const RAN_UNMEASURED: &str = "a JVM ran a class unmeasured, since it had no stack or heap left for ducat's \
    probes. Raise its -Xss or -Xmx.";

pub struct OpenSite {
    class: ClassId,
    /// The position in the class file of the method that its claims are about.
    method: u16,
    /// The site that has the next bit, as the first site of a table and a number in that table.
    first_site: ProbeSite,
    site_in_table: u16,
    /// 0 once that site has none left.
    next_bit: u32,
}

/// What is reported when the fact of a late claim is observed.
#[derive(Clone, Copy)]
pub struct Event {
    site: ProbeSite,
    bit: u32,
}

impl OpenSite {
    pub fn new(class: ClassId, method: u16, first_site: ProbeSite, site_in_table: u16) -> Self {
        Self { class, method, first_site, site_in_table, next_bit: 1 }
    }

    /// Writes a claim to the journal. `None` if the JVM has no room for it.
    pub fn claim(&mut self, env: &mut JNIEnv, recording: &Recording, fact: Fact) -> Option<Event> {
        let Recording { sites, journal, .. } = recording;
        if self.next_bit == 0 {
            let Some(fresh) = sites.reserve(env, &[0]) else {
                journal.note_once(RAN_UNMEASURED, || Note::Incomplete(RAN_UNMEASURED.into()));
                return None;
            };
            *self = Self::new(self.class, self.method, fresh, 0);
        }
        let claim = Claim { site: self.site_in_table, mask: self.next_bit, fact };
        journal.write_late_claim(self.class, self.first_site, self.method, claim);
        self.next_bit <<= 1;
        Some(Event { site: self.first_site.plus(claim.site), bit: claim.mask })
    }
}

impl Event {
    pub fn report(self, env: &mut JNIEnv, recording: &Recording) {
        recording.sites.report(env, &recording.journal, self.site, self.bit, || ());
    }
}
