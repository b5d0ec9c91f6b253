//! Writing one term's postings: its blocks, and after them its positions.
//!
//! A block has, in this order:
//! - the bit widths of its gaps between pages and of its counts in the body, a byte each, the first with `ONLY_WORDS`;
//! - the bytes that its counts in other fields take;
//! - if it is full, the bits that its positions take, and its maximum;
//! - the gaps, then the counts in the body, bit-packed;
//! - the counts in other fields, which few pages have: each is a step in rows with the field, then the count.

use super::bits::{BitWriter, width_of, write_varint};
use super::elias_fano;
use super::layout::{BLOCK, FIELDS, FieldWeights, Position, field};

pub const FIELD_BITS: u32 = 3;

/// Marks a block that holds no further forms, as most do. It stores bare places, a bit shorter each than positions.
pub const ONLY_WORDS: u8 = 0x80;

/// A block's maximum is stored as the upper half of an `f32`, rounded up.
pub const MAXIMUM_SHIFT: u32 = 16;

/// Takes the postings of one term after another.
pub struct Encoder<'a> {
    pub bytes: Vec<u8>,
    lengths: &'a [u32],
    limits: &'a [u32],
    weights: FieldWeights,
    block: Vec<(u32, [u32; FIELDS])>,
    block_positions: Vec<Position>,
    next_page: u32,
    positions: BitWriter,
    block_start: usize,
    packed: BitWriter,
    others: Vec<u8>,
}

impl<'a> Encoder<'a> {
    /// `lengths` are by field, then by page. A page's positions lie below its limit.
    pub fn new(lengths: &'a [u32], limits: &'a [u32]) -> Self {
        Self {
            bytes: Vec::new(),
            lengths,
            limits,
            weights: FieldWeights::of_block_maxima(lengths),
            block: Vec::new(),
            block_positions: Vec::new(),
            next_page: 0,
            positions: BitWriter::default(),
            block_start: 0,
            packed: BitWriter::default(),
            others: Vec::new(),
        }
    }

    pub fn add(&mut self, page: u32, counts: [u32; FIELDS], positions: &[Position]) {
        self.block_positions.extend_from_slice(positions);
        self.block.push((page, counts));
        if self.block.len() == BLOCK {
            self.end_block();
        }
    }

    pub fn end_term(&mut self) {
        if !self.block.is_empty() {
            self.end_block();
        }
        self.positions.flush(&mut self.bytes);
        (self.next_page, self.block_start) = (0, 0);
    }

    fn end_block(&mut self) {
        let maximum = if self.block.len() == BLOCK { Some(self.maximum()) } else { None };
        let only_words = self.write_positions();
        let mut gaps = [0; BLOCK];
        let mut last_row = 0;
        for (row, (page, counts)) in self.block.iter().enumerate() {
            gaps[row] = page - self.next_page;
            self.next_page = page + 1;
            for other in (0..FIELDS).filter(|&other| other != field::BODY && counts[other] > 0) {
                write_varint(&mut self.others, (row - last_row) << FIELD_BITS | other);
                write_varint(&mut self.others, counts[other] as usize);
                last_row = row;
            }
        }
        let gaps = gaps[..self.block.len()].iter().copied();
        let in_body = self.block.iter().map(|(_, counts)| counts[field::BODY]);
        let (gap_width, body_width) = (width_of(gaps.clone()), width_of(in_body.clone()));
        self.bytes.extend([gap_width as u8 | if only_words { ONLY_WORDS } else { 0 }, body_width as u8]);
        write_varint(&mut self.bytes, self.others.len());
        if let Some(maximum) = maximum {
            write_varint(&mut self.bytes, self.positions.bits() - self.block_start);
            self.bytes.extend(((maximum.to_bits() >> MAXIMUM_SHIFT) as u16 + 1).to_le_bytes());
        }
        gaps.for_each(|gap| self.packed.write(gap, gap_width));
        in_body.for_each(|count| self.packed.write(count, body_width));
        self.packed.flush(&mut self.bytes);
        self.bytes.append(&mut self.others);
        self.block_start = self.positions.bits();
        self.block.clear();
    }

    /// Write the block's positions, and tell whether they are all words.
    fn write_positions(&mut self) -> bool {
        let only_words = self.block_positions.iter().all(|position| position.is_word());
        let mut rest = &self.block_positions[..];
        for (page, counts) in &self.block {
            let (own, later) = rest.split_at(counts.iter().sum::<u32>() as usize);
            elias_fano::write(&mut self.positions, own, self.limits[*page as usize], only_words.into());
            rest = later;
        }
        self.block_positions.clear();
        only_words
    }

    /// The highest weighted term frequency of the block's pages.
    fn maximum(&self) -> f32 {
        let weighted = |&(page, counts): &(u32, [u32; FIELDS])| -> f32 {
            let length = |field: usize| self.lengths[field * self.limits.len() + page as usize];
            let held = (0..FIELDS).filter(|&field| counts[field] > 0);
            held.map(|field| counts[field] as f32 * self.weights.of(field, length(field))).sum()
        };
        self.block.iter().map(weighted).fold(0.0, f32::max)
    }
}
