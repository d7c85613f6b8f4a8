//! The private methods of a test class, for the calls that Java cannot simply write.

use crate::java::JavaWriter;
use crate::types::{Operation, OperationKind, TypeId};

pub const ROUND_TRIP: &str = "
    private static Object roundTrip(Object original) throws Exception {
        java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
        java.io.ObjectOutputStream out = new java.io.ObjectOutputStream(bytes);
        out.writeObject(original);
        out.close();
        return new java.io.ObjectInputStream(new java.io.ByteArrayInputStream(bytes.toByteArray())).readObject();
    }
";

/// Does what Spring's method of this name does, for a project that lacks that.
pub const SET_FIELD: &str = "
    private static void setField(Object target, String name, Object value) {
        for (Class<?> owner = target.getClass(); owner != null; owner = owner.getSuperclass()) {
            try {
                java.lang.reflect.Field field = owner.getDeclaredField(name);
                field.setAccessible(true);
                field.set(target, value);
                return;
            } catch (ReflectiveOperationException inSuperclass) {
                continue;
            }
        }
        throw new IllegalArgumentException(name);
    }
";

/// A method of this name that calls a Kotlin function which suspends, or whose name is mangled. It takes the
/// function's receiver first.
pub fn wrapper(java: &mut JavaWriter, function: &Operation, name: &str) -> String {
    let types = java.types;
    let mut names = Vec::<String>::new();
    let mut declared = Vec::new();
    for operand in &function.operands {
        let is_taken = |name: &str| {
            ["scope", "continuation", "method"].contains(&name) || names.iter().any(|other| other == name)
        };
        let name = crate::generate::variable_name(types.name(operand.class), is_taken);
        declared.push(format!("{} {name}", java.class(operand.class)));
        names.push(name);
    }
    let owner = java.without_arguments(function.owner);
    let is_static = function.kind == OperationKind::Static;
    let receiver = if is_static { owner.clone() } else { names.remove(0) };
    let continuation = function.suspends.then(|| java.top_level_class("kotlin.coroutines.Continuation"));

    let mut lines = Vec::new();
    let mut call = if function.is_mangled() {
        let classes = function.parameters().iter().map(|parameter| java.without_arguments(parameter.class));
        let classes: String =
            classes.chain(continuation.clone()).map(|class| format!(", {class}.class")).collect();
        lines.push(format!("{owner}.class.getMethod(\"{}\"{classes})", function.name));
        let handle = java.top_level_class("java.lang.invoke.MethodHandle");
        let handles = java.top_level_class("java.lang.invoke.MethodHandles");
        lines[0] = format!("{handle} method = {handles}.lookup().unreflect({});", lines[0]);
        names.splice(..0, (!is_static).then_some(receiver));
        names.extend(function.suspends.then(|| "continuation".into()));
        format!("method.invoke({})", names.join(", "))
    } else {
        java.has_raw_types = true;
        names.extend(continuation.map(|class| format!("({class}) continuation")));
        format!("{receiver}.{}({})", function.name, names.join(", "))
    };
    if function.suspends {
        let run = java.imported("kotlinx.coroutines.BuildersKt", "runBlocking");
        let context = java.top_level_class("kotlin.coroutines.EmptyCoroutineContext");
        if function.is_mangled() || function.declares_exception {
            java.helpers.insert("unchecked".into(), UNCHECKED.into());
            call = format!("unchecked(() -> {call})");
        }
        call = format!("{run}({context}.INSTANCE, (scope, continuation) -> {call})");
    }
    let result = java.class(function.result);
    lines.push(match function.result {
        TypeId::VOID => format!("{call};"),
        TypeId::OBJECT => format!("return {call};"),
        _ => format!("return ({result}) {call};"),
    });
    let reason =
        if function.is_mangled() { "Kotlin hides this function from Java" } else { "This function suspends" };
    let throws = function.throws.as_deref().unwrap_or("Exception");
    let body: String = lines
        .iter()
        .flat_map(|line| crate::generate::lines_of(line))
        .map(|line| format!("        {line}\n"))
        .collect();
    format!(
        "\n    // {reason}.\n    private static {result} {name}({}) throws {throws} {{\n{body}    }}\n",
        declared.join(", ")
    )
}

/// A Kotlin lambda may throw anything, and a Java one only what its interface declares.
const UNCHECKED: &str = "
    private interface Block {
        Object run() throws Throwable;
    }

    @SuppressWarnings(\"unchecked\")
    private static <T extends Throwable> Object unchecked(Block block) throws T {
        try {
            return block.run();
        } catch (Throwable thrown) {
            throw (T) thrown;
        }
    }
";
