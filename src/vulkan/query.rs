//! Timestamp queries: the GPU writes its own clock between commands.
//!
//! Each frame in flight has its own pair, read once that frame's fence has signalled, so measuring
//! never stalls the work it measures.

use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;

use super::{Device, Owned};
use crate::error::Result;

/// Times one stretch of a command buffer. On a device with no timestamps it does nothing.
pub struct Timer {
    pool: Owned<vk::QueryPool>,
    valid_bits: Option<NonZeroU32>,
    written: bool,
}

impl Timer {
    /// A timer that has not yet run.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: any device can make the pool, and the handle is new.
        let pool = unsafe { Owned::new(device, "timestamps", device.raw.create_query_pool(&info, None)?) };
        Ok(Self { pool, valid_bits: NonZeroU32::new(device.adapter.timestamp_valid_bits), written: false })
    }

    /// Records a timestamp before and after whatever `record` records.
    ///
    /// Both wait for `ALL_COMMANDS`, so the first is written when earlier work has finished and the
    /// second when ours has. Both stand outside the pass: a tile-based GPU runs a pass once for
    /// each tile, and "between two draws" is no moment at all there.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and this timer's last submission has finished.
    pub unsafe fn time(&mut self, commands: vk::CommandBuffer, record: impl FnOnce()) {
        if self.valid_bits.is_none() {
            return record();
        }
        let device = &self.pool.device().raw;
        // SAFETY: the caller's promise. A query must be reset before each write.
        unsafe {
            device.cmd_reset_query_pool(commands, *self.pool, 0, 2);
            device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, *self.pool, 0);
            record();
            device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, *self.pool, 1);
        }
        self.written = true;
    }

    /// The milliseconds between the last pair of timestamps, if there is an unread one.
    ///
    /// # Safety
    /// The commands that were timed have been submitted and have finished.
    pub unsafe fn read_ms(&mut self) -> Result<Option<f64>> {
        let (true, Some(valid_bits)) = (std::mem::take(&mut self.written), self.valid_bits) else { return Ok(None) };
        let device = self.pool.device();
        let mut ticks = [0_u64; 2];
        // The fence has signalled, so `WAIT` costs nothing. It is there for drivers that make
        // results available a moment later.
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: both queries have been written, and `ticks` has room for them.
        unsafe { device.raw.get_query_pool_results(*self.pool, 0, &mut ticks, flags) }?;
        let period_ns = f64::from(device.adapter.properties.limits.timestamp_period);
        Ok(Some(elapsed_ticks(ticks[0], ticks[1], valid_bits) as f64 * period_ns / 1e6))
    }
}

/// Ticks from `start` to `end` on a counter that wraps at `valid_bits`.
fn elapsed_ticks(start: u64, end: u64, valid_bits: NonZeroU32) -> u64 {
    end.wrapping_sub(start) & (u64::MAX >> (64 - valid_bits.get()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_36_bit_counter_is_read_across_its_wrap() {
        assert_eq!(elapsed_ticks((1 << 36) - 10, 5, NonZeroU32::new(36).unwrap()), 15);
    }

    #[test]
    fn a_64_bit_counter_keeps_every_bit() {
        assert_eq!(elapsed_ticks(7, (1 << 63) + 7, NonZeroU32::new(64).unwrap()), 1 << 63);
    }
}
