fn Sinh(x: f32) -> f32 {
  let q = x * x;
  let series = x * (1.0 + q * (1.0 / 6 + q * (1.0 / 120 + q * (1.0 / 5040 + q * (1.0 / 362880)))));
  let half = half_exponential(abs(x));
  return select(times_sign_of(half - 0.25 / half, x), series, abs(x) < 1.0);
}
