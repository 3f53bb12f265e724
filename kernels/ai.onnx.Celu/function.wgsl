fn Celu(x: f32, alpha: f32) -> f32 {
  return select(x, alpha * expm1(max(min(x, 0.0) / alpha, -32.0)), x < 0.0 && !is_nan(x));
}
