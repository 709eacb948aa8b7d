use k3d_core::prelude::*;

/// The document's time in seconds, times `speed`, plus `offset`.
#[derive(Node)]
pub struct Time {
    /// How much the output grows each second.
    #[prop(default = 1.0)]
    pub speed: f64,
    /// The output at time 0.
    pub offset: f64,
}

impl Evaluate for Time {
    type Output = f64;

    fn evaluate(&self, cx: &Context) -> Result<f64> {
        Ok(self.offset + self.speed * cx.time())
    }
}
