//! Worker threads, each with its own copy of one game.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Control, Interrupt};
use crate::game::{Game, GameSource, Outcome, Request};
use crate::{Problem, Result};

/// The most workers in a [`Pool`].
pub const MAX_THREADS: usize = 256;
/// Enough for the deepest nesting of script calls that the limits allow. Only what is used takes memory.
pub const WORKER_STACK_BYTES: usize = 64 << 20;

thread_local!(static GAME: RefCell<Option<Box<dyn Game>>> = const { RefCell::new(None) });

thread_local!(static CONTROL: RefCell<Option<Control>> = const { RefCell::new(None) });

/// That of the playout on this thread, for a game that does long work inside one.
pub(super) fn current_control() -> Control {
    CONTROL.with_borrow(Clone::clone).unwrap_or_default()
}

/// Plays requests in parallel.
pub struct Pool {
    threads: rayon::ThreadPool,
    source: Arc<dyn GameSource>,
}

impl Pool {
    /// With no number of threads, it takes one for each core.
    pub fn new(source: Arc<dyn GameSource>, threads: Option<usize>) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0).min(MAX_THREADS))
            .stack_size(WORKER_STACK_BYTES)
            .thread_name(|index| format!("playtest {index}"))
            .build()
            .map_err(|error| Problem::new(format!("could not start worker threads: {error}")))?;
        Ok(Self { threads, source })
    }

    /// The outcomes in the order asked, whichever thread played them.
    pub fn play(&self, requests: &[Request], control: &Control) -> Result<Vec<Outcome>, Interrupt> {
        if self.source.verifies_batches() {
            return self.play_in_batches(requests, control);
        }
        let play = |request| {
            control.proceed()?;
            CONTROL.set(Some(control.clone()));
            let outcome = self.with_game(|game| game.play(request));
            CONTROL.take();
            // A stop may have cut it short.
            let outcome = control.proceed().map(|()| outcome)??;
            Ok(outcome.unwrap_or_else(|problem| Outcome { fault: Some(problem), ..Outcome::default() }))
        };
        self.threads.install(|| requests.par_iter().with_max_len(1).map(play).collect())
    }

    /// Each worker takes requests until none is left, and plays them as one batch.
    fn play_in_batches(&self, requests: &[Request], control: &Control) -> Result<Vec<Outcome>, Interrupt> {
        let next_index = AtomicUsize::new(0);
        let play_share = |_| {
            let mut indices = vec![];
            let mut share = std::iter::from_fn(|| {
                control.proceed().ok()?;
                let index = next_index.fetch_add(1, Ordering::SeqCst);
                requests.get(index).inspect(|_| indices.push(index))
            });
            let outcomes = self.with_game(|game| game.play_batch(&mut share))???;
            Ok(indices.into_iter().zip(outcomes).collect())
        };
        let share_count = self.threads.current_num_threads().min(requests.len());
        let shares: Result<Vec<Vec<(usize, Outcome)>>> =
            self.threads.install(|| (0..share_count).into_par_iter().with_max_len(1).map(play_share).collect());
        control.proceed()?;
        let mut outcomes = shares?.concat();
        outcomes.sort_by_key(|(index, _)| *index);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// Does any other work with a copy of the game, on a worker, and waits for it.
    pub fn borrow<T: Send>(&self, work: impl FnOnce(&mut dyn Game) -> T + Send) -> Result<T> {
        self.threads.install(|| self.with_game(work))?
    }

    /// Does some work for each item, on whichever worker is free. The results are in the order of the items.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut dyn Game, &I) -> Result<T, Interrupt> + Sync,
    ) -> Result<Vec<T>, Interrupt> {
        self.threads.install(|| {
            items.par_iter().with_max_len(1).map(|item| self.with_game(|game| work(game, item))??).collect()
        })
    }

    /// Does the same work on every worker at once. They take nothing else meanwhile.
    pub(crate) fn on_each(
        &self,
        work: impl Fn(&mut dyn Game) -> Result<(), Interrupt> + Sync,
    ) -> Result<(), Interrupt> {
        self.threads.broadcast(|_| self.with_game(&work)??).into_iter().collect()
    }

    /// The outer error is a game that does not open. The inner one is a crash, which costs the worker its copy.
    fn with_game<T>(&self, work: impl FnOnce(&mut dyn Game) -> T) -> Result<Result<T>> {
        let mut game = GAME.take().map_or_else(|| self.source.open(), Ok)?;
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut *game)));
        GAME.set(result.is_ok().then_some(game));
        Ok(result.map_err(|panic| Problem::of_panic("the game", &*panic)))
    }
}
