//! Reading one term's postings, as `encode` wrote them. Pages are decoded at once, and all else when it is asked for.

use std::ops::Range;

use super::bits::{self, read_varint};
use super::encode::{FIELD_BITS, MAXIMUM_SHIFT};
use super::layout::{BLOCK, Position, field};
use super::{Shard, elias_fano};

struct Block {
    body_bit: usize,
    body_width: u32,
    others: Range<usize>,
    /// Counted from the term's first position.
    position_bit: usize,
    maximum: f32,
}

pub struct Postings<'a> {
    shard: &'a Shard,
    bytes: &'a [u8],
    /// The pages that hold the term, ascending. Block i has the rows from `i * BLOCK` on.
    pub pages: Vec<u32>,
    blocks: Vec<Block>,
    first_position_bit: usize,
    /// The block whose positions were read last, with the count and the first bit of each row's.
    open_block: Option<usize>,
    counts: [u32; BLOCK],
    position_bits: [usize; BLOCK],
}

impl<'a> Postings<'a> {
    pub fn new(shard: &'a Shard, term_row: usize) -> Self {
        let (bytes, df) = (shard.postings_from(term_row), shard.df(term_row));
        let (mut pages, mut blocks) = (Vec::with_capacity(df), Vec::with_capacity(df.div_ceil(BLOCK)));
        let (mut at, mut next_page, mut position_bit) = (0, 0, 0);
        while pages.len() < df {
            let rows = BLOCK.min(df - pages.len());
            let (gap_width, body_width) = (u32::from(bytes[at]), u32::from(bytes[at + 1]));
            at += 2;
            let other_bytes = read_varint(bytes, &mut at);
            let (mut position_bits, mut maximum) = (0, f32::INFINITY);
            if rows == BLOCK {
                position_bits = read_varint(bytes, &mut at);
                maximum = f32::from_bits((bits::read(bytes, 8 * at, 16) as u32) << MAXIMUM_SHIFT);
                at += 2;
            }
            pages.extend((0..rows).map(|row| {
                next_page += bits::read(bytes, 8 * at + row * gap_width as usize, gap_width) as u32 + 1;
                next_page - 1
            }));
            let body_bit = 8 * at + rows * gap_width as usize;
            let others = (body_bit + rows * body_width as usize).div_ceil(8);
            at = others + other_bytes;
            blocks.push(Block { body_bit, body_width, others: others..at, position_bit, maximum });
            position_bit += position_bits;
        }
        let (counts, position_bits) = ([0; BLOCK], [0; BLOCK]);
        Self { shard, bytes, pages, blocks, first_position_bit: 8 * at, open_block: None, counts, position_bits }
    }

    /// The memory that `new` takes.
    pub fn bytes_needed(df: usize) -> usize {
        size_of::<Self>() + df * size_of::<u32>() + df.div_ceil(BLOCK) * size_of::<Block>()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn block_pages(&self, block: usize) -> &[u32] {
        &self.pages[block * BLOCK..self.pages.len().min((block + 1) * BLOCK)]
    }

    /// No page of the block has a higher term frequency under `FieldWeights::of_block_maxima`.
    pub fn block_maximum(&self, block: usize) -> f32 {
        self.blocks[block].maximum
    }

    /// Call `take(row, field, count)` for a block. A row's body comes first, even if 0, then its other fields in order.
    #[inline]
    pub fn for_each_count(&self, block: usize, mut take: impl FnMut(usize, usize, u32)) {
        let Block { body_bit, body_width, ref others, .. } = self.blocks[block];
        for row in 0..self.block_pages(block).len() {
            take(row, field::BODY, bits::read(self.bytes, body_bit + row * body_width as usize, body_width) as u32);
        }
        let (mut at, mut row) = (others.start, 0);
        while at < others.end {
            let step = read_varint(self.bytes, &mut at);
            row += step >> FIELD_BITS;
            take(row, step & ((1 << FIELD_BITS) - 1), read_varint(self.bytes, &mut at) as u32);
        }
    }

    /// The occurrences in all fields, for each row of a block.
    pub fn block_counts(&self, block: usize) -> [u32; BLOCK] {
        let mut counts = [0; BLOCK];
        self.for_each_count(block, |row, _, count| counts[row] += count);
        counts
    }

    /// Append the positions in the page `pages[row]`, ascending.
    pub fn positions(&mut self, row: usize, out: &mut Vec<Position>) {
        let block = row / BLOCK;
        if self.open_block != Some(block) {
            self.open_block = Some(block);
            self.counts = self.block_counts(block);
            let mut bit = self.first_position_bit + self.blocks[block].position_bit;
            for (row, &page) in self.pages[block * BLOCK..].iter().take(BLOCK).enumerate() {
                self.position_bits[row] = bit;
                bit += elias_fano::size(self.counts[row], self.shard.position_limit(page));
            }
        }
        let limit = self.shard.position_limit(self.pages[row]);
        elias_fano::read(self.bytes, self.position_bits[row % BLOCK], self.counts[row % BLOCK], limit, out);
    }
}
