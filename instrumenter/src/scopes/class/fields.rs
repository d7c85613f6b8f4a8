//! Sets a field's shadow at each write, and reports it at each read.
//!
//! A shadow is private, and naming it for a null reference would put its name in the exception. So only accesses
//! to the class's own statics and to `this` name it. The others go through a link.

use ducat_classfile::opcode::{GETFIELD, GETSTATIC, PUTFIELD, PUTSTATIC};
use ducat_classfile::{AddedLocal, ClassEditor, Constant, Member, Place, Snippet, access, display};
use ducat_method::members::{Access, Accesses, Base, WriterId, WriterIds, is_followed};
use ducat_method::{Class, Exit, Flow, Method};

use super::catalog::Prospect;
use super::{Bench, FieldLink, FieldShadow, SHADOW_SUFFIX, Source, Surroundings, WatchedRead};
use crate::Result;
use crate::plan::on_edge;

/// The sites that the 256 values of a shadow take.
const FULL_WIDTH: u16 = 8;
const DEFAULT_VALUE: i8 = 1;
/// Older class files cannot push a class.
const JAVA_5: u16 = 49;

struct Own {
    /// That of the field in the class file.
    position: usize,
    constant: u16,
    shadow: FieldShadow,
}

pub(super) struct Fields<'f> {
    class: &'f Class<'f>,
    surroundings: &'f Surroundings<'f>,
    own: Vec<Own>,
}

/// A p-use, whose writer's number waits in a local for the decision.
pub(super) struct Saved<'a>(&'a Access, Source, AddedLocal);

impl<'f> Fields<'f> {
    pub fn add(
        class: &'f Class<'f>,
        methods: &[(usize, &Flow, &Accesses)],
        ids: WriterIds,
        surroundings: &'f Surroundings<'f>,
        editor: &mut ClassEditor,
    ) -> Result<Self> {
        let mut writers: Vec<_> =
            (0..class.file.fields.len()).map(|field| vec![ids.default_value(field)]).collect();
        for &(method, flow, accesses) in methods {
            for access in accesses.list.iter().filter(|access| access.writes && access.is_shown) {
                let id = ids.instruction(method, flow.method.offset(access.at));
                if let Some(field) = access.field.position_in(class) {
                    writers[field].push(id);
                }
            }
        }
        let mut own = Vec::new();
        let has_nest = has_nest(class);
        for (position, (field, mut writers)) in class.file.fields.iter().zip(writers).enumerate() {
            if surroundings.is_measured && is_followed(class, field) {
                let flags =
                    access::PRIVATE | access::TRANSIENT | access::SYNTHETIC | (field.access & access::STATIC);
                let constant = editor.add_byte_field(
                    flags,
                    &[field.name, SHADOW_SUFFIX.as_bytes()].concat(),
                    DEFAULT_VALUE,
                )?;
                writers.truncate(u8::MAX.into());
                let has_no_other_writers =
                    field.is(access::FINAL) || (field.is(access::PRIVATE) && !has_nest);
                let width = if has_no_other_writers { writers.len() as u16 / 32 + 1 } else { FULL_WIDTH };
                own.push(Own {
                    position,
                    constant,
                    shadow: FieldShadow { name: display(field.name).into(), writers, width },
                });
            }
        }
        Ok(Self { class, surroundings, own })
    }

    pub fn shadows(&self) -> Vec<FieldShadow> {
        self.own.iter().map(|own| own.shadow.clone()).collect()
    }

    fn declared(&self, own: usize) -> &Member<'f> {
        &self.class.file.fields[self.own[own].position]
    }

    /// An index into `own`.
    fn own(&self, access: &Access) -> Option<usize> {
        let position = access.field.position_in(self.class)?;
        self.own.binary_search_by_key(&position, |own| own.position).ok()
    }

    fn prospect_of(&self, access: &Access) -> Prospect {
        match self.own(access) {
            Some(own) => Prospect::Followed { is_volatile: self.declared(own).is(access::VOLATILE) },
            None if access.field.position_in(self.class).is_some() => Prospect::Unfollowed,
            None if access.field.is_static && self.class.file.major_version < JAVA_5 => Prospect::Unfollowed,
            None => self.surroundings.prospect_of(&access.field),
        }
    }

    pub fn follows(&self, access: &Access) -> bool {
        self.prospect_of(access) != Prospect::Unfollowed
    }

    /// Whether no other thread may set its field meanwhile, and all its code stands before it.
    pub fn is_steady(&self, access: &Access) -> bool {
        self.prospect_of(access) != Prospect::Followed { is_volatile: true }
            && (!access.field.is_static || self.own(access).is_some())
    }

    /// The shadow that an access can name. A constructor must, since it cannot pass `this` on yet.
    fn named(&self, method: &Method, access: &Access) -> Option<usize> {
        let is_on_this = access.base == Base::This && !method.member.is(access::STATIC);
        let can_name =
            access.field.is_static || is_on_this || (access.writes && method.member.name == b"<init>");
        self.own(access).filter(|_| can_name)
    }

    pub fn set_defaults(&self, bench: &mut Bench) {
        for own in (0..self.own.len()).filter(|&own| !self.declared(own).is(access::STATIC)) {
            bench
                .patch
                .at(Place::Entry)
                .load_object(0)
                .push(DEFAULT_VALUE.into())
                .field(PUTFIELD, self.own[own].constant);
        }
    }

    /// An accessor's own write erases the shadow, and another class's initialiser may yet set its static one.
    pub fn note_write(
        &self,
        method: &Method,
        access: &Access,
        writer: Option<WriterId>,
        bench: &mut Bench,
    ) -> Result<()> {
        if !self.follows(access) {
            return Ok(());
        }
        let named = self.named(method, access);
        let is_static = access.field.is_static;
        let is_after = access.is_call || (is_static && named.is_none());
        let class = (is_static && named.is_none()).then(|| holder(method, access, bench)).transpose()?;
        let link = match named {
            Some(_) => None,
            None => {
                let site = bench.draft.reserve(1)?;
                bench.draft.wiring.links.push(FieldLink { site, field: access.field.clone(), writer });
                Some((site, linked_entry(bench, "poke", is_static, "V")?))
            }
        };
        if is_after && !is_static {
            bench.patch.at(Place::Before(access.at)).keep_object(access.above);
        }
        let code = &mut bench.patch.at(if is_after {
            Place::FallThrough(access.at)
        } else {
            Place::Before(access.at)
        });
        match class {
            Some(class) => code.push_class(class),
            None if is_static => code,
            None if is_after => code.fetch_object(access.result),
            None => code.copy_object(access.above),
        };
        if let Some((site, poke)) = link {
            code.sipush(site as i16).call(poke, 2);
        } else if let Some(Own { shadow, constant, .. }) = named.map(|own| &self.own[own]) {
            let number =
                shadow.writers.iter().position(|&it| Some(it) == writer).map_or(0, |position| position + 1);
            code.push((number as i8).into()).field(if is_static { PUTSTATIC } else { PUTFIELD }, *constant);
        }
        Ok(())
    }

    fn uses<'a>(&self, accesses: &'a [Access]) -> impl Iterator<Item = &'a Access> {
        accesses.iter().filter(|access| access.reads && access.is_shown && self.follows(access))
    }

    pub fn probe_c_uses(
        &self,
        method: usize,
        flow: &Flow,
        accesses: &[Access],
        bench: &mut Bench,
    ) -> Result<()> {
        for access in self.uses(accesses).filter(|access| access.decision.is_none()) {
            let source = self.source(&flow.method, access, bench);
            let site = self.watch((method, flow), access, source, None, bench)?;
            let met = bench.entry("met", "(II)V")?;
            self.push_number(&flow.method, access, source, bench)?.sipush(site as i16).call(met, 2);
        }
        Ok(())
    }

    pub fn probe_p_uses<'a>(
        &self,
        method: usize,
        flow: &Flow,
        accesses: &'a [Access],
        bench: &mut Bench,
    ) -> Result<Vec<Saved<'a>>> {
        // Blocks that end in their own decision take turns in the same locals.
        let mut shared = Vec::new();
        let mut taken = 0;
        let mut block = 0;
        let mut saved = Vec::new();
        for (access, decision) in
            self.uses(accesses).filter_map(|it| Some((it, &flow.decisions[it.decision?])))
        {
            let last = flow.graph.block_at(access.at).last();
            let edges = || decision.arms.iter().flat_map(|arm| &arm.edges);
            taken = if std::mem::replace(&mut block, last) == last { taken } else { 0 };
            let is_shared = edges().all(|edge| edge.from == last);
            let local = shared.get(taken).copied().filter(|_| is_shared).unwrap_or_else(|| {
                let local = bench.add_local();
                shared.extend(is_shared.then_some(local));
                local
            });
            taken += usize::from(is_shared);
            let source = self.source(&flow.method, access, bench);
            let met = bench.entry("met", "(II)V")?;
            for &edge in edges() {
                let site = self.watch((method, flow), access, source, Some(flow.exit(edge)), bench)?;
                bench.patch.at(on_edge(edge)).load(local).sipush(site as i16).call(met, 2);
            }
            saved.push(Saved(access, source, local));
        }
        Ok(saved)
    }

    pub fn save_for_p_uses(&self, flow: &Flow, saved: &[Saved], bench: &mut Bench) -> Result<()> {
        for &Saved(access, source, local) in saved {
            self.push_number(&flow.method, access, source, bench)?.store(local);
        }
        Ok(())
    }

    /// A link shares the first site that its read is about to get.
    fn source(&self, method: &Method, access: &Access, bench: &mut Bench) -> Source {
        self.named(method, access).map(Source::Own).unwrap_or_else(|| {
            let site = bench.draft.sites;
            bench.draft.wiring.links.push(FieldLink { site, field: access.field.clone(), writer: None });
            Source::Linked(site)
        })
    }

    fn watch(
        &self,
        (method, flow): (usize, &Flow),
        access: &Access,
        source: Source,
        exit: Option<Exit>,
        bench: &mut Bench,
    ) -> Result<u16> {
        let width = self.own(access).map_or(FULL_WIDTH, |own| self.own[own].shadow.width);
        let site = bench.draft.reserve(width)?;
        let offset = flow.method.offset(access.at);
        bench.draft.wiring.reads.push(WatchedRead {
            site,
            width,
            source,
            method: method as u16,
            offset,
            exit,
        });
        Ok(site)
    }

    fn push_number<'b>(
        &self,
        method: &Method,
        access: &Access,
        source: Source,
        bench: &'b mut Bench,
    ) -> Result<Snippet<'b>> {
        let is_static = access.field.is_static;
        let (site, peek) = match source {
            Source::Linked(site) => (site, linked_entry(bench, "peek", is_static, "I")?),
            Source::Own(own) => {
                let mut code = bench.patch.at(Place::Before(access.at));
                if is_static { &mut code } else { code.copy_object(access.above) }
                    .field(if is_static { GETSTATIC } else { GETFIELD }, self.own[own].constant);
                return Ok(code);
            }
        };
        let class = is_static.then(|| holder(method, access, bench)).transpose()?;
        // The read of a static may be what initialises its class.
        let is_after = is_static && !access.writes;
        let mut code =
            bench.patch.at(if is_after { Place::FallThrough(access.at) } else { Place::Before(access.at) });
        match class {
            Some(class) => code.push_class(class),
            None => code.copy_object(access.above),
        };
        code.sipush(site as i16).ask(peek, 2);
        Ok(code)
    }
}

fn linked_entry(bench: &mut Bench, name: &str, is_static: bool, result: &str) -> Result<u16> {
    let owner = if is_static { "Class" } else { "Object" };
    bench.entry(name, &format!("(Ljava/lang/{owner};I){result}"))
}

/// A class that has a static field, or inherits it, and that the method is sure to have access to.
fn holder(method: &Method, access: &Access, bench: &mut Bench) -> Result<u16> {
    let named = method.member_at(access.at).filter(|it| !it.name.starts_with(b"ajc$")).map(|it| it.owner);
    Ok(bench.editor.class_ref(named.unwrap_or(access.field.owner.as_bytes()))?)
}

/// Whether other classes may write its private fields.
fn has_nest(class: &Class) -> bool {
    let file = &class.file;
    let prefix = [class.file.name, b"$"].concat();
    let mut classes = file.pool.iter().filter(|(_, it)| matches!(it, Constant::Class(_)));
    file.name.contains(&b'$')
        || file.methods.iter().any(|method| method.name.starts_with(b"ajc$"))
        || classes.any(|(index, _)| file.pool.class_name(index).is_ok_and(|name| name.starts_with(&prefix)))
}
