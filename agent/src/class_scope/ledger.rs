//! Numbers the writers of each field, and turns a number that a read reports into a claim.
//!
//! Which classes write a field is known only as they run. So a read's claims are written when it first meets
//! each writer, and not with its class's table.

use std::collections::{BTreeMap, HashMap};

use ducat_collector::Record;
use ducat_instrumenter::{
    Claim, ClassId, FieldLink, FieldShadow, MethodSites, SiteTable, Source, WatchedRead, Wiring,
};
use ducat_method::members::FieldRef;
use ducat_method::{Depth, Fact};

use crate::jni::{Jni, Object, Weak};

#[derive(Default)]
pub struct Ledger {
    /// By internal name, each loader's class, the newest last.
    loaded: HashMap<String, Vec<(Weak, ClassId)>>,
    shadows: HashMap<ClassId, Vec<FieldShadow>>,
    /// By site in the JVM, each with its class and shadow once it is linked.
    links: HashMap<u32, (FieldLink, Option<(ClassId, usize)>)>,
    /// By first site in the JVM, each with its class and that class's first site.
    reads: BTreeMap<u32, (WatchedRead, ClassId, u32)>,
}

impl Ledger {
    pub fn add_sites(&mut self, class: ClassId, first_site: u32, wiring: &Wiring) {
        let number = |site: u16| first_site + u32::from(site);
        self.links.extend(wiring.links.iter().map(|link| (number(link.site), (link.clone(), None))));
        self.reads.extend(wiring.reads.iter().map(|&read| (number(read.site), (read, class, first_site))));
    }

    pub fn add_class(&mut self, name: &str, loader: Weak, class: ClassId, shadows: Vec<FieldShadow>) {
        self.loaded.entry(name.into()).or_default().push((loader, class));
        self.shadows.entry(class).or_insert(shadows);
    }

    pub(super) fn field_at(&self, site: u32) -> Option<FieldRef> {
        Some(self.links.get(&site)?.0.field.clone())
    }

    /// Notes which class declares a link's field. Gives the number of its writer, if it has one and there is room.
    pub(super) fn link(&mut self, jni: Jni, site: u32, declaring: &str, loader: Object) -> Option<u8> {
        let (link, target) = self.links.get_mut(&site)?;
        let &(_, class) =
            self.loaded.get(declaring)?.iter().rfind(|(weak, _)| jni.refers_to(weak, loader))?;
        let shadows = self.shadows.get_mut(&class)?;
        let position = shadows.iter().position(|shadow| shadow.name == link.field.name)?;
        *target = Some((class, position));
        let writer = link.writer?;
        let FieldShadow { writers, width, .. } = &mut shadows[position];
        if !writers.contains(&writer) && writers.len() + 1 < usize::from(*width) * 32 {
            writers.push(writer);
        }
        u8::try_from(writers.iter().position(|&it| it == writer)? + 1).ok()
    }

    /// What a site's bit proves, if the site is a read's.
    pub fn claim(&self, site: u32, bit: u32) -> Option<Record> {
        let (&first, &(read, class, first_site)) = self.reads.range(..=site).next_back()?;
        let number =
            (site - first < read.width.into()).then(|| (site - first) * 32 + bit.trailing_zeros())?;
        let (declaring, shadow) = match read.source {
            Source::Own(shadow) => (class, shadow),
            Source::Linked(link) => self.links.get(&(first_site + u32::from(link)))?.1?,
        };
        let writer = *self.shadows.get(&declaring)?[shadow].writers.get(number.checked_sub(1)? as usize)?;
        let fact = Fact::Met { read: read.offset, writer, exit: read.exit };
        let claims = vec![Claim { site: (site - first_site) as u16, mask: bit, fact }];
        let methods = vec![MethodSites { method: read.method, depth: Depth::Pairs, claims }];
        Some(Record::Sites { class, first_site, table: SiteTable { sites: 0, methods } })
    }
}
