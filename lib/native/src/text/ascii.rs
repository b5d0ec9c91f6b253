//! Finding the runs of bytes between ASCII separators, 64 bytes at a time.

use super::head::HEAD_BYTES;

const BLOCK: usize = 64;
const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = 0x80 * ONES;

/// Gives the start and end of each run of letters, digits and bytes beyond ASCII, and whether it is all ASCII.
pub(super) struct Runs<'a> {
    blocks: &'a [[u8; BLOCK]],
    /// The number of blocks read. The masks have a bit for each byte of the last one.
    read: usize,
    /// The bytes, not yet given out, at which a run starts or has just ended.
    edges: u64,
    in_runs: u64,
    beyond_ascii: u64,
}

impl<'a> Runs<'a> {
    /// Put ASCII letters in lower case, and add spaces: enough for whole blocks, and to read a head at any word.
    pub fn prepare(text: &str) -> String {
        let length = (text.len() + HEAD_BYTES).next_multiple_of(BLOCK);
        let mut padded = String::with_capacity(length);
        padded.push_str(text);
        padded.make_ascii_lowercase();
        padded.extend(std::iter::repeat_n(' ', length - text.len()));
        padded
    }

    /// Take a text from `prepare`.
    pub fn new(padded: &'a [u8]) -> Self {
        Self { blocks: padded.as_chunks().0, read: 0, edges: 0, in_runs: 0, beyond_ascii: 0 }
    }

    #[inline]
    fn read_block(&mut self) -> Option<()> {
        let (mut in_runs, mut beyond_ascii) = (0, 0);
        for (number, &eight) in self.blocks.get(self.read)?.as_chunks().0.iter().enumerate() {
            let eight = u64::from_le_bytes(eight);
            in_runs |= gather(eight | between(eight, b'a', b'z') | between(eight, b'0', b'9')) << (8 * number);
            beyond_ascii |= gather(eight) << (8 * number);
        }
        self.edges = in_runs ^ (in_runs << 1 | self.in_runs >> 63);
        (self.in_runs, self.beyond_ascii) = (in_runs, beyond_ascii);
        self.read += 1;
        Some(())
    }

    /// Give the next edge's place in its block.
    #[inline]
    fn take_edge(&mut self) -> usize {
        let place = self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        place
    }
}

impl Iterator for Runs<'_> {
    type Item = (usize, usize, bool);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.edges == 0 {
            self.read_block()?;
        }
        let place = self.take_edge();
        let (start, mut beyond_ascii) = ((self.read - 1) * BLOCK + place, self.beyond_ascii & u64::MAX << place);
        let mut is_ascii = true;
        while self.edges == 0 {
            is_ascii &= beyond_ascii == 0;
            self.read_block()?;
            beyond_ascii = self.beyond_ascii;
        }
        let place = self.take_edge();
        Some((start, (self.read - 1) * BLOCK + place, is_ascii && beyond_ascii & !(u64::MAX << place) == 0))
    }
}

/// Set the high bit of each byte whose other seven bits lie from `low` to `high`.
#[inline]
fn between(eight: u64, low: u8, high: u8) -> u64 {
    let seven_bits = eight & !HIGH_BITS;
    (seven_bits + u64::from(0x80 - low) * ONES) & !(seven_bits + u64::from(0x7F - high) * ONES)
}

/// Move the high bit of byte i to bit i.
#[inline]
fn gather(eight: u64) -> u64 {
    (eight & HIGH_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56
}
