//! Gathers an iterator's items into runs on the stack.

use core::mem::{MaybeUninit, take};

/// Hands `batch` all of `items` in order, `RUN` at a time and then the rest. If the iterator
/// panics, `batch` still gets what came before.
#[inline(always)]
pub(crate) fn in_runs<const RUN: usize, T: Copy>(
    mut items: impl Iterator<Item = T>,
    batch: impl FnMut(&[T]),
) {
    // Zeroing a long run would cost a short iterator more than its batch gains.
    let places = &mut [const { MaybeUninit::uninit() }; RUN];
    let mut run = Run {
        places,
        len: 0,
        batch,
    };
    loop {
        for (place, item) in run.places.iter_mut().zip(&mut items) {
            place.write(item);
            run.len += 1;
        }
        if run.len < RUN {
            return;
        }
        run.flush();
    }
}

struct Run<'a, T, F: FnMut(&[T]), const RUN: usize> {
    places: &'a mut [MaybeUninit<T>; RUN],
    len: usize,
    batch: F,
}

impl<T, F: FnMut(&[T]), const RUN: usize> Run<'_, T, F, RUN> {
    #[inline(always)]
    fn flush(&mut self) {
        let written = &self.places[..take(&mut self.len).min(RUN)];
        if !written.is_empty() {
            // SAFETY: `len` counted the places that were written, from the first.
            (self.batch)(unsafe { written.assume_init_ref() });
        }
    }
}

impl<T, F: FnMut(&[T]), const RUN: usize> Drop for Run<'_, T, F, RUN> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flush();
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::vec::Vec;

    use super::in_runs;

    #[test]
    fn every_item_arrives_in_order_even_if_the_iterator_then_panics() {
        for (len, panics) in (0..10).flat_map(|len| [(len, false), (len, true)]) {
            let mut runs = Vec::new();
            let end = core::iter::from_fn(|| panics.then(|| panic!("the source failed")));
            let gather = || in_runs::<4, _>((0..len).chain(end), |run| runs.push(run.to_vec()));
            assert_eq!(catch_unwind(AssertUnwindSafe(gather)).is_err(), panics);
            assert_eq!(runs, Vec::from_iter(0..len).chunks(4).collect::<Vec<_>>());
        }
    }
}
