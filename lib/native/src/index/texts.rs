//! The pages' main texts, laid end to end and compressed in frames that are read one at a time.

use std::cell::RefCell;
use std::ops::Range;

use arrow_buffer::ScalarBuffer;
use zstd::bulk::Compressor;
use zstd::dict::DecoderDictionary;
use zstd::zstd_safe::DCtx;

use super::{Error, Result};

/// A snippet decompresses one frame, or two. A dictionary that they share makes up for their small size.
const FRAME_BYTES: usize = 8 << 10;
const DICTIONARY_BYTES: usize = 256 << 10;
const SAMPLED_FRAMES: usize = 512;
const LEVEL: i32 = 3;

thread_local! {
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

#[derive(Default)]
pub struct Compressed {
    pub dictionary: Vec<u8>,
    pub frames: Vec<u8>,
    pub frame_starts: Vec<u64>,
}

pub fn compress(text: &[u8]) -> Compressed {
    let frames: Vec<&[u8]> = text.chunks(FRAME_BYTES).collect();
    let mut out = Compressed { frame_starts: vec![0], ..Default::default() };
    // Little text does not repay a dictionary, and text that zstd cannot learn one from does without.
    if frames.len() >= 2 * SAMPLED_FRAMES {
        let sample: Vec<&[u8]> = frames.iter().copied().step_by(frames.len() / SAMPLED_FRAMES).collect();
        out.dictionary = zstd::dict::from_samples(&sample, DICTIONARY_BYTES).unwrap_or_default();
    }
    let mut compressor = Compressor::with_dictionary(LEVEL, &out.dictionary).expect("zstd takes its own dictionary");
    for frame in frames {
        out.frames.extend(compressor.compress(frame).expect("zstd compresses any bytes"));
        out.frame_starts.push(out.frames.len() as u64);
    }
    out
}

pub struct Texts {
    dictionary: DecoderDictionary<'static>,
    frames: ScalarBuffer<u8>,
    frame_starts: ScalarBuffer<u64>,
}

impl Texts {
    pub fn new(dictionary: &[u8], frames: ScalarBuffer<u8>, frame_starts: ScalarBuffer<u64>) -> Result<Self> {
        let dictionary = DecoderDictionary::try_copy(dictionary).map_err(|_| Error::Damaged)?;
        Ok(Self { dictionary, frames, frame_starts })
    }

    /// Give a stretch that starts at a character. A character that its end cuts is left out.
    pub fn read(&self, bytes: Range<usize>) -> Result<String> {
        let (mut text, mut frame) = (Vec::new(), Vec::with_capacity(FRAME_BYTES));
        for number in bytes.start / FRAME_BYTES..bytes.end.div_ceil(FRAME_BYTES) {
            let stored = &self.frames[self.frame_starts[number] as usize..self.frame_starts[number + 1] as usize];
            DECOMPRESSOR
                .with_borrow_mut(|zstd| zstd.decompress_using_ddict(&mut frame, stored, self.dictionary.as_ddict()))
                .map_err(|_| Error::Damaged)?;
            let first = number * FRAME_BYTES;
            text.extend_from_slice(&frame[bytes.start.saturating_sub(first)..frame.len().min(bytes.end - first)]);
        }
        String::from_utf8(text).or_else(|error| {
            let whole = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            match error.utf8_error().error_len() {
                None => Ok(String::from_utf8_lossy(whole).into_owned()),
                Some(_) => Err(Error::Damaged),
            }
        })
    }
}
