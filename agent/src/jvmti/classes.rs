//! Looks at loaded classes and retransforms them, for class scope. Nothing here loads or initialises a class.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};

use jni_sys::{jclass, jfieldID, jint, jobject};

use super::Jvmti;
use crate::jni::{Field, Object};

const GET_CLASS_SIGNATURE: usize = 48;
const GET_CLASS_FIELDS: usize = 53;
const GET_CLASS_LOADER: usize = 57;
const GET_FIELD_NAME: usize = 60;
const GET_FIELD_MODIFIERS: usize = 62;
const GET_LOADED_CLASSES: usize = 78;
const ADD_CAPABILITIES: usize = 142;
const RETRANSFORM_CLASSES: usize = 152;

/// `jvmtiCapabilities` with only its 38th bit, `can_retransform_classes`.
const RETRANSFORMING: [u32; 4] = [0, if cfg!(target_endian = "little") { 1 << 5 } else { 1 << 26 }, 0, 0];

impl Jvmti {
    pub fn allow_retransforming(self) -> Option<()> {
        type Add = unsafe extern "system" fn(Jvmti, *const [u32; 4]) -> jint;
        // SAFETY: the structure has 128 bits.
        (unsafe { self.function::<Add>(ADD_CAPABILITIES)(self, &RETRANSFORMING) } == 0).then_some(())
    }

    pub fn retransform(self, classes: &[Object]) -> Option<()> {
        type Retransform = unsafe extern "system" fn(Jvmti, jint, *const jclass) -> jint;
        let classes: Vec<_> = classes.iter().map(|class| class.raw()).collect();
        // SAFETY: the references are live, and the JVM checks that they are classes.
        let error = unsafe {
            self.function::<Retransform>(RETRANSFORM_CLASSES)(self, classes.len() as jint, classes.as_ptr())
        };
        (error == 0).then_some(())
    }

    /// # Safety
    /// The result is dropped before the JVM's call returns.
    pub unsafe fn loaded_classes<'c>(self) -> Vec<Object<'c>> {
        type Get = unsafe extern "system" fn(Jvmti, *mut jint, *mut *mut jclass) -> jint;
        // SAFETY: it gives a list of local references.
        unsafe {
            let classes =
                self.list(|count, list| self.function::<Get>(GET_LOADED_CLASSES)(self, count, list));
            classes.into_iter().flatten().filter_map(|class| Object::new(class)).collect()
        }
    }

    /// The internal name, unless it is an array or a primitive type.
    pub fn class_name(self, class: Object) -> Option<Vec<u8>> {
        type Get = unsafe extern "system" fn(Jvmti, jclass, *mut *mut c_char, *const ()) -> jint;
        // SAFETY: the JVM checks that it is a class, and leaves out what has a null pointer.
        let signature = unsafe {
            self.text(|text| self.function::<Get>(GET_CLASS_SIGNATURE)(self, class.raw(), text, null()))
        }?;
        Some(signature.strip_prefix(b"L")?.strip_suffix(b";")?.into())
    }

    /// `None` for the boot loader.
    pub fn loader_of(self, class: Object<'_>) -> Option<Object<'_>> {
        type Get = unsafe extern "system" fn(Jvmti, jclass, *mut jobject) -> jint;
        let mut loader = null_mut();
        // SAFETY: it gives null or a local reference.
        unsafe {
            self.function::<Get>(GET_CLASS_LOADER)(self, class.raw(), &mut loader);
            Object::new(loader)
        }
    }

    /// Those that it declares, or `None` until it is linked.
    pub fn fields_of(self, class: Object<'_>) -> Option<Vec<Field<'_>>> {
        type Fields = unsafe extern "system" fn(Jvmti, jclass, *mut jint, *mut *mut jfieldID) -> jint;
        type Name = unsafe extern "system" fn(
            Jvmti,
            jclass,
            jfieldID,
            *mut *mut c_char,
            *const (),
            *const (),
        ) -> jint;
        type Modifiers = unsafe extern "system" fn(Jvmti, jclass, jfieldID, *mut jint) -> jint;
        // SAFETY: each id is that of a field of the live class.
        unsafe {
            let ids = self.list(|count, list| {
                self.function::<Fields>(GET_CLASS_FIELDS)(self, class.raw(), count, list)
            })?;
            let field = |id| {
                let name = self.text(|name| {
                    self.function::<Name>(GET_FIELD_NAME)(self, class.raw(), id, name, null(), null())
                })?;
                let mut modifiers = 0;
                self.function::<Modifiers>(GET_FIELD_MODIFIERS)(self, class.raw(), id, &mut modifiers);
                Some(Field::new(class, id, name, modifiers as u16))
            };
            ids.into_iter().map(field).collect()
        }
    }

    /// # Safety
    /// If `get` gives 0, it has allocated a list and said how long that is.
    unsafe fn list<T: Copy>(self, get: impl FnOnce(*mut jint, *mut *mut T) -> jint) -> Option<Vec<T>> {
        let mut count = 0;
        let mut items = null_mut();
        // SAFETY: as the caller says.
        (get(&mut count, &mut items) == 0).then(|| unsafe {
            let list = (0..count as usize).map(|index| items.add(index).read()).collect();
            self.free(items);
            list
        })
    }

    /// # Safety
    /// If `get` gives 0, it has allocated a C string.
    pub(super) unsafe fn text(self, get: impl FnOnce(*mut *mut c_char) -> jint) -> Option<Vec<u8>> {
        let mut text = null_mut();
        // SAFETY: as the caller says.
        (get(&mut text) == 0).then(|| unsafe {
            let bytes = CStr::from_ptr(text).to_bytes().into();
            self.free(text);
            bytes
        })
    }
}
