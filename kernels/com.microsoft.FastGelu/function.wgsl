fn FastGelu(x: f32) -> f32 { return gelu_by_tanh(x); }
fn BiasFastGelu(x: f32, bias: f32) -> f32 { return gelu_by_tanh(x + bias); }
