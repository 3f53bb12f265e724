fn HardSwish(x: f32) -> f32 { return x * saturate(x / 6.0 + 0.5); }
