//! The integration tests: one module a topic, in one binary so that it is linked once.

pub mod support;

mod minimal;
