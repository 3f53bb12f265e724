fn Log(x: f32) -> f32 { return logarithm(x); }
