//! A word's first bytes as one number. Word lengths vary at random, so code that does not branch on them is faster.

use xxhash_rust::xxh3::xxh3_64;

pub(super) const HEAD_BYTES: usize = 16;

/// Give the first `length` of these bytes, or 16 at most. It is fastest if there are 16 to read.
#[inline]
pub(super) fn head_of(bytes: &[u8], length: usize) -> u128 {
    const MASKS: [u128; HEAD_BYTES + 1] = {
        let (mut masks, mut length) = ([u128::MAX; HEAD_BYTES + 1], 0);
        while length < HEAD_BYTES {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    match bytes.first_chunk() {
        Some(&chunk) => u128::from_le_bytes(chunk) & MASKS[length.min(HEAD_BYTES)],
        None => bytes[..length].iter().rev().fold(0, |head, &byte| head << 8 | u128::from(byte)),
    }
}

/// Hash a word, given its head.
#[inline]
pub(super) fn hash_of(head: u128, word: &[u8]) -> u64 {
    if word.len() > HEAD_BYTES {
        return xxh3_64(word);
    }
    // Each constant has a byte that UTF-8 never uses, so no word makes a factor zero.
    let product =
        u128::from(head as u64 ^ 0xA076_1DFF_78BD_642F) * u128::from((head >> 64) as u64 ^ 0xE703_7EFF_A0B4_28DB);
    (product >> 64) as u64 ^ product as u64
}
