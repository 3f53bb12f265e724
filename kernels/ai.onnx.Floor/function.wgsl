fn Floor(x: f32) -> f32 { return floor(x); }
