//! Relation scope: turns the classes that a site meets into claims.
//!
//! Which classes come is known only as they do. Each gets the next bit of its site, and a site that has used up
//! its 32 gets another. From there on it is an event like any other.

use std::collections::HashMap;

use ducat_classfile::dotted;
use ducat_collector::Record;
use ducat_instrumenter::{Claim, ClassId, MethodSites, SiteTable, Wiring};
use ducat_method::{Depth, Fact, Layer, NameHash};
use jni_sys::{JNIEnv, jclass, jint};

use super::Measurer;
use crate::jni::{Jni, Object};
use crate::jvmti::Jvmti;
use crate::{MEASURER, guarded};

/// What follows the name of the class that made a lambda, in the name of the lambda's class.
const LAMBDA: &str = "$$Lambda";

#[derive(Default)]
pub struct Receivers {
    /// That of the load hook, which every class of the project passes before it has an object.
    jvmti: Option<Jvmti>,
    /// The project's classes that have loaded, by dotted name, each with one more than its place in `names`.
    numbers: HashMap<String, u32>,
    names: Vec<NameHash>,
    /// By site in the JVM.
    watched: HashMap<u32, Watched>,
    /// For a site and the number of a class, the site and the bit that stand for their meeting.
    events: HashMap<(u32, u32), (u32, u32)>,
}

#[derive(Clone, Copy)]
struct Watched {
    class: ClassId,
    method: u16,
    offset: u16,
    /// Where the table starts that has the next bit, and that bit's site in it.
    first_site: u32,
    site: u16,
    /// 0 once the site has none left.
    next_bit: u32,
}

impl Receivers {
    pub fn add_class(&mut self, name: &str, jvmti: Jvmti) {
        self.jvmti = Some(jvmti);
        self.numbers.entry(name.into()).or_insert_with(|| {
            self.names.push(NameHash::of(name));
            self.names.len() as u32
        });
    }

    pub fn add_sites(&mut self, class: ClassId, first_site: u32, table: &SiteTable) {
        for MethodSites { method, claims, .. } in &table.methods {
            for &Claim { site, fact, .. } in claims {
                if let Fact::Watched(Layer::Receiver(offset)) = fact {
                    let watched = Watched { class, method: *method, offset, first_site, site, next_bit: 1 };
                    self.watched.insert(first_site + u32::from(site), watched);
                }
            }
        }
    }
}

impl Measurer {
    fn number_of(&self, class: Object) -> Option<u32> {
        let receivers = self.receivers.as_ref()?;
        let jvmti = receivers.lock().ok()?.jvmti?;
        let name = dotted(&jvmti.class_name(class)?);
        let numbers = &receivers.lock().ok()?.numbers;
        let maker = name.rsplit_once(LAMBDA).map(|it| it.0);
        numbers.get(&name).or_else(|| numbers.get(maker?)).copied()
    }

    /// The site and the bit that stand for a site's meeting with a class. Their claim is then in the journal.
    fn event_of(&self, jni: Jni, site: u32, number: u32) -> Option<(u32, u32)> {
        let mut receivers = self.receivers.as_ref()?.lock().ok()?;
        if let Some(&event) = receivers.events.get(&(site, number)) {
            return Some(event);
        }
        let class = *receivers.names.get(number.checked_sub(1)? as usize)?;
        let watched = receivers.watched.get_mut(&site)?;
        if watched.next_bit == 0 {
            let table = SiteTable { sites: 1, methods: Vec::new() };
            let owner = watched.class;
            // A class that loads takes the lock on the pages before this one.
            drop(receivers);
            let pages = &mut self.placements.lock().ok()?.pages;
            let first_site = self.reserve(jni, pages, owner, &table, &Wiring::default())?.first_site();
            let mut receivers = self.receivers.as_ref()?.lock().ok()?;
            let watched = receivers.watched.get_mut(&site)?;
            *watched = Watched { first_site, site: 0, next_bit: 1, ..*watched };
            return self.claim_meeting(&mut receivers, site, number, class);
        }
        self.claim_meeting(&mut receivers, site, number, class)
    }

    fn claim_meeting(
        &self,
        receivers: &mut Receivers,
        site: u32,
        number: u32,
        met: NameHash,
    ) -> Option<(u32, u32)> {
        let watched = receivers.watched.get_mut(&site)?;
        let Watched { class, method, offset, first_site, next_bit: mask, .. } = *watched;
        let claims =
            vec![Claim { site: watched.site, mask, fact: Fact::Received { at: offset, class: met } }];
        let event = (first_site + u32::from(watched.site), mask);
        watched.next_bit <<= 1;
        let methods = vec![MethodSites { method, depth: Depth::Pairs, claims }];
        self.write(&[Record::Sites { class, first_site, table: SiteTable { sites: 0, methods } }]);
        receivers.events.insert((site, number), event);
        Some(event)
    }
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatReceivers_numberOf(
    _: *mut JNIEnv,
    _: jclass,
    class: jclass,
) -> jint {
    // SAFETY: the reference is live for the length of the call.
    guarded(|| MEASURER.get()?.as_ref()?.number_of(unsafe { Object::new(class) }?)).map_or(0, |it| it as jint)
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatReceivers_publish(
    env: *mut JNIEnv,
    _: jclass,
    site: jint,
    number: jint,
) {
    // SAFETY: `env` is this thread's, for the length of the call.
    let jni = unsafe { Jni::new(env) };
    guarded(|| {
        let measurer = MEASURER.get()?.as_ref()?;
        let (site, bit) = measurer.event_of(jni, site as u32, number as u32)?;
        measurer.publish(jni, site, bit)
    });
}
