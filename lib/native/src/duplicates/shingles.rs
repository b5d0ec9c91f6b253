//! A text as the set of its runs of five words, each a 64-bit hash.

use super::{MULTIPLIER, scramble};
use crate::text::for_each_word;

pub const SHINGLE_WORDS: usize = 5;
/// A text with fewer distinct shingles says too little to be a copy of anything.
pub const MIN_SHINGLES: usize = 10;

/// Call `visit` with each shingle in the order of the text, repeats included.
#[inline]
pub(super) fn for_each_shingle(text: &str, mut visit: impl FnMut(u64)) {
    // Element i is the hash of the last i + 1 words.
    let mut last = [0u64; SHINGLE_WORDS];
    for_each_word(text, |word| {
        let hash = word.hash();
        last = std::array::from_fn(
            |i| if i == 0 { hash } else { last[i - 1].wrapping_mul(MULTIPLIER).wrapping_add(hash) },
        );
        if word.position as usize + 1 >= SHINGLE_WORDS {
            visit(scramble(last[SHINGLE_WORDS - 1]));
        }
    });
}

/// Give the distinct shingles of a text in ascending order.
pub fn shingle_set(text: &str) -> Vec<u64> {
    let mut set = Vec::with_capacity(text.len() / 5);
    for_each_shingle(text, |shingle| set.push(shingle));
    set.sort_unstable();
    set.dedup();
    set
}

/// Divide the number of shingles that two sets share by the number that either has.
pub fn jaccard(one: &[u64], other: &[u64]) -> f64 {
    let (mut i, mut j, mut both) = (0, 0, 0);
    while i < one.len() && j < other.len() {
        let (a, b) = (one[i], other[j]);
        both += usize::from(a == b);
        i += usize::from(a <= b);
        j += usize::from(b <= a);
    }
    both as f64 / (one.len() + other.len() - both).max(1) as f64
}
