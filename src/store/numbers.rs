//! Lists of numbers without their leading zero bytes.
//!
//! ```text
//!   | two lengths a byte, the first in the low half | the numbers' low bytes, back to back |
//! ```
//!
//! A length of 15 stands for 16. With the lengths apart, neither direction branches on the data.

use crate::board::Word;

pub fn pack<W: Word>(numbers: impl ExactSizeIterator<Item = W>) -> Vec<u8> {
    let mut end = numbers.len().div_ceil(2);
    let mut bytes = vec![0; end + numbers.len() * size_of::<W>()];
    for (index, number) in numbers.enumerate() {
        let code = number.bits().div_ceil(8).min(15);
        bytes[index / 2] |= (code as u8) << (index % 2 * 4);
        bytes[end..][..size_of::<W>()].copy_from_slice(bytemuck::bytes_of(&number));
        end += length::<W>(code);
    }
    bytes.truncate(end);
    bytes
}

/// Hands each number to `decode`. `None` unless the bytes are exactly `count` numbers.
pub fn unpack<W: Word>(mut bytes: Vec<u8>, count: usize, mut decode: impl FnMut(W) -> W) -> Option<Vec<W>> {
    let (mut end, size) = (count.div_ceil(2), bytes.len());
    if end > size {
        return None;
    }
    bytes.resize(size + size_of::<W>(), 0);
    let masks: [W; 16] = std::array::from_fn(|code| W::low_ones(8 * length::<W>(code)));
    let numbers = (0..count).map(|index| {
        let code = usize::from(bytes[index / 2] >> (index % 2 * 4) & 15);
        let number: W = bytemuck::pod_read_unaligned(&bytes[end.min(size)..][..size_of::<W>()]);
        end += length::<W>(code);
        decode(number & masks[code])
    });
    let numbers = numbers.collect();
    (end == size).then_some(numbers)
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
        let bytes = pack(numbers.iter().copied());
        assert_eq!(unpack(bytes.clone(), 129, |number: u128| number), Some(numbers));
        assert_eq!(unpack(bytes[..bytes.len() - 1].to_vec(), 129, |number: u128| number), None);
        assert_eq!(unpack(bytes, 129, |number: u64| number), None);
        assert_eq!(pack([0x0201u64, 0, 3].into_iter()), [0x02, 0x01, 1, 2, 3]);
    }
}
