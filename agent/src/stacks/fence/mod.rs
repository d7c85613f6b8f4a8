//! Makes a recursion in code without probes overflow where it would without ducat, although the stack is larger.
//!
//! A *fence* forbids access to the part that was added to a stack. Java code touches the stack some way ahead of each
//! call, and so faults at the fence while there is still room to decide:
//!
//! - If few [frames] have probes, the plain stack would have run out too. The fault goes on to HotSpot as one in its
//!   own guard pages, and it throws the `StackOverflowError`.
//! - In every other case, and in any doubt, the fence is removed and the thread goes on.
//!
//! A fence never comes back. Since JDK 19, the interpreter does not touch ahead where the thread has been before.

mod frames;

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;

use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys;
use libc::{REG_RIP, REG_RSP, siginfo_t, ucontext_t};

use super::main_thread::current_stack;
use super::{PLAN, STACK_SIZE, plain_size};
use crate::jvm::jvmti::{Callbacks, Event, Jvmti};
use crate::jvm::{guarded, hotspot};
pub use frames::note_rewritten;

const PAGE: usize = 4 << 10;

/// More frames with probes than this are taken for a recursion, which may need all of the larger stack.
const FEW_FRAMES: usize = 64;

/// The fence stands this far past the plain limit, so that those few frames have room to grow.
const ROOM_FOR_PROBES: usize = FEW_FRAMES * 512;

/// HotSpot has this many guard pages or more: one that ends the JVM, and those that make it throw.
const FEWEST_GUARD_PAGES: usize = 3;

/// HotSpot touches the stack at most this far ahead, and compiled code no closer than two pages.
const LOOKAHEAD: Range<usize> = 2 * PAGE..1 << 20;

/// Twice what HotSpot keeps free for native code.
const ROOM_FOR_AGENT: usize = 160 << 10;

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

static JVM_HANDLER: OnceLock<Handler> = OnceLock::new();

thread_local! {
    static FENCE: OwnFence = const { OwnFence(Cell::new(None)) };
}

#[derive(Clone, Copy)]
struct Fence {
    /// Its lowest address, just above HotSpot's guard pages.
    start: usize,
    end: usize,
    env: *mut sys::JNIEnv,
}

/// The C library hands the stack of a thread that has ended to a new one, so the fence goes with its thread.
struct OwnFence(Cell<Option<Fence>>);

impl OwnFence {
    fn remove(&self) {
        if let Some(fence) = self.0.take() {
            fence.protect(libc::PROT_READ | libc::PROT_WRITE);
        }
    }
}

impl Drop for OwnFence {
    fn drop(&mut self) {
        self.remove();
    }
}

impl Fence {
    fn protect(self, access: c_int) -> bool {
        // SAFETY: these pages are of this thread's stack, and it does not use them.
        unsafe { libc::mprotect(self.start as *mut c_void, self.end - self.start, access) == 0 }
    }
}

/// For the main thread, when the JVM has started. `main_size` is that of its stack, if that was enlarged.
pub fn start(env: &JNIEnv, main_size: Option<u64>) {
    let Ok(jvmti) = Jvmti::new(env) else { return };
    if !frames::can_be_counted() || !take_faults_first() {
        return;
    }
    jvmti.set_callbacks(&Callbacks { thread_start: Some(on_thread_start), ..frames::callbacks() });
    for event in [Event::ThreadStart, Event::ClassLoad, Event::ClassPrepare] {
        jvmti.enable(event);
    }
    if let Some(size) = main_size {
        put_up(env, size);
    }
}

/// Removes this thread's fence if that is near. Native code does not touch the stack ahead, and would die there.
pub fn make_room() {
    let here = 0;
    let _ = FENCE.try_with(|own| {
        if own.0.get().is_some_and(|fence| (&raw const here).addr() < fence.end + ROOM_FOR_AGENT) {
            own.remove();
        }
    });
}

fn take_faults_first() -> bool {
    // SAFETY: the symbol is only looked for.
    let has_libjsig = hotspot::loaded_jvm()
        .is_some_and(|jvm| unsafe { jvm.get::<*const c_void>(b"JVM_begin_signal_setting") }.is_ok());
    // `-Xcheck:jni` prints a warning about another handler, and libjsig keeps the JVM's in front.
    if has_libjsig || hotspot::is_flag_on(c"CheckJNICalls") {
        return false;
    }
    // SAFETY: an action with `SA_SIGINFO` has a function of this type, which gets every fault that is not at a fence.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(libc::SIGSEGV, std::ptr::null(), &mut action) != 0
            || action.sa_flags & libc::SA_SIGINFO == 0
        {
            return false;
        }
        JVM_HANDLER.get_or_init(|| std::mem::transmute::<usize, Handler>(action.sa_sigaction));
        action.sa_sigaction = on_fault as Handler as usize;
        libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut()) == 0
    }
}

extern "system" fn on_thread_start(_: Jvmti, mut env: JNIEnv, thread: JObject) {
    guarded(|| {
        // SAFETY: the JVM passes the current thread.
        let size = unsafe { STACK_SIZE.get()?.read(&mut env, &thread) }.ok()?;
        // A thread that native code has attached has 0, and a stack that was not enlarged.
        put_up(&env, u64::try_from(size).ok().filter(|&size| size > 0)?)
    });
}

/// For the current thread, whose stack has been enlarged to `size`.
fn put_up(env: &JNIEnv, size: u64) -> Option<()> {
    let plain = plain_size(size, PLAN.get()?.factor)? as usize;
    // It may be larger than was asked for.
    let (lowest, real_size) = current_stack()?;
    let highest = lowest + real_size as usize;
    let guard_pages = (lowest..highest).step_by(PAGE).take_while(|&page| !is_readable(page)).count();
    let guards = guard_pages * PAGE;
    let end = (highest.checked_sub(plain + ROOM_FOR_PROBES)? + guards) / PAGE * PAGE;
    let fence = Fence { start: lowest + guards, end, env: env.get_raw() };
    if guard_pages >= FEWEST_GUARD_PAGES && fence.start < fence.end && fence.protect(libc::PROT_NONE) {
        FENCE.with(|own| own.0.set(Some(fence)));
    }
    Some(())
}

/// The kernel answers with an error where a read would fault. An unused page of a stack is an empty path.
fn is_readable(page: usize) -> bool {
    // SAFETY: the kernel checks the address.
    let result = unsafe { libc::access(page as *const _, libc::F_OK) };
    result == 0 || std::io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT)
}

unsafe extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(&jvm_handler) = JVM_HANDLER.get() else { return };
    // SAFETY: the kernel passes both, and HotSpot's handler gets them as it would from the kernel.
    unsafe {
        let register =
            |name: c_int| (*context.cast::<ucontext_t>()).uc_mcontext.gregs[name as usize] as usize;
        let (address, stack_pointer) = ((*info).si_addr() as usize, register(REG_RSP));
        // HotSpot causes many other faults, on any thread. The first look at a thread-local may allocate.
        let is_near = address.abs_diff(stack_pointer) < LOOKAHEAD.end;
        let fence = if is_near { FENCE.try_with(|own| own.0.get()).ok().flatten() } else { None };
        let Some(fence) = fence.filter(|fence| (fence.start..fence.end).contains(&address)) else {
            return jvm_handler(signal, info, context);
        };

        let error_number = *libc::__errno_location();
        let instruction = register(REG_RIP);
        if LOOKAHEAD.contains(&stack_pointer.wrapping_sub(address))
            && frames::count_with_probes(fence.env, &*context.cast()).is_some_and(|count| count <= FEW_FRAMES)
        {
            jvm_handler(signal, &mut fault_at(fence.start - 1, &*info), context);
        }
        // HotSpot throws by sending the thread elsewhere. It does not while a lock of the JDK is half taken.
        if register(REG_RIP) == instruction {
            FENCE.with(OwnFence::remove);
        }
        *libc::__errno_location() = error_number;
    }
}

/// The same fault at another address.
fn fault_at(address: usize, info: &siginfo_t) -> siginfo_t {
    let mut moved = *info;
    // SAFETY: `si_addr` is the third word, after three `int`s and their padding.
    unsafe { (&raw mut moved).cast::<usize>().add(2).write(address) };
    moved
}
