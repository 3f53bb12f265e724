fn Gelu(x: f32) -> f32 { return gelu_by_erf(x); }
fn GeluTanh(x: f32) -> f32 { return gelu_by_tanh(x); }
