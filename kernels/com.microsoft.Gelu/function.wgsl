fn ErfGelu(x: f32) -> f32 { return gelu_by_erf(x); }
