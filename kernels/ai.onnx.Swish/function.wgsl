fn Swish(x: f32, alpha: f32) -> f32 { return x * sigmoid(alpha * x); }
