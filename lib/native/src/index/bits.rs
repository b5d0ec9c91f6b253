//! Numbers in as few bits or bytes as they need. Low bits come first.

/// Coded data ends with so many spare bytes, since `read` loads eight at a time.
pub const PADDING: usize = 8;

/// The most bits that one `read` gives.
pub const MAX_READ: u32 = 56;

/// Appends numbers of a given width to bytes.
#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    pub fn bits(&self) -> usize {
        8 * self.bytes.len() + self.pending_bits as usize
    }

    /// `width` is 32 at most, and `value` fits in it.
    #[inline]
    pub fn write(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub fn write_zeros(&mut self, mut count: u32) {
        while count > 32 {
            self.write(0, 32);
            count -= 32;
        }
        self.write(0, count);
    }

    /// Move all that was written to `out`, filled up to a whole byte.
    pub fn flush(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.bytes);
        out.extend_from_slice(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        (self.pending, self.pending_bits) = (0, 0);
    }
}

#[inline]
pub fn read(bytes: &[u8], bit: usize, width: u32) -> u64 {
    let eight: [u8; 8] = bytes[bit / 8..bit / 8 + 8].try_into().expect("eight bytes");
    u64::from_le_bytes(eight) >> (bit % 8) & ((1 << width) - 1)
}

/// The bits that the largest of some numbers needs.
pub fn width_of(values: impl Iterator<Item = u32>) -> u32 {
    u32::BITS - values.fold(0, |all, value| all | value).leading_zeros()
}

/// Seven bits to a byte, whose top bit says that more follow.
pub fn write_varint(out: &mut Vec<u8>, mut value: usize) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub fn read_varint(bytes: &[u8], at: &mut usize) -> usize {
    let (mut value, mut shift) = (0, 0);
    loop {
        let byte = bytes[*at];
        *at += 1;
        value |= usize::from(byte & 0x7f).wrapping_shl(shift);
        if byte < 0x80 {
            return value;
        }
        shift += 7;
    }
}
