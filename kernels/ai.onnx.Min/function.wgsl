fn Min(a: f32, b: f32) -> f32 { return keep_nan(a, keep_nan(b, min(a, b))); }
