fn Div(a: f32, b: f32) -> f32 { return careful_quotient(a, b); }
