fn Gelu(x: f32) -> f32 {
  let tail = 0.5 * erfc_of_size(x * 0.70710678);
  return x * select(1.0 - tail, tail, x < 0.0);
}

fn GeluTanh(x: f32) -> f32 {
  let bounded = clamp(x, -16.0, 16.0);
  return x * sigmoid(1.5957691 * bounded * (1.0 + 0.044715 * bounded * bounded));
}
