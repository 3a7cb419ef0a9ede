//! Work on another thread, whose results wake the window.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use eframe::egui::{Context, Id};
use tinker_engine::Problem;
use tinker_engine::playtest::{Control, WORKER_STACK_BYTES};

/// Dropping it, or starting another in its place, tells the work to stop and discards its results.
pub struct Task<T> {
    results: Option<Receiver<T>>,
    pub control: Control,
}

/// The working end of a task.
pub struct Post<T> {
    results: Sender<T>,
    pub ctx: Context,
    pub control: Control,
}

/// A panic in `work` is kept for [`take_crash`].
pub fn contain(ctx: &Context, work: impl FnOnce()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
        let problem =
            Problem::of_panic("a part of Tinker", &*panic).help("open the project again. What was saved is safe");
        ctx.data_mut(|data| data.insert_temp(Id::unique("crash"), Some(problem)));
    }
}

pub fn take_crash(ctx: &Context) -> Option<Problem> {
    ctx.data_mut(|data| data.remove_temp::<Option<Problem>>(Id::unique("crash"))).flatten()
}

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self { results: None, control: Control::default() }
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn start(ctx: &Context, work: impl FnOnce(&Post<T>) + Send + 'static) -> Self {
        let ((sender, results), control) = (channel(), Control::default());
        let post = Post { results: sender, ctx: ctx.clone(), control: control.clone() };
        let run = move || {
            let ctx = post.ctx.clone();
            contain(&ctx, || work(&post));
            drop(post);
            ctx.request_repaint();
        };
        std::thread::Builder::new().stack_size(WORKER_STACK_BYTES).spawn(run).expect("the system has threads to spare");
        Self { results: Some(results), control }
    }

    pub fn once(ctx: &Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start(ctx, |post| post.send(work()))
    }

    /// The next result, if one is waiting.
    pub fn take(&mut self) -> Option<T> {
        let next = self.results.as_ref()?.try_recv();
        if matches!(next, Err(TryRecvError::Disconnected)) {
            self.results = None;
        }
        next.ok()
    }

    /// True until [`Self::take`] has found that the work is over.
    pub fn is_busy(&self) -> bool {
        self.results.is_some()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.stop();
    }
}

impl<T> Post<T> {
    pub fn send(&self, result: T) {
        if self.results.send(result).is_ok() {
            self.ctx.request_repaint();
        }
    }
}
