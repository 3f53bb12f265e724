fn Softsign(x: f32) -> f32 { return quotient(x, 1.0 + abs(x)); }
