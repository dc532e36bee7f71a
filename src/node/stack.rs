//! Gives a call the stack that it needs, in a worker that was started with less.

use std::cell::Cell;

use napi_derive::napi;

/// What a value at the limit of nesting may need.
const NEEDED: usize = 3 << 20;
const GIVEN: usize = 8 << 20;

thread_local!(static IS_WORKER: Cell<bool> = const { Cell::new(false) });

/// Says that this thread is a worker. The main thread has enough stack, though musl reports less.
#[napi]
pub fn note_worker() {
    IS_WORKER.set(true);
}

pub fn with_enough<T>(work: impl FnOnce() -> T) -> T {
    if IS_WORKER.get() { stacker::maybe_grow(NEEDED, GIVEN, work) } else { work() }
}
