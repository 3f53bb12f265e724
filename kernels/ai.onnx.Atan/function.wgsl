fn Atan(x: f32) -> f32 { return keep_nan(x, times_sign_of(slope_angle(min(abs(x), 1e30), 1.0), x)); }
