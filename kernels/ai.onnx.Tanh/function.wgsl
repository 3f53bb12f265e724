// The polynomial is a minimax fit. A NaN is one on both sides.
fn Tanh(x: f32) -> f32 {
  let q = x * x;
  let small = x * (1.0 + q * (-0.333329466 + q * (0.133207242 + q * (-0.0526717563 + q * 0.0164374685))));
  let e = exp2(-2.88539008 * abs(x));
  return select(small, times_sign_of((1.0 - e) / (1.0 + e), x), abs(x) > 0.55);
}
