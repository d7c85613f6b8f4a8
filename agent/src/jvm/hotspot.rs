//! Reads and sets HotSpot's `-XX` flags, and reads its arguments, through the tables that it exports for debuggers.
//!
//! `ducat agent` is one argument, so it cannot bring a flag along. On another JVM this finds nothing.

use std::ffi::{CStr, c_char};
use std::sync::Once;

use ducat_classfile::ClassFile;
use libloading::Library;

/// HotSpot leaves a longer method to its interpreter.
const HUGE_METHOD_BYTES: u32 = 8000;

/// The names of the class of flags, since JDK 11 and before.
const FLAG_TYPES: [&CStr; 2] = [c"JVMFlag", c"Flag"];

/// Lets the JIT compile methods of any size, once probes may have pushed one past its limit.
pub fn allow_compiling(rewritten: &[u8]) {
    static ALLOWED: Once = Once::new();
    if rewritten.len() > HUGE_METHOD_BYTES as usize && !ALLOWED.is_completed() && has_huge_method(rewritten) {
        ALLOWED.call_once(|| {
            if let Some(flag) = flag(c"DontCompileHugeMethods") {
                // SAFETY: this flag is a `bool`, which HotSpot reads anew for each method.
                unsafe { flag.cast::<bool>().write_volatile(false) };
            }
        });
    }
}

fn has_huge_method(bytes: &[u8]) -> bool {
    // The length of the code follows the sizes of its stack and its locals.
    let length = |code: &[u8]| Some(u32::from_be_bytes(*code.get(4..)?.first_chunk()?));
    ClassFile::parse(bytes).is_ok_and(|class| {
        let mut lengths = class.methods.iter().filter_map(|method| length(method.attribute("Code")?));
        lengths.any(|length| length > HUGE_METHOD_BYTES)
    })
}

/// Whether methods go through C1 on their way to C2.
pub fn has_both_compilers() -> bool {
    const C2_LEVEL: isize = 4;
    // SAFETY: this flag is a number of the size of a pointer.
    let last_level = flag(c"TieredStopAtLevel").map(|flag| unsafe { flag.cast::<isize>().read() });
    is_flag_on(c"TieredCompilation") && last_level == Some(C2_LEVEL)
}

/// The value of a flag that takes text, if it is set.
pub fn text_flag(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: such a flag is a pointer to a string, or null.
    unsafe { text(Some(flag(name)?.cast::<*const c_char>().read())) }
}

/// Whether a flag that is a `bool` is set.
pub fn is_flag_on(name: &CStr) -> bool {
    // SAFETY: every flag has at least one byte.
    flag(name).is_some_and(|flag| unsafe { flag.read() } != 0)
}

/// The JVM's options, from its command line, its variables and its option files.
pub fn arguments() -> Vec<&'static CStr> {
    // SAFETY: these are an array of strings and its length, as an `int`.
    let read = || unsafe {
        let list = argument_field(c"_jvm_args_array")?.cast::<*const *const c_char>().read();
        let count = argument_field(c"_num_jvm_args")?.cast::<i32>().read();
        Some((0..count as usize).filter_map(|index| text(Some(list.add(index).read()))).collect())
    };
    read().unwrap_or_default()
}

/// The main class or jar, with its arguments. Unlike the property, it can be read before agents load.
pub fn java_command() -> Option<&'static CStr> {
    // SAFETY: this is a pointer to a string, or null.
    unsafe { text(Some(argument_field(c"_java_command")?.cast::<*const c_char>().read())) }
}

/// Where a static field of HotSpot's class `Arguments` is.
fn argument_field(name: &CStr) -> Option<*const u8> {
    let jvm = loaded_jvm()?;
    // SAFETY: every address and offset comes from HotSpot's description of itself.
    unsafe {
        let fields = Table::of(&jvm, "Struct")?;
        let row =
            fields.rows_about(&[c"Arguments"]).find(|&row| text(fields.cell(row, "FieldName")) == Some(name));
        fields.cell(row?, "Address")
    }
}

/// Where a flag's value is.
pub fn flag(name: &CStr) -> Option<*mut u8> {
    let jvm = loaded_jvm()?;
    // SAFETY: every address and offset comes from HotSpot's description of itself.
    unsafe {
        let fields = Table::of(&jvm, "Struct")?;
        let types = Table::of(&jvm, "Type")?;
        let field = |name| {
            fields.rows_about(&FLAG_TYPES).find(|&row| text(fields.cell(row, "FieldName")) == Some(name))
        };
        let offset_of = |name| fields.cell::<usize>(field(name)?, "Offset");
        let address_of = |name| fields.cell::<*const u8>(field(name)?, "Address");
        let name_offset = offset_of(c"_name")?;
        let value_offset = offset_of(c"_addr")?;
        let first = address_of(c"flags")?.cast::<*const u8>().read();
        let count = address_of(c"numFlags")?.cast::<usize>().read();
        let size = types.cell::<usize>(types.rows_about(&FLAG_TYPES).next()?, "Size")?;
        let mut flags = (0..count).map(|index| first.add(index * size));
        let found = flags
            .find(|flag| text(Some(flag.add(name_offset).cast::<*const c_char>().read())) == Some(name))?;
        Some(found.add(value_offset).cast::<*mut u8>().read()).filter(|value| !value.is_null())
    }
}

/// `gHotSpotVMStructs` or `gHotSpotVMTypes`. Further symbols give the size of a row and its columns' offsets.
struct Table<'j> {
    jvm: &'j Library,
    kind: &'static str,
    first_row: *const u8,
    stride: usize,
}

impl<'j> Table<'j> {
    unsafe fn of(jvm: &'j Library, kind: &'static str) -> Option<Self> {
        // SAFETY: these are a pointer and a 64-bit number.
        let (first_row, stride) = unsafe {
            let stride = variable::<u64>(jvm, &format!("gHotSpotVM{kind}EntryArrayStride"))?;
            (variable(jvm, &format!("gHotSpotVM{kind}s"))?, stride as usize)
        };
        Some(Self { jvm, kind, first_row, stride })
    }

    unsafe fn offset(&self, column: &str) -> Option<usize> {
        // SAFETY: each offset is a 64-bit number.
        unsafe { variable::<u64>(self.jvm, &format!("gHotSpotVM{}Entry{column}Offset", self.kind)) }
            .map(|offset| offset as usize)
    }

    unsafe fn cell<T>(&self, row: *const u8, column: &str) -> Option<T> {
        // SAFETY: the caller knows the column's type.
        unsafe { Some(row.add(self.offset(column)?).cast::<T>().read()) }
    }

    unsafe fn rows_about(&self, types: &[&CStr]) -> impl Iterator<Item = *const u8> {
        // SAFETY: a row without a type name ends the table.
        unsafe {
            let offset = self.offset("TypeName");
            let rows = (0..).map(|index| self.first_row.add(index * self.stride));
            let named = rows.map_while(move |row| {
                Some((row, text(Some(row.add(offset?).cast::<*const c_char>().read()))?))
            });
            named.filter(|(_, name)| types.contains(name)).map(|(row, _)| row)
        }
    }
}

unsafe fn variable<T: Copy>(jvm: &Library, name: &str) -> Option<T> {
    // SAFETY: the caller knows the variable's type.
    unsafe { jvm.get::<*const T>(name.as_bytes()).ok().map(|address| **address) }
}

unsafe fn text(pointer: Option<*const c_char>) -> Option<&'static CStr> {
    // SAFETY: HotSpot's names are C strings that live as long as it does.
    pointer.filter(|pointer| !pointer.is_null()).map(|pointer| unsafe { CStr::from_ptr(pointer) })
}

#[cfg(unix)]
pub fn loaded_jvm() -> Option<Library> {
    Some(libloading::os::unix::Library::this().into())
}

#[cfg(windows)]
pub fn loaded_jvm() -> Option<Library> {
    libloading::os::windows::Library::open_already_loaded("jvm.dll").ok().map(Library::from)
}
