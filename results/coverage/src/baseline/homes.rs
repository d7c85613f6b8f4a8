//! Names each method without the numbers that a compiler gives to lambdas and anonymous classes.
//!
//! Those are named after the code that makes them: `price(int) > lambda`, or `ORDER > compare(Item, Item)` if a field's
//! initialiser does. Several methods may so share a name, and all the constructors of a class do, since the pairs of
//! its fields' initialisers stand under whichever is first.

use ducat_classfile::{descriptor, display};
use ducat_method::Class;
use ducat_method::source_names::WrittenMethod;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::sketch::{Mention, Sketch, mix, on_one_line, unnumbered};

/// Ends the search for a creator in classes that create each other.
const DEEPEST: usize = 16;

/// Neither part has a colon, and the class has no space.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodName {
    pub class: String,
    pub method: String,
}

pub struct Home {
    pub name: MethodName,
    /// A hash of the statements that lead to the method. It tells methods of one name apart.
    pub origin: u64,
}

/// A statement of a family, by the positions of its class, its method and itself.
#[derive(Clone, Copy)]
struct Creator {
    class: usize,
    method: usize,
    statement: usize,
}

/// The homes of the methods of a top-level class and of all the classes in it.
pub struct Homes<'f, 'a> {
    family: &'f [(Class<'a>, Vec<Sketch<'a>>)],
    /// By the name of a class, with the name of one of its methods or with none.
    creators: FxHashMap<(&'a [u8], &'a [u8]), Creator>,
}

impl<'f, 'a> Homes<'f, 'a> {
    pub fn of(family: &'f [(Class<'a>, Vec<Sketch<'a>>)]) -> Self {
        let mut creators = FxHashMap::default();
        for (class, (Class { file, .. }, sketches)) in family.iter().enumerate() {
            for (method, (member, sketch)) in file.methods.iter().zip(sketches).enumerate() {
                for &(mention, statement) in &sketch.mentions {
                    let created: (&[u8], &[u8]) = match mention {
                        Mention::Class(name) if name != file.name => (name, b""),
                        Mention::Method(body) if body.name != member.name => (body.owner, body.name),
                        _ => continue,
                    };
                    if member.name != b"$deserializeLambda$" {
                        creators.entry(created).or_insert(Creator { class, method, statement });
                    }
                }
            }
        }
        Self { family, creators }
    }

    pub fn home(&self, class: usize, method: usize) -> Home {
        let Home { name, origin } = self.home_within(class, method, DEEPEST);
        let method = on_one_line(&name.method).replace(':', "_");
        Home { name: MethodName { class: class_in_file(&name.class), method }, origin }
    }

    fn home_within(&self, class: usize, method: usize, depth: usize) -> Home {
        let (parsed, _) = &self.family[class];
        let member = &parsed.file.methods[method];
        let class_name = parsed.file.name.dotted();
        let jvm_name = display(member.name);
        let creator_of =
            |method: &'a [u8]| self.creators.get(&(&**parsed.file.name, method)).filter(|_| depth > 0);
        if let Some(&creator) = creator_of(member.name) {
            let is_lambda = jvm_name.contains("lambda") || jvm_name.contains("anonfun");
            return self.below(
                creator,
                &if is_lambda { "lambda".into() } else { unnumbered(&jvm_name) },
                depth,
            );
        }
        let written = WrittenMethod::of(parsed, method);
        let parameters = descriptor::parameter_names(written.descriptor.as_bytes()).join(", ");
        let own = match written.name.as_str() {
            "<init>" | "<clinit>" => written.name.clone(),
            name => format!("{}({parameters})", unnumbered(name)),
        };
        let own = if written.is_for_defaults { own + " defaults" } else { own };
        match creator_of(b"") {
            Some(&creator) => self.below(creator, &own, depth),
            None if is_numbered_class(&class_name) => {
                Home { name: MethodName { class: unnumbered(&class_name), method: own }, origin: 0 }
            }
            None => Home {
                name: MethodName { class: class_name, method: own },
                origin: xxh3_64(parameters.as_bytes()),
            },
        }
    }

    fn below(&self, creator: Creator, own: &str, depth: usize) -> Home {
        let Home { mut name, mut origin } = self.home_within(creator.class, creator.method, depth - 1);
        let sketch = &self.family[creator.class].1[creator.method];
        let field = sketch.statements.get(creator.statement).and_then(|statement| statement.field.as_ref());
        if let Some(field) = field.filter(|_| name.method == "<init>" || name.method == "<clinit>") {
            (name.method, origin) = (field.clone(), 0);
        } else {
            let statement = Some(creator.statement);
            origin = mix(origin, xxh3_64(sketch.words(statement).text.as_bytes()));
            origin = mix(origin, sketch.surroundings(statement).guard);
        }
        name.method = format!("{} > {own}", name.method);
        Home { name, origin }
    }
}

impl MethodName {
    /// The method's name without its parameters.
    pub fn stem(&self) -> String {
        let parts = self.method.split(" > ").map(|part| part.split('(').next().unwrap_or(part));
        Vec::from_iter(parts).join(" > ")
    }
}

/// A class's binary name as the first word of a line.
pub fn class_in_file(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && !".$-".contains(letter), "_")
}

/// Whether a binary name is that of an anonymous or local class, or of one of Groovy's closures.
pub fn is_numbered_class(name: &str) -> bool {
    let is_numbered =
        |part: &str| part.starts_with(|first: char| first.is_ascii_digit()) || part.contains("_closure");
    name.split('$').skip(1).any(is_numbered)
}

/// Whether a name is that of a lambda or a local function. Scala's default arguments have their positions.
pub fn is_numbered_method(name: &str) -> bool {
    unnumbered(name) != name && !name.contains("$default$")
}
