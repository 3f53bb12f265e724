fn Abs(x: f32) -> f32 { return abs(x); }
