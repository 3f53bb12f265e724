fn Shrink(x: f32, bias: f32, lambd: f32) -> f32 {
  return select(select(select(0.0, x - bias, x > lambd), x + bias, x < -lambd), 0.0, is_nan(x));
}
