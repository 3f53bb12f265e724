fn Cos(x: f32) -> f32 { return sine_of(angle_of_size(x), 1u); }
