//! Numbers the writers of each field, and turns a number that a read reports into a claim.
//!
//! Which classes write a field is known only as they run. So a read's claims are written when it first meets
//! each writer, and not with its class's table.

use std::collections::{BTreeMap, HashMap};

use ducat_classfile::{ClassName, ClassNameBuf};
use ducat_data::{Claim, ClassId, Fact};
use ducat_instrumenter::{FieldLink, FieldRead, FieldShadow, FieldTable, ShadowRef};
use ducat_method::members::FieldRef;
use jni::JNIEnv;
use jni::objects::{JObject, WeakRef};

use crate::jvm::objects;
use crate::recording::ProbeSite;

/// Each site of a read has a bit for this many writers.
const WRITERS_IN_SITE: u32 = u32::BITS;

#[derive(Default)]
pub(super) struct Writers {
    /// The classes that have shadows, each with its loader. The newest of a name is last.
    loaded: HashMap<ClassNameBuf, Vec<(WeakRef, ClassId)>>,
    shadows: HashMap<ClassId, Vec<FieldShadow>>,
    links: HashMap<ProbeSite, Link>,
    /// By their first sites.
    reads: BTreeMap<ProbeSite, PlacedRead>,
}

/// One of the shadows that a class declares.
#[derive(Clone, Copy)]
struct ShadowId {
    class: ClassId,
    index: usize,
}

struct Link {
    access: FieldLink,
    /// Known once the site has run.
    target: Option<ShadowId>,
}

/// A read in a class whose table starts at `first_site`.
#[derive(Clone, Copy)]
pub(super) struct PlacedRead {
    pub read: FieldRead,
    pub class: ClassId,
    pub first_site: ProbeSite,
}

impl Writers {
    pub fn add_sites(&mut self, class: ClassId, first_site: ProbeSite, table: &FieldTable) {
        for link in &table.links {
            self.links.insert(first_site.plus(link.site), Link { access: link.clone(), target: None });
        }
        for &read in &table.reads {
            self.reads.insert(first_site.plus(read.first_site), PlacedRead { read, class, first_site });
        }
    }

    pub fn add_class(&mut self, name: &ClassName, loader: WeakRef, class: ClassId, shadows: &[FieldShadow]) {
        self.loaded.entry(name.to_owned()).or_default().push((loader, class));
        self.shadows.entry(class).or_insert_with(|| shadows.into());
    }

    /// The field that the link at a site accesses.
    pub fn field_at(&self, site: ProbeSite) -> Option<FieldRef> {
        Some(self.links.get(&site)?.access.field.clone())
    }

    /// Notes which class declares a link's field. Gives the number of its writer, if it has one and there is room.
    pub fn resolve_link(
        &mut self,
        env: &JNIEnv,
        site: ProbeSite,
        declaring: &ClassName,
        loader: &JObject,
    ) -> Option<u8> {
        let link = self.links.get_mut(&site)?;
        let mut namesakes = self.loaded.get(declaring)?.iter();
        let &(_, class) = namesakes.rfind(|(its_loader, _)| objects::refers_to(env, its_loader, loader))?;
        let shadows = self.shadows.get_mut(&class)?;
        let index = shadows.iter().position(|shadow| shadow.field_name == link.access.field.name)?;
        link.target = Some(ShadowId { class, index });

        let Some(writer) = link.access.writer else { return Some(FieldShadow::UNMEASURED_WRITE) };
        let FieldShadow { writers, width, .. } = &mut shadows[index];
        let has_room = writers.len() + 1 < usize::from(*width) * WRITERS_IN_SITE as usize;
        if has_room && !writers.contains(&writer) {
            writers.push(writer);
        }
        u8::try_from(writers.iter().position(|&known| known == writer)? + 1).ok()
    }

    /// What a site's bit proves, if the site is a read's and the bit a known writer's.
    pub fn claim_of(&self, site: ProbeSite, bit: u32) -> Option<(PlacedRead, Claim)> {
        let (first_of_read, &placed) = self.reads.range(..=site).next_back()?;
        let read = placed.read;
        let site_in_read = u16::try_from(site.number() - first_of_read.number()).ok()?;
        if site_in_read >= read.width {
            return None;
        }
        let shadow = match read.shadow {
            ShadowRef::Own(index) => ShadowId { class: placed.class, index },
            ShadowRef::Linked(link) => self.links.get(&placed.first_site.plus(link))?.target?,
        };
        let number = u32::from(site_in_read) * WRITERS_IN_SITE + bit.trailing_zeros();
        let writers = &self.shadows.get(&shadow.class)?[shadow.index].writers;
        let writer = *writers.get(number.checked_sub(1)? as usize)?;
        let fact = Fact::Met { read: read.offset, writer, exit: read.exit };
        Some((placed, Claim { site: read.first_site + site_in_read, mask: bit, fact }))
    }
}
