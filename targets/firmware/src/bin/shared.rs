//! An interrupt and the main loop feed the same atomic sketches, and no update is lost.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use firmware::board;
use sketchlet::{AtomicCountMin, AtomicHyperLogLog, CountMin, HyperLogLog};

const ROUNDS: u32 = 40_000;
const INSTRUCTIONS_BETWEEN_INTERRUPTS: u64 = 1900;
/// Both sides add to this key, and so to the same counters.
const HOT: u32 = 7;

static COUNTS: AtomicCountMin<64, 4> = AtomicCountMin::new();
static DISTINCT: AtomicHyperLogLog<256> = AtomicHyperLogLog::new();
static INTERRUPTS: AtomicU32 = AtomicU32::new(0);
/// Counts the same updates carelessly. What it loses shows that interrupts do land inside them.
static CARELESS: AtomicU32 = AtomicU32::new(0);

fn increment(counter: &AtomicU32) -> u32 {
    let before = counter.load(Relaxed);
    counter.store(before + 1, Relaxed);
    before
}

fn update(key: u32) {
    COUNTS.add(HOT, 1);
    DISTINCT.insert(key);
    increment(&CARELESS);
}

fn on_timer() {
    update(ROUNDS + increment(&INTERRUPTS));
}

#[board::entry]
fn main() -> ! {
    let mut distinct = HyperLogLog::<256>::new();
    let mut drain = || defmt::unwrap!(DISTINCT.drain_into(&mut distinct));
    board::start_timer(board::time_for(INSTRUCTIONS_BETWEEN_INTERRUPTS), on_timer);
    for round in 0..ROUNDS {
        update(round);
        if round % 100 == 0 {
            drain();
        }
    }
    board::stop_timer();
    drain();

    let interrupts = INTERRUPTS.load(Relaxed);
    let updates = ROUNDS + interrupts;
    let mut expected = (CountMin::new(), HyperLogLog::new());
    expected.0.add(HOT, updates);
    expected.1.extend(0..updates);
    defmt::assert!(
        (COUNTS.snapshot(), distinct) == expected,
        "updates were lost"
    );
    let lost = updates - CARELESS.load(Relaxed);
    defmt::assert!(lost > 0, "no interrupt landed inside an update");
    defmt::println!(
        "{=u32} updates, {=u32} from the interrupt: none lost, where a plain counter lost {=u32}",
        updates,
        interrupts,
        lost
    );
    firmware::exit()
}
