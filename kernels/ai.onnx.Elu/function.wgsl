fn Elu(x: f32, alpha: f32) -> f32 {
  return select(x, alpha * expm1(clamp(x, -32.0, 0.0)), x < 0.0 && !is_nan(x));
}
