fn Sin(x: f32) -> f32 { return times_sign_of(sine_of(angle_of_size(x), 0u), x); }
