fn Round(x: f32) -> f32 { return round(x); }
