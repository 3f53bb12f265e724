fn BiasGelu(x: f32, bias: f32) -> f32 { return gelu_by_erf(x + bias); }
