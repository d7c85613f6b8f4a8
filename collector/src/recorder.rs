//! The writing side of one JVM: its journal, its ring, and the thread that drains one into the other.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use ducat_data::{JvmProblem, Record};
use memmap2::MmapMut;

use crate::journal::{Journal, Ring};
use crate::{Session, frames};

/// Whatever it has been given is in a file when the call returns, so a JVM that is killed loses nothing.
pub struct Recorder {
    /// Locked for as long as the process lives, which is how a reader tells a killed JVM from a busy one.
    journal: Mutex<File>,
    queue: Mutex<Queue>,
    /// Signalled when the ring fills up, and when it has room again.
    level_changed: Condvar,
}

struct Queue {
    ring: Ring<MmapMut>,
    /// The thread starts when the ring first fills up, which in a short JVM it never does.
    has_drainer: bool,
}

impl Recorder {
    /// Adds a journal and a ring to the session in this folder. A failure makes the session's run incomplete.
    pub fn create(folder: &Path) -> io::Result<Arc<Self>> {
        let session = Session::at(folder.into());
        let recorder = Self::open(&Journal::of_this_process(folder));
        if recorder.is_ok() {
            let _ = session.count_journal();
        } else {
            session.report(JvmProblem::CannotRecord);
        }
        recorder
    }

    fn open(files: &Journal) -> io::Result<Arc<Self>> {
        let mut journal = File::options().append(true).create_new(true).open(&files.path)?;
        // Some network file systems have no locks. A live JVM then reads as a killed one.
        let _ = journal.lock();
        let ring = Ring::create(&files.ring())?;
        journal.write_all(&frames::header())?;
        let queue = Mutex::new(Queue { ring, has_drainer: false });
        Ok(Arc::new(Self { journal: Mutex::new(journal), queue, level_changed: Condvar::new() }))
    }

    /// Appends to the journal. A failure is noted in the ring, whose space is already on disk.
    pub fn write(&self, records: &[Record]) -> io::Result<()> {
        let mut bytes = Vec::new();
        let written =
            frames::append(&mut bytes, records).and_then(|()| lock(&self.journal).write_all(&bytes));
        if written.is_err() {
            lock(&self.queue).ring.mark_data_lost();
        }
        written
    }

    /// Puts the bits that a probe site has reported in the ring, and waits for room if need be.
    pub fn hit(self: &Arc<Self>, site: u32, bits: u32) {
        let mut queue = lock(&self.queue);
        if queue.ring.is_half_full() && !queue.has_drainer {
            let recorder = Arc::clone(self);
            let thread = std::thread::Builder::new().name("ducat".into());
            queue.has_drainer = thread.spawn(move || recorder.drain_forever()).is_ok();
        }
        if queue.ring.is_full() && !queue.has_drainer {
            queue.ring.mark_data_lost();
            return;
        }
        let waited = self.level_changed.wait_while(queue, |queue| queue.ring.is_full());
        queue = waited.unwrap_or_else(PoisonError::into_inner);
        queue.ring.push_hit(site, bits);
        if queue.ring.is_half_full() {
            self.level_changed.notify_all();
        }
    }

    fn drain_forever(&self) {
        loop {
            let waited = self.level_changed.wait_while(lock(&self.queue), |queue| !queue.ring.is_half_full());
            let queue = waited.unwrap_or_else(PoisonError::into_inner);
            let hits = queue.ring.hits();
            let head = queue.ring.head();
            drop(queue);
            // If the disk is full the loss is noted, and the program must not wait for ever.
            let _ = self.write(&[Record::Hits(hits)]);
            lock(&self.queue).ring.release_until(head);
            self.level_changed.notify_all();
        }
    }

    /// Marks an orderly exit. Threads that still run go on recording.
    pub fn finish(&self) -> io::Result<()> {
        let hits = lock(&self.queue).ring.hits();
        self.write(&[Record::Hits(hits), Record::End])
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
