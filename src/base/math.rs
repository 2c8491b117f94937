//! Arithmetic that several families share.

use core::f64::consts::LN_2;

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
#[inline(always)]
pub(crate) const fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// 2^64 divided by the golden ratio, SplitMix64's step.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Fresh bits from used ones. The step keeps zero from mapping to itself.
#[inline(always)]
pub(crate) const fn remix(word: u64) -> u64 {
    mix(word.wrapping_add(GOLDEN))
}

/// Maps uniform `bits` onto `0..len` by their high end, with no division: eBPF rejects `%` indexing.
#[inline(always)]
pub(crate) const fn reduce(bits: u32, len: u32) -> u32 {
    ((bits as u64 * len as u64) >> 32) as u32
}

/// The bits of a digest that choose its word, block or bucket.
#[inline(always)]
pub(crate) const fn upper_half(digest: u64) -> u32 {
    (digest >> 32) as u32
}

/// An integer that falls as `value` rises. It is above zero unless `value` is NaN.
#[inline(always)]
pub(crate) const fn descending_bits(value: f64) -> u64 {
    flip_unless_negative(value.to_bits())
}

/// The value that has these [`descending_bits`].
pub(crate) const fn from_descending_bits(bits: u64) -> f64 {
    f64::from_bits(flip_unless_negative(bits))
}

#[inline(always)]
const fn flip_unless_negative(bits: u64) -> u64 {
    bits ^ (!bits.cast_signed() >> 63).cast_unsigned() >> 1
}

/// The natural logarithm of a positive, normal `x`, for `const` sizing, where `libm` cannot run.
pub(crate) const fn ln(x: f64) -> f64 {
    const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let exponent = (x.to_bits() >> MANTISSA_BITS) as i32 - 1023;
    let mantissa = f64::from_bits(x.to_bits() & ((1 << MANTISSA_BITS) - 1) | 1f64.to_bits());
    // ln m = 2 atanh((m - 1) / (m + 1)), whose series gains a factor of 9 a term.
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let (mut sum, mut power, mut odd) = (0.0, ratio, 1.0);
    while odd < 40.0 {
        sum += power / odd;
        power *= ratio * ratio;
        odd += 2.0;
    }
    2.0 * sum + exponent as f64 * LN_2
}

/// `e^x` for `x` between -700 and 700, for `const` sizing.
pub(crate) const fn exp(x: f64) -> f64 {
    let twos = (x / LN_2) as i64;
    let rest = x - twos as f64 * LN_2;
    let (mut sum, mut term, mut order) = (1.0, 1.0, 1.0);
    while order < 20.0 {
        term *= rest / order;
        sum += term;
        order += 1.0;
    }
    sum * f64::from_bits((twos.wrapping_add(1023) as u64) << 52)
}

/// The smallest whole number at or above a non-negative `x`, saturating.
pub(crate) const fn ceil(x: f64) -> u64 {
    let whole = x as u64;
    whole.saturating_add(((whole as f64) < x) as u64)
}

/// The rank, from 1 to `count`, of quantile `q`: `ceil(q x count)`. `None` if there is no such.
pub(crate) fn quantile_rank(q: f64, count: u64) -> Option<u64> {
    // 0.07 x 100 is a hair above 7 in binary, and has to give 7.
    let rank = ceil(q * count as f64 * (1.0 - 2.0 * f64::EPSILON));
    let rank = if q < 1.0 { rank.min(count) } else { count };
    (count > 0 && (0.0..=1.0).contains(&q)).then_some(rank.max(1))
}

/// Whether `rate` is a probability or a relative error that a sketch can aim at. NaN is not.
pub(crate) const fn is_rate(rate: f64) -> bool {
    rate >= f64::MIN_POSITIVE && rate < 1.0
}

/// `count`, or 0 if it is above `limit`.
pub(crate) const fn at_most(count: u64, limit: usize) -> usize {
    if count <= limit as u64 {
        count as usize
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remix_gives_the_first_output_of_splitmix64() {
        assert_eq!(remix(0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(remix(1_234_567), 6_457_827_717_110_365_317);
    }

    #[test]
    fn const_logarithm_and_exponential_agree_with_libm() {
        for step in -300..300 {
            let x = f64::from(step) * 0.37;
            assert!((exp(x) / libm::exp(x) - 1.0).abs() < 1e-13, "exp {x}");
            assert!((ln(libm::exp(x)) - x).abs() < 1e-13, "ln at {x}");
        }
    }

    #[test]
    fn descending_bits_fall_as_floats_rise_and_read_back() {
        let rising = [f64::MIN, -2.5, -0.0, 0.0, 1e-300, 2.5, f64::MAX];
        let bits = rising.map(descending_bits);
        assert!(bits.is_sorted_by(|a, b| a > b));
        assert_eq!(bits.map(from_descending_bits), rising);
    }

    #[test]
    fn ceil_rounds_up_and_saturates() {
        assert_eq!([0.0, 0.1, 3.0, 1e30].map(ceil), [0, 1, 3, u64::MAX]);
    }
}
