//! JNI calls on the program's objects.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr::null;

use jni_sys::{jint, jmethodID, jobject};

use super::{BootClass, Jni};

/// An object that is not null, during one call from the JVM.
#[derive(Clone, Copy)]
pub struct Object<'c>(pub(super) jobject, PhantomData<&'c ()>);

/// An object that stays alive until it is released.
pub struct Global(pub(super) jobject);

// SAFETY: a global reference is valid on every thread.
unsafe impl Send for Global {}

impl Object<'_> {
    /// # Safety
    /// `reference` is null, or live for as long as the result.
    pub unsafe fn new(reference: jobject) -> Option<Self> {
        (!reference.is_null()).then_some(Self(reference, PhantomData))
    }

    pub fn raw(self) -> jobject {
        self.0
    }
}

impl Jni {
    fn method(self, object: Object, name: &CStr, descriptor: &CStr) -> Option<jmethodID> {
        // SAFETY: the object is live, and so is its class.
        self.attempt(|jni| unsafe {
            let class = (jni.GetObjectClass)(self.0, object.0);
            let method = (jni.GetMethodID)(self.0, class, name.as_ptr(), descriptor.as_ptr());
            (jni.DeleteLocalRef)(self.0, class);
            method
        })
    }

    /// Calls a method that takes nothing and returns an object.
    pub fn get<'c>(self, object: Object<'c>, name: &CStr, descriptor: &CStr) -> Option<Object<'c>> {
        let method =
            self.method(object, name, descriptor).filter(|_| descriptor.to_bytes().starts_with(b"()L"))?;
        // SAFETY: the method is the object's, and of that kind.
        self.attempt(|jni| unsafe { Object::new((jni.CallObjectMethodA)(self.0, object.0, method, null())) })?
    }

    pub fn text(self, object: Object, getter: &CStr) -> Option<String> {
        // SAFETY: the getter returns a string.
        self.in_frame(|| unsafe { self.string(self.get(object, getter, c"()Ljava/lang/String;")?) })
    }

    pub fn flag(self, object: Object, getter: &CStr) -> Option<bool> {
        let method = self.method(object, getter, c"()Z")?;
        // SAFETY: the method is the object's, takes nothing and returns a boolean.
        self.attempt(|jni| unsafe { (jni.CallBooleanMethodA)(self.0, object.0, method, null()) })
    }

    pub fn number(self, object: Object, getter: &CStr) -> Option<jint> {
        let method = self.method(object, getter, c"()I")?;
        // SAFETY: the method is the object's, takes nothing and returns an int.
        self.attempt(|jni| unsafe { (jni.CallIntMethodA)(self.0, object.0, method, null()) })
    }

    /// # Safety
    /// The object is a string.
    pub unsafe fn string(self, string: Object) -> Option<String> {
        // SAFETY: the caller knows its class, and the buffer has its length.
        unsafe {
            let length = self.attempt(|jni| (jni.GetStringLength)(self.0, string.0))?;
            let mut text = vec![0; usize::try_from(length).ok()?];
            self.attempt(|jni| (jni.GetStringRegion)(self.0, string.0, 0, length, text.as_mut_ptr()))?;
            Some(String::from_utf16_lossy(&text))
        }
    }

    pub fn keep(self, object: Object) -> Option<Global> {
        // SAFETY: the object is live.
        self.attempt(|jni| Global(unsafe { (jni.NewGlobalRef)(self.0, object.0) }))
            .filter(|it| !it.0.is_null())
    }

    pub fn keep_class(self, BootClass(class): BootClass) -> Option<KeptClass> {
        // SAFETY: the class is live.
        self.keep(unsafe { Object::new(class) }?).map(KeptClass)
    }

    pub fn release(self, global: Global) {
        // SAFETY: nothing else has the reference.
        self.attempt(|jni| unsafe { (jni.DeleteGlobalRef)(self.0, global.0) });
    }

    pub fn is_same(self, global: &Global, object: Object) -> bool {
        // SAFETY: both are live.
        self.attempt(|jni| unsafe { (jni.IsSameObject)(self.0, global.0, object.0) }) == Some(true)
    }

    pub fn static_ints(self, BootClass(class): BootClass, name: &CStr) -> Option<Ints> {
        // SAFETY: the class is live, and the field is looked up in it.
        unsafe {
            let field =
                self.attempt(|jni| (jni.GetStaticFieldID)(self.0, class, name.as_ptr(), c"[I".as_ptr()))?;
            let array = self.attempt(|jni| (jni.GetStaticObjectField)(self.0, class, field))?;
            self.keep(Object::new(array)?).map(Ints)
        }
    }

    pub fn set_ints(self, Ints(array): &Ints, start: u16, values: &[jint]) {
        // SAFETY: the array holds ints, and the JVM checks the bounds.
        self.attempt(|jni| unsafe {
            (jni.SetIntArrayRegion)(self.0, array.0, start.into(), values.len() as jint, values.as_ptr())
        });
    }
}

/// An `int[]` that stays alive.
pub struct Ints(pub(super) Global);

/// A class of the boot loader, by a reference that outlives the JVM's call.
pub struct KeptClass(Global);

impl KeptClass {
    pub fn get(&self) -> BootClass {
        BootClass(self.0.0)
    }
}
