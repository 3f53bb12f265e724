fn Sigmoid(x: f32) -> f32 { return keep_nan(x, sigmoid(clamp(x, -128.0, 128.0))); }
