fn LeakyRelu(x: f32, alpha: f32) -> f32 { return select(x, alpha * x, x < 0.0); }
