//! Count-Min with four rows of 32-bit counters: 4,096 to a row, or 64 MiB in all.

use std::cell::RefCell;
use std::hint::black_box;
use std::marker::PhantomData;

use asap_sketchlib::{CountMinSketch, DataInput, FastPath, MatrixFastHash, OwnedDataInput, SketchHasher};
use sketchlet::count_min::{BorrowedCountMin, CountMinIn};
use sketchlet::storage::{Grid, StorageMut};
use sketchlet::{CountMin, Digest, HeapCountMin, Key};

use crate::data::{fold, fold_text, keys, texts};
use crate::harness::{OURS, Options, Row, answer_each};

type Ours = CountMin<4096, 4>;
type Apache = datasketches::countmin::CountMinSketch<u32>;
type Asap = CountMinSketch<Matrix, FastPath, PreHashed<u64>>;
/// Rows this wide need 88 bits of hash.
type LargeAsap = CountMinSketch<LargeMatrix, FastPath, PreHashed<u128>>;
type Table = [[u32; 4096]; 4];

const KEYS: usize = 32_768;
const LARGE_WIDTH: usize = 1 << 22;

asap_sketchlib::impl_fixed_matrix!(Matrix, i32, 4, 4096);
asap_sketchlib::impl_fixed_matrix!(LargeMatrix, i32, 4, 4_194_304);

/// The peer's quickest path takes one hash from the caller, and never calls its hasher.
#[derive(Clone, Debug)]
pub struct PreHashed<T>(PhantomData<T>);

impl<T: MatrixFastHash + Clone + std::fmt::Debug> SketchHasher for PreHashed<T> {
    type HashType = T;

    fn hash64_seeded(_: usize, _: &DataInput) -> u64 {
        unreachable!()
    }
    fn hash128_seeded(_: usize, _: &DataInput) -> u128 {
        unreachable!()
    }
    fn hash64_seeded_owned(_: usize, _: &OwnedDataInput) -> u64 {
        unreachable!()
    }
    fn hash128_seeded_owned(_: usize, _: &OwnedDataInput) -> u128 {
        unreachable!()
    }
    fn hash_for_matrix_seeded(_: usize, _: usize, _: usize, _: &DataInput) -> T {
        unreachable!()
    }
}

fn asap() -> Asap {
    Asap::from_storage(Matrix::default())
}

fn heap() -> HeapCountMin {
    HeapCountMin::new(black_box(4096), black_box(4)).unwrap()
}

/// Every key was added once, among a few to a counter.
fn plausible(estimate: u32) -> bool {
    (1..24).contains(&estimate)
}

/// The key's column in each row of a [`Table`], by our hash.
#[inline(always)]
fn columns(key: impl Key) -> [usize; 4] {
    let bits = Digest::<sketchlet::hash::Standard>::of(key).to_bits();
    [52, 36, 20, 4].map(|shift| (bits >> shift) as usize % 4096)
}

#[inline(always)]
fn count_bare(table: &mut Table, columns: [usize; 4]) {
    for (row, column) in table.iter_mut().zip(columns) {
        row[column % 4096] += 1;
    }
}

#[inline(always)]
fn read_bare(table: &Table, columns: [usize; 4]) -> u32 {
    table.iter().zip(columns).fold(u32::MAX, |least, (row, column)| least.min(row[column % 4096]))
}

/// How keys reach a sketch.
#[derive(Clone, Copy, PartialEq)]
enum Calls {
    Single,
    Batch,
    Weighted,
    Extend,
}

#[inline(never)]
fn add<S: Grid<Cell = u32> + StorageMut, K: Key + Copy>(sketch: &mut CountMinIn<S>, keys: &[K], calls: Calls) {
    static WEIGHTS: [u32; KEYS] = [1; KEYS];
    match calls {
        Calls::Single => keys.iter().for_each(|&key| _ = sketch.add(key, 1)),
        Calls::Batch => sketch.add_all(keys, 1),
        Calls::Weighted => sketch.add_each(keys, black_box(&WEIGHTS[..keys.len()])).unwrap(),
        Calls::Extend => sketch.extend(keys.iter().copied()),
    }
}

#[inline(never)]
fn ask<S: Grid<Cell = u32>, K: Key + Copy>(sketch: &CountMinIn<S>, keys: &[K], answers: &mut [u32], calls: Calls) {
    match calls {
        Calls::Single => answer_each(keys, answers, |key| sketch.estimate(key)),
        _ => sketch.estimate_each(keys, answers).unwrap(),
    }
}

pub fn run(options: &Options) {
    let keys = keys(0..KEYS as u64);
    let words = texts(&keys[..KEYS / 2]);
    let mut counters = vec![0; 4 * 4096];
    let lent = RefCell::new(BorrowedCountMin::new(black_box(&mut counters), black_box(4)).unwrap());
    for (name, calls) in [
        ("cms.add", Calls::Single),
        ("cms.batch_add", Calls::Batch),
        ("cms.batch_weighted", Calls::Weighted),
        ("cms.extend", Calls::Extend),
    ] {
        adds(options.row(name, keys.len()), &keys, fold, calls, &lent)
            .enter(
                "datasketches",
                || Apache::new(4, 4096).unwrap(),
                |s| keys.iter().for_each(|k| s.update(k)),
                |s, ()| plausible(s.estimate(keys[1])),
            )
            .run();
    }
    for (name, calls) in [("cms.add_str", Calls::Single), ("cms.batch_add_str", Calls::Batch)] {
        adds(options.row(name, words.len()), &words, fold_text, calls, &lent).run();
    }
    queries(options, "cms.query", &keys, fold, Calls::Single);
    queries(options, "cms.batch_query", &keys, fold, Calls::Batch);
    queries(options, "cms.batch_query_str", &words, fold_text, Calls::Batch);
    if options.wants("cms.batch_large") {
        large(options);
    }
}

fn adds<'a, K: Key + Copy>(
    row: Row<'a>,
    keys: &'a [K],
    hash: impl Fn(K) -> u64 + Copy + 'a,
    calls: Calls,
    lent: &'a RefCell<BorrowedCountMin<'_>>,
) -> Row<'a> {
    let borrowed = || {
        lent.borrow_mut().clear();
        lent.borrow_mut()
    };
    let table = || Box::new([[0; 4096]; 4]);
    let filled = |table: &mut Box<Table>, ()| plausible(read_bare(table, columns(keys[1])));
    let row = row
        .enter(OURS, Box::<Ours>::default, move |s| add(s, keys, calls), |s, ()| plausible(s.estimate(keys[1])))
        .enter("heap form", heap, move |s| add(s, keys, calls), |s, ()| plausible(s.estimate(keys[1])))
        .for_scale()
        .enter("borrowed form", borrowed, move |s| add(s, keys, calls), |s, ()| plausible(s.estimate(keys[1])))
        .for_scale()
        .enter(
            "asap_sketchlib",
            asap,
            move |s| keys.iter().for_each(|&k| s.update_with_hash(&hash(k))),
            move |s, ()| plausible(s.estimate_with_hash(&hash(keys[1])) as u32),
        );
    if calls == Calls::Single || K::IS_BYTES {
        let work = |table: &mut Box<Table>| keys.iter().for_each(|&key| count_bare(table, columns(key)));
        row.enter("our hash with no saturation", table, work, filled).for_scale()
    } else {
        let known = known_columns(keys);
        let work = move |table: &mut Box<Table>| known.iter().for_each(|at| count_bare(table, at.map(usize::from)));
        row.enter("the stores alone", table, work, filled).for_scale()
    }
}

fn known_columns<K: Key + Copy>(keys: &[K]) -> Vec<[u16; 4]> {
    keys.iter().map(|&key| columns(key).map(|column| column as u16)).collect()
}

fn queries<K: Key + Copy>(options: &Options, name: &str, keys: &[K], hash: impl Fn(K) -> u64, calls: Calls) {
    let (mut counters, mut table) = (vec![0; 4 * 4096], Box::new([[0; 4096]; 4]));
    let mut lent = BorrowedCountMin::new(black_box(&mut counters), black_box(4)).unwrap();
    let (mut ours, mut heap, mut asap) = (Box::<Ours>::default(), heap(), asap());
    add(&mut ours, keys, Calls::Batch);
    add(&mut heap, keys, Calls::Batch);
    add(&mut lent, keys, Calls::Batch);
    keys.iter().for_each(|&key| asap.update_with_hash(&hash(key)));
    keys.iter().for_each(|&key| count_bare(&mut table, columns(key)));
    let known = known_columns(keys);
    let answers = || vec![u32::MAX; keys.len()];
    let check = |answers: &mut Vec<u32>, ()| answers.iter().copied().all(plausible);

    let row = options
        .row(name, keys.len())
        .enter(OURS, answers, |a| ask(&ours, keys, a, calls), check)
        .enter("heap form", answers, |a| ask(&heap, keys, a, calls), check)
        .for_scale()
        .enter("borrowed form", answers, |a| ask(&lent, keys, a, calls), check)
        .for_scale()
        .enter(
            "asap_sketchlib",
            answers,
            |a| answer_each(keys, a, |k| asap.estimate_with_hash(&hash(k)) as u32),
            check,
        );
    let row = if calls == Calls::Single || K::IS_BYTES {
        row.enter(
            "our hash in a bare loop",
            answers,
            |a| answer_each(keys, a, |k| read_bare(&table, columns(k))),
            check,
        )
    } else {
        let work = |a: &mut Vec<u32>| answer_each(&known, a, |at| read_bare(&table, at.map(usize::from)));
        row.enter("the loads alone", answers, work, check)
    };
    row.for_scale().run();
}

/// The tables last from round to round, so that no page is touched for the first time in one.
fn large(options: &Options) {
    let keys = keys(0..1 << 18);
    let wide_hash = |key: u64| u128::from(fold(key)) << 64 | u128::from(fold(!key));
    let ours = RefCell::new(HeapCountMin::<u32>::new(LARGE_WIDTH, 4).unwrap());
    let data = vec![0; 4 * LARGE_WIDTH].try_into().unwrap();
    let asap = RefCell::new(LargeAsap::from_storage(LargeMatrix { data }));
    let table = vec![1u32; 4 * LARGE_WIDTH];
    let read_four =
        |key: u64| (0..4).map(|row| table[row * LARGE_WIDTH + (key >> (14 * row)) as usize % LARGE_WIDTH]).min();
    let bare = |(): &mut ()| keys.iter().filter_map(|&key| read_four(key)).sum::<u32>();
    let read_all = |(): &mut (), sum| sum as usize == keys.len();
    ours.borrow_mut().add_all(&keys, 1);
    keys.iter().for_each(|&key| asap.borrow_mut().update_with_hash(&wide_hash(key)));

    options
        .row("cms.batch_large", keys.len())
        .enter("single calls", || ours.borrow_mut(), |s| add(s, &keys, Calls::Single), |s, ()| s.estimate(keys[1]) > 1)
        .for_scale()
        .enter(OURS, || ours.borrow_mut(), |s| add(s, &keys, Calls::Batch), |s, ()| s.estimate(keys[1]) > 1)
        .enter(
            "asap_sketchlib",
            || asap.borrow_mut(),
            |s| keys.iter().for_each(|&key| s.update_with_hash(&wide_hash(key))),
            |s, ()| s.estimate_with_hash(&wide_hash(keys[1])) > 1,
        )
        .enter("four bare random reads", || (), bare, read_all)
        .for_scale()
        .run();

    let (ours, asap) = (ours.into_inner(), asap.into_inner());
    let answers = || vec![0; keys.len()];
    let check = |answers: &mut Vec<u32>, ()| !answers.contains(&0);
    options
        .row("cms.batch_large_query", keys.len())
        .enter(OURS, answers, |a| ask(&ours, &keys, a, Calls::Batch), check)
        .enter("single calls", answers, |a| ask(&ours, &keys, a, Calls::Single), check)
        .for_scale()
        .enter(
            "asap_sketchlib",
            answers,
            |a| answer_each(&keys, a, |k| asap.estimate_with_hash(&wide_hash(k)) as u32),
            check,
        )
        .enter("four bare random reads", || (), bare, read_all)
        .for_scale()
        .run();
}
