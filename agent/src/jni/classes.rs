//! JNI calls on the program's classes and their fields, for class scope.

use std::ptr::null_mut;

use ducat_classfile::access;
use jni_sys::{JavaVM, jfieldID, jint, jobject};

use super::{BootClass, Jni, Object};
use crate::jvmti::Jvmti;

pub struct Field<'c> {
    pub class: Object<'c>,
    id: jfieldID,
    pub name: Vec<u8>,
    modifiers: u16,
}

/// An object that may be collected.
pub struct Weak(jobject);

// SAFETY: a weak global reference is valid on every thread.
unsafe impl Send for Weak {}

impl<'c> Field<'c> {
    /// # Safety
    /// `id` is that of a field of `class` with these modifiers.
    pub unsafe fn new(class: Object<'c>, id: jfieldID, name: Vec<u8>, modifiers: u16) -> Self {
        Self { class, id, name, modifiers }
    }

    pub fn is(&self, flag: u16) -> bool {
        self.modifiers & flag != 0
    }
}

impl Jni {
    /// As [`Jvmti::of`].
    pub fn new_jvmti(self) -> Option<Jvmti> {
        let mut vm: *mut JavaVM = null_mut();
        // SAFETY: it gives the JVM that this thread is in.
        unsafe {
            self.attempt(|jni| (jni.GetJavaVM)(self.0, &mut vm)).filter(|&error| error == 0)?;
            Jvmti::of(vm)
        }
    }

    /// # Safety
    /// `class` is a class.
    pub unsafe fn superclass(self, class: Object<'_>) -> Option<Object<'_>> {
        // SAFETY: as the caller says.
        self.attempt(|jni| unsafe { Object::new((jni.GetSuperclass)(self.0, class.0)) })?
    }

    /// # Safety
    /// `class` is a class.
    pub unsafe fn is_subtype(self, class: Object, BootClass(ancestor): BootClass) -> bool {
        // SAFETY: both are live classes.
        self.attempt(|jni| unsafe { (jni.IsAssignableFrom)(self.0, class.0, ancestor) }) == Some(true)
    }

    /// # Safety
    /// `class` is a class.
    pub unsafe fn overrides_clone(self, class: Object) -> Option<bool> {
        let clone_of = |class| {
            // SAFETY: the class is live.
            self.attempt(|jni| unsafe {
                (jni.GetMethodID)(self.0, class, c"clone".as_ptr(), c"()Ljava/lang/Object;".as_ptr())
            })
        };
        Some(clone_of(class.0)? != clone_of(self.find_boot_class(c"java/lang/Object")?.0)?)
    }

    /// An array of `java.lang.reflect.Field`.
    pub fn reflect<'c>(self, fields: &[Field<'c>]) -> Option<Object<'c>> {
        let BootClass(class) = self.find_boot_class(c"java/lang/reflect/Field")?;
        // SAFETY: the class is live, and the array is new.
        unsafe {
            let array = Object::new(
                self.attempt(|jni| (jni.NewObjectArray)(self.0, fields.len() as jint, class, null_mut()))?,
            )?;
            (0..).zip(fields).try_for_each(|(index, field)| self.reflect_into(array, index, field))?;
            Some(array)
        }
    }

    /// # Safety
    /// `array` is one of objects.
    pub unsafe fn reflect_into(self, array: Object, index: jint, field: &Field) -> Option<()> {
        // SAFETY: the id is of that class, and the JVM checks the index and the element's type.
        unsafe {
            let reflected = self.attempt(|jni| {
                (jni.ToReflectedField)(self.0, field.class.0, field.id, field.is(access::STATIC))
            })?;
            self.attempt(|jni| (jni.SetObjectArrayElement)(self.0, array.0, index, reflected))?;
            self.attempt(|jni| (jni.DeleteLocalRef)(self.0, reflected))
        }
    }

    /// Keeps `-Xcheck:jni` quiet about this many local references.
    pub fn make_room(self, references: jint) {
        // SAFETY: any number will do.
        self.attempt(|jni| unsafe { (jni.EnsureLocalCapacity)(self.0, references) });
    }

    pub fn weak(self, object: Object) -> Option<Weak> {
        // SAFETY: the object is live.
        self.attempt(|jni| Weak(unsafe { (jni.NewWeakGlobalRef)(self.0, object.0) }))
    }

    pub fn refers_to(self, weak: &Weak, object: Object) -> bool {
        // SAFETY: a weak reference may be compared even when its object is gone.
        self.attempt(|jni| unsafe { (jni.IsSameObject)(self.0, weak.0, object.0) }) == Some(true)
    }
}
