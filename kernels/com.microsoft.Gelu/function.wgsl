fn ErfGelu(x: f32) -> f32 { return gelu(x); }
