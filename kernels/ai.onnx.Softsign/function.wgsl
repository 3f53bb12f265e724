fn Softsign(x: f32) -> f32 { return careful_quotient(x, 1.0 + abs(x)); }
