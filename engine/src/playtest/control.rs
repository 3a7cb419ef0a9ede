//! Pausing and stopping work from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::Problem;

/// Why work ended early.
#[derive(Clone, Debug, PartialEq)]
pub enum Interrupt {
    Stopped,
    Failed(Problem),
}

impl From<Problem> for Interrupt {
    fn from(problem: Problem) -> Self {
        Interrupt::Failed(problem)
    }
}

impl From<Interrupt> for Problem {
    fn from(interrupt: Interrupt) -> Self {
        match interrupt {
            Interrupt::Stopped => Problem::new("the work was stopped"),
            Interrupt::Failed(problem) => problem,
        }
    }
}

/// Clones share one switch. It takes effect between playouts.
#[derive(Clone, Default)]
pub struct Control(Arc<Switch>);

#[derive(Default)]
struct Switch {
    stopped: AtomicBool,
    paused: Mutex<bool>,
    changed: Condvar,
}

impl Control {
    pub fn set_paused(&self, paused: bool) {
        *self.0.paused.lock().unwrap_or_else(PoisonError::into_inner) = paused;
        self.0.changed.notify_all();
    }

    pub fn is_paused(&self) -> bool {
        *self.0.paused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stop(&self) {
        self.0.stopped.store(true, Ordering::SeqCst);
        self.set_paused(false);
    }

    /// Waits while paused.
    pub fn proceed(&self) -> Result<(), Interrupt> {
        let stopped = || self.0.stopped.load(Ordering::SeqCst);
        let paused = self.0.paused.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.0.changed.wait_while(paused, |paused| *paused && !stopped()));
        if stopped() { Err(Interrupt::Stopped) } else { Ok(()) }
    }
}
