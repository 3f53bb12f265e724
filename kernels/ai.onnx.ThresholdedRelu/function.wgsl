fn ThresholdedRelu(x: f32, alpha: f32) -> f32 { return select(0.0, x, x > alpha && !is_nan(x)); }
