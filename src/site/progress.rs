//! Lets a caller show how far a build has got.

/// Is told how far a build has got.
pub trait Progress: Sync {
    fn start(&self, _task: &'static str, _steps: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}
