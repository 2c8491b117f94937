//! Times a row's entrants in turns, checks their answers, and prints the row.

use std::hint::black_box;
use std::sync::Barrier;
use std::time::{Duration, Instant};

/// The entrant whose time is ours.
pub const OURS: &str = "sketchlet";

pub const MIN_ROUNDS: usize = 5;

/// What the command line asked for.
#[derive(Debug)]
pub struct Options {
    /// Rows run if their name starts with one of these, or if there are none.
    pub prefixes: Vec<String>,
    pub threads: usize,
    /// The time that a row's entrants share.
    pub budget: Duration,
}

impl Options {
    pub fn wants(&self, name: &str) -> bool {
        let related = |prefix: &String| name.starts_with(prefix) || prefix.starts_with(name);
        self.prefixes.is_empty() || self.prefixes.iter().any(related)
    }

    /// A row in which each run does `operations` operations.
    pub fn row<'a>(&'a self, name: &str, operations: usize) -> Row<'a> {
        Row { options: self, name: name.to_owned(), operations, entrants: Vec::new(), threaded: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Ours,
    Peer,
    /// Shown for scale, outside the ratio.
    Reference,
}

struct Entrant<'a> {
    name: &'a str,
    role: Role,
    run: Box<dyn FnMut() -> Duration + 'a>,
    times: Vec<Duration>,
}

#[must_use]
pub struct Row<'a> {
    options: &'a Options,
    name: String,
    operations: usize,
    entrants: Vec<Entrant<'a>>,
    threaded: bool,
}

impl<'a> Row<'a> {
    /// Each round makes a state, times `work` on it, and has `check` judge the answer.
    pub fn enter<S, A>(
        mut self,
        name: &'a str,
        mut make: impl FnMut() -> S + 'a,
        mut work: impl FnMut(&mut S) -> A + 'a,
        mut check: impl FnMut(&mut S, A) -> bool + 'a,
    ) -> Self {
        let row = self.name.clone();
        let run = move || {
            let mut state = make();
            let (answer, time) = timed(&mut state, &mut work);
            assert!(check(&mut state, answer), "{row}: {name} gave a wrong answer");
            time
        };
        let role = if name == OURS { Role::Ours } else { Role::Peer };
        self.entrants.push(Entrant { name, role, run: Box::new(run), times: Vec::new() });
        self
    }

    /// As [`enter`](Self::enter), with each thread doing `work` on its own part of `keys`.
    pub fn enter_shared<S: Sync>(
        mut self,
        name: &'a str,
        keys: &'a [u64],
        mut make: impl FnMut() -> S + 'a,
        work: impl Fn(&S, &[u64]) + Sync + 'a,
        check: impl Fn(&S) -> bool + 'a,
    ) -> Self {
        let (row, threads) = (self.name.clone(), self.options.threads);
        let run = move || {
            let (state, start) = (make(), Barrier::new(threads));
            let slowest = std::thread::scope(|scope| {
                let (state, start, work) = (&state, &start, &work);
                let spawn = |part| {
                    scope.spawn(move || {
                        start.wait();
                        timed(&mut (), &mut |()| work(state, part)).1
                    })
                };
                let workers: Vec<_> = keys.chunks(keys.len().div_ceil(threads)).map(spawn).collect();
                workers.into_iter().map(|worker| worker.join().expect("a worker failed")).max()
            });
            assert!(check(&state), "{row}: {name} gave a wrong answer");
            slowest.unwrap_or_default()
        };
        let role = if name == OURS { Role::Ours } else { Role::Peer };
        self.entrants.push(Entrant { name, role, run: Box::new(run), times: Vec::new() });
        self.threaded = threads > 1;
        self
    }

    /// Takes the last entrant out of the ratio: it is a limit, or another form of ours.
    pub fn for_scale(mut self) -> Self {
        self.entrants.last_mut().expect("no entrant").role = Role::Reference;
        self
    }

    pub fn run(mut self) {
        if !self.options.wants(&self.name) {
            return;
        }
        let start = Instant::now();
        while self.entrants[0].times.len() < MIN_ROUNDS || start.elapsed() < self.options.budget {
            for entrant in &mut self.entrants {
                entrant.times.push((entrant.run)());
            }
        }
        let mut results = Vec::new();
        for mut entrant in self.entrants {
            entrant.times.sort();
            // The best time of several threads is the one in which they happened not to overlap.
            let time = entrant.times[if self.threaded { entrant.times.len() / 2 } else { 0 }];
            results.push((time.as_secs_f64() * 1e9 / self.operations as f64, entrant.name, entrant.role));
        }
        let fastest = |role| results.iter().filter(|result| result.2 == role).min_by(|a, b| a.0.total_cmp(&b.0));
        let contest = fastest(Role::Ours).zip(fastest(Role::Peer));
        if let Some((&(ours, ..), &(theirs, peer, _))) = contest {
            println!("{}\t{ours:.2}\t{peer}\t{theirs:.2}\t{:.2}", self.name, theirs / ours);
        }
        if contest.is_none() || results.len() > 2 {
            let all: Vec<String> = results.iter().map(|(ns, name, _)| format!("{name} {ns:.2}")).collect();
            println!("#   {}: {}", self.name, all.join("; "));
        }
    }
}

/// Out of line, so that each entrant's loop is compiled alone, as in a user's function.
#[inline(never)]
fn timed<S, A>(state: &mut S, work: &mut impl FnMut(&mut S) -> A) -> (A, Duration) {
    let start = Instant::now();
    let answer = black_box(work(state));
    black_box(state);
    (answer, start.elapsed())
}

/// A batch made of single calls.
#[inline(always)]
pub fn answer_each<K: Copy, A>(keys: &[K], answers: &mut [A], mut ask: impl FnMut(K) -> A) {
    for (&key, answer) in keys.iter().zip(answers) {
        *answer = ask(key);
    }
}
