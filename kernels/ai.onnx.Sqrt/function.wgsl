fn Sqrt(x: f32) -> f32 { return square_root(x); }
