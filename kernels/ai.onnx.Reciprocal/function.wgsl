fn Reciprocal(x: f32) -> f32 { return quotient(1.0, x); }
