//! Queries that count: samples that passed every test, and fragment shader invocations.
//!
//! Both are optional features, and what a device cannot count is `None`.

use std::sync::Arc;

use ash::vk;

use crate::error::Result;
use crate::vulkan::{Device, Owned};

/// One query.
pub struct Counter {
    pool: Owned<vk::QueryPool>,
    flags: vk::QueryControlFlags,
}

#[derive(Default)]
pub struct Counters {
    pub samples_passed: Option<Counter>,
    pub invocations: Option<Counter>,
}

impl Counters {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let counter = |supported, info: vk::QueryPoolCreateInfo, flags| -> Result<_> {
            if supported == vk::FALSE {
                return Ok(None);
            }
            // SAFETY: the device enabled the feature, since it has it, and the handle is new.
            let pool =
                unsafe { Owned::new(device, "counter", device.raw().create_query_pool(&info.query_count(1), None)?) };
            Ok(Some(Counter { pool, flags }))
        };
        let (features, info) = (device.adapter().features, vk::QueryPoolCreateInfo::default());
        let statistics = info
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .pipeline_statistics(vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS);
        Ok(Self {
            samples_passed: counter(
                features.occlusion_query_precise,
                info.query_type(vk::QueryType::OCCLUSION),
                vk::QueryControlFlags::PRECISE,
            )?,
            invocations: counter(features.pipeline_statistics_query, statistics, vk::QueryControlFlags::empty())?,
        })
    }
}

impl Counter {
    /// A query must be reset before each use, and that cannot be done inside a render pass.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn reset(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.pool.device().raw().cmd_reset_query_pool(commands, *self.pool, 0, 1) };
    }

    /// Counts whatever `record` records, if there is a counter.
    ///
    /// # Safety
    /// `commands` is recording, the counter has been reset, and `record` neither begins nor ends a render pass.
    pub unsafe fn around(counter: Option<&Self>, commands: vk::CommandBuffer, record: impl FnOnce()) {
        let Some(Self { pool, flags }) = counter else { return record() };
        let device = pool.device().raw();
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_begin_query(commands, **pool, 0, *flags);
            record();
            device.cmd_end_query(commands, **pool, 0);
        }
    }

    /// # Safety
    /// Commands that this counter counted have been submitted.
    pub unsafe fn read(counter: Option<&Self>) -> Result<Option<u64>> {
        let Some(Self { pool, .. }) = counter else { return Ok(None) };
        let mut count = [0_u64];
        // SAFETY: the caller's promise; the query has one value.
        unsafe {
            pool.device().raw().get_query_pool_results(
                **pool,
                0,
                &mut count,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )
        }?;
        Ok(Some(count[0]))
    }
}
