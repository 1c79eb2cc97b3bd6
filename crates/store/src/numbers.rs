//! Compresses a list of mostly small numbers, by storing each without its leading zero bytes.
//!
//! ```text
//!   | two lengths a byte, the first in the low half | the numbers' low bytes, back to back |
//! ```
//!
//! A length of 15 stands for 16. Keeping the lengths apart lets packing and unpacking run without a
//! branch that depends on the data.

use std::ops::{BitAnd, Sub};

/// A `u64` or a `u128`. Any type with these traits is one, so callers need not name this trait.
pub trait Number:
    bytemuck::Pod + Default + Ord + Into<u128> + Sub<Output = Self> + BitAnd<Output = Self>
{
    /// The low bits of a wider number.
    #[inline(always)]
    fn narrow(wide: u128) -> Self {
        bytemuck::pod_read_unaligned(&wide.to_le_bytes()[..size_of::<Self>()])
    }
}

impl<T: bytemuck::Pod + Default + Ord + Into<u128> + Sub<Output = T> + BitAnd<Output = T>> Number for T {}

pub fn pack<W: Number>(mut numbers: Vec<W>) -> Vec<u8> {
    let size = size_of::<W>();
    numbers.resize(numbers.len().next_multiple_of(2), W::default());
    let mut bytes = vec![0; numbers.len() / 2 + numbers.len() * size];
    let ((codes, body), mut end) = (bytes.split_at_mut(numbers.len() / 2), 0);
    for (codes, pair) in codes.iter_mut().zip(numbers.as_chunks::<2>().0) {
        let [first, second] = pair.map(|number| (16 - number.into().leading_zeros() as usize / 8).min(15));
        let window = &mut body[end..][..2 * size];
        window[..size].copy_from_slice(bytemuck::bytes_of(&pair[0]));
        window[length::<W>(first)..][..size].copy_from_slice(bytemuck::bytes_of(&pair[1]));
        (*codes, end) = ((first | second << 4) as u8, end + length::<W>(first) + length::<W>(second));
    }
    bytes.truncate(numbers.len() / 2 + end);
    bytes
}

/// Hands each number to `decode`. `None` unless the bytes are exactly `count` numbers.
pub fn unpack<W: Number>(mut bytes: Vec<u8>, count: usize, mut decode: impl FnMut(W) -> W) -> Option<Vec<W>> {
    /// Room to read two numbers of any length.
    const WINDOW: usize = 32;
    let body_size = bytes.len().checked_sub(count.div_ceil(2))?;
    bytes.extend([0; WINDOW]);
    let ((codes, body), mut end) = (bytes.split_at(count.div_ceil(2)), 0);
    let masks: [W; 16] = std::array::from_fn(|code| {
        W::narrow(u128::MAX.checked_shr(128 - 8 * length::<W>(code) as u32).unwrap_or(0))
    });
    let mut pairs = vec![[W::default(); 2]; codes.len()];
    for (pair, &codes) in pairs.iter_mut().zip(codes) {
        let (window, [first, second]) =
            (body.get(end..)?.first_chunk::<WINDOW>()?, [codes & 15, codes >> 4].map(usize::from));
        let read = |at: usize| bytemuck::pod_read_unaligned::<W>(&window[at..][..size_of::<W>()]);
        *pair = [decode(read(0) & masks[first]), decode(read(length::<W>(first)) & masks[second])];
        end += length::<W>(first) + length::<W>(second);
    }
    let mut numbers = pairs.into_flattened();
    numbers.truncate(count);
    (end == body_size).then_some(numbers)
}

fn length<W>(code: usize) -> usize {
    code + usize::from(size_of::<W>() == 16 && code == 15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_come_back_and_other_bytes_are_refused() {
        let numbers: Vec<u128> = (0..128).map(|bits| u128::MAX >> bits).chain([0]).collect();
        let bytes = pack(numbers.clone());
        assert_eq!(unpack(bytes.clone(), 129, |number: u128| number), Some(numbers));
        assert_eq!(unpack(bytes[..bytes.len() - 1].to_vec(), 129, |number: u128| number), None);
        assert_eq!(unpack(bytes.clone(), 129, |number: u64| number), None);
        assert_eq!(unpack(bytes, 127, |number: u128| number), None);
        assert_eq!(pack(vec![0x0201u64, 0, 3]), [0x02, 0x01, 1, 2, 3]);
    }
}
