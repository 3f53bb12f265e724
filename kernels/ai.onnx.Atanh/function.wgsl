fn Atanh(x: f32) -> f32 {
  let size = abs(x);
  return select(times_sign_of(0.5 * log1p(2.0 * size / (1.0 - size)), x), nan_from(x), size > 1.0);
}
