fn Neg(x: f32) -> f32 { return times_sign_of(x, -1.0); }
