fn Ceil(x: f32) -> f32 { return ceil(x); }
