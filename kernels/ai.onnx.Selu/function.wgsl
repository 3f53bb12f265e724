fn Selu(x: f32, alpha: f32, gamma: f32) -> f32 {
  return gamma * select(x, alpha * expm1(clamp(x, -32.0, 0.0)), x < 0.0 && !is_nan(x));
}
