//! What the rate limiter and the recent filter share: a clock and a secret, in their first words.

pub(crate) mod clock;
pub(crate) mod head;
pub(crate) mod secret;
