//! Near-duplicates: a text's shingles and MinHash signature, and the pairs of texts that are worth comparing.

mod buckets;
mod minhash;
mod shingles;

pub use buckets::{Candidate, Search, find_candidates};
pub use minhash::{BINS, SKETCH_BYTES, Signature, Sketch};
pub use shingles::{MIN_SHINGLES, SHINGLE_WORDS, jaccard, shingle_set};

const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Spread each bit over all the others.
#[inline]
fn scramble(value: u64) -> u64 {
    let value = (value ^ value >> 32).wrapping_mul(MULTIPLIER);
    (value ^ value >> 29).wrapping_mul(MULTIPLIER)
}
