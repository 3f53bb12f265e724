fn Sign(x: f32) -> f32 { return keep_nan(x, f32(sign(order_of(x)))); }
