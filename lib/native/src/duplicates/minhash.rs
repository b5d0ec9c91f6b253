//! MinHash signatures, and the bands in which similar texts meet.

use super::shingles::{MIN_SHINGLES, for_each_shingle, shingle_set};
use super::{MULTIPLIER, scramble};

const BIN_BITS: u32 = 7;
pub const BINS: usize = 1 << BIN_BITS;
pub const SKETCH_BYTES: usize = BINS / 2;
const EMPTY: u64 = u64::MAX;

/// Two texts agree in each value with the chance of their Jaccard similarity.
///
/// One hash serves all values: its range is cut into bins, and the least shingle in each is taken (Li, Owen and Zhang,
/// 2012). An empty bin borrows from the first filled one in an order of its own (Shrivastava, 2017).
pub struct Signature {
    values: [u64; BINS],
    /// A hash of all the words in their order.
    pub fingerprint: u64,
}

/// Four bits of each value of a signature. Unequal values agree in those one time in 16.
#[derive(Clone, Copy)]
pub struct Sketch([u64; SKETCH_BYTES / 8]);

impl Signature {
    /// Sign a text, unless it has fewer than `MIN_SHINGLES` shingles.
    pub fn of(text: &str) -> Option<Self> {
        let (mut own, mut fingerprint) = ([EMPTY; BINS], 0u64);
        for_each_shingle(text, |shingle| {
            let least = &mut own[bin_of(shingle)];
            *least = shingle.min(*least);
            fingerprint = (fingerprint.rotate_left(23) ^ shingle).wrapping_mul(MULTIPLIER);
        });
        let filled = own.iter().filter(|&&value| value != EMPTY).count();
        if filled == 0 || filled < MIN_SHINGLES && shingle_set(text).len() < MIN_SHINGLES {
            return None;
        }
        let values = std::array::from_fn(|bin| {
            let lenders = (1..).map(|attempt| bin_of(scramble(scramble(attempt << BIN_BITS | bin as u64))));
            std::iter::once(bin).chain(lenders).map(|lender| own[lender]).find(|&value| value != EMPTY).unwrap_or(EMPTY)
        });
        Some(Self { values, fingerprint })
    }

    /// Hash each band of `width` values. Texts with a key in common are in one bucket.
    pub fn band_keys(&self, width: usize) -> impl Iterator<Item = u64> {
        let bands = BINS / width;
        (0..bands).map(move |band| {
            let values = (0..width).map(|place| self.values[place * bands + band]);
            values.fold(band as u64, |key, value| scramble(scramble(key).wrapping_add(value)))
        })
    }

    /// Give the bytes that `Sketch::from_bytes` reads.
    pub fn sketch(&self) -> [u8; SKETCH_BYTES] {
        let bits = |bin: usize| (self.values[bin] >> 24) as u8 & 15;
        std::array::from_fn(|byte| bits(2 * byte) << 4 | bits(2 * byte + 1))
    }
}

impl Sketch {
    pub fn from_bytes(bytes: &[u8; SKETCH_BYTES]) -> Self {
        let (words, _) = bytes.as_chunks();
        Self(std::array::from_fn(|word| u64::from_le_bytes(words[word])))
    }

    /// Count the values, out of `BINS`, in which two sketches agree.
    #[inline]
    pub fn agreement(&self, other: &Self) -> u8 {
        let differing = self.0.iter().zip(other.0).map(|(own, theirs)| {
            let bits = own ^ theirs;
            (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x1111_1111_1111_1111
        });
        // Each four bits of the sum hold a count of at most 8.
        let sum: u64 = differing.sum();
        let bytes = (sum & 0x0F0F_0F0F_0F0F_0F0F) + (sum >> 4 & 0x0F0F_0F0F_0F0F_0F0F);
        BINS as u8 - (bytes.wrapping_mul(0x0101_0101_0101_0101) >> 56) as u8
    }
}

fn bin_of(hash: u64) -> usize {
    (hash >> (64 - BIN_BITS)) as usize
}
