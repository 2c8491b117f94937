//! Where the hash of a sketch for strangers' keys comes from.

use core::sync::atomic::Ordering::Relaxed;

use crate::atomic::cell::Atomic;
use crate::hash::{ConstScheme, NativeScheme, SipKeyed};
use crate::wire::{Family, Identity};

/// The default hash of a rate limiter or a recent filter: [`SipKeyed`], under a secret that the
/// sketch draws from the operating system on first use. That needs the `std` feature.
///
/// The sketch's encoding holds the secret, so that a new process can restore it. Store that
/// encoding as you would a password, or supply a secret of your own through `with_scheme`.
#[derive(Clone, Copy, Debug)]
pub struct OwnSecret(());

/// [`OwnSecret`], or a scheme that the user names. Unnameable outside the crate, which seals it.
pub trait Keying: Copy {
    type Scheme: NativeScheme;

    /// `secret` is the sketch's room for a secret of its own.
    fn scheme(&self, secret: &[impl Atomic<Value = u64>; 2]) -> Self::Scheme;

    /// The scheme that the user named.
    fn named(&self) -> Option<Self::Scheme>;
}

pub(crate) fn identity(family: Family, keying: &impl Keying) -> Identity {
    match keying.named() {
        Some(scheme) => Identity::new(family, &scheme),
        None => Identity::with_own_secret(family),
    }
}

/// A [`Keying`] that takes no argument.
#[diagnostic::on_unimplemented(
    message = "`new` has no secret to hash keys under",
    note = "enable the `std` feature, so that it draws one, or call `with_scheme(SipKeyed::new(secret))`",
    note = "if nobody hostile chooses the keys, name the public scheme `hash::Standard` in the type"
)]
pub trait ConstKeying: Keying {
    const NEW: Self;
}

impl<H: NativeScheme> Keying for H {
    type Scheme = H;

    #[inline(always)]
    fn scheme(&self, _: &[impl Atomic<Value = u64>; 2]) -> H {
        *self
    }

    fn named(&self) -> Option<H> {
        Some(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<H: NativeScheme + ConstScheme> ConstKeying for H {
    const NEW: Self = H::VALUE;
}

impl Keying for OwnSecret {
    type Scheme = SipKeyed;

    #[inline(always)]
    fn scheme(&self, secret: &[impl Atomic<Value = u64>; 2]) -> SipKeyed {
        let [low, high] = [&secret[0], &secret[1]].map(|word| match word.load(Relaxed) {
            #[cfg(feature = "std")]
            0 => draw(word),
            bits => u128::from(bits),
        });
        SipKeyed::new((high << 64 | low).to_le_bytes())
    }

    fn named(&self) -> Option<SipKeyed> {
        None
    }
}

// Bare WebAssembly has a `std` with no randomness.
#[cfg(all(feature = "std", not(target_os = "unknown")))]
impl ConstKeying for OwnSecret {
    const NEW: Self = Self(());
}

/// Racing threads all get the first one's draw.
#[cfg(feature = "std")]
#[cold]
fn draw(word: &impl Atomic<Value = u64>) -> u128 {
    use std::hash::{BuildHasher, RandomState};

    let drawn = RandomState::new().hash_one(()).max(1);
    word.apply(|bits| if bits == 0 { drawn } else { bits })
        .into()
}
