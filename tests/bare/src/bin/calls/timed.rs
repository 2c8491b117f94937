//! What runs on the caller's clock.

use sketchlet::window::BorrowedWindow;
use sketchlet::{CountMin, Decode, Encode, Histogram, HyperLogLog, TopK, Window};

macro_rules! exercise_window {
    ($($name:ident: $type:ty, $pane:ty, |$view:ident, $key:ident| $query:expr;)*) => {$(
        bare::export! {
            $name advance(window: &mut $type, now: u32, tick: u32) =>
                (window.advance(now), window.at(tick).map(core::ptr::from_mut));
            $name resume(window: &mut $type, now: u32, downtime: u64) =>
                (window.resume(now), window.resume_after(downtime, now), window.latest());
            $name query(window: &$type, now: u32, $key: u64) => {
                let $view = window.view(now).last($key);
                ($view.span(), $query)
            };
            $name merge(window: &$type, now: u32, target: &mut $pane) =>
                window.view(now).merge_into(target);
            $name encode(window: &$type, out: &mut [u8]) => window.encode(out);
            $name decode(window: &mut $type, bytes: &[u8], scratch: &mut $pane) =>
                window.decode_from(bytes, scratch);
            $name stream(window: &mut $type, port: &mut crate::port::Port) =>
                (window.write_to_embedded(&mut *port), window.read_from_embedded(port));
        }
    )*};
}

exercise_window! {
    window_hll: Window<HyperLogLog<256>, 6, 600, u32>, HyperLogLog<256>,
        |view, key| view.estimate();
    window_top_k: Window<TopK<u64, 2>, 3, 7, u32>, TopK<u64, 2>, |view, key| view.bounds(key);
    window_count_min: BorrowedWindow<CountMin<64, 4>, u32>, CountMin<64, 4>,
        |view, key| (view.estimate(key), view.total());
    window_histogram: BorrowedWindow<Histogram<300, 3>, u32>, Histogram<300, 3>,
        |view, key| (view.rank(key), view.quantile_ppm(key as u32));
}
