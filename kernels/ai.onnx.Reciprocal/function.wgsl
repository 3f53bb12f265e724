fn Reciprocal(x: f32) -> f32 { return careful_quotient(1.0, x); }
