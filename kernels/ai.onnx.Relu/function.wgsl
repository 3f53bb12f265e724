fn Relu(x: f32) -> f32 { return keep_nan(x, max(x, 0.0)); }
